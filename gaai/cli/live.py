"""Running lessons against the real thing, in place of their recordings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaai.console import HAS_GA
from gaai.errors import GaaiError, Mistake

if TYPE_CHECKING:
    from gaai.engine import Course

app = typer.Typer()
Live = Annotated[bool, typer.Option("--live", help="Call the real services, and not their recordings.")]


@contextmanager
def run_options(
    course: "Course", live: bool, command: str | None, url: str | None, problems: list[GaaiError]
) -> Iterator[dict[str, Any]]:
    """Yield what `run_lessons` needs for these flags. Afterwards, add what the run found to `problems`."""
    if command is None and url is None:
        yield {}
        return
    if not HAS_GA:
        raise Mistake("this gaai probes no hosts", mend="leave out --host-command and --url")
    from gaai.ga.commands.hosts import live_hosts

    with live_hosts(course, command, url) as address:
        yield {"live": address}
