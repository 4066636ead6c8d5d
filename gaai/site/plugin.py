"""The MkDocs plugin: lessons run in the background while their pages are read."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from gaai.course import Course, Runs, load_course
from gaai.course.drift import orphan_drift
from gaai.course.runs import Progress
from gaai.errors import GaaiError, Problems, printable
from gaai.site import setup
from gaai.site.expansion import fill
from gaai.site.html import HtmlRenderer
from gaai.site.macros import PageMacros
from gaai.site.pages import Pages
from gaai.site.publication import Publication
from gaai.site.template_cache import TemplateCache
from gaai.site.watch import Watcher

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

log = logging.getLogger("mkdocs.plugins.gaai")


class GaaiPlugin(BasePlugin):  # type: ignore[type-arg,no-untyped-call]
    """A build stops at any problem; a server shows it on the page and goes on."""

    def __init__(self) -> None:
        # Set by gaai's own commands, for the next build.
        self.course: Course | None = None
        self.reuse = True
        self.jobs: int | None = None
        self.progress: Progress | None = None
        # Left by a build, for them to read.
        self.publication: Publication
        self.failure: GaaiError | None = None
        self._serving = False
        self._watcher: Watcher | None = None
        self._runs: Runs | None = None

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[list[Any], list[Any]]:
        """The course reads its settings itself, so that it can name their lines."""
        return super().load_config({}, config_file_path)

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:
        self._serving = command == "serve"

    @event_priority(100)  # before mermaid2 looks for its script
    def on_config(self, config: MkDocsConfig) -> None:
        root = Path(config.config_file_path).resolve().parent
        if self._serving:
            self._watcher = self._watcher or Watcher(root, Path(config.docs_dir))
            self._watcher.build_started()
        try:
            self._course, self.course = self.course or load_course(root), None
        except GaaiError as error:
            raise self._stop(error) from None
        setup.configure(config, self._course)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        course = self._course
        for file in setup.files(config, course):
            if file.src_uri in files.src_uris:
                raise self._stop(
                    GaaiError(f"{file.src_uri} is in docs/ as well", mend="rename one of the two")
                )
            files.append(file)
        try:
            self._runs = Runs(
                course, course.select(), reuse=self.reuse, jobs=self.jobs, progress=self.progress
            )
        except GaaiError as error:
            raise self._stop(error) from None
        self.publication = Publication.of(course, self._runs.result)
        self._renderer = HtmlRenderer(self.publication)
        self._pages = Pages(config, self.publication, self._renderer)

    @event_priority(50)  # before the macros plugin's callbacks
    def on_page_markdown(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        self._renderer.start_page(page.url)
        self._macros: PageMacros
        page.markdown, self._macros = self._pages.expand(page)  # the page's title is read from there
        return page.markdown

    @event_priority(-100)  # after every plugin that might read the output as markup
    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        problems = self.publication.problems_of(self._macros.page)
        if self._serving and page.is_homepage:
            problems += orphan_drift(self._course)
        return self._renderer.problems(problems) + fill(html, self._macros)

    def on_env(self, env: jinja2.Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        publication, problems = self.publication, self.publication.problems
        self._close_runs()
        env.bytecode_cache = TemplateCache(self._course)
        ran = [result.lesson.id for result in publication.results if not result.cached]
        names = f" ({', '.join(ran)})" if 0 < len(ran) <= 10 else ""
        log.info("gaai: %d lessons run%s, %d reused", len(ran), names, len(publication.lessons) - len(ran))
        for notice in publication.notices():
            log.info("gaai: %s", printable(notice))
        if problems and not self._serving:
            raise self._stop(Problems(problems))
        for problem in problems:
            log.info("gaai: %s", problem)  # a warning would stop a strict server
        for file, address in self._renderer.sources.items():
            files.append(File.generated(config, address, content=self._renderer.source(file)))
        if self._watcher:
            self._watcher.build_ended(publication.results, publication.cited_files)

    @event_priority(-100)
    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        """mermaid2 unescapes carriage returns, which a browser would then take for line feeds."""
        return output.replace("\r", "&#13;") if "mermaid2" in config.plugins else output

    def on_serve(self, server: "LiveReloadServer", /, *, config: MkDocsConfig, builder: Any) -> None:
        if self._watcher:
            self._watcher.attach(server)

    def on_build_error(self, *, error: Exception) -> None:
        self._close_runs()
        if self._watcher:
            self._watcher.build_failed()

    def on_shutdown(self) -> None:
        self._close_runs()
        if self._watcher:
            self._watcher.close()

    def _stop(self, error: GaaiError) -> PluginError:
        self.failure = error
        return PluginError(str(error))

    def _close_runs(self) -> None:
        if self._runs:
            self._runs.close()
            self._runs = None
