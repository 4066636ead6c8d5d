"""Driving MkDocs: building, serving, and reading the pages without a build."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any, cast

import mkdocs.commands.build
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, PluginCollection
from mkdocs.structure.files import Files, get_files, set_exclusions
from mkdocs.structure.nav import get_navigation
from mkdocs.structure.pages import Page
from mkdocs.theme import Theme

from gaai.engine import Course
from gaai.engine.publication import Publication
from gaai.engine.source.config import options_of, read_config
from gaai.errors import Mistake, raise_any
from gaai.files import exclusive
from gaai.pages.renderer import Renderer
from gaai.site.building import destination, patches
from gaai.site.building.build import Purpose
from gaai.site.complaints import as_problem, complaints, explained
from gaai.site.plugin import GaaiPlugin


def publish(publication: Publication, site: Path | None = None, *, reuse: bool = True) -> Path:
    """Build strictly, away from the old site, which stays until the new one is whole."""
    course, site = publication.course, site and site.resolve()
    with (
        exclusive(course.scratch() / "build.lock"),
        _mkdocs(publication, Purpose(reuse), strict=True) as config,
    ):
        site = site or Path(config.site_dir).resolve()
        destination.check(site, course)
        config.site_dir = str(draft := course.scratch() / "site")
        shutil.rmtree(draft, ignore_errors=True)
        mkdocs.commands.build.build(config)
        destination.replace(site, draft)
    return site


def build_watched(publication: Publication, site: Path, watcher: "BasePlugin[Any]", *, reuse: bool) -> None:
    """Build strictly, in Material whatever the site's theme, with one more plugin."""
    with _mkdocs(publication, Purpose(reuse), strict=True) as config:
        config.site_dir = str(site)
        if config.theme.name != "material":
            config.theme = Theme("material", font=False, language=config.theme.locale.language)
        config.plugins["gaai-book"] = watcher
        mkdocs.commands.build.build(config)


def serve(course: Course, address: str | None) -> None:
    """Serve the preview until interrupted."""
    import mkdocs.commands.serve

    logging.basicConfig(format="%(message)s")
    logging.getLogger("mkdocs").setLevel(logging.INFO)
    try:
        with chdir(course.root):
            mkdocs.commands.serve.serve(str(course.config_file), dev_addr=address)
    except Exception as error:
        raise_any(explained(error, [], course.config_file))
        if isinstance(error, OSError):
            raise Mistake(
                f"the server could not start: {error.strerror}", mend="choose another --dev-addr"
            ) from None
        raise


def expand_pages(publication: Publication) -> None:
    """Expand the pages. Problems and citations gather in the publication."""
    with _read(publication, Purpose()) as (config, _):
        _read_other_languages(config)


def read_for_export(publication: Publication, renderer: Renderer, watcher: "BasePlugin[Any]") -> None:
    """Expand the pages of all languages to Markdown, with one more plugin."""
    with _read(publication, Purpose(export=renderer), watcher) as (config, _):
        _read_other_languages(config)


def check_pages(publication: Publication) -> None:
    """Expand and render the pages, and add what MkDocs says of their links to the publication's problems."""
    with complaints() as messages, _read(publication, Purpose()) as (config, first):
        for files in (first, *_read_other_languages(config)):
            for file in files.documentation_pages():
                if file.page:
                    file.page.validate_anchor_links(files=files, log_level=config.validation.links.anchors)
    for message in dict.fromkeys(messages):
        if publication.whole or message.startswith("Doc file"):
            publication.add("", [as_problem(message, publication.course.config_file)])


@contextmanager
def _read(
    publication: Publication, purpose: Purpose, watcher: "BasePlugin[Any] | None" = None
) -> Iterator[tuple[MkDocsConfig, Files]]:
    """The first half of a build, which gives each page its content."""
    with (
        tempfile.TemporaryDirectory() as site,
        _mkdocs(publication, purpose, site_dir=site, strict=False) as config,
    ):
        if watcher:
            config.plugins["gaai-export"] = watcher
        yield config, _read_language(config)


def _read_language(config: MkDocsConfig) -> Files:
    config = config.plugins.on_config(config)
    config.plugins.on_pre_build(config=config)
    files = get_files(config)
    files.add_files_from_theme(config.theme.get_env(), config)
    files = config.plugins.on_files(files, config=config)
    set_exclusions(files, config)
    config.plugins.on_nav(get_navigation(files, config), config=config, files=files)
    for file in files.documentation_pages():
        patches.populate_page(file.page or Page(None, file, config), config, files)
    cast(GaaiPlugin, config.plugins["gaai"]).finish_pages(files)
    return files


def _read_other_languages(config: MkDocsConfig) -> list[Files]:
    languages = cast(GaaiPlugin, config.plugins["gaai"]).languages
    return [_read_language(config) for _ in languages.others()] if languages else []


@contextmanager
def _mkdocs(publication: Publication, purpose: Purpose, **options: Any) -> Iterator[MkDocsConfig]:
    """A configuration that presents this publication. Whatever stops MkDocs comes out as gaai's errors."""
    course = publication.course
    # Extensions and macros take their paths from the current folder.
    with complaints() as messages, chdir(course.root):
        try:
            if options_of(read_config(course.config_file), "macros") is not None:
                patches.import_macros_quickly()
            config = load_config(str(course.config_file), **options)
            if "gaai" not in config.plugins:
                raise Mistake(
                    "the gaai plugin is not enabled", file=course.config_file.name, mend="enable it"
                )
            listed, config.plugins = config.plugins, PluginCollection()
            for name, plugin in listed.items():
                config.plugins[name] = GaaiPlugin(publication, purpose) if name == "gaai" else plugin
            config.plugins.on_startup(command="build", dirty=False)
            try:
                yield config
            finally:
                config.plugins.on_shutdown()
        except Exception as error:
            raise_any(explained(error, messages, course.config_file))
            raise
