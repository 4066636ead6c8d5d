"""Telling `mkdocs serve` when something that a build used has changed."""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gaai.engine import Result
from gaai.engine.expected import FOLDER as EXPECTED
from gaai.engine.lessons import find_pages, visible_files
from gaai.runtime.fingerprints import fingerprint, matching_files
from gaai.runtime.observer import is_library
from gaai.site.html import VIEWS
from gaai.site.setup import media
from gaai.upstream.lock import NAME as LOCK

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

_INTERVAL = 0.3


class Watcher:
    """Polls the course's sources and its lessons' inputs. What lessons write never starts a build."""

    def __init__(self, root: Path, docs: Path) -> None:
        self._root, self._docs = root, docs
        self._inputs: set[str] = set()
        self._state: dict[str, str] = {}
        self._started = 0.0
        self._building = False
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._signals = Path(tempfile.mkdtemp(prefix="gaai-watch-"))

    def attach(self, server: "LiveReloadServer") -> None:
        """Watch in the server's place, and signal it through a folder that only this writes to."""
        server.unwatch(str(self._docs))
        server.watch(str(self._signals))
        threading.Thread(target=self._poll, daemon=True).start()

    def build_started(self) -> None:
        with self._lock:
            self._building, self._started, self._state = True, time.time(), self._look()

    def build_ended(self, results: Sequence[Result], others: Iterable[Path] = ()) -> None:
        """Watch what this build used. An edit made while it ran still counts as a change."""
        inputs, written, unsure = {f"status:{path}" for path in others}, set(), set()
        for result in results:
            names = {
                name.replace("content:", "status:", 1)
                for name in result.observed.inputs
                if not is_library(_path(name))
            }
            if result.lesson.runner_file:  # a lesson that was killed reports nothing
                names |= {f"status:{path}" for path in result.lesson.runner_file.parent.glob("*.py")}
            inputs |= names
            written |= {*result.observed.written, *map(os.path.dirname, result.observed.written)}
            if result.observed.escaped:  # its child processes may have written any of these
                unsure |= {_path(name) for name in names if not name.endswith(".py")}
        failed = any(result.problems for result in results)
        with self._lock:
            self._inputs = inputs | self._inputs if failed else inputs
            before, self._state, self._building = self._state, self._look(), False
            for name in self._state.keys() | before.keys():
                path = _path(name)
                if path in written or path in unsure:
                    continue
                if name in before and name in self._state:
                    self._state[name] = before[name]
                elif name.startswith("status:") and _modified_between(path, self._started, time.time()):
                    self._state[name] = "edited during the build"

    def build_failed(self) -> None:
        with self._lock:
            self._building = False

    def close(self) -> None:
        self._stop.set()
        shutil.rmtree(self._signals, ignore_errors=True)

    def _poll(self) -> None:
        cost = 0.0
        while not self._stop.wait(max(_INTERVAL, 4 * cost)):  # a large course must not keep a core busy
            start = time.thread_time()
            with self._lock, suppress(OSError):  # a file may vanish while it is looked at
                if not self._building and (state := self._look()) != self._state:
                    self._state = state
                    (self._signals / "changed").write_text(str(time.time_ns()))
            cost = time.thread_time() - start

    def _look(self) -> dict[str, str]:
        root = self._root
        sources = [*find_pages(root), *media(root), root / LOCK, root / "main.py"]
        sources += [
            path for folder in (self._docs, root / VIEWS, root / EXPECTED) for path in visible_files(folder)
        ]
        names = {f"status:{path}" for path in sources} | {
            name for name in self._inputs if not name.startswith("matches:")
        }
        names |= {
            f"status:{file}"
            for name in self._inputs
            if name.startswith("matches:")
            for file in matching_files(_path(name))
        }
        return {name: fingerprint(name) for name in names}


def _path(name: str) -> str:
    return name.partition(":")[2]


def _modified_between(path: str, start: float, end: float) -> bool:
    try:
        return os.path.isfile(path) and start <= os.stat(path).st_mtime <= end
    except OSError:
        return False
