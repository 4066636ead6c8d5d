"""`pytest --gaai`: each lesson is a test. Every pytest loads this module, so it imports gaai's late."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from gaai.errors import GaaiError, Problems
from gaai.files import shown_path
from gaai.github_log import for_log

if TYPE_CHECKING:
    from gaai.engine import Course


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--gaai", action="store_true", help="Run each lesson of the course, and compare it with expected/."
    )


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    """`testpaths` names the folders of tests, and would leave the lessons out."""
    if config.getoption("gaai") and config.args_source is pytest.Config.ArgsSource.TESTPATHS:
        course = _course_of(config.invocation_params.dir)
        searched = [Path(each).resolve() for each in config.args]
        for page in sorted(course.root / each for each in _pages(course)):
            if page.is_file() and not any(map(page.is_relative_to, searched)):
                config.args.append(str(page))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if parent.config.getoption("gaai"):
        from gaai.engine.source.config import NAMES
        from gaai.engine.source.readers.table import may_be_page

        configurations = (folder / name for folder in file_path.parents for name in NAMES)
        if may_be_page(file_path.name) and any(each.is_file() for each in configurations):
            return LessonPage.from_parent(parent, path=file_path)
    return None


class LessonPage(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        course = _course_of(self.path.parent)
        page = shown_path(self.path.resolve(), course.root)
        if page in _pages(course):
            name = course.by_page[page].id if page in course.by_page else self.path.stem
            yield LessonTest.from_parent(self, name=name, course=course, page=page)


class LessonTest(pytest.Item):
    def __init__(self, *, course: "Course", page: str, **options: Any) -> None:
        super().__init__(**options)
        self._course, self._page = course, page

    def runtest(self) -> None:
        from gaai.engine import run_lessons
        from gaai.engine.checking.flakiness import compare_repeats

        course = self._course
        if (lesson := course.by_page.get(self._page)) is None:
            raise Problems(problem for problem in course.problems if problem.file == self._page)
        comparison = compare_repeats(course, run_lessons(course, [lesson], confirm=True))
        if comparison.problems:
            raise Problems(comparison.problems)
        if skipped := comparison.result.skipped:
            pytest.skip(for_log(skipped[0].headline))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, GaaiError):
            return for_log(str(excinfo.value))
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"lesson {self.name}"


def _pages(course: "Course") -> set[str]:
    """Those of its lessons, and those that can't be read."""
    return {*course.by_page, *(problem.file for problem in course.problems if problem.file)}


def _course_of(folder: Path) -> "Course":
    from gaai.engine.source.config import find_config

    try:
        return _loaded(find_config(folder.resolve()))
    except GaaiError as error:
        raise pytest.UsageError(str(error)) from None


@cache
def _loaded(config_file: Path) -> "Course":
    from gaai.engine import load_course

    return load_course(config_file.parent, config_file=config_file)
