"""Finding lessons, and making one of what a reader has read."""

import fnmatch
import json
import os
import posixpath
import re
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from gaai.documents import Table
from gaai.engine.source import references
from gaai.engine.source.front_matter import Options
from gaai.engine.source.readers.markdown import MARKDOWN
from gaai.engine.source.readers.reader import Part, Reader, SourceFile
from gaai.engine.source.readers.table import is_always_page, is_markdown
from gaai.engine.source.selections import overridden, selects, with_rules
from gaai.errors import GaaiError
from gaai.files import is_within, read_text, shown_path
from gaai.runtime.job import Cell
from gaai.validation import validate

if TYPE_CHECKING:
    from gaai.engine.source.course import Course

FOLDER = "lessons"
_HIDDEN = re.compile(r"[.#]|(node_modules|__pycache__|.*~)$")
_ADDRESS_IN_A_TAG = re.compile(r"""\s(?:src|href)=["']?([^\s"'>]+)""")


@dataclass(frozen=True)
class Lesson:
    """A page with a runner or cells, or a notebook."""

    id: str
    page: str
    options: Options
    runner_line: int
    runner_file: Path | None
    cells: tuple[Cell, ...] = ()
    reader: Reader = MARKDOWN
    parts: tuple[Part, ...] = ()
    inputs_place: tuple[str, int] = ("", 1)
    linked: tuple[str, ...] = ()  # the files that its prose shows or links to, from the course's root
    included: tuple[str, ...] = ()  # the other files that its text comes from
    warnings: tuple[GaaiError, ...] = field(default=(), compare=False)
    seed: int | None = None
    frozen: bool = False
    selected_by: tuple[str, ...] = ()  # the patterns of `frozen` and `lessons` that fit it
    overridden: tuple[str, ...] = ()  # the keys that `lessons` gives it

    def command(self, verb: str) -> str:
        """The command line that applies a verb to this lesson."""
        return f"gaai {verb} {shlex.quote(self.id)}"

    def setting(self, key: str, value: str) -> str:
        """How its author sets a key for this lesson alone, as a message says it."""
        if self.reader.is_template and key not in self.overridden:
            return f"`{key}: {value}` in its front matter"
        page = json.dumps(self.page, ensure_ascii=False)
        return f"`lessons: {{{page}: {{{key}: {value}}}}}` under the gaai plugin"


def markdown_files(folder: Path) -> list[Path]:
    """The files that MkDocs would take for pages, also in linked folders."""
    return [path for path in visible_files(folder, follows_links=True) if is_markdown(path.name)]


def visible_files(folder: Path, pattern: str = "*", *, follows_links: bool = False) -> list[Path]:
    """The files at any depth, without hidden ones, editors' leftovers and installed packages."""
    found = []
    for parent, inner, names in os.walk(folder, followlinks=follows_links):
        inner[:] = [name for name in inner if not _HIDDEN.match(name) and not _leads_back(Path(parent, name))]
        here = Path(parent)
        found += [here / name for name in fnmatch.filter(names, pattern) if not _HIDDEN.match(name)]
    return [path for path in found if path.is_file()]


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(
        each.resolve().is_relative_to(folder.resolve()) for each in folder.parents
    )


def read_lesson(course: "Course", path: Path) -> Lesson | None:
    """None for a page of plain prose."""
    root, docs, settings = course.root, course.docs, course.settings
    page, reader = shown_path(path, root), course.notebooks.get(path, MARKDOWN)
    document = reader.read(SourceFile(read_text(path, page), page, _is_in_docs(root, path, docs), root))
    if document is None:
        return None
    fields, cells, default = document.front_matter, document.cells, default_id(root, path, docs)
    paths = [page, *(shown_path(path, each) for each in (docs, root / FOLDER) if is_within(path, each))]
    seed = _seed(fields.get("seed"), settings.seed)
    entries: dict[str, Table] = {}
    for pattern, given in settings.lessons.items():
        if selects(pattern, paths, fields.as_typed.get("id", default)):
            entries[pattern] = course.plugin["lessons"][pattern]
            overridden(fields, entries[pattern])
            cells = tuple(with_rules(cell, given) for cell in cells)
            seed = given.seed if "seed" in given.model_fields_set else seed
    name, options = _id(fields, default), validate(Options, fields, fields.locate)
    freezing = [pattern for pattern in settings.frozen if selects(pattern, paths, name)]
    if not freezing:
        cells = tuple(replace(cell, stored="") if cell.stored else cell for cell in cells)
    return Lesson(
        id=name,
        page=page,
        options=options,
        runner_line=fields.lines.get("runner", 1),
        runner_file=_runner_file(path, options.runner, fields) if options.runner else None,
        cells=cells,
        reader=reader,
        parts=document.parts,
        inputs_place=fields.locate(["inputs"]),
        seed=seed,
        frozen=bool(freezing),
        selected_by=(*entries, *freezing),
        overridden=tuple(key for entry in entries.values() for key in entry),
        linked=_linked_files(document.markdown, page),
        included=document.included,
        warnings=document.warnings,
    )


def _seed(own: object, default: int | None) -> int | None:
    """Any other value of `seed` in front matter is the theme's, or a macro's."""
    if type(own) is int:
        return own % 2**32
    return None if own is False else default


def _linked_files(markdown: str, page: str) -> tuple[str, ...]:
    """Of a tag only `src` and `href` count, since the lesson runs again when these files' names change."""
    if not any(sign in markdown for sign in ("](", "]:", "src=", "href=")):
        return ()
    addresses = references.in_markdown(markdown, _ADDRESS_IN_A_TAG.findall)
    relative = references.resolved((each for each in addresses if each[0] != "/"), "")
    paths = {posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) for path in relative}
    return tuple(sorted(path for path in paths if not is_always_page(path)))


def default_id(root: Path, path: Path, docs: Path) -> str:
    """The id of a lesson whose front matter gives none."""
    if _is_in_docs(root, path, docs):
        return shown_path(path.with_suffix(""), docs).replace("/", "-")
    return path.stem


def _is_in_docs(root: Path, path: Path, docs: Path) -> bool:
    return is_within(path, docs) and not is_within(path, root / FOLDER)


def _id(fields: Table, default: str) -> str:
    name = fields.as_typed.get("id", "") if "id" in fields else default
    if not re.fullmatch(r'[^-.\s/\\:*?"<>|][^\x00-\x1f/\\:*?"<>|]*', name):
        where = "in its front matter or under the gaai plugin's lessons:"
        mend = f"give an id: that can be a file's name, {where}"
        raise fields.mistake("the lesson's id can't name its files", "id", mend)
    return name


def _runner_file(page: Path, runner: str, fields: Table) -> Path | None:
    """None for a dotted module."""
    if runner.endswith(".py"):
        if (file := page.parent / runner.replace("\\", "/")).is_file():
            return file
        mend = "create it, or correct the name"
        raise fields.mistake(f"there is no runner {runner} beside the page", "runner", mend)
    if not all(part.isidentifier() for part in runner.split(".")):
        raise fields.mistake(f"{runner!r} can't be a runner", "runner", "name a .py file or a dotted module")
    return None


def natural_order(path: Path) -> list[str | int]:
    """A key that sorts l2 before l10."""
    parts = re.split(r"(\d+)", path.as_posix().removesuffix(path.suffix))
    return [int(part) if part.isdecimal() else part for part in parts]
