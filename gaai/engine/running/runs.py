"""Running lessons in parallel."""

import glob
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from gaai.engine.checking.expected import FOLDER as EXPECTED
from gaai.engine.checking.flakiness import with_repeats
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.results import Frozen, NeverAccepted, Result, StepResult
from gaai.engine.running.cache import Cache
from gaai.engine.running.journal import so_far, to_result
from gaai.engine.running.lesson_services import Services
from gaai.engine.running.live_files import with_live_files
from gaai.engine.running.seal import sealed, with_advice
from gaai.engine.running.states import Resumer, Resumers
from gaai.engine.running.trials import with_trials
from gaai.engine.running.workers import Cancellation, Workers
from gaai.engine.running.workspaces import Workspaces
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.errors import GaaiError, Mistake
from gaai.runtime.events import Observed
from gaai.runtime.job import Job
from gaai.runtime.observing.fingerprints import Input
from gaai.upstream.checkout import Checkout

Progress = Callable[[Result], None]
# Long, since a lesson may send a real host thousands of requests, each with its own time limit.
_REAL_TIMEOUT = 4 * 3600


class Runs:
    """Lessons that run in the background from the moment that this is made. Close it when done.

    With `confirm`, a lesson whose output is unexpected runs again. The other options are `LessonRunner`'s.
    """

    def __init__(
        self,
        course: Course,
        lessons: Sequence[Lesson],
        *,
        jobs: int | None = None,
        progress: Progress | None = None,
        confirm: bool = False,
        **options: Any,
    ) -> None:
        self._runner, self._progress = LessonRunner(course, **options), progress
        self._course, self._confirm = course, confirm
        self._pool = ThreadPoolExecutor(jobs or processors())
        self._futures = {lesson.id: self._pool.submit(self._result, lesson) for lesson in lessons}

    def result(self, lesson: Lesson) -> Result:
        """Wait for one lesson."""
        return self._futures[lesson.id].result()

    def close(self) -> None:
        """Stop whatever still runs."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        if not all(future.done() for future in self._futures.values()):
            self._runner.interrupt()
        self._pool.shutdown()
        self._runner.close()

    def _result(self, lesson: Lesson) -> Result:
        result = self._runner.cached(lesson) or self._runner.fresh(lesson)
        if self._confirm:
            result = with_repeats(self._course, result, partial(self._runner.fresh, lesson, is_repeat=True))
        if self._progress:
            self._progress(result)
        return result


class LessonRunner:
    """Gives the results of a course's lessons, to any number of threads.

    With `reuse`, a result may come from the cache. A run that differs from a build's leaves the cache alone:
    by real `services` or the address of `real_hosts`, its `environment`, its `checkout` or a last step to
    run `until`. With `follow_saves`, each run sees the files as they are when it starts, and resumes a
    state of an earlier one if it can. Such a runner takes over the states of the one `before` it.
    """

    def __init__(
        self,
        course: Course,
        *,
        reuse: bool = False,
        environment: Mapping[str, str] | None = None,
        timeout: float | None = None,
        checkout: Checkout | None = None,
        until: str | None = None,
        real_hosts: str | None = None,
        services: Services | None = None,
        follow_saves: bool = False,
        before: "LessonRunner | None" = None,
    ) -> None:
        self._course, self._reuse = course, reuse
        self._services, self._until, self._real_hosts = services or Services(), until, real_hosts
        self._is_real = is_real = bool(real_hosts) or self._services.is_real
        self._tries_live_cells = not (is_real or until)  # a browser can't call a real service
        self._timeout = timeout or (_REAL_TIMEOUT if is_real else None)
        self._values = course.settings.model_dump(mode="json")["values"]
        self._checkout = checkout or course.checkout()
        settings = course.settings
        variables = sealed(os.environ, secrets=settings.secrets, variables=settings.variables)
        self._variables = variables = variables | dict(environment or {})
        self._privacy = privacy_of(course)
        is_like_a_build = not (is_real or environment or checkout or until)
        self._cache = Cache(course, variables, follow_saves=follow_saves) if is_like_a_build else None
        self._process_identity: object = course.root, variables, self._checkout and self._checkout.identity
        self.resumers: Resumers = (
            before.resumers
            if before and before._process_identity == self._process_identity
            else Resumers(Workers(variables), Workspaces(course, follow_saves=follow_saves), follow_saves)
        )
        self.interrupt, self.close = self.resumers.workers.interrupt, self.resumers.close
        self.identity = hash((course.settings.model_dump_json(), self._checkout and self._checkout.identity))

    def cached(self, lesson: Lesson) -> Result | None:
        """The result of an earlier run, if it may be reused. A frozen lesson always has one."""
        if lesson.frozen:
            return with_live_files(self._course, self._frozen(lesson))
        result = self._cache.load(lesson, self.job(lesson)) if self._cache and self._reuse else None
        return result and with_live_files(self._course, self._privacy.screened(result))

    def fresh(
        self,
        lesson: Lesson,
        cancellation: Cancellation | None = None,
        progress: Progress | None = None,
        *,
        is_repeat: bool = False,
    ) -> Result:
        """Run a lesson. With `follow_saves`, `progress` gets the steps that have ended while others run.

        A repeat only shows whether the output varies, so it tries no exercise and is not cached.
        """
        job = self.job(lesson)
        if unmatched := _unmatched_inputs(lesson, job):
            patterns = [Input("matches", pattern) for pattern in job.inputs or ()]
            return Result(
                lesson, [], unmatched, observed=Observed({each: each.fingerprint() for each in patterns})
            )

        def tell(partial_result: Result) -> None:
            if progress:
                progress(self._privacy.screened(partial_result))

        with self.resumers.of(lesson, job, cancellation) as resumer:
            with self._services.of(self._course, lesson) as services:
                masks = [*services.masks, *self._course.settings.masks, *lesson.options.masks]
                served = replace(job, services=services.addresses)
                log = resumer.run(served, heard=lambda log: tell(so_far(lesson, served, log, masks)))
                result = services.amend(to_result(lesson, served, log, masks))
            result = replace(with_advice(result, self._variables), real_hosts=self._is_real)
            if self._tries_live_cells and not (is_repeat or result.problems):
                ended = replace(result, running=True)
                attempt = partial(self.attempt, lesson, resumer, heard=lambda _: tell(ended))
                result = with_trials(result, replace(job, linked=()), attempt)
            result = self._privacy.screened(resumer.explained(result))
            # A build may take a result from the cache, and builds never rest on a state.
            if self._cache and not (is_repeat or resumer.has_resumed):
                self._cache.store(result, job)
        return with_live_files(self._course, result)

    def attempt(
        self, lesson: Lesson, resumer: Resumer, job: Job, shared: int | None, **options: Any
    ) -> Result:
        """Run cells of a lesson, of which later attempts share the first `shared`. It is not yet screened.

        It takes the options of `Resumer.run`.
        """
        log = resumer.run(job, shared, **options)
        job = replace(job, timeout=options.get("seconds") or job.timeout)
        return to_result(lesson, job, log, [*self._course.settings.masks, *lesson.options.masks])

    def _frozen(self, lesson: Lesson) -> Result:
        """Its comparison brings in the accepted outputs. Stored ones take the path of any run's."""
        message, mend = f"the lesson {lesson.id} is frozen", f"`{lesson.command('accept')}` runs it"
        if (self._course.root / EXPECTED / f"{lesson.id}.txt").exists():
            return Result(lesson, [], blocked=Frozen(message, file=lesson.page, line=1, mend=mend))
        reason = NeverAccepted(message, file=lesson.page, line=1, mend=mend)
        result = Result(lesson, [StepResult(cell.name, lesson.page, cell.line) for cell in lesson.cells])
        if any(cell.stored for cell in lesson.cells):
            job = replace(self.job(lesson), frozen=True, runner=None, python_path=[], linked=())
            with self.resumers.of(lesson, job) as resumer:
                result = self._privacy.screened(self.attempt(lesson, resumer, job, None))
        return replace(result, steps=[replace(step, skipped=reason) for step in result.steps], blocked=reason)

    def job(self, lesson: Lesson) -> Job:
        """All that the lesson's process is told, which makes it the cache's key too."""
        job = lesson_job(self._course, lesson)
        timeout = self._timeout or job.timeout
        return replace(
            job,
            timeout=timeout,
            values=self._values,
            checkout=self._checkout,
            until=self._until,
            real_hosts=self._real_hosts,
        )


def lesson_job(course: Course, lesson: Lesson) -> Job:
    """The part of a job that follows from the lesson's page and the course's limits."""
    root, settings, options = course.root, course.settings, lesson.options
    return Job(
        root=root,
        folder=(root / lesson.page).parent if lesson.reader.runs_in_own_folder else root,
        page=lesson.page,
        cells=lesson.cells,
        line=lesson.runner_line,
        command=lesson.command("run"),
        runner=options.runner or None,
        runner_file=lesson.runner_file,
        inputs=options.inputs and [_pattern(root, each) for each in options.inputs],
        timeout=options.timeout or settings.timeout,
        max_output=settings.max_output,
        max_rich_output=settings.max_rich_output,
        linked=lesson.linked,
        seed=lesson.seed,
        kernels={language: each.model_dump(by_alias=True) for language, each in settings.kernels.items()},
        python_path=settings.upstream.python_path if settings.upstream else [],
    )


def run_lessons(course: Course, lessons: Sequence[Lesson], **options: Any) -> list[Result]:
    """Run lessons with the options of `Runs`, and wait for them all."""
    with closing(Runs(course, lessons, **options)) as runs:
        return [runs.result(lesson) for lesson in lessons]


def _pattern(root: Path, given: str) -> str:
    """The glob for one of `inputs`. The name of an existing file is escaped, since it may hold brackets."""
    given = os.path.expanduser(given)
    return (
        glob.escape(str(root / given))
        if (root / given).exists()
        else os.path.join(glob.escape(str(root)), given)
    )


def _unmatched_inputs(lesson: Lesson, job: Job) -> list[GaaiError]:
    problems: list[GaaiError] = []
    for given, pattern in zip(lesson.options.inputs or (), job.inputs or (), strict=True):
        if not glob.glob(pattern, recursive=True):
            beside = f"{PurePosixPath(lesson.page).parent}/{given}"
            mend = (
                f"write {beside}" if glob.glob(_pattern(job.root, beside), recursive=True) else "correct it"
            )
            message = f"the input {given} matches nothing, from the course's root"
            problems.append(Mistake(message, mend=mend).at(*lesson.inputs_place))
    return problems


def processors() -> int:
    """How many lessons run at once by default."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
