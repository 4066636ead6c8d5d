"""Trying what a reader will run, with no more than a browser has: live cells, starters and solutions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from gaai.engine.results import Result
from gaai.errors import CannotRun, Drift, GaaiError, Mistake
from gaai.runtime.attempts import attempt, own_cells, set_up
from gaai.runtime.events import Observed
from gaai.runtime.job import Cell, Job
from gaai.runtime.outputs.views import VIEWS

_MEND_AT_BUILD = (
    "a browser has no runner, shell, pin, service or setting; "
    "mark a cell that needs one as `local`, if no live cell or exercise needs that cell"
)
_MEND_IN_PYODIDE = (
    "use the standard library, the course's pure modules and Pyodide's packages, with no process or socket; "
    "or mark the cell as `local`, if no live cell or exercise needs it"
)


@dataclass(frozen=True)
class Trial:
    """An attempt at `cell`, as a reader would make it. `beside` is the step that gets its problems."""

    title: str
    cell: Cell
    beside: Cell
    edits: dict[str, str] = field(default_factory=dict)
    must_fail: bool = False

    def job(self, whole: Job) -> Job:
        """A lesson's job without what a browser lacks: its runner, pin, services and settings."""
        cells = attempt(whole.cells, self.cell.name, self.edits)
        lacking = replace(whole, runner=None, runner_file=None, checkout=None, python_path=[], services={})
        return replace(lacking, cells=cells, values={})

    def problems(self, job: Job, result: Result, where: str) -> list[GaaiError]:
        """The problems in its result. `where` is added to each message, to say where it ran."""
        own = [cell.name for cell in own_cells(job)]
        found = [
            *(each for each in result.problems if not isinstance(each, Drift)),  # drift is in typed output
            *(step.skipped for step in result.steps if step.skipped and step.name in own),
        ]
        if self.must_fail and not found:
            mend = "leave the reader something to do, or make the check stricter"
            message = f"the starter passes the check as it is{where}"
            found = [Mistake(message, file=job.page, line=self.cell.line, mend=mend)]
        elif self.must_fail and found[0].step in own:
            return []
        else:
            found = [self._failure(each, job, where) for each in found[:1]]
        for problem in found:
            problem.step = self.beside.name
        return found

    def _failure(self, cause: GaaiError, job: Job, where: str) -> GaaiError:
        detail = f"{cause.message}\n{cause.detail}"
        if self.edits and cause.step == job.cells[-1].name:
            message, mend = f"the solution fails the check{where}", "correct one of the two"
        else:
            message = f"{self.title} fails{where or ' with what a browser has'}"
            mend = (_MEND_IN_PYODIDE if where else _MEND_AT_BUILD) if cause.step else cause.mend
        failed = next((cell for cell in job.cells if cell.name == cause.step), self.cell)
        file, line = (cause.file, cause.line) if cause.line else (job.page, failed.line)
        return CannotRun(message, file=file, line=line, detail=detail, mend=mend)


def trials(cells: Sequence[Cell]) -> Iterator[Trial]:
    """Each live cell as it is, and each exercise with its starter and with its solution."""
    for cell in cells:
        if exercise := cell.exercise:
            starter, title = exercise.starter, f"the exercise on line {exercise.starter.line}"
            yield Trial(title, starter, cell, must_fail=True)
            yield Trial(title, starter, cell, {starter.name: exercise.solution})
        if cell.live:
            yield Trial(f"the live cell on line {cell.line}", cell, cell)


def solution_cells(cells: Sequence[Cell], first: Cell) -> Iterator[Cell]:
    """The cells that make up the solution which starts with this one."""
    left = first.exercise.solution if first.exercise else ""
    for cell in cells[cells.index(first) :] if left else ():
        if left and left.startswith(cell.source):
            left = left.removeprefix(cell.source)
            yield cell


def each_once(problems: Iterable[GaaiError]) -> list[GaaiError]:
    """The first problem at each place, since a cell that fails does so in every later trial."""
    first: dict[object, GaaiError] = {}
    for problem in problems:
        first.setdefault((problem.file, problem.line, problem.detail), problem)
    return list(first.values())


def with_trials(result: Result, whole: Job, run: Callable[[Job, int], Result]) -> Result:
    """A lesson's result, with what its trials have read and shown. Each has a process of its own.

    `run` is told how many of a job's cells are set-up, which later trials may share.
    """
    every = list(trials(whole.cells))
    for trial in every:
        if trial.cell is trial.beside and trial is not every[-1]:
            continue  # a later trial runs this live cell too
        job = trial.job(whole)
        outcome = run(job, len(set_up(job)))
        result = replace(
            result,
            problems=each_once([*result.problems, *trial.problems(job, outcome, "")]),
            observed=_together(result.observed, outcome.observed),
            live_inputs=tuple(sorted({*result.live_inputs, *_needed(job, outcome)})),
        )
    return result


def _together(first: Observed, later: Observed) -> Observed:
    written = sorted({*first.written, *later.written})
    variables = sorted({*first.variables, *later.variables})
    return Observed(later.inputs | first.inputs, written, variables, first.escaped or later.escaped)


def _needed(job: Job, outcome: Result) -> Iterator[str]:
    """The files that a browser needs for an attempt: those that it read, and the templates of its views."""
    for kind, path in outcome.observed.inputs:
        is_read = kind == "content" or (kind == "status" and path.endswith(".py"))
        if is_read and path not in outcome.observed.written:
            yield path
    own = [cell.name for cell in own_cells(job)]
    for step in outcome.steps:
        if step.name in own:
            yield from (str(job.root / VIEWS / f"{view.kind}.html") for view in step.output.views)
