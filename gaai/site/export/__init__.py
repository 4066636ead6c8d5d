"""A way out: the course as plain Markdown, with a configuration that needs no plugin."""

import os
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

import yaml
from markdown import Markdown
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from gaai.engine.publication import Publication
from gaai.engine.source.chunks import without_commented_fences
from gaai.engine.source.front_matter import Options
from gaai.errors import Mistake, raise_any
from gaai.files import PACKAGE, read_text, shown_path
from gaai.site import charts, diagrams, setup
from gaai.site.building import destination
from gaai.site.building.build import SiteBuild
from gaai.site.building.linking import Linking
from gaai.site.building.screening import Screening
from gaai.site.building.site_page import SitePage
from gaai.site.commands import read_for_export
from gaai.site.export.configuration import (
    FILE,
    FRAMES,
    SNIPPETS,
    STYLES,
    configuration,
    other_plugins,
    overrides,
)
from gaai.site.export.formulas import ExportedFormulas, as_marks
from gaai.site.export.links import Mover, exported_name, linked_anchors, with_anchors
from gaai.site.export.renderer import MarkdownRenderer
from gaai.site.languages import labels_for
from gaai.site.plugin import GaaiPlugin


def export(publication: Publication, target: Path) -> int:
    """Write docs/ and mkdocs.yml into a new folder, unless there are problems. Count the pages."""
    if target.exists() and (not target.is_dir() or set(os.listdir(target)) - {destination.NEXT}):
        message = "this is not an empty folder, and an export never overwrites"
        raise Mistake(message, file=target, mend="name a new one")
    gathering = _Gathering(publication)
    read_for_export(publication, gathering.renderer, gathering)
    raise_any(publication.problems)
    destination.write_whole(target, gathering.project())
    if dropped := gathering.dropped():
        publication.notes.append(f"The export has dropped: {'; '.join(dropped)}. See `--finished`.")
    return len(gathering.pages)


@dataclass
class _Exported:
    build: SiteBuild
    entry: SitePage
    markdown: str

    @property
    def html(self) -> str:
        return self.entry.page.content or ""


class _Gathering(BasePlugin):  # type: ignore[type-arg]
    """Watches while MkDocs reads the pages of each language."""

    def __init__(self, publication: Publication) -> None:
        self.renderer = MarkdownRenderer(publication)
        self.pages: dict[str, _Exported] = {}
        self._translations: dict[str, list[str]] = {}  # each further language's pages, under its name
        self._course = publication.course
        self._sites: dict[SiteBuild, Files] = {}
        self._copies: dict[str, File] = {}

    @event_priority(200)
    def _begin_page(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> None:
        name = shown_path(page.file.abs_src_path or page.file.src_uri, self._course.root)
        build = cast(GaaiPlugin, config.plugins["gaai"]).build
        labels = labels_for(name, self._course, config)
        self.renderer.start_page(labels, lambda html: cast(SitePage, build.entry_of(page)).links.relink(html))

    @event_priority(-200)
    def _end_page(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> None:
        build = cast(GaaiPlugin, config.plugins["gaai"]).build
        self._sites[build] = files
        if (name := exported_name(page.file, self._course)) in self.pages:
            return  # an original that stands in for its translation
        if SNIPPETS in config.markdown_extensions:
            reader = Markdown(extensions=[SNIPPETS], extension_configs=config.mdx_configs)
            lines = reader.preprocessors["snippet"].run(markdown.split("\n"))
            markdown = without_commented_fences("\n".join(lines))
        if self._course.settings.maths:
            markdown = as_marks(markdown)
        mover = Mover(page.file, files, config, self._course)
        entry = cast(SitePage, build.entry_of(page))
        self.pages[name] = _Exported(build, entry, mover.moved(build.marked(markdown)))
        self._copies |= mover.copies
        if (i18n := config.plugins.get("i18n")) and not i18n.is_default_language_build:
            self._translations.setdefault(i18n.current_language_config.name, []).append(name)

    on_page_markdown = CombinedEvent(_begin_page, _end_page)

    def project(self) -> dict[str, bytes]:
        """Each file of the export by its name. Call this once the pages of all languages are read."""
        course, screening = self._course, Screening(self._course)
        on_site = [file for files in self._sites.values() for file in files]
        published = {file.abs_src_path for file in on_site if file.abs_src_path}
        copies = {name: file for name, file in self._copies.items() if file.abs_src_path in published}
        docs = {name: file.content_bytes for name, file in (copies | self._own_files(on_site)).items()}
        docs |= self.renderer.pictures | self._written_pages(screening) | self._assets()
        settings = configuration(course, docs, self._translations)
        settings, problems = screening.screened(settings, course.config_file.name)
        raise_any(problems)
        files = {f"docs/{name}": content for name, content in docs.items()}
        return files | overrides(course, published) | {FILE: settings.encode()}

    def _own_files(self, on_site: list[File]) -> dict[str, File]:
        """What the site has from the course, besides pages; and Mermaid."""
        course, own = self._course, {}
        for file in on_site:
            if file.inclusion.is_included() and not file.is_documentation_page():
                is_own = file.src_dir and Path(file.src_dir).resolve() in (course.docs, course.root)
                if is_own or file.src_uri in (diagrams.LOADER, diagrams.LIBRARY):
                    own[exported_name(file, course)] = file
        return own

    def _written_pages(self, screening: Screening) -> dict[str, bytes]:
        """With the script and the font for their formulas."""
        pages, docs = self.pages.values(), {}
        for each in pages:
            if each.entry.rendered.targets.skeleton:
                writer = Linking(each.build).writer(each.entry, partial(exported_name, course=self._course))
                each.markdown = writer.whole(each.markdown)
        linked = linked_anchors(each.markdown for each in pages)
        formulas = ExportedFormulas(each.markdown for each in pages)
        for name, each in self.pages.items():
            markdown = formulas.written(with_anchors(each.markdown, each.html, linked), each.html)
            text = _front_matter(each.entry.page) + re.sub(r"\A\n+(?=#)", "", markdown)
            text, problems = screening.screened(text, each.entry.name, each.entry.rendered.uses.files)
            raise_any(problems)
            docs[name] = text.encode()
        return docs | formulas.files()

    def _assets(self) -> dict[str, bytes]:
        contents = [each.html for each in self.pages.values()]
        assets = {STYLES: (setup.styles() + read_text(Path(__file__).with_name("export.css"))).encode()}
        if any("gaai-frame" in html for html in contents):
            assets[FRAMES] = (PACKAGE / "render/assets/gaai.js").read_bytes()
        return assets | charts.for_export(self._course.root, contents)

    def dropped(self) -> list[str]:
        """What the site has and the export lacks."""
        html = "".join(each.html for each in self.pages.values())
        markdown = "".join(each.markdown for each in self.pages.values())
        plugins = other_plugins(self._course)
        has = {
            "the preview of a reference under the pointer": 'class="gaai-ref"' in html,
            "the first number of a list that holds cells": "<ol start=" in html and "<!-- item " in markdown,
            "the notebooks to download": self._course.settings.downloads
            and any(lesson.cells for lesson in self._course.lessons.values()),
            "the language switcher": self._translations,
            f"whatever {plugins} added": plugins,
        }
        return sorted(self.renderer.dropped | {what for what, is_there in has.items() if is_there})


def _front_matter(page: Page) -> str:
    own_keys = ("id", "render_macros", *Options.model_fields)
    kept = {key: value for key, value in page.meta.items() if key not in own_keys}
    return f"---\n{yaml.safe_dump(kept, allow_unicode=True)}---\n" if kept else ""
