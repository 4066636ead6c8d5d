"""Running lessons against the real thing: `gaai record`, and the options of `run` and `check`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaai.console import HAS_GA, ConfigFile, HostCommand, Ids, Url, note
from gaai.errors import GaaiError, Mistake, raise_any
from gaai.files import exclusive

if TYPE_CHECKING:
    from gaai.engine import Course

app = typer.Typer()
Real = Annotated[bool, typer.Option("--live", help="Call the real services, and not their recordings.")]


@app.command(rich_help_panel="Lessons")
def record(
    ids: Ids = None,
    host_command: HostCommand = None,
    url: Url = None,
    from_captures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", hidden=not HAS_GA, help="Take a host's replies from raw captures."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write here, not into recordings/.")] = None,
    allow_errors: Annotated[
        bool,
        typer.Option("--allow-errors", help="Replace a recording even with rate limits or server errors."),
    ] = False,
    config_file: ConfigFile = None,
) -> None:
    """Run lessons against the real services, and write what they ask into recordings/."""
    from gaai.engine import load_course, run_lessons
    from gaai.engine.running.real_services import RealServices
    from gaai.services.store import FOLDER

    course = load_course(Path.cwd(), config_file=config_file)
    lessons, folder = [each for each in course.select(ids) if not each.frozen], out or course.root / FOLDER
    with_hosts = _wants_hosts(course, host_command, url, from_captures)
    if folder.exists() and not folder.is_dir():
        raise Mistake("this is a file", file=folder, mend="give --out a folder")
    # A page that can't be read may be a lesson, whose exchanges a full recording would drop.
    raise_any([] if ids else course.problems)
    services = RealServices(course, folder) if course.settings.services else None
    lock = course.scratch() / "record.lock"

    def run(address: str | None = None) -> list[GaaiError]:
        problems: list[GaaiError] = []
        for result in run_lessons(course, lessons, real_hosts=address, services=services):
            problems += result.problems
            # A step that was skipped would be missing from the recording.
            if with_hosts or (services and services.are_used_by(result.lesson.id)):
                problems += result.skipped
        if services:
            problems += services.refusals(allow_errors=allow_errors)
        return problems

    if with_hosts:
        from gaai.ga.commands.hosts import recorder

        recorder(course, len(lessons), host_command, url, from_captures, folder, lock).record(
            run, allow_errors=allow_errors
        )
    else:
        raise_any(run())
    if services:
        with exclusive(lock):
            services.write([lesson.id for lesson in lessons], note)
        if not services.heard:
            note("Nothing to record: no lesson asked a service.")


@contextmanager
def run_options(
    course: "Course", real: bool, command: str | None, url: str | None, problems: list[GaaiError]
) -> Iterator[dict[str, Any]]:
    """Yield what `run_lessons` needs for these flags. Afterwards, add what the run found to `problems`."""
    options: dict[str, Any] = {}
    if real and course.settings.services:
        from gaai.engine.running.real_services import RealServices

        options["services"] = RealServices(course)
    with ExitStack() as stack:
        if (real or command is not None or url is not None) and _wants_hosts(course, command, url):
            from gaai.ga.commands.hosts import real_hosts

            options["real_hosts"] = stack.enter_context(real_hosts(course, command, url))
        yield options
    if "services" in options:
        known = set(map(str, problems))
        problems += [change for change in options["services"].changes() if str(change) not in known]


def _wants_hosts(course: "Course", *flags: object) -> bool:
    """Whether the command is about a chatbot's hosts, and not about services alone."""
    if any(flag is not None for flag in flags):
        if not HAS_GA:
            raise Mistake("this gaai probes no hosts", mend="leave out the option, and declare a service")
        return True
    if course.settings.services:
        return False
    if HAS_GA and "hosts" in course.settings.values:
        return True
    raise Mistake(
        "this course has no services", file=course.config_file.name, mend="add services: to the gaai plugin"
    )
