"""The table of readers. Other code asks a lesson's reader, or the functions here, and never a suffix."""

import posixpath
import re
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from gaai.engine.source.readers.markdown import MARKDOWN
from gaai.engine.source.readers.notebook import NOTEBOOK
from gaai.engine.source.readers.percent import SCRIPTS
from gaai.engine.source.readers.reader import Document, Reader, SourceFile
from gaai.files import read_text, shown_path

QUARTO, MYSTMD, TOC = "_quarto.yml", "myst.yml", "_toc.yml"

_MYST_MARK = r"(?m)\A---\s*\n(?:.+\n)*?(?:kernelspec|jupytext|file_format):|^ *(?:```|:::)+ *\{code-cell\}"
_DRAFT = r"""(?mi)\A\s*---.*\n(?:(?!---).*\n)*?["']?draft["']? *: +(?:true|yes)\b"""
_DRAFT_IN_JSON = (
    r'(?s)\A(?>.*?"source" *:)\s*\[?\s*"---(?:(?!---|"source").)*?(?:\\n|")draft *: +(?:true|yes)\b'
)


def _read(dialect: str, cells: Reader | None, file: SourceFile) -> Document:
    """A file in another tool's Markdown. If it is a notebook or a script, `cells` reads it first."""
    page = import_module(f"{__package__}.{dialect}.page")  # most courses never need it
    document: Document = page.read_cells(cells, file) if cells else page.read(file)
    return document


def _in_a_book(dialect: str, books: tuple[str, ...], cells: Reader) -> Reader:
    return replace(cells, read=partial(_read, dialect, cells), books=books, is_lenient=True)


_MYST = Reader(suffix=".md", read=partial(_read, "myst", None), is_lenient=True)
_QUARTO = replace(_MYST, read=partial(_read, "quarto", None), partial_prefix="_", draft_mark=_DRAFT)
_QUARTO_NOTEBOOK = replace(NOTEBOOK, draft_mark=_DRAFT_IN_JSON)
_OF_OTHER_TOOLS = (
    replace(_QUARTO, suffix=".qmd"),
    *(replace(_QUARTO, suffix=suffix, books=(QUARTO,)) for suffix in (".Rmd", ".md")),
    *(_in_a_book("quarto", (QUARTO,), each) for each in (_QUARTO_NOTEBOOK, *SCRIPTS)),
    replace(_MYST, books=(TOC, MYSTMD)),
    replace(_MYST, mark=_MYST_MARK),
    *(_in_a_book("myst", (TOC, MYSTMD), each) for each in (NOTEBOOK, *SCRIPTS)),
)
READERS = (*_OF_OTHER_TOOLS, NOTEBOOK, *SCRIPTS, MARKDOWN)


def listed_reader(path: Path, root: Path, *, by_folder: bool = False) -> Reader | None:
    """The reader for a file that the setting `notebooks` matches. Markdown pages are found without it."""
    # Beside a notebook or a page of its name, a file is that one's copy for jupytext, or its runner.
    twins = (path.parent / f"{path.stem}{each.suffix}" for each in (NOTEBOOK, MARKDOWN))
    if by_folder and next(filter(Path.is_file, twins), path) != path:
        return None
    file = SourceFile("", shown_path(path, root), False, root)
    for reader in READERS:
        fits = reader is not MARKDOWN and path.suffix == reader.suffix
        if fits and (not reader.books or file.find_above(reader.books)):
            marks = filter(None, (reader.mark, reader.folder_mark if by_folder else ""))
            if all(re.search(mark, read_text(path, errors="replace")) for mark in marks):
                return reader
    return None


def may_be_page(name: str) -> bool:
    """Whether some reader takes files that are named like this."""
    return name.endswith(tuple(reader.suffix for reader in READERS))


def is_always_page(name: str) -> bool:
    """The same, but for the kinds of file that are seldom pages, such as scripts."""
    return name.endswith(tuple(reader.suffix for reader in READERS if not reader.folder_mark))


def is_markdown(name: str) -> bool:
    """Whether a site builder would take this file for a page by itself."""
    return name.endswith((MARKDOWN.suffix, ".markdown", ".mdown", ".mkdn", ".mkd"))


def markdown_name(page: str) -> str:
    """The name that a page has once it is written as Markdown."""
    return posixpath.splitext(page)[0] + MARKDOWN.suffix if may_be_page(page) else page
