"""`gaai record`, and the options that point `run` and `check` at a live host."""

import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaai.cli.console import Ids, note
from gaai.errors import GaaiError, Mistake, raise_any

if TYPE_CHECKING:
    from gaai.course import Course
    from gaai.probe.origins import Origin
    from gaai.probe.settings import Hosts

app = typer.Typer()

# Each wait for a host has a limit of its own, and a lesson may ask thousands of times.
LIVE_TIMEOUT = 4 * 3600

HostCommand = Annotated[
    str | None,
    typer.Option(
        "--host-command", metavar="CMD", help="Start a host with this command, once for each scenario."
    ),
]
Url = Annotated[
    str | None,
    typer.Option(
        "--url", metavar="URL", help="Ask the host that runs there. It gives no log and no steering."
    ),
]


@app.command()
def record(
    ids: Ids = None,
    host_command: HostCommand = None,
    url: Url = None,
    from_captures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Take the replies from raw captures of a host.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write here, not into recordings/.")] = None,
) -> None:
    """Run lessons against a host, and write what they ask into recordings/."""
    from gaai.course import load_course, run_lessons
    from gaai.probe.record import Recorder
    from gaai.probe.stored import FOLDER

    course = load_course(Path.cwd())
    lessons, hosts = course.select(ids), _hosts(course)
    origin = _origin(hosts, host_command, url, from_captures)
    own, upstream = course.root / FOLDER, course.settings.upstream
    folder = out or own
    if folder.exists() and not folder.is_dir():
        raise Mistake("this is a file", file=folder, mend="give --out a folder")

    def run(variables: Mapping[str, str]) -> list[GaaiError]:
        results = run_lessons(course, lessons, environment=variables, timeout=LIVE_TIMEOUT)
        return [problem for result in results for problem in (*result.problems, *result.skipped)]

    # A page that can't be read may be a lesson, whose exchanges a full recording would drop.
    raise_any([] if ids else course.problems)
    recorder = Recorder(
        hosts,
        origin,
        upstream.commit if upstream else "",
        folder,
        note,
        partial=len(lessons) < len(course.lessons) or bool(course.problems),
        refuse_lab=folder.resolve() == own.resolve(),
    )
    with _exiting_on_sigterm():
        recorder.record(run)


@contextmanager
def live_hosts(course: "Course", host_command: str | None, url: str | None) -> Iterator[dict[str, str]]:
    """Yield the variables that lead lessons to the live hosts: none, if neither option was given."""
    if host_command is None and url is None:
        yield {}
        return
    from gaai.probe.live import probing

    hosts = _hosts(course)
    with (
        _exiting_on_sigterm(),
        probing(hosts, _origin(hosts, host_command, url), course.root, note) as variables,
    ):
        yield variables


def _hosts(course: "Course") -> "Hosts":
    from gaai.probe.settings import PLACE, Hosts

    if "hosts" not in course.settings.values:
        raise Mistake("this course names no hosts", file="mkdocs.yml", mend=f"add {PLACE} > scenarios")
    return Hosts.read(course.settings.values["hosts"])


def _origin(hosts: "Hosts", command: str | None, url: str | None, captures: Path | None = None) -> "Origin":
    from gaai.probe.origins import FromCaptures, FromCommand, FromUrl

    match command, url, captures:
        case str(), None, None:
            return FromCommand(hosts, command, note)
        case None, str(), None:
            return FromUrl(hosts, url)
        case None, None, Path():
            return FromCaptures(hosts, captures)
        case None, None, None:
            raise Mistake(
                "no host is named", mend="give --host-command CMD, --url URL or --from-captures DIR"
            )
    raise Mistake("more than one host is named", mend="give just one of the options that name a host")


@contextmanager
def _exiting_on_sigterm() -> Iterator[None]:
    """A cancelled CI job then tidies up as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
