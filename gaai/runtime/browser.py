"""Running cells under Pyodide, where each run has a new interpreter, and no process, pipe or disk."""

import asyncio
import io
import os
import sys
import time
import warnings
import zipimport
from builtins import compile  # bound now, in case a reader's code replaces these
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from marshal import dumps, loads
from typing import Any

from gaai.runtime.blame import Blame
from gaai.runtime.events import Event, Started
from gaai.runtime.executor import Step, execute
from gaai.runtime.seeding import seed_generators

_real_sleep = time.sleep
_pass_time: Callable[[float], None] = _real_sleep


class TooMuchOutput(BaseException):
    """Not an Exception, so that a loop which catches those ends too."""


class MemoryJournal:
    """A run's events and the segments that it printed. `heard` gets each text as it comes."""

    def __init__(self, limit: int, heard: Callable[[str], None]) -> None:
        self.events: list[Event] = []
        self.step = ""
        self._parts = [bytearray()]
        self._room, self._heard = limit, heard

    @property
    def segments(self) -> list[str]:
        return [part.decode(errors="backslashreplace") for part in self._parts]

    def tell(self, event: Event) -> None:
        self.events.append(event)
        self.step = event.name if isinstance(event, Started) else self.step

    def mark(self) -> int:
        self._parts.append(bytearray())
        return len(self._parts) - 1

    def write(self, data: bytes) -> None:
        """Add to the segment that is open."""
        kept = data[: self._room]
        self._parts[-1] += kept
        self._heard(kept.decode(errors="replace"))
        self._room -= len(kept)
        if not self._room:
            raise TooMuchOutput


class _Output(io.RawIOBase):
    journal: MemoryJournal

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.journal.write(bytes(data))
        return len(data)


# One stream for all runs, since a logging handler keeps the one that it was made with.
_BYTES = _Output()
_STREAM = io.TextIOWrapper(_BYTES, "utf-8", "backslashreplace", "\n", write_through=True)  # type: ignore[type-var,unused-ignore]


def run_here(steps: Iterable[Step], journal: MemoryJournal, blame: Blame) -> None:
    """Run some of the steps of `blame`'s job, with nothing to read. They take the process over for good."""
    is_first = not hasattr(_BYTES, "journal")
    _BYTES.journal = journal
    if is_first:
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), _STREAM, _STREAM
        warnings.simplefilter("ignore")
        if blame.job.seed is not None:
            seed_generators(blame.job.seed)
    execute(steps, journal, blame, None)


class BlockingLoop(asyncio.BaseEventLoop):
    """Pyodide's own loop can't be waited for in every browser, and there are no sockets to watch.

    This one sleeps until its next timer. It runs in a worker, so the page goes on.
    """

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> None:
        time.sleep(0.05 if timeout is None else timeout)

    def _process_events(self, events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def use_blocking_loops() -> None:
    """Let `asyncio.run`, and an `await` in a cell, work as they do outside a browser."""
    asyncio._set_running_loop(None)
    vars(asyncio.events)["new_event_loop"] = BlockingLoop
    vars(asyncio)["run"] = asyncio.runners.run


def share_bytecode(load: Callable[[str], bytes | None], store: Callable[[str, bytes], None]) -> None:
    """Have imports compile each source once for all runs. The key holds its hash, so nothing goes stale."""

    def compiled(path: str, source: bytes | str) -> Any:
        key = f"{path} {source_hash(source.encode() if isinstance(source, str) else source).hex()}"
        if stored := load(key):
            return loads(stored)
        code = compile(source, path, "exec", dont_inherit=True)
        store(key, dumps(code))
        return code

    loader: Any = SourceFileLoader
    loader.source_to_code = lambda _self, source, path, *_, **__: compiled(path, source)
    # Pyodide's standard library is a zip of sources, for which Python keeps no bytecode.
    vars(zipimport)["_compile_source"] = compiled


def make_sleep_skippable() -> None:
    """Call this before any code can have imported `time.sleep`."""
    vars(time)["sleep"] = lambda seconds, /: _pass_time(seconds)


def typed_lines(
    answers: list[dict[str, Any]], skip: Callable[[float], None], ask: Callable[[], None]
) -> Iterable[str]:
    """What `input()` reads. A worker can't wait for the page without headers that few hosts send.

    So at the first line that the reader has not typed yet, `ask` is called and Python exits. With that line
    the program starts again, draws the same random numbers, and hurries through what it did before: `skip`
    puts the clocks forward by some seconds.
    """
    global _pass_time
    _pass_time = skip if answers else _real_sleep

    def lines() -> Iterator[str]:
        global _pass_time
        for answer in answers:
            skip(answer["seconds"])
            _pass_time = _real_sleep if answer is answers[-1] else skip
            yield answer["line"]
        ask()
        os._exit(0)  # the code could catch an exception

    return lines()
