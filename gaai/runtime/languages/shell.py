"""The one shell in which a page's console cells run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

from gaai.errors import CannotRun, Unavailable
from gaai.runtime.job import Cell, Job, Prompt
from gaai.runtime.session import current

# It follows a command inside `eval`, after which bash no longer knows the statuses of a pipe's parts.
_NOTE_PIPE = '{ printf -v gaai_statuses %d, $? "${PIPESTATUS[@]}"; } 2>/dev/null\n'
_READER_LEFT = 141  # SIGPIPE, as in `yes | head`


class Shell:
    """Bash, kept running so that `cd` and `export` last. It ends with the lesson."""

    def __init__(self, job: Job, main: ModuleType) -> None:
        if not (bash := find_bash()):
            mend = "install Git for Windows" if os.name == "nt" else "install bash"
            raise Unavailable("console cells need bash, which is not installed", mend=mend)
        self._page, self._folder = job.page, str(job.private(job.root))
        self._status, self._tracing, self._mark = 0, "", os.urandom(8).hex()
        self._process = subprocess.Popen(
            [bash, "--noprofile", "--norc", "-O", "expand_aliases"],
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert self._process.stdin
        # A job in the background keeps the pipe open after the shell has gone.
        self._process.stdin.write(f"trap \"printf '\\n{self._mark}\\n'\" EXIT\n".encode())
        self._process.stdin.write(b"PS4='\x1f '\n")

    def run(self, cell: Cell) -> dict[str, object]:
        """Run each of a cell's commands, and note where its output starts and how it ended."""
        for prompt in cell.prompts:
            current.breaks.append(current.mark())
            try:
                current.statuses.append(self._command(prompt, cell.status))
            except CannotRun as error:
                raise error.at(self._page, cell.line + 1 + prompt.offset) from None
        current.breaks.append(current.mark())
        return {}

    def _command(self, prompt: Prompt, status: int | None) -> int:
        """Run a command, print its output and return its status. Only one that the page expects may fail.

        Typed output could hide a failure in the middle of a pipe, so there that gives the status too.
        """
        assert self._process.stdin and self._process.stdout
        sys.audit("gaai.command", prompt.code, self._folder)
        code = prompt.code + _NOTE_PIPE if prompt.typed and "|" in prompt.code else prompt.code
        if self._tracing:  # it is on for the author's commands alone
            code = f"{{ set -{self._tracing}; (exit {self._status}); }} 2>/dev/null\n{code}"
        report = (
            f'{{ printf \'\\n{self._mark} %s %s %s\\n\' "${{gaai_statuses-$?,}}" "$-" "$PWD"; '
            "unset gaai_statuses; set +xv; } 2>/dev/null\n"
        ).encode()
        script = f"(exit {self._status}); eval {shlex.quote(code)} </dev/null\n"
        self._process.stdin.write(script.encode() + report)
        self._process.stdin.flush()
        held = b""  # the last line end may be the one that stands before the mark
        mark = self._mark.encode()
        while (printed := self._process.stdout.readline(65536)) and not printed.startswith(mark):
            printed = printed.removesuffix(report).removesuffix(_NOTE_PIPE.encode())  # which `set -v` echoes
            sys.stdout.buffer.write(held + _as_typed(printed.removesuffix(b"\n")))
            held = b"\n" if printed.endswith(b"\n") else b""
        if b" " not in printed:
            raise CannotRun(f"`{prompt.code.strip()}` ended the shell", mend="run it in ( and )")
        _, ended, flags, self._folder = os.fsdecode(printed).rstrip("\n").split(" ", 3)
        self._status, *piped = map(int, ended.split(",")[:-1])
        self._tracing = "".join(flag for flag in "xv" if flag in flags)
        if self._status not in (0, status) and not prompt.typed:
            mend = f'correct it; if the lesson shows this failure, add status="{self._status}" to the cell'
            raise CannotRun(f"`{prompt.code.strip()}` exited with status {self._status}", mend=mend)
        return self._status or next((each for each in piped[:-1] if each not in (0, _READER_LEFT)), 0)


def find_bash(system: str = os.name) -> str | None:
    """On Windows, Git's: the bash on the PATH there may be WSL's, which has other files and programs."""
    if system != "nt":
        return shutil.which("bash")
    git = shutil.which("git")
    folders = Path(git).resolve().parents[:3] if git else ()  # git lies in cmd/, bin/ or mingw64/bin/
    return next((str(bash) for folder in folders if (bash := folder / "bin/bash.exe").is_file()), None)


def _as_typed(printed: bytes) -> bytes:
    """At a prompt, bash's complaints name no line of its script, and its trace lacks the level of `eval`."""
    printed = re.sub(rb"\x1f(\x1f+) ", lambda levels: b"+" * len(levels[1]) + b" ", printed)
    return re.sub(rb"^\S*bash: (?:eval: )?line \d+: ", b"bash: ", printed)
