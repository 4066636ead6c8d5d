"""What a lesson can learn from the file system, each reduced to a short string.

A result may be reused while all its inputs keep their fingerprints.
"""

import glob
import hashlib
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Literal, NamedTuple

Kind = Literal["content", "status", "stamp", "data", "names", "entries", "module", "matches"]
SITE_MARK = "assets/gaai/gaai.css"  # every site that gaai built has it
_MOST_HASHED_BYTES = 50_000_000
_MODULE_ENDINGS = (".py", ".pyc", os.sep, f"{os.sep}__init__.py", *EXTENSION_SUFFIXES)
_NO_DATA = re.compile(
    r"(\.(md|py|ipynb|sw.|tmp)|~|[/\\](\.(git|gaai|hypothesis|ipynb_checkpoints|\w+_cache|#.*)|node_modules))$"
)


class Input(NamedTuple):
    """A path, and the way in which it was used. For the kind "matches" it is a pattern."""

    kind: Kind
    path: str

    @property
    def is_broad(self) -> bool:
        """Whether it covers files that it doesn't name."""
        return self.kind in ("matches", "data")

    def fingerprint(self) -> str:
        """Its present state."""
        try:
            return _state(self.kind, self.path)
        except (OSError, ValueError) as error:
            return type(error).__name__


def fingerprint(kind: Kind, path: str | os.PathLike[str]) -> str:
    """The present state of an input."""
    return Input(kind, os.fspath(path)).fingerprint()


def opened_files(inputs: Iterable[Input]) -> list[str]:
    """The files whose content was read."""
    return [each.path for each in inputs if each.kind == "content"]


def _state(kind: Kind, path: str) -> str:
    match kind:
        case "content":  # a file that was opened
            return _content(path)
        case "status":  # a path that was looked for or measured
            return _status(path)
        case "stamp":  # a file too large to read each time; no tool can set the time of its last change back
            return f"{_status(path)} {os.stat(path).st_ctime_ns}"
        case "module":  # a place where an import looked, and the files there that could be the module
            return " ".join(ending for ending in _MODULE_ENDINGS if os.access(path + ending, os.F_OK))
        case "names":  # a folder that was listed
            with os.scandir(path) as entries:
                return _digest(f"{entry.name} {entry.is_dir()}" for entry in entries)
        case "entries":  # a folder whose entries were handed over, with their sizes and times in reach
            names = os.listdir(path)
            return _digest(name + fingerprint("status", os.path.join(path, name)) for name in names)
        case "matches":  # the files that a declared input covers
            files = matching_files(path)
            return _digest(os.path.relpath(file, path) + fingerprint("content", file) for file in files)
        case "data":  # all that native code might have read of the course
            return _digest(file.removeprefix(path) + fingerprint("stamp", file) for file in _data_files(path))


def _content(path: str) -> str:
    found = os.stat(path)
    if not stat.S_ISREG(found.st_mode):
        return f"type {stat.S_IFMT(found.st_mode)}"
    if found.st_size > _MOST_HASHED_BYTES:
        return _state("stamp", path)
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(65536):  # file_digest clears a buffer far larger than most files
            digest.update(chunk)
    return digest.hexdigest()


def _status(path: str) -> str:
    link = f"{os.readlink(path)} " if os.path.islink(path) else ""
    if link and not os.path.exists(path):
        return link
    found = os.stat(path)
    size_and_time = f" {found.st_size} {found.st_mtime_ns}" if stat.S_ISREG(found.st_mode) else ""
    return f"{link}{found.st_mode}{size_and_time}"


def matching_files(pattern: str) -> list[str]:
    """The files that match a pattern, or lie in a folder that does, behind links too."""
    files: list[str] = []
    for path in glob.glob(pattern, recursive=True):
        files += _files_in(path, lambda _: False) if os.path.isdir(path) else [path]
    return files


def _data_files(root: str) -> list[str]:
    """The course's files, but for pages, code, what gaai writes, and what tools keep there."""

    expected = os.path.join(root, "expected")

    def is_no_data(folder: str) -> bool:
        return bool(_NO_DATA.search(folder)) or folder == expected or is_generated(folder)

    return [file for file in _files_in(root, is_no_data) if not _NO_DATA.search(file)]


def is_generated(folder: str) -> bool:
    """Whether a folder holds installed packages, a built site or gaai's caches, and so nobody's work."""
    marks = (os.path.join(folder, mark) for mark in ("pyvenv.cfg", "conda-meta", SITE_MARK))
    return os.path.basename(folder) in (".gaai", "node_modules") or any(map(os.path.exists, marks))


def last_change(used: Input) -> int:
    """When anything that an input covers was last changed, made or deleted, in nanoseconds."""
    kind, path = used
    if used.is_broad:
        files = _data_files(path) if kind == "data" else matching_files(path)
        paths = {*files, *map(os.path.dirname, files)}
    else:
        paths = {path if os.path.lexists(path) else os.path.dirname(path)}
    found = (os.stat(each) for each in paths if os.path.exists(each))
    return max((each.st_mtime_ns if os.name == "nt" else each.st_ctime_ns for each in found), default=0)


def _files_in(top: str, passed_over: Callable[[str], bool]) -> Iterator[str]:
    seen = {os.path.realpath(top)}
    for folder, inner, names in os.walk(top, followlinks=True):
        yield from (os.path.join(folder, name) for name in names)
        for name in sorted(inner):
            path = os.path.join(folder, name)
            if name == "__pycache__" or passed_over(path) or os.path.realpath(path) in seen:
                inner.remove(name)
            seen.add(os.path.realpath(path))


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(sorted(parts)).encode(errors="backslashreplace")).hexdigest()
