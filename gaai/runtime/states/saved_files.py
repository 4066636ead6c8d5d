"""A state's files: what the lesson had written by then, in its workspace and its temporary folders."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from gaai.runtime.observing.fingerprints import Input, last_change
from gaai.runtime.overlay import uncovered
from gaai.runtime.states.obstacles import Obstacle
from gaai.runtime.workspace import Workspace, remove, status


class SavedFiles:
    """Copies each path whole into `folder`, or notes that it is missing. Raises past `room` bytes."""

    def __init__(self, paths: Iterable[Path], folder: Path, room: int) -> None:
        self._folder, self._room, self.size = folder, room, 0
        self._paths = [(path, path.parent.resolve()) for path in paths]
        folder.mkdir(parents=True)
        for number, (path, _) in enumerate(self._paths):
            self._copy(path, folder / str(number))

    def restore(self) -> None:
        """Make each path as it was."""
        self.size = 0
        for number, (path, parent) in enumerate(self._paths):
            if path.parent.resolve() != parent:  # a new link may lead to the author's own files
                raise Obstacle(f"{path.parent} has moved")
            remove(path)
            self._copy(self._folder / str(number), path)

    def _copy(self, path: Path, copy: Path) -> None:
        if (found := status(path)) is None:
            return
        self.size += found.st_size
        if self.size > self._room:
            raise Obstacle("it would pass the limit of memory")
        if stat.S_ISDIR(found.st_mode):
            copy.mkdir()
            for name in os.listdir(path):
                self._copy(path / name, copy / name)
        elif stat.S_ISREG(found.st_mode) and found.st_nlink > 1:
            raise Obstacle(f"{path.name} is a hard link")
        elif stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode):
            shutil.copyfile(path, copy, follow_symlinks=False)
        elif sys.platform == "linux":  # an overlay notes a deleted file as a device
            os.mknod(copy, found.st_mode, found.st_rdev)
        shutil.copystat(path, copy, follow_symlinks=False)


def written_in(workspace: Workspace, since: int) -> Iterator[Path]:
    """The paths that hold all that a run has changed in its workspace. It began at `since`."""
    for number, folder in enumerate(workspace.folders):
        if workspace.copied_at:
            yield from _changed(folder, workspace.private(folder), workspace.copied_at, since)
        else:
            yield Path(uncovered(workspace.scratch), f"upper{number}")


def _changed(folder: Path, copy: Path, copied_at: int, since: int) -> Iterator[Path]:
    for name in {*os.listdir(folder), *os.listdir(copy)}:
        original, own = status(folder / name), status(copy / name)
        if original and own and stat.S_ISDIR(original.st_mode) and stat.S_ISDIR(own.st_mode):
            yield from _changed(folder / name, copy / name, copied_at, since)
        elif _facts(original) != _facts(own):
            # The two also differ where the author has saved meanwhile, and where the original is a link.
            is_saved = last_change(Input("status", str(folder / name))) > copied_at
            if (own and own.st_ctime_ns >= since) or not (is_saved or (own and (folder / name).is_symlink())):
                yield copy / name


def _facts(found: os.stat_result | None) -> object:
    return found and (found.st_mode, found.st_size, found.st_mtime_ns)
