"""The pinned files and folders, judged one by one against the lock."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from gaai.errors import CannotRun, GaaiError, Mistake, Unavailable
from gaai.upstream import git
from gaai.upstream.lock import NAME, ROOT, Lock, is_inside, lies_in
from gaai.upstream.trees import Blob, blob_id, content_of, files_under, is_litter, tree_id

LACKS = "the checkout lacks"
_MOST_LINKS = 40
_AVOID = "use a part of the repository that lacks it"


def is_lfs_pointer(content: bytes) -> bool:
    """Whether this is the note that Git LFS commits in a file's place."""
    return len(content) < 1024 and content.startswith(b"version https://git-lfs.github.com/spec/")


def lfs_refusal(path: str) -> Mistake:
    """What a lesson gets instead of such a note."""
    return Mistake(
        f"{path} is kept in Git LFS, and the commit holds only a pointer to it",
        mend="copy the file into the course, or use a part of the repository that lacks it",
    )


class Checkout:
    """Any folder whose files have the locked ids. `used` gathers what was asked for."""

    def __init__(self, folder: Path, lock: Lock) -> None:
        self.folder = folder
        self.lock = lock
        self.commit = lock.commit
        self.used = Lock(lock.commit)
        self._hash = git.hash_of(lock.commit)

    def __getstate__(self) -> dict[str, object]:
        """Each lesson's process gets a copy. It cites nothing, and a course may cite thousands of places."""
        return vars(self) | {"lock": replace(self.lock, citations={}, doubts=[])}

    @property
    def identity(self) -> str:
        """All that a lesson could learn of the pin without reading a file."""
        lock = self.lock
        mappings = replace(lock, citations={}, doubts=[], absent=set(), executables=set())
        return repr((self.folder, mappings, sorted(lock.absent), sorted(lock.executables)))

    def exists(self, path: str) -> bool:
        """Whether the pin has the file."""
        path = self.real_path(path)
        blob = self._blob(path)
        if blob is None:
            self.used.absent.add(path)
        else:
            self.used.files[path] = blob
        return blob is not None

    def read(self, path: str) -> bytes:
        """The file's content; Unavailable if it has not been fetched."""
        if is_lfs_pointer(content := self.stored(path)):
            raise lfs_refusal(path)
        return content

    def stored(self, path: str) -> bytes:
        """The same, but for a file in LFS its pointer."""
        if not self.exists(path):
            raise Mistake(f"the pinned commit has no file {path}", mend="correct the path")
        return self._content(self.real_path(path))

    def is_folder(self, path: str) -> bool:
        """Whether a real path is known to be a folder."""
        return path in self.lock.folders

    def is_executable(self, path: str) -> bool:
        """Whether a real path is a program."""
        if found := self._mode(path) == git.EXECUTABLE:
            self.used.executables.add(path)
        return found

    def read_folder(self, path: str) -> dict[str, Blob]:
        """All the files and links under a real path; Unavailable if they have not been fetched."""
        blobs = self._blobs_under(path)
        self.used.folders[path] = tree_id(blobs, path, self._hash)
        for name, blob in blobs.items():
            if blob.mode == git.LINK:
                self.used.links[name] = blob.content.decode(errors="surrogateescape")
            elif blob.mode == git.EXECUTABLE:
                self.used.executables.add(name)
        return blobs

    def glob(self, pattern: str) -> list[str]:
        """The paths of the files that match a pattern, in order."""
        _require_inside(pattern)
        self.used.listings[pattern] = self._listing(pattern)
        return list(self.used.listings[pattern])

    def real_path(self, path: str) -> str:
        """A path with its links followed."""
        _require_inside(path)
        real, rest, followed = ROOT, path.split("/"), 0
        while rest:
            real = posixpath.normpath(posixpath.join(real, rest.pop(0)))
            if (target := self._link(real)) is not None:
                self.used.links[real] = target
                real, followed = posixpath.dirname(real), followed + 1
                rest[:0] = ["/"] if target.startswith("/") else target.split("/")
            if followed > _MOST_LINKS:
                raise Mistake(f"{path} is a link that leads round in a circle", mend=_AVOID)
            if not (real in ("", ROOT) or is_inside(real)):
                raise Mistake(f"{path} is a link that leads out of the repository", mend=_AVOID)
        return real

    def full_path(self, ending: str) -> str:
        """The one file whose path is, or ends in, `ending`."""
        paths = self._paths()
        if ending in paths:
            return ending
        found = [path for path in paths if path.endswith(f"/{ending}")]
        if len(found) > 1:
            detail = "\n".join(found[:10])
            raise Mistake(f"{len(found)} files end in {ending}", detail=detail, mend="give more of the path")
        return found[0] if found else ending

    def _paths(self) -> Collection[str]:
        return self.lock.files.keys() | self.lock.links.keys()

    def _link(self, path: str) -> str | None:
        return self.lock.links.get(path)

    def _mode(self, path: str) -> str:
        return git.EXECUTABLE if path in self.lock.executables else git.PLAIN

    def _listing(self, pattern: str) -> list[str]:
        if pattern not in self.lock.listings:
            raise Mistake(f"the pattern {pattern} is not in {NAME}", mend="gaai pin")
        return self.lock.listings[pattern]

    def _blob(self, path: str) -> str | None:
        if path not in self.lock.files and path not in self.lock.absent:
            raise Mistake(f"{path} is not in {NAME}", mend="gaai pin")
        return self.lock.files.get(path)

    def _content(self, path: str) -> bytes:
        try:
            content = (self.folder / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            raise _lacking(path) from None
        locked = self.used.files[path]
        if (found := blob_id(content, self._hash)) != locked:
            converted = blob_id(content.replace(b"\r\n", b"\n"), self._hash) == locked
            raise Mistake(
                f"this is not the locked file: its id is {found[:12]}, not {locked[:12]}"
                + (" (its line ends were converted; core.autocrlf must be false)" if converted else ""),
                file=self.folder / path,
                mend="gaai fetch",
            )
        return content

    def _blobs_under(self, path: str) -> dict[str, Blob]:
        if path not in self.lock.folders:
            raise Mistake(f"the folder {path} is not in {NAME}", mend="gaai pin")
        found = {
            name: Blob(self._mode(name), content_of(self.folder / name))
            for name in files_under(self.folder, path)
        }
        links = {
            name: Blob(git.LINK, target.encode(errors="surrogateescape"))
            for name, target in self.lock.links.items()
            if lies_in(name, path)
        }
        tidy = {name: blob for name, blob in found.items() if not is_litter(name)}
        for blobs in (tidy | links, found | links):  # some repositories commit their litter
            if tree_id(blobs, path, self._hash) == self.lock.folders[path]:
                return blobs
        raise self._fault(path, tidy | links) if tidy else _lacking(f"the folder {path}")

    def _fault(self, path: str, found: dict[str, Blob]) -> GaaiError:
        """Why a folder has another id. The lock can't name the files, but the checkout's repository can."""
        faults = {}
        if git.resolve(self.folder, "HEAD") == self.commit:
            wanted = git.tree(self.folder, self.commit)
            for name in sorted(each for each in {*wanted, *found} if lies_in(each, path)):
                if name not in found:
                    faults[name] = "is missing"
                elif blob_id(found[name].content, self._hash) != wanted.get(name):
                    faults[name] = "was edited" if name in wanted else "was added"
        if set(faults.values()) == {"is missing"}:
            return _lacking(next(iter(faults)))
        actual, locked = tree_id(found, path, self._hash), self.lock.folders[path]
        return Mistake(
            f"this is not the locked folder: its id is {actual[:12]}, not {locked[:12]}",
            file=self.folder / path,
            detail="\n".join([f"{name} {fault}" for name, fault in faults.items()][:10])
            or "A file in it was edited or added, or is missing.",
            mend="gaai fetch",
        )


class Repository(Checkout):
    """The pin as git holds it, which also knows what is not locked yet. `blobs` reads contents by id."""

    def __init__(
        self, folder: Path, lock: Lock, blobs: Callable[[Sequence[str]], list[bytes]] | None = None
    ) -> None:
        super().__init__(folder, lock)
        self.entries = git.entries(folder, self.commit)
        self.tree = {path: id for path, (mode, id) in self.entries.items() if mode not in git.NO_BLOBS}
        self._blobs = blobs or partial(git.blobs, folder)

    def is_folder(self, path: str) -> bool:
        return path == ROOT or self._mode(path) == git.FOLDER

    def _mode(self, path: str) -> str:
        entry = self.entries.get(path)
        if entry and entry.mode == git.SUBMODULE:
            raise Mistake(
                f"{path} is a submodule, whose files are in another repository",
                mend="pin that repository instead, or use a part of this one that lacks it",
            )
        return entry.mode if entry else ""

    def _paths(self) -> Collection[str]:
        return self.tree

    def _link(self, path: str) -> str | None:
        if self._mode(path) != git.LINK:
            return None
        return self.used.links.get(path) or self._content(path).decode(errors="surrogateescape")

    def _listing(self, pattern: str) -> list[str]:
        from wcmatch import glob

        # The folders before the first wildcard may be links, which are followed.
        folder = posixpath.dirname(re.split(r"[*?[]", pattern)[0])
        real = self.real_path(folder) if folder else ROOT
        inside = [path.removeprefix(f"{real}/") for path in self.tree if lies_in(path, real)]
        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
        found = glob.globfilter(inside, pattern.removeprefix(f"{folder}/"), flags=flags)
        return sorted(posixpath.join(folder, path) for path in found)

    def _blob(self, path: str) -> str | None:
        return self.tree.get(path)

    def _content(self, path: str) -> bytes:
        return self._fetched(path, [path])[0]

    def _blobs_under(self, path: str) -> dict[str, Blob]:
        if not self.is_folder(path):
            mend = "use pinned.read, or name its folder" if path in self.tree else "correct the path"
            raise Mistake(f"the pinned commit has no folder {path}", mend=mend)
        names = [name for name in self.entries if lies_in(name, path) and self._mode(name) != git.FOLDER]
        contents = self._fetched(path, names)
        return {name: Blob(self.entries[name].mode, each) for name, each in zip(names, contents, strict=True)}

    def _fetched(self, what: str, paths: list[str]) -> list[bytes]:
        try:
            return self._blobs([self.tree[path] for path in paths])
        except CannotRun as error:
            error.message = f"{what} could not be fetched: {error.message}"
            error.mend = error.mend or "check that the remote is in reach"
            raise error.plain() from None


def _lacking(what: str) -> Unavailable:
    return Unavailable(f"{LACKS} {what}", mend="gaai fetch")


def _require_inside(path: str) -> None:
    if not is_inside(path):
        raise Mistake(
            f"{path!r} is not a path inside the pinned repository",
            mend="write it from the repository's root, with forward slashes",
        )
