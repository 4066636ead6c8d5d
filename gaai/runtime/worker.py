"""A process that starts lessons one after another, holds each to its limits, and stops all that it started.

It reads pickled orders from its input, and answers each with the exit of the lesson's process. On Linux a
lesson is a fork of the worker, which has imported no course code; that saves starting Python each time.
While a watched lesson runs, the worker sends what it prints. In place of an order, it takes a tuple of the
states that it is to go on holding.
"""

import io
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import suppress

from gaai.runtime import process
from gaai.runtime.job import NOT_RESUMED, Exit, Order
from gaai.runtime.overlay import libc
from gaai.runtime.states.obstacles import children

_PR_SET_CHILD_SUBREAPER = 36
_GRACE, _MOMENT = 2.0, 0.05
_PIPE_BYTES = 2**18
_states: dict[int, socket.socket] = {}  # by process id. Each ends when its socket closes, so also at a kill.


class _Child(ABC):
    """A lesson's process, in a process group of its own, and what it has printed."""

    pid: int

    def __init__(self, order: Order) -> None:
        self.status: int | None = None
        self.printed, self._limit = bytearray(), order.job.max_output
        self._source, sink = os.pipe()
        self._start(order, sink)
        os.close(sink)

    @abstractmethod
    def _start(self, order: Order, output: int) -> None: ...

    @abstractmethod
    def wait(self) -> bool:
        """Give it a moment to end, and say whether it still runs."""

    @abstractmethod
    def close(self) -> None:
        """Take the rest of its output, and end all that it has left running."""

    def stop(self) -> None:
        """End the lesson, after a chance to clean up, and then the rest of its group."""
        if sys.platform == "win32":
            if self.status is None:
                subprocess.run(["taskkill", "/T", "/F", "/PID", str(self.pid)], capture_output=True)
        elif self.pid:
            if self.status is None:
                os.kill(self.pid, signal.SIGINT)
                deadline = time.monotonic() + _GRACE
                while self.wait() and time.monotonic() < deadline:
                    pass
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            while self.status is None:
                self.wait()

    def _collect(self) -> None:
        with suppress(BlockingIOError):
            while len(self.printed) <= self._limit and (chunk := os.read(self._source, 65536)):
                self.printed += chunk


class _Spawned(_Child):
    """A new Python. A thread reads its output, since Windows can't wait for a pipe with a time limit."""

    def _start(self, order: Order, output: int) -> None:
        line = [sys.executable, "-P", "-m", "gaai.runtime.process", _written(order)]
        self._process = subprocess.Popen(
            line, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        self.pid, self._collector = self._process.pid, threading.Thread(target=self._collect, daemon=True)
        self._collector.start()

    def wait(self) -> bool:
        self._collector.join(_MOMENT)
        if not self._collector.is_alive():
            time.sleep(0.0005)
        self.status = self._process.poll()
        return self.status is None

    def close(self) -> None:
        _end_orphans()
        self._collector.join(_GRACE)
        if not self._collector.is_alive():
            os.close(self._source)


if sys.platform == "linux":
    import fcntl

    class _Forked(_Child):
        """A copy of the worker or of a state. Its end wakes the worker; its output waits in the pipe."""

        def _start(self, order: Order, output: int) -> None:
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # so it stays pending for `wait`
            with suppress(OSError):
                fcntl.fcntl(output, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            os.set_blocking(self._source, False)
            self._control, self._is_talkative, given = None, False, None
            if order.plan.may_pause:
                self._control, given = socket.socketpair(type=socket.SOCK_SEQPACKET)
            if order.plan.resume and given:
                try:
                    state = _states[order.plan.resume]
                    socket.send_fds(state, [os.fsencode(_written(order))], [output, given.fileno()])
                    self.pid = int(state.recv(20))
                except (KeyError, OSError, ValueError):  # something has killed the state
                    self.pid, self.status = 0, NOT_RESUMED
            else:
                self.pid = self._fork(order, output, given)
            if given:
                given.close()

        def _fork(self, order: Order, output: int, given: socket.socket | None) -> int:
            process.prepare()
            if pid := os.fork():
                return pid
            try:
                signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
                os.setsid()
                os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                os.dup2(output, 1)
                os.dup2(output, 2)
                os.close(self._source)
                os.close(output)
                for each in filter(None, (self._control, *_states.values())):
                    each.close()
                process.main(order, given)
            finally:
                os._exit(1)

        def wait(self) -> bool:
            if self.status is None:
                signal.sigtimedwait([signal.SIGCHLD], 0.001 if self._is_talkative else _MOMENT)
                before = len(self.printed)
                self._collect()
                self._is_talkative = len(self.printed) - before > 1000  # a full pipe would hold it up
                pid, status = os.waitpid(self.pid, os.WNOHANG)
                self.status = os.waitstatus_to_exitcode(status) if pid else None
            return self.status is None

        def close(self) -> None:
            if self._control:  # take the states that it has left behind
                self._control.setblocking(False)
                with self._control, suppress(OSError):
                    while (message := socket.recv_fds(self._control, 20, 1))[0]:
                        _states[int(message[0])] = socket.socket(fileno=message[1][0])
            _end_orphans()
            self._collect()
            os.close(self._source)


def _written(order: Order) -> str:
    path = order.journal.with_suffix(".order")
    path.write_bytes(pickle.dumps(order))
    return str(path)


def _end_orphans() -> None:
    """End the processes that left a lesson's group, and that Linux handed to this worker, but for states."""
    if sys.platform != "linux":
        return
    with suppress(ChildProcessError):
        while True:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # raises if there is no child at all
            if not (orphans := children(os.getpid(), zombies=True) - _states.keys()):
                return
            for pid in orphans:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _keep_only(held: Collection[int]) -> None:
    for pid in _states.keys() - held:
        _states.pop(pid).close()
    _end_orphans()


def _run(order: Order, parent: int, answer: Callable[[object], None]) -> Exit:
    job, plan = order.job, order.plan
    if sys.platform == "linux" and order.fork:
        child: _Child = _Forked(order)
    else:
        child = _Spawned(order)
    deadline, seconds, late, sent = time.monotonic() + job.timeout, plan.seconds, False, 0
    try:
        while child.wait() and len(child.printed) <= job.max_output and os.getppid() == parent:
            if seconds and order.attempt_began.exists():
                deadline, seconds = time.monotonic() + seconds, None
            if (late := time.monotonic() > deadline) or (plan.is_watched and order.cancelled.exists()):
                break
            if plan.is_watched:
                answer(news := bytes(child.printed[sent:]))
                sent += len(news)
    finally:
        child.stop()
        child.close()
    if len(child.printed) > job.max_output:
        return Exit(child.status, "max_output", bytes(child.printed))
    return Exit(child.status, "timeout" if late else None, bytes(child.printed))


def main() -> None:
    """Serve jobs until the input ends or the engine is gone."""
    parent = os.getppid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell job starts with it ignored
    if sys.platform == "linux":
        libc().prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with (
        suppress(KeyboardInterrupt, BrokenPipeError, FileNotFoundError, EOFError),
        io.BufferedWriter(io.FileIO(1, "w", closefd=False)) as answers,
    ):

        def answer(message: object) -> None:
            answers.write(pickle.dumps(message))
            answers.flush()

        while True:
            order = pickle.load(sys.stdin.buffer)
            if isinstance(order, Order):
                answer(_run(order, parent, answer))
            else:
                _keep_only(order)
                answer(None)
    _keep_only(())
    os._exit(0)  # the engine waits for this, and there is nothing to tidy


if __name__ == "__main__":
    main()
