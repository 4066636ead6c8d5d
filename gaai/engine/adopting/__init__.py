"""Writing a mkdocs.yml for a book that was made for another tool."""

import glob
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

from gaai.engine.adopting.book import Book, Entry
from gaai.engine.adopting.myst import read_jupyter_book, read_mystmd
from gaai.engine.adopting.quarto import read_quarto
from gaai.engine.checking.expected import FOLDER as EXPECTED
from gaai.engine.source.config import NAMES, read_config
from gaai.engine.source.lessons import visible_files
from gaai.engine.source.readers.reader import Document, SourceFile
from gaai.engine.source.readers.table import MYSTMD, QUARTO, TOC, listed_reader
from gaai.errors import GaaiError, Mistake, gathering, raise_any
from gaai.files import PACKAGE, read_text, shown_path, write_if_changed
from gaai.runtime.languages.ipython import IPYTHON
from gaai.runtime.languages.table import language_of

TOOLS = {QUARTO: read_quarto, MYSTMD: read_mystmd, TOC: read_jupyter_book}
DOCS = "gaai-docs"  # MkDocs insists on such a folder, and would publish all of the book's own docs/
_LEAST_TIMEOUT = 600  # the other tools limit a cell, and gaai limits a page
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from +(\w+)[\w.]* +import |import +([\w., ]+?) *(?:[#;].*)?$)")


@dataclass(frozen=True)
class Adopted:
    """`missing` has the pages that import each module that isn't installed."""

    source: str
    book: Book
    missing: dict[str, list[str]]
    problems: list[GaaiError]


def adopt(root: Path, source: Path | None = None) -> Adopted:
    """Configure the book that lies in or below this folder, or write nothing if a file is in the way."""
    own = [root / name for name in (*NAMES, *(() if (root / ".gaai").is_dir() else [EXPECTED]))]
    taken = [path for path in own if path.exists() or path.is_symlink()] + visible_files(root / DOCS)
    mend = "move it away, or run `gaai adopt` in the folder above; it never overwrites"
    raise_any(Mistake("this exists already", file=shown_path(each, root), mend=mend) for each in taken)
    source = _source(root, source)
    book = Book(root, source.parent)
    name = shown_path(source, root)
    try:
        TOOLS[source.name](book)
    except (AttributeError, TypeError) as error:
        message = f"a setting of this book is of the wrong kind ({error})"
        raise Mistake(message, file=name, mend="check that its own tool reads it") from None
    if rest := ", ".join(book.rest(book.config)):
        book.gaps.append(Mistake(f"these settings: {rest}", file=book.config.file))
    if not book.pages:
        detail = "\n".join(gap.headline for gap in book.gaps)
        mend = "list its chapters, as its own tool asks"
        raise Mistake("this names no page that gaai reads", file=name, detail=detail, mend=mend)
    documents: dict[str, Document] = {}
    problems: list[GaaiError] = []
    for page in book.pages:
        with gathering(problems):
            reader, text = listed_reader(root / page, root), read_text(root / page, page)
            if document := reader and reader.read(SourceFile(text, page, False, root)):
                documents[page] = document
    write_if_changed(root / DOCS / ".gitkeep", "")
    write_if_changed(root / NAMES[0], _configuration(book, documents))
    return Adopted(name, book, _missing(root, documents), problems)


def _source(root: Path, given: Path | None) -> Path:
    if given and given.name in TOOLS and given.resolve().is_relative_to(root):
        return given.resolve()
    found = [root / name for name in TOOLS if (root / name).is_file()]
    found = found or [
        path for name in TOOLS for path in visible_files(root, name) if "_build" not in path.parts
    ]
    if given or not found:
        mend = "go to the book's folder; `gaai new DIR` starts a course from nothing"
        raise Mistake(f"there is no {' or '.join(TOOLS)} in or below this folder", file=given, mend=mend)
    found = [path for path in found if len(path.parts) == min(len(each.parts) for each in found)]
    if len({path.parent for path in found}) > 1:
        names = [shown_path(path, root) for path in found]
        mend = f"name one: `gaai adopt {names[0]}`"
        raise Mistake(f"there are several books: {', '.join(names)}", mend=mend)
    return found[0]


def _configuration(book: Book, documents: dict[str, Document]) -> str:
    starter = read_config(PACKAGE / "engine/template" / NAMES[0])
    stems = Counter(Path(page).stem.casefold() for page in book.pages)
    lessons: dict[str, Any] = {"**": {"raises": True}} if book.allows_errors else {}
    for page in (page for page in book.pages if stems[Path(page).stem.casefold()] > 1):
        lessons[glob.escape(page)] = {"id": Path(page).with_suffix("").as_posix().replace("/", "-")}
    settings = {
        "book": True,
        "maths": True,
        "timeout": max(book.timeout, _LEAST_TIMEOUT),
        "seed": 0,
        "bibliography": list(dict.fromkeys(book.bibliography)),
        "tex_macros": book.macros,
        "frozen": [glob.escape(page) for page in book.frozen if page in documents and documents[page].cells],
        "lessons": lessons,
        "notebooks": [glob.escape(page) for page in book.pages],
    }
    theme = starter["theme"] | book.theme
    config = {
        "site_name": _title(book.pages[0], documents),
        **book.site,
        "docs_dir": DOCS,
        "site_dir": "gaai-site" if (book.root / "site").exists() else "site",
        "theme": theme | {"features": [*theme["features"], "navigation.indexes"]},
        "markdown_extensions": starter["markdown_extensions"],
        "plugins": [
            "search",
            {"gaai": {key: value for key, value in settings.items() if value not in ([], {})}},
        ],
        "nav": list(_nav(book.contents, documents)),
    }
    plain = json.loads(json.dumps(config, default=str))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=1000)


def _nav(entries: list[Entry], documents: dict[str, Document]) -> Iterator[Any]:
    for entry in entries:
        title, below = entry.title, list(_nav(entry.children, documents))
        if below and entry.target:
            title = title or _title(entry.target, documents)
            yield {title: [{title: entry.target}, *below]}
        elif below:
            yield from [{title: below}] if title else below
        elif entry.target:
            yield {title: entry.target} if title else entry.target


def _title(page: str, documents: dict[str, Document]) -> str:
    heading = page in documents and re.search(r"(?m)^#+ +(.+)", documents[page].markdown)
    return re.sub(r"\{[#.-].*|<[^>]*>|[*`]", "", heading[1]).strip() if heading else Path(page).stem


def _missing(root: Path, documents: dict[str, Document]) -> dict[str, list[str]]:
    missing: dict[str, list[str]] = {}
    for page, document in documents.items():
        code = "\n".join(cell.code for cell in document.cells if language_of(cell) is IPYTHON)
        listed = (each for found in _IMPORT.findall(code) for each in "".join(found).split(","))
        for name in dict.fromkeys(re.split(r"[. ]", each.strip())[0] for each in listed):
            is_own = any((root / page).parent.glob(f"{name}.py")) or ((root / page).parent / name).is_dir()
            if name and not is_own and not find_spec(name):
                missing.setdefault(name, []).append(page)
    return dict(sorted(missing.items()))
