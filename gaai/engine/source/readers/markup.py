"""The pieces of syntax that MyST and Quarto share, and what both write for a picture or a table."""

import re
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from gaai.engine.source import formulas
from gaai.engine.source.front_matter import FRONT_MATTER
from gaai.engine.source.readers.reader import Box, Part, Prose

BRACKETED = r"(?:[^\[\]]|\[[^\[\]]*\])*"  # what may stand between square brackets
QUOTED = r""""(?:[^"\\]|\\.)*+"|'[^']*+'"""
OPTION = rf"""[#.][\w:.+-]++|=\w++|[\w.:-]++[ ]*=[ ]*(?:{QUOTED}|[^\s{{}}]*+)"""
ADDRESS = rf"""\(\s*(?P<address><[^<>]*>|(?:[^\s()]|\([^()]*\))*+)\s*(?P<tip>{QUOTED})?\s*\)"""
CODE = r"(?<!`)(?P<ticks>`++)(?P<content>.+?)(?<!`)(?P=ticks)(?!`)"
_LITERAL = r"\\.|<!--.*?-->|(?<!`)(?P<span>`++).+?(?<!`)(?P=span)(?!`)"


class Options(dict[str, str]):
    """What `{#label .class key="value" =format}` says, under the keys `label`, `.class`, `key` and `=`.

    Each is taken out as it is used, so those that are left are the ones that gaai doesn't know.
    """

    def __init__(self, text: str | None = None) -> None:
        for word in re.findall(rf"{OPTION}|\w[\w-]*", text or ""):
            key, _, value = (each.strip() for each in word.rstrip(",").partition("="))
            if key.startswith("#"):
                key, value = "label", key[1:]
            is_quoted = re.fullmatch(QUOTED, value)
            self[key or "="] = value[1:-1].replace('\\"', '"') if is_quoted else value

    def take(self, *names: str) -> str:
        """The value of an option, under any of these names."""
        return next(filter(None, [self.pop(name, "") for name in names]), "")

    def flag(self, *names: str) -> bool:
        """Whether one of these options or classes is there, and is not false."""
        return bool({self.pop(name, "false").lower() for name in names} - {"false"})


def any_of(**rules: str) -> re.Pattern[str]:
    """A pattern for `rewritten`. The `lastgroup` of a match is the name of its rule."""
    named = (f"(?P<{name}>{rule})" for name, rule in (rules | {"literal": _LITERAL}).items())
    return re.compile("|".join(named), re.DOTALL)


def rewritten(prose: Prose, pattern: re.Pattern[str], change: Callable[[re.Match[str], Prose], str]) -> str:
    """Change what a pattern finds outside code, formulas and comments. `change` gets each match's place."""
    text, pieces, position = prose.markdown, [], 0
    formula_ends = {at: formula.end() for formula in formulas.found_in(text) for at in range(*formula.span())}
    while found := pattern.search(text, position):
        end = formula_ends.get(found.start(), found.end())
        if found.lastgroup == "literal" or found.start() in formula_ends:
            pieces.append(text[position:end])
        else:
            pieces += [text[position : found.start()], change(found, prose.cut(*found.span()))]
        position = end
    return "".join(pieces) + text[position:]


def placed(place: Prose | Box) -> dict[str, Any]:
    """What a mark needs to know of its place."""
    return {"file": place.file, "line": place.line, "lenient": True}


def anchor(label: str, place: Prose) -> list[Part]:
    """What makes a place the target of a label, if there is one."""
    return [place.box("plain", label=label)] if label else []


def without_front_matter(prose: Prose) -> Prose:
    """No line moves."""
    found = FRONT_MATTER.match(prose.markdown)
    return prose.cut(found.end() if found else 0)


def under(table: Any, *keys: str) -> Any:
    """The value at the end of these keys, or None."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def as_list(value: Any) -> list[Any]:
    """A lone value counts as a list of one."""
    return value if isinstance(value, list) else [value] if value else []


def as_words(value: Any) -> str:
    """A setting as text. A list of people becomes their names."""
    names = (each.get("name") if isinstance(each, dict) else each for each in as_list(value))
    return ", ".join(str(each).strip() for each in names if not isinstance(each, dict | None))


def picture_tag(source: str, alt: str, options: Options) -> str:
    """The HTML of a picture or a film, with the size and the style that its options give."""
    sizes = {name: options.take(name).replace(" ", "") for name in ("width", "height")}
    styles = [f"{name}:{size}{'px' if size.isdecimal() else ''}" for name, size in sizes.items() if size]
    style = escape(";".join(filter(None, [*styles, options.take("style")])))
    rest = f'src="{escape(source)}" alt="{escape(" ".join(alt.split()))}"'
    if source.lower().endswith((".mp4", ".webm")):
        return f'<video controls {rest} style="max-width:100%;{style}"></video>'
    return f'<img {rest} style="{style}">' if style else f"<img {rest}>"


def pipe_table(dashes: list[str], rows: Iterable[list[str]]) -> str:
    """A table with a column for each of the dashes. The first row is its head."""
    lines = []
    for row in rows:
        # Formulas are hidden from the table's parser, and any other bar must be escaped.
        cells = [formulas.shown(re.sub(r"(?<!\\)\|", r"\\|", formulas.hidden(cell))) for cell in row]
        cells += [""] * len(dashes)
        lines.append(f"| {' | '.join(cells[: len(dashes)])} |")
    return "\n".join([lines[0], f"|{'|'.join(dashes)}|", *lines[1:]])
