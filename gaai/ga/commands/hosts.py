"""`gaai record`, and the options that point `run` and `check` at a live host."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaai.console import HostCommand, Ids, Url, note
from gaai.errors import GaaiError, Mistake, raise_any

if TYPE_CHECKING:
    from gaai.engine import Course
    from gaai.ga.probe.origins import Origin
    from gaai.ga.probe.settings import Hosts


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
    from gaai.engine import load_course, run_lessons
    from gaai.ga.probe.record import Recorder
    from gaai.ga.probe.stored import FOLDER

    course = load_course(Path.cwd())
    lessons, hosts = course.select(ids), _hosts(course)
    origin = _origin(hosts, host_command, url, from_captures)
    own, upstream = course.root / FOLDER, course.settings.upstream
    folder = out or own
    if folder.exists() and not folder.is_dir():
        raise Mistake("this is a file", file=folder, mend="give --out a folder")

    def run(address: str) -> list[GaaiError]:
        results = run_lessons(course, lessons, live=address)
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
    recorder.record(run)


def live_hosts(course: "Course", host_command: str | None, url: str | None) -> AbstractContextManager[str]:
    """The address at which lessons reach the live hosts."""
    from gaai.ga.probe.record import probing

    return probing(hosts := _hosts(course), _origin(hosts, host_command, url), course.root, note)


def _hosts(course: "Course") -> "Hosts":
    from gaai.ga.probe.settings import PLACE, Hosts

    if "hosts" not in course.settings.values:
        raise Mistake("this course names no hosts", file="mkdocs.yml", mend=f"add {PLACE} > scenarios")
    return Hosts.read(course.settings.values["hosts"])


def _origin(hosts: "Hosts", command: str | None, url: str | None, captures: Path | None = None) -> "Origin":
    from gaai.ga.probe.origins import FromCaptures, FromCommand, FromUrl

    if (named := sum(each is not None for each in (command, url, captures))) != 1:
        mend = "give one of --host-command CMD, --url URL and, to record, --from-captures DIR"
        raise Mistake("more than one host is named" if named else "no host is named", mend=mend)
    if command is not None:
        return FromCommand(hosts, command, note)
    return FromCaptures(hosts, captures) if captures else FromUrl(hosts, url or "")
