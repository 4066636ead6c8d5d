"""The services of one run of one lesson."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from gaai.engine.checking.privacy import privacy_of
from gaai.engine.results import Result, StepResult
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.engine.source.settings import Mask
from gaai.errors import CannotRun, GaaiError, Mistake
from gaai.files import read_text
from gaai.runtime.events import Replayed
from gaai.runtime.observing.fingerprints import Input

if TYPE_CHECKING:
    from gaai.services.endpoint import Endpoint


class LessonServices(ExitStack):
    """The address of each service, and the masks that keep those out of the lesson's output.

    `finish` has the last word on the lesson's result, once the services have stopped.
    """

    def __init__(self, finish: Callable[[Result], Result]) -> None:
        super().__init__()
        self.addresses: dict[str, str] = {}
        self.masks: list[Mask] = []
        self._endpoints: list[Endpoint] = []
        self._finish = finish

    def add(self, endpoint: "Endpoint") -> None:
        """Give the lesson an address for this."""
        self.addresses[endpoint.name] = address = self.enter_context(endpoint.serving())
        self.masks += _masks(endpoint.name, address)
        self._endpoints.append(endpoint)

    def amend(self, result: Result) -> Result:
        """Add what the services know: the recordings that were read, and what went wrong."""
        if not result.problems:
            for endpoint in self._endpoints:
                endpoint.settle()
        self.close()
        steps = result.steps
        for endpoint in self._endpoints:
            steps = _with_provenance(steps, endpoint)
        return self._finish(replace(result, steps=steps, problems=self._problems(result)))

    def _problems(self, result: Result) -> list[GaaiError]:
        """Add the service's reason to the lesson's error, which only says that the connection closed."""
        first = next(iter(result.problems), None)
        place = (first.file, first.line) if first and first.file else (result.lesson.page, None)
        if failures := [each.problem.plain().at(*place) for each in self._endpoints if each.problem]:
            return failures
        if first is None:
            return []
        waits = [
            CannotRun(
                f"the service {each.name} was still answering {each.unfinished} when the lesson failed",
                mend="find out why it hangs; if it is only slow, give the lesson's client a longer timeout",
            ).at(*place)
            for each in self._endpoints
            if each.unfinished
        ]
        return [*waits, *result.problems]


class Services:
    """Gives each lesson its services, which replay its recordings."""

    is_real = False

    @contextmanager
    def of(self, course: Course, lesson: Lesson) -> Iterator[LessonServices]:
        inputs: dict[Input, str] = {}

        def with_inputs(result: Result) -> Result:
            return replace(result, observed=replace(result.observed, inputs=result.observed.inputs | inputs))

        with LessonServices(with_inputs) as services:
            for name in course.settings.services:
                services.add(_playback(course, lesson, name, inputs))
            yield services


def lesson_code(course: Course, lesson: Lesson) -> str:
    """The text of a lesson's cells and of its runner."""
    parts = [cell.source for cell in lesson.cells]
    if lesson.runner_file:
        with suppress(Mistake):  # the run itself tells of a runner that can't be read
            parts.append(read_text(course.root / lesson.runner_file))
    return "\n".join(parts)


def _playback(course: Course, lesson: Lesson, name: str, inputs: dict[Input, str]) -> "Endpoint":
    """Once it is asked, the recording and the files of its program join the lesson's `inputs`."""
    from gaai.engine.running.service_programs import edits_since
    from gaai.services import store
    from gaai.services.exchanges import ServiceRecording
    from gaai.services.playback import Playback

    file, mend = f"{store.FOLDER}/{name}/{lesson.id}.json", lesson.command("record")

    def note_inputs(*files: str) -> None:
        for used in (Input("content", str(course.root / each)) for each in files):
            inputs[used] = used.fingerprint()

    def read() -> ServiceRecording:
        note_inputs(file)
        if not (course.root / file).is_file():
            raise CannotRun(f"there is no recording of {name} at {file}", mend=mend)
        recording = store.load(course.root / file, ServiceRecording, file)
        if recording.program:
            note_inputs(*recording.program.files)
            if edits := ", ".join(edits_since(recording.program, course, name)):
                message = f"the service {name} was edited after {file} was recorded: {edits}"
                raise CannotRun(message, mend=mend)
        return recording

    service, gate = course.settings.services[name], privacy_of(course).secrets
    return Playback(name, service, gate, lesson_code(course, lesson), read, file, mend)


def _masks(name: str, address: str) -> list[Mask]:
    """The bare number is masked only where it is called a port: elsewhere it may be any other number."""
    port = address.rpartition(":")[2]
    return [
        Mask(pattern=rf"{re.escape(address)}/(?=https?://)", replace=""),
        Mask(pattern=rf"(127\.0\.0\.1|localhost)(:|%3A){port}(?!\d)", replace=name),
        Mask(pattern=rf"((?i:port)\W{{1,4}}|127\.0\.0\.1\W{{1,4}}){port}(?!\d)", replace=r"\1<port>"),
    ]


def _with_provenance(steps: list[StepResult], endpoint: "Endpoint") -> list[StepResult]:
    """Mark the steps that sent a request. What was asked before the first step may show in any."""
    if not endpoint.provenance:
        return steps
    replayed = Replayed(historical=False, **endpoint.provenance)
    starts = [step.started for step in steps]
    senders = {bisect(starts, at) for at in endpoint.times}
    return [
        replace(step, replays=tuple(dict.fromkeys((*step.replays, replayed))))
        if senders & {0, number}
        else step
        for number, step in enumerate(steps, 1)
    ]
