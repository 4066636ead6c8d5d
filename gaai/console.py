"""What the commands share: printing, the progress display and their common options."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaai.errors import printable

if TYPE_CHECKING:
    from gaai.engine import Result
    from gaai.engine.running.runs import Progress

Ids = Annotated[list[str] | None, typer.Argument(help="Lesson ids; all by default.", show_default=False)]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Lessons at once; one a core by default.")
]
ConfigFile = Annotated[
    Path | None,
    typer.Option(
        "--config-file", "-f", metavar="FILE", exists=True, dir_okay=False, help="In place of mkdocs.yml."
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on a warning too.")]
HAS_GA = find_spec("gaai.ga") is not None
HostCommand = Annotated[
    str | None,
    typer.Option(
        metavar="CMD", hidden=not HAS_GA, help="Start a host with this command, once for each scenario."
    ),
]
Url = Annotated[
    str | None,
    typer.Option(
        "--url",
        metavar="URL",
        hidden=not HAS_GA,
        help="Ask the host that runs there, without log or steering.",
    ),
]


def say(text: str) -> None:
    """Print a line of a command's report."""
    print(printable(text), flush=True)


def note(text: str) -> None:
    """Print beside the report, where a redirected output won't catch it."""
    print(printable(text), file=sys.stderr, flush=True)


def count(number: int, noun: str) -> str:
    """As in "1 lesson" and "2 lessons"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


@contextmanager
def lesson_progress(total: int) -> Iterator["Progress"]:
    """A bar on a terminal; in a log, a line for each tenth of the lessons that had to run."""
    if not sys.stderr.isatty():
        done: list[str] = []

        def log(result: "Result") -> None:
            done.append(result.lesson.id)
            if total > 1 and not result.cached and len(done) % max(1, total // 10) == 0:
                note(f"[{len(done)}/{total}] {result.lesson.id}")

        yield log
        return
    from rich import console, progress

    name = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn(), name
    screen = console.Console(stderr=True)
    with progress.Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("lessons", total=total)
        yield lambda result: bar.update(task, advance=1, description=printable(result.lesson.id))
