"""The `_quarto.yml` of a book or a website."""

import json
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import regex
from markdown import markdown

from gaai.engine.adopting.book import Book, Entry
from gaai.engine.source.front_matter import front_matter
from gaai.engine.source.readers.markup import as_list, under
from gaai.engine.source.readers.quarto import project
from gaai.engine.source.readers.table import listed_reader
from gaai.errors import GaaiError
from gaai.files import read_text, shown_path

_DEFINITION = regex.compile(
    r"\\(?:(?:re)?newcommand|def)\*?\{?\\(\w+)\}?(?:\[\d\]|#\d)*(\{(?:[^{}]|(?2))*\})"
)
_IN_MATHJAX = re.compile(r"""["']?(\w+)["']?\s*:\s*\[?\s*(["'])((?:(?!\2).)*\\(?:(?!\2).)*)\2""")


def read_quarto(book: Book) -> None:
    """Gather the contents and the settings. The reader follows `execute` by itself, page by page."""
    book.config = project.read_project(book.folder, book.root)
    book.is_website = "book" not in book.config
    site = "website" if book.is_website else "book"
    if book.is_website:
        _read_website(book)
    else:
        book.contents = book.entries(book.config["book"], "chapters", "references")
        book.contents.append(Entry("Appendices", children=book.entries(book.config["book"], "appendices")))
    book.take("project.type", "project.output-dir", "book.chapters", "book.references", "book.appendices")
    book.take(*(above + key for above in ("", "execute.", "format.html.") for key in project.FOLLOWED))

    book.describe(
        site_name=f"{site}.title title",
        site_author=f"{site}.author author",
        site_description=f"{site}.description",
        logo=f"{site}.navbar.logo {site}.sidebar.logo",
        favicon=f"{site}.favicon",
    )
    footer = book.take(f"{site}.page-footer.left", f"{site}.page-footer.center", f"{site}.page-footer")
    if isinstance(footer, str):
        book.site["copyright"] = re.sub("</?p>", "", markdown(footer))
    book.bibliography = book.files(book.take("bibliography"))
    _read_macros(book, project.for_html(book.config))
    for page in book.pages:
        settings = _settings(book, book.root / page)
        for each in as_list(settings.get("bibliography")):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(page), str(each).lstrip("/")))
            book.bibliography += [name] if (book.root / name).is_file() else []
        if settings.get("freeze") is True or settings.get("enabled") is False:
            book.frozen.append(page)


def _settings(book: Book, path: Path) -> dict[str, Any]:
    with suppress(GaaiError):  # it is told of when the page is read
        front = front_matter(read_text(path), shown_path(path, book.root))
        return project.settings_of(path, book.root, front)
    return {}


def _read_website(book: Book) -> None:
    """A website has every page that isn't set aside, whether or not its menus name it."""
    rendered, output = as_list(book.take("project.render")), book.take("project.output-dir") or "_site"
    wanted = rendered if any(not str(each).startswith("!") for each in rendered) else ["**", *rendered]
    unwanted = [
        "!**/_*",
        "!**/_*/**",
        "!**/{README,CLAUDE,AGENTS}",
        *([f"!{output}"] if output != "." else []),
    ]
    drafts, paths = book.matching(as_list(book.take("website.drafts"))), book.matching([*wanted, *unwanted])
    book.candidates = []
    for path in paths:
        reader = listed_reader(path, book.root)
        if path in drafts or _settings(book, path).get("draft") or (reader and reader.is_draft(path)):
            book.miss(shown_path(path, book.folder), "it is a draft")
        else:
            book.candidates.append(path)
    book.contents = book.added(
        path for path in book.candidates if path.with_suffix("") == book.folder / "index"
    )
    book.take(
        "website.sidebar.title", "website.sidebar.contents", "website.navbar.left", "website.navbar.right"
    )
    for bar in as_list(under(book.config, "website", "sidebar")):
        book.contents.append(Entry(str(under(bar, "title") or ""), children=book.entries(bar, "contents")))
    book.contents += book.entries(under(book.config, "website", "navbar"), "left", "right")
    others = book.added(book.candidates, by_folder=True)
    if not any(entry.children or entry.title for entry in book.contents):
        book.contents += others


def _read_macros(book: Book, settings: dict[str, Any]) -> None:
    """Quarto has no setting for them, so books put TeX or MathJax's configuration into each page."""
    for key in ("include-in-header", "include-before-body", "header-includes"):
        for item in as_list(settings.get(key)):
            text = str(item.get("text") or item.get("file") if isinstance(item, dict) else item)
            if len(text) < 200 and (book.folder / text).is_file():
                text = read_text(book.folder / text)
            book.macros |= {name: body[1:-1] for name, body in _DEFINITION.findall(text)}
            for name, _, body in _IN_MATHJAX.findall("".join(re.split(r"[Mm]acros\W*:", text)[1:])):
                with suppress(ValueError):
                    book.macros[name] = json.loads(f'"{body}"')
