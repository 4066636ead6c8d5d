"""Driving MkDocs: building, serving, and expanding the pages without a build."""

import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import mkdocs.commands.build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.plugins import PluginCollection
from mkdocs.structure.files import get_files
from mkdocs.structure.nav import get_navigation
from mkdocs.structure.pages import Page

from gaai.engine import Course
from gaai.engine.publication import Publication
from gaai.engine.settings import FILE
from gaai.errors import GaaiError, Mistake, Problems
from gaai.files import exclusive
from gaai.pages.macros import Renderer
from gaai.site.plugin import GaaiPlugin


def build(publication: Publication, site: Path | None = None) -> Path:
    """Build strictly, beside the old site, which stays until the new one is whole."""
    course = publication.course
    draft = course.scratch() / "site"
    with exclusive(course.scratch() / "build.lock"), _mkdocs(publication, strict=True) as config:
        site = (site or Path(config.site_dir)).resolve()
        if any(site.glob("[!.]*")) and not any(
            (site / name).is_file() for name in ("sitemap.xml", "404.html")
        ):
            raise Mistake(
                "this folder holds files, and is no built site", file=site, mend="name another folder"
            )
        config.site_dir = str(draft)
        mkdocs.commands.build.build(config)
        _swap(draft, site, course.scratch() / "old-site")
    return site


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
    with tempfile.TemporaryDirectory() as site, _mkdocs(publication, renderer, site_dir=site) as config:
        config = config.plugins.on_config(config)
        config.plugins.on_pre_build(config=config)
        files = config.plugins.on_files(get_files(config), config=config)
        config.plugins.on_nav(get_navigation(files, config), config=config, files=files)
        pages = [file.page or Page(None, file, config) for file in files.documentation_pages()]
        for page in pages:
            page.read_source(config)
            page.markdown = config.plugins.on_page_markdown(
                page.markdown or "", page=page, config=config, files=files
            )
        return pages


@contextmanager
def _mkdocs(
    publication: Publication, renderer: Renderer | None = None, **options: Any
) -> Iterator[MkDocsConfig]:
    """A configuration that presents this publication. Whatever stops MkDocs comes out as gaai's errors."""
    logger, complaints = logging.getLogger("mkdocs"), BufferingHandler(sys.maxsize)
    complaints.setLevel(logging.WARNING)
    logger.addHandler(complaints)
    try:
        config = load_config(str(publication.course.root / FILE), **options)
        listed, config.plugins = config.plugins, PluginCollection()
        for name, plugin in listed.items():
            config.plugins[name] = GaaiPlugin(publication, renderer) if name == "gaai" else plugin
        config.plugins.on_startup(command="build", dirty=False)
        try:
            yield config
        finally:
            config.plugins.on_shutdown()
    except (GaaiError, MkDocsException, UnicodeDecodeError) as error:
        own = [error] if isinstance(error, GaaiError) else []
        messages = [each.getMessage() for each in complaints.buffer] or ([] if own else [str(error)])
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
