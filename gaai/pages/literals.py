"""Finding the code and the formulas of a page, whose braces are the author's own and no macros."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Literal

from gaai.engine.source.chunks import chunks, whole_lines
from gaai.engine.source.formulas import found_in

Kind = Literal["prose", "fence", "indented", "inline", "formula", "id"]

_BRACE = "\ufdd0"  # a noncharacter, which stands for { while Jinja reads the page
_INLINE = re.compile(
    r"""(?P<prose>\{\{(?:"[^"\n]*"|'[^'\n]*'|[^"'])*?\}\}|\{%.*?%\})
      | (?P<inline>(?<![`\\])(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))
      | (?P<formula>(?<!\\)(?:\$\$.+?\$\$|\$(?![\s$])(?:\\.|[^$\\])+?(?<!\s)\$|\\\(.+?\\\)|\\\[.+?\\\]
          |\\begin\{(?P<environment>[a-z]+\*?)\}.+?\\end\{(?P=environment)\}))
      | (?P<id>\{\#[\w:.-]+(?:[ ][^{}\n]*)?(?<!\#)\})""",
    re.VERBOSE | re.DOTALL,
)
_HOLDS_BLOCKS = re.compile(r"(!!!|\?\?\?|===)[+!]* |([-*+:]|\d+\.) |\[\^.*\]:")
_OPENS = re.compile(
    r"\{%[-+]?\s*(if|for|macro|call|filter|with|raw|block|set [^=%]*%)|<(div|table|script|figure|details)\b"
)
_CLOSES = re.compile(r"\{%[-+]?\s*end|</(div|table|script|figure|details)>")
_MACRO = re.compile(r"(\{\{-?\s*\(?(?P<name>\w+\(?|(?=[\"'-]))(?:\"[^\"]*\"|'[^']*'|[^{}])*?\}\})")
_COMPUTED = re.compile(r"""\bfigures(\.\w|\[|_of\()|["'] *[|.] *format\(""")


def pieces(markdown: str) -> Iterator[tuple[Kind, str]]:
    """The whole text, in order."""
    indents = _Indents()
    for chunk in chunks(markdown):
        if chunk.kind != "prose":
            indents.is_code(chunk.text.partition("\n")[0])
            yield "fence", chunk.text
            continue
        kind, run = False, ""
        for line in [*whole_lines(chunk.text), ""]:
            is_code = indents.is_code(line)
            if run and (is_code != kind or not line or (not kind and not line.strip())):
                if kind:
                    yield "indented", run
                else:
                    yield from _inline(run)
                run = ""
            kind, run = is_code, run + line


def hide_literals(markdown: str, is_known: Callable[[str], bool]) -> str:
    """Hide the author's braces from Jinja, without moving a line.

    Inline code keeps its figures. Indented code and formulas keep each macro that starts with a known name,
    which is given with its bracket if it is called. A formula also keeps any that uses a figure or a format.
    """
    parts = []
    for kind, text in pieces(markdown):
        if (
            kind == "prose"
            or "{" not in text
            or (kind in ("indented", "formula") and _has_statement(text, is_known))
        ):
            parts.append(text)
            continue
        kept = {
            "inline": lambda name: name in ("figures", "figures_of("),
            "indented": is_known,
            "formula": is_known,
        }
        position = 0
        for macro in _MACRO.finditer(text) if kind in kept else ():
            if kept[kind](macro["name"]) or (kind == "formula" and _COMPUTED.search(macro[0])):
                parts += [text[position : macro.start()].replace("{", _BRACE), macro[0]]
                position = macro.end()
        parts.append(text[position:].replace("{", _BRACE))
    return "".join(parts)


def with_formulas_as(change: Callable[[re.Match[str]], str], markdown: str, *, spaces: bool = False) -> str:
    """Change each formula that stands in no code, together with its dollars."""
    if "$" not in markdown and "\\" not in markdown:
        return markdown
    parts = []
    for is_code, group in groupby(pieces(markdown), lambda piece: piece[0] == "indented"):
        text, position = "".join(text for _, text in group), 0
        for found in () if is_code else found_in(text, spaces=spaces):
            parts += [text[position : found.start()], change(found)]
            position = found.end()
        parts.append(text[position:])
    return "".join(parts)


def reveal(text: str) -> str:
    """Undo the hiding."""
    return text.replace(_BRACE, "{")


def _has_statement(text: str, is_known: Callable[[str], bool]) -> bool:
    words = (
        word
        for statement in re.findall(r"\{%(.*?)%\}", text)
        for word in re.findall(r"(?<![\w.])\w+\(?", statement)
    )
    return any(word in ("raw", "endraw", "include") or is_known(word) for word in words)


def _inline(paragraph: str) -> Iterator[tuple[Kind, str]]:
    position = 0
    for found in _INLINE.finditer(paragraph) if "{" in paragraph or "gaai" in paragraph else ():
        yield "prose", paragraph[position : found.start()]
        yield next(kind for kind in _INLINE_KINDS if found[kind]), found[0]
        position = found.end()
    yield "prose", paragraph[position:]


_INLINE_KINDS: tuple[Kind, ...] = ("prose", "inline", "formula", "id")


class _Indents:
    """Follows the lists, admonitions and tabs that a line lies in, each of which indents by four."""

    def __init__(self) -> None:
        self._depth = 0
        self._open = 0  # blocks of Jinja or HTML, in which indents are only for looks
        self._may_start, self._in_code = True, False

    def is_code(self, line: str) -> bool:
        line = re.sub(r"^(?: {0,3}> ?)+", "", line.expandtabs(4)) if line[:1] in " \t>" else line
        if not (text := line.strip()) or text[0] == "\ufdd1":
            self._may_start = True
            return self._in_code
        level = (len(line) - len(line.lstrip())) // 4
        holder = _HOLDS_BLOCKS.match(text)
        if self._may_start or holder:
            self._depth = min(self._depth, level)
        self._in_code = level > self._depth and (self._may_start or self._in_code) and self._open <= 0
        if not self._in_code:
            self._depth += bool(holder)
            if "<" in text or "{%" in text:
                self._open = max(0, self._open + len(_OPENS.findall(text)) - len(_CLOSES.findall(text)))
        self._may_start = text[0] == "#" or bool(holder and holder[1])
        return self._in_code
