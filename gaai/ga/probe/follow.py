"""Following a running host's log, entry by entry."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence

from gaai.ga.log import LogEntry, LogParser
from gaai.services.process import POLL_SECONDS, ProcessTree

_MOST_ENTRIES = 10_000


class HostProcess(ProcessTree):
    """A host's process, with its log's entries by trace id. Those that no request caused stand under None."""

    def __init__(
        self, command: str | Sequence[str], environment: Mapping[str, str], hide: Callable[[str], str]
    ) -> None:
        self._parser = LogParser()
        self._entries: defaultdict[str | None, deque[LogEntry]] = defaultdict(
            lambda: deque(maxlen=_MOST_ENTRIES)
        )
        super().__init__(command, environment, "the host", hide)

    def entries(self, trace_id: str | None) -> list[LogEntry]:
        """The entries so far. The last may lack some of its lines."""
        with self._news:
            last = self._parser.pending()
            unfinished = [last.entry] if last and last.trace_id == trace_id else []
            return [*self._entries[trace_id], *unfinished]

    def _has_ended(self) -> bool:
        return not self._reader.is_alive() or super()._has_ended()

    def _pause(self, happened: Callable[[], bool]) -> None:
        """Each of thousands of requests waits for its log, so a new line ends the pause."""
        with self._news:
            self._news.wait_for(happened, POLL_SECONDS)

    def _take(self, line: str) -> None:
        if not line.lstrip().startswith("at "):
            super()._take(line)
        if ended := self._parser.feed(line):
            self._entries[ended.trace_id].append(ended.entry)
