"""Rendering single pages again, within a build that has ended."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mkdocs.commands.build import _build_page, _populate_page

from gaai.engine import Course
from gaai.files import write_if_changed
from gaai.site.build import SiteBuild, SitePage


class FinishedBuild:
    """A build whose site is being served, with what each of its pages used."""

    def __init__(self, build: SiteBuild) -> None:
        self.build = build
        self.by_address = {entry.page.file.dest_uri: name for name, entry in build.pages.items()}
        self.static = {
            file.abs_src_path: file
            for file in build.files
            if file.abs_src_path and not file.is_documentation_page()
        }
        self.sought: set[str] = set()  # what links lead to in vain
        self.unforeseeable: set[str] = set()
        self.file_users: defaultdict[str, set[str]] = defaultdict(set)
        self.lesson_users: defaultdict[str, set[str]] = defaultdict(set)
        self._documents = build.files.documentation_pages()
        self._search: Any = build.config.plugins.get("material/search")
        self._search_is_behind = False
        self._writing_search = threading.Lock()
        for entry in build.pages.values():
            self._note_uses(entry)

    def refresh(self, course: Course, name: str) -> tuple[bool, bool]:
        """Render a page again. Tell whether it has changed, and whether other pages may have to follow."""
        build, old = self.build, self.build.pages[name]
        page, file, files = old.page, old.page.file, len(self.build.files)
        before, html = _seen_from_outside(old), _read(file.abs_dest_path)
        build.publication.renew(course, name)
        build.fingerprint.cache_clear()
        vars(page).pop("title", None)
        vars(page).update(
            {} if old.nav_title is None else {"title": old.nav_title}, content=None, _title_from_render=None
        )
        _populate_page(page, build.config, build.files)
        entry = build.pages[name]
        linked = (
            [each for each in build.files if not os.path.exists(each.abs_dest_path)]
            if len(build.files) > files
            else []
        )
        for added in (
            *build.add_sources(entry),
            *(each for each in linked if not each.is_documentation_page()),
        ):
            added.copy_file()
            self.static |= {added.abs_src_path: added} if added.abs_src_path else {}
        final, file.abs_dest_path = (
            file.abs_dest_path,
            f"{file.abs_dest_path}.next",
        )  # a browser may be reading it
        try:
            _build_page(
                page,
                build.config,
                self._documents,
                build.nav,
                build.env,
                excluded=file.inclusion.is_excluded(),
            )
            os.replace(file.abs_dest_path, final)
        finally:
            file.abs_dest_path = final
        self._note_uses(entry)
        self._search_is_behind = True
        self._drop_search_entries()
        return _read(final) != html, _seen_from_outside(entry) != before or bool(
            old.links.looked_up.keys() - entry.links.looked_up.keys()
        )

    def write_search_index(self) -> None:
        """A large index takes a while, and so is written only when a browser asks for it."""
        with self._writing_search:
            if self._search_is_behind and (index := getattr(self._search, "search_index", None)):
                self._search_is_behind = False
                whole = type(index)(**index.config)
                whole.entries = [
                    each for entry in list(self.build.pages.values()) for each in entry.rendered.search or ()
                ]
                path = Path(self.build.config.site_dir, "search/search_index.json")
                write_if_changed(path, whole.generate_search_index(None))

    def users_of(self, paths: Iterable[str]) -> set[str]:
        """The pages that used one of these files."""
        return {name for path in paths for name in self.file_users.get(path, ())}

    def _drop_search_entries(self) -> None:
        if index := getattr(self._search, "search_index", None):
            index.entries = []  # each page keeps its own

    def _note_uses(self, entry: SitePage) -> None:
        uses = entry.rendered.uses
        self.sought |= {path for path, found in entry.links.looked_up.items() if found is None}
        for name in uses.files:
            self.file_users[name.partition(":")[2]].add(entry.name)
        for lesson in uses.lessons:
            self.lesson_users[lesson].add(entry.name)
        (self.unforeseeable.discard if uses.foreseeable else self.unforeseeable.add)(entry.name)


def _seen_from_outside(entry: SitePage) -> tuple[object, ...]:
    return entry.page.title, dict(entry.page.meta), entry.page.present_anchor_ids


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
