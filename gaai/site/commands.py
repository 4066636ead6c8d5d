"""Driving MkDocs: building, serving, and expanding the pages without a build."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mkdocs.commands.build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.structure.files import get_files
from mkdocs.structure.nav import get_navigation
from mkdocs.structure.pages import Page

from gaai.course import Course
from gaai.course.runs import Progress
from gaai.course.settings import FILE
from gaai.errors import Mistake, Problems
from gaai.files import exclusive
from gaai.site import setup
from gaai.site.expansion import fill
from gaai.site.html import HtmlRenderer
from gaai.site.macros import Renderer
from gaai.site.pages import Pages
from gaai.site.plugin import GaaiPlugin
from gaai.site.publication import Publication


def build(
    course: Course,
    site: Path | None = None,
    *,
    reuse: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> tuple[Publication, Path]:
    """Build strictly, beside the old site, which stays until the new one is whole."""
    draft = course.scratch() / "site"
    with exclusive(course.scratch() / "build.lock"), _mkdocs(course, strict=True) as (config, plugin):
        site = (site or Path(config.site_dir)).resolve()
        if any(site.glob("[!.]*")) and not any(
            (site / name).is_file() for name in ("sitemap.xml", "404.html")
        ):
            raise Mistake(
                "this folder holds files, and is no built site", file=site, mend="name another folder"
            )
        config.site_dir = str(draft)
        plugin.reuse, plugin.jobs, plugin.progress = reuse, jobs, progress
        mkdocs.commands.build.build(config)
        _swap(draft, site, course.scratch() / "old-site")
    return plugin.publication, site


def serve(course: Course, address: str | None) -> None:
    """Serve with live reload, until interrupted."""
    import mkdocs.commands.serve

    logging.basicConfig(format="%(message)s")
    logging.getLogger("mkdocs").setLevel(logging.INFO)
    try:
        mkdocs.commands.serve.serve(str(course.root / FILE), dev_addr=address)
    except MkDocsException as error:
        raise Mistake(f"the server could not start: {error}", mend="correct what is named above") from None
    except OSError as error:
        raise Mistake(
            f"the server could not start: {error.strerror}", mend="choose another --dev-addr"
        ) from None


def expand_pages(publication: Publication, renderer: Renderer | None = None) -> list[Page]:
    """The pages, with their Markdown expanded. Problems and citations gather in the publication."""
    with _mkdocs(publication.course) as (config, _):
        config.plugins.on_config(config)
        files = get_files(config)
        for file in setup.files(config, publication.course):
            files.append(file)
        if macros := config.plugins.get("macros"):
            macros.on_nav(get_navigation(files, config), config=config, files=files)
        pages, expanded = Pages(config, publication, renderer or HtmlRenderer(publication)), []
        for file in files.documentation_pages():
            if pages.is_included(page := file.page or Page(None, file, config)):
                page.read_source(config)
                page.markdown = fill(*pages.expand(page), indent=True)
                expanded.append(page)
        return expanded


class _Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def _mkdocs(course: Course, **options: Any) -> Iterator[tuple[MkDocsConfig, GaaiPlugin]]:
    """A loaded configuration. Whatever stops MkDocs comes out as gaai's errors."""
    logger, complaints, plugin = logging.getLogger("mkdocs"), _Complaints(), None
    logger.addHandler(complaints)
    try:
        config = load_config(str(course.root / FILE), **options)
        plugin = config.plugins["gaai"]
        assert isinstance(plugin, GaaiPlugin)
        plugin.course = course
        config.plugins.on_startup(command="build", dirty=False)
        try:
            yield config, plugin
        finally:
            config.plugins.on_shutdown()
    except (MkDocsException, UnicodeDecodeError) as error:
        own = [plugin.failure] if isinstance(plugin, GaaiPlugin) and plugin.failure else []
        messages = [each for each in complaints.messages if each not in map(str, own)] or (
            [] if own else [str(error)]
        )
        mend = f"correct the page that it names, or {FILE}"
        raise Problems([*own, *(Mistake(f"MkDocs: {message}", mend=mend) for message in messages)]) from None
    finally:
        logger.removeHandler(complaints)


def _swap(draft: Path, site: Path, old: Path) -> None:
    """Put the draft in the site's place. Hidden files stay, as they do when MkDocs cleans a folder."""
    shutil.rmtree(old, ignore_errors=True)
    old.mkdir()
    site.mkdir(parents=True, exist_ok=True)
    # The sitemap marks a built site: it leaves last and comes first, so a kill never hides that.
    for entry in sorted(site.glob("[!.]*"), key=lambda path: path.name == "sitemap.xml"):
        shutil.move(entry, old)
    for entry in sorted(draft.iterdir(), key=lambda path: path.name != "sitemap.xml"):
        shutil.move(entry, site / entry.name)
    shutil.rmtree(old)
