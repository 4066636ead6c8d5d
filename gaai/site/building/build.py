"""The build of one language: each page is taken from the cache, or expanded and rendered."""

import functools
import gc
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from pymdownx.snippets import SnippetMissingError

from gaai.engine.publication import Publication
from gaai.engine.source.fences import Fence
from gaai.errors import Mistake
from gaai.pages.marking import with_marks
from gaai.pages.markup import as_markdown
from gaai.pages.renderer import Renderer
from gaai.pages.uses import Uses
from gaai.render.html import HtmlRenderer
from gaai.render.maths.page import Formulas
from gaai.render.page import Finishing, finish_page
from gaai.render.prose import whole_contents
from gaai.runtime.observing.fingerprints import Input
from gaai.site.building import patches
from gaai.site.building.build_state import BuildState
from gaai.site.building.diagram_check import check_diagrams
from gaai.site.building.expander import Expander
from gaai.site.building.named_files import NamedFiles
from gaai.site.building.page_cache import PageCache, RenderedPage
from gaai.site.building.predictable import unforeseeable
from gaai.site.building.screening import PageScreening
from gaai.site.building.site_page import SitePage
from gaai.site.building.theming import Theming
from gaai.site.charts import check_charts
from gaai.site.complaints import complaints
from gaai.site.languages import labels_for
from gaai.site.links import PageLinks

log = logging.getLogger("mkdocs.plugins.gaai")


@dataclass(frozen=True)
class Purpose:
    """What a build is for. Without `reuse`, every page is rendered afresh; with an `export`, to Markdown."""

    reuse: bool = False
    previewing: bool = False
    export: Renderer | None = None


class SiteBuild:
    """Made once all plugins have read the configuration. It adds itself to the builds of all `languages`."""

    nav: Navigation
    files: Files
    env: jinja2.Environment

    def __init__(
        self, config: MkDocsConfig, publication: Publication, purpose: Purpose, languages: list["SiteBuild"]
    ) -> None:
        self.config, self.publication, self._purpose = config, publication, purpose
        self.languages = languages
        languages.append(self)
        self.language = str(config.theme.get("language") or config.theme.locale)
        self.pages: dict[str, SitePage] = {}
        self._by_uri: dict[str, SitePage] = {}
        self.nav_complaints: list[str] = []
        self.named_files = NamedFiles(config, publication.course)
        self.renderer = HtmlRenderer(publication)
        self._expander = Expander(config, publication, purpose.export or self.renderer)
        self._finishing = Finishing(self._expander.stash, maths=publication.course.settings.maths)
        self.marked = self._finishing.marked = functools.partial(
            with_marks,
            cites=bool(publication.course.settings.bibliography),
            attributes=any(str(each).endswith(("attr_list", "extra")) for each in config.markdown_extensions),
        )
        self._snippets = patches.SnippetWatcher()
        self._share_extensions()
        obstacles = unforeseeable(config, self._expander)
        self.is_predictable = not obstacles  # one page can be rendered, or reused, without the others
        self._cache: PageCache | None = None
        if purpose.reuse and self.is_predictable:
            self._cache = PageCache(config, publication, self._expander, previewing=purpose.previewing)
        elif purpose.reuse and "gaai-book" not in config.plugins:  # the PDF's plugin is not the author's
            publication.notes.append(
                f"Every page is rendered again at each save and build, since gaai can't foresee {obstacles}"
            )
        is_uniform = self.is_predictable and not config.theme.custom_dir and not purpose.previewing
        self.screening = PageScreening(publication, theme_is_uniform=is_uniform)
        self.theming = Theming(config, self._by_uri, self._cache)
        self._fingerprint = functools.cache(Input.fingerprint)
        self._state: BuildState | None = None

    def take_nav(self, nav: Navigation, files: Files) -> None:
        """The navigation is settled, and the pages are about to be read."""
        self.nav, self.nav_complaints = nav, list(self.nav_complaints)
        self.theming.compile_early(nav, files)

    def entry_of(self, page: Page) -> SitePage | None:
        """None for a page that a plugin has made without reading it."""
        return self._by_uri.get(page.file.src_uri)

    def begin_page(self, page: Page, markdown: str, files: Files) -> str:
        """Expand a page as far as the macros plugin, unless the cache has all of it."""
        name, publication = self._expander.name(page), self.publication
        links = PageLinks(files, page.file, self.config, publication.course)
        key = self._cache.key(page, name) if self._cache else ""
        labels = labels_for(name, publication.course, self.config)
        entry = SitePage(page, name, links, RenderedPage(key, Uses()), patches.assigned_title(page), labels)
        self.pages[name] = self._by_uri[page.file.src_uri] = entry
        patches.replace_render(page, lambda: self._render(entry, files))
        is_sound = not publication.problems_of(name) and not publication.has_failed(name)
        stored = self._cache.load(page, key, links, self._fingerprint) if self._cache and is_sound else None
        if stored and not links.refused and self.screening.may_reuse(stored):
            entry.rendered, entry.reused = stored, True
            if stored.uses.unverified:
                publication.citations.unverified |= stored.uses.unverified
        if entry.reused or not publication.covers(name):
            self._expander.skip()
            page.markdown = ""
            return ""
        links.looked_up.clear()
        links.refused.clear()
        self._finishing.labels = labels
        self.renderer.start_page(page.url, links.relink, labels)
        markdown, macros = self._expander.begin(page, markdown, labels)
        entry.rendered.uses, entry.rendered.sources = macros.uses, self.renderer.sources
        entry.problems_at_steps = macros.problems_at_steps
        entry.needs_storing = bool(self._cache) and is_sound
        return markdown

    def end_page(self, page: Page, markdown: str) -> str:
        """The expanded page, after every plugin has had its turn."""
        entry = self.entry_of(page)
        if entry is None or entry.reused or not self.publication.covers(entry.name):
            return markdown
        markdown = self._expander.end(page, markdown)
        if self._purpose.export:
            return as_markdown(self.marked(markdown), self._expander.stash)
        entry.rendered.handout = None if self.publication.has_failed(entry.name) else self._expander.handout()
        return markdown

    def check_drawings(self, names: Iterable[str]) -> None:
        """Check the diagrams and charts of these pages, once they have their content."""
        pages = {name: self.pages[name].page for name in names}
        check_diagrams(self.config, self.publication, pages)
        check_charts(self.publication, pages)

    def prepare_theme(self, env: jinja2.Environment, files: Files) -> None:
        """All pages have their content, and are about to be put into the theme."""
        self.env, self.files = env, files
        self.theming.prepare(env)
        if self.is_predictable:
            self.theming.reuse_pages(env, self.nav, files)
            if not self._purpose.previewing:
                self.theming.share_out(env, self.nav, files)
        self._state = BuildState(self.config) if self._purpose.previewing else None

    def resume(self) -> None:
        """Get ready to render a page again, after the build has ended."""
        assert self._state
        self._state.restore()
        self.theming.postpones_indexing = True
        self._fingerprint.cache_clear()

    def release(self) -> None:
        """Free the pages. The server keeps its first configuration, and so that build, for good."""
        self._state = None
        for entry in self.pages.values():
            patches.release_page(entry.page)
        self.pages.clear()
        self._by_uri.clear()
        for file in list(self.files):
            self.files.remove(file)

    def _share_extensions(self) -> None:
        """Other plugins convert a page's Markdown too, such as a blog's excerpts, and meet its tokens."""
        own = Finishing | patches.SnippetWatcher
        extensions: list[Any] = [
            each for each in self.config.markdown_extensions if not isinstance(each, own)
        ]
        extensions += [self._finishing, self._snippets]
        self.config.markdown_extensions = extensions

    def _render(self, entry: SitePage, files: Files) -> None:
        if entry.reused:
            entry.rendered.restore(entry.page, files)
        elif self.publication.covers(entry.name):
            self._render_afresh(entry)
        else:
            entry.page.content = ""

    def _render_afresh(self, entry: SitePage) -> None:
        page, rendered, publication = entry.page, entry.rendered, self.publication
        with complaints() as entry.complaints:
            try:
                stray_cell = self._convert(entry)
            except SnippetMissingError as error:
                publication.add(entry.name, [_missing_snippet(error, entry)])
                page.content, stray_cell = "", None
        if stray_cell and not publication.problems_of(entry.name):
            publication.add(entry.name, [_cannot_run(stray_cell, entry.name)])
        if self._finishing.has_stray_quiz and not publication.problems_of(entry.name):
            message = "a quiz is inside another, or comes from a snippet, and would show its answer"
            publication.add(
                entry.name, [Mistake(message, file=entry.name, mend="write it on the page itself")]
            )
        publication.add(entry.name, self._finishing.formulas.mistakes(entry.name, page.file.abs_src_path))
        self.screening.screen_content(entry)
        gc.collect(1)  # a page's parser and template are cycles, which would pile up over many pages
        rendered.take(page)
        if any(mark.role in ("work", "bibliography") for mark in rendered.targets.marks):
            for name in publication.course.settings.bibliography:
                rendered.uses.note(publication.course.root / name)
        rendered.links = entry.links.looked_up
        for address in dict.fromkeys(entry.links.unfound):
            if (lesson := publication.lesson_of(entry.name)) and not lesson.reader.is_template:
                line = self.screening.line_of(address.rpartition("/")[2], entry.name)
                publication.warn(
                    entry.name, [Mistake(f"the site has no {address}", file=entry.name, line=line)]
                )
            else:
                publication.notes.append(f"{entry.name} links to {address}, which the site doesn't have")
        has_messages = entry.complaints or entry.links.unfound or publication.problems_of(entry.name)
        has_warnings = bool(publication.page_warnings.get(entry.name))
        entry.needs_storing &= rendered.uses.cacheable and not has_messages and not has_warnings
        if self._cache:
            page.markdown = ""  # as a reused page has it
            self.theming.index_early(entry)
        elif not self.is_predictable and not self._purpose.export:
            page.markdown = self._expander.stash.as_html(page.markdown or "")  # some plugins copy it

    def _convert(self, entry: SitePage) -> Fence | None:
        """Give a page its HTML. Return a cell in it that has not run, if there is one."""
        page, config, finishing = entry.page, self.config, self._finishing
        finishing.has_stray_quiz = False
        finishing.formulas = Formulas(self.publication.course.settings.tex_macros)
        finishing.relink, self._snippets.note = entry.links.relink, entry.rendered.uses.quote
        if render := patches.class_render(page):
            finishing.stray_cell = None
            render(page, config, entry.links)
            return finishing.stray_cell
        reader = patches.PageReader(page, entry.links, config)
        extensions: list[Any] = [*config.markdown_extensions, reader]
        extensions += [patches.QuickMarkdown()] if self.is_predictable else []
        finished = finish_page(page.markdown or "", finishing, extensions, config.mdx_configs)
        if (lesson := self.publication.lesson_of(entry.name)) and not lesson.reader.is_template:
            finished = replace(finished, headings=whole_contents(finished.headings))
        reader.fill_page(finished)
        return finished.stray_cell


def _cannot_run(cell: Fence, page: str) -> Mistake:
    message = "a snippet, an include or a macro brings in a cell, which can't run from there"
    mend = f"write the cell on the page itself, or take `{cell.role}` away"
    return Mistake(message, file=page, detail=cell.code, mend=mend)


def _missing_snippet(error: SnippetMissingError, entry: SitePage) -> Mistake:
    named, text = re.search("'(.+?)'", str(error)), entry.page.file.content_string
    line = text.count("\n", 0, max(text.find(named[1]), 0)) + 1 if named else 1
    return Mistake(str(error), file=entry.name, line=line, mend="create it, or correct the name")
