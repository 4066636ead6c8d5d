"""MyST's directives, each as the parts that it stands for."""

import csv
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace
from html import escape
from typing import Any

from gaai.engine.source import marks
from gaai.engine.source.readers.markup import pipe_table, placed, under
from gaai.engine.source.readers.myst.code import Directive, code_cell, include, listing, numbered
from gaai.engine.source.readers.myst.inline import Inlines, as_label, terms
from gaai.engine.source.readers.reader import Box, Listing, Part, Prose
from gaai.engine.source.readers.table import TOC

# These set a look that is left to the site's theme.
LOOKS = re.compile(
    r"\..*|figclass|(?:fig)?width|class-.*|align|text-align|widths|stub-columns|icon|color|chevron|animate"
    r"|margin|padding|shadow|outline|gutter|columns|child-.*|sync.*|selected|new-set|style|nowrap|force|no-.*"
    r"|expand|reverse"
)


def gettext(english: str) -> str:
    """Mark a title that the page puts into its own language."""
    return english


# Material's kind of admonition, and the title that it needs if that has another name.
_BOXES = {
    **{name: (name, "") for name in ("note", "tip", "warning", "danger")},
    "attention": ("warning", gettext("Attention")),
    "caution": ("warning", gettext("Caution")),
    "error": ("failure", gettext("Error")),
    "hint": ("tip", gettext("Hint")),
    "important": ("info", gettext("Important")),
    "seealso": ("info", gettext("See also")),
}
_TITLED_BOXES = {
    **dict.fromkeys(("admonition", "dropdown", "toggle"), "note"),
    **dict.fromkeys(("margin", "sidebar", "aside"), "margin"),
    **dict.fromkeys(("card", "grid-item-card", "topic"), "card"),
    **dict.fromkeys(("tab-item", "tab", "tabbed"), "tab"),
    "rubric": "plain",
}
_WRAPPERS = {
    **dict.fromkeys(("tab-set", "tab-set-code", "grid-item", "div", "container"), "plain"),
    **dict.fromkeys(("grid", "card-carousel"), "columns"),
}


def _box(page: Inlines, directive: Directive) -> list[Part]:
    name, argument = directive.name, directive.argument
    text = directive.body.markdown
    body = page.parts(directive.body.saying(re.sub(r"(?m)^\^{3,}$", "", text) if "card" in name else text))
    kind, title = _BOXES.get(name) or (_TITLED_BOXES[name], "")
    if name == "admonition":
        kind = next((_BOXES[each][0] for each in _BOXES if f".{each}" in directive), kind)
    if name in _BOXES and (page.is_sphinx or not body):
        body = page.parts(argument) + body
    else:
        title = page.text(argument) or title
    if to := directive.take("link", "url"):
        title = page.link(title, f"#{to}" if directive.take("link-type") == "ref" else to, argument)
    if kind == "card":
        header, footer = (page.parts(argument.saying(directive.take(each))) for each in ("header", "footer"))
        body = header + body + footer
    fold = "closed" if name in ("dropdown", "toggle") or directive.flag(".dropdown", ".toggle") else ""
    fold = "open" if directive.flag("open", ".toggle-shown") else fold
    return [argument.box(kind, body, title, directive.label(), fold)]


def _wrapper(page: Inlines, directive: Directive) -> list[Part]:
    kind = _WRAPPERS[directive.name]
    return [directive.argument.box(kind, page.parts(directive.body), label=directive.label())]


def _quotation(page: Inlines, directive: Directive) -> list[Part]:
    body = directive.body.saying(re.sub(r"(?m)^---? ", "— ", directive.body.markdown))
    return [Box("blockquote", (*page.parts(directive.argument), *page.parts(body)))]


def _statement(page: Inlines, directive: Directive) -> list[Part]:
    """An exercise, a solution, a theorem or the like. With `-start`, it goes on until its `-end`."""
    argument = directive.argument
    kind, _, gate = directive.name.rpartition(":")[2].partition("-")
    if gate == "end":
        return [argument.box("end", title=kind)]
    is_bare = directive.flag("nonumber") or directive.take("enumerated") == "false"
    number = "" if is_bare or kind in ("proof", "solution") else directive.take("enumerator") or None
    words = "" if kind == "solution" else page.text(argument)
    title = marks.target(directive.label(), kind, words, number=number, **placed(argument))
    fold = "closed" if directive.flag(".dropdown", ".toggle") else ""
    if kind == "solution" and argument.markdown:
        title += f": {marks.reference(as_label(argument.markdown), is_link=not fold, **placed(argument))}"
    body = tuple(page.parts(directive.body))
    box = Box("hidden" if directive.flag("hidden") else kind, body, title, fold=fold)
    return [argument.box("start", [box], kind) if gate else box]


def _image(page: Inlines, directive: Directive) -> Part:
    place, to = directive.argument, directive.take("target")
    if directive.name in ("iframe", "youtube"):
        address = place.markdown
        address = address if "/" in address else f"https://www.youtube-nocookie.com/embed/{address}"
        title = escape(directive.take("title") or address)
        text = f'<iframe class="gaai-embed" src="{escape(address)}" title="{title}" loading="lazy"></iframe>'
    elif place.markdown.startswith("#"):
        return page.embedded(place.markdown, place)
    else:
        text = page.picture(place.markdown, "", directive, place)
    return place.saying(page.link(text, to, place) if to else text)


def _with_text_below(page: Inlines, directive: Directive) -> list[Part]:
    directive.take("enumerated")  # it gets no number in any case
    return [_image(page, directive), *page.parts(directive.body)]


def _glue(page: Inlines, directive: Directive) -> list[Part]:
    """The output that a cell has glued to a name."""
    place, other = directive.argument, directive.take("doc")
    parts: list[Part] = [page.pasted(f"{other}::{place.markdown}" if other else place.markdown, place)]
    if directive.name != "glue:figure" and (label := directive.label()):
        parts.append(place.saying(marks.target(label, "equation", **placed(place))))
    return parts


def _figure(page: Inlines, directive: Directive) -> list[Part]:
    """Its first paragraph that is no picture is its caption."""
    shown, caption = list[Part](), ""
    if directive.name == "glue:figure":
        shown = _glue(page, directive)
    elif directive.name == "figure-md":
        directive["label"] = directive.argument.markdown
    elif directive.argument.markdown:
        shown = [_image(page, directive)]
    for part in page.parts(directive.body):
        if not isinstance(part, Prose):
            shown.append(part)
            continue
        for paragraph in filter(None, re.split(r"\n\s*\n", part.markdown.strip())):
            if caption or re.match(r"\[?(?:!\[|<img|<video)|\|", paragraph):
                shown.append(part.saying(paragraph))
            else:
                caption = paragraph
    return numbered(page, "figure", shown, caption, directive)


def _table(page: Inlines, directive: Directive) -> list[Part]:
    parts = page.parts(directive.body) if directive.name == "table" else _from_rows(page, directive)
    return numbered(page, "table", parts, page.text(directive.argument), directive)


def _from_rows(page: Inlines, directive: Directive) -> list[Part]:
    """A table that is written as a list of lists, or as CSV."""
    body, header, below = directive.body, directive.take("header"), list[Part]()
    if directive.name == "list-table":
        rows = [page.items(row) for row in page.items(body)]
    else:
        if path := directive.take("file"):
            body = page.include(path, body, body.file) or body
        delimiter = directive.take("delim")[:1] or ","
        read = csv.reader([header, *body.lines], skipinitialspace=True, delimiter=delimiter)
        rows = [[body.saying(cell) for cell in row] for row in read if row]
    cells = [[_cell(page, cell, below) for cell in row] for row in rows]
    has_head = (directive.take("header-rows").strip("0") or header) and cells
    dashes = ["-"] * max(map(len, cells), default=1)
    return [body.saying(pipe_table(dashes, cells if has_head else [[], *cells])), *below]


def _cell(page: Inlines, cell: Prose, below: list[Part]) -> str:
    """A table's cell on one line. What can't stand there goes below the table."""
    parts = page.parts(cell)
    below += [part for part in parts if not isinstance(part, Prose)]
    text = "\n\n".join(part.markdown.strip() for part in parts if isinstance(part, Prose))
    text = re.sub(r"(?ms)^( *)(`{3,}+|~{3,}+)[^`\n]*\n(.*?)\n? *\2[`~]* *$", _code_on_one_line, text)
    return " ".join(re.sub(r"\n\s*\n|\n(?= *[-*] )", "<br>", text).split())


def _code_on_one_line(fence: re.Match[str]) -> str:
    """Entities keep its spaces and signs from being read as Markdown."""
    lines = (line.removeprefix(fence[1]) for line in fence[3].split("\n"))
    written = (re.sub(r"[\W_]", lambda sign: f"&#{ord(sign[0])};", line) for line in lines)
    return f"<pre><code>{'<br>'.join(written)}</code></pre>"


def _math(page: Inlines, directive: Directive) -> list[Part]:
    tex, label = f"{directive.argument.markdown}\n{directive.body.markdown}".strip(), directive.label()
    numbers = {"true": True, "false": False}.get(directive.take("enumerated"), page.numbers_equations)
    *others, last = [tex] if r"\begin" in tex else re.split(r"\n\s*\n", tex)
    last += f" \\label{{{label}}}" if label else ""
    text = "\n\n".join(f"$${each}$$" for each in (*others, last))
    return [directive.body.saying(page.equations(text, numbers))]


def _raw(page: Inlines, directive: Directive) -> list[Part]:
    """What is for other formats than the web is left out."""
    formats, body = directive.argument.markdown, directive.body
    directive.clear()
    if directive.name == "only":
        ways = (way.split(" and ") for way in formats.split(" or "))
        is_for_web = any(all(("html" in tag) != ("not " in tag) for tag in way) for way in ways)
        return page.parts(body) if is_for_web else []
    return [body.saying(re.sub(r"\n\s*\n", "\n", body.markdown))] if "html" in formats.split() else []


def _listed(page: Inlines, directive: Directive) -> list[Part]:
    """A list that is made of the whole book. The theme shows a page's own contents."""
    place, text = directive.argument, ""
    match directive.name:
        case "bibliography" if "docname" in directive.take("filter"):
            text = marks.bibliography("page")
        case "bibliography":
            text = marks.bibliography("all" if directive.flag("all") else "book")
        case "show-index":
            text = marks.index()
        case "toctree":
            entries = re.findall(r"(?m)^\s*(?:(.*?) *<)?([^<>\n]+)>?$", directive.body.markdown)
            text = "\n".join(f"- {page.link(title, to, place)}" for title, to in entries)
        case "tableofcontents":
            text = "\n".join(_contents(page, page.book_file(TOC), None, place))
    directive.clear()
    return [place.saying(text)] if text else []


def _contents(page: Inlines, entry: Any, depth: int | None, place: Prose) -> Iterator[str]:
    """A line for each entry that _toc.yml has under this page. Until the page is met, there is no `depth`."""
    name = under(entry, "file") or under(entry, "root")
    file = page.find(f"/{name}", place) if name else ""
    title, url = (str(under(entry, key) or "") for key in ("title", "url"))
    words = marks.reference(text=title, page=file, lenient=True) if file else under(entry, "caption")
    if depth is not None and (url or words):
        yield "    " * depth + (f"- [{title or url}]({url})" if url else f"- {words}")
        depth += 1
    elif file == page.way_to(page.file.page):
        depth = 0
    for key in ("parts", "chapters", "sections", "subtrees", "entries"):
        for inner in under(entry, key) or ():
            yield from _contents(page, inner, depth, place)


def _index(page: Inlines, directive: Directive) -> list[Part]:
    entries = terms(f"{directive.argument.markdown}\n{directive.body.markdown}")
    return [directive.argument.box("unseen", title=entries, label=directive.label())]


def _glossary(page: Inlines, directive: Directive) -> list[Part]:
    """Each of its terms is a target. Several may share a definition."""
    body = directive.body.saying(textwrap.dedent(directive.body.markdown))
    term, entries = re.compile(r"(?m)(?:^[^\s:~].*\n)+"), list[Part]()
    for names, box in zip(term.findall(f"{body.markdown}\n"), page.definitions(body, term), strict=True):
        words = re.sub(r"\]\(.*\)|[`*[]", "", names).splitlines()
        targets = (marks.target(as_label(f"term-{each}"), **placed(box)) for each in words)
        entries.append(replace(box, title=box.title + "".join(targets)))
    return entries


def unknown(page: Inlines, directive: Directive) -> list[Part]:
    """Show what a directive holds, and say that gaai has done no more."""
    name, place = directive.name, directive.argument
    page.warn(f"gaai doesn't know the directive {{{name}}}, and shows what it holds", place)
    label = directive.label()
    directive.clear()
    if name in ("eval-rst", "tikz", "graphviz", "uml", "python", "r", "julia"):
        return [Listing(directive.body.markdown, "text", name, is_cell=False)]
    return [place.box("card", [*page.parts(place), *page.parts(directive.body)], label=label)]


_PROOFS = """proof theorem axiom lemma definition criterion remark conjecture corollary algorithm
    example property observation proposition assumption notation""".split()
DIRECTIVES: dict[str, Callable[[Inlines, Directive], list[Part]]] = {
    **dict.fromkeys((*_BOXES, *_TITLED_BOXES), _box),
    **dict.fromkeys(_WRAPPERS, _wrapper),
    **dict.fromkeys(("epigraph", "pull-quote", "highlights", "blockquote"), _quotation),
    **{kind + gate: _statement for kind in ("exercise", "solution") for gate in ("", "-start", "-end")},
    **{f"{prefix}:{kind}": _statement for prefix in ("prf", "proof") for kind in _PROOFS},
    **dict.fromkeys(("image", "embed", "iframe", "youtube"), _with_text_below),
    **dict.fromkeys(("figure", "figure-md", "glue:figure"), _figure),
    **dict.fromkeys(("table", "list-table", "csv-table"), _table),
    **dict.fromkeys(("raw", "raw-cell", "only"), _raw),
    **dict.fromkeys(("bibliography", "show-index", "tableofcontents", "toctree", "toc", "contents"), _listed),
    **dict.fromkeys(("code-cell", "eval"), code_cell),
    **dict.fromkeys(("code", "code-block", "sourcecode", "mermaid"), listing),
    **dict.fromkeys(("include", "literalinclude"), include),
    **dict.fromkeys(("glue", "glue:", "glue:any", "glue:md", "glue:math"), _glue),
    "proof": _statement,
    "math": _math,
    "index": _index,
    "glossary": _glossary,
}
