"""Writing the outputs of a course's runs into expected/."""

from collections.abc import Iterator, Sequence

from gaai.engine.checking import expected
from gaai.engine.checking.flakiness import flaky, may_draw, varying_steps
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.results import Result
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.errors import CannotRun, GaaiError, gathering, raise_any
from gaai.files import read_text, shown_path, write_if_changed

_IGNORE_FILE = f"{expected.FOLDER}/.gitignore"
# The list ignores itself, since the names of private lessons are private too.
_IGNORE_HEADER = "# Written by `gaai accept`.\n/.gitignore\n"


def accept_outputs(
    course: Course, rounds: Sequence[Sequence[Result]], problems: list[GaaiError], *, whole: bool
) -> Iterator[str]:
    """Accept each lesson that ran to its end in every round, and tell what was done.

    If the rounds cover the `whole` course, also remove the files of lessons that are gone.
    """
    orphans = expected.orphans(course)
    for runs in zip(*rounds, strict=True):
        result, name, told = runs[0], runs[0].lesson.id, list[str]()
        with gathering(problems):
            for each in runs:
                raise_any([*each.problems, *each.skipped])
            _refuse_if_outdated(result, course)
            varying = varying_steps(runs) if len(runs) > 1 else None
            is_private = _ignore_like_page(course, result.lesson)
            changed = expected.accept(course.root, result, varying, orphans, told.append)
            yield from told
            if varying and may_draw(result.lesson):
                seeding = "write `seed: 0` under the gaai plugin, and run this again"
                yield f"{name}: to have random numbers compared, {seeding}"
            if result.repeats:
                noted, runs = expected.read_expected(course.root, name).varying, (result, *result.repeats)
                yield from (str(each) for each in flaky(runs, varying_steps(runs)) if each.step not in noted)
            if is_private and changed:
                adding = "if anyone may read them, add them with `git add --force`"
                yield f"{name}: git ignores its page, so {_IGNORE_FILE} lists its outputs; {adding}"
    for orphan in orphans if whole else []:
        expected.remove(orphan)
        yield f"{shown_path(orphan, course.root)}: removed, since it has no lesson"


def _refuse_if_outdated(result: Result, course: Course) -> None:
    """Refuse a result whose code was edited while it ran: a later one may have been accepted meanwhile."""
    lesson, now = result.lesson, course.lessons.get(result.lesson.id)
    is_edited = any(
        each.kind == "content"
        and each.path.endswith(".py")
        and each.path not in result.observed.written
        and was != "FileNotFoundError"  # one of its commands has written it
        and each.fingerprint() != was
        for each, was in result.observed.inputs.items()
    )
    if is_edited or now is None or (now.cells, now.options) != (lesson.cells, lesson.options):
        mend = f"`{lesson.command('accept')}` again"
        raise CannotRun("this lesson was edited while it ran", file=lesson.page, line=1, mend=mend)


def _ignore_like_page(course: Course, lesson: Lesson) -> bool:
    """Have git ignore a lesson's files in expected/ just if it ignores its page. Return whether it does."""
    file, name = course.root / _IGNORE_FILE, lesson.id.replace("[", r"\[")
    entry = f"\n# git ignores the page of {lesson.id}.\n/{name}.txt\n/{name}.json\n/{name}/\n"
    text = read_text(file, _IGNORE_FILE) if file.is_file() else _IGNORE_HEADER
    is_private = privacy_of(course).is_ignored(course.root / lesson.page)
    if is_private and entry not in text:
        write_if_changed(file, text + entry)
    elif not is_private and text == _IGNORE_HEADER + entry:
        file.unlink()
    elif not is_private and entry in text:
        write_if_changed(file, text.replace(entry, ""))
    return is_private
