"""Telling a page's prose from its code fences, its cog blocks, and the comments that hide a fence."""

import io
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

# Indents and quotation marks, then what opens a list's item, a definition or a footnote.
MARGIN = r"(?:[^\S\n]|>)*(?:(?:[-*+:]|\d+\.|\[\^[^\]]+\]:) +)?"
FENCE = re.compile(
    rf'(?P<margin>{MARGIN})(?P<ticks>`{{3,}}(?=(?: caption="[^"]*"|[^`])*+$)|~{{3,}})(?P<header>.*)'
)
_COG = re.compile(rf"(?:\s*|{MARGIN}<!--\s*)\[\[\[cog")
# The start of a line, up to a comment that doesn't end on it. `<!--` in inline code starts none.
_OPEN_COMMENT = re.compile(r"(?P<before>(?>[^`\\]|\\.|(?P<ticks>`++).+?(?P=ticks))*?)<!--(?!.*-->)")
_SIGNS = ("```", "~~~", "[[[", "<!--")  # a line that starts a block has one

Kind = Literal["prose", "fence", "comment", "cog"]


@dataclass(frozen=True)
class Chunk:
    """A run of whole lines, the first of which has the number `line`. A "comment" holds a fence."""

    kind: Kind
    text: str
    line: int


def whole_lines(text: str) -> list[str]:
    """The lines with their ends. Unlike `splitlines`, only a line feed ends one."""
    return io.StringIO(text, newline="\n").readlines()


@cache
def continued(margin: str) -> str:
    """The margin of the lines under one that has this margin."""
    return re.sub(r"[^\s>]", " ", re.sub(r"\[\^.*", "    ", margin))


@lru_cache(maxsize=8)  # each step of reading a page asks again
def chunks(markdown: str, first_line: int = 1) -> tuple[Chunk, ...]:
    """Split a page. The chunks' texts add up to the whole of it."""
    lines, start, found = whole_lines(markdown), 0, []
    signs = [sign for sign in _SIGNS if sign[0] in markdown]
    for index in sorted({index for sign in signs for index, line in enumerate(lines) if sign in line}):
        if index >= start:
            kind, end = _block_at(lines, index)
            if kind != "prose":
                found.append(Chunk("prose", "".join(lines[start:index]), first_line + start))
                found.append(Chunk(kind, "".join(lines[index:end]), first_line + index))
                start = end
    return *found, Chunk("prose", "".join(lines[start:]), first_line + start)


def without_commented_fences(markdown: str, line_end: str = "") -> str:
    """Drop each HTML comment that holds a fence. `line_end` is left for each line end inside it.

    Markdown looks for fences before comments, and can't read a cell's opening line. It would take the cell's
    closing line for the start of a fence, and so turn the rest of the page inside out.
    """
    if "<!--" not in markdown:
        return markdown
    parts = []
    for chunk in chunks(markdown):
        if chunk.kind == "comment" and (opening := _OPEN_COMMENT.match(chunk.text)):
            *inside, last = whole_lines(chunk.text)
            parts += [opening["before"], line_end * len(inside), last.partition("-->")[2]]
        else:
            parts.append(chunk.text)
    return "".join(parts)


def _block_at(lines: list[str], index: int) -> tuple[Kind, int]:
    following = range(index + 1, len(lines))
    if "[[[" in lines[index] and _COG.match(lines[index]):
        return "cog", next((n + 1 for n in following if "[[[end]]]" in lines[n]), len(lines))
    if fence := FENCE.match(lines[index]):
        closing = _closing(fence["margin"], fence["ticks"])
        if end := next((n + 1 for n in following if closing.match(lines[n].expandtabs(4))), None):
            return "fence", end
    if (opening := _OPEN_COMMENT.match(lines[index])) and (
        end := _comment_end(lines[index][opening.end() :], lines, index)
    ):
        return "comment", end
    return "prose", index + 1


@cache
def _closing(margin: str, ticks: str) -> re.Pattern[str]:
    """Ticks that are indented further than this allows are part of the code."""
    deepest = len(continued(margin).expandtabs(4)) + 3
    return re.compile(rf"[\s>]{{,{deepest}}}{ticks}+\s*$")


def _comment_end(first: str, lines: list[str], index: int) -> int | None:
    """The index after a comment, if it holds a fence. `first` is its text on the line at `index`."""
    ticks, has_fence = "", False
    for number in range(index, len(lines)):
        line = first if number == index else lines[number]
        if ticks:
            # An arrow in the code, as in a diagram, doesn't end the comment.
            if re.match(rf"[\s>]*(?:{ticks}+\s*)?-->", line):
                return number + 1
            if re.match(rf"[\s>]*{ticks}+\s*$", line):
                ticks = ""
        elif "-->" in line:
            return number + 1 if has_fence else None
        elif _COG.match(line) and not has_fence:
            return None
        elif fence := FENCE.match(line):
            ticks, has_fence = fence["ticks"], True
    return None
