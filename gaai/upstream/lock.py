"""gaai.lock: what the lessons read and cite at the pin."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from gaai.errors import Mistake
from gaai.files import read_text, write_if_changed
from gaai.json_layout import laid_out, read_versioned

NAME = "gaai.lock"
ROOT = "."
VERSION = 3


class Anchor(NamedTuple):
    """A place as a page names it: a file, and a text or a symbol in it, or neither for the whole file."""

    file: str
    text: str = ""
    symbol: str = ""
    through: str = ""

    def __str__(self) -> str:
        inside = self.text or self.symbol
        return f"{inside!r} in {self.file}" if inside else self.file


class Place(NamedTuple):
    """Where an anchor leads. Lines count from 1, and are 0 for a whole file."""

    path: str
    first: int
    last: int
    digest: str


@dataclass(frozen=True, order=True)
class Doubt:
    """A text that was written when the cited lines had this `digest`, at this `commit`.

    `passage` tells that text by its paragraphs, wherever they move. Without one, every use is meant.
    """

    anchor: Anchor
    digest: str
    commit: str
    page: str = ""
    passage: tuple[str, ...] = ()


@dataclass
class Lock:
    """The content of gaai.lock.

    `files` and `folders` have git's ids, and `listings` the paths that match each pattern. `links`, with
    their targets, and `executables` are what a checkout can't be trusted to show on every system.
    `versions` are those of the projects in `python_path`, by their names.
    """

    commit: str
    files: dict[str, str] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    citations: dict[Anchor, Place] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    listings: dict[str, list[str]] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    executables: set[str] = field(default_factory=set)
    doubts: list[Doubt] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def paths(self) -> list[str]:
        """The files and folders that a checkout must hold."""
        return [*self.files, *self.folders]

    def add(self, other: "Lock") -> None:
        """Take in another lock's entries."""
        self.files |= other.files
        self.absent |= other.absent
        self.citations |= other.citations
        self.folders |= other.folders
        self.listings |= other.listings
        self.links |= other.links
        self.executables |= other.executables


def read_lock(root: Path) -> Lock | None:
    """Read the course's lock file, if it has one."""
    return parse_lock(read_text(root / NAME, NAME)) if (root / NAME).exists() else None


def parse_lock(text: str) -> Lock:
    """The lock that a file's text stands for."""

    def damaged(why: str, line: int | None = None) -> Mistake:
        return Mistake(why, file=NAME, line=line, mend="restore it from git, or delete it and run `gaai pin`")

    stored = read_versioned(text, NAME, VERSION, damaged)
    try:
        citations = {Anchor(**each["anchor"]): Place(**each["place"]) for each in stored["citations"]}
        lock = Lock(stored["commit"], dict(stored["files"]), set(stored["absent"]), citations)
        if stored["version"] > 1:
            lock.folders, lock.listings = dict(stored["folders"]), dict(stored["listings"])
            lock.links, lock.executables = dict(stored["links"]), set(stored["executables"])
        lock.versions = dict(stored.get("versions", {}))
        lock.doubts = [
            Doubt(**{**each, "anchor": Anchor(**each["anchor"]), "passage": tuple(each["passage"])})
            for each in stored.get("doubts", ())
        ]
        if not all(map(is_inside, [*lock.files, *lock.links, *lock.folders.keys() - {ROOT}])):
            raise ValueError("a path leaves the repository")
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(f"not a lock file ({error})") from None
    return lock


def write_lock(root: Path, lock: Lock) -> bool:
    """Write the lock file, a line for each entry. Return whether it changed."""
    cited = sorted(lock.citations.items())
    citations = [{"anchor": _given(anchor), "place": place._asdict()} for anchor, place in cited]
    doubts = [asdict(each) | {"anchor": _given(each.anchor)} for each in lock.doubts]
    second = {
        "folders": dict(sorted(lock.folders.items())),
        "listings": dict(sorted(lock.listings.items())),
        "links": dict(sorted(lock.links.items())),
        "executables": sorted(lock.executables),
    }
    # The lowest version that will do: an earlier release then refuses only a lock that it would misread.
    version = 2 if any(second.values()) else 1
    if doubts:
        version = 3
    stored = {
        "version": version,
        "commit": lock.commit,
        "files": dict(sorted(lock.files.items())),
        "absent": sorted(lock.absent),
        **(second if version > 1 else {}),
        **({"versions": dict(sorted(lock.versions.items()))} if lock.versions else {}),
        "citations": citations,
        **({"doubts": doubts} if doubts else {}),
    }
    text = laid_out(stored, lambda part: part.in_list, indent="  ")
    return write_if_changed(root / NAME, text)


def _given(anchor: Anchor) -> dict[str, str]:
    return {key: value for key, value in anchor._asdict().items() if value}


def is_inside(path: str) -> bool:
    """Whether a path is written as git writes it, and so stays inside the repository."""
    return not re.search(r"\\|\n|^[A-Za-z]:", path) and not {"", ".", "..", ".git"} & set(path.split("/"))


def lies_in(path: str, folder: str) -> bool:
    """Whether a path is somewhere under a folder of the repository."""
    return folder == ROOT or path.startswith(f"{folder}/")
