"""Rendering single pages again, within a site whose builds have ended."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from mkdocs.structure.files import File

from gaai.engine import Course, Lesson
from gaai.files import write_if_changed
from gaai.site.building import patches
from gaai.site.building.build import SiteBuild, log
from gaai.site.building.downloads import add_downloads
from gaai.site.building.linking import link_again
from gaai.site.building.page_files import add_sources, settle_files
from gaai.site.building.progress import add_listing
from gaai.site.building.site_page import SitePage

SEARCH_INDEX = "search/search_index.json"


class FinishedSite:
    """A site that is being served, with what each page used. It has a build for each language.

    A page goes by its address, such as fr/lessons/dice/index.html, since one file may give several.
    """

    def __init__(self, builds: list[SiteBuild]) -> None:
        self.builds, self.config = builds, builds[0].config
        self.is_predictable = all(build.is_predictable for build in builds)
        self.needs_whole_build = False
        self.stale: dict[str, None] = {}  # the addresses of the pages to render again, in order
        self.addresses: dict[str, set[str]] = {}  # of each page's file
        self.static: dict[str, list[File]] = {}
        self.sought = {".gitignore"}  # and missing link targets and faulty files: they call for a whole build
        self._uncacheable: set[str] = set()
        self.file_users: defaultdict[str, set[str]] = defaultdict(set)
        self._lesson_users: defaultdict[str, set[str]] = defaultdict(set)
        self._anchor_users: defaultdict[str, set[str]] = defaultdict(set)
        self._places: dict[str, tuple[SiteBuild, str]] = {}
        self._documents = {build: build.files.documentation_pages() for build in builds}
        self._search_is_stale = False
        self._writing_search = threading.Lock()
        self._index = patches.search_index(self.config)
        if self._index and self.is_predictable:
            patches.release_search_entries(self.config, self._index)
        for build in builds:
            self._note_static(build.files)
            self.sought |= {each.file for each in build.publication.page_problems if each.file}
            for name, entry in build.pages.items():
                self._places[entry.page.file.dest_uri] = build, name
                self.addresses.setdefault(name, set()).add(entry.page.file.dest_uri)
                self._note_uses(build, entry)
                for source in entry.rendered.sources.values():  # free them: they are on disk by now
                    build.files.src_uris[source].content_bytes = b""

    def __contains__(self, address: str) -> bool:
        return address in self._places

    def name_at(self, address: str) -> str:
        """The file of the page at an address."""
        return self._places[address][1]

    def lesson_at(self, address: str) -> Lesson | None:
        """The lesson that the page at an address shows."""
        build, name = self._places[address]
        return build.publication.lesson_of(name)

    def files_used_at(self, address: str) -> list[str]:
        """What the page at an address has drawn on besides its own file."""
        build, name = self._places[address]
        return [each.path for each in build.pages[name].rendered.uses.files]

    def mark_stale(self, course: Course, pages: set[str], lessons: Collection[Lesson]) -> None:
        """These pages have changed, and so have those that show these lessons' results."""
        for lesson in lessons:
            pages = pages | self._lesson_users[lesson.id]
            for build in self.builds:
                build.publication.renew(course, lesson.page)
        if pages and self.is_predictable:
            self.stale |= dict.fromkeys([*sorted(pages), *sorted(self._uncacheable)])
        elif pages:
            self.needs_whole_build = True

    def refresh(self, course: Course, address: str) -> bool:
        """Render a page again, and mark what that makes stale. Say whether a browser would see a change."""
        build, name = self._places[address]
        earlier_notes = self._notes()
        old = build.pages[name]
        page = old.page
        shown, anchors = _title_and_meta(old), page.present_anchor_ids
        build.resume()
        build.publication.renew(course, name)
        patches.forget_rendering(page, old.nav_title)
        build.named_files.offer_again(build.files)
        files = len(build.files)
        patches.populate_page(page, build.config, build.files)
        referrers = link_again(build, old)
        build.check_drawings([name])
        entry = build.pages[name]
        if is_renamed := _title_and_meta(entry) != shown:
            build.theming.forget_navigation()
        linked = list(build.files)[files:] if len(build.files) > files else []
        admitted = settle_files(build, build.files, [name], whole=False)
        added = [file for file in (*linked, *admitted) if file.src_uri in build.files.src_uris]
        added += add_sources(build, entry, build.files)
        added += add_listing(build, build.files) if entry.tasks != old.tasks else []
        added += add_downloads(build, [entry], build.files)
        before = [_read(file) for file in (page.file, *added)]
        for file in added:
            file.copy_file()
        self._note_static(added)
        patches.write_page(page, build.config, self._documents[build], build.nav, build.env)
        self._search_is_stale = True
        self._note_uses(build, entry)
        for source in {*old.rendered.sources.values()} - {*entry.rendered.sources.values()}:
            self._withdraw(source)
        if page.present_anchor_ids != anchors:
            referrers |= self._anchor_users[page.file.src_uri]
        self.stale |= dict.fromkeys(sorted(referrers - {address}))
        has_lost_live_cells = old.has_live_cells and not entry.has_live_cells
        leaves_files = has_lost_live_cells or _linked_files(old, build) - _linked_files(entry, build)
        if is_renamed or leaves_files or build.named_files.lacks_page(entry.links.looked_up):
            self.needs_whole_build = True
        has_changed = [_read(file) for file in (page.file, *added)] != before
        problems = build.publication.problems_of(name) if has_changed else []
        for message in (*sorted(self._notes() - earlier_notes), *problems):
            log.info("gaai: %s", message)
        return has_changed

    def copy_again(self, path: str) -> None:
        """Serve a file as it has been saved, unless it now holds a secret: a whole build tells of that."""
        if any(self.builds[0].named_files.secrets_in(file) for file in self.static[path]):
            self.needs_whole_build = True
            return
        for file in self.static[path]:
            file.copy_file()

    def write_search_index(self) -> None:
        """A large index takes a while, and so is written only when a browser asks for it."""
        with self._writing_search:
            if self._search_is_stale and self._index:
                self._search_is_stale = False
                entries = [each for entry in self._entries() for each in entry.search_entries(self._index)]
                text = patches.search_index_text(self._index, entries)
                write_if_changed(Path(self.config.site_dir, SEARCH_INDEX), text)

    def _withdraw(self, source: str) -> None:
        """Take a runner's source off the site, unless another page links to it."""
        if not any(source in entry.rendered.sources.values() for entry in self._entries()):
            Path(self.config.site_dir, source).unlink(missing_ok=True)

    def _notes(self) -> set[str]:
        return {note for build in self.builds for note in build.publication.notes}

    def _entries(self) -> list[SitePage]:
        return [entry for build in self.builds for entry in list(build.pages.values())]

    def _note_static(self, files: Iterable[File]) -> None:
        for file in files:
            if file.abs_src_path and not file.is_documentation_page():
                self.static.setdefault(file.abs_src_path, []).append(file)

    def _note_uses(self, build: SiteBuild, entry: SitePage) -> None:
        uses, address = entry.rendered.uses, entry.page.file.dest_uri
        self.sought |= {path for path, found in entry.links.looked_up.items() if found is None}
        for each in uses.files:
            self.file_users[each.path].add(address)
        own = build.publication.lesson_of(entry.name)
        for lesson in {*uses.lessons, own.id} if own else uses.lessons:
            self._lesson_users[lesson].add(address)
        for target in entry.rendered.anchor_links:
            self._anchor_users[target].add(address)
        if uses.cacheable:
            self._uncacheable.discard(address)
        else:
            self._uncacheable.add(address)


def _title_and_meta(entry: SitePage) -> tuple[object, ...]:
    return entry.page.title, dict(entry.page.meta)


def _linked_files(entry: SitePage, build: SiteBuild) -> set[str]:
    """The files that the site may hold for the sake of this page's links alone."""
    root = str(build.publication.course.root)
    linked = filter(None, map(build.files.src_uris.get, entry.links.looked_up))
    return {
        file.src_uri
        for file in linked
        if build.named_files.needs_naming(file) or (file.src_dir == root and not file.is_documentation_page())
    }


def _read(file: File) -> bytes | None:
    path = Path(file.abs_dest_path)
    return path.read_bytes() if path.is_file() else None
