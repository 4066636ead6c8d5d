"""The engine's side of the worker processes."""

import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gaai.engine.running.journal import RunLog
from gaai.runtime.events import Event
from gaai.runtime.job import Exit, Job, Order, Plan

_SECONDS_BETWEEN_NEWS = 0.4


@dataclass
class Cancellation:
    """Stops one run of a preview, from any thread."""

    is_cancelled: bool = False

    def cancel(self) -> None:
        """Stop it, or keep it from starting."""
        self.is_cancelled = True


class Worker:
    """One thread uses it at a time."""

    def __init__(self, environment: Mapping[str, str], fork: bool) -> None:
        self._fork, self._mark = fork, f"\0{os.urandom(8).hex()}\0"
        self._folder = Path(tempfile.mkdtemp(prefix="gaai-"))
        # Its own session lets a worker outlive a killed engine long enough to stop its lesson.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gaai.runtime.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )

    def run(
        self, job: Job, plan: Plan, cancellation: Cancellation, heard: Callable[[RunLog], None]
    ) -> RunLog:
        """Run one lesson in a process of its own. If it is watched, `heard` gets the log as it grows."""
        order = Order(job, self._folder / "journal", self._mark, self._fork, plan)
        self._folder.mkdir(0o700, exist_ok=True)  # the system may clear it away during a long preview
        order.journal.touch()
        try:
            printed, told, told_at = bytearray(), (0, 0), time.monotonic()
            for answer in self._ask(order):
                if isinstance(answer, Exit):
                    return self._log(order, answer)
                assert isinstance(answer, bytes)
                printed += answer
                if cancellation.is_cancelled:
                    order.cancelled.touch()
                elif time.monotonic() > told_at + _SECONDS_BETWEEN_NEWS:
                    extent = order.journal.stat().st_size, printed.count(self._mark.encode())
                    if extent != told:
                        with suppress(Exception):  # the whole log will meet the same error, and report it
                            heard(self._log(order, Exit(None, None, bytes(printed))))
                    told, told_at = extent, time.monotonic()
        finally:
            for path in self._folder.glob("*"):
                with suppress(OSError):
                    path.unlink()
        return RunLog([], [""], Exit(self.close()))

    def keep_only(self, states: tuple[int, ...]) -> None:
        """End its other states."""
        next(self._ask(states), None)

    def interrupt(self) -> None:
        """Have it stop its lesson, and end."""
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(self.process.pid)], capture_output=True)
        else:
            self.process.send_signal(signal.SIGINT)

    def close(self) -> int:
        """Let it end, and return its status."""
        with suppress(OSError), self.process:
            pass
        shutil.rmtree(self._folder, ignore_errors=True)
        return self.process.wait()

    def _ask(self, message: object) -> Iterator[object]:
        """Its answers, for as long as it lives."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            self.process.stdin.write(pickle.dumps(message))
            self.process.stdin.flush()
            while True:
                yield pickle.load(self.process.stdout)

    def _log(self, order: Order, ending: Exit) -> RunLog:
        printed = ending.printed.decode(errors="backslashreplace")
        return RunLog(list(_events(order.journal)), printed.split(self._mark), ending, order.job.workspace)


class Workers:
    """Starts a worker whenever none is idle, so a build from the cache starts none."""

    def __init__(self, environment: Mapping[str, str], *, fork: bool = True) -> None:
        self._environment = environment
        self._fork = fork
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._all: list[Worker] = []
        self._lock = threading.Lock()
        self._stopped = False

    def take(self) -> Worker:
        """A worker for the caller alone."""
        with self._lock:
            if self._stopped:
                raise InterruptedError
            with suppress(queue.Empty):
                return self._idle.get_nowait()
            self._all.append(worker := Worker(self._environment, self._fork))
            return worker

    def give_back(self, worker: Worker) -> None:
        """It holds no state any more."""
        if worker.process.poll() is None:
            self._idle.put(worker)

    def interrupt(self) -> None:
        """Stop the lessons that are running, and start no more."""
        with self._lock:
            self._stopped = True
        for worker in list(self._all):
            worker.interrupt()

    def close(self) -> None:
        """Let the workers end, and wait for them."""
        while self._all:
            self._all.pop().close()


def _events(journal: Path) -> Iterator[Event]:
    """A kill may have cut the last event short."""
    with journal.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(file)
