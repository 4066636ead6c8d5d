"""Hearing from the system of each file that changes in a course, or that it uses from elsewhere."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch
from watchdog.observers.polling import PollingObserver

from gaai.engine import Course
from gaai.engine.source.readers.table import may_be_page
from gaai.runtime.libraries import is_library
from gaai.runtime.observing.fingerprints import SITE_MARK
from gaai.site.building.build import log

_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent,
    events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent,
]  # fmt: skip
_LEFTOVER = re.compile(
    r"(~|\.sw.|\.tmp|\.pyc|\.gaai-\w+|[/\\](\.?#[^/\\]*|4913))$|[/\\](\.git|__pycache__|\.ipynb_checkpoints)([/\\]|$)"
)
_MOST_WATCHES = 100  # Linux gives a user 128


class Watcher(events.FileSystemEventHandler):
    """Calls `changed` with each path, from a thread of its own. `moves` has where each page went."""

    def __init__(self, changed: Callable[[str], None]) -> None:
        self._changed = changed
        # Folders that are shared with a container or another machine tell of no changes.
        self._observer = PollingObserver(timeout=0.3) if os.environ.get("GAAI_POLL") else Observer()
        self._watches: dict[tuple[Path, bool], ObservedWatch | None] = {}  # None if the system has refused
        self.moves: dict[str, str] = {}
        self._observer.start()

    def watch_course(self, course: Course) -> None:
        """Hear of all that is in its folder, and in its docs/ wherever that lies."""
        self._root = course.root
        self._watch(course.root, recursive=False)
        for entry in course.root.iterdir():
            self._watch_top(entry)
        if not self._is_covered(course.docs):
            self._watch(course.docs, recursive=True)

    def watch_files(self, files: Iterable[str]) -> None:
        """Hear of these too, wherever they really lie."""
        for folder in sorted({os.path.dirname(file) for file in files if not is_library(file)}):
            if len(self._watches) < _MOST_WATCHES and not self._is_covered(Path(folder)):
                self._watch(Path(folder), recursive=False)

    def close(self) -> None:
        """Stop listening."""
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if may_be_page(os.fsdecode(event.dest_path)):
            self.moves[os.fsdecode(event.src_path)] = os.fsdecode(event.dest_path)
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            if event.is_directory and Path(path).parent == self._root:
                if old := self._watches.pop((Path(path), True), None):  # it may have been made again
                    self._observer.unschedule(old)
                self._watch_top(Path(path))
            if not _LEFTOVER.search(path):
                self._changed(path)

    def _watch_top(self, folder: Path) -> None:
        """Installed packages and built sites are many files that no lesson is made of."""
        is_built = any((folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta", SITE_MARK))
        if folder.is_dir() and not (folder.name.startswith(".") or folder.name == "node_modules" or is_built):
            self._watch(folder, recursive=True)

    def _is_covered(self, folder: Path) -> bool:
        trees = (top for top, recursive in list(self._watches) if recursive and folder.is_relative_to(top))
        return any(folder.resolve() == top.resolve() / folder.relative_to(top) for top in trees)

    def _watch(self, folder: Path, *, recursive: bool) -> None:
        if (folder, recursive) in self._watches or not folder.is_dir():
            return
        try:
            watch = self._observer.schedule(self, str(folder), recursive=recursive, event_filter=_CHANGES)
        except OSError as error:
            watch = None
            log.info(f"gaai: changes in {folder} will go unseen ({error}); set GAAI_POLL=1 to look for them")
        self._watches[folder, recursive] = watch
