"""The engine's side of the worker processes."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from gaai.engine.journal import RunLog
from gaai.runtime.events import Event
from gaai.runtime.job import Exit, Job, Order


class Workers:
    """Starts a worker whenever none is idle, so a build from the cache starts none."""

    def __init__(self, environment: Mapping[str, str], *, fork: bool = True) -> None:
        self._environment = environment
        self._fork = fork
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._all: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, job: Job) -> RunLog:
        """Run one lesson in a process of its own."""
        worker, mark = self._take(), f"\0{os.urandom(8).hex()}\0"
        assert worker.stdin and worker.stdout
        with tempfile.TemporaryDirectory(prefix="gaai-", ignore_cleanup_errors=True) as folder:
            order = Order(job, Path(folder, "journal"), Path(folder, "output"), mark, self._fork)
            order.journal.touch()
            try:
                worker.stdin.write(pickle.dumps(order))
                worker.stdin.flush()
                ending = pickle.load(worker.stdout)
            except (OSError, EOFError):
                return RunLog([], [""], Exit(worker.wait()))
            self._idle.put(worker)
            printed = order.output.read_bytes().decode(errors="backslashreplace")
            return RunLog(list(_events(order.journal)), printed.split(mark), ending)

    def interrupt(self) -> None:
        """Stop the lessons that are running, and start no more."""
        with self._lock:
            self._stopped = True
        for worker in self._all:
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/T", "/F", "/PID", str(worker.pid)], capture_output=True)
            else:
                worker.send_signal(signal.SIGINT)

    def close(self) -> None:
        """Let the workers end, and wait for them."""
        for worker in self._all:
            with suppress(OSError), worker:
                pass

    def _take(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._stopped:
                raise InterruptedError
            with suppress(queue.Empty):
                return self._idle.get_nowait()
            # Its own session lets a worker outlive a killed engine long enough to stop its lesson.
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "gaai.runtime.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                start_new_session=True,
            )
            self._all.append(worker)
            return worker


def _events(journal: Path) -> Iterator[Event]:
    """A kill may have cut the last event short."""
    with journal.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(file)
