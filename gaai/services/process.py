"""Starting a program, following what it prints, and stopping it with all that it started."""

import os
import secrets
import shutil
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from gaai.errors import CannotRun
from gaai.services import ServiceFailed

POLL_SECONDS = 0.02
_GRACE_SECONDS = 2
_LONGEST_LINE = 1_000_000
_MARK = "GAAI_HOST_ID"  # descendants inherit it, so a daemon that left the tree can still be told


class ProcessTree:
    """A command and its descendants. A string goes to the shell; a list is run as it is.

    Errors call it `who`, and quote its last lines through `hide`.
    """

    def __init__(
        self,
        command: str | Sequence[str],
        environment: Mapping[str, str],
        who: str,
        hide: Callable[[str], str],
        folder: Path | None = None,
    ) -> None:
        self._who, self._hide, self._id = who, hide, secrets.token_hex(16)
        self._strangers = set(psutil.process_iter())
        try:
            self._root = subprocess.Popen(
                _in_shell(command) if isinstance(command, str) else command,
                shell=isinstance(command, str) and sys.platform == "win32",
                cwd=folder,
                env={**environment, _MARK: self._id},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            mend = "install the program, or correct its name"
            raise CannotRun(f"the program could not start: {error.strerror}", mend=mend) from None
        self._known: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._known.add(psutil.Process(self._root.pid))
        self._killer = None if sys.platform == "win32" else _killer(self._root.pid)
        self._tail: deque[str] = deque(maxlen=15)
        self._news = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def wait(self, happened: Callable[[], bool], awaited: str, *, seconds: float, mend: str) -> None:
        """Return once it has happened. Fail if the program ends first, or the time runs out."""
        deadline = time.monotonic() + seconds
        while True:
            ended = self._has_ended()
            if happened():
                return
            if ended:
                self.check_alive(f"before {awaited}")
                raise self._failure(f"{self._who} closed its output before {awaited}", mend)
            if time.monotonic() > deadline:
                raise self._failure(f"gaai waited {seconds:g} s in vain for {awaited}", mend)
            self._pause(happened)

    def check_alive(self, when: str) -> None:
        """Fail if the program has ended, or is about to."""
        with suppress(subprocess.TimeoutExpired):
            message = f"{self._who} exited with status {self._root.wait(0.5)} {when}"
            self._reader.join(0.5)
            raise self._failure(message, "run its command by itself") from None

    def note_descendants(self) -> None:
        """Remember who runs now: once a parent has died, nothing else leads to its children."""
        for process in set(psutil.process_iter()) - self._strangers - self._known:
            with suppress(psutil.Error, OSError):
                if process.environ().get(_MARK) == self._id:
                    self._known.add(process)
        for process in list(self._known):
            with suppress(psutil.Error):
                self._known.update(process.children(recursive=True))

    def close(self) -> None:
        """Ask every process to end, and kill those that don't."""
        try:
            self._tell_each(psutil.Process.terminate)
            with suppress(subprocess.TimeoutExpired):
                self._root.wait(_GRACE_SECONDS)
        finally:
            self._tell_each(psutil.Process.kill)
            if self._killer:
                self._killer.communicate(b"\n")
            self._root.wait()
            self._reader.join(_GRACE_SECONDS)

    def _tell_each(self, signal: Callable[[psutil.Process], None]) -> None:
        self.note_descendants()
        for process in self._known:
            with suppress(psutil.Error):
                signal(process)

    def _has_ended(self) -> bool:
        """A child may keep the output open after a crash, and a program may send its output elsewhere."""
        status = self._root.poll()
        return bool(status) or (status == 0 and not self._reader.is_alive())

    def _pause(self, happened: Callable[[], bool]) -> None:
        time.sleep(POLL_SECONDS)

    def _take(self, line: str) -> None:
        self._tail.append(line.rstrip())

    def _failure(self, message: str, mend: str) -> ServiceFailed:
        with self._news:
            lines = [self._hide(line)[:300] for line in self._tail]
        detail = "\n".join(["Its output ended with:", *lines]) if lines else "It printed nothing."
        return ServiceFailed(message, detail=detail, mend=mend)

    def _read(self) -> None:
        assert self._root.stdout is not None
        with self._root.stdout as output:
            while raw := output.readline(_LONGEST_LINE):
                with self._news:
                    self._take(raw.decode(errors="replace"))
                    self._news.notify_all()


def _in_shell(command: str) -> str | list[str]:
    """Debian's sh is dash, which drops each variable with a dot or a hyphen in its name. Bash keeps them."""
    if sys.platform == "win32":
        return command
    bash = shutil.which("bash", path=os.defpath) or shutil.which("bash")
    return [bash, "--posix", "-c", command] if bash else ["/bin/sh", "-c", command]


def _killer(group: int) -> "subprocess.Popen[bytes]":
    """A shell that kills the group once it reads a line, or its input ends because gaai was killed."""
    return subprocess.Popen(
        ["/bin/sh", "-c", f"read _; kill -s KILL -- -{group}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
