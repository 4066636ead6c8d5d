"""Where a lesson works: a view of the author's folders in which what it writes is its own."""

import os
import stat
from dataclasses import dataclass
from pathlib import Path

from gaai.files import is_within


@dataclass(frozen=True)
class Workspace:
    """What the lesson writes in `folders` goes into `scratch`, which this run has to itself.

    With `copied_at`, the scratch folder holds a copy of each folder as it was at that time, in nanoseconds.
    Without it, the system lays an overlay on the folders, which so keep their paths.
    """

    folders: tuple[Path, ...] = ()
    scratch: Path = Path()
    copied_at: int | None = None

    @property
    def states(self) -> Path:
        """Where the files of the lesson's states are saved."""
        return self.scratch.with_name("states")

    def private(self, path: Path) -> Path:
        """Where the lesson finds a path of the author's."""
        if self.copied_at is None or not self.holds(str(path)) or path.is_relative_to(self.scratch):
            return path
        return self.scratch.joinpath(path.drive.strip(":\\"), *path.parts[1:])

    def public(self, path: str) -> str:
        """The author's path for one that the lesson used."""
        for folder in self.folders if self.copied_at else ():
            if is_within(path, copy := str(self.private(folder))):
                return str(folder) + path[len(copy) :]
        return path

    def holds(self, path: str) -> bool:
        """Whether a path lies among the author's folders."""
        return any(is_within(path, folder) for folder in self.folders)


def remove(path: str | Path) -> None:
    """Delete a file or a folder if it is there, also one that a lesson has made read-only."""
    found = status(path)
    if found and stat.S_ISDIR(found.st_mode):
        if found.st_mode & 0o700 != 0o700:
            os.chmod(path, 0o700)
        for name in os.listdir(path):
            remove(os.path.join(path, name))
        os.rmdir(path)
    elif found:
        # Only Windows asks for this. A hard link shares its permissions with the author's file.
        if os.name == "nt" and not os.path.islink(path):
            os.chmod(path, 0o700)
        os.unlink(path)


def status(path: str | Path) -> os.stat_result | None:
    """That of a link itself; None if there is nothing to see."""
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None
