"""Running lessons against their real services: to record them, or to compare them with the recordings."""

import os
import textwrap
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gaai.engine.checking.privacy import privacy_of, refusal
from gaai.engine.results import Result
from gaai.engine.running.lesson_services import LessonServices, Services, lesson_code
from gaai.engine.running.seal import sealed
from gaai.engine.running.service_programs import Snapshot
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.errors import Drift, GaaiError, Mistake
from gaai.files import shown_path, write_if_changed
from gaai.services import store
from gaai.services.comparing import Comparison, replaced
from gaai.services.exchanges import ServiceRecording
from gaai.services.passing import Passing
from gaai.services.real import RealService


class RealServices(Services):
    """Keeps in `heard` what each lesson asked of each service. The recordings lie in `folder`."""

    is_real = True

    def __init__(self, course: Course, folder: Path | None = None) -> None:
        self._course, self._folder = course, folder or course.root / store.FOLDER
        self.heard: dict[tuple[str, str], Passing] = {}
        self._gate = privacy_of(course).secrets
        self._snapshots = {name: Snapshot(course, name) for name in course.settings.services}
        # One lesson at a time uses a service: copies of a program may share a database, and a URL is shared.
        self._turn = threading.Lock()

    @contextmanager
    def of(self, course: Course, lesson: Lesson) -> Iterator[LessonServices]:
        environment = sealed(os.environ, secrets=course.settings.secrets, variables=course.settings.variables)
        code = lesson_code(course, lesson)
        endpoints = [
            Passing(RealService(name, service, course.root, environment), self._gate, code)
            for name, service in course.settings.services.items()
        ]
        with self._turn, LessonServices(partial(self._keep, endpoints)) as services:
            for endpoint in endpoints:
                services.add(endpoint)
            yield services

    def changes(self) -> Iterator[GaaiError]:
        """Where the services no longer do what was recorded."""
        for name, lesson in sorted(self.heard):
            file, mend = self._file(name, lesson), self._course.lessons[lesson].command("record")
            if (compared := self._compared(name, lesson)) is None:
                yield Drift(f"{name} has no recording to compare with", file=file, mend=mend)
            elif changes := store.first_few(compared.changes()):
                date = compared.old.provenance.date
                message = f"the service {name} has changed since it was recorded on {date}"
                mend += "; or, if a field differs in every run, name it under the service's varies:"
                yield Drift(message, file=file, line=1, detail="\n".join(changes), mend=mend)

    def are_used_by(self, lesson: str) -> bool:
        """Whether a lesson has asked a service, now or when it was recorded."""
        names = self._course.settings.services
        return any((name, lesson) in self.heard or self._path(name, lesson).exists() for name in names)

    def refusals(self, *, allow_errors: bool) -> Iterator[GaaiError]:
        """Why nothing may be written: a secret is left, as in a note, or errors replace good replies."""
        for (name, lesson), endpoint in sorted(self.heard.items()):
            file, text = self._file(name, lesson), endpoint.recording().text()
            for found in self._gate.find(text)[:1]:
                yield refusal(found.what, file, found.line_in(text))
            compared = None if allow_errors else self._compared(name, lesson)
            if compared and (failures := compared.failures()):
                yield store.worse(file, failures)

    def write(self, lessons: Collection[str], tell: Callable[[str], None]) -> None:
        """Write the recordings of these lessons, which have run to their ends."""
        comparisons = {key: self._compared(*key) for key in sorted(self.heard)}
        for (name, lesson), compared in comparisons.items():
            new = self.heard[name, lesson].recording()
            new.program = self._snapshots[name].program()
            if compared:
                new = compared.to_store(new)
            verdict = "written" if write_if_changed(self._path(name, lesson), new.text()) else "unchanged"
            size = len(new.exchanges)
            tell(f"{self._file(name, lesson)}: {size:,} exchange{'' if size == 1 else 's'}, {verdict}")
            for change in store.first_few(compared.changes()) if compared else ():
                tell(textwrap.indent(change, "  "))
        whole = not self._course.problems and set(lessons) == set(self._course.lessons)
        for name in self._course.settings.services:
            for path in sorted((self._folder / name).rglob("*.json")):
                lesson = path.relative_to(self._folder / name).as_posix().removesuffix(".json")
                if (name, lesson) not in self.heard and (whole or lesson in lessons):
                    tell(f"{self._file(name, lesson)}: no lesson asks for it, so it may be deleted")

    def _keep(self, endpoints: Sequence[Passing], result: Result) -> Result:
        """Keep what was heard. Where the lesson shows a value that varies, put the recorded one."""
        values: dict[str, str] = {}
        for endpoint in (each for each in endpoints if each.is_used and not each.problem):
            self.heard[endpoint.name, result.lesson.id] = endpoint
            with suppress(Mistake):  # it is reported when the recording is compared or written
                if endpoint.service.varies and (compared := self._compared(endpoint.name, result.lesson.id)):
                    values = compared.recorded_values() | values
        steps = [
            replace(step, output=replace(step.output, text=replaced(step.output.text, values)))
            for step in result.steps
        ]
        return replace(result, steps=steps)

    def _compared(self, name: str, lesson: str) -> Comparison | None:
        """What was heard beside its recording, if there is one."""
        endpoint, path = self.heard[name, lesson], self._path(name, lesson)
        with suppress(store.Damaged):  # recording again is the mend
            if path.exists():
                old = store.load(path, ServiceRecording, self._file(name, lesson))
                return Comparison(old, endpoint.recording(old.version), endpoint.service.varies)
        return None

    def _path(self, name: str, lesson: str) -> Path:
        return self._folder / name / f"{lesson}.json"

    def _file(self, name: str, lesson: str) -> str:
        return shown_path(self._path(name, lesson), self._course.root)
