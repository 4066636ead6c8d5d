"""What all files in recordings/ share: a version, provenance, and JSON laid out for diffs."""

from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from gaai.errors import CannotRun, Mistake, Problems
from gaai.files import read_text
from gaai.json_layout import laid_out, read_versioned
from gaai.runtime.session import replayed
from gaai.validation import validate

VERSION = 1
FOLDER = "recordings"
_WIDTH = 100
_RESTORE = "restore the file from git, or make it again with `gaai record`"


class Damaged(Mistake):
    """A file that is no recording of any version, and so may be written over."""

    def __init__(self, path: Path, why: str, line: int | None = None) -> None:
        super().__init__(
            f"this recording can't be read: {why}", file=path.as_posix(), line=line, mend=_RESTORE
        )


class Provenance(BaseModel, frozen=True):
    """Where a recording comes from. `commit` is the one declared for the host, which can't be asked."""

    commit: str
    date: str
    host: str
    settings: dict[str, str] = {}
    historical: bool = False
    note: str = ""
    notice: str = ""
    earlier_hosts: list[str] = []

    def declare(self, file: str) -> None:
        """Tell the engine that the current step rests on this file."""
        replayed(file, commit=self.commit, date=self.date, historical=self.historical, note=self.note)


class Document(BaseModel):
    """The head of a file."""

    version: Literal[1]
    provenance: Provenance


_Document = TypeVar("_Document", bound=Document)


def file_of(name: str) -> str:
    """The path of a recording, from the course's folder."""
    return f"{FOLDER}/{name}.json"


def require(file: str) -> Path:
    """The path of a recording that a lesson needs."""
    if not Path(file).is_file():
        raise CannotRun("this recording is missing", file=file, mend="gaai record --host-command COMMAND")
    return Path(file)


def load(path: Path, shape: type[_Document]) -> _Document:
    """Read and check a file."""
    data = read_versioned(read_text(path, path.as_posix()), path.as_posix(), VERSION, partial(Damaged, path))
    try:
        return validate(shape, data, lambda _: (path.as_posix(), None))
    except Problems as error:
        raise Damaged(path, error.problems[0].message) from None


def dump(provenance: Provenance, content: dict[str, Any]) -> str:
    """The text of a file. Each item of a list, such as an exchange or a frame, has one line."""
    document = {"version": VERSION, "provenance": provenance.model_dump(exclude_defaults=True), **content}
    return laid_out(document, lambda part: part.in_list or len(part.line) <= _WIDTH)
