"""Getting each entry its answer and its verdict, from what was saved or from a running chatbot."""

import difflib
import json
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from gaai.errors import CannotRun, GaaiError, Mistake
from gaai.ga.gate import dotnet
from gaai.ga.gate.corpus import Corpus
from gaai.ga.gate.entry import CorpusEntry
from gaai.ga.gate.saved import Saved
from gaai.ga.gate.verdicts import Gate, Verdict
from gaai.ga.reply import Reply

# A chatbot that leaves this many prompts in a row without a reply is asked no more.
PATIENCE = 3
_SUGGESTIONS = 20


@dataclass(frozen=True)
class JudgedAnswer:
    """An entry's verdict, the text if there was one, and what other intents said to the same prompt."""

    verdict: Verdict
    text: str | None
    whole_gate: bool = False
    by_intent: Mapping[str, str] = field(default_factory=dict)


def saved_answers(
    corpus: Corpus, saved: Iterable[Saved], gate: Gate, warnings: list[GaaiError]
) -> dict[int, JudgedAnswer]:
    """Judge what was saved, by entry number. Of several answers to a prompt, the first counts.

    An entry with `routes_to` takes a reply that was steered to that intent before one that wasn't.
    """
    exact: dict[str, list[CorpusEntry]] = defaultdict(list)
    loose: dict[str, list[CorpusEntry]] = defaultdict(list)
    for entry in corpus.entries:
        exact[entry.prompt].append(entry)
        for key in {_loosely(name) for name in (entry.prompt, *entry.aliases)}:
            loose[key].append(entry)
    # A name that two different prompts share is neither's.
    loose = {key: entries for key, entries in loose.items() if len({each.prompt for each in entries}) == 1}

    found: dict[int, list[Saved]] = defaultdict(list)
    strays = []
    for each in saved:
        entries = exact.get(each.prompt) or loose.get(_loosely(each.prompt), [])
        for entry in entries:
            found[entry.number].append(each)
        # A recording holds whatever else its course asks.
        if not entries and each.reply is None:
            strays.append(each)
    warnings += (_stray(each, exact if count < _SUGGESTIONS else ()) for count, each in enumerate(strays))

    answers = {}
    for entry in corpus.entries:
        if not entry.skip and (answer := _judged(entry, found[entry.number], gate, warnings)):
            answers[entry.number] = answer
    if not answers:
        mend = "check that the answers' prompts are the corpus's, word for word"
        raise Mistake("none of these prompts has an answer", file=corpus.name, mend=mend)
    return answers


def asked_answers(
    corpus: Corpus, ask: Callable[[str], Reply], gate: Gate, warnings: list[GaaiError]
) -> dict[int, JudgedAnswer]:
    """Ask each prompt that isn't skipped, one at a time, and apply the whole gate."""
    answers = {}
    silent: list[Verdict] = []
    entries = [entry for entry in corpus.entries if not entry.skip]
    for entry in entries:
        if len(silent) == PATIENCE:
            break
        verdict, reply = gate.examine(entry, ask)
        answers[entry.number] = JudgedAnswer(verdict, _text(reply), whole_gate=True)
        silent = [] if reply else [*silent, verdict]
    if silent and len(silent) == len(answers):
        raise CannotRun(
            str(silent[0]), mend="check that the chatbot runs at that address, or raise --timeout"
        )
    if len(answers) < len(entries):
        entry = entries[len(answers)]
        message = f"not asked, nor any prompt below: the {PATIENCE} before it got no reply"
        warnings.append(Mistake(message, file=entry.file, line=entry.line))
    return answers


def _judged(
    entry: CorpusEntry, saved: list[Saved], gate: Gate, warnings: list[GaaiError]
) -> JudgedAnswer | None:
    steered = [each for each in saved if entry.routes_to and dotnet.same(each.intent, entry.routes_to)]
    plain = [each for each in saved if not each.intent and (each.reply or each.text is not None)]
    if not (candidates := steered or plain):
        return None
    first = candidates[0]
    by_intent: dict[str, str] = {}
    for each in saved:
        if each.intent and each not in steered and (text := _text(each.reply)) is not None:
            by_intent.setdefault(each.intent, text)
    if first.reply:
        return JudgedAnswer(gate.judge(entry, first.reply), _text(first.reply), True, by_intent)
    for each in candidates[1:]:
        if each.reply is None:
            message = f'duplicate prompt "{each.prompt}": the answer at {first.file}:{first.line} counts'
            warnings.append(Mistake(message, file=each.file, line=each.line))
    return JudgedAnswer(gate.read(entry, first.text or ""), first.text, False, by_intent)


def _text(reply: Reply | None) -> str | None:
    return reply.answer if reply and reply.status == 200 else None


def _loosely(prompt: str) -> str:
    """Forgive what editors do to white space and accents. Case counts: corpora test it."""
    if prompt.startswith(("[", "{")):
        # promptfoo sends a list of messages indented, but saves it on one line.
        with suppress(ValueError, RecursionError):
            prompt = json.dumps(json.loads(prompt), ensure_ascii=False)
    return " ".join(unicodedata.normalize("NFC", prompt).split())


def _stray(saved: Saved, prompts: Iterable[str]) -> Mistake:
    prompt = saved.prompt[:200]
    near = difflib.get_close_matches(prompt, (each[:200] for each in prompts), n=1, cutoff=0.85)
    mend = f'write "{near[0]}", if that is meant' if near else ""
    return Mistake(f'an answer without an entry: "{prompt}"', file=saved.file, line=saved.line, mend=mend)
