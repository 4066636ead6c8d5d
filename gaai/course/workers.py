"""The engine's side of the worker processes."""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaai.course.journal import Remains, read_remains


class Workers:
    """Starts a worker whenever none is idle, so a build from the cache starts none."""

    def __init__(self, environment: Mapping[str, str], *, fork: bool = True) -> None:
        self._environment = environment
        self._fork = fork
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._all: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, job: Mapping[str, Any]) -> Remains:
        """Run one lesson in a process of its own."""
        worker, mark = self._take(), f"\0{os.urandom(8).hex()}\0"
        assert worker.stdin and worker.stdout
        with tempfile.TemporaryDirectory(prefix="gaai-", ignore_cleanup_errors=True) as folder:
            journal, output = Path(folder, "journal"), Path(folder, "output")
            journal.touch()
            output.touch()
            request = {
                **job,
                "journal": str(journal),
                "output": str(output),
                "mark": mark,
                "fork": self._fork,
            }
            with suppress(OSError):
                worker.stdin.write(json.dumps(request).encode() + b"\n")
                worker.stdin.flush()
            if answer := worker.stdout.readline():
                self._idle.put(worker)
                return read_remains(journal.read_bytes(), output.read_bytes(), mark, json.loads(answer))
        return Remains([], [""], worker.wait(), None)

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
                [sys.executable, "-P", "-m", "gaai.steps.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                start_new_session=True,
            )
            self._all.append(worker)
            return worker
