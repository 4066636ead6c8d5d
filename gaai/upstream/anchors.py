"""Finding the lines that an anchor names in a file's text."""

from collections.abc import Iterator
from functools import lru_cache

from gaai.errors import Mistake
from gaai.upstream.lock import Anchor
from gaai.upstream.symbols import Outline

_COPY = "copy a text from the pinned file"
_outline = lru_cache(maxsize=64)(Outline)  # a course cites a file many times


def find_lines(text: str, anchor: Anchor) -> tuple[int, int]:
    """The first and last line, counted from 1; (0, 0) for the whole file."""
    if anchor.symbol:
        blocks = dict(_outline(text, anchor.file).find(anchor.symbol))
        first = _only(list(blocks), anchor)
        last = blocks[first]
        start = len(text) - len(text.split("\n", first - 1)[-1])
    elif anchor.text:
        starts = list(_starts(text, anchor.text))
        first = _only([_line_at(text, start) for start in starts], anchor)
        start = starts[0] + len(anchor.text)
        last = _line_at(text, start - 1)
    else:
        return 0, 0
    if anchor.through:
        if (end := text.find(anchor.through, start)) < 0:
            raise Mistake(f"{anchor.through!r} matches nothing after {anchor}", mend=_COPY)
        last = _line_at(text, end + len(anchor.through) - 1)
    return first, last


def _starts(text: str, sought: str) -> Iterator[int]:
    start = -1
    while (start := text.find(sought, start + 1)) >= 0:
        yield start


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _only(lines: list[int], anchor: Anchor) -> int:
    if not lines:
        raise Mistake(f"{anchor} matches nothing", mend=_COPY)
    if len(lines) > 1:
        raise Mistake(
            f"{anchor} matches {len(lines)} places, on lines {', '.join(map(str, lines[:10]))}",
            mend='name its class too, as in symbol="Class.method", or quote a text'
            if anchor.symbol
            else "quote a longer text, or name a definition with symbol=",
        )
    return lines[0]
