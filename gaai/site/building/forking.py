"""Sharing work that only computes among copies of this process, since Python's threads would take turns."""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Generic, TypeVar

from gaai.engine.running.runs import processors

T = TypeVar("T")


class WorkAhead(Generic[T]):
    """On Linux, starts the later `tasks` in other processes, and leaves the first share to the caller.

    A share has at least `least` tasks. The caller also does those of a process that fails or can't
    start, and so meets a task's error itself.
    """

    def __init__(self, tasks: Mapping[str, Callable[[], T]], least: int) -> None:
        self._running: dict[str, tuple[int, IO[bytes]]] = {}
        self._done: dict[str, T] = {}
        names, count = list(tasks), min(processors(), len(tasks) // least)
        for number in range(1, count):
            share = names[len(names) * number // count : len(names) * (number + 1) // count]
            with suppress(OSError):  # no memory, disk or process is left for it
                self._start({name: tasks[name] for name in share})

    def result(self, name: str) -> T | None:
        """Wait for a task, if another process has it."""
        if running := self._running.get(name):
            self._running = {other: each for other, each in self._running.items() if each != running}
            process, answers = running
            with answers:
                if os.waitpid(process, 0)[1] == 0:
                    answers.seek(0)
                    self._done |= pickle.load(answers)
        return self._done.pop(name, None)

    def _start(self, share: Mapping[str, Callable[[], T]]) -> None:
        if sys.platform != "linux":
            return
        answers = tempfile.TemporaryFile()  # noqa: SIM115 (`result` closes it)
        if process := os.fork():
            self._running |= dict.fromkeys(share, (process, answers))
            return
        try:
            pickle.dump({name: task() for name, task in share.items()}, answers)
            answers.flush()
            os._exit(0)
        finally:
            os._exit(1)
