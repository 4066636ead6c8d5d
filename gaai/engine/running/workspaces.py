"""Giving each run a workspace, so that what a lesson writes reaches neither the author nor another lesson."""

import itertools
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from gaai.engine.running.journal import RunLog
from gaai.engine.running.mirror import changed_in_copy, git_folder, link, mirror
from gaai.engine.source.course import Course
from gaai.runtime.job import NO_OVERLAY, Job
from gaai.runtime.observing.fingerprints import is_generated
from gaai.runtime.workspace import Workspace, remove

Folders = tuple[Path, ...]
Run = Callable[[Job], RunLog]


class Workspaces:
    """Overlays where the system has them, and otherwise copies, which last from one command to the next.

    The course's links are found and a copy is brought up to date once, or with `follow_saves` for each run.
    """

    def __init__(self, course: Course, *, follow_saves: bool) -> None:
        self._course, self._follow_saves = course, follow_saves
        self._tries_overlays = not os.environ.get("GAAI_COPY")
        self._found: tuple[Folders, Folders] | None = None
        self._in_sync: dict[Path, tuple[int, Workspace]] = {}  # each with the time of its last sync
        self._unlock: dict[Path, Callable[[], None]] = {}
        self._idle: list[Path] = []

    def take(self) -> Path:
        """The first folder that no other run has, in this command or another."""
        from filelock import FileLock

        with suppress(IndexError):
            return self._idle.pop()
        for number in itertools.count(1):
            scratch = self._parent / str(number)
            # A folder may be given back in another thread than the one that took it.
            lock = FileLock(scratch.with_suffix(".lock"), blocking=False, thread_local=False)
            with suppress(TimeoutError):
                lock.acquire()
                break
        self._unlock[scratch] = lock.release
        for name in ("overlay", "states"):  # left by a kill
            remove(scratch / name)
        return scratch

    def give_back(self, scratch: Path) -> None:
        """A command keeps it for its next lesson. A preview is idle for long, and so lets others have it."""
        if self._follow_saves:
            self._unlock.pop(scratch)()
        else:
            self._idle.append(scratch)

    def close(self) -> None:
        """Let other commands have the folders."""
        while self._idle:
            self._unlock.pop(self._idle.pop())()

    def run(self, job: Job, run: Run, scratch: Path) -> RunLog:
        """Run a job in a folder that `take` has given."""
        if self._found is None or self._follow_saves:
            self._found = _protected(self._course.root)
        folders, covered = self._found
        if covered and self._tries_overlays:
            workspace = Workspace(covered, scratch / "overlay")
            workspace.scratch.mkdir(parents=True)
            try:
                log = run(replace(job, workspace=workspace))
            finally:
                remove(workspace.scratch)
            if log.exit.status != NO_OVERLAY or log.events:
                return log
            self._tries_overlays = False
        return self._run_in_copy(job, run, folders, scratch / "copy")

    def _run_in_copy(self, job: Job, run: Run, folders: Folders, scratch: Path) -> RunLog:
        stamp = scratch.with_suffix(".stamp")
        synced_at, workspace = self._in_sync.pop(scratch, (0, None))
        # Another command may have used this copy since this one did.
        if workspace is None or self._follow_saves or synced_at != _time_of(stamp):
            workspace = self._updated(folders, scratch, stamp)
        synced_at = _touch(stamp)
        log = run(replace(job, workspace=workspace))
        written = _all_written(log)
        for path in changed_in_copy(workspace, synced_at) if written is None else map(Path, written):
            if workspace.holds(str(path)):
                mirror(workspace, path, synced_at)
        self._in_sync[scratch] = _touch(stamp), workspace
        return log

    def _updated(self, folders: Folders, scratch: Path, stamp: Path) -> Workspace:
        workspace = Workspace(folders, scratch, _touch(scratch.with_suffix(".begun")))
        for folder in folders:
            for above in reversed(workspace.private(folder).parents):
                if scratch in above.parents and above.is_symlink():  # an earlier run only linked to it
                    above.unlink()
            mirror(workspace, folder, _time_of(stamp))
        top = folders[0]
        with suppress(OSError):  # so that a path which starts with .. leads where it did
            for neighbour in top.parent.iterdir():
                link(workspace.private(top).with_name(neighbour.name), neighbour)
        return workspace

    @cached_property
    def _parent(self) -> Path:
        return self._course.scratch("work")


def _all_written(log: RunLog) -> list[str] | None:
    """The paths that a run changed; None if a program or native code may have changed others."""
    if log.ended is None or (observed := log.ended.observed).escaped:
        return None
    return None if any(each.kind == "data" for each in observed.inputs) else observed.written


def _time_of(stamp: Path) -> int:
    return stamp.stat().st_ctime_ns if stamp.exists() else 0


def _touch(stamp: Path) -> int:
    """Touch a file and return its time, since the clock of files lags behind the system's."""
    stamp.parent.mkdir(exist_ok=True)
    stamp.touch()
    return _time_of(stamp)


def _protected(root: Path) -> tuple[Folders, Folders]:
    """The folders that a lesson's writes must not reach: those to copy, and those to cover, if overlays can.

    The first is the repository around the course, or else the course. The others are those that the course
    links to, and the one with the history of a work tree or a submodule. A copy takes in each file that the
    course links to, while an overlay has to cover that file's folder.
    """
    repository = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    top = root if Path.home().is_relative_to(repository) else repository
    targets = {Path(os.path.realpath(each)) for each in _links_in(str(root)) if os.access(each, os.W_OK)}
    if records := git_folder(top / ".git"):
        targets.add(records.parents[1] if records.parent.name == "worktrees" else records)
    copied = _joined([top], (each for each in targets if os.path.isdir(each) and not is_generated(str(each))))
    files = [each for each in targets if os.path.isfile(each)]
    covered = _joined(copied, {each.parent for each in files})
    can_cover = all(_lies_in(each, covered) for each in files) and _may_overlay(covered)
    return copied, covered if can_cover else ()


def _joined(first: Iterable[Path], others: Iterable[Path]) -> Folders:
    """Add each folder that overlaps no other, unless programs must go on writing in it."""
    folders, shared = list(first), (Path.home().resolve(), Path(tempfile.gettempdir()).resolve())
    for other in sorted(others):
        if not _lies_in(other, folders) and not any(
            each.is_relative_to(other) for each in (*folders, *shared)
        ):
            folders.append(other)
    return tuple(folders)


def _lies_in(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(each) for each in folders)


def _links_in(folder: str) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                yield entry.path
            elif entry.is_dir() and entry.name != ".git" and not is_generated(entry.path):
                yield from _links_in(entry.path)


def _may_overlay(folders: Folders) -> bool:
    """An overlay would hide a disk that is mounted below it, and lets a user change only their own files."""
    if sys.platform != "linux":
        return False
    import psutil

    mounts = [Path(each.mountpoint) for each in psutil.disk_partitions(all=True)]
    owners = {(folder.stat().st_uid, folder.stat().st_gid) for folder in folders}
    is_own = os.geteuid() == 0 or owners == {(os.geteuid(), os.getegid())}
    return is_own and not any(folder in mount.parents for folder in folders for mount in mounts)
