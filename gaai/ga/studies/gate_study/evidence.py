"""Single answers, with the places where the expected strings were found."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gaai import view
from gaai.ga.gate import Gate, Match
from gaai.ga.log import LogEntry

if TYPE_CHECKING:  # It imports the probe, which a browser can't.
    from gaai.ga.studies.gate_study.asked import Asked

LINES_PRINTED = 6


def show_pass(asked: "Asked", gate: Gate) -> None:
    """Show an answer under its verdict, and where each string matched."""
    show_answer(f"{asked.title}: {asked.read(gate)}", asked.answer, gate.matches(asked.entry, asked.answer))


def show_answer(
    title: str, answer: str, matches: Sequence[Match] = (), *, lines: int = LINES_PRINTED
) -> None:
    """Print the first lines of an answer; the page has all of it, with the matches marked."""
    split = answer.split("\n")
    quoted = split if len(split) <= lines + 1 else [*split[:lines], f"… {len(split) - lines} more lines"]
    found = [str(match) for match in matches]
    text = "\n".join([title, *(f"  | {line}".rstrip() for line in quoted), *found])
    edges = [0, *itertools.chain(*spans(matches)), len(answer)]
    pieces = [answer[start:end] for start, end in itertools.pairwise(edges)]
    view("marked", {"title": title, "pieces": pieces, "matches": found}, text=text)


def spans(matches: Iterable[Match]) -> list[tuple[int, int]]:
    """The matched stretches in order, with those that overlap made one."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted((match.start, match.end) for match in matches):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def show_log(entries: Iterable[LogEntry]) -> None:
    """Print log entries, each with its exception's type."""
    for entry in entries:
        cause = entry.exception_name or "no exception"
        line = f"{entry.level} {entry.source}: {entry.message.rstrip()} ({cause})"
        view("sentence", [line], text=line)


def say(line: str) -> None:
    """Print a line that is too long for a code block; the page wraps it, and links each prompt's number."""
    view("sentence", numbered(line), text=line)


def numbered(text: str) -> list[str]:
    """Text and prompts' numbers in turn, for a view to link.

    >>> numbered("#2 and #14")
    ['', '2', ' and ', '14', '']
    """
    return re.split(r"#(\d+)", text)
