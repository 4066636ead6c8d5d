"""Following a running host's log, entry by entry."""

from collections import defaultdict, deque
from collections.abc import Callable

from gaai.ga.log import LogEntry, LogParser
from gaai.services.output import POLL_SECONDS, FollowedOutput
from gaai.services.process import ProcessTree

_MOST_ENTRIES = 10_000


class FollowedLog(FollowedOutput):
    """A process's entries by trace id. Those that no request caused stand under None."""

    def __init__(self, process: ProcessTree, hide: Callable[[str], str]) -> None:
        self._parser = LogParser()
        self._entries: defaultdict[str | None, deque[LogEntry]] = defaultdict(
            lambda: deque(maxlen=_MOST_ENTRIES)
        )
        super().__init__(process, hide, "the host")

    def entries(self, trace_id: str | None) -> list[LogEntry]:
        """The entries so far. The last may lack some of its lines."""
        with self._news:
            last = self._parser.pending()
            unfinished = [last.entry] if last and last.trace_id == trace_id else []
            return [*self._entries[trace_id], *unfinished]

    def _has_ended(self) -> bool:
        return self._ended or super()._has_ended()

    def _pause(self, happened: Callable[[], bool]) -> None:
        """Each of thousands of requests waits for its log, so a new line ends the pause."""
        with self._news:
            self._news.wait_for(happened, POLL_SECONDS)

    def _take(self, line: str) -> None:
        if not line.lstrip().startswith("at "):
            super()._take(line)
        if ended := self._parser.feed(line):
            self._entries[ended.trace_id].append(ended.entry)
