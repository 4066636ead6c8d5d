"""One pass over a course: its lessons' results, its citations, and all the problems met on the way."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial

from gaai.engine import doubts, skips
from gaai.engine.checking.drift import Comparison, orphan_drift
from gaai.engine.checking.expected import read_expected
from gaai.engine.checking.flakiness import compare_repeats
from gaai.engine.results import Result, StepResult
from gaai.engine.running.live_files import listed
from gaai.engine.source import translations
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.errors import CannotRun, GaaiError, gathering, with_places
from gaai.upstream.citations import Citation, Citations, permalink
from gaai.upstream.lock import Anchor


class Publication:
    """`judge` gives the comparison of each of `lessons`; the course's other lessons are left out.

    With `whole`, what belongs to no lesson is looked at too: the prose pages and orphaned files.
    """

    def __init__(
        self,
        course: Course,
        lessons: Sequence[Lesson],
        judge: Callable[[Lesson], Comparison],
        *,
        whole: bool = True,
        citations: Citations | None = None,
    ) -> None:
        self.course = course
        self.lessons = {lesson.page: lesson for lesson in lessons}
        self.whole = whole
        self.notes: list[str] = []
        self.cited: list[doubts.Use] = []  # gathered only for a new lock
        self.broke_off = False  # whether some page could not be expanded to its end
        self._judge = judge
        self._outdated: dict[str, bool | None] = {}
        self._paragraphs = cache(partial(doubts.paragraphs_of, course.root))
        if citations:
            self.citations = citations
        self._comparisons: dict[str, Comparison] = {}
        self._page_problems: dict[str, list[GaaiError]] = {}
        self.page_warnings: dict[str, list[GaaiError]] = {}
        self.is_strict = False  # whether warnings are problems

    @classmethod
    def of(cls, course: Course, result: Callable[[Lesson], Result]) -> "Publication":
        """The whole course, with each result compared as it comes."""
        return cls(course, course.select(), lambda lesson: compare_repeats(course, [result(lesson)]))

    def covers(self, page: str) -> bool:
        """Whether a page is part of this pass."""
        page = self.course.original(page)
        return page in self.lessons or (self.whole and page not in self.course.by_page)

    def lesson_of(self, page: str) -> Lesson | None:
        """The lesson whose run a page shows: its own, or its original's."""
        return self.lessons.get(self.course.original(page))

    def comparison(self, lesson: Lesson) -> Comparison:
        """Wait for a lesson's result, and judge it."""
        if lesson.id not in self._comparisons:
            self._comparisons[lesson.id] = self._judge(lesson)
        return self._comparisons[lesson.id]

    def steps_of(self, name: str) -> list[StepResult]:
        """A lesson's steps: the accepted ones, if it is not part of this pass or has failed."""
        (lesson,) = self.course.select([name])
        if lesson.page in self.lessons and not (result := self.comparison(lesson).result).problems:
            return result.steps
        outputs = read_expected(self.course.root, name).outputs
        reason = CannotRun(f"the lesson {name} has not run to its end")
        return [StepResult(step, lesson.page, 1, output, skipped=reason) for step, output in outputs.items()]

    def has_failed(self, page: str) -> bool:
        """Whether a page's lesson could not be read or has not run to its end."""
        if lesson := self.lesson_of(page):
            return bool((result := self.comparison(lesson).result).problems or result.running)
        return bool(self._in_reading(page))

    def _in_reading(self, page: str) -> list[GaaiError]:
        return [each for each in self.course.problems if each.file in (page, self.course.original(page))]

    def renew(self, course: Course, page: str) -> None:
        """Forget what is known of one page, which a preview is about to show again."""
        self.course = course
        self._page_problems.pop(page, None)
        self.page_warnings.pop(page, None)
        self._paragraphs.cache_clear()
        self._outdated.clear()
        self.notes.clear()
        if lesson := course.by_page.get(page):
            self.lessons[page] = lesson
            self._comparisons.pop(lesson.id, None)

    @cached_property
    def citations(self) -> Citations:
        checkout = self.course.upstream and self.course.checkout()
        assert checkout
        return Citations(checkout)

    def cite(self, anchor: Anchor, page: str, line: int | None) -> Citation:
        """Resolve what a page cites at a line. A doubt about it goes among the page's problems."""
        citations = self.citations
        noted = citations.checkout.lock.doubts
        if citations.locking or noted:
            use = doubts.Use(anchor, page, line, self._paragraphs(page))
            if citations.locking:
                self.cited.append(use)
            elif anchor in citations.checkout.lock.citations:
                self.add(page, doubts.problems_of([use], noted))
        return citations.resolve(anchor)

    def permalink(self, path: str, first: int = 0, last: int = 0, *, commit: str | None = None) -> str:
        """The address of lines in the pinned repository; empty if readers can't reach that."""
        return permalink(self.course.repository, commit or self.course.upstream.commit, path, first, last)

    def add(self, page: str, problems: Iterable[GaaiError]) -> None:
        """Note what went wrong in expanding a page."""
        self._page_problems.setdefault(page, []).extend(problems)

    def warn(self, page: str, warnings: Iterable[GaaiError]) -> None:
        """Note what the tool that a page was written for would only warn of."""
        self.page_warnings.setdefault(page, []).extend(warnings)

    @property
    def warnings(self) -> list[GaaiError]:
        """Each message once, with all its places."""
        found = [each for lesson in self.lessons.values() for each in lesson.warnings]
        return with_places([*found, *(each for warnings in self.page_warnings.values() for each in warnings)])

    @property
    def results(self) -> list[Result]:
        return [self.comparison(lesson).result for lesson in self.lessons.values()]

    @property
    def unverified(self) -> int:
        """How many citations were taken from the lock file alone."""
        return len(self.citations.unverified) if "citations" in vars(self) else 0

    @property
    def page_problems(self) -> list[GaaiError]:
        return [problem for problems in self._page_problems.values() for problem in problems]

    @property
    def problems(self) -> list[GaaiError]:
        """Everything that forbids publishing, each once."""
        found = [*self.course.problems, *orphan_drift(self.course)] if self.whole else []
        found += [problem for lesson in self.lessons.values() for problem in self.comparison(lesson).problems]
        found += [problem for each in self._translations for problem in self._faults_of(each.page)]
        found += self.warnings if self.is_strict else []
        return list({str(problem): problem for problem in [*found, *self.page_problems]}.values())

    def problems_of(self, page: str) -> list[GaaiError]:
        """What a page's author should see on it."""
        lesson = self.lesson_of(page)
        own = self.comparison(lesson).problems if lesson else self._in_reading(page)
        return [*own, *self._faults_of(page), *self._page_problems.get(page, [])]

    @property
    def _translations(self) -> list[translations.Translation]:
        return [each for each in self.course.translations.values() if self.covers(each.page)]

    def _faults_of(self, page: str) -> list[GaaiError]:
        """What keeps a translation from being shown."""
        problems: list[GaaiError] = []
        if translation := self.course.translations.get(page):
            with gathering(problems):
                problems += translations.differing_cells(self.course.root, translation)
                translations.read_notes(self.course.root)
        return problems

    def is_outdated(self, page: str) -> bool | None:
        """Whether a translation's original has changed since it was translated; None if it is new."""
        if page not in self._outdated:
            self._outdated[page], translation = False, self.course.translations[page]
            with suppress(GaaiError):  # a file that can't be read is among the problems
                self._outdated[page] = translations.is_outdated(self.course.root, translation)
        return self._outdated[page]

    @property
    def outdated(self) -> list[GaaiError]:
        """These fail a check. They don't forbid publishing, since such a page warns its reader."""
        return [translations.outdated(each) for each in self._translations if self.is_outdated(each.page)]

    def notices(self) -> list[str]:
        """What the author should know even when all is well."""
        notices = [*(note for result in self.results for note in result.notes), *self.notes]
        notices += [] if self.is_strict else [f"warning: {each}" for each in self.warnings]
        for result in self.results:
            if files := result.live_files:
                notices.append(f"{result.lesson.id}: published for its live cells: {listed(files)}")
        for each in self._translations:
            if (is_outdated := self.is_outdated(each.page)) is None:
                notices.append(f"{each.page} is a new translation: `gaai accept` notes what it translates")
            elif is_outdated:
                notices.append(f"{each.page} warns its readers that {each.original} has changed")
        notices += skips.notices(self.results)
        if number := self.unverified:
            notices.append(f"{number} citations could not be verified: `gaai fetch` brings their files")
        return notices
