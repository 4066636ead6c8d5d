"""Starting each run from the latest state that a clean run would pass through, and bounding the states."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from gaai.engine.results import Result
from gaai.engine.running.journal import RunLog
from gaai.engine.running.trials import trials
from gaai.engine.running.workers import Cancellation, Worker, Workers
from gaai.engine.running.workspaces import Workspaces
from gaai.engine.source.lessons import Lesson
from gaai.runtime.attempts import editable
from gaai.runtime.events import Event, Paused, Reached, Skipped, Started
from gaai.runtime.job import NOT_RESUMED, SLOW_SECONDS, Job, Plan
from gaai.runtime.languages.table import language_of
from gaai.runtime.observing.fingerprints import Input
from gaai.runtime.workspace import Workspace, remove

MOST_BYTES = 4 * 2**30
MOST_LESSONS = 8
Heard = Callable[[RunLog], None]


@dataclass(eq=False)
class _State:
    """The run of `job` up to a pause, which took `seconds` from the lesson's top."""

    job: Job
    paused: Paused
    events: list[Event]
    segments: list[str]
    seconds: float
    escaped: bool

    def leads_to(self, job: Job) -> bool:
        return self._path(job) == self._path(self.job)

    def continued(self, job: Job, log: RunLog) -> RunLog:
        """The whole log of a run that went on from here. Prose may have moved the cells."""
        cells, events = {cell.name: cell for cell in job.cells}, []
        for event in self.events:
            if isinstance(event, Started) and (cell := cells.get(event.name)):
                event = replace(event, file=cell.file or job.page, line=cell.line)
            events.append(event)
        return replace(log, events=[*events, *log.events], segments=[*self.segments, *log.segments])

    def _path(self, job: Job) -> object:
        """All of a job that shapes its process up to this pause, apart from the files that it reads."""
        cells = job.cells[: self.paused.cells]
        return (
            repr(replace(job, cells=(), values={}, services={}, linked=(), timeout=0, workspace=Workspace())),
            cells if job.frozen else [replace(cell, exercise=None, live=None, stored="") for cell in cells],
            {language_of(cell).has_display for cell in job.cells},
            {name: repr(value) for name, value in job.values.items() if name in self.paused.settings},
            (sorted(job.services), bool(job.checkout), job.workspace.folders, bool(job.workspace.copied_at)),
        )


class Resumer:
    """Runs the jobs of one lesson, one at a time. It has a worker and a workspace while it holds states."""

    def __init__(self, workers: Workers, workspaces: Workspaces, is_watched: bool) -> None:
        self._workers, self._workspaces, self._is_watched = workers, workspaces, is_watched
        self._states: list[_State] = []
        self._place: tuple[Worker, Path] | None = None
        self._may_have_paused = False
        self._stack = ExitStack()
        self.lock = threading.Lock()

    @property
    def size(self) -> int:
        return sum(state.paused.size for state in self._states)

    def begin(self, lesson: Lesson, job: Job, cancellation: Cancellation) -> None:
        """Drop the states that saves have made untrue. The rules are those of the cache."""
        self._cancellation, self._earlier, self.has_resumed = cancellation, list(self._states), False
        self._start = self._reason = ""  # where the lesson's own run started, and why no later
        self._obstacle: tuple[int, str] | None = None  # the first slow cell that left no state, and why
        fingerprint = functools.cache(Input.fingerprint)
        for state in self._earlier:
            if not lesson.options.cache:
                self._drop(state, "the lesson has `cache: false`")
            elif state.escaped and job.inputs is None:
                self._drop(state, "it starts a program or makes a connection, and declares no `inputs`")
            elif change := _first_change(job, state.paused.inputs, fingerprint):
                self._drop(state, change)

    def run(
        self, job: Job, shared: int | None = None, seconds: float | None = None, heard: Heard = lambda _: None
    ) -> RunLog:
        """Run a job, and keep a state after `shared` cells. Those after them have a limit of `seconds`."""
        if self._cancellation.is_cancelled:
            raise InterruptedError
        worker, scratch = self._place = self._place or self._take_place()
        for state in list(self._states):
            if change := _first_change(job, state.paused.left, Input.fingerprint):
                self._drop(state, change)
        # In a build, the lesson's own run starts at the top, but its exercises can go on from its states.
        after_slow = self._is_watched or (shared is None and any(editable(job.cells)))
        plan = Plan(shared=shared, seconds=seconds, after_slow=after_slow, is_watched=self._is_watched)
        count = len(self._states)
        log = self._workspaces.run(job, lambda placed: self._resume(worker, placed, plan, heard), scratch)
        if worker.process.poll() is not None:
            self.close()
        if self._cancellation.is_cancelled:
            raise InterruptedError
        if log.exit.status == NOT_RESUMED and len(self._states) < count:
            return self.run(job, shared, seconds, heard)
        return log

    def explained(self, result: Result) -> Result:
        """Say where the lesson's run started, and why a slow cell has to run again."""
        words, notes = self._start, list(result.notes)
        if self._reason:
            words = f"{words or ' from the top'}, since {self._reason}"
        if self._obstacle:
            (line, reason), page = self._obstacle, result.lesson.page
            if self._is_watched:
                words += f"; no run can resume after line {line}, since {reason}"
            elif any(cell.exercise for cell in result.lesson.cells):
                notes.append(f"{page}:{line}: each exercise runs the cells up to here again, since {reason}")
        return replace(result, resumption=words, notes=notes)

    def end(self) -> None:
        """Keep the states that follow slow cells, if this is a preview."""
        self._states = [state for state in self._states if self._is_watched and state.paused.is_slow]
        if self._states:
            self._release()
        else:
            self.close()

    def close(self) -> None:
        """End all states."""
        self._states = []
        self._release()
        self._place, self._may_have_paused = None, False
        self._stack.close()

    def _take_place(self) -> tuple[Worker, Path]:
        scratch = self._workspaces.take()
        self._stack.callback(self._workspaces.give_back, scratch)
        worker = self._workers.take()
        self._stack.callback(self._workers.give_back, worker)
        return worker, scratch

    def _resume(self, worker: Worker, job: Job, plan: Plan, heard: Heard) -> RunLog:
        if plan.shared is None and self._states:  # those that no job of the lesson passes are outdated
            jobs = [job, *(trial.job(job) for trial in trials(job.cells))]
            self._states = [state for state in self._states if any(map(state.leads_to, jobs))]
        on_the_way = [state for state in self._states if state.leads_to(job)]
        start = max(on_the_way, key=lambda state: state.paused.cells, default=None)
        # Attempts come in the page's order, so none needs an earlier set-up again.
        self._states = [state for state in self._states if state is start or state.paused.is_slow]
        self._release()
        if plan.may_pause:
            plan = replace(plan, held=self._held(), room=memory_limit() - self.size)
            self._may_have_paused = True
        if start is None:
            log = worker.run(job, plan, self._cancellation, heard)
        else:
            printed = sum(len(segment.encode()) for segment in start.segments)
            rest = replace(job, timeout=job.timeout - start.seconds, max_output=job.max_output - printed)
            plan = replace(plan, resume=start.paused.pid)
            log = worker.run(rest, plan, self._cancellation, lambda log: heard(start.continued(job, log)))
            if log.exit.status == NOT_RESUMED and not log.events:
                self._drop(start, "its state was lost")
                return log
            log = start.continued(job, log)
            self.has_resumed |= start in self._earlier
            if plan.shared is None:
                self._start = f" from line {job.cells[min(start.paused.cells, len(job.cells) - 1)].line}"
        self._note_pauses(job, plan, log, start.seconds if start else 0)
        return log

    def _note_pauses(self, job: Job, plan: Plan, log: RunLog, seconds_before: float) -> None:
        events: list[Event] = []
        for event in log.events:
            if isinstance(event, Reached):
                reached = event
            elif not isinstance(event, Paused):
                events.append(event)
            elif event.obstacle or any(isinstance(each, Skipped) for each in events):
                matters = plan.is_watched or plan.shared is not None
                if matters and event.seconds >= SLOW_SECONDS and not self._obstacle:
                    line = job.cells[event.cells - 1].line if event.cells else job.line
                    self._obstacle = line, event.obstacle or "a step was skipped"
            elif reached.segment < len(log.segments):
                told, segments = [*events, reached], log.segments[: reached.segment]
                seconds = seconds_before + event.seconds
                self._states.append(_State(job, event, told, segments, seconds, reached.observed.escaped))

    def _held(self) -> tuple[int, ...]:
        return tuple(state.paused.pid for state in self._states)

    def _drop(self, state: _State, reason: str) -> None:
        self._states.remove(state)
        self._reason = self._reason or reason

    def _release(self) -> None:
        """End the states that aren't listed: those that were dropped, or that a stopped run never told of."""
        if self._place and self._may_have_paused:
            worker, scratch = self._place
            worker.keep_only(self._held())
            for folder in {*scratch.glob("states/*")} - {state.paused.folder for state in self._states}:
                remove(folder)


class Resumers:
    """Gives each lesson its resumer. Those of a preview, which `is_watched`, last from save to save."""

    def __init__(self, workers: Workers, workspaces: Workspaces, is_watched: bool) -> None:
        self.workers, self._workspaces, self._is_watched = workers, workspaces, is_watched
        self._kept: dict[str, Resumer] = {}  # the latest last
        self._lock = threading.Lock()

    @contextmanager
    def of(self, lesson: Lesson, job: Job, cancellation: Cancellation | None = None) -> Iterator[Resumer]:
        """In a preview, this waits for the lesson's cancelled run to end."""
        with self._lock:
            resumer = self._kept.pop(lesson.id, None)
            resumer = resumer or Resumer(self.workers, self._workspaces, self._is_watched)
            if self._is_watched:
                self._kept[lesson.id] = resumer
        with resumer.lock:
            try:
                resumer.begin(lesson, job, cancellation or Cancellation())
                yield resumer
            finally:
                resumer.end()
        self._trim()

    def forget(self, name: str) -> None:
        """End a lesson's states."""
        if resumer := self._kept.get(name):
            with resumer.lock:
                resumer.close()

    def close(self) -> None:
        """End all states and workers."""
        for name in list(self._kept):
            self.forget(name)
        self.workers.close()
        self._workspaces.close()

    def _trim(self) -> None:
        """End the states of the lessons that ran longest ago, until the rest are within the limits."""
        with self._lock:
            holding = [resumer for resumer in self._kept.values() if resumer.size]
            for resumer in list(holding):
                is_over = len(holding) > MOST_LESSONS or sum(each.size for each in holding) > memory_limit()
                if is_over and resumer.lock.acquire(blocking=False):  # one that runs trims when it ends
                    resumer.close()
                    resumer.lock.release()
                    holding.remove(resumer)


def memory_limit() -> int:
    """How many bytes all states may take, with their files."""
    import psutil

    return min(MOST_BYTES, int(psutil.virtual_memory().total) // 4)


def _first_change(job: Job, inputs: dict[Input, str], fingerprint: Callable[[Input], str]) -> str:
    for each, was in inputs.items():
        if fingerprint(each) != was:
            return f"{'a data file' if each.is_broad else job.shown(each.path)} has changed"
    return ""
