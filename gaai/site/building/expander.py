"""Expanding the pages that MkDocs reads, through the macros plugin if the site has it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

from gaai.engine.publication import Publication
from gaai.engine.source.config import plugin_options
from gaai.files import shown_path
from gaai.pages.expansion import Expansion
from gaai.pages.handout import Handout, handout
from gaai.pages.macros import PageMacros
from gaai.pages.renderer import Renderer
from gaai.pages.stash import Stash
from gaai.pages.templates import digest_of, with_values_as_text
from gaai.site.building import patches


class Expander:
    """The macros plugin decides what is rendered, calls its hooks and gives the variables; gaai renders."""

    def __init__(self, config: MkDocsConfig, publication: Publication, renderer: Renderer) -> None:
        self.stash = Stash()
        self._publication, self._renderer = publication, renderer
        self._plugin: Any = config.plugins.get("macros")
        environment = self._plugin.env if self._plugin else jinja2.Environment()
        chosen = self._plugin and "on_undefined" in plugin_options(publication.course.config_file, "macros")
        self._jinja = with_values_as_text(
            environment, environment.undefined if chosen else jinja2.StrictUndefined
        )
        self.has_hooks = bool(
            self._plugin and (self._plugin.pre_macro_functions or self._plugin.post_macro_functions)
        )
        self.jinja_extensions: list[str] = self._plugin.config["j2_extensions"] if self._plugin else []
        self.filters = sorted(self._plugin.filters) if self._plugin else []
        self._current: tuple[Page, Expansion] | None = None
        if self._plugin:
            patches.replace_macros_templates(self._plugin, self._render, self._after_macros)

    def name(self, page: Page) -> str:
        """A page's file, as problems name it."""
        course = self._publication.course
        file, root = page.file.abs_src_path, course.root
        if file is None:
            return page.file.src_uri
        name = shown_path(file, root)
        if name in course.by_page or name in course.translations:
            return name
        return shown_path(Path(file).parent.resolve() / Path(file).name, root)

    def variable_digest(self, name: str) -> str | None:
        """The digest of what the site gives its pages under a name."""
        if not self._plugin:
            return ""
        return digest_of(self._plugin.variables.get(name, self._plugin.macros.get(name)))

    def begin(self, page: Page, markdown: str, labels: Mapping[str, str]) -> tuple[str, PageMacros]:
        """Do all that comes before the macros plugin's turn, and its part too where there is none."""
        macros = PageMacros(self._publication, self._renderer, self.stash, self.name(page), labels)
        if macros.lesson and not macros.lesson.reader.is_template:
            page.meta["render_macros"] = False
        self._text = page.file.content_string
        expansion = Expansion(
            self._jinja, macros, 1 + self._text.count("\n") - (page.markdown or "").count("\n")
        )
        self._current = page, expansion
        markdown = expansion.run_blocks(markdown)
        if not self._plugin:
            macros.unexpected = {*page.meta, "page"}
            if page.meta.get("render_macros", True):
                variables = {**page.meta, "page": page}
                markdown = expansion.run_jinja(markdown, variables)
                if isinstance(title := page.meta.get("title"), str):
                    page.meta["title"] = self._render(title, variables)
            markdown = expansion.finish(markdown)
        return markdown, macros

    def handout(self) -> Handout | None:
        """What a reader may take away of the current page."""
        assert self._current
        expansion, course = self._current[1], self._publication.course
        lesson = expansion.macros.lesson
        if not (course.settings.downloads and lesson and lesson.cells):
            return None
        return handout(lesson, expansion.for_notebook(), course)

    def skip(self) -> None:
        """The page that comes now is not to be expanded."""
        self._current = None

    def end(self, page: Page, markdown: str) -> str:
        """Finish the titles, which Markdown never reads."""
        assert self._current
        expansion = self._current[1]
        if self._plugin and isinstance(title := page.meta.get("title"), str) and self._plugin.has_j2(title):
            page.meta["title"] = self._plugin.render(
                title, self._plugin.force_page_rendering(page.file.src_path)
            )
        if isinstance(title := page.meta.get("title"), str):
            page.meta["title"] = self.stash.as_html(expansion.finish(title))
        if isinstance(title := patches.assigned_title(page), str):
            patches.assign_title(page, self.stash.as_html(expansion.finish(title)))
        return expansion.with_notice(markdown)

    def _render(self, source: str, variables: dict[str, Any]) -> str:
        if self._current is None:
            return source
        page, expansion = self._current
        if self._plugin and source is self._plugin.markdown:
            markdown = expansion.run_jinja(source, variables)
            page.markdown = ""  # a title in the text has been expanded with it, and must not be again
            return markdown
        title = re.search("(?m)^title *:", self._text) if source == page.meta.get("title") else None
        return expansion.run_jinja(
            source, variables, first_line=title and self._text.count("\n", 0, title.start()) + 1
        )

    def _after_macros(self, markdown: str) -> str:
        return self._current[1].finish(markdown) if self._current else markdown
