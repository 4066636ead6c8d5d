"""gaai fetch and pin."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaai.cli.record import Real, run_options
from gaai.console import ConfigFile, count, lesson_progress, note, say
from gaai.errors import Drift, GaaiError, raise_any

if TYPE_CHECKING:
    from gaai.engine.pinning import Pinning
    from gaai.upstream.lock import Place

app = typer.Typer()
_PATIENCE = 5  # seconds


@app.command(rich_help_panel="Studying a repository")
def fetch(
    optional: Annotated[
        bool, typer.Option("--optional", help="Give up within seconds, and succeed, if that can't be done.")
    ] = False,
    config_file: ConfigFile = None,
) -> None:
    """Fetch the locked files of the pinned repository."""
    from gaai.engine import load_course, pinning

    course = load_course(Path.cwd(), config_file=config_file)
    try:
        say(pinning.fetch_locked(course, patience=_PATIENCE if optional else 0))
    except (GaaiError, OSError) as error:
        if not optional:
            raise
        note(f"Going on without a fetch: {error.headline if isinstance(error, GaaiError) else error}.")


@app.command(rich_help_panel="Studying a repository")
def pin(
    commit: Annotated[str | None, typer.Argument(help="Move the pin to this commit, branch or tag.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    real: Real = False,
    config_file: ConfigFile = None,
) -> None:
    """Lock the files that lessons read and the lines that they cite; or move the pin."""
    from gaai.engine import load_course, pinning
    from gaai.site.commands import expand_pages

    course = load_course(Path.cwd(), config_file=config_file, any_revision=True)
    with (
        lesson_progress(len(course.lessons)) as progress,
        run_options(course, real, None, None, []) as options,
    ):
        outcome = pinning.pin(course, commit, expand_pages, dry_run=dry_run, progress=progress, **options)
    lock = outcome.lock
    if outcome.old.commit != lock.commit:
        _report(outcome)
    verb = "Would lock" if dry_run else "Locked"
    folders = f", {count(len(lock.folders), 'folder')}" if lock.folders else ""
    entries = f"{count(len(lock.files), 'file')}{folders} and {count(len(lock.citations), 'citation')}"
    say(f"{verb} {entries} at {lock.commit[:12]}.")
    for line in outcome.notes:
        note(line)
    stale = [
        Drift("was recorded at another commit", file=file, mend="gaai record") for file in outcome.recordings
    ]
    raise_any([*outcome.problems, *outcome.drift, *stale])


def _report(outcome: "Pinning") -> None:
    moved, changed = [], []
    for anchor, was in outcome.old.citations.items():
        now = outcome.lock.citations.get(anchor, was)
        line = f"{anchor}: {_span(was)} → {_span(now)}" if now.first else str(anchor)
        line += f", now in {now.path}" if now.path != was.path else ""
        if now.digest != was.digest:
            changed.append(line + _diff(outcome.diffs.get(anchor)))
        elif now != was:
            moved.append(line)
    sections = {
        "Citations that moved": moved,
        "Citations whose text changed; read what the pages say of them": changed,
        "Citations that vanished or are no longer unique": [str(anchor) for anchor in outcome.vanished],
        "Outputs that drift": [problem.headline for problem in outcome.drift],
        "Lessons that no longer run": outcome.broken,
        "Recordings to make again": outcome.recordings,
    }
    say(f"From {outcome.old.commit[:12]} to {outcome.lock.commit[:12]}:")
    for title, lines in sections.items():
        say("\n  ".join([f"{title}: {len(lines)}", *lines]))


def _diff(lines: list[str] | None) -> str:
    if lines is None:
        return "\n    (no diff: the old commit could not be fetched)"
    # The bar keeps a CI runner from reading a quoted line as one of its own commands.
    return "".join(f"\n    | {line}" for line in lines)


def _span(place: "Place") -> str:
    return f"lines {place.first}-{place.last}" if place.last > place.first else f"line {place.first}"
