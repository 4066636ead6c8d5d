"""The pinned files, judged one by one against the lock."""

import hashlib
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from gaai.errors import CannotRun, Mistake, Unavailable
from gaai.upstream import git
from gaai.upstream.lock import NAME, Lock, is_inside


def blob_id(content: bytes) -> str:
    """The id that git gives a file's content."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


class Checkout:
    """Any folder whose files have the locked ids. `used` gathers what was asked for."""

    def __init__(self, folder: Path, lock: Lock) -> None:
        self.folder = folder
        self.lock = lock
        self.commit = lock.commit
        self.used = Lock(lock.commit)

    @property
    def identity(self) -> str:
        """All that a lesson could learn of the pin without reading a file."""
        return repr((self.folder, self.commit, self.lock.files, sorted(self.lock.absent)))

    def exists(self, path: str) -> bool:
        """Whether the pin has the file."""
        if not is_inside(path):
            raise Mistake(
                f"{path!r} is not a path inside the pinned repository",
                mend="write it from the repository's root, with forward slashes",
            )
        blob = self._blob(path)
        if blob is None:
            self.used.absent.add(path)
        else:
            self.used.files[path] = blob
        return blob is not None

    def read(self, path: str) -> bytes:
        """The file's content; Unavailable if it has not been fetched."""
        if not self.exists(path):
            raise Mistake(f"the pinned commit has no file {path}", mend="correct the path")
        return self._content(path)

    def full_path(self, ending: str) -> str:
        """The one file whose path is, or ends in, `ending`."""
        paths = self._paths()
        if ending in paths:
            return ending
        found = [path for path in paths if path.endswith(f"/{ending}")]
        if len(found) > 1:
            raise Mistake(
                f"{len(found)} files end in {ending}",
                detail="\n".join(found[:10]),
                mend="give more of the path",
            )
        return found[0] if found else ending

    def _paths(self) -> Collection[str]:
        return self.lock.files

    def _blob(self, path: str) -> str | None:
        if path not in self.lock.files and path not in self.lock.absent:
            raise Mistake(f"{path} is not in {NAME}", mend="gaai pin")
        return self.lock.files.get(path)

    def _content(self, path: str) -> bytes:
        try:
            content = (self.folder / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            raise Unavailable(f"the checkout lacks {path}", mend="gaai fetch") from None
        locked = self.used.files[path]
        if blob_id(content) != locked:
            converted = blob_id(content.replace(b"\r\n", b"\n")) == locked
            raise Mistake(
                f"this is not the locked file: its id is {blob_id(content)[:12]}, not {locked[:12]}"
                + (" (its line ends were converted; core.autocrlf must be false)" if converted else ""),
                file=self.folder / path,
                mend="gaai fetch",
            )
        return content


class Repository(Checkout):
    """The pin as git holds it, which also knows the files that are not locked yet."""

    @cached_property
    def tree(self) -> dict[str, str]:
        return git.tree(self.folder, self.commit)

    def _paths(self) -> Collection[str]:
        return self.tree

    def _blob(self, path: str) -> str | None:
        return self.tree.get(path)

    def _content(self, path: str) -> bytes:
        try:
            return git.git(self.folder, "cat-file", "blob", self.tree[path])
        except CannotRun as error:
            raise CannotRun(
                f"{path} could not be fetched", detail=error.detail, mend="check that the remote is in reach"
            ) from None
