"""Taking a directive apart, and the directives that hold code or bring in a file."""

import ast
import re
import textwrap
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gaai.documents import parse_config
from gaai.engine.source.readers.markup import QUOTED, Options, anchor, under, without_front_matter
from gaai.engine.source.readers.myst.inline import Inlines, as_label
from gaai.engine.source.readers.notebook import as_tags, code_part, with_figure
from gaai.engine.source.readers.reader import Listing, Part, Prose
from gaai.errors import GaaiError
from gaai.runtime.job import Cell

OPENING = re.compile(r"\s*\{\s*(?P<name>[a-zA-Z][\w:.+-]*)(?P<inline>[^{}]*)\}\s*(?P<argument>.*)")
_OPTIONS = re.compile(
    r"\s*-{3,}\s*?\n(?P<yaml>(?:.*\n)*?)-{3,}[ \t]*(?:\n|\Z)"
    r"|(?:[ \t]*\n)*(?P<colons>(?:[ \t]*:[\w-]+:(?![`:]).*(?:\n|\Z)(?:: +\S.*\n)*)+)"
)
_OPTION = re.compile(r"(?m)^([\w-]+) *:[ \t]*(?:[|>][+-]?(?=\n))?(.*(?:\n(?:[ \t-].*|$))*)")
_CAPTIONS = ("caption", "fig-cap", "tbl-cap")
_GLUED = re.compile(r"""\bglue\(\s*(?:name\s*=\s*)?["']([^"'\n]+)["']""")
# What notebook editors note of a cell, and jupytext writes among its options.
_EDITORS = """id colab outputId executionInfo editable deletable slideshow collapsed scrolled jupyter
    execution ExecuteTime pycharm vscode trusted nbgrader hide-output hide_input lines_to_next_cell""".split()


class Directive(Options):
    """Its options may be in its braces, in lines with colons, or in YAML. `argument` is on its first line."""

    def __init__(self, opening: re.Match[str], content: str, place: Prose) -> None:
        super().__init__(opening["inline"])
        self.name, self.argument = opening["name"].lower(), place.saying(opening["argument"].strip())
        body = place.saying(content.rstrip(), 1)
        if block := _OPTIONS.match(content):
            self.update(_listed(block["yaml"] or re.sub(r"(?m)^[ \t]*:", "", block["colons"] or "")))
            body = body.cut(block.end())
        self.body = body.cut(gap.end()) if (gap := re.match(r"\s*\n", body.markdown)) else body
        self.update({f".{name}": "" for name in re.findall(r"\w[\w-]*", self.take("class"))})

    def label(self) -> str:
        return as_label(self.take("label", "name"))


def code_cell(page: Inlines, directive: Directive) -> list[Part]:
    """A code cell, or an expression whose value alone is shown."""
    body, place, language = directive.body, directive.argument, directive.argument.markdown
    tags = _tags_of_all(page.front) | as_tags(re.findall(r"\w[\w-]*", directive.take("tags")))
    if directive.name == "eval":
        body, language, tags = place, "", tags | {"remove-input"}
    if path := directive.take("load"):
        body = page.include(path, place, place.file) or body
    part = code_part(body.markdown, body.line - 1, page.language(language), tags)
    metadata: dict[str, Any] = {"label": directive.label(), "caption": directive.take("caption")}
    with suppress(GaaiError):
        metadata["mystnb"] = parse_config(textwrap.dedent(directive.take("mystnb", "render")), place.file)
    directive.take("linenos", "lineno-start", "number-lines", *_EDITORS)
    if not (part and body.markdown.strip()):
        return []
    if isinstance(part, Listing):
        return [part]
    return labelled(page, with_figure(replace(part, file=page.other_file(body)), metadata))


def labelled(page: Inlines, cell: Cell) -> list[Part]:
    """A cell, with its label and caption. mystmd also reads those from its first comments."""
    place = Prose("", cell.file or page.file.page, cell.line)
    page.glue = dict.fromkeys(_GLUED.findall(cell.code), place.saying("", 1)) | page.glue
    comments = _listed("\n".join(re.findall(r"(?m)^# ?\| ?(.*)", cell.code)))
    has_options = bool(comments) and not page.is_sphinx  # nbdev's `#| export` is none
    own_label, own_caption, alt = comments.take("label"), comments.take(*_CAPTIONS), comments.take("fig-alt")
    label, caption = as_label(cell.label or own_label), page.title(cell.caption or own_caption, place)
    if has_options:
        for key in comments:
            page.warn(f"gaai doesn't know the option {key} of a cell", place.saying("", 1))
        if top := re.match(r"(?:# ?\|.*\n+)++(?=\s*\S)", cell.code):
            cell = replace(cell, code=cell.code[top.end() :], line=cell.line + top[0].count("\n"))
    kernel = cell.kernel or str(under(page.front, "kernelspec", "name") or "").lower()
    cell = replace(cell, kernel=kernel, alts=(" ".join(alt.split()),) if alt else ())
    if caption:
        return [replace(cell, label=label or next(page.made_up), caption=caption)]
    return [*anchor(label, place), replace(cell, label=label)]


def numbered(page: Inlines, kind: str, parts: list[Part], caption: str, of: Directive) -> list[Part]:
    """A figure, a table or a listing. It has a number if it has a caption or a label."""
    label, may_have_number = of.label(), of.take("enumerated") != "false"
    if kind == "listing" and not caption:
        return [*anchor(label, of.argument), *parts]
    if caption and not label and may_have_number:
        label = next(page.made_up)
    return [of.argument.box(kind, parts, caption, label if may_have_number else "")]


def listing(page: Inlines, directive: Directive) -> list[Part]:
    """Code that is only shown."""
    argument = directive.argument
    lexer = directive.take("language", "lang", "code") or argument.markdown.rpartition(".")[2]
    is_numbered = "number-lines" in directive or directive.flag("linenos", "lineno-match")
    start = directive.take("lineno-start", "number-lines")
    shown = Listing(
        directive.body.markdown,
        "mermaid" if directive.name == "mermaid" else re.sub(r"[^\w+#-].*", "", lexer),
        directive.take("filename"),
        is_cell=False,
        first_line=int(start) if start.isdecimal() else 1 if is_numbered else None,
        marked=tuple(_numbers(directive.take("emphasize-lines"), 10_000)),
    )
    caption = page.title(directive.take("caption"), argument)
    return numbered(page, "figure" if directive.name == "mermaid" else "listing", [shown], caption, directive)


def include(page: Inlines, directive: Directive) -> list[Part]:
    """Another file, or some of its lines, as MyST or as code."""
    place = directive.argument
    if not (whole := page.include(place.markdown, place, place.file)):
        directive.clear()
        return []
    lines = whole.markdown.removesuffix("\n").split("\n")
    chosen = _chosen(page, directive, lines)
    text = Prose("\n".join(lines[number - 1] for number in chosen), whole.file, chosen[0] if chosen else 1)
    directive.take("relative-docs", "relative-images")  # a path is tried from both files
    is_code = directive.flag("literal") or "code" in directive or "lang" in directive
    if not is_code and directive.name != "literalinclude":
        return page.parts(without_front_matter(text))
    if "lineno-match" in directive:
        directive["lineno-start"] = str(text.line)
    directive.body = text.saying(textwrap.dedent(text.markdown)) if directive.flag("dedent") else text
    return listing(page, directive)


def _listed(text: str) -> Options:
    """Read lines of `key: value`. One that starts on the next line keeps its margin, for it may be YAML."""
    options = Options()
    for key, written in _OPTION.findall(text):
        value = written.rstrip()
        options[key] = value[1:-1] if re.fullmatch(QUOTED, value) else value
    return options


def _tags_of_all(front: dict[str, Any]) -> set[str]:
    """The tags that the front matter gives every cell."""
    tags, mode = set(), under(front, "mystnb", "execution_mode")
    if mode in ("off", False) or front.get("skip_execution") or under(front, "execute", "skip"):
        tags.add("skip-execution")
    if under(front, "mystnb", "execution_allow_errors") or under(front, "execution", "allow_errors"):
        tags.add("raises-exception")
    return tags


def _chosen(page: Inlines, directive: Directive, lines: list[str]) -> list[int]:
    """The numbers of the lines that the options ask for."""
    first, end = (directive.take(name) for name in ("start-line", "end-line"))
    bounds = (int(each) if re.fullmatch(r"-?\d+", each) else None for each in (first, end))
    chosen = _numbers(directive.take("lines") or "1-", len(lines))[slice(*bounds)]
    if name := directive.take("pyobject"):
        chosen = _lines_of(name, "\n".join(lines))
        if not chosen:
            page.warn(f"the included file doesn't define {name}", directive.argument, "correct the name")
    for option, past in (("start-at", 0), ("start-after", 1), ("end-at", 1), ("end-before", 0)):
        if words := directive.take(option):
            at = next((index + past for index, each in enumerate(chosen) if words in lines[each - 1]), None)
            if at is None:
                page.warn(f"the included file has no line with {words}", directive.argument, "correct it")
            chosen = [] if at is None else chosen[at:] if option.startswith("start") else chosen[:at]
    return chosen


def _lines_of(name: str, source: str) -> list[int]:
    with suppress(SyntaxError, StopIteration):
        node: ast.AST = ast.parse(source)
        for part in name.split("."):
            node = next(each for each in ast.iter_child_nodes(node) if getattr(each, "name", "") == part)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first = min(each.lineno for each in (node, *node.decorator_list))
            return list(range(first, (node.end_lineno or first) + 1))
    return []


def _numbers(ranges: str, last: int) -> list[int]:
    """Read `1,3-5,9-`."""
    return [
        number
        for first, dash, end in re.findall(r"(?=[\d-])(\d*)(-?)(\d*)", ranges)
        for number in range(max(int(first or 1), 1), min(int(end or (last if dash else first)), last) + 1)
    ]
