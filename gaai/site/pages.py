"""Expanding the pages that MkDocs has read."""

from pathlib import Path
from typing import Any

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

from gaai.errors import GaaiError
from gaai.files import shown_path
from gaai.site.expansion import Expander
from gaai.site.macros import PageMacros, Renderer
from gaai.site.publication import Publication


class Pages:
    """Takes over the rendering of the macros plugin, whose variables, macros and filters it keeps.

    That plugin reads code fences, publishes a misspelled name, and either hides an error or kills the server.
    """

    def __init__(self, config: MkDocsConfig, publication: Publication, renderer: Renderer) -> None:
        self._publication, self._renderer = publication, renderer
        self._plugin: Any = config.plugins.get("macros")
        self._expander = Expander(self._plugin.env if self._plugin else jinja2.Environment())
        self._lesson_pages = {lesson.page for lesson in publication.course.lessons.values()}
        self._unreadable = {problem.file for problem in publication.course.problems}
        if self._plugin:
            self._plugin.config["render_by_default"] = False

    def name(self, page: Page) -> str:
        """A page's file, as problems name it."""
        file = page.file.abs_src_path
        return shown_path(Path(file).resolve(), self._publication.course.root) if file else page.file.src_uri

    def is_included(self, page: Page) -> bool:
        """Whether this pass covers the page."""
        name = self.name(page)
        return name in self._publication.lessons or (
            self._publication.whole and name not in self._lesson_pages
        )

    def expand(self, page: Page) -> tuple[str, PageMacros]:
        """The page's Markdown with tokens for its blocks, and the macros that hold those."""
        name, markdown = self.name(page), page.markdown or ""
        lesson = self._publication.lessons.get(name)
        result = self._publication.comparison(lesson).result if lesson else None
        macros = PageMacros(self._publication, self._renderer, name, result)
        variables = {**self._variables(page), "page": page} if page.meta.pop("render_macros", True) else None
        first_line = 1 + page.file.content_string.count("\n") - markdown.count("\n")
        expanded = self._expander.expand(markdown, first_line, macros, variables)
        # Where the lesson itself failed, the figures that its page lacks are no news.
        failed = name in self._unreadable or (result and result.problems)
        self._publication.add(name, [each for each in macros.problems if not (failed and _follows(each))])
        return expanded, macros

    def _variables(self, page: Page) -> dict[str, Any]:
        if not self._plugin:
            return dict(page.meta)
        self._plugin._page = page  # the `env.page` of the author's macros
        return {**self._plugin.variables, **page.meta}


def _follows(problem: GaaiError) -> bool:
    return "no step returns a figure" in problem.message or problem.message.startswith("show() needs")
