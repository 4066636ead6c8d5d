"""Keeping each lesson's result current while the author edits, without ever making a page wait."""

import functools
import os
import re
import threading
import time
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gaai.engine.checking.drift import Comparison
from gaai.engine.checking.expected import read_expected
from gaai.engine.checking.flakiness import compare_once
from gaai.engine.checking.matching import accepted_names
from gaai.engine.results import Output, Result, StepResult
from gaai.engine.running.live_files import with_live_files
from gaai.engine.running.runs import LessonRunner, processors
from gaai.engine.running.workers import Cancellation
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.engine.source.readers.table import is_markdown
from gaai.errors import CannotRun, GaaiError, out_of_space
from gaai.runtime.libraries import is_library
from gaai.runtime.observing.fingerprints import Input, opened_files

_MOST_SELF_TRIGGERED_RUNS = 3


@dataclass
class _LessonState:
    """`inputs` have the fingerprints that they had for the last run."""

    lesson: Lesson
    key: str = ""
    last: Result | None = None
    inputs: dict[Input, str] = field(default_factory=dict)
    places: set[str] = field(default_factory=set)  # their paths; a listed folder's also with a last separator
    watches_all_paths: bool = False  # its inputs are broad or unknown
    written: set[str] = field(default_factory=set)  # by the last run, outside the course
    run: Cancellation | None = None
    so_far: Result | None = None  # of that run
    done: threading.Event = field(default_factory=threading.Event)
    self_triggered_runs: int = 0

    @property
    def inputs_unknown(self) -> bool:
        return bool(self.run or (self.last and self.last.problems and not self.last.observed.inputs))

    def finish(self, result: Result, root: Path) -> None:
        """Take the result of its run."""
        inputs = {each: was for each, was in result.observed.inputs.items() if not is_library(each.path)}
        written = [path for path in result.observed.written if not Path(path).is_relative_to(root)]
        written_places = {*written, *map(os.path.dirname, written)}
        inputs |= {each: each.fingerprint() for each in inputs if each.path in written_places}
        self.last, self.run, self.so_far, self.inputs = result, None, None, inputs or self.inputs
        self.places = {os.path.normpath(each.path) for each in self.inputs}
        listed = (os.path.normpath(each.path) for each in self.inputs if each.kind in ("names", "entries"))
        self.places |= {os.path.join(folder, "") for folder in listed}
        self.watches_all_paths = not inputs or any(each.is_broad for each in inputs)
        self.written = {path for path in written if not path.endswith(".py")}
        self.done.set()


class Background:
    """Runs a lesson again when it, or something that it used, has changed.

    `advanced` is told its id when a step of a long run has ended, and `ended` when the run has.
    """

    def __init__(self, ended: Callable[[str], None], advanced: Callable[[str], None]) -> None:
        self._ended, self._advanced = ended, advanced
        self._lessons: dict[str, _LessonState] = {}
        self._runner: LessonRunner | None = None
        self._lock = threading.RLock()
        self._busy_until = 0.0
        self._running = 0
        self._pool = ThreadPoolExecutor(processors())
        self._urgent_pool = ThreadPoolExecutor(32)  # large, so that a page in view never queues

    def follow(self, course: Course, first: Collection[str] = ()) -> None:
        """Switch to a course that has been read again. The pages in `first` run before the others."""
        runner = LessonRunner(course, reuse=True, follow_saves=True, before=self._runner)
        if self._runner and self._runner.identity == runner.identity:
            runner = self._runner
        elif self._runner and self._runner.resumers is not runner.resumers:
            self._urgent_pool.submit(self._runner.close)
        self._runner, self._course = runner, course
        for gone in self._lessons.keys() - course.lessons.keys():
            self._stop(self._lessons.pop(gone))
            self._urgent_pool.submit(runner.resumers.forget, gone)
        for lesson in course.lessons.values():
            self.update(course, lesson, urgent=lesson.page in first)
            with self._lock:
                if (last := self._lessons[lesson.id].last) and last.live_files:  # a template may have changed
                    self._lessons[lesson.id].last = with_live_files(course, last)

    def update(self, course: Course, lesson: Lesson, *, urgent: bool) -> None:
        """Run a lesson again if the new reading of its page calls for it."""
        assert self._runner
        self._course, key = course, f"{self._runner.identity}{self._runner.job(lesson)}{lesson.options}"
        state = self._lessons.setdefault(lesson.id, _LessonState(lesson))
        has_moved = [each.line for each in state.lesson.cells] != [each.line for each in lesson.cells]
        state.lesson = lesson
        if key != state.key or (has_moved and state.last and state.last.problems):  # a failure names its line
            state.key = key
            self._start(state, urgent)

    def touched(self, paths: Iterable[str], first: Collection[str]) -> list[Lesson]:
        """Run again the lessons to which these files matter, and return them."""
        with self._lock:
            paths = set(paths).difference(*(state.written for state in self._lessons.values()))
            places, code = _places(paths), _places(path for path in paths if path.endswith(".py"))
            states = self._lessons.values() if paths else ()
            concerned = [state for state in states if state.watches_all_paths or state.places & places]
            is_busy = self._running or time.monotonic() < self._busy_until
        restarted, fingerprint = [], functools.cache(Input.fingerprint)
        for state in sorted(concerned, key=lambda each: (each.lesson.page not in first, each.lesson.id)):
            is_code = bool(code if state.watches_all_paths else state.places & code)
            is_named = bool(state.places & places)
            inputs = (item for item in state.inputs.items() if is_named or _may_cover(item[0], paths))
            if (is_code and state.inputs_unknown) or any(fingerprint(each) != was for each, was in inputs):
                # Stop a loop in which a program that the lesson starts rewrites one of its inputs.
                state.self_triggered_runs = state.self_triggered_runs + 1 if is_busy and not is_code else 0
                if state.self_triggered_runs <= _MOST_SELF_TRIGGERED_RUNS:
                    self._start(state, state.lesson.page in first or len(concerned) == 1)
                    restarted.append(state.lesson)
        return restarted

    def wait(self, lesson: Lesson, seconds: float) -> None:
        """Give a short run the time to end."""
        self._lessons[lesson.id].done.wait(seconds)

    def comparison(self, lesson: Lesson) -> Comparison:
        """The lesson as it stands. Steps that are yet to run have their last or their accepted output."""
        with self._lock:
            state = self._lessons.get(lesson.id) or _LessonState(lesson)
            last, is_running, so_far = state.last, state.run is not None, state.so_far
        if last and not is_running:
            return compare_once(self._course, last.on(lesson))
        before = last.steps if last and not last.problems else self._accepted(lesson)
        steps = {step.name: step for step in before}
        cells = {cell.name: Output() for cell in lesson.cells}
        names = accepted_names({name: step.output for name, step in steps.items()}, cells)
        moved = {
            was: replace(steps[was], name=name, breaks=steps[was].breaks if was == name else ())
            for name, was in names.items()
        }
        ended = {step.name: step for step in so_far.steps} if so_far else {}
        shown, at = list((steps | moved | ended).values()), so_far.running_step if so_far else None
        return Comparison(Result(lesson, shown, running=True, running_step=at), [])

    def resumption(self, name: str) -> str:
        """Where a lesson's last run started, and why."""
        state = self._lessons.get(name)
        return state.last.resumption if state and state.last else ""

    def used(self) -> list[str]:
        """The paths that any lesson has used."""
        with self._lock:
            return list(set().union(*(state.places for state in self._lessons.values())))

    def outside(self, lessons: Iterable[str]) -> set[str]:
        """The files beyond the course's folder that these lessons used."""
        with self._lock:
            states = [self._lessons[name] for name in lessons if name in self._lessons]
            paths = [path for state in states for path in opened_files(state.inputs)]
        inside = os.path.join(self._course.root, "")
        return {path for path in paths if not path.startswith(inside) and os.path.isfile(path)}

    def changed_meanwhile(self, name: str) -> list[str]:
        """The inputs of a run that has just ended which are no longer as it found them."""
        state = self._lessons.get(name)
        inputs = state.inputs if state and not state.run else {}
        return [each.path for each, was in inputs.items() if each.fingerprint() != was]

    def close(self) -> None:
        """Stop whatever still runs."""
        for state in self._lessons.values():
            self._stop(state)
        for pool in (self._pool, self._urgent_pool):
            pool.shutdown(cancel_futures=True)
        if self._runner:
            self._runner.close()

    def _accepted(self, lesson: Lesson) -> list[StepResult]:
        with suppress(GaaiError):
            outputs = read_expected(self._course.root, lesson.id).outputs
            return [StepResult(name, lesson.page, 1, output) for name, output in outputs.items()]
        return []

    def _stop(self, state: _LessonState) -> None:
        with self._lock:
            if state.run:
                state.run.cancel()
            state.run = state.so_far = None

    def _start(self, state: _LessonState, urgent: bool) -> None:
        assert self._runner
        self._stop(state)
        if cached := self._runner.cached(state.lesson):
            with self._lock:
                state.finish(cached, self._course.root)
            return
        with self._lock:
            state.run = Cancellation()
            state.done.clear()
            state.inputs = {each: each.fingerprint() for each in state.inputs}
        (self._urgent_pool if urgent else self._pool).submit(self._run, self._runner, state, state.run)

    def _run(self, runner: LessonRunner, state: _LessonState, run: Cancellation) -> None:
        lesson = state.lesson
        if run.is_cancelled:
            return
        with self._lock:
            self._running += 1
            state.watches_all_paths = True

        def progress(so_far: Result) -> None:
            with self._lock:
                if state.run is run:
                    state.so_far = so_far
                    self._advanced(lesson.id)

        try:
            result = runner.fresh(lesson, run, progress)
        except Exception as error:  # show it on the page, and keep the preview running
            problem = error if isinstance(error, GaaiError) else out_of_space(error) or CannotRun(repr(error))
            result = Result(lesson, [], [problem])
        with self._lock:
            self._running, self._busy_until = self._running - 1, time.monotonic() + 0.3
            if state.run is not run:
                return
            state.finish(result, self._course.root)
        self._ended(lesson.id)


def _places(paths: Iterable[str]) -> set[str]:
    """An import looks for a module's name or its package's, and a listing covers a folder."""
    places: set[str] = set()
    for path in paths:
        module = os.path.dirname(path) if path.endswith("__init__.py") else os.path.splitext(path)[0]
        places |= {path, module, os.path.join(os.path.dirname(path), "")}
    return places


def _may_cover(used: Input, paths: Collection[str]) -> bool:
    """Whether a broad input needs checking: through a link it may cover any file, though seldom a page."""
    start = re.split(r"[*?[]", used.path)[0]
    return used.is_broad and any(
        not is_markdown(path) or (used.kind == "matches" and path.startswith(start)) for path in paths
    )
