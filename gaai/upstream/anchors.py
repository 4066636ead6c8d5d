"""Finding the lines that an anchor names in a file's text."""

import re

from gaai.errors import Mistake
from gaai.upstream.lock import Anchor

_TYPES = "class|struct|enum|interface|record|trait|type|module"
_OTHERS = "def|fn|func|fun|function|let|const|var|val"
_MODIFIERS = "public|private|protected|internal|static"
_RETURN_TYPE = r"(?:[^=(]|(?<=[\s<])\([^)]*\))*?"  # brackets after a space or a < are a tuple's
_COMMENT = re.compile(r"\s*(//|#|/?\*|--)")


def find_lines(text: str, anchor: Anchor) -> tuple[int, int]:
    """The first and last line, counted from 1; (0, 0) for the whole file."""
    if anchor.symbol:
        lines = text.split("\n")
        first = _only(_definitions(lines, anchor.symbol), anchor)
        last = _end_of_block(lines, first)
        start = sum(len(line) + 1 for line in lines[: first - 1])
    elif anchor.text:
        starts = [found.start() for found in re.finditer(f"(?={re.escape(anchor.text)})", text)]
        first = _only([_line_at(text, start) for start in starts], anchor)
        start = starts[0] + len(anchor.text)
        last = _line_at(text, start - 1)
    else:
        return 0, 0
    if anchor.through:
        end = text.find(anchor.through, start)
        if end < 0:
            raise Mistake(
                f"{anchor.through!r} matches nothing after {anchor}",
                mend="copy the text from the pinned file",
            )
        last = _line_at(text, end + len(anchor.through) - 1)
    return first, last


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _only(lines: list[int], anchor: Anchor) -> int:
    if not lines:
        raise Mistake(f"{anchor} matches nothing", mend="copy a text from the pinned file")
    if len(lines) > 1:
        raise Mistake(
            f"{anchor} matches {len(lines)} places, on lines {', '.join(map(str, lines[:10]))}",
            mend="quote a longer text" + ("" if anchor.symbol else ", or name a definition with symbol="),
        )
    return lines[0]


def _definitions(lines: list[str], symbol: str) -> list[int]:
    """The lines that define a name. Types are tried first, since constructors share their names."""
    name = re.escape(symbol) + r"(?!\w)"
    lead = r"\s*(?:[\w()]+\s+)*?"
    patterns = [
        rf"{lead}(?:{_TYPES})\s+{name}",
        rf"{lead}(?:{_OTHERS})\s+(?:\([^)]*\)\s*)?{name}"
        rf"|\s*(?:{_MODIFIERS})\s{_RETURN_TYPE}(?<![\w.]){name}(?:<[\w, ]*>)?\s*(?:[({{=;]|$)"
        rf"|{name}\s*(?::[^=]*)?=(?!=)",
        rf"\w[\w\s*]*[\s*]{name}\([^;]*$",
    ]
    for pattern in map(re.compile, patterns):
        if found := [
            n for n, line in enumerate(lines, 1) if pattern.match(line) and not _COMMENT.match(line)
        ]:
            return found
    return []


def _end_of_block(lines: list[str], first: int) -> int:
    """The last line indented under a definition, brackets on lines of their own included."""
    depth, last = _indentation(lines[first - 1]), first
    for number, line in enumerate(lines[first:], first + 1):
        if not line.strip():
            continue
        bracket = _indentation(line) == depth and re.match(r"\s*([{})\]]|\[\s*$|end\b)", line)
        if _indentation(line) <= depth and not bracket:
            break
        last = number
    return last


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
