"""Git's ids for files and folders, computed without git."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from gaai.upstream.git import FOLDER
from gaai.upstream.lock import ROOT


class Blob(NamedTuple):
    """A file, or a link with its target for content."""

    mode: str
    content: bytes


def blob_id(content: bytes, algorithm: str) -> str:
    """The id that git gives a file's content."""
    return _object_id(b"blob", content, algorithm)


def tree_id(blobs: Mapping[str, Blob], folder: str, algorithm: str) -> str:
    """The id that git gives a folder with these files, whose paths start with it."""
    entries: dict[str, tuple[str, str]] = {}
    below: dict[str, dict[str, Blob]] = defaultdict(dict)
    for path, blob in blobs.items():
        name, slash, rest = path.removeprefix(f"{folder}/").partition("/")
        if slash:
            below[name][rest] = blob
        else:
            entries[name] = blob.mode, blob_id(blob.content, algorithm)
    # Git sorts a folder as if its name ended in a slash.
    entries |= {f"{name}/": (FOLDER, tree_id(inner, ROOT, algorithm)) for name, inner in below.items()}
    rows = sorted((name.encode(errors="surrogateescape"), *entry) for name, entry in entries.items())
    body = [b"%s %s\0%s" % (mode.encode(), name.rstrip(b"/"), bytes.fromhex(id)) for name, mode, id in rows]
    return _object_id(b"tree", b"".join(body), algorithm)


def files_under(checkout: Path, folder: str) -> Iterator[str]:
    """The paths of what a folder of a checkout holds on disk. No link is followed."""
    for name in os.listdir(checkout / folder) if (checkout / folder).is_dir() else ():
        path = f"{folder}/{name}".removeprefix("./")
        if name != ".git":
            is_leaf = (checkout / path).is_symlink() or (checkout / path).is_file()
            yield from [path] if is_leaf else files_under(checkout, path)


def content_of(file: Path) -> bytes:
    """What git would store of a file or a link."""
    return os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()


def is_litter(path: str) -> bool:
    """Whether Python or a file manager leaves such a file behind, unasked."""
    return not {"__pycache__", ".DS_Store"}.isdisjoint(path.split("/"))


def _object_id(kind: bytes, body: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, b"%s %d\0" % (kind, len(body)) + body, usedforsecurity=False).hexdigest()
