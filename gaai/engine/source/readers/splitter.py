"""The walk that turns another tool's Markdown into parts. Each dialect is a subclass."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from gaai.documents import Table, parse_config
from gaai.engine.source.digests import short_digest
from gaai.engine.source.readers.markup import BRACKETED, any_of, rewritten
from gaai.engine.source.readers.reader import Box, Document, Part, Prose, Shown, SourceFile, changed
from gaai.errors import GaaiError, Mistake
from gaai.files import read_text
from gaai.runtime.job import Cell
from gaai.runtime.languages.language import Language

MAX_INCLUDES = 1000
MAX_DEPTH = 50

_NOTE = any_of(named=r"\[\^[^\]\s]+\]", written_out=rf"\^\[{BRACKETED}\]")
_MENTION = re.compile(r"<gaai-note ([0-9a-f]+)>")  # it gets its number once the page is whole
_MARKER = re.compile(r" {0,3}(?:(?P<item>[-+*]|\d+[.)])(?: {1,4}(?! )| ?)|\[\^[^\]]+\]: *)")
_TERM = re.compile(r"(?m)\A.*\n|^[^\s:~].*\n(?=\s*[:~][ \t])")


class Splitter:
    """Reads one page. `parser` is a markdown-it parser of the dialect's blocks, for this page alone.

    `config` names the file that configures its book. Without one, the page's own folder is the book's.
    """

    def __init__(self, file: SourceFile, parser: Any, config: str) -> None:
        self.file = file
        self.included: list[str] = []
        self._top = posixpath.dirname(config or file.page)
        self._parser = parser.use(deflist_plugin).use(footnote_plugin, inline=False, move_to_end=False)
        self._parser.disable("inline")
        self._warnings: list[GaaiError] = []
        self._texts = [file.text]
        self._open_files: list[str] = []
        self._values: list[Cell] = []  # those that wait for their prose
        self._value_names: list[str] = []
        self._addresses: dict[str, Any] = {}
        self._notes: dict[str, list[Part]] = {}  # by their names in hexadecimal, which no parser changes

    def is_own(self, node: Node) -> bool:
        """Whether a block is the dialect's, and no plain prose."""
        raise NotImplementedError

    def block(self, node: Node, prose: Prose) -> list[Part]:
        """The parts for such a block, whose lines are `prose`."""
        raise NotImplementedError

    def inline(self, prose: Prose) -> str:
        """A paragraph, a heading or a table's row, in the Markdown of a notebook."""
        raise NotImplementedError

    def nodes(self, prose: Prose) -> list[Node]:
        """The outermost blocks of a text."""
        return Node(self._parser.parse(prose.markdown, {"references": self._addresses})).children

    def parts(self, prose: Prose) -> list[Part]:
        """Split a text into the dialect's blocks and the prose between them."""
        if len(self._open_files) > MAX_DEPTH:
            message = f"blocks are nested more than {MAX_DEPTH} deep"
            raise Mistake(message, file=prose.file, line=prose.line, mend="flatten them")
        self._open_files.append(prose.file)
        waiting = self.values()  # those of a box's title stay outside the box
        parts: list[Part] = []
        start, plain = 0, list[Node]()
        for node in self.nodes(prose):
            inner = list(node.walk())
            if not any(self.is_own(each) or each.type in ("dl", "footnote_reference") for each in inner):
                plain += inner
                continue
            first, end = span(node)
            parts += self._plain(prose, start, first, plain)
            found = self._split(node, prose)
            parts += [*self.values(), *found]
            start, plain = end, []
        parts += self._plain(prose, start, len(prose.lines), plain)
        self._values = waiting
        self._open_files.pop()
        return parts

    def items(self, prose: Prose) -> list[Prose]:
        """The text of each item of a list."""
        inner = (each for node in self.nodes(prose) for each in node.children)
        return [_inside(prose.between(*span(each)))[1] for each in inner if each.type == "list_item"]

    def definitions(self, prose: Prose, term: re.Pattern[str] = _TERM) -> list[Box]:
        """Terms, each with its definition under it, indented or after a colon."""
        terms, boxes = list(term.finditer(f"{prose.markdown}\n")), []
        for found, end in zip(terms, [*(each.start() for each in terms[1:]), None], strict=False):
            names, body = prose.cut(*found.span()), prose.cut(found.end(), end)
            title = ", ".join(self.title(name, names) for name in names.lines if name)
            text = re.sub(r"(?m)^( {0,2})[:~](?=\s)", r"\n\1 ", body.markdown).expandtabs(4)
            width = min(map(len, re.findall(r"(?m)^ +(?=\S)", text)), default=0)  # a line may have no margin
            parts = self.parts(body.saying(re.sub(rf"(?m)^ {{{width}}}", "", text).removeprefix("\n")))
            boxes.append(names.box("entry", parts, title))
        return boxes

    def text(self, prose: Prose) -> str:
        """As `inline`, with the footnotes too."""
        return self.inline(prose.saying(rewritten(prose, _NOTE, self._note)))

    def title(self, text: object, place: Prose) -> str:
        """A title or a caption, on one line."""
        return " ".join(self.text(place.saying(str(text or ""))).split())

    def value(self, code: str, language: Language, place: Prose) -> str:
        """The mark for what an expression gives. It runs as a hidden cell, just before its prose."""
        self._value_names.append(name := f"value-{short_digest(code)}")
        if (count := self._value_names.count(name)) > 1:
            name += f"-{count}"
        file = self.other_file(place)
        self._values.append(Cell(name, language.name, code, place.line - 1, hide="all", file=file))
        return Shown(name).mark

    def values(self) -> list[Cell]:
        """Take the cells of the values that have been met since the last call."""
        cells, self._values = self._values, []
        return cells

    def other_file(self, place: Prose) -> str:
        """What a cell at this place has as its `file`."""
        return "" if place.file == self.file.page else place.file

    def warn(self, message: str, place: Prose | Box, mend: str = "") -> None:
        """Equal messages are told once, with all their places."""
        self._warnings.append(Mistake(message, file=place.file, line=place.line, mend=mend))

    def from_root(self, path: str, start: str = "") -> str:
        """Where a path leads from the page, or from the file `start`. A slash starts at the book's folder."""
        folder = self._top if path.startswith("/") else posixpath.dirname(start or self.file.page)
        return posixpath.normpath(posixpath.join(folder, path.lstrip("/")))

    def way_to(self, name: str) -> str:
        """The path from the page to a file that is named from the course's root."""
        return posixpath.relpath(f"/root/{name}", f"/root/{posixpath.dirname(self.file.page)}")

    def first_file(self, names: Iterable[str]) -> str:
        """The way to the first of these files that is there; or nothing."""
        return next((self.way_to(name) for name in names if os.path.isfile(self.file.root / name)), "")

    def book_file(self, name: str) -> Any:
        """What one of the book's YAML files holds, if it is there."""
        name = self.from_root(f"/{name}")
        path = self.file.root / name
        return parse_config(read_text(path, name), name) if path.is_file() else None

    def include(self, path: str, place: Prose, start: str = "") -> Prose | None:
        """The text of the file to which a path leads, as in `from_root`; or else None, and a warning."""
        root, name = self.file.root, self.from_root(path, start)
        real = (root / name).resolve()
        if len(self.included) > MAX_INCLUDES:
            message = f"this page includes more than {MAX_INCLUDES} files"
            raise Mistake(message, file=place.file, line=place.line, mend="split it")
        if not real.is_relative_to(root) or any(each[0] == "." for each in real.relative_to(root).parts):
            mend = "copy it into the course, or run `gaai adopt` in a folder that holds both"
            self.warn(f"{path} is not included: it is hidden, or lies outside the course", place, mend)
            return None
        self.included.append(name)
        if name in self._open_files:
            self.warn(f"{name} includes itself", place, "take one of the includes away")
        elif not real.is_file():
            self.warn(f"there is no file {name} to include", place, "correct the path")
        else:
            self._texts.append(read_text(real, name))
            return Prose(self._texts[-1], name)
        return None

    def with_notes(self, parts: list[Part], settle: Callable[[list[Part]], list[Part]] = list) -> list[Part]:
        """A page's parts, then the footnotes that they mention. Those of hidden text stay out.

        `settle` finishes the parts of the page, and those of each footnote.
        """
        names: list[str] = []

        def link(mention: re.Match[str]) -> str:
            if is_first := mention[1] not in names:
                names.append(mention[1])
            number = names.index(mention[1]) + 1
            anchor = f' id="fnref:{number}"' if is_first else ""
            return f'<sup{anchor}><a class="footnote-ref" href="#fn:{number}">{number}</a></sup>'

        def linked(part: Part) -> Part:
            match part:
                case Prose():
                    return part.saying(_MENTION.sub(link, part.markdown))
                case Box():
                    return replace(part, title=_MENTION.sub(link, part.title))
                case Cell() if part.hide != "all":
                    panels = tuple((label, _MENTION.sub(link, words)) for label, words in part.panels)
                    return replace(part, panels=panels, caption=_MENTION.sub(link, part.caption))
            return part

        parts, notes = list(changed(settle(parts), linked)), list[Part]()
        for number, name in enumerate(names, 1):  # the list grows if a footnote mentions another
            back = Prose(f'<a id="fn:{number}" href="#fnref:{number}">↩</a>')
            notes.append(
                Box("item", (*changed(settle(self._notes.get(name, [])), linked), back), f"{number}.")
            )
        return [*parts, Box("footnotes", tuple(notes))] if notes else parts

    def document(self, front_matter: Table, parts: list[Part]) -> Document:
        """The whole page. Each piece of prose gets the addresses it uses."""
        document = Document.of_parts(front_matter, list(changed(parts, self._with_addresses)))
        return replace(document, warnings=tuple(self._warnings), included=tuple(dict.fromkeys(self.included)))

    def _plain(self, prose: Prose, start: int, end: int, nodes: list[Node]) -> list[Part]:
        """Lines that hold none of the dialect's blocks, after the cells for the values in them."""
        lines, position = [], start
        for first, last in dict.fromkeys(each.map for each in nodes if each.type == "inline" and each.map):
            lines += [*prose.lines[position:first], self.text(prose.between(first, last))]
            position = last
        text = "\n".join([*lines, *prose.lines[position:end]])
        return [*self.values(), prose.saying(text, start)] if text.strip() else []

    def _split(self, node: Node, whole: Prose) -> list[Part]:
        """A block of the dialect, or one that holds some."""
        prose = whole.between(*span(node))
        if self.is_own(node):
            return self.block(node, prose)
        match node.type:
            case "dl":
                return list(self.definitions(prose))
            case "footnote_reference":
                self._notes[node.meta["label"].encode().hex()] = self.parts(_inside(prose)[1])
                return []
            case "blockquote":
                quoted = prose.saying(re.sub(r"(?m)^ {0,3}> ?", "", prose.markdown))
                return [Box("blockquote", tuple(self.parts(quoted)))]
        items = (_inside(whole.between(*span(each))) for each in node.children)
        return [Box("item", tuple(self.parts(body)), marker) for marker, body in items]

    def _note(self, found: re.Match[str], place: Prose) -> str:
        name = found[0][2:-1]
        if found.lastgroup == "written_out":
            words, name = place.saying(name), f"written out {len(self._notes)}"
            self._notes[name.encode().hex()] = [words.saying(self.inline(words))]
        elif not any(f"[^{name}]:" in text for text in self._texts):
            self.warn(f"there is no footnote {name}", place, f"write it on a line, after `[^{name}]:`")
            return found[0]
        return f"<gaai-note {name.encode().hex()}>"

    def _with_addresses(self, part: Part) -> Part:
        if not (self._addresses and isinstance(part, Prose)):
            return part
        names = {" ".join(each.upper().split()) for each in re.findall(r"\[([^\[\]]+)\]", part.markdown)}
        used = (f"[{name}]: <{to['href']}>" for name, to in self._addresses.items() if name in names)
        return part.saying("\n\n".join([part.markdown, *used]))


def without_notes(text: str) -> str:
    """For a picture's description, which is plain words."""
    return _MENTION.sub("", _NOTE.sub(lambda found: found["literal"] or "", text))


def span(node: Node) -> tuple[int, int]:
    """A block's first line, and the one after its last."""
    assert node.map
    return node.map


def _inside(prose: Prose) -> tuple[str, Prose]:
    """The marker of a list's item, and the text of that item or of a footnote without its margin."""
    text = re.sub(r"(?m)^ *(?:[-+*]|\d+[.)])?\t+", lambda margin: margin[0].expandtabs(4), prose.markdown)
    marker = _MARKER.match(text)
    assert marker
    width = max(marker.end(), marker.end("item") + 1) if marker["item"] else 4
    return marker["item"] or "", prose.saying(re.sub(rf"\n {{1,{width}}}", "\n", text[marker.end() :]))
