"""GitHub Actions obeys commands that it finds in a job's log, and a lesson may print anything."""

import atexit
import io
import os
import re
import sys
from typing import Any, BinaryIO, TextIO

# The runner trims a line before it looks for ::name::, and finds ##[name] anywhere.
_COMMAND = re.compile(r"^[^!-~]*:(?=:.*::)|##(?=\[)")


def is_job() -> bool:
    """Whether this process is part of a job on GitHub Actions."""
    return os.environ.get("GITHUB_ACTIONS") == "true"


def for_log(text: str) -> str:
    """In a job, break each would-be command with a backslash."""
    if not is_job():
        return text
    return "".join(_COMMAND.sub(r"\g<0>\\", line) for line in re.split("([\r\n])", text))


def guard_streams() -> None:
    """Pass all that this process prints through `for_log`. A file that it is redirected to is no log."""
    if is_job():
        sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def send_command(line: str) -> None:
    """Print a command that is gaai's own."""
    is_guarded = isinstance(getattr(sys.stdout, "buffer", None), _Lines)
    print(line, file=sys.__stdout__ if is_guarded else sys.stdout, flush=True)


def _guarded(stream: TextIO) -> TextIO:
    if os.path.isfile(stream.fileno()):
        return stream
    lines = _Lines(stream.buffer)
    atexit.register(lines.finish)
    return io.TextIOWrapper(lines, "utf-8", "backslashreplace", write_through=True)


class _Lines(io.RawIOBase):
    """Holds a line back until it is whole, since a command may come in pieces."""

    name = "<log>"

    def __init__(self, target: BinaryIO) -> None:
        self._target, self._held = target, b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._target.fileno()

    def write(self, data: Any) -> int:
        whole, end, self._held = (self._held + bytes(data)).rpartition(b"\n")
        self._pass_on(whole + end)
        return len(data)

    def finish(self) -> None:
        self._pass_on(self._held)

    def _pass_on(self, data: bytes) -> None:
        self._target.write(for_log(data.decode(errors="surrogateescape")).encode(errors="surrogateescape"))
        self._target.flush()
