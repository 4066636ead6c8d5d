"""Reading one page of Quarto's: its front matter, divs, headings, figures, tables and lists."""

import re
import textwrap
from dataclasses import replace

from markdown.extensions.toc import slugify
from markdown_it.tree import SyntaxTreeNode as Node

from gaai.documents import Table
from gaai.engine.source import marks
from gaai.engine.source.front_matter import Options as OwnKeys
from gaai.engine.source.front_matter import front_matter
from gaai.engine.source.readers.markup import Options, as_words, pipe_table, placed, without_front_matter
from gaai.engine.source.readers.quarto import project, syntax
from gaai.engine.source.readers.quarto.chunks import CHUNK, Chunks, columns_of
from gaai.engine.source.readers.quarto.inline import CALLOUTS, DEFINITION, FLOATS, STATEMENTS, words_of
from gaai.engine.source.readers.quarto.syntax import without_options
from gaai.engine.source.readers.reader import (
    Box,
    Document,
    Listing,
    Part,
    Prose,
    Reader,
    SourceFile,
    all_parts,
)
from gaai.engine.source.readers.splitter import span
from gaai.errors import raise_any
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import language_of

_KINDS = {
    **{f".callout-{kind}": kind for kind in CALLOUTS.values()},
    **{f".{kind}": kind for kind in (*STATEMENTS.values(), "proof")},
    ".callout": "note",
}
_ADMONITIONS = {"important": "danger", "caution": "warning"}
_SHOWN = ("subtitle", "author", "date", "description", "abstract")
_OWN = {"id", "seed", *OwnKeys.model_fields} - {"runner", "cache"}
_KNOWN = {*project.FOLLOWED, *_SHOWN, *_OWN, *"title bibliography format execute knitr draft message".split()}
_TICKS = "`" * 12


def read(file: SourceFile, given: dict[int, Cell | Listing] | None = None) -> Document:
    """A file of Quarto's Markdown."""
    text = file.text.lstrip("\n")
    top = Prose(text, file.page, len(file.text) - len(text) + 1)
    front = front_matter(text, file.page, top.line)
    settings = project.settings_of(file.root / file.page, file.root, front)
    languages = {name.lower() for name in re.findall(r"(?m)^[ >]*```+ *\{(\w+)[ ,}]", text)}
    if "r" in languages:
        settings.setdefault("engine", "knitr")
    elif "sql" in languages and not languages & {"python", "julia"}:  # then it is the page's kernel
        settings.setdefault("jupyter", "sql")
    page = Page(file, settings, given or {})
    head = page.head(front, top)
    parts = [*page.values(), *head, *page.parts(without_front_matter(top))]
    raise_any(page.refused)
    for key in front.keys() - _OWN:
        del front[key]
    return page.document(front, page.with_notes(parts))


def read_cells(reader: Reader, file: SourceFile) -> Document:
    """As in Quarto, the cells become one text, so that a div can hold several. Each keeps its lines."""
    without_raw = re.sub(r'("cell_type"\s*:\s*)"raw"', r'\1"markdown"', file.text)
    notebook = reader.read(replace(file, text=without_raw))
    assert notebook
    lines: list[str] = []
    given: dict[int, Cell | Listing] = {}
    for part in notebook.parts:
        lines += [""] * (getattr(part, "line", 0) - 1 - len(lines))
        if isinstance(part, Prose):
            lines += [*part.lines, ""]
        elif isinstance(part, Cell | Listing):
            lexer = language_of(part).lexer(part.code) if isinstance(part, Cell) else part.lexer
            given[len(lines) + 1] = part
            lines += [f"{_TICKS}{{{re.sub('[^a-z]', '', lexer) or 'text'}}}", *part.code.split("\n"), _TICKS]
    return read(replace(file, text="\n".join(lines)), given)


class Page(Chunks):
    """Reads one page."""

    def head(self, front: Table, top: Prose) -> list[Part]:
        """What the front matter shows. This tells of its keys that are not followed."""
        places = {key: Prose("", top.file, line) for key, line in front.lines.items()}
        for key in project.for_html(front):
            is_used = re.search(rf"(meta +|-meta=\W?){re.escape(key)}\b", top.markdown)
            if key not in _KNOWN and not is_used:
                self.tell_of([key], "the front matter", places.get(key, top))
        if self.settings.get("filters") and "filters" not in project.for_html(front):
            self.tell_of(["filters"], "the project's settings", top)
        if front.get("draft") is True:
            mend = "leave it out of notebooks: in the gaai plugin's settings, or take `draft` away"
            self.warn("this draft is published", places["draft"], mend)
        head: list[Part] = [self.heading(str(front["title"]), 1, top)] if front.get("title") else []
        for key in _SHOWN:
            words = self.title(as_words(front.get(key)), top)
            if words and words not in ("today", "now", "last-modified"):
                head.append(top.saying(words if key == "abstract" else f"*{words}*"))
        return head

    def is_own(self, node: Node) -> bool:
        if node.type == "code_block":  # Quarto runs a chunk however far it is indented
            return bool(re.match(rf"\s*```+ *{CHUNK.pattern}", node.content))
        return node.type in (*syntax.BLOCKS, "fence", "heading")

    def block(self, node: Node, prose: Prose) -> list[Part]:
        text = prose.markdown
        match node.type:
            case "fence":
                return self.fence(node.info.strip(), prose.saying(node.content.removesuffix("\n"), 1))
            case "code_block":
                return self.parts(prose.saying(textwrap.dedent(text)))
            case "heading":
                words = re.sub(r"^ *#+|\n *[-=]+\s*$| #+\s*$", "", text)
                return [self.heading(words, int(node.tag[1]), prose)]
            case "div":
                return self._div(prose)
            case "comment" if "-->" not in text:
                self.warn("this comment is not closed", prose, "end it with -->")
                return self.parts(prose.saying(text.replace("<!--", "&lt;!--", 1)))
            case "comment":
                inside, rest = re.split("--> *", text, maxsplit=1)
                after = prose.saying(rest, inside.count("\n"))
                return self._unseen(prose.saying(inside).between(1)) + self.parts(after)
            case "shortcode":
                included = self.include([*words_of(text.strip()[3:-3]), ""][1], prose)
                return self.parts(without_front_matter(included)) if included else []
            case "table":
                return self._table(prose)
            case "picture":
                return self._figure(prose)
            case "lines":
                lines = re.sub(r"(?m)^\| ?( *)", lambda margin: "\xa0" * len(margin[1]), text)
                return [prose.saying(self.text(prose.saying(lines)).replace("\n", "<br>"))]
            case "lettered":
                return self._lettered(prose)
        return [prose]

    def heading(self, text: str, level: int, place: Prose) -> Prose:
        """It keeps the anchor that Pandoc gives it, so that links to it go on working."""
        words, options = without_options(text)
        if not (label := options.take("label")):
            plain = re.sub(r"(?<=\])[({].*?[)}]|<[^>]*>|\[\^.*?\]|---?|\.\.\.", "", words).lower()
            anchor = re.sub(r"^[\W\d_]+", "", "-".join(re.sub(r"[^\w\s.-]", "", plain).split())) or "section"
            label = f"{anchor}-{self.anchors[anchor]}" if self.anchors[anchor] else anchor
            label = "" if label == slugify(words, "-") else label
            self.anchors[anchor] += 1
        self.tell_of(options, "a heading", place)
        target = label and marks.target(label, **placed(place))
        return place.saying(f"{'#' * level} {self.title(words, place)}{target}")

    def _div(self, prose: Prose) -> list[Part]:
        first, *lines = prose.markdown.rstrip().split("\n")
        if not (opening := syntax.DIV.match(first.rstrip())) or not (written := opening["options"]):
            self.warn("these colons close no div", prose, "take them away")
            return []
        if lines and re.fullmatch(r"\s*:{3,}", lines[-1]):
            lines.pop()
        else:
            self.warn("this div is not closed", prose, "end it with a line of :::")
        options = Options(written if written.startswith("{") else f".{written}")  # a lone word is a class
        body = prose.saying(textwrap.dedent("\n".join(lines)), 1)
        if not self.is_shown(options):
            macros = re.finditer(rf"(?s)(\$\$?){DEFINITION}.*?\1", body.markdown)
            return [*(body.saying(each[0]) for each in macros), *self._unseen(body)]
        label = options.take("label")
        kinds = [kind for name, kind in _KINDS.items() if options.flag(name)]
        if kinds or label.partition("-")[0] in STATEMENTS:
            parts = self._callout(kinds, label, options, body, prose)
        elif options.flag(".panel-tabset"):
            parts = self.floating([Box("plain", tuple(self._tabs(body)))], label, "", prose, "figure")
        elif label == "refs":
            works = marks.bibliography("book" if "book" in self.settings else "page")
            parts = [*self.parts(body), prose.saying(works)]
        else:
            parts = self._laid_out(label, options, body, prose)
        self.tell_of(options, "a div", prose)
        return parts

    def _callout(
        self, kinds: list[str], label: str, options: Options, body: Prose, place: Prose
    ) -> list[Part]:
        """Or a theorem or the like. Its label may give it a number, and its first heading a title."""
        prefix, title = label.partition("-")[0], options.take("title", "name")
        kind = kinds[0] if kinds else STATEMENTS[prefix]
        if not title and (heading := re.match(r"\s*#+ +(.*)", body.markdown)):
            title = without_options(heading[1])[0]
            body = body.saying("\n" * heading[0].count("\n") + body.markdown[heading.end() :])
        title = self.title(title, place)
        if prefix in (*CALLOUTS, *STATEMENTS):
            title, label = marks.target(label, STATEMENTS.get(prefix, kind), title, **placed(place)), ""
        fold = {"true": "closed", "false": "open"}.get(options.take("collapse").lower(), "")
        return [
            place.box(_ADMONITIONS.get(kind, kind), self.parts(body), title or kind.capitalize(), label, fold)
        ]

    def _laid_out(self, label: str, options: Options, body: Prose, place: Prose) -> list[Part]:
        """A div in columns, in the margin or in neither. If it is a figure, it ends with its caption."""
        caption, nodes = "", self.nodes(body) if label.partition("-")[0] in FLOATS else []
        if len(nodes) > 1 and nodes[-1].type == "paragraph":
            start = span(nodes[-1])[0]
            caption, body = body.between(start).markdown, body.between(0, start)
        parts = self.parts(body)
        shown = sum(map(_takes_room, parts))
        if count := shown if options.flag(".columns", ".grid") else columns_of(options, shown):
            parts = _in_rows(parts, count)
        if options.flag(".column-margin", ".aside"):
            parts = [Box("margin", tuple(parts))]
        elif options.flag(".column") or any(each.startswith(".g-col") for each in options):
            parts = [Box("plain", tuple(parts))]
        options.take("layout", "width")
        return self.floating(parts, label, caption, place, "figure")

    def _unseen(self, body: Prose) -> list[Part]:
        """Quarto runs the chunks of what it leaves out, and later ones may need their names."""
        if "```{" not in body.markdown:
            return []
        aside = Page(self.file, self.settings, self.given)  # its warnings, notes and anchors don't count
        aside.included, aside._open_files = self.included, self._open_files
        cells = [part for part in all_parts(aside.parts(body)) if isinstance(part, Cell) and not part.name]
        return [replace(cell, hide="all", panels=(), columns=0) for cell in cells]

    def _tabs(self, body: Prose) -> list[Part]:
        """Each heading of the first one's level starts a tab."""
        headings = [each for each in self.nodes(body) if each.type == "heading"]
        starts = [span(each)[0] for each in headings if each.tag == headings[0].tag]
        parts = self.parts(body.between(0, min(starts, default=None)))
        for first, end in zip(starts, [*starts[1:], None], strict=False):
            tab = body.between(first, end)
            title = self.title(without_options(tab.lines[0].lstrip("# "))[0], tab)
            parts += [*self.values(), Box("tab", tuple(self.parts(tab.between(1))), title)]
        return parts

    def _figure(self, prose: Prose) -> list[Part]:
        if not (found := syntax.PICTURE.fullmatch(self.with_shortcodes(prose))):
            return [prose.saying(self.text(prose))]
        if not self.is_shown(options := Options(found["options"])):
            return []
        label = options.take("label")
        image = prose.saying(f"<p>{self.picture(found['address'], found['text'], options, prose)}</p>")
        return self.floating([image], label, found["text"], prose, "figure")

    def _table(self, prose: Prose) -> list[Part]:
        lines, caption = [line.rstrip() for line in prose.markdown.rstrip().split("\n")], list[str]()
        if syntax.CAPTION.match(lines[0]):
            start = next(at for at in range(lines.index(""), len(lines)) if lines[at])
            caption, lines, prose = lines[:start], lines[start:], prose.between(start)
        elif starts := [at for at, line in enumerate(lines) if re.match(r" {0,3}([Tt]able)?:(?![:-])", line)]:
            caption, lines = lines[starts[-1] :], "\n".join(lines[: starts[-1]]).rstrip().split("\n")
        dashes, rows = syntax.read_table(lines)
        cells = ([self.title(cell, prose.saying("", down)) for cell in row] for down, row in rows)
        table = prose.saying(pipe_table(dashes, cells))
        words, options = without_options(syntax.CAPTION.sub("", "\n".join(caption), count=1))
        label = options.take("label")
        self.tell_of(options, "a table", prose)
        return self.floating([table], label, words, prose, "table")

    def _lettered(self, prose: Prose) -> list[Part]:
        """A list with numbers in the place of its letters, after a sign for the style sheet."""
        first = syntax.LETTER.match(prose.markdown)["sign"].lower()  # type: ignore[index]
        style = "roman" if first == "i" or len(first) > 1 else "letters"
        number = ord(first) - ord("a") + 1 if first.isalpha() and style == "letters" else 1

        def numbered(marker: re.Match[str]) -> str:
            return marker["margin"] + f"{number}. ".ljust(min(len(marker[0].lstrip()), 6))

        parts = self.parts(prose.saying(re.sub(f"(?m)^{syntax.LETTER.pattern}", numbered, prose.markdown)))
        return [prose.saying(f'<div class="gaai-{style}"></div>'), *parts] if first.isalpha() else parts


def _takes_room(part: Part) -> bool:
    return not (isinstance(part, Cell) and part.hide == "all")


def _in_rows(parts: list[Part], count: int) -> list[Part]:
    """A hidden cell stays in its order."""
    rows: list[list[Part]] = [[]]
    for part in parts:
        if _takes_room(part) and sum(map(_takes_room, rows[-1])) == count:
            rows.append([])
        rows[-1].append(Box("plain", (part,)) if isinstance(part, Cell) and _takes_room(part) else part)
    return [Box("columns", tuple(row)) for row in rows]
