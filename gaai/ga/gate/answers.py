"""Getting each entry its answer and its verdict, from what was saved or from a running chatbot."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from gaai.errors import CannotRun, GaaiError, Mistake, choose_from
from gaai.ga.gate import dotnet
from gaai.ga.gate.checks import Failure
from gaai.ga.gate.corpus import Corpus
from gaai.ga.gate.entry import CorpusEntry
from gaai.ga.gate.matching import EntryIndex
from gaai.ga.gate.saved import Saved
from gaai.ga.gate.signatures import no_signatures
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


def of_provider(saved: list[Saved], provider: str | None, warnings: list[GaaiError]) -> list[Saved]:
    """Keep one provider's part of promptfoo's results: by default, that of the first by name."""
    # Rows are written as answers arrive, so their order may differ from run to run.
    files = dict(sorted({each.result.provider: each.file for each in saved if each.result}.items()))
    if provider is not None and provider not in files:
        mend = choose_from(provider, files) if files else "give promptfoo's results as --answers"
        raise Mistake(f'no result is from the provider "{provider}"', mend=mend)
    if provider is None and files:
        provider, *others = files
        if others:
            message = f'only the answers of "{provider}" are audited, not those of {", ".join(others)}'
            warnings.append(Mistake(message, file=files[provider], mend="choose one with --provider"))
    return [each for each in saved if not each.result or each.result.provider == provider]


def saved_answers(
    corpus: Corpus, saved: Iterable[Saved], gate: Gate, warnings: list[GaaiError]
) -> dict[int, JudgedAnswer]:
    """Judge what was saved, by entry number. Of several answers to a prompt, the first counts.

    An entry with `routes_to` takes a reply that was steered to that intent before one that wasn't.
    """
    index = EntryIndex(corpus.entries)
    found: dict[int, dict[int, list[Saved]]] = defaultdict(lambda: defaultdict(list))
    strays = []
    for each in saved:
        entries, doubt = index.find(each)
        for entry in entries:
            found[entry.number][doubt].append(each)
        # A recording holds whatever else its course asks.
        if not entries and each.reply is None:
            strays.append(each)
    warnings += (_stray(each, index.exact if n < _SUGGESTIONS else ()) for n, each in enumerate(strays))

    answers = {}
    for entry in corpus.entries:
        surest = found[entry.number][min(found[entry.number], default=0)]
        if not entry.skip and (answer := _judged(entry, surest, gate, warnings)):
            answers[entry.number] = answer
    if not answers:
        mend = "check that the answers' prompts are the corpus's, word for word"
        raise Mistake("none of these prompts has an answer", file=corpus.name, mend=mend)
    return answers


def asked_answers(
    corpus: Corpus,
    ask: Callable[[str], Reply],
    gate: Gate,
    warnings: list[GaaiError],
    *,
    whole_gate: bool = True,
) -> dict[int, JudgedAnswer]:
    """Ask each prompt that isn't skipped, in turn, and apply the whole gate or its checks of the text."""
    answers = {}
    silent: list[Verdict] = []
    entries = [entry for entry in corpus.entries if not entry.skip and entry.authored.prompt_known]
    if not whole_gate:
        gate = replace(gate, signatures=no_signatures)
        entries = list(map(_without_route, entries))
    for entry in entries:
        if len(silent) == PATIENCE:
            break
        verdict, reply = gate.examine(entry, ask)
        answers[entry.number] = JudgedAnswer(verdict, _text(reply), whole_gate)
        silent = [] if reply else [*silent, verdict]
    if silent and len(silent) == len(answers):
        mend = "check that the chatbot runs at that address, or raise --timeout"
        raise CannotRun(str(silent[0]), mend=mend + "; for OpenAI's API, give --model" * whole_gate)
    if len(answers) < len(entries):
        entry = entries[len(answers)]
        message = f"not asked, nor any prompt below: the {PATIENCE} before it got no reply"
        warnings.append(Mistake(message, file=entry.file, line=entry.line))
    return answers


def _without_route(entry: CorpusEntry) -> CorpusEntry:
    kept = ("prompt", "checks", "number", "file", "line", "retry", "max_elapsed_ms")
    return CorpusEntry(**{name: getattr(entry, name) for name in kept})


def _judged(
    entry: CorpusEntry, saved: list[Saved], gate: Gate, warnings: list[GaaiError]
) -> JudgedAnswer | None:
    steered = [each for each in saved if entry.routes_to and dotnet.same(each.intent, entry.routes_to)]
    plain = [each for each in saved if not each.intent and (each.reply or each.text is not None)]
    if not (candidates := steered or plain):
        errors = (Failure("no_reply", f"no reply: {each.result.error}") for each in saved if each.result)
        return next((JudgedAnswer(Verdict(error), None) for error in errors), None)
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


def _stray(saved: Saved, prompts: Iterable[str]) -> Mistake:
    prompt = saved.prompt[:200]
    near = difflib.get_close_matches(prompt, (each[:200] for each in prompts), n=1, cutoff=0.85)
    mend = f'write "{near[0]}", if that is meant' if near else ""
    return Mistake(f'an answer without an entry: "{prompt}"', file=saved.file, line=saved.line, mend=mend)
