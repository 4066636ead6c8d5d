"""Which pages and lessons of a served site a changed file makes stale."""

import os
from collections.abc import Iterable
from pathlib import Path

from gaai.engine import Course, Lesson
from gaai.engine.checking.expected import FOLDER as EXPECTED
from gaai.engine.source.lessons import FOLDER as LESSONS
from gaai.engine.source.readers.table import is_markdown, may_be_page
from gaai.engine.source.translations import read_translation
from gaai.errors import GaaiError
from gaai.files import shown_path
from gaai.runtime.outputs.views import VIEWS
from gaai.site.preview.refresh import FinishedSite
from gaai.site.setup import is_media
from gaai.upstream import lock

EVERYTHING = ""  # in place of a path, for a change that the server has seen under `watch:`
SETTINGS_ENDINGS = (".yml", ".yaml", lock.NAME)


class Changes:
    """Marks in the site what a batch of paths makes stale, and gives the course its saved lessons."""

    def __init__(self, site: FinishedSite, course: Course, paths: Iterable[str]) -> None:
        self._site, self._course = site, course
        self.pages: set[str] = set()  # by their addresses
        self.saved_lessons: list[Lesson] = []
        self.accepted_lessons: list[Lesson] = []  # whose expected files have changed
        self.has_copied = False
        for path in paths:
            self._add(path)

    def _add(self, path: str) -> None:
        site, name = self._site, shown_path(path, self._course.root)
        self.pages.update(site.file_users.get(path, ()))
        for page in [each.page for each in self._course.lessons.values() if name in each.included]:
            self._read_again(page)
        if name in site.addresses and os.path.isfile(path):
            self.pages |= site.addresses[name]
            self._read_again(name)
        elif name.startswith(f"{EXPECTED}/") and (lesson := self._lesson_of_expected(name)):
            self.accepted_lessons.append(lesson)
        elif path in site.static and os.path.isfile(path):
            site.copy_again(path)
            self.has_copied = True
        elif self._affects_whole_site(path, name):
            site.needs_whole_build = True

    def _read_again(self, page: str) -> None:
        site, course, before = self._site, self._course, self._course.by_page.get(page)
        try:
            translation = read_translation(
                course.root, course.root / page, course.docs, course.default_language
            )
            site.needs_whole_build |= translation != course.translations.get(page)
            lesson = None if translation else course.read_again(page)
        except GaaiError:
            lesson, site.needs_whole_build = None, True
        has_new_id = (lesson and lesson.id) != (before and before.id)
        if has_new_id or any(each.file == page for each in course.problems):
            site.needs_whole_build = True
        elif lesson:
            course.update(lesson)
            self.saved_lessons.append(lesson)

    def _lesson_of_expected(self, name: str) -> Lesson | None:
        first = name.split("/")[1]
        return self._course.lessons.get(first) or self._course.lessons.get(os.path.splitext(first)[0])

    def _affects_whole_site(self, path: str, name: str) -> bool:
        """Whether the set-up, the secrets, the navigation or a page's links may depend on a file."""
        site, course, theme = self._site, self._course, self._site.config.theme.custom_dir
        if path == EVERYTHING or path in site.static or name in site.sought or name in site.addresses:
            return True
        if path.endswith(".py") and not Path(path).is_relative_to(course.docs):
            runners = (lesson.runner_file for lesson in course.lessons.values())
            return bool(course.problems) or (not os.path.exists(path) and Path(path) in runners)
        is_notebook = may_be_page(name) and not is_markdown(name)
        if is_notebook or name.endswith(SETTINGS_ENDINGS) or name.startswith(".env"):
            return True
        folders = [course.root / VIEWS, course.root / EXPECTED, *([Path(theme)] if theme else [])]
        if os.path.exists(path):  # or else it was an editor's temporary file
            folders.append(course.docs)
            if os.path.isdir(path) or is_markdown(path) or is_media(Path(path)):
                folders.append(course.root / LESSONS)
        is_hidden = "/." in f"/{name}"
        return not is_hidden and any(map(Path(path).is_relative_to, folders))
