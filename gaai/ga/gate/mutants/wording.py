"""The mutations that suit any subject. Each takes a prompt and its answer."""

import re
from collections.abc import Iterator

from gaai.ga.gate.mutants.edits import Variant

ERROR = "Sorry, something went wrong while your request was being handled. Please ask again in a moment."

_VERDICT = re.compile(r"^[\W_]{0,8}?(Yes|No|YES|NO|yes|no)(?=[*_]*(?:[.,:;!]| [–—-]|$))", re.MULTILINE)
_OPPOSITE = {"yes": "no", "no": "yes"}
_CLOSED_QUESTION = re.compile(r"(?i)\s*(?:is|are|was|were|does|do|can)\b(?!.*\bor\b)")
_VERB = re.compile(r"\b(is|are|was|were|does|do|can)( not|n['’]t|not|['’]t)?\b")
_SENTENCE = re.compile(r"[^.!?\n]*")


def yes_for_no(prompt: str, answer: str) -> Iterator[Variant]:
    """The opposite verdict, if the answer opens a line with one or the question asks for one."""
    if verdict := _VERDICT.search(answer):
        old, new = verdict[1], _OPPOSITE[verdict[1].lower()]
        new = new.upper() if old.isupper() else new.capitalize() if old.istitle() else new
        yield Variant(
            f"{new} for {old}", answer[: verdict.start(1)] + new + _negated(answer[verdict.end() :])
        )
    elif _CLOSED_QUESTION.match(prompt):
        yield Variant("first sentence negated", _negated(answer))


def question_echoed(prompt: str, answer: str) -> Iterator[Variant]:
    """The question given back: once, and until it is as long as the answer, which no length check sees."""
    yield Variant("once", prompt)
    yield Variant("to the answer's length", "\n".join([prompt] * (len(answer) // (len(prompt) + 1) + 2)))


def error_message(prompt: str, answer: str) -> Iterator[Variant]:
    """An apology in place of the answer."""
    yield Variant("an apology", ERROR)


def _negated(text: str) -> str:
    """Negate the first verb of the first sentence, or take its negation away."""
    sentence = _SENTENCE.match(text)
    verb = _VERB.search(text, 0, sentence.end() if sentence else 0)
    if not verb:
        return text
    return text[: verb.start()] + (verb[1] if verb[2] else f"{verb[1]} not") + text[verb.end() :]
