"""The order of attempts: hooks, guards, the router and its skills, then the chat model."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gaai.ga.lab.guards import GUARDS, Guard
from gaai.ga.lab.hooks import HOOKS
from gaai.ga.lab.ollama import ModelDown, Ollama
from gaai.ga.lab.question import Digits, Question
from gaai.ga.lab.reader import Reader
from gaai.ga.lab.routers import EmbeddingRouter, LexicalRouter, Ranking
from gaai.ga.lab.skill import Answer, Declined, Skill
from gaai.ga.lab.skills import SKILLS
from gaai.ga.lab.suggestions import candidates
from gaai.ga.lab.trace import Trace
from gaai.ga.lab.words import OPEN, quoted

_log = logging.getLogger("gaai.lab.Chatbot")
_warmup_log = logging.getLogger("gaai.lab.IntentEmbeddingWarmupService")  # probes know it by GA's name
_router_log = logging.getLogger("gaai.lab.IntentRouter")


@dataclass(frozen=True)
class RoutedAnswer:
    """An answer and its route. Confidence is 1 if it was computed, 0.5 from the model, 0 for a refusal."""

    answer: Answer
    agent: str
    method: str
    confidence: float


class NeedsModel(Exception):
    """Only the chat model could answer, and it is absent or down. The message says so to the user."""


@dataclass
class Lab:
    """The lab without its HTTP. A refusal goes on to the chat model, unless `min_confidence` is 0."""

    server: Ollama | None = None
    skills: Sequence[Skill] = SKILLS
    guards: Sequence[Guard] = GUARDS
    min_confidence: float = 0.25
    warm: threading.Event = field(default_factory=threading.Event)
    router: str = "lexical-intent"  # the one that was used last

    def __post_init__(self) -> None:
        self._reader = Reader(word for skill in self.skills for word in skill.words)
        self._lexical = LexicalRouter(self.skills, self._reader)
        self._semantic = EmbeddingRouter(self.skills, self.server) if self.server else None

    def warm_up(self) -> None:
        """Embed the skills' examples, and signal the end however it went. The lexical router needs none."""
        try:
            if self._semantic:
                self._semantic.load(timeout=120)
                self.router = self._semantic.rank(self._reader.read("warmup")).method
        except ModelDown as error:
            _warmup_log.warning("warmup failed, so the lexical router stands in: %s", error)
        else:
            _warmup_log.info("cache warmed: %d intents for the %s router", len(self.skills), self.router)
        finally:
            self.warm.set()

    def answer(self, message: str, trace: Trace) -> RoutedAnswer:
        """Try each way in turn. Raises NeedsModel."""
        try:
            for hook in HOOKS:
                message = hook(message)
        except Declined as refusal:
            trace.add("hooks", "blocked")
            return RoutedAnswer(Answer(str(refusal)), "hook", "hook-blocked", 0)
        trace.add("hooks")
        question = self._reader.read(message)
        outcome = self._by_guard(question, trace) or self._by_router(question, trace)
        if outcome and (outcome.answer.facts or outcome.confidence >= self.min_confidence):
            return outcome if outcome.confidence else self._with_suggestion(outcome, question, trace)
        trace.add("orchestration.fallback", attributes={"reason": self._why_not_computed(question)})
        try:
            return self._by_model(message, trace)
        except NeedsModel:
            # "I don't recognise that scale" tells more than "unavailable". But "why?" does need the model,
            # and so does "what is a prime form?", which names nothing to compute with.
            if outcome and not question.is_open and self._names_something(question):
                return self._with_suggestion(outcome, question, trace)
            self._suggest(question, "", trace)
            raise

    def _with_suggestion(self, refusal: RoutedAnswer, question: Question, trace: Trace) -> RoutedAnswer:
        if not (found := self._suggest(question, refusal.agent, trace)):
            return refusal
        return replace(refusal, answer=Answer(f"{refusal.answer.text}\n\nYou could ask: “{found}”"))

    def _suggest(self, question: Question, agent: str, trace: Trace) -> str | None:
        """Add a question near this one to the trace. It is asked first, since a changed lab may refuse it."""
        nearest = [skill for skill, _ in self._lexical.rank(question).scores]
        nearest.sort(key=lambda skill: skill.id != agent)
        if found := next(filter(self._computes, candidates(question, nearest)), None):
            trace.add("orchestration.suggest", attributes={"question": found})
        return found

    def _computes(self, message: str) -> bool:
        """Whether a skill answers this with no model."""
        question, trace = self._reader.read(message), Trace()
        ranking = self._lexical.rank(question)
        outcome = self._by_guard(question, trace) or _by_ranking(ranking, question, trace)
        return bool(outcome and outcome.confidence)

    def _names_something(self, question: Question) -> bool:
        """A term or an unknown word may name music, but a number among unknown words may be a year."""
        unknown = self._unknown_words(question)
        if unknown and unknown == question.words and question.terms:
            return question.terms != question.all(Digits)
        return bool(question.terms or unknown)

    def _unknown_words(self, question: Question) -> list[str]:
        return [word for word in question.words if all(word not in skill.words for skill in self.skills)]

    def _why_not_computed(self, question: Question) -> str:
        if asking := [word for word in question.words if word in OPEN]:
            return f"{quoted(asking[:1])} asks for an explanation or an opinion"
        if unknown := self._unknown_words(question):
            return f"no skill knows {quoted(unknown)}"
        return "no one skill can use all of its words and terms"

    def _by_guard(self, question: Question, trace: Trace) -> RoutedAnswer | None:
        guard = next((guard for guard in self.guards if guard.takes(question)), None)
        trace.add("guards", "completed" if guard else "passed", {"routing.method": guard and guard.method})
        return _try_skills([guard.skill], guard.method, question, trace) if guard else None

    def _by_router(self, question: Question, trace: Trace) -> RoutedAnswer | None:
        if not self.skills:
            return None
        ranking = self._rank(question, trace)
        self.router, (top, score) = ranking.method, ranking.scores[0]
        ranks = " | ".join(f"{skill.id}={score:.3f}" for skill, score in ranking.scores[:3])
        _router_log.info("%s: query=%s top=%s", ranking.method, question.text.lower(), ranks)
        facts = {"routing.method": ranking.method, "routing.top": top.id, "routing.score": round(score, 3)}
        trace.add("orchestration.route", attributes=facts)
        return _by_ranking(ranking, question, trace)

    def _rank(self, question: Question, trace: Trace) -> Ranking:
        if self._semantic:
            try:
                return self._semantic.rank(question)
            except ModelDown as error:
                _router_log.warning("embedding failed, so the lexical router stands in: %s", error)
                trace.add("model.embed", "failed", {"error": str(error)})
        return self._lexical.rank(question)

    def _by_model(self, message: str, trace: Trace) -> RoutedAnswer:
        if not self.server:
            trace.add("model.chat", "skipped")
            raise NeedsModel("No skill can compute that, and the lab was given no language model to ask.")
        try:
            text = self.server.chat(message)
        except ModelDown as error:
            _log.warning("chat model failed: %s", error)
            trace.add("model.chat", "failed", {"error": str(error)})
            raise NeedsModel(
                f"No skill can compute that, and the language model is unavailable: {error}"
            ) from None
        trace.add("model.chat", attributes={"gen_ai.request.model": self.server.models.chat})
        return RoutedAnswer(Answer(text), "model", "chat-model", 0.5)


def _by_ranking(ranking: Ranking, question: Question, trace: Trace) -> RoutedAnswer | None:
    """Each skill that is near at all may answer, since it takes only what it wholly understands."""
    near = [skill for skill, score in ranking.scores if score > 0]
    outcome = _try_skills(near, ranking.method, question, trace) if near else None
    return outcome if outcome and (outcome.confidence or ranking.scores[0][1] >= ranking.threshold) else None


def _try_skills(skills: Sequence[Skill], method: str, question: Question, trace: Trace) -> RoutedAnswer:
    """The first answer, or else the refusal of the skill that knew the most words."""
    refusals = []
    for skill in skills:
        try:
            answer = skill.answer(question)
        except Declined as refusal:
            refusals.append(RoutedAnswer(Answer(str(refusal)), skill.id, method, 0))
        else:
            trace.add("agent.answer", attributes={"agent.id": skill.id})
            return RoutedAnswer(answer, skill.id, method, 1)
    unknown = [len(skill.unknown_words(question)) for skill in skills]
    outcome = refusals[unknown.index(min(unknown))]
    trace.add("agent.answer", "declined", {"agent.id": outcome.agent})
    return outcome
