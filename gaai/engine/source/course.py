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
from gaai.engine.source.lessons import (
    Lesson,
    find_pages,
    markdown_files,
    natural_order,
    read_lesson,
    visible_files,
)
from gaai.engine.source.readers.markdown import MARKDOWN
from gaai.engine.source.readers.reader import Reader
from gaai.engine.source.readers.table import is_markdown, listed_reader
from gaai.engine.source.selections import selects, unmatched_cells
from gaai.engine.source.settings import Settings, Upstream, plugin_table, settings_of
from gaai.engine.source.translations import Translation, default_language, read_translation
from gaai.errors import GaaiError, Mistake, choose_from, gathering, raise_any
from gaai.files import shown_path, write_if_changed
from gaai.upstream import lock
from gaai.upstream.checkout import Checkout


@dataclass(frozen=True)
class Course:
    """`pages` lie outside `docs`. `problems` are those of pages that could not be read.

    `translations` go by their pages' names. Only a site with mkdocs-static-i18n has a `default_language`.
    """

    root: Path
    settings: Settings
    pages: list[Path]
    lessons: dict[str, Lesson]
    problems: list[GaaiError]
    config_file: Path
    docs: Path
    named_checkout: Path | None = field(default=None, repr=False)
    translations: dict[str, Translation] = field(default_factory=dict)
    default_language: str | None = None
    notebooks: dict[Path, Reader] = field(default_factory=dict)
    plugin: Table = field(default_factory=lambda: Table("", 1), repr=False)

    def select(self, ids: Sequence[str] | None = None) -> list[Lesson]:
        """The lessons with these ids, or all. One that is named runs although it is frozen."""
        unknown = [
            Mistake(
                f"no page with cells or a runner has the id {name!r}", mend=choose_from(name, self.lessons)
            )
            for name in ids or ()
            if name not in self.lessons
        ]
        # A page that can't be read has no id yet, so report its own problem and not an unknown id.
        unread = {Path(problem.file or "").stem for problem in self.problems}
        if unknown:
            raise_any([*self.problems, *([] if set(ids or ()) - self.lessons.keys() <= unread else unknown)])
        named = [replace(self.lessons[name], frozen=False) for name in dict.fromkeys(ids or ())]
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
        path = self.root / page
        return read_lesson(
            self.root, path, self.docs, self.notebooks.get(path, MARKDOWN), self.settings, self.plugin
        )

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

    @property
    def checkout_folder(self) -> Path:
        """Where the pinned files are looked for."""
        return self.named_checkout or self.root / self.upstream.checkout

    @property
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
    config_file = (
        config_file.parent.resolve() / config_file.name if config_file else find_config(folder.resolve())
    )
    root, config = config_file.parent, with_variables(read_config(config_file))
    settings = settings_of(config, any_revision=any_revision)
    docs = (root / str(config.get("docs_dir") or "docs")).resolve()
    problems: list[GaaiError] = []
    notebooks: dict[Path, Reader] = {}
    with gathering(problems):
        notebooks = _notebooks(root, docs, settings, config)
    unlisted = [] if settings.book else find_pages(root)
    pages = dict.fromkeys(path for path in (*unlisted, *notebooks) if not path.is_relative_to(docs))
    inside = dict.fromkeys(
        [
            *(path for path in _pages_in(docs, config) if path.resolve() not in pages),
            *(path for path in notebooks if path.is_relative_to(docs)),
        ]
    )
    lessons: dict[str, Lesson] = {}
    translations: dict[str, Translation] = {}
    language, plugin = default_language(config), plugin_table(config)
    for page in [*sorted(pages, key=natural_order), *sorted(inside, key=natural_order)]:
        with gathering(problems):
            if translation := read_translation(root, page, docs, language):
                translations[translation.page] = translation
                continue
            lesson = read_lesson(root, page, docs, notebooks.get(page, MARKDOWN), settings, plugin)
            # Ignore case, since some file systems would give `A` and `a` one expected file.
            if lesson and (twin := lessons.setdefault(lesson.id.casefold(), lesson)) is not lesson:
                message = f"the id {lesson.id!r} is also that of {twin.page}"
                raise Mistake(
                    message,
                    file=lesson.page,
                    line=1,
                    mend=f"give one of them another id, with {lesson.setting('id', 'NAME')}, or rename it",
                )
    # At once, or a lesson that was meant to be frozen would run first.
    if unmatched := list(_unmatched(settings, plugin, list(lessons.values()), problems)):
        raise_any([*problems, *unmatched])
    named = os.environ.get("GAAI_CHECKOUT")
    by_id = {lesson.id: lesson for lesson in lessons.values()}
    return Course(
        root,
        settings,
        sorted(pages, key=natural_order),
        by_id,
        problems,
        config_file,
        docs,
        Path(named).resolve() if named else None,
        translations,
        language,
        notebooks,
        plugin,
    )


def _unmatched(
    settings: Settings, plugin: Table, lessons: list[Lesson], problems: list[GaaiError]
) -> Iterator[Mistake]:
    """The patterns of `frozen` and `lessons` that select nothing. A page that can't be read may be meant."""
    patterns: list[tuple[str, str | int, str]] = [("lessons", each, each) for each in settings.lessons]
    patterns += [("frozen", number, each) for number, each in enumerate(settings.frozen)]
    for setting, key, pattern in patterns:
        if any(selects(pattern, [each.file], Path(each.file).stem) for each in problems if each.file):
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


def _notebooks(root: Path, docs: Path, settings: Settings, config: Table) -> dict[Path, Reader]:
    found: dict[Path, Reader] = {}
    for number, pattern in enumerate(settings.notebooks):
        paths = [root / name for name in glob.glob(pattern, root_dir=root, recursive=True)]
        paths = [each for path in paths for each in (visible_files(path) if path.is_dir() else [path])]
        by_folder = {path for path in paths if not pattern.endswith(path.suffix)}
        # A page of gaai's own becomes another tool's only if the pattern names it or its suffix.
        own = {
            path for path in by_folder if is_markdown(path.name) and {docs, root / LESSONS} & {*path.parents}
        }
        readers = {
            path: reader
            for path in paths
            if ".." not in path.parts
            and path.is_relative_to(root)
            and path not in own
            and (reader := listed_reader(path, root, by_folder=path in by_folder))
            and not _is_kept_back(path, root, pattern, reader)
        }
        if not readers and pattern.rstrip("/") != LESSONS:  # a new course lists that, for notebooks to come
            file, line = plugin_table(config).locate(["notebooks", number])
            mend = 'write it from the course\'s root, as in "notebooks/*.ipynb"'
            raise Mistake(f"{pattern} matches no notebook in the course", file=file, line=line, mend=mend)
        found |= readers
    site = root / str(config.get("site_dir") or "site")
    return {path: reader for path, reader in found.items() if not path.is_relative_to(site)}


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
