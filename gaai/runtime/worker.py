"""A process that starts lessons one after another, holds each to its limits, and stops all that it started.

It reads pickled orders from its input, and answers each with the exit of the lesson's process. On Linux a
lesson is a fork of the worker, which has imported no course code; that saves starting Python each time.
"""

import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from gaai.runtime import process
from gaai.runtime.job import Exit, Order

_PR_SET_CHILD_SUBREAPER = 36
_GRACE = 2.0


class _Child:
    """A lesson's process, in a process group of its own."""

    def __init__(self, order: Order, output: int) -> None:
        self.status: int | None = None
        self._spawned: subprocess.Popen[bytes] | None = None
        if sys.platform == "linux" and order.fork:
            self.pid = os.fork()
            if self.pid == 0:
                try:
                    os.setsid()
                    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                    os.dup2(output, 1)
                    os.dup2(output, 2)
                    process.main(order)
                finally:
                    os._exit(1)
        else:
            description = order.journal.with_suffix(".order")
            description.write_bytes(pickle.dumps(order))
            line = [sys.executable, "-P", "-m", "gaai.runtime.process", str(description)]
            self._spawned = subprocess.Popen(
                line, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
            self.pid = self._spawned.pid

    def running(self) -> bool:
        if self._spawned:
            self.status = self._spawned.poll()
        elif self.status is None and sys.platform == "linux":
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            self.status = os.waitstatus_to_exitcode(status) if pid else None
        return self.status is None

    def stop(self) -> None:
        """End the lesson, after a chance to clean up, and then whatever it left running."""
        if sys.platform == "win32":
            if self.running():
                subprocess.run(["taskkill", "/T", "/F", "/PID", str(self.pid)], capture_output=True)
            return
        if self.running():
            os.kill(self.pid, signal.SIGINT)
            deadline = time.monotonic() + _GRACE
            while self.running() and time.monotonic() < deadline:
                time.sleep(0.01)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        while self.running():
            time.sleep(0.01)
        while orphans := _adopted():
            for pid in orphans:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)


def _adopted() -> list[int]:
    """The processes that left the lesson's group, and that Linux handed to this worker."""
    if sys.platform != "linux":
        return []
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return []
    children = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(status.parent.name))
    return children


def _run(order: Order, parent: int) -> Exit:
    job = order.job
    source, sink = os.pipe()
    child = _Child(order, sink)
    os.close(sink)
    printed = bytearray()

    def collect() -> None:
        while len(printed) <= job.max_output and (chunk := os.read(source, 65536)):
            printed.extend(chunk)

    collector = threading.Thread(target=collect, daemon=True)
    collector.start()
    deadline, late = time.monotonic() + job.timeout, False
    try:
        while child.running() and len(printed) <= job.max_output and os.getppid() == parent:
            if late := time.monotonic() > deadline:
                break
            collector.join(0.05)
            if not collector.is_alive():
                time.sleep(0.0005)
    finally:
        child.stop()
    collector.join(_GRACE)
    if not collector.is_alive():
        os.close(source)
    return Exit(
        child.status,
        "max_output" if len(printed) > job.max_output else "timeout" if late else None,
        bytes(printed),
    )


def main() -> None:
    """Serve jobs until the input ends or the engine is gone."""
    parent = os.getppid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell job starts with it ignored
    if sys.platform == "linux":
        with suppress(ImportError, OSError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with (
        suppress(KeyboardInterrupt, BrokenPipeError, FileNotFoundError, EOFError),
        io.BufferedWriter(io.FileIO(1, "w", closefd=False)) as answers,
    ):
        while True:
            answers.write(pickle.dumps(_run(pickle.load(sys.stdin.buffer), parent)))
            answers.flush()


if __name__ == "__main__":
    main()
