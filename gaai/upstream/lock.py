"""gaai.lock: what the lessons read and cite at the pin."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gaai.errors import Mistake
from gaai.files import read_text, write_if_changed

NAME = "gaai.lock"
VERSION = 1


@dataclass(frozen=True, order=True)
class Anchor:
    """A place as a page names it: a file, and a text or a symbol in it, or neither for the whole file."""

    file: str
    text: str = ""
    symbol: str = ""
    through: str = ""

    def __str__(self) -> str:
        inside = self.text or self.symbol
        return f"{inside!r} in {self.file}" if inside else self.file


@dataclass(frozen=True)
class Place:
    """Where an anchor leads. Lines count from 1, and are 0 for a whole file."""

    path: str
    first: int
    last: int
    digest: str


@dataclass
class Lock:
    """The content of gaai.lock."""

    commit: str
    files: dict[str, str] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    citations: dict[Anchor, Place] = field(default_factory=dict)

    def add(self, other: "Lock") -> None:
        """Take in another lock's entries."""
        self.files |= other.files
        self.absent |= other.absent
        self.citations |= other.citations


def read_lock(root: Path) -> Lock | None:
    """Read the course's lock file, if it has one."""
    if not (root / NAME).exists():
        return None
    mend = "restore it from git, or delete it and run `gaai pin`"
    try:
        stored = json.loads(read_text(root / NAME, NAME))
        if stored["version"] != VERSION:
            raise Mistake(
                f"format version {stored['version']} is not one that this gaai reads",
                file=NAME,
                mend="upgrade gaai",
            )
        citations = {Anchor(**each["anchor"]): Place(**each["place"]) for each in stored["citations"]}
        lock = Lock(stored["commit"], dict(stored["files"]), set(stored["absent"]), citations)
        if not all(map(is_inside, lock.files)):
            raise ValueError("a path leaves the repository")
    except json.JSONDecodeError as error:
        raise Mistake(f"not valid JSON: {error.msg}", file=NAME, line=error.lineno, mend=mend) from None
    except (KeyError, TypeError, ValueError) as error:
        raise Mistake(f"not a lock file ({error})", file=NAME, mend=mend) from None
    return lock


def write_lock(root: Path, lock: Lock) -> bool:
    """Write the lock file, a line for each entry. Return whether it changed."""
    citations = [
        {"anchor": {key: value for key, value in asdict(anchor).items() if value}, "place": asdict(place)}
        for anchor, place in sorted(lock.citations.items())
    ]
    parts = [
        f'"version": {VERSION}',
        f'"commit": {_json(lock.commit)}',
        '"files": {'
        + _lines([f"{_json(path)}: {_json(blob)}" for path, blob in sorted(lock.files.items())])
        + "}",
        '"absent": [' + _lines([_json(path) for path in sorted(lock.absent)]) + "]",
        '"citations": [' + _lines([_json(citation) for citation in citations]) + "]",
    ]
    return write_if_changed(root / NAME, "{\n  " + ",\n  ".join(parts) + "\n}\n")


def is_inside(path: str) -> bool:
    """Whether a path is written as git writes it, and so stays inside the repository."""
    return not re.search(r"\\|\n|^[A-Za-z]:", path) and not {"", ".", "..", ".git"} & set(path.split("/"))


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _lines(entries: list[str]) -> str:
    return "\n    " + ",\n    ".join(entries) + "\n  " if entries else ""
