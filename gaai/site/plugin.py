"""The MkDocs plugin: lessons run in the background while their pages are read."""

import logging
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from gaai.engine import Runs, load_course
from gaai.engine.drift import orphan_drift
from gaai.engine.publication import Publication
from gaai.errors import GaaiError, Mistake, Problems, printable
from gaai.pages.expansion import fill
from gaai.pages.macros import Renderer
from gaai.site import diagrams, setup
from gaai.site.html import HtmlRenderer
from gaai.site.pages import Pages
from gaai.site.watch import Watcher

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

log = logging.getLogger("mkdocs.plugins.gaai")


class GaaiPlugin(BasePlugin):  # type: ignore[type-arg,no-untyped-call]
    """A build stops at any problem; a server shows it on the page and goes on.

    Under MkDocs's own commands it runs the lessons. gaai's commands run them, and make it with their
    publication, and perhaps another renderer than the site's.
    """

    def __init__(self, publication: Publication | None = None, renderer: Renderer | None = None) -> None:
        self._given, self._given_renderer = publication, renderer
        self._serving = False
        self._watcher: Watcher | None = None
        self._running = ExitStack()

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
            self._publication = self._given or self._run_lessons(root)
        except GaaiError as error:
            raise self._stop(error) from None
        setup.configure(config, self._publication.course)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        for file in setup.files(config, self._publication.course):
            if file.src_uri in files.src_uris:
                raise self._stop(Mistake(f"{file.src_uri} is in docs/ as well", mend="rename one of the two"))
            files.append(file)
        self._renderer = HtmlRenderer(self._publication)
        self._pages = Pages(config, self._publication, self._given_renderer or self._renderer)

    @event_priority(50)  # before the macros plugin
    def _begin_page(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        self._renderer.start_page(page.url)
        if not self._publication.covers(self._pages.name(page)):
            page.markdown = markdown = ""
        return self._pages.begin(page, markdown)

    @event_priority(-100)
    def _end_page(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        return fill(markdown, self._pages.current.macros, indent=True) if self._given_renderer else markdown

    on_page_markdown = CombinedEvent(_begin_page, _end_page)

    @event_priority(-100)  # after every plugin that might read the output as markup
    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        macros = self._pages.current.macros
        problems = self._publication.problems_of(macros.page)
        if self._serving and page.is_homepage:
            problems += orphan_drift(self._publication.course)
        return self._renderer.problems(problems) + fill(diagrams.as_fences(html), macros)

    def on_env(self, env: jinja2.Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        publication, problems = self._publication, self._publication.problems
        self._running.close()
        with suppress(OSError):  # the theme has many templates to compile
            env.bytecode_cache = jinja2.FileSystemBytecodeCache(str(publication.course.scratch("templates")))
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
        self._running.close()
        if self._watcher:
            self._watcher.build_failed()

    def on_shutdown(self) -> None:
        self._running.close()
        if self._watcher:
            self._watcher.close()

    def _run_lessons(self, root: Path) -> Publication:
        course = load_course(root)
        runs = self._running.enter_context(closing(Runs(course, course.select(), reuse=True)))
        return Publication.of(course, runs.result)

    def _stop(self, error: GaaiError) -> Exception:
        return error if self._given else PluginError(str(error))
