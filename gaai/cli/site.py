"""gaai new, build, serve and export."""

from pathlib import Path
from typing import Annotated

import typer

from gaai.cli.console import Jobs, count, lesson_progress, note, say

app = typer.Typer()
NoCache = Annotated[bool, typer.Option("--no-cache", help="Run every lesson, whatever the cache holds.")]


@app.command()
def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the course.")]) -> None:
    """Make a small working course, with its outputs accepted."""
    from gaai.course.scaffold import new_course

    for text in new_course(folder):
        note(text)
    say(f"Made a course in {folder}. Go there and run `gaai serve`.")


@app.command()
def build(
    site_dir: Annotated[Path | None, typer.Option(metavar="DIR", help="Build here instead of site/.")] = None,
    no_cache: NoCache = False,
    jobs: Jobs = None,
) -> None:
    """Build the site, unless an output has drifted or a page is broken."""
    from gaai.course import load_course
    from gaai.site import commands

    course = load_course(Path.cwd())
    with lesson_progress(len(course.lessons)) as progress:
        publication, site = commands.build(course, site_dir, reuse=not no_cache, jobs=jobs, progress=progress)
    for notice in publication.notices():
        say(notice)
    reused = sum(result.cached for result in publication.results)
    say(f"Built {site}: {count(len(course.lessons) - reused, 'lesson')} run, {reused} reused.")


@app.command()
def serve(
    dev_addr: Annotated[
        str | None, typer.Option("--dev-addr", "-a", metavar="HOST:PORT", help="127.0.0.1:8000 by default.")
    ] = None,
) -> None:
    """Serve the site with live reload. Drift and errors show on the page."""
    from gaai.course import load_course
    from gaai.site import commands

    commands.serve(load_course(Path.cwd()), dev_addr)


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    no_cache: NoCache = False,
    jobs: Jobs = None,
) -> None:
    """Write the course as plain Markdown, with a configuration that Zensical or MkDocs builds."""
    from contextlib import closing

    from gaai.course import Runs, load_course
    from gaai.site.export import export as write
    from gaai.site.publication import Publication

    course = load_course(Path.cwd())
    with (
        lesson_progress(len(course.lessons)) as progress,
        closing(Runs(course, course.select(), reuse=not no_cache, jobs=jobs, progress=progress)) as runs,
    ):
        publication = Publication.of(course, runs.result)
        pages = write(publication, folder)
    for notice in publication.notices():
        say(notice)
    say(f"Exported {count(pages, 'page')} to {folder}.")
