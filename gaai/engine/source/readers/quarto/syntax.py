"""The blocks of Pandoc's Markdown that CommonMark lacks, among them its four kinds of table."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt

from gaai.engine.source.formulas import maths_plugin
from gaai.engine.source.readers.markup import ADDRESS, BRACKETED, OPTION, Options

OPTIONS = rf"\{{(?:[\s,]*+(?:{OPTION}|-))*+\s*\}}"
PICTURE = re.compile(rf"\s*!\[(?P<text>{BRACKETED})\]{ADDRESS}(?P<options>{OPTIONS})?\s*")
DIV = re.compile(r" *:{3,} *(?P<options>\{.*\}|[^\s:]\S*?)?[ :]*$")
CAPTION = re.compile(r" {0,3}(?:[Tt]able)?:(?!:)\s*")
LETTER = re.compile(r"(?P<margin> {0,3})\(?(?P<sign>[a-z#]|[ivx]+|[A-Z](?=\)|\.  )|@[\w-]*)[.)] +")
_RULE = re.compile(r" *(?:\+[-=:+]+\+|-{2,}(?: +-+)+) *$")
_PIPES = re.compile(r"(?=.*\|)(?=.*-)[-:|+ \t]+$")
_FENCE = re.compile(r" *(`{3,}(?=[^`]*$)|~{3,})")
_DASHES = re.compile(r" *[-+][-=:+ ]*$")
_PIPED = re.compile(r"(?:\\.|(`+).+?\1|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)|[^|])*\|")

Row = tuple[int, list[str]]
Line = Callable[[int], str]


def without_options(text: str) -> tuple[str, Options]:
    """A heading or a caption, and the options at its end."""
    found = re.search(rf"(?<![\])`]){OPTIONS}(?=\s*$)", text)
    return (text[: found.start()].strip(), Options(found[0])) if found else (text.strip(), Options())


def block_parser() -> Any:
    """Each block of the dialect is one token, whose type is a key of `BLOCKS`."""
    # Pandoc reads the Markdown between HTML's tags.
    parser: Any = MarkdownIt("commonmark").disable("html_block")
    for name, end in BLOCKS.items():
        interrupts = [] if name in ("table", "picture", "lines") else ["paragraph", "blockquote", "list"]
        parser.block.ruler.before("fence", f"own_{name}", _rule(name, end), {"alt": interrupts})
    return parser.use(maths_plugin, spaces=False)


def _rule(name: str, find_end: Callable[[Line, int, int], int]) -> Callable[[Any, int, int, bool], bool]:
    def rule(state: Any, start: int, last: int, silent: bool) -> bool:
        def line(number: int) -> str:
            """Without the margin of what it stands in. A line outside that is a NUL, which no text has."""
            if number >= last or (state.sCount[number] < state.blkIndent and not state.isEmpty(number)):
                return "\0"
            return str(state.getLines(number, number + 1, state.blkIndent, False).rstrip())

        end = find_end(line, start, silent)
        if end and not silent:
            state.push(name, "", 0).map, state.line = [start, end], end
        return bool(end)

    return rule


def _until(line: Line, start: int, pattern: str) -> int:
    """The first line from `start` on that has the pattern, or that lies outside."""
    while line(start) != "\0" and not re.search(pattern, line(start)):
        start += 1
    return start


def _through(line: Line, start: int, pattern: str) -> int:
    return (end := _until(line, start, pattern)) + (line(end) != "\0")


def _div(line: Line, start: int, silent: int) -> int:
    """Any line of colons closes the innermost div, whatever its length."""
    depth, number = 0, start
    while (text := line(number)) != "\0":
        if div := DIV.match(text):
            depth += 1 if div["options"] else -1
        if number == start and (silent or not div):
            return bool(div)
        if depth <= 0:
            return number + 1
        if fence := _FENCE.match(text):
            number = _through(line, number + 1, rf"^ *{fence[1]}+$")
        else:
            number = _comment(line, number, False) or number + 1
    return number if number > start else 0


def _comment(line: Line, start: int, silent: int) -> int:
    """One that ends on its first line is a paragraph's business."""
    return _through(line, start, "-->") if re.match(r" *<!--(?!.*-->)", line(start)) else 0


def _verbatim(line: Line, start: int, silent: int) -> int:
    tag = re.match(r"(?i) *<(script|style|pre|textarea|svg)\b", line(start))
    return _through(line, start, f"(?i)</{tag[1]}>") if tag else 0


def _shortcode(line: Line, start: int, silent: int) -> int:
    return start + 1 if re.fullmatch(r" *\{\{< *include .*>\}\}", line(start)) else 0


def _picture(line: Line, start: int, silent: int) -> int:
    end = _until(line, start, "^$|^ *:::") if line(start).lstrip().startswith("![") else start
    return end if PICTURE.fullmatch("\n".join(map(line, range(start, end)))) else 0


def _lines(line: Line, start: int, silent: int) -> int:
    return _until(line, start, "^$|^[^| ]") if line(start).startswith("| ") else 0


def _lettered(line: Line, start: int, silent: int) -> int:
    """Within a paragraph, only a list's first letter counts: a sentence may end with any other."""
    if not (marker := LETTER.match(line(start))) or (silent and marker["sign"] != "a"):
        return 0
    end = start + 1
    while line(end) != "\0" and (line(end)[:1] in " \t" or line(end - 1) or LETTER.match(line(end))):
        end += 1
    return end


def _table(line: Line, start: int, silent: int) -> int:
    """With its caption, which may stand above it or below."""
    is_captioned = CAPTION.match(line(start))
    first = _until(line, _until(line, start, "^$"), ".") if is_captioned else start
    if re.fullmatch(r" *-{4,}[- ]*", line(first)) and line(first + 1).strip("\0"):
        if not any(_RULE.match(line(each)) for each in range(first, first + 6)):
            return 0
        end = first + 1  # such a table has blank lines between its rows, and a line of dashes under them
        while line(end) != "\0" and not (re.fullmatch(r" *-+[- ]*", line(end)) and line(end + 1) in "\0"):
            end += 1
        if line(end) == "\0":
            return 0
        end += 1
    elif _RULE.match(line(first)) or _RULE.match(below := line(first + 1)) or _PIPES.match(below):
        end = _until(line, first, r"^$|^ *:::|^ {0,3}(Table)?: ")
    else:
        return 0
    after = _until(line, end, ".")
    return _until(line, after, "^$|^ *:::") if not is_captioned and CAPTION.match(line(after)) else end


BLOCKS = {
    "div": _div,
    "comment": _comment,
    "verbatim": _verbatim,
    "shortcode": _shortcode,
    "table": _table,
    "picture": _picture,
    "lines": _lines,
    "lettered": _lettered,
}


def read_table(lines: list[str]) -> tuple[list[str], list[Row]]:
    """The dashes of each column, and the rows with their offsets. The first is the head, and may be empty."""
    rule = next((line for line in lines if _RULE.match(line)), "")
    if not rule:
        rows = [(number, _cells(line)) for number, line in enumerate(lines)]
        return [cell.strip() for cell in _cells(lines[1].replace("+", "|"))], [rows[0], *rows[2:]]
    is_grid = "+" in rule
    starts = [found.start() for found in re.finditer(r"\+" if is_grid else "-+", rule)]
    spans: list[tuple[Any, Any]] = [*pairwise([*starts, None])]
    if is_grid:
        spans = [(left + 1, right) for left, right in pairwise(starts)]
    has_tall_rows = _DASHES.match(lines[0]) and (is_grid or "" in lines or lines[0] != rule)
    groups: list[tuple[int, list[str]]] = []
    for number, line in enumerate(lines):
        if line and not _DASHES.match(line):
            if not (has_tall_rows and groups and groups[-1][0] + len(groups[-1][1]) == number):
                groups.append((number, []))
            groups[-1][1].append(line)
    rows = [
        (number, [_joined([line[slice(*span)] for line in group]) for span in spans])
        for number, group in groups
    ]
    head = next((line for line in lines if "=" in line and _RULE.match(line)), "") if is_grid else rule
    if not head or head is lines[0]:
        rows.insert(0, (0, [""] * len(spans)))
    return [re.sub("[= ]", "-", (head or rule)[slice(*span)]) for span in spans], rows


def _cells(line: str) -> list[str]:
    """Unlike GitHub's, Pandoc's tables may have a bar in code or in a formula."""
    line = line.strip().removeprefix("|")
    return [
        found[0][:-1] for found in _PIPED.finditer(line if re.search(r"(?<!\\)\|$", line) else f"{line}|")
    ]


def _joined(lines: list[str]) -> str:
    """A blank line, a list's item or a backslash starts a new line within a cell."""
    text = "\n".join(line.strip() for line in lines).strip()
    return re.sub(r"\\?\n\n+|\\\n|\n(?=[-*+] |\d+\. )", "<br>", text).replace("\n", " ")
