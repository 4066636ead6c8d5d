"""The preview: after a save, the pages that it concerns are rendered again, the one in view first.

One thread does all the rendering. A change that reaches the whole site, such as a new page or title, is
followed by a whole build into a new folder, while the old one is still served.
"""

import os
import queue
import shutil
import tempfile
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer

from gaai.engine import Lesson, load_course
from gaai.engine.publication import Publication
from gaai.engine.running.background import Background
from gaai.engine.source.readers.table import may_be_page
from gaai.errors import CannotRun
from gaai.files import shown_path
from gaai.render.html import report_page
from gaai.site.building.build import SiteBuild, log
from gaai.site.building.memory import release_memory
from gaai.site.complaints import complaints, explained
from gaai.site.preview.authors_code import AuthorsCode
from gaai.site.preview.changes import EVERYTHING, SETTINGS_ENDINGS, Changes
from gaai.site.preview.gone import gone_pages
from gaai.site.preview.refresh import SEARCH_INDEX, FinishedSite
from gaai.site.preview.server import PreviewServer
from gaai.site.preview.watch import Watcher

# A path has changed; a lesson's run has more to show, or has ended; or there is only a reason to look again.
_Kind = Literal["changed", "advanced", "ended", "woken"]
_SETUP_ENDINGS = (".py", ".html", *SETTINGS_ENDINGS)
_SETTLING_SECONDS = 0.015  # an editor saves in several steps
_MOST_AT_ONCE = 10_000
_QUICK_RUN_SECONDS = 0.5  # a lesson that is quicker than this is not shown as running


class _BuildCancelled(BaseException):
    """A save came during a whole build. No handler of MkDocs's catches this."""


class Preview:
    """The plugin calls `begin`, `cancel_if_saved` and `end` in each whole build."""

    def __init__(self) -> None:
        self._news: queue.SimpleQueue[tuple[_Kind, str]] = queue.SimpleQueue()  # for the rendering thread
        self._saved = threading.Event()
        self._background = Background(
            lambda name: self._news.put(("ended", name)), lambda name: self._news.put(("advanced", name))
        )
        self._watcher, self._code = Watcher(self._on_change), AuthorsCode()
        self._site: FinishedSite | None = None
        self._server: PreviewServer | None = None
        self._viewed: dict[str, None] = {}  # addresses, the latest last
        self._awaited: Lesson | None = None
        self._building = self._closed = False
        self._has_garbage = True  # a whole build has left memory to release
        self._unfinished_builds = 0
        self._folders = tempfile.TemporaryDirectory(prefix="gaai-preview-", ignore_cleanup_errors=True)
        self._thread = threading.Thread(target=self._work, daemon=True)

    @property
    def build(self) -> SiteBuild | None:
        """The build that is being served."""
        return self._site.builds[0] if self._site else None

    def begin(self, config: MkDocsConfig) -> Publication:
        """Read the course again, and start the lessons that need it."""
        if not self._unfinished_builds:  # or else this is one more language
            self._course = course = load_course(Path.cwd(), config_file=Path(config.config_file_path))
            self._watcher.watch_course(course)
            self._code.start_hooks(config)
            if self._site:
                config.site_dir = tempfile.mkdtemp(dir=self._folders.name)
            self._background.follow(course, self._in_view())
        self._unfinished_builds += 1
        return Publication(self._course, self._course.select(), self._background.comparison)

    def cancel_if_saved(self, config: MkDocsConfig) -> None:
        """End a whole build if a page can be shown sooner without it."""
        site = self._site
        if self._closed or (self._saved.is_set() and self._building and site and site.is_predictable):
            raise _BuildCancelled

    def end(self, build: SiteBuild) -> None:
        """A build is done. The builds of the other languages begin and end within the first one."""
        self._unfinished_builds -= 1
        if not self._unfinished_builds:
            self._switch_to(FinishedSite(build.languages))
            if not self._thread.is_alive():
                self._thread.start()

    def attach(self, server: LiveReloadServer, build_all: Callable[[], None]) -> None:
        """Take over from the server's own watching and building."""
        assert self.build
        self._build_all = build_all
        self._server = PreviewServer(
            server, self.build.config, self._on_request, lambda: self._on_change(EVERYTHING)
        )
        self._news.put(("woken", ""))  # a save may have come meanwhile

    def close(self) -> None:
        """Stop all that runs."""
        self._closed = True
        self._news.put(("woken", ""))
        for part in (self._watcher, self._background, self._server):
            if part:
                part.close()
        if self._thread.is_alive():
            self._thread.join(5)
        self._folders.cleanup()

    def _on_change(self, path: str) -> None:
        self._news.put(("changed", path))
        if shown_path(path, self._course.root) in self._in_view() or path.endswith(".py"):
            self._saved.set()

    def _on_request(self, address: str) -> None:
        if (site := self._site) and address in site:
            earlier = (each for each in list(self._viewed)[-7:] if each != address)
            self._viewed = dict.fromkeys([*earlier, address])
        elif site and address == SEARCH_INDEX:
            site.write_search_index()

    def _in_view(self) -> set[str]:
        """The files of the pages that browsers have asked for lately, and of their lessons."""
        if not (site := self._site):
            return set()
        addresses = [address for address in self._viewed if address in site]
        return {
            *map(site.name_at, addresses),
            *(each.page for each in map(site.lesson_at, addresses) if each),
        }

    def _work(self) -> None:
        while (site := self._site) and not self._closed:
            must_build = site.needs_whole_build and self._server
            is_idle = not (site.stale or must_build)
            if is_idle and self._has_garbage and self._server and self._news.empty():
                self._has_garbage = False
                release_memory()
            news = self._take_news(wait=is_idle)
            self._saved.clear()
            with complaints() as messages:
                try:
                    paths = self._with_folders_expanded(site, set(news["changed"]))
                    self._mark_stale(site, paths, news["ended"], news["advanced"])
                    self._render_next(site)
                except _BuildCancelled:
                    site.needs_whole_build = True
                except (Exception, SystemExit) as error:
                    site.stale.clear()
                    site.needs_whole_build = False
                    self._show_failure(error, messages)

    def _take_news(self, *, wait: bool) -> dict[_Kind, list[str]]:
        news: dict[_Kind, list[str]] = defaultdict(list)
        with suppress(queue.Empty):
            kind, subject = self._news.get(block=wait)
            news[kind].append(subject)
            for _ in range(_MOST_AT_ONCE):
                kind, subject = self._news.get(block=kind == "changed", timeout=_SETTLING_SECONDS)
                news[kind].append(subject)
        return news

    def _with_folders_expanded(self, site: FinishedSite, paths: set[str]) -> set[str]:
        """Add the files in use below any of these: of a moved folder, the system may report only its name."""
        folders = tuple(os.path.join(path, "") for path in paths if path and not os.path.isfile(path))
        if not folders:
            return paths
        root = self._course.root
        named = (os.path.join(root, *name.split("/")) for name in (*site.addresses, *site.sought))
        used = (*named, *site.static, *site.file_users, *self._background.used(), *self._code.paths())
        return paths | {path for path in used if path.startswith(folders)}

    def _mark_stale(self, site: FinishedSite, paths: set[str], ended: list[str], advanced: list[str]) -> None:
        """Find what has become stale, and start the lessons that must run."""
        course, in_view = self._course, self._in_view()
        if self._server and self._server.failure:
            site.needs_whole_build |= any(
                path == EVERYTHING or path.endswith(_SETUP_ENDINGS) or may_be_page(path) for path in paths
            )
        site.needs_whole_build |= self._code.has_changed(paths)
        # Steps show one by one where that takes no whole build.
        names = [*ended, *advanced] if site.is_predictable else ended
        changed = [course.lessons[name] for name in names if name in course.lessons]
        edited = {path for name in ended for path in self._background.changed_meanwhile(name)}
        changes = Changes(site, course, paths)
        if changes.has_copied:
            self._reload()
        for lesson in changes.saved_lessons:
            self._background.update(course, lesson, urgent=True)
        changed += [*changes.saved_lessons, *changes.accepted_lessons]
        changed += self._background.touched(paths | edited, in_view)
        site.mark_stale(course, changes.pages, changed)
        for name in ended:
            log.info("gaai: %s has run%s", name, self._background.resumption(name))
        self._watcher.watch_files(self._background.outside(ended))
        if changed or changes.pages:
            awaited = (each for each in changed if paths and (each.page in in_view or len(changed) == 1))
            self._awaited = next(awaited, None)

    def _render_next(self, site: FinishedSite) -> None:
        in_view = next((address for address in reversed(self._viewed) if address in site.stale), None)
        if site.needs_whole_build and self._server and not in_view:
            site.needs_whole_build = False
            self._rebuild()
        elif address := in_view or next(iter(site.stale), None):
            del site.stale[address]
            self._refresh(site, address)

    def _refresh(self, site: FinishedSite, address: str) -> None:
        if (awaited := self._awaited) and awaited == site.lesson_at(address):
            self._background.wait(awaited, _QUICK_RUN_SECONDS)
            self._awaited = None
        if not (self._course.root / site.name_at(address)).is_file():
            return
        if site.refresh(self._course, address) and (address in self._viewed or not self._viewed):
            self._reload()
        self._watcher.watch_files([*site.files_used_at(address), *self._code.paths()])

    def _rebuild(self) -> None:
        load_course(Path.cwd(), config_file=self._course.config_file)  # it names the line of a mistake
        self._code.unload_modules()
        self._building = self._has_garbage = True
        try:
            self._build_all()
        finally:
            self._building, self._unfinished_builds = False, 0

    def _switch_to(self, site: FinishedSite) -> None:
        old, self._site, root, config = self._site, site, self._course.root, site.config
        if self._server and old:
            moves = dict(self._watcher.moves)
            self._server.gone = gone_pages(self._server.gone, old.addresses, site.addresses, moves, root)
            self._server.show(config.site_dir)
            for build in old.builds:
                build.release()
        for folder in Path(self._folders.name).iterdir():
            if folder != Path(config.site_dir):
                shutil.rmtree(folder, ignore_errors=True)
        self._code.note_modules(config, root)
        outside = self._background.outside(self._course.lessons)
        self._watcher.watch_files([*site.file_users, *self._code.paths(), *outside])

    def _show_failure(self, error: BaseException, messages: list[str]) -> None:
        """Show in the browser why the site can't be built. The next save tries again."""
        crash = CannotRun("the site could not be built", detail="".join(traceback.format_exception(error)))
        problems = explained(error, messages, self._course.config_file) or [crash]
        for problem in problems:
            log.info("gaai: %s", problem)
        if self._server:
            self._server.failure = report_page(self._course.root, "The site could not be built", problems)
            self._reload()

    def _reload(self) -> None:
        if self._server:
            self._server.reload()
