"""Sharing work that only computes among copies of this process, since Python's threads would take turns."""

import os
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Generic, TypeVar

from gaai.engine.running.runs import processors

T = TypeVar("T")


class WorkAhead(Generic[T]):
    """On Linux, deals the `tasks` out in turn, to the caller first and then to other processes.

    A share has at least `least` tasks. The caller also does those of a process that fails or can't
    start, and so meets a task's error itself.
    """

    def __init__(self, tasks: Mapping[str, Callable[[], T]], least: int) -> None:
        self._running: dict[str, tuple[int, IO[bytes]]] = {}
        self._done: dict[str, T] = {}
        names, count = list(tasks), min(processors(), len(tasks) // least)
        for number in range(1, count):
            with suppress(OSError):  # no memory or process is left for it
                self._start({name: tasks[name] for name in names[number::count]})

    def result(self, name: str) -> T | None:
        """Wait for a task, if another process has it."""
        if running := self._running.pop(name, None):
            process, answers = running
            with suppress(EOFError, pickle.UnpicklingError):
                while name not in self._done:
                    self._done |= pickle.load(answers)
            if running not in self._running.values():
                answers.close()
                os.waitpid(process, 0)
        return self._done.pop(name, None)

    def _start(self, share: Mapping[str, Callable[[], T]]) -> None:
        if sys.platform != "linux":
            return
        source, sink = os.pipe()
        answers = os.fdopen(source, "rb")
        with os.fdopen(sink, "wb") as output:
            if process := os.fork():
                self._running |= dict.fromkeys(share, (process, answers))
                return
            try:
                answers.close()  # so that this process ends once nobody reads
                for name, task in share.items():
                    pickle.dump({name: task()}, output)
                    output.flush()
            finally:
                os._exit(0)
