"""Starting a program, and stopping it with all that it started."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from gaai.errors import CannotRun

_GRACE_SECONDS = 2
_MARK = "GAAI_HOST_ID"  # descendants inherit it, so a daemon that left the tree can still be told


class ProcessTree:
    """A command and its descendants. A string goes to the shell; a list is run as it is."""

    def __init__(
        self, command: str | Sequence[str], environment: Mapping[str, str], folder: Path | None = None
    ) -> None:
        self._id = secrets.token_hex(16)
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
            raise CannotRun(
                f"the program could not start: {error.strerror}",
                mend="install the program, or correct its name",
            ) from None
        assert self._root.stdout is not None
        self.output = self._root.stdout
        self._known: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._known.add(psutil.Process(self._root.pid))
        self._watcher = _watcher(self._root.pid)

    def status(self, patience: float = 0) -> int | None:
        """The command's exit status, or None while it runs."""
        with suppress(subprocess.TimeoutExpired):
            return self._root.wait(patience)
        return None

    def note_descendants(self) -> None:
        """Remember who runs now: once a parent has died, nothing else leads to its children."""
        for process in set(psutil.process_iter()) - self._strangers - self._known:
            with suppress(psutil.Error, OSError):
                if process.environ().get(_MARK) == self._id:
                    self._known.add(process)
        for process in list(self._known):
            with suppress(psutil.Error):
                self._known.update(process.children(recursive=True))

    def stop(self) -> None:
        """Ask every process to end, and kill those that don't."""
        self.note_descendants()
        try:
            for process in self._known:
                with suppress(psutil.Error):
                    process.terminate()
            self.status(_GRACE_SECONDS)
        finally:
            self._kill()

    def _kill(self) -> None:
        self.note_descendants()
        for process in self._known:
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._root.pid, signal.SIGKILL)
        self._root.wait()
        if self._watcher:
            with self._watcher:
                self._watcher.kill()


def _in_shell(command: str) -> str | list[str]:
    """Debian's sh is dash, which drops each variable with a dot or a hyphen in its name. Bash keeps them."""
    if sys.platform == "win32":
        return command
    bash = shutil.which("bash", path=os.defpath) or shutil.which("bash")
    return [bash, "--posix", "-c", command] if bash else ["/bin/sh", "-c", command]


def _watcher(group: int) -> "subprocess.Popen[bytes] | None":
    """A shell that kills the group when its input ends, which happens even if gaai is killed outright."""
    if sys.platform == "win32":
        return None
    return subprocess.Popen(
        ["/bin/sh", "-c", f"read _; kill -s KILL -- -{group}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
