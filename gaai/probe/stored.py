"""What all files in recordings/ share: a version, provenance, and JSON laid out for diffs."""

import json
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from gaai.errors import CannotRun, Mistake
from gaai.files import read_text
from gaai.steps.session import replayed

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
    try:
        data = json.loads(read_text(path, path.as_posix()))
    except json.JSONDecodeError as error:
        raise Damaged(path, f"it is not JSON ({error.msg})", error.lineno) from None
    except (RecursionError, ValueError):
        raise Damaged(path, "it holds a value too deep or too long to read") from None
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise Mistake(
            f"this recording has version {version}, and this gaai reads up to {VERSION}",
            file=path.as_posix(),
            mend="upgrade gaai",
        )
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise Damaged(path, f"{' > '.join(map(str, first['loc'])) or 'top'}: {first['msg']}") from None


def dump(provenance: Provenance, content: dict[str, Any]) -> str:
    """The text of a file. Each item of a list, such as an exchange or a frame, has one line."""
    document = {"version": VERSION, "provenance": provenance.model_dump(exclude_defaults=True), **content}
    # Half a surrogate pair has no UTF-8 form, but its escape is valid JSON.
    return _laid_out(document, "").encode(errors="backslashreplace").decode() + "\n"


def compact(value: object) -> str:
    """JSON on one line."""
    return json.dumps(value, ensure_ascii=False)


def _laid_out(value: object, indent: str) -> str:
    flat = compact(value)
    if len(flat) <= _WIDTH or not isinstance(value, dict | list):
        return flat
    inner = indent + " "
    if isinstance(value, dict):
        lines = [f"{compact(key)}: {_laid_out(item, inner)}" for key, item in value.items()]
    else:
        lines = [compact(item) for item in value]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{flat[-1]}"
