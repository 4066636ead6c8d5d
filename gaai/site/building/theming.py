"""Putting pages into the theme and the search index, or taking both from the page cache."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import jinja2
from markupsafe import Markup, escape
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from gaai.site.building import patches
from gaai.site.building.forking import WorkAhead
from gaai.site.building.memory import Packed
from gaai.site.building.page_cache import PageCache, RenderedPage, navigation_digest
from gaai.site.building.site_page import SitePage

_PAGES_WORTH_A_PROCESS = 25


class Theming:
    """For the build of one language. `pages` has that build's pages by their `src_uri`."""

    def __init__(self, config: MkDocsConfig, pages: Mapping[str, SitePage], cache: PageCache | None) -> None:
        self._config, self._pages, self._cache = config, pages, cache
        self._search = patches.search_index(config)
        self._navigation = ""  # its digest; without one, no page is reused with its theme
        self._ahead = WorkAhead[Packed[str]]({}, 1)
        self.postpones_indexing = False  # after a save in a preview, until a browser asks for the index

    def compile_early(self, nav: Navigation, files: Files) -> None:
        """Compile most of Material while the lessons run, by making its simplest page once."""
        if self._cache and self._cache.is_empty and not self._config.theme.custom_dir:
            patches.remember_nav_links(env := self._config.theme.get_env())
            with suppress(Exception):  # no page has its title yet; a real fault shows in the real rendering
                env.get_template("404.html").render(get_context(nav, files, self._config))

    def prepare(self, env: jinja2.Environment) -> None:
        """What every site needs, whether or not its pages can be reused."""
        # Themes strip the tags of a title for the page's head, which undoes its escapes.
        env.filters["striptags"] = lambda html: escape(Markup(html).striptags())
        patches.skip_needless_mermaid2(self._config)

    def reuse_pages(self, env: jinja2.Environment, nav: Navigation, files: Files) -> None:
        """Have the theme and the search plugin skip the pages whose results are stored."""
        self._navigation = "" if self._config.theme.custom_dir else navigation_digest(nav, files)
        if self._navigation:
            patches.remember_nav_links(env)
        env.template_class = type(
            "Template", (jinja2.Template,), {"render": lambda *given: self._themed(*given)}
        )
        if self._search:
            patches.replace_indexing(self._search, self._add_to_index)

    def share_out(self, env: jinja2.Environment, nav: Navigation, files: Files) -> None:
        """Have other processors theme and store some of the pages, while MkDocs writes them all."""
        documents = files.documentation_pages()

        def themed(page: Page) -> Packed[str]:
            return Packed(patches.themed_page(page, self._config, documents, nav, env))

        tasks = {
            name: partial(themed, entry.page)
            for name, entry in self._pages.items()
            if self._navigation and not self._is_themed(entry.rendered)
        }
        self._ahead = WorkAhead(tasks, _PAGES_WORTH_A_PROCESS)

    def index_early(self, entry: SitePage) -> None:
        """Index a page now, while other lessons are still running."""
        if self._search and not self.postpones_indexing and not entry.rendered.targets.skeleton:
            entry.index(entry.page, self._search)

    def forget_navigation(self) -> None:
        """A title has changed: pages that are themed from now on no longer match this build's digest."""
        self._navigation = ""

    def _add_to_index(self, page: Page) -> None:
        entry = self._pages[page.file.src_uri]
        entry.unindexed = copy.copy(page) if entry.rendered.search is None else None
        if not self.postpones_indexing:
            self._search.entries += entry.search_entries(self._search)
        if self._is_themed(entry.rendered):
            page.content = ""  # or the plugin would go through it, to no end

    def _is_themed(self, rendered: RenderedPage) -> bool:
        return bool(rendered.html and self._navigation and rendered.navigation == self._navigation)

    def _themed(self, template: jinja2.Template, context: dict[str, Any]) -> str:
        entry = self._pages.get(context["page"].file.src_uri) if context.get("page") else None
        if entry is None:
            return jinja2.Template.render(template, context)
        rendered = entry.rendered
        if themed := self._ahead.result(entry.page.file.src_uri):
            html, entry.needs_storing = themed.unpack(), False
        elif rendered.html and self._is_themed(rendered):
            html = rendered.html.unpack()
        else:
            if entry.reused and self._navigation and not entry.has_banner:
                entry.needs_storing = True  # with the new navigation
            html, rendered.navigation = jinja2.Template.render(template, context), self._navigation
        if entry.needs_storing and self._cache:
            rendered.html = Packed(html)
            self._cache.store(entry.page, rendered)
        rendered.html, rendered.state = None, {}
        if self._navigation:  # Material's own templates show no other page's content
            entry.page.content = ""
        return html
