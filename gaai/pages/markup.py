"""Telling a page's prose from its code, and making text that Markdown leaves alone."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

_BRACE = "\ufdd0"  # a noncharacter, which stands for { while Jinja reads the page
_FENCE = re.compile(r"[\s>]*(?:[-*+] +|\d+\. +)?(`{3,}(?=[^`]*$)|~{3,})")
_COG = re.compile(r"\s*(?:<!--\s*)?\[\[\[cog")
_INLINE = re.compile(
    r"""(?P<macro>\{\{(?:"[^"\n]*"|'[^'\n]*'|[^"'])*?\}\}|\{%.*?%\})
      | (?<![`\\])(?P<ticks>`+)(?!`)(?P<code>(?:[^\n]|\n(?![ \t]*\n))+?)(?<!`)(?P=ticks)(?!`)
      | \{\#[\w:.-]+(?:[ ][^{}\n]*)?(?<!\#)\}""",
    re.VERBOSE | re.DOTALL,
)
_FIGURE = re.compile(r"(\{\{\s*figures(?:_of)?\b.*?\}\})")
_SPECIAL = re.compile(r"""[^\w ,./:%()?;'-]|_|:(?!//)|^[ -]|^ *[-]|(?<=\d)[.)](?=\s|$)|--|\((?=\w+\))""")


@dataclass(frozen=True)
class Chunk:
    """A run of whole lines, the first of which has the number `line`."""

    kind: Literal["prose", "fence", "cog"]
    text: str
    line: int


def whole_lines(text: str) -> list[str]:
    """The lines with their ends. Unlike `splitlines`, only a line feed ends one."""
    return io.StringIO(text, newline="\n").readlines()


def chunks(markdown: str, first_line: int) -> Iterator[Chunk]:
    """Split a page into prose, code fences and cog blocks."""
    lines, start = whole_lines(markdown), 0
    for index, line in enumerate(lines):
        if index < start or not ("```" in line or "~~~" in line or "[[[" in line):
            continue
        kind, end = _block_at(lines, index)
        if kind != "prose":
            yield Chunk("prose", "".join(lines[start:index]), first_line + start)
            yield Chunk(kind, "".join(lines[index:end]), first_line + index)
            start = end
    yield Chunk("prose", "".join(lines[start:]), first_line + start)


def _block_at(lines: list[str], index: int) -> tuple[Literal["prose", "fence", "cog"], int]:
    following = range(index + 1, len(lines))
    if _COG.match(lines[index]):
        return "cog", next((n + 1 for n in following if "[[[end]]]" in lines[n]), len(lines))
    if fence := _FENCE.match(lines[index]):
        closing = re.compile(rf"[\s>]*{fence[1]}+\s*$")
        if end := next((n + 1 for n in following if closing.match(lines[n])), None):
            return "fence", end
    return "prose", index + 1


def hide(text: str) -> str:
    """Hide all of a text from Jinja, without moving a line."""
    return text.replace("{", _BRACE)


def hide_literals(prose: str) -> str:
    """Hide heading ids and inline code from Jinja, except for the figures in that code."""
    paragraphs = prose.split("\n\n")
    return "\n\n".join(_INLINE.sub(_hide_literal, each) if "{" in each else each for each in paragraphs)


def _hide_literal(found: re.Match[str]) -> str:
    if found["macro"]:
        return found[0]
    parts = _FIGURE.split(found["code"] or "")
    if len(parts) == 1:
        return hide(found[0])
    # Backticks would show the escapes in a figure's text; a code element reads them.
    parts[::2] = ["\n".join(map(as_text, part.split("\n"))) for part in parts[::2]]
    return f"<code>{''.join(parts)}</code>"


def reveal(text: str) -> str:
    """Undo the hiding."""
    return text.replace(_BRACE, "{")


def as_text(value: object) -> Markup:
    """Markdown that shows a value's text and means nothing else, in a sentence, a heading or a table."""
    if isinstance(value, int | float):
        return Markup(value)
    text = str.__str__(value) if isinstance(value, str) else str(value)
    return Markup(_SPECIAL.sub(_entities, text))


def _entities(found: re.Match[str]) -> str:
    return "".join(each if each > "\x9f" and each.isprintable() else f"&#{ord(each)};" for each in found[0])


def fenced(text: str, language: str = "text") -> str:
    """A code fence longer than any run of backticks in the text."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"
