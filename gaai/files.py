"""Reading text as people save it, and writing so that an interruption loses nothing."""

import codecs
import os
from contextlib import AbstractContextManager
from pathlib import Path

from gaai.errors import Mistake

PACKAGE = Path(__file__).parent


def decode(data: bytes, name: str, errors: str = "strict") -> str:
    """Decode UTF-8, or UTF-16 with its byte order mark, and make the line ends LF."""
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Mistake("this is not UTF-8 text", file=name, line=line, mend="save the file as UTF-8") from None
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def read_text(path: Path, name: str | None = None, *, errors: str = "strict") -> str:
    """Read a user's file, which messages call `name`. To search any file, give `errors="replace"`."""
    name = name or str(path)
    try:
        return decode(path.read_bytes(), name, errors)
    except OSError as error:
        raise Mistake(f"cannot be read: {error.strerror}", file=name, mend="check the path") from None


def write_if_changed(path: Path, content: str | bytes) -> bool:
    """Replace the file in one move, unless it holds this already. Return whether it changed."""
    data = content.encode() if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return True


def exclusive(path: Path) -> AbstractContextManager[object]:
    """Wait until no other process holds this file. The system lets go of it when a holder is killed."""
    from filelock import FileLock  # every lesson imports this module, and none takes a lock

    return FileLock(path)


def is_within(path: str | Path, folder: str | Path) -> bool:
    """As `is_relative_to`, which takes too long for every file of a build."""
    return os.path.normcase(f"{path}{os.sep}").startswith(os.path.normcase(os.path.join(folder, "")))


def shown_path(path: str | Path, root: Path) -> str:
    """A path as the author knows it: from the course's folder if it lies inside."""
    path = Path(path) if isinstance(path, str) else path
    return ("/".join(path.parts[len(root.parts) :]) or ".") if is_within(path, root) else str(path)
