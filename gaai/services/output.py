"""Following what a started program prints, and waiting for what it has yet to do."""

import threading
import time
from collections import deque
from collections.abc import Callable

from gaai.services import ServiceFailed
from gaai.services.process import ProcessTree

_LONGEST_LINE = 1_000_000
POLL_SECONDS = 0.02


class FollowedOutput:
    """Keeps a program's last lines for errors, which call it `who` and pass its text through `hide`."""

    def __init__(self, process: ProcessTree, hide: Callable[[str], str], who: str) -> None:
        self._process, self._hide, self._who = process, hide, who
        self._tail: deque[str] = deque(maxlen=15)
        self._ended = False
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
                raise self.death(f"before {awaited}") or self._failure(
                    f"{self._who} closed its output before {awaited}", mend
                )
            if time.monotonic() > deadline:
                raise self._failure(f"gaai waited {seconds:g} s in vain for {awaited}", mend)
            self._pause(happened)

    def death(self, when: str) -> ServiceFailed | None:
        """The error that tells of the program's end, if it has ended."""
        status = self._process.status(patience=0.5)
        if status is None:
            return None
        self._reader.join(0.5)
        return self._failure(f"{self._who} exited with status {status} {when}", "run its command by itself")

    def finish(self) -> None:
        """Let the reader come to the end, once the process has been stopped."""
        self._reader.join(2)

    def _has_ended(self) -> bool:
        """A child may keep the output open after a crash, and a program may send its output elsewhere."""
        status = self._process.status()
        return bool(status) or (status == 0 and self._ended)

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
        with self._process.output as output:
            while raw := output.readline(_LONGEST_LINE):
                with self._news:
                    self._take(raw.decode(errors="replace"))
                    self._news.notify_all()
        self._ended = True
