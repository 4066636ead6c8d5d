"""Asking git which files of a course it ignores."""

import os
import posixpath
import tempfile
import threading
import time
from pathlib import Path

from gaai.errors import CannotRun
from gaai.upstream.git import git

_LIST = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
_CLOCK_TICK = 0.02  # by which a file's time may lag behind the clock


class Ignored:
    """What git ignores in a folder. Without git, that is nothing.

    Git is asked once for each repository, and again only about what has changed since.
    """

    def __init__(self, root: Path) -> None:
        self._root = os.path.join(root, "")
        self._listings: dict[str, tuple[float, set[str]]] = {}
        self._lock = threading.Lock()

    def __contains__(self, path: str | Path) -> bool:
        # A build asks about every file, and pathlib would take most of the time.
        if not (path := os.path.normpath(path)).startswith(self._root):
            return False
        names: list[str] = []
        top, changed = self._root, _changed_at(path)
        folder, inside = self._root, ""
        for part in path.removeprefix(self._root).split(os.sep):
            if inside and os.path.exists(f"{folder}.git"):  # a submodule has rules of its own
                if self._lists(top, names, changed):
                    return True
                top, names, inside = folder, [], ""
            changed = max(changed, _changed_at(f"{folder}.gitignore"))
            names.append(inside + part)
            folder, inside = f"{folder}{part}{os.sep}", f"{inside}{part}/"
        return self._lists(top, names, changed)

    def _lists(self, top: str, names: list[str], changed: float) -> bool:
        with self._lock:
            if top not in self._listings or changed > self._listings[top][0]:
                self._listings[top] = time.time() - _CLOCK_TICK, _listed(Path(top))
            return not self._listings[top][1].isdisjoint(names)


def tracked_around(root: Path) -> set[Path]:
    """The files that git tracks in the repository around a course."""
    names = _git(root, "ls-files", "-z", ":/") or []
    return {Path(os.path.normpath(root / name)) for name in names}


def _changed_at(path: str) -> float:
    try:
        return os.lstat(path).st_ctime
    except (OSError, ValueError):
        return 0


def _listed(root: Path) -> set[str]:
    listed = _git(root, *_LIST)
    if listed is None or _git(root, "check-ignore", "--quiet", ".") is not None:
        # There is no repository yet, or the one around the course ignores all of it. An empty one lets git
        # read the course's own ignore files.
        with tempfile.TemporaryDirectory() as empty:
            _git(Path(empty), "init", "--bare", "--template=")
            listed = _git(root, f"--git-dir={empty}", "--work-tree=.", *_LIST) or []
    names = {name.removesuffix("/") for name in listed}
    # Git also lists a folder that is not ignored itself, if all that it holds is.
    return names - {posixpath.dirname(name) for name in names}


def _git(folder: Path, *arguments: str) -> list[str] | None:
    """The paths that git lists; None if it fails, or is not installed."""
    try:
        return os.fsdecode(git(folder, *arguments, search_above=True)).split("\0")[:-1]
    except CannotRun:
        return None
