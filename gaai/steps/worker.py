"""A process that starts lessons one after another, holds each to its limits, and stops all that it started.

It reads a job from each line of its input, and answers with a line that says how the lesson ended. On Linux a
lesson is a fork of the worker, which has imported no course code; that saves starting Python each time.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaai.steps import lesson

_PR_SET_CHILD_SUBREAPER = 36
_GRACE = 2.0


class _Child:
    """A lesson's process, in a process group of its own."""

    def __init__(self, job: dict[str, Any], output: int) -> None:
        self.status: int | None = None
        self._spawned: subprocess.Popen[bytes] | None = None
        if sys.platform == "linux" and job["fork"]:
            self.pid = os.fork()
            if self.pid == 0:
                try:
                    os.setsid()
                    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                    os.dup2(output, 1)
                    os.dup2(output, 2)
                    lesson.main(job)
                finally:
                    os._exit(1)
        else:
            description = Path(job["journal"]).with_suffix(".job")
            description.write_text(json.dumps(job), encoding="utf-8")
            line = [sys.executable, "-P", "-m", "gaai.steps.lesson", str(description)]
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


def _run(job: dict[str, Any], parent: int) -> dict[str, Any]:
    source, sink = os.pipe()
    child = _Child(job, sink)
    os.close(sink)
    printed = bytearray()

    def collect() -> None:
        while len(printed) <= job["max_output"] and (chunk := os.read(source, 65536)):
            printed.extend(chunk)

    collector = threading.Thread(target=collect, daemon=True)
    collector.start()
    deadline, limit = time.monotonic() + job["timeout"], None
    try:
        while child.running() and len(printed) <= job["max_output"] and os.getppid() == parent:
            if time.monotonic() > deadline:
                limit = "timeout"
                break
            collector.join(0.05)
            if not collector.is_alive():
                time.sleep(0.0005)
    finally:
        child.stop()
    collector.join(_GRACE)
    if not collector.is_alive():
        os.close(source)
    Path(job["output"]).write_bytes(bytes(printed))
    return {"status": child.status, "limit": "max_output" if len(printed) > job["max_output"] else limit}


def main() -> None:
    """Serve jobs until the input ends or the engine is gone."""
    parent = os.getppid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell job starts with it ignored
    if sys.platform == "linux":
        with suppress(ImportError, OSError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with suppress(KeyboardInterrupt, BrokenPipeError, FileNotFoundError):
        while line := sys.stdin.buffer.readline():
            os.write(1, json.dumps(_run(json.loads(line), parent)).encode() + b"\n")


if __name__ == "__main__":
    main()
