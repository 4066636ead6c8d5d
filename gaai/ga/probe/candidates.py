"""The router's ranking of a message, read from its `top=` log entry."""

import re
from collections.abc import Iterable
from dataclasses import replace

from gaai.ga.log import LogEntry
from gaai.ga.reply import Candidate

# The message comes first in the entry and may itself hold " top=", hence the last match.
_RANKING = re.compile(r".*\bquery=.* top=([\w.-]+=.*)", re.DOTALL)
_NUMBER = r"-?\d+\.\d+"
_CANDIDATE = re.compile(
    rf"(?:^| \| )(?P<intent>[\w.-]+)=(?:(?P<base>{_NUMBER})\+(?P<hint>{_NUMBER})=)?(?P<score>{_NUMBER})"
    rf"(?: via (?P<example>.*?))?(?= \| [\w.-]+={_NUMBER}|$)",
    re.DOTALL,
)


def ranking(entries: Iterable[LogEntry]) -> str:
    """The text after `top=`, which is empty if the router ranked nothing."""
    return next((found[1] for entry in entries if (found := _RANKING.match(entry.message))), "")


def candidates(entries: Iterable[LogEntry]) -> tuple[Candidate, ...]:
    """The intents that the router ranked, the best first."""
    return tuple(
        Candidate(
            found["intent"],
            float(found["score"]),
            float(found["base"] or found["score"]),
            float(found["hint"] or 0),
            found["example"] or "",
        )
        for found in _CANDIDATE.finditer(ranking(entries))
    )


def recordable(ranked: Iterable[Candidate], message: str) -> tuple[Candidate, ...]:
    """The examples are the host's own text, so a recording keeps only those that repeat the message."""
    return tuple(each if _repeats(each.example, message) else replace(each, example="") for each in ranked)


def bare(question: str) -> str:
    """A question without its case and its final punctuation."""
    return question.strip().lower().rstrip("?.!")


def _repeats(example: str, message: str) -> bool:
    if example.endswith("…"):  # the log cuts a long example short
        return message.strip().lower().startswith(example[:-1].lower())
    return bare(example) == bare(message)
