"""Two ways to rank the skills for a question. Both take the cosine with each skill's nearest text."""

import math
import re
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gaai.ga.lab.ollama import ModelDown, Ollama
from gaai.ga.lab.question import Name, Question, Term
from gaai.ga.lab.reader import Reader
from gaai.ga.lab.skill import Skill

_QUERY_SECONDS = 5


@dataclass(frozen=True)
class Ranking:
    """Skills with their scores, the nearest first. From `threshold` up, a question counts as that skill's."""

    method: str
    threshold: float
    scores: list[tuple[Skill, float]]


def _ranking(method: str, threshold: float, scores: list[tuple[Skill, float]]) -> Ranking:
    return Ranking(method, threshold, sorted(scores, key=lambda pair: -round(pair[1], 6)))


class LexicalRouter:
    """Needs no model. A text is its mended words and the kinds of its terms, so all keys look alike."""

    def __init__(self, skills: Sequence[Skill], reader: Reader) -> None:
        self._examples = [
            (skill, [_features(reader.read(text)) for text in skill.examples]) for skill in skills
        ]
        self._uses = Counter(feature for _, texts in self._examples for feature in set().union(*texts))

    def rank(self, question: Question) -> Ranking:
        """Rank by the features shared with an example."""
        asked = _features(question)
        scores = [
            (skill, max((self._cosine(asked, example) for example in examples), default=0.0))
            for skill, examples in self._examples
        ]
        return _ranking("lexical-intent", 0.4, scores)

    def _cosine(self, left: set[str], right: set[str]) -> float:
        return self._weight(left & right) / (math.sqrt(self._weight(left) * self._weight(right)) or 1)

    def _weight(self, features: set[str]) -> float:
        """A feature counts for more the fewer skills have it, and most when none does."""
        return math.fsum(math.log(1 + len(self._examples) / max(self._uses[each], 1)) for each in features)


def _features(question: Question) -> set[str]:
    kinds = {kind for term in question.terms for kind in _kinds(term)}
    # "C7alt" and "the blorp scale" name nothing known, but it is for their skills to say so.
    if not kinds and question.says("scale", "mode"):
        kinds = {"<Name>", "<scale>"}
    elif not kinds and any(re.match(r"chord$|[a-h]\S*\d", word) for word in question.words):
        kinds = {"<Name>", "<chord>"}
    return {*question.words, *kinds}


def _kinds(term: Term) -> list[str]:
    if not isinstance(term, Name):
        return [f"<{type(term).__name__}>"]
    return [
        "<Name>",
        "<note>" if term.bare else "<key>" if term.spoken else "<chord>" if term.chord else "<scale>",
    ]


class EmbeddingRouter:
    """Asks a model server for the vectors: one batch for each skill, then one text for each question."""

    def __init__(self, skills: Sequence[Skill], server: Ollama) -> None:
        self._skills, self._server = skills, server
        self._vectors: list[list[list[float]]] = []
        self._loading = threading.Lock()

    def load(self, *, timeout: float = _QUERY_SECONDS) -> None:
        """Embed the skills' texts, or those that an earlier failure left."""
        if not self._loading.acquire(blocking=False):
            raise ModelDown("the examples are still being embedded")
        try:
            for skill in self._skills[len(self._vectors) :]:
                texts = [text.lower() for text in (skill.description, *skill.examples)]
                self._vectors.append(self._server.embed(texts, timeout=timeout))
        finally:
            self._loading.release()

    def rank(self, question: Question) -> Ranking:
        """Rank by meaning, with GA's threshold. Raises ModelDown."""
        if len(self._vectors) < len(self._skills):
            self.load()
        [asked] = self._server.embed([question.text.lower()], timeout=_QUERY_SECONDS)
        scores = [
            (skill, max(_cosine(asked, vector) for vector in vectors))
            for skill, vectors in zip(self._skills, self._vectors, strict=True)
        ]
        return _ranking("semantic-intent", 0.64, scores)


def _cosine(left: list[float], right: list[float]) -> float:
    if len(left) != len(right) or not left:
        raise ModelDown("the vectors are empty, or differ in length")
    return math.fsum(a * b for a, b in zip(left, right, strict=True)) / (
        math.hypot(*left) * math.hypot(*right) or 1
    )
