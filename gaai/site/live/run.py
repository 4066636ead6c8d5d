"""The one run of an interpreter in a browser. Its set-up may be done before the reader asks for the rest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from gaai.errors import GaaiError, Unavailable
from gaai.runtime.attempts import attempt, own_cells, set_up
from gaai.runtime.blame import Blame
from gaai.runtime.browser import MemoryJournal, run_here
from gaai.runtime.events import Finished, Rules, Started
from gaai.runtime.executor import Step
from gaai.runtime.job import Cell, Job
from gaai.runtime.languages.cells import Cells
from gaai.runtime.languages.keyboard import type_lines
from gaai.site.live.imports import leading_imports

_STREAMED = 20_000


@dataclass
class _ErrorKeeper(Blame):
    """It keeps the exception that ended a run."""

    error: BaseException | None = None

    def problems(self, error: BaseException, step: Started | None) -> list[GaaiError]:
        is_own = any(cell.name == getattr(step, "name", "") for cell in own_cells(self.job))
        if is_own or not isinstance(error, Unavailable):
            self.error = error
        return super().problems(error, step)


class Run:
    """It serves any attempt at `lesson` that starts with what it has done so far."""

    def __init__(self, lesson: Job) -> None:
        self._lesson, self._blame = lesson, _ErrorKeeper(lesson)
        self._steps = Cells(lesson).steps(lambda done: self._blame.job)
        self._done: tuple[Cell, ...] = ()
        self._imported: list[str] | None = []  # None if they failed or printed, which a run must show
        self._send: Callable[[str], None] | None = None
        self._sent = 0
        self.journal = MemoryJournal(lesson.max_output, self._stream)

    @property
    def error(self) -> BaseException | None:
        return self._blame.error

    def job(self, asked: dict[str, Any]) -> Job:
        """A live cell's `stdin` only stands in for a reader who can't be asked."""
        *cells, last = attempt(self._lesson.cells, asked["name"], asked["edits"])
        return replace(self._lesson, cells=(*cells, replace(last, stdin="") if "answers" in asked else last))

    def is_ready_for(self, job: Job) -> bool:
        imported = list(islice(leading_imports(job.cells), len(self._imported or ())))
        return imported == self._imported and set_up(job)[: len(self._done)] == self._done

    def go_ahead(self, job: Job) -> bool:
        """Run the next cell of the set-up; or at last, the imports that all other code comes after."""
        if self.error is not None:
            return False
        if self._done != set_up(job):
            self._advance(job, len(self._done) + 1)
            return True
        statements = list(leading_imports(job.cells))
        journal = MemoryJournal(job.max_output, self._stream)
        step = Step("", job.page, job.line, lambda: exec("\n".join(statements), {}), Rules())
        run_here([step], journal, Blame(job))
        end = journal.events[-1]
        is_silent = isinstance(end, Finished) and not (end.views or end.replays or any(journal.segments))
        self._imported = statements if is_silent else None
        return False

    def finish(self, job: Job, send: Callable[[str], None], typed: Iterable[str] | None) -> None:
        """Run all that is left. The reader's own cells read `typed`, and `send` hears them print."""
        self._advance(job, len(set_up(job)))
        self._send = send
        if typed is not None:
            type_lines(typed)
        self._advance(job, len(job.cells))

    def _advance(self, job: Job, count: int) -> None:
        if self.error is None:
            self._blame.job = job
            run_here(islice(self._steps, count - len(self._done)), self.journal, self._blame)
            self._done = job.cells[:count]

    def _stream(self, text: str) -> None:
        if self._send and self._sent < _STREAMED:
            self._send(text[:_STREAMED])
            self._sent += len(text)
