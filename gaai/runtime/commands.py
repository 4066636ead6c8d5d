"""Running and showing a command in any language."""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence

from gaai.errors import CannotRun, Mistake
from gaai.runtime.plain import require


class Printed(str):
    """A text that is on the page already, and so isn't shown again as a cell's last value."""


def command(line: str | Sequence[str | os.PathLike[str]], *, status: int = 0, cwd: str | None = None) -> str:
    """Print a command and its output, and return the output. Another exit status than `status` fails.

    A string goes to the shell; a list is run as it is.

    command(["node", "lessons/hello.js"])
    """
    require(line, str | list | tuple, "a command", "give one text, or a list of texts")
    if not line:
        raise Mistake("the command is empty", mend="name a program")
    for word in () if isinstance(line, str) else line:
        require(word, str | os.PathLike, "a word of a command", "give each word as text")
    require(status, int, "a command's status", "give one whole number")
    shown = line if isinstance(line, str) else " ".join(map(_quoted, line))
    print(f"$ {shown}", flush=True)
    try:
        process = subprocess.Popen(
            line,
            shell=isinstance(line, str),
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="backslashreplace",
        )
    except OSError as error:
        raise CannotRun(
            f"`{shown}` could not start: {error.strerror}", mend="install the program, or correct its name"
        ) from None
    chunks = []
    with process:
        assert process.stdout is not None
        # Passing it on as it comes lets the limit on output stop a command that never ends.
        while chunk := process.stdout.readline(65536):
            print(chunk, end="", flush=True)
            chunks.append(chunk)
    output = "".join(chunks)
    if process.returncode != status:
        raise CannotRun(
            f"`{shown}` exited with status {process.returncode}, not {status}",
            mend=f"correct the command, or pass status={process.returncode} if that is what the lesson shows",
        )
    return Printed(output)


def _quoted(argument: str | os.PathLike[str]) -> str:
    """As a reader would type it: double quotes spare the escapes around single ones."""
    text = os.fspath(argument)
    return f'"{text}"' if "'" in text and not re.search(r'["$`!\\]', text) else shlex.quote(text)
