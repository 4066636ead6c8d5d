"""A course's folder: its settings, its lessons and its pin."""

import atexit
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from gaai.documents import Table
from gaai.engine.source.config import find_config, read_config, with_variables
from gaai.engine.source.lessons import FOLDER as LESSONS
from gaai.engine.source.lessons import Lesson, markdown_files, natural_order, read_lesson, visible_files
from gaai.engine.source.readers.reader import Reader
from gaai.engine.source.readers.table import is_markdown, listed_reader
from gaai.engine.source.selections import selects, unmatched_cells
from gaai.engine.source.settings import Settings, Upstream, plugin_table, settings_of
from gaai.engine.source.translations import Translation, default_language, read_translation
from gaai.errors import GaaiError, Mistake, choose_from, gathering, raise_any
from gaai.files import is_within, shown_path, write_if_changed
from gaai.upstream import lock
from gaai.upstream.checkout import Checkout


@dataclass(frozen=True)
class Course:
    """`pages` lie outside `docs`. `problems` are those of pages that could not be read.

    `translations` go by their pages' names. Only a site with mkdocs-static-i18n has a `default_language`.
    """

    root: Path
    config_file: Path
    docs: Path
    settings: Settings
    plugin: Table = field(repr=False)  # the settings as they are written
    default_language: str | None
    named_checkout: Path | None = field(repr=False)
    pages: list[Path] = field(default_factory=list)
    notebooks: dict[Path, Reader] = field(default_factory=dict)
    lessons: dict[str, Lesson] = field(default_factory=dict)
    translations: dict[str, Translation] = field(default_factory=dict)
    problems: list[GaaiError] = field(default_factory=list)

    def select(self, ids: Sequence[str] | None = None) -> list[Lesson]:
        """The lessons with these ids, or all. One that is named runs although it is frozen."""
        ids = list(dict.fromkeys(ids or ()))
        if unknown := [name for name in ids if name not in self.lessons]:
            problems = list(self.problems)
            # A page that can't be read has no id yet, so report its own problem and not an unknown id.
            unread = {Path(problem.file or "").stem for problem in problems}
            for name in (each for each in unknown if each not in unread):
                message = f"no page with cells or a runner has the id {name!r}"
                problems.append(Mistake(message, mend=choose_from(name, self.lessons)))
            raise_any(problems)
        named = [replace(self.lessons[name], frozen=False) for name in ids]
        return named or list(self.lessons.values())

    @cached_property
    def by_page(self) -> dict[str, Lesson]:
        """Each lesson under its page's name."""
        return {lesson.page: lesson for lesson in self.lessons.values()}

    @cached_property
    def home(self) -> str:
        """The page that opens a book, whatever its name. Any other course has its index."""
        return next((shown_path(path, self.root) for path in self.notebooks if self.settings.book), "")

    def read_again(self, page: str) -> Lesson | None:
        """The lesson that a page holds now."""
        return read_lesson(self, self.root / page)

    def update(self, lesson: Lesson) -> None:
        """Take a new reading of a lesson, and keep all else that is known of the course."""
        self.lessons[lesson.id] = self.by_page[lesson.page] = lesson

    def original(self, page: str) -> str:
        """The page that this one translates, or else itself."""
        return self.translations[page].original if page in self.translations else page

    @property
    def upstream(self) -> Upstream:
        """The pin, for what can't do without one."""
        if self.settings.upstream is None:
            mend = "add upstream: with repository: and commit: to the gaai plugin"
            raise Mistake("this course pins no repository", file=self.config_file.name, mend=mend)
        return self.settings.upstream

    @cached_property
    def checkout_folder(self) -> Path:
        """Where the pinned files are looked for."""
        return self.named_checkout or self.root / self.upstream.checkout

    @cached_property
    def repository(self) -> str:
        """The pinned repository's address, from which links are made."""
        return self._located(self.upstream.repository)

    @property
    def remote(self) -> str:
        """Where to fetch it from."""
        return self._located(os.environ.get(self.upstream.remote_variable) or self.upstream.repository)

    def checkout(self) -> Checkout | None:
        """The pinned files as the lock file lists them, if the course has a pin."""
        if self.settings.upstream is None:
            return None
        commit = self.upstream.commit
        locked = lock.read_lock(self.root) or lock.Lock(commit)
        if locked.commit != commit:
            message = f"this locks {locked.commit[:12]}, but {self.config_file.name} pins {commit[:12]}"
            raise Mistake(message, file=lock.NAME, mend="gaai pin")
        return Checkout(self.checkout_folder, locked)

    def scratch(self, name: str = "") -> Path:
        """A folder for what gaai can always make again. A read-only course gets a temporary one."""
        try:
            write_if_changed(self.root / ".gaai/.gitignore", "*\n")
            base = self.root / ".gaai" if os.access(self.root / ".gaai", os.W_OK) else _temporary_folder()
        except OSError:
            base = _temporary_folder()
        (base / name).mkdir(exist_ok=True)
        return base / name

    def _located(self, address: str) -> str:
        local = ":" not in address or Path(address).is_absolute()
        return str((self.root / address).resolve()) if local else address


def load_course(folder: Path, *, config_file: Path | None = None, any_revision: bool = False) -> Course:
    """Read the course that this folder is or lies in, or the one that `config_file` configures."""
    config_file = config_file or find_config(folder.resolve())
    root = config_file.parent.resolve()
    config_file = root / config_file.name
    config = with_variables(read_config(config_file))
    settings = settings_of(config, any_revision=any_revision)
    docs = (root / str(config.get("docs_dir") or "docs")).resolve()
    named = Path(os.environ["GAAI_CHECKOUT"]).resolve() if os.environ.get("GAAI_CHECKOUT") else None
    course = Course(root, config_file, docs, settings, plugin_table(config), default_language(config), named)
    with gathering(course.problems):
        course.notebooks.update(_notebooks(course, root / str(config.get("site_dir") or "site")))
    found = dict.fromkeys([*([] if settings.book else markdown_files(root / LESSONS)), *course.notebooks])
    outside = {path: None for path in found if not is_within(path, docs)}
    inside = [path for path in _pages_in(docs, config) if path.resolve() not in outside]
    inside += [path for path in course.notebooks if path not in outside]
    course.pages.extend(sorted(outside, key=natural_order))
    _read_pages(course, [*course.pages, *sorted(dict.fromkeys(inside), key=natural_order)])
    # At once, or a lesson that was meant to be frozen would run first.
    if unmatched := list(_unmatched(course)):
        raise_any([*course.problems, *unmatched])
    return course


def _read_pages(course: Course, paths: list[Path]) -> None:
    """Give the course its lessons and translations, and the problems of the other pages."""
    by_id: dict[str, Lesson] = {}  # in one case, since some file systems give `A` and `a` one expected file
    for path in paths:
        with gathering(course.problems):
            if translation := read_translation(course.root, path, course.docs, course.default_language):
                course.translations[translation.page] = translation
            elif lesson := read_lesson(course, path):
                if (twin := by_id.setdefault(lesson.id.casefold(), lesson)) is not lesson:
                    message = f"the id {lesson.id!r} is also that of {twin.page}"
                    mend = f"give one of them another id, with {lesson.setting('id', 'NAME')}, or rename it"
                    raise Mistake(message, file=lesson.page, line=1, mend=mend)
                course.lessons[lesson.id] = lesson


def _unmatched(course: Course) -> Iterator[Mistake]:
    """The patterns of `frozen` and `lessons` that select nothing. A page that can't be read may be meant."""
    settings, plugin, lessons = course.settings, course.plugin, course.lessons.values()
    unread = [each.file for each in course.problems if each.file]
    patterns: list[tuple[str, str | int, str]] = [("lessons", each, each) for each in settings.lessons]
    patterns += [("frozen", number, each) for number, each in enumerate(settings.frozen)]
    for setting, key, pattern in patterns:
        if any(selects(pattern, [file], Path(file).stem) for file in unread):
            continue
        if not (chosen := [lesson for lesson in lessons if pattern in lesson.selected_by]):
            file, line = plugin.locate([setting, key])
            mend = choose_from(pattern, [name for each in lessons for name in (each.page, each.id)])
            yield Mistake(f"{pattern} under {setting}: matches no lesson", file=file, line=line, mend=mend)
        elif setting == "lessons":
            cells = [cell for lesson in chosen for cell in lesson.cells]
            for option, text in unmatched_cells(settings.lessons[pattern], cells):
                file, line = plugin.locate([setting, key, option])
                mend = "give a cell's name or a piece of its code, or true for all cells"
                yield Mistake(f"{text} matches no cell of {pattern}", file=file, line=line, mend=mend)


def _notebooks(course: Course, site: Path) -> dict[Path, Reader]:
    found: dict[Path, Reader] = {}
    for number, pattern in enumerate(course.settings.notebooks):
        readers = dict(_matched(course.root, course.docs, pattern))
        if not readers and pattern.rstrip("/") != LESSONS:  # a new course lists that, for notebooks to come
            file, line = course.plugin.locate(["notebooks", number])
            mend = 'write it from the course\'s root, as in "notebooks/*.ipynb"'
            raise Mistake(f"{pattern} matches no notebook in the course", file=file, line=line, mend=mend)
        found |= readers
    return {path: reader for path, reader in found.items() if not is_within(path, site)}


def _matched(root: Path, docs: Path, pattern: str) -> Iterator[tuple[Path, Reader]]:
    """The files that one pattern of `notebooks` makes pages, with their readers."""
    named = [root / name for name in glob.glob(pattern, root_dir=root, recursive=True)]
    paths = [path for each in named for path in (visible_files(each) if each.is_dir() else [each])]
    own = docs, root / LESSONS
    for path in paths:
        if ".." in path.parts or not is_within(path, root):
            continue
        by_folder = not pattern.endswith(path.suffix)
        # A page of gaai's own becomes another tool's only if the pattern names it or its suffix.
        if by_folder and is_markdown(path.name) and any(is_within(path, each) for each in own):
            continue
        reader = listed_reader(path, root, by_folder=by_folder)
        if reader and not _is_kept_back(path, root, pattern, reader):
            yield path, reader


def _is_kept_back(path: Path, root: Path, pattern: str, reader: Reader) -> bool:
    """Whether the file's own tool wouldn't publish it, and the pattern doesn't spell its name."""
    unspelled = set(glob.escape(shown_path(path, root)).split("/")) - set(pattern.split("/"))
    if reader.partial_prefix and any(part.startswith(reader.partial_prefix) for part in unspelled):
        return True
    return bool(unspelled) and reader.is_draft(path)


def _pages_in(docs: Path, config: Table) -> list[Path]:
    """The pages that MkDocs reads there."""
    from pathspec import GitIgnoreSpec

    excluded = GitIgnoreSpec.from_lines(["/templates/", *str(config.get("exclude_docs") or "").splitlines()])
    return [path for path in markdown_files(docs) if not excluded.match_file(shown_path(path, docs))]


@cache
def _temporary_folder() -> Path:
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="gaai-"), ignore_errors=True)
    return Path(folder)
