"""A scenario's file in the store of recordings."""

from pathlib import Path
from typing import Any

from gaai.errors import CannotRun
from gaai.runtime.session import replayed
from gaai.services import store
from gaai.services.store import FOLDER, VERSION, Damaged, Document, Provenance, load

__all__ = [
    "FOLDER",
    "VERSION",
    "Damaged",
    "Document",
    "Provenance",
    "declare",
    "dump",
    "file_of",
    "load",
    "require",
]


def file_of(name: str) -> str:
    """The path of a recording, from the course's folder."""
    return f"{FOLDER}/{name}.json"


def require(file: str) -> Path:
    """The path of a recording that a lesson needs."""
    if not Path(file).is_file():
        raise CannotRun("this recording is missing", file=file, mend="gaai record --host-command COMMAND")
    return Path(file)


def declare(file: str, made: Provenance) -> None:
    """Tell the engine that the current step rests on this file."""
    replayed(file, commit=made.commit, date=made.date, historical=made.historical, note=made.note)


def dump(provenance: Provenance, content: dict[str, Any]) -> str:
    """The text of a file. Each item of a list, such as an exchange or a frame, has one line."""
    return store.dump(provenance, content, lambda part: part.in_list)
