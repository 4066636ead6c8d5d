"""A course's folder: its settings, its lessons and its pin."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gaai.engine.lessons import FOLDER, Lesson, find_pages, read_lesson
from gaai.engine.settings import FILE, Settings, Upstream, read_settings
from gaai.errors import GaaiError, Mistake, choose_from, gathering, raise_any
from gaai.files import write_if_changed
from gaai.upstream import lock
from gaai.upstream.checkout import Checkout


@dataclass(frozen=True)
class Course:
    """`problems` are those of pages that could not be read; the other lessons work without them."""

    root: Path
    settings: Settings
    pages: list[Path]
    lessons: dict[str, Lesson]
    problems: list[GaaiError]

    def select(self, ids: Sequence[str] | None = None) -> list[Lesson]:
        """The lessons with these ids, or all."""
        unknown = [
            Mistake(
                f"no page in {FOLDER}/ has a runner and the id {name!r}", mend=choose_from(name, self.lessons)
            )
            for name in ids or ()
            if name not in self.lessons
        ]
        raise_any(unknown and [*self.problems, *unknown])
        return [self.lessons[name] for name in dict.fromkeys(ids or self.lessons)]

    @property
    def upstream(self) -> Upstream:
        """The pin, for what can't do without one."""
        if self.settings.upstream is None:
            mend = "add upstream: with repository: and commit: to the gaai plugin"
            raise Mistake("this course pins no repository", file=FILE, mend=mend)
        return self.settings.upstream

    @property
    def checkout_folder(self) -> Path:
        """Where the pinned files are looked for."""
        named = os.environ.get("GAAI_CHECKOUT")
        return Path(named).resolve() if named else self.root / self.upstream.checkout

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
            message = f"this locks {locked.commit[:12]}, but {FILE} pins {commit[:12]}"
            raise Mistake(message, file=lock.NAME, mend="gaai pin")
        return Checkout(self.checkout_folder, locked)

    def scratch(self, name: str = "") -> Path:
        """A folder for what gaai can always make again."""
        write_if_changed(self.root / ".gaai/.gitignore", "*\n")
        (folder := self.root / ".gaai" / name).mkdir(exist_ok=True)
        return folder

    def _located(self, address: str) -> str:
        local = ":" not in address or Path(address).is_absolute()
        return str((self.root / address).resolve()) if local else address


def load_course(folder: Path, *, any_revision: bool = False) -> Course:
    """Read the course that this folder is, or lies in."""
    folder = folder.resolve()
    root = next((each for each in (folder, *folder.parents) if (each / FILE).is_file()), None)
    if root is None:
        raise Mistake(
            f"there is no {FILE} here", mend="go to a course's folder, or make one with `gaai new DIR`"
        )
    settings, pages = read_settings(root, any_revision=any_revision), find_pages(root)
    lessons: dict[str, Lesson] = {}
    problems: list[GaaiError] = []
    for page in pages:
        with gathering(problems):
            lesson = read_lesson(root, page)
            # Folded, since some file systems would give two such ids one expected file.
            if lesson and (twin := lessons.setdefault(lesson.id.casefold(), lesson)) is not lesson:
                message = f"the id {lesson.id!r} is also that of {twin.page}"
                raise Mistake(message, file=lesson.page, line=1, mend="give one of them another id:")
    return Course(root, settings, pages, {lesson.id: lesson for lesson in lessons.values()}, problems)
