"""gaai run, check and accept."""

import re
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaai.cli import github
from gaai.console import HAS_GA, HostCommand, Ids, Jobs, Url, count, lesson_progress, note, say
from gaai.errors import CannotRun, GaaiError, Mistake, choose_from, flatten, gathering, raise_any
from gaai.files import exclusive, shown_path

if TYPE_CHECKING:
    from gaai.engine import Course

app = typer.Typer()


@app.command(rich_help_panel="Lessons")
def run(
    lesson: Annotated[str, typer.Argument(metavar="ID", help="The lesson's id.")],
    step: Annotated[str | None, typer.Option(metavar="NAME", help="Print this step's output alone.")] = None,
    host_command: HostCommand = None,
    url: Url = None,
) -> None:
    """Run a lesson and print its output, as expected/ID.txt would hold it."""
    from gaai.engine import load_course, run_lessons
    from gaai.engine.expected import transcript

    course = load_course(Path.cwd())
    lessons = course.select([lesson])
    with _live(course, host_command, url) as live:
        (result,) = run_lessons(course, lessons, live=live, until=step)
    for text in result.notes:
        note(text)
    if step is None or result.blocked:
        raise_any([*result.problems, *result.skipped])
        text = transcript(result)
    else:
        raise_any(
            [*result.problems, *(each.skipped for each in result.steps if each.skipped and each.name == step)]
        )
        if step not in result.outputs:
            raise Mistake(
                f"the runner has no step {step}",
                file=result.lesson.page,
                mend=choose_from(step, result.outputs),
            )
        text = result.outputs[step].text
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
) -> None:
    """Run lessons afresh, and compare them with expected/."""
    from gaai.engine import load_course, run_lessons
    from gaai.engine.flakiness import compare_repeats
    from gaai.engine.publication import Publication
    from gaai.site.commands import expand_pages

    index, shares = _shard(shard)
    root = Path.cwd()
    try:
        course = load_course(root)
        root, lessons = course.root, course.select(ids)[index - 1 :: shares]
        rounds = []
        with lesson_progress(len(lessons) * repeat) as progress:
            for _ in range(repeat):
                with _live(course, host_command, url) as live:
                    rounds.append(run_lessons(course, lessons, progress=progress, live=live, jobs=jobs))
        runs = {results[0].lesson.id: results for results in zip(*rounds, strict=True)}
        whole = not ids and index == 1
        publication = Publication(
            course, lessons, lambda each: compare_repeats(course, runs[each.id]), whole=whole
        )
        expand_pages(publication)
    except GaaiError as error:
        github.report(flatten(error), "The course could not be checked.", root)
        raise
    problems = publication.problems
    if not allow_missing:
        problems += [reason for result in publication.results for reason in dict.fromkeys(result.skipped)]
    if require_citations and publication.unverified:
        problems.append(
            CannotRun(f"{count(publication.unverified, 'citation')} could not be verified", mend="gaai fetch")
        )
    for notice in publication.notices():
        say(notice)
    steps = sum(not step.skipped for result in publication.results for step in result.steps)
    outcome = count(len(problems), "problem") if problems else "all match expected/"
    verdict = f"Checked {count(len(lessons), 'lesson')}, {count(steps, 'step')}: {outcome}."
    say(verdict)
    github.report(problems, verdict, root)
    raise_any(problems)


@app.command(rich_help_panel="Lessons")
def accept(ids: Ids = None, jobs: Jobs = None) -> None:
    """Run lessons afresh, and write their outputs into expected/."""
    from gaai.engine import expected, load_course, run_lessons

    course = load_course(Path.cwd())
    lessons = course.select(ids)
    problems = [] if ids else list(course.problems)
    with lesson_progress(len(lessons)) as progress:
        results = run_lessons(course, lessons, jobs=jobs, progress=progress)
    with exclusive(course.scratch() / "accept.lock"):
        for result in results:
            for text in result.notes:
                note(text)
            with gathering(problems):
                raise_any([*result.problems, *result.skipped])
                changed = expected.accept(course.root, result)
                say(f"{result.lesson.id}: {'accepted' if changed else 'unchanged'}")
        for orphan in [] if ids else expected.orphans(course):
            with gathering(problems):
                expected.remove(orphan)
                say(f"{shown_path(orphan, course.root)}: removed, since it has no lesson")
    raise_any(problems)


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise Mistake(
            f"--shard {text} names no share", mend="write I/N with I from 1 to N, as in --shard 2/4"
        )
    return int(found[1]), int(found[2])


def _live(course: "Course", command: str | None, url: str | None) -> AbstractContextManager[str | None]:
    """The address at which lessons reach live hosts, if either option was given."""
    if command is None and url is None:
        return nullcontext()
    if not HAS_GA:
        raise Mistake("this gaai probes no hosts", mend="leave out --host-command and --url")
    from gaai.ga.commands.hosts import live_hosts

    return live_hosts(course, command, url)
