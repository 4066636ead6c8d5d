"""What a reader is given, and what it gives back whatever the kind of file."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from gaai.documents import Table
from gaai.engine.source.cells import code_of, named
from gaai.errors import GaaiError
from gaai.files import read_text, shown_path
from gaai.runtime.job import Cell

SHOWN = re.compile("\ufde8(.*?)\ufde9(.*?)\ufde9(.*?)\ufde8")


@dataclass(frozen=True)
class SourceFile:
    """A file to read. `page` is its name from `root`, the course's folder."""

    text: str
    page: str
    is_in_docs: bool
    root: Path = Path()

    def find_above(self, names: Iterable[str]) -> str:
        """The nearest file of one of these names, in this file's folder or one above it in the course."""
        paths = (self.root / folder / name for folder in PurePosixPath(self.page).parents for name in names)
        return next((shown_path(path, self.root) for path in paths if path.is_file()), "")


@dataclass(frozen=True)
class Prose:
    """Markdown as Jupyter draws it, with any attachments as data URLs. It starts on `line` of `file`."""

    markdown: str
    file: str = ""
    line: int = 1

    @cached_property
    def lines(self) -> list[str]:
        return self.markdown.split("\n")

    def saying(self, markdown: str, down: int = 0) -> "Prose":
        """Another text at this place, or some lines below it."""
        return Prose(markdown, self.file, self.line + down)

    def between(self, first: int, end: int | None = None) -> "Prose":
        """Some of its lines, counted from 0."""
        return self.saying("\n".join(self.lines[first:end]), first)

    def cut(self, start: int, end: int | None = None) -> "Prose":
        """Some of its characters."""
        return self.saying(self.markdown[start:end], self.markdown.count("\n", 0, start))

    def box(
        self, kind: str, parts: Iterable["Part"] = (), title: str = "", label: str = "", fold: str = ""
    ) -> "Box":
        """A box that starts at this place."""
        return Box(kind, tuple(parts), title, label, fold, self.file, self.line)


@dataclass(frozen=True)
class Listing:
    """Code that is shown and not run. The page says so if it `is_cell`."""

    code: str
    lexer: str
    title: str = ""
    is_cell: bool = True
    first_line: int | None = None  # its lines are numbered from this
    marked: tuple[int, ...] = ()


@dataclass(frozen=True)
class Shown:
    """The output of a named cell, away from that cell. `page` names another lesson; `spec` is a format."""

    step: str
    page: str = ""
    spec: str = ""

    @property
    def mark(self) -> str:
        """What stands for it within a line of prose, or in a title."""
        return f"\ufde8{self.step}\ufde9{self.page}\ufde9{self.spec}\ufde8"


@dataclass(frozen=True)
class Box:
    """Parts inside an admonition, a figure, a tab or the like. `fold` is "closed", "open" or nothing.

    `title` is one line of Markdown: a title, a caption, or the marker of a list's item. A `label` gives a
    figure its number; any other box has a number if its title is a mark that gives one.
    """

    kind: str
    parts: tuple["Part", ...] = ()
    title: str = ""
    label: str = ""
    fold: str = ""
    file: str = ""
    line: int = 1


Part = Prose | Listing | Cell | Shown | Box


def all_parts(parts: Iterable[Part]) -> Iterator[Part]:
    """The parts at any depth, each box before what it holds."""
    for part in parts:
        yield part
        if isinstance(part, Box):
            yield from all_parts(part.parts)


def changed(parts: Iterable[Part], change: Callable[[Part], Part]) -> tuple[Part, ...]:
    """The same parts, with a change made to each at any depth, in the order of `all_parts`."""
    return tuple(
        replace(part, parts=changed(part.parts, change)) if isinstance(part, Box) else part
        for part in map(change, parts)
    )


@dataclass(frozen=True)
class Document:
    """A file that is a lesson. `markdown` is searched for links. `parts` make its page, in their order.

    `included` are the other files that went into it, or would have if they were there.
    """

    front_matter: Table
    cells: tuple[Cell, ...]
    markdown: str
    parts: tuple[Part, ...] = ()
    warnings: tuple[GaaiError, ...] = ()
    included: tuple[str, ...] = ()

    @classmethod
    def of_parts(cls, front_matter: Table, parts: list[Part]) -> "Document":
        """The document that consists of these parts. Cells without a name of the author's get one."""
        found = (part for part in all_parts(parts) if isinstance(part, Cell))
        cells = tuple(named(replace(cell, name="") if code_of(cell.name) else cell for cell in found))
        markdown = "\n".join(part.markdown for part in all_parts(parts) if isinstance(part, Prose))
        remaining = iter(cells)
        return cls(
            front_matter,
            cells,
            markdown,
            changed(parts, lambda part: next(remaining) if isinstance(part, Cell) else part),
        )


@dataclass(frozen=True, kw_only=True)
class Reader:
    """An entry in the table of readers."""

    suffix: str
    read: Callable[[SourceFile], Document | None]
    """It gives None for a page that is no lesson."""
    mark: str = ""
    """A regular expression that the text must contain, where other kinds of file have the same suffix."""
    folder_mark: str = ""
    """For a suffix that few pages have: what the text must contain too, if only its folder is listed."""
    books: tuple[str, ...] = ()
    """If given, a file of one of these names must lie in the file's folder or above it."""
    is_template: bool = False
    """Whether the page is the file's own text, with macros and cells expanded, and not made of parts."""
    runs_in_own_folder: bool = True
    """Whether the lesson starts in its file's folder, and not in the course's root."""
    partial_prefix: str = ""
    """What starts the name of a file or folder that holds no pages, unless `notebooks` spells that name."""
    draft_mark: str = ""
    """A regular expression for the text of a file that is a page only if `notebooks` spells its path."""
    is_lenient: bool = False
    """Whether a dead reference is a warning, as it is for the tool that the file was written for."""

    def is_draft(self, path: Path) -> bool:
        """Whether a file has the `draft_mark`."""
        return bool(self.draft_mark and re.search(self.draft_mark, read_text(path, errors="replace")))
