"""The `myst.yml` of mystmd and Jupyter Book 2, and Jupyter Book 1's `_toc.yml` and `_config.yml`."""

from pathlib import PurePosixPath

from gaai.documents import Table, parse_config
from gaai.engine.adopting.book import Book
from gaai.engine.source.config import merged, read_table
from gaai.engine.source.lessons import visible_files
from gaai.engine.source.readers.markup import as_list
from gaai.engine.source.readers.table import MYSTMD, TOC
from gaai.errors import Mistake
from gaai.files import read_text, shown_path

_A_DAY = 86_400


def read_mystmd(book: Book) -> None:
    """Gather the contents and the settings."""
    book.config = read_table(book.folder / MYSTMD, book.root)
    for name in reversed(book.files(book.take("extends"))):
        merged(book.config, read_table(book.root / name, book.root))
    book.candidates = book.matching(["**", *(f"!{each}" for each in as_list(book.take("project.exclude")))])
    if book.take("project.toc"):
        book.contents = book.entries(book.config["project"], "toc")
    elif (book.folder / TOC).is_file():
        _read_toc(book)
    else:
        top = [path for path in book.candidates if path.parent == book.folder]
        first = [path for name in ("index", "readme", "main") for path in top if path.stem.lower() == name]
        book.contents = book.added([*first, *book.candidates], by_folder=True)

    book.describe(
        site_name="project.title site.title",
        site_author="project.authors project.author",
        site_description="project.description",
        copyright="project.copyright",
        logo="site.options.logo",
        favicon="site.options.favicon",
    )
    found = [shown_path(path, book.folder) for path in sorted(visible_files(book.folder, "*.bib"))]
    found = [name for name in found if not name.startswith("_build/")]
    book.bibliography = book.files(book.take("project.bibliography") or found)
    for name, macro in (book.take("project.math") or {}).items():
        book.macros[name.lstrip("\\")] = macro.get("macro", "") if isinstance(macro, dict) else macro
    # The reader follows the numbering.
    book.take("version", *(f"project.numbering.{key}" for key in ("equation", "equations", "math")))


def read_jupyter_book(book: Book) -> None:
    """Gather the contents and the settings. One that is given to Sphinx itself comes first."""
    _read_toc(book)
    if (book.folder / "_config.yml").is_file():
        book.config = read_table(book.folder / "_config.yml", book.root)
    book.describe(
        site_name="title",
        site_author="author",
        site_description="description",
        copyright="copyright",
        logo="logo",
        favicon="sphinx.config.html_favicon html.favicon",
    )
    for key in ("bibtex_bibfiles", "sphinx.config.bibtex_bibfiles"):
        book.bibliography += book.files(book.take(key))
    for config in (f"sphinx.config.mathjax{version}_config" for version in ("", 2, 3, 4)):
        for name, tex in (book.take(f"{config}.tex.macros", f"{config}.TeX.Macros") or {}).items():
            book.macros[name] = tex[0] if isinstance(tex, list) and len(tex) == 1 else tex

    is_off = book.take("sphinx.config.nb_execution_mode", "execute.execute_notebooks") in ("off", False)
    patterns = as_list(book.take("sphinx.config.nb_execution_excludepatterns", "execute.exclude_patterns"))
    book.frozen = [
        page for page in book.pages if is_off or any(map(PurePosixPath(page).match, map(str, patterns)))
    ]
    book.allows_errors = bool(book.take("sphinx.config.nb_execution_allow_errors", "execute.allow_errors"))
    if isinstance(timeout := book.take("sphinx.config.nb_execution_timeout", "execute.timeout"), int | float):
        book.timeout = _A_DAY if timeout < 0 else timeout
    book.take("only_build_toc_files", "parse")  # true of any adopted book; the reader's to follow


def _read_toc(book: Book) -> None:
    """Before Jupyter Book 0.11, the contents were a plain list."""
    name = shown_path(book.folder / TOC, book.root)
    for item in as_list(parse_config(read_text(book.folder / TOC, name), name)):
        if not isinstance(item, Table):
            raise Mistake(
                f"{item!r} is no entry of a table of contents", file=name, mend="write `- file: NAME`"
            )
        book.contents.append(book.entry(item))
    if book.contents and book.contents[0].target:  # all else lies below the root, and is shown beside it
        book.contents[1:1], book.contents[0].children = book.contents[0].children, []
