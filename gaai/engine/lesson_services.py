"""The services of one run of one lesson."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from gaai.engine.course import Course
from gaai.engine.lessons import Lesson
from gaai.engine.results import Result
from gaai.engine.settings import Mask


@dataclass
class LessonServices:
    """The address of each service, and the masks that keep those out of the lesson's output."""

    addresses: dict[str, str] = field(default_factory=dict)
    masks: list[Mask] = field(default_factory=list)

    def amend(self, result: Result) -> Result:
        """Add what the services know: the recordings that were read, and what went wrong."""
        return result


class Services:
    """Gives each lesson its services."""

    is_live = False

    @contextmanager
    def of(self, course: Course, lesson: Lesson) -> Iterator[LessonServices]:
        yield LessonServices()
