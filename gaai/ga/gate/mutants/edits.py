"""Choosing the places to change in an answer, and changing one."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

MOST_PLACES = 20

_Place = TypeVar("_Place")
_QUOTATION = re.compile(r'"[^"\n]*"|“[^“”\n]*”')


class Variant(NamedTuple):
    """A changed answer, and what was changed."""

    label: str
    text: str


def spread(places: Sequence[_Place]) -> Sequence[_Place]:
    """Take all the places, or MOST_PLACES at even distances, so that a long answer doesn't swamp the rest."""
    if len(places) <= MOST_PLACES:
        return places
    return [places[n * len(places) // MOST_PLACES] for n in range(MOST_PLACES)]


def asserted(answer: str) -> str:
    """Blank out quotations, keeping every offset: an example question stays harmless when it is changed."""
    return _QUOTATION.sub(lambda quotation: '"' * len(quotation[0]), answer)


def edit(answer: str, start: int, end: int, new: str, label: str) -> Variant:
    """Replace one span, and add its line to the label."""
    line = answer.count("\n", 0, start) + 1
    return Variant(f"{label} on line {line}", answer[:start] + new + answer[end:])
