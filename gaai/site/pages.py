"""Expanding the pages that MkDocs reads, through the macros plugin if the site has it."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

from gaai.engine.publication import Publication
from gaai.files import shown_path
from gaai.pages.expansion import Expansion, with_values_as_text
from gaai.pages.macros import PageMacros, Renderer


class Pages:
    """The macros plugin decides what is rendered, calls its hooks, and gives the variables.

    Its templates are gaai's, since its own read code fences, and either hide an error or kill the server.
    """

    def __init__(self, config: MkDocsConfig, publication: Publication, renderer: Renderer) -> None:
        self._publication, self._renderer = publication, renderer
        self._plugin: Any = config.plugins.get("macros")
        environment = self._plugin.env if self._plugin else jinja2.Environment()
        chosen = self._plugin and any("on_undefined" in each for each in self._plugin.config.user_configs)
        self._jinja = with_values_as_text(
            environment, environment.undefined if chosen else jinja2.StrictUndefined
        )
        if self._plugin:
            self._plugin.env.from_string = lambda source: SimpleNamespace(
                render=lambda *given, **variables: self._render(source, dict(*given, **variables))
            )
            self._plugin.post_macro_functions.insert(0, self._after_macros)

    def name(self, page: Page) -> str:
        """A page's file, as problems name it."""
        file = page.file.abs_src_path
        return shown_path(Path(file).resolve(), self._publication.course.root) if file else page.file.src_uri

    def begin(self, page: Page, markdown: str) -> str:
        """Do all that comes before the macros plugin's turn, and its part too where there is none."""
        macros = PageMacros(self._publication, self._renderer, self.name(page))
        first_line = 1 + page.file.content_string.count("\n") - (page.markdown or "").count("\n")
        self.current = Expansion(self._jinja, macros, first_line)
        markdown = self.current.run_cog(markdown)
        if self._plugin:
            page.markdown = ""  # a title in the text is expanded with the text, and not again
            return markdown
        if page.meta.get("render_macros", True):
            markdown = self._render(markdown, {**page.meta, "page": page})
        return self.current.finish(markdown)

    def _render(self, source: str, variables: dict[str, Any]) -> str:
        return self.current.run_jinja(source, variables)

    def _after_macros(self, plugin: Any) -> None:
        plugin.markdown = self.current.finish(plugin.markdown)
