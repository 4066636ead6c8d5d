"""gaai run, check and accept."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaai.cli import github
from gaai.cli.record import Real, run_options
from gaai.console import ConfigFile, HostCommand, Ids, Jobs, Strict, Url, count, lesson_progress, note, say
from gaai.errors import CannotRun, GaaiError, Mistake, choose_from, flatten, gathering, raise_any
from gaai.files import exclusive, shown_path, write_if_changed

if TYPE_CHECKING:
    from gaai.engine import Course

app = typer.Typer()
_PLACE = re.compile(r"(.+\.(?:md|markdown))(?::(\d+))?")


@app.command(rich_help_panel="Lessons")
def run(
    lesson: Annotated[str, typer.Argument(metavar="ID", help="The lesson's id.")],
    step: Annotated[str | None, typer.Option(metavar="NAME", help="Print this step's output alone.")] = None,
    host_command: HostCommand = None,
    url: Url = None,
    real: Real = False,
    config_file: ConfigFile = None,
) -> None:
    """Run a lesson and print its output, as expected/ID.txt would hold it."""
    from gaai.engine import load_course, run_lessons
    from gaai.engine.checking.transcript import write_transcript

    course = load_course(Path.cwd(), config_file=config_file)
    lessons = course.select([lesson])
    changes: list[GaaiError] = []
    with run_options(course, real, host_command, url, changes) as options:
        (result,) = run_lessons(course, lessons, until=step, **options)
    for text in [*result.notes, *map(str, changes)]:
        note(text)
    texts = {each.name: each.output.text for each in result.steps}
    if step is None or result.blocked:
        raise_any([*result.problems, *result.skipped])
        text = write_transcript(texts)
    else:
        skipped = [each.skipped for each in result.steps if each.skipped and each.name == step]
        raise_any([*result.problems, *skipped])
        if step not in texts:
            mend = choose_from(step, texts)
            raise Mistake(f"the lesson has no step {step}", file=result.lesson.page, mend=mend)
        text = texts[step]
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


@app.command(rich_help_panel="Lessons")
def check(
    ids: Ids = None,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Pass although steps were skipped.")
    ] = False,
    require_citations: Annotated[
        bool, typer.Option("--require-citations", help="Fail if a cited file is absent.")
    ] = False,
    repeat: Annotated[int, typer.Option(min=1, metavar="N", help="Run N times, and name what varies.")] = 1,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Check the I-th of N shares of the lessons.")
    ] = "1/1",
    jobs: Jobs = None,
    host_command: HostCommand = None,
    url: Url = None,
    real: Real = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the problems as a page, with pictures.")
    ] = None,
    browser: Annotated[
        bool, typer.Option("--browser", help="Also run live cells and exercises under Pyodide, in Node.")
    ] = False,
    mutants: Annotated[
        bool, typer.Option("--mutants", help="Also list wrong solutions that an exercise's check accepts.")
    ] = False,
    strict: Strict = False,
    config_file: ConfigFile = None,
) -> None:
    """Run lessons afresh, and compare them with expected/."""
    from gaai.engine import load_course, run_lessons, skips
    from gaai.engine.checking.flakiness import compare_repeats
    from gaai.engine.publication import Publication
    from gaai.render.html import report_page
    from gaai.site.commands import check_pages

    if browser and (real or host_command is not None or url is not None):
        raise Mistake("a browser has no real service or host", mend="run `gaai check --browser` on its own")
    index, shares = _shard(shard)
    root = Path.cwd()
    changes: list[GaaiError] = []
    try:
        course = load_course(root, config_file=config_file)
        root, lessons = course.root, course.select(ids)[index - 1 :: shares]
        rounds = []
        with lesson_progress(len(lessons) * repeat) as progress:
            for _ in range(repeat):
                with run_options(course, real, host_command, url, changes) as options:
                    options = {**options, "jobs": jobs, "confirm": repeat == 1}
                    rounds.append(run_lessons(course, lessons, progress=progress, **options))
        judged = {runs[0].lesson.id: compare_repeats(course, runs) for runs in zip(*rounds, strict=True)}
        publication = Publication(course, lessons, lambda each: judged[each.id], whole=not ids and index == 1)
        publication.is_strict = strict
        check_pages(publication)
    except GaaiError as error:
        github.report(flatten(error), "The course could not be checked.", root)
        raise
    problems = [*publication.problems, *publication.outdated, *changes]
    if not allow_missing:
        problems += [problem for result in publication.results for problem in skips.as_problems(result)]
    if require_citations and publication.unverified:
        citations = count(publication.unverified, "citation")
        problems.append(CannotRun(f"{citations} could not be verified", mend="gaai fetch"))
    also, ran = "", [result for result in publication.results if not result.frozen]
    sound = [each for each in ran if not judged[each.lesson.id].problems]
    if mutants:
        from gaai.cli.mutants import advise

        advise(course, [each.lesson for each in sound], jobs)
    if browser:
        from gaai.site.live.check import check_in_browser

        total, found = check_in_browser(course, sound, jobs)
        problems += found
        also = f", and {total} under Pyodide"
    for notice in publication.notices():
        say(notice)
    steps = sum(not step.skipped for result in publication.results for step in result.steps)
    outcome = count(len(problems), "problem") if problems else "all match expected/"
    verdict = f"Checked {count(len(ran), 'lesson')}, {count(steps, 'step')}{also}: {outcome}."
    if frozen := len(lessons) - len(ran):
        verdict += f" Not verified: {count(frozen, 'frozen lesson')}."
    say(verdict)
    github.report(problems, verdict, root)
    if report:
        write_if_changed(report, report_page(root, verdict, problems))
    raise_any(problems)


@app.command(rich_help_panel="Lessons")
def accept(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            help="Lesson ids; all by default. Or an outdated translation's file, or a citation's PAGE:LINE.",
            show_default=False,
        ),
    ] = None,
    jobs: Jobs = None,
    repeat: Annotated[
        int, typer.Option(min=1, metavar="N", help="Run N times, and note which steps vary.")
    ] = 1,
    config_file: ConfigFile = None,
) -> None:
    """Run lessons afresh, and write their outputs into expected/. Or accept a page that is in doubt."""
    from gaai.engine import load_course, run_lessons
    from gaai.engine.checking.accepting import accept_outputs
    from gaai.engine.source import translations

    course = load_course(Path.cwd(), config_file=config_file)
    places = [name for name in names or () if name not in course.lessons and _PLACE.fullmatch(name)]
    ids = [name for name in names or () if name not in places]
    lessons = course.select(ids)
    if places:
        with exclusive(course.scratch() / "write.lock"):
            for place in places:
                _accept_place(course, place)
        if not ids:
            return
    problems, pages = [] if ids else list(course.problems), [lesson.page for lesson in lessons]
    for lesson in (each for each in lessons if each.frozen):
        say(f"{lesson.id}: frozen, and so not run; `{lesson.command('accept')}` runs it")
    lessons = [lesson for lesson in lessons if not lesson.frozen]
    with lesson_progress(len(lessons) * repeat) as progress:
        rounds = [
            run_lessons(course, lessons, jobs=jobs, progress=progress, confirm=repeat == 1)
            for _ in range(repeat)
        ]
    with exclusive(course.scratch() / "write.lock"):
        # Another command may have come between.
        now = load_course(course.root, config_file=course.config_file)
        for result in rounds[0]:
            for text in result.notes:
                note(text)
        for line in accept_outputs(now, rounds, problems, whole=not ids):
            say(line)
        with gathering(problems):
            chosen = [each for each in now.translations.values() if not ids or each.original in pages]
            known = None if ids or now.problems else now.translations
            for line in translations.accept(course.root, chosen, known, problems):
                say(line)
    raise_any(problems)


def _accept_place(course: "Course", place: str) -> None:
    """Take a person's word for a page, or for the citations at one of its lines."""
    from gaai.engine import doubts
    from gaai.engine.source import translations

    name, line = _PLACE.findall(place)[0]
    path = Path(name).absolute() if Path(name).is_file() else course.root / name
    page = shown_path(path.parent.resolve() / path.name, course.root)
    problems: list[GaaiError] = []
    anchors = doubts.accept(course.root, page, int(line) if line else None)
    told = [f"{page}: accepted what it says of {anchor} as that is now" for anchor in anchors]
    if page in course.translations and not line:
        told += translations.accept(course.root, [course.translations[page]], None, problems, named=[page])
    for text in told:
        say(text)
    raise_any(problems)
    if not told:
        mend = "name a place as `gaai check` gives it, or a lesson by its id"
        raise Mistake(f"nothing is in doubt at {place}", mend=mend)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        mend = "write I/N with I from 1 to N, as in --shard 2/4"
        raise Mistake(f"--shard {text} names no share", mend=mend)
    return int(found[1]), int(found[2])
