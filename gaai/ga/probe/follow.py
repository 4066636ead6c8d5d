"""Following a running host's log, and waiting for what it has yet to say."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable

from gaai.ga.log import LogEntry, LogParser
from gaai.ga.probe.exchange import HostFailed
from gaai.services.process import ProcessTree

_LONGEST_LINE = 1_000_000
_MOST_ENTRIES = 10_000
_POLL_SECONDS = 0.02


class FollowedLog:
    """A process's entries by trace id. Those that no request caused stand under None."""

    def __init__(self, process: ProcessTree, hide: Callable[[str], str]) -> None:
        self._process, self._hide = process, hide
        self._parser = LogParser()
        self._entries: defaultdict[str | None, deque[LogEntry]] = defaultdict(
            lambda: deque(maxlen=_MOST_ENTRIES)
        )
        self._tail: deque[str] = deque(maxlen=15)
        self._ended = False
        self._news = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def entries(self, trace_id: str | None) -> list[LogEntry]:
        """The entries so far. The last may lack some of its lines."""
        with self._news:
            last = self._parser.pending()
            unfinished = [last.entry] if last and last.trace_id == trace_id else []
            return [*self._entries[trace_id], *unfinished]

    def wait(self, happened: Callable[[], bool], awaited: str, *, seconds: float, mend: str) -> None:
        """Return once it has happened. Fail if the host ends first, or the time runs out."""
        deadline = time.monotonic() + seconds
        with self._news:
            while not happened():
                if self._ended:
                    break
                if time.monotonic() > deadline:
                    raise self._failure(f"gaai waited {seconds:g} s in vain for {awaited}", mend)
                # A child may keep the output open after the host has crashed.
                if not self._news.wait(_POLL_SECONDS) and self._process.status():
                    break
            else:
                return
        raise self.death(f"before {awaited}") or self._failure(
            f"the host closed its output before {awaited}", mend
        )

    def death(self, when: str) -> HostFailed | None:
        """The error that tells of the host's end, if it has ended."""
        status = self._process.status(patience=0.5)
        if status is None:
            return None
        self._reader.join(0.5)
        return self._failure(
            f"the host exited with status {status} {when}", "run the host's command by itself"
        )

    def finish(self) -> None:
        """Let the reader come to the end, once the process has been stopped."""
        self._reader.join(2)

    def _failure(self, message: str, mend: str) -> HostFailed:
        with self._news:
            lines = [self._hide(line)[:300] for line in self._tail]
        detail = "\n".join(["Its output ended with:", *lines]) if lines else "It printed nothing."
        return HostFailed(message, detail=detail, mend=mend)

    def _read(self) -> None:
        with self._process.output as output:
            while raw := output.readline(_LONGEST_LINE):
                line = raw.decode(errors="replace")
                with self._news:
                    if not line.lstrip().startswith("at "):
                        self._tail.append(line.rstrip())
                    if ended := self._parser.feed(line):
                        self._entries[ended.trace_id].append(ended.entry)
                    self._news.notify_all()
        with self._news:
            self._ended = True
            self._news.notify_all()
