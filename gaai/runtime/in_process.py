"""Running cells in the process that asks for it, as a browser must."""

import io
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout

from gaai.runtime.blame import Blame
from gaai.runtime.cells import Cells
from gaai.runtime.events import Ended, Event, Observed, Started
from gaai.runtime.executor import execute
from gaai.runtime.job import Job
from gaai.upstream.lock import Lock


class TooMuchOutput(BaseException):
    """Not an Exception, so that a loop which catches those ends too."""


class MemoryJournal:
    """A run's events and the segments that it printed. `heard` gets each text, after its step's name."""

    def __init__(self, limit: int, heard: Callable[[str, str], None]) -> None:
        self.events: list[Event] = []
        self.step = ""
        self._parts: list[list[str]] = [[]]
        self._room, self._heard = limit, heard

    @property
    def segments(self) -> list[str]:
        return ["".join(part) for part in self._parts]

    def tell(self, event: Event) -> None:
        self.events.append(event)
        self.step = event.name if isinstance(event, Started) else self.step

    def mark(self) -> int:
        self._parts.append([])
        return len(self._parts) - 1

    def write(self, text: str) -> int:
        """Add to the segment that is open."""
        kept = text[: self._room].encode(errors="backslashreplace").decode()
        self._parts[-1].append(kept)
        self._heard(self.step, kept)
        self._room = max(self._room - len(text), 0)
        if not self._room:
            raise TooMuchOutput
        return len(text)


class _Output(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, journal: MemoryJournal) -> None:
        self._journal = journal

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        return self._journal.write(text)


def run_here(job: Job, journal: MemoryJournal, blame: Blame) -> None:
    """Run a job's cells in a new namespace."""
    program, output = sys.modules["__main__"], _Output(journal)
    try:
        with redirect_stdout(output), redirect_stderr(output), warnings.catch_warnings(action="ignore"):
            execute(Cells(job).steps(), journal, blame, None)
    finally:
        sys.modules["__main__"] = program
    journal.tell(Ended(Observed(), Lock(""), []))
