"""What is gathered from another tool's configuration, whichever tool that is."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wcmatch import glob

from gaai.documents import Table
from gaai.engine.source.ignored import Ignored
from gaai.engine.source.lessons import natural_order, visible_files
from gaai.engine.source.readers.markup import as_list, as_words, under
from gaai.engine.source.readers.table import READERS, is_always_page, listed_reader
from gaai.errors import Mistake
from gaai.files import shown_path

_SUFFIXES = [each.suffix for each in READERS]
_BELOW_IN_SPHINX = ("parts", "subtrees", "chapters", "sections", "entries")


@dataclass
class Entry:
    """A line of the table of contents. `target` is a page from the course's root, an address, or nothing."""

    title: str = ""
    target: str = ""
    children: list["Entry"] = field(default_factory=list)


class Book:
    """`folder` holds the book's configuration, and `root` will hold gaai's. The first page is the home."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self.folder = root, folder
        self.config = Table("", 1)
        self.is_website = False  # then its menus choose among the candidates, and list no other page
        self.pages: list[str] = []
        self.contents: list[Entry] = []
        self.site: dict[str, Any] = {}
        self.theme: dict[str, Any] = {}
        self.frozen: list[str] = []
        self.bibliography: list[str] = []
        self.macros: dict[str, Any] = {}
        self.timeout: float = 0
        self.allows_errors = False
        self.gaps: list[Mistake] = []
        self._taken: set[str] = set()
        ignored = Ignored(root)
        paths = [path for path in visible_files(folder) if is_always_page(path.name) and path not in ignored]
        self.candidates = sorted(paths, key=lambda path: (natural_order(path), _SUFFIXES.index(path.suffix)))
        """The files that a pattern can match."""

    def take(self, *names: str) -> Any:
        """The first of these settings that is there, as in `site.title`. All count as carried over."""
        self._taken.update(names)
        values = (under(self.config, *name.split(".")) for name in names)
        return next((value for value in values if value is not None), None)

    def rest(self, table: Table, above: str = "") -> Iterator[str]:
        """The settings that nothing has taken."""
        for key, value in table.items():
            if (name := above + key) in self._taken:
                continue
            if not any(each.startswith(f"{name}.") for each in self._taken):
                yield name
            elif isinstance(value, Table):
                yield from self.rest(value, f"{name}.")

    def describe(self, **settings: str) -> None:
        """Set the site's name, logo and the like, each from the first of some settings."""
        for key, names in settings.items():
            value = self.take(*names.split())
            if key in ("logo", "favicon"):
                self.theme |= {key: found[0]} if (found := self.files(value)) else {}
            elif words := as_words(value):
                self.site[key] = words

    def files(self, names: Any, place: Table | None = None) -> list[str]:
        """These files of the book, by their names from the course's root."""
        found = []
        for name in as_list(names):
            path = Path(os.path.normpath(self.folder / str(name).lstrip("/")))
            if not path.is_file():
                self.miss(name, "there is no such file", place)
            elif not path.is_relative_to(self.root):
                self.miss(name, "it lies above this folder; run `gaai adopt` there", place)
            else:
                found.append(shown_path(path, self.root))
        return found

    def miss(self, name: object, why: str, entry: Table | None = None) -> None:
        """Tell of something that an entry of the contents names, or else the configuration."""
        message = f"{name}: {why}"
        self.gaps.append(entry.mistake(message) if entry else Mistake(message, file=self.config.file))

    def matching(self, patterns: Iterable[Any]) -> list[Path]:
        """The candidates that match, with or without their suffix. A pattern that starts with ! excludes."""
        wanted = [re.sub(r"^(!?)\.?/|/$", r"\1", str(each)) for each in patterns]
        wanted += [f"{each}/**" for each in wanted if (self.folder / each.lstrip("!")).is_dir()]
        taken = [each for each in wanted if not each.startswith("!")]
        left = ["_build/**", *(each[1:] for each in wanted if each.startswith("!"))]

        def fits(path: Path, patterns: list[str]) -> bool:
            names = [shown_path(each, self.folder) for each in (path, path.with_suffix(""))]
            return bool(glob.globfilter(names, patterns, flags=glob.GLOBSTAR | glob.BRACE))

        paths = (path for path in self.candidates if fits(path, taken) and not fits(path, left))
        return [path for path in paths if listed_reader(path, self.root)]

    def added(self, paths: Iterable[Path], *, by_folder: bool = False) -> list[Entry]:
        """Add these pages, but for those that the book has under any suffix. A folder can be a section."""
        stems, top = {(self.root / page).with_suffix("") for page in self.pages}, Entry()
        for path in (each for each in paths if each.with_suffix("") not in stems):
            stems.add(path.with_suffix(""))
            self.pages.append(shown_path(path, self.root))
            section = top
            for name in path.relative_to(self.folder).parent.parts if by_folder else ():
                if not section.children or section.children[-1].title != name:
                    section.children.append(Entry(name))
                section = section.children[-1]
            section.children.append(Entry(target=self.pages[-1]))
        return top.children

    def entries(self, table: Any, *keys: str) -> list[Entry]:
        """The contents under these keys. A lone name stands for a file."""
        return [
            self.entry(item if isinstance(item, Table) else Table(table.file, line, {"file": item}))
            for key in keys
            if under(table, key)
            for item, line in table.listed(key)
        ]

    def entry(self, item: Table) -> Entry:
        """Add an entry's pages. The tools have other words for its keys, and else much the same form."""

        def text(*keys: str) -> str:
            given = (key for key in keys if item.get(key) is not None)
            return next((item.as_typed.get(key, str(item[key])) for key in given), "")

        entry = Entry(text("title", "caption", "header", "text", "icon"))
        name, heading = text("root", "file", "href", "url"), text("part", "section")
        if (self.folder / heading).is_file():
            name = name or heading
        else:
            entry.title = heading or entry.title
        if item.get("auto") is True or (self.is_website and name == "auto"):
            entry.children = self.added(self.matching(["**"]), by_folder=True)
        elif pattern := text("glob", "pattern", "auto"):
            if not (paths := self.matching([pattern])):
                self.miss(pattern, "it matches no page", item)
            entry.children = self.added(paths)
        elif "url" in item or re.match(r"[a-z][\w+.-]+:", name):
            entry.title, entry.target = entry.title or name, name
        elif name and self.is_website:
            entry.children = self.added(self.matching([re.sub(r"\.html$|#.*", "", name)]))
            if len(entry.children) == 1:
                entry.target = entry.children.pop().target
        elif name.strip("-"):  # dashes alone are a divider
            entry.target = self._page(name, item)
        below = self.entries(item, *_BELOW_IN_SPHINX, "children", "contents", "menu")
        caption = under(item, "options", "caption")
        entry.children += [Entry(str(caption), children=below)] if caption else below
        # For Sphinx, `hidden` only keeps a list off the page that it belongs to.
        return Entry() if item.get("hidden") and not item.keys() & _BELOW_IN_SPHINX else entry

    def _page(self, name: str, item: Table) -> str:
        """Add a page, whose name may lack its suffix. Give nothing if it can't be had, or is listed twice."""
        names = [name + suffix for suffix in ("", *_SUFFIXES, ".rst")]
        name = next((each for each in names if (self.folder / each.lstrip("/")).is_file()), name)
        for page in self.files(name, item):
            if not (reader := listed_reader(path := self.root / page, self.root)):
                self.miss(name, "gaai doesn't read this kind of file", item)
            elif reader.is_draft(path):
                self.miss(name, "it is a draft", item)
            elif page not in self.pages:
                self.pages.append(page)
                return page
        return ""
