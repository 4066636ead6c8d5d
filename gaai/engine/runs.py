"""Running lessons in parallel."""

import glob
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import Any

from gaai.engine.cache import Cache
from gaai.engine.course import Course
from gaai.engine.journal import to_result
from gaai.engine.lesson_services import Services
from gaai.engine.lessons import Lesson
from gaai.engine.results import Result
from gaai.engine.seal import sealed
from gaai.engine.workers import Workers
from gaai.runtime.job import Job
from gaai.upstream.checkout import Checkout

Progress = Callable[[Result], None]
# Each wait for a host has a limit of its own, and a lesson may ask thousands of times.
_LIVE_TIMEOUT = 4 * 3600


class Runs:
    """Lessons that run in the background from the moment that this is made. Close it when done.

    With `reuse`, a result may come from the cache. A run that differs from a build's leaves the cache alone:
    by the address of `live` hosts, its `environment`, its `checkout` or a last step to run `until`.
    """

    def __init__(
        self,
        course: Course,
        lessons: Sequence[Lesson],
        *,
        reuse: bool = False,
        jobs: int | None = None,
        environment: Mapping[str, str] | None = None,
        timeout: float | None = None,
        checkout: Checkout | None = None,
        until: str | None = None,
        progress: Progress | None = None,
        live: str | None = None,
        services: Services | None = None,
    ) -> None:
        self._course, self._reuse, self._progress = course, reuse, progress
        self._services, self._until, self._live = services or Services(), until, live
        is_live = bool(live) or self._services.is_live
        self._timeout = timeout or (_LIVE_TIMEOUT if is_live else None)
        self._values = course.settings.model_dump(mode="json")["values"]
        self._checkout = checkout or course.checkout()
        variables = sealed(os.environ, secrets=course.settings.secrets) | dict(environment or {})
        self._cache = None if is_live or environment or checkout or until else Cache(course, variables)
        self._workers = Workers(variables)
        self._pool = ThreadPoolExecutor(jobs or _processors())
        self._futures: dict[str, Future[Result]] = {
            lesson.id: self._pool.submit(self._result, lesson) for lesson in lessons
        }

    def result(self, lesson: Lesson) -> Result:
        """Wait for one lesson."""
        return self._futures[lesson.id].result()

    def close(self) -> None:
        """Stop whatever still runs."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        if not all(future.done() for future in self._futures.values()):
            self._workers.interrupt()
        self._pool.shutdown()
        self._workers.close()

    def _result(self, lesson: Lesson) -> Result:
        job = self._job(lesson)
        result = self._cache.load(lesson, job) if self._cache and self._reuse else None
        if result is None:
            with self._services.of(self._course, lesson) as services:
                masks = [*services.masks, *self._course.settings.masks, *lesson.options.masks]
                log = self._workers.run(replace(job, services=services.addresses))
                result = services.amend(to_result(lesson, job, log, masks))
            if self._cache:
                self._cache.store(result, job)
        if self._progress:
            self._progress(result)
        return result

    def _job(self, lesson: Lesson) -> Job:
        root, settings, options = self._course.root, self._course.settings, lesson.options
        return Job(
            root=root,
            page=lesson.page,
            line=lesson.runner_line,
            command=lesson.command("run"),
            runner=options.runner,
            runner_file=lesson.runner_file,
            inputs=[os.path.join(glob.escape(str(root)), each) for each in options.inputs or ()],
            timeout=self._timeout or options.timeout or settings.timeout,
            max_output=settings.max_output,
            values=self._values,
            checkout=self._checkout,
            python_path=settings.upstream.python_path if settings.upstream else [],
            until=self._until,
            live=self._live,
        )


def run_lessons(course: Course, lessons: Sequence[Lesson], **options: Any) -> list[Result]:
    """Run lessons with the options of `Runs`, and wait for them all."""
    with closing(Runs(course, lessons, **options)) as runs:
        return [runs.result(lesson) for lesson in lessons]


def _processors() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
