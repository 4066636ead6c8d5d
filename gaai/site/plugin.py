"""The MkDocs plugin: lessons run in the background while their pages are read."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import jinja2
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from gaai.engine import Runs, load_course
from gaai.engine.publication import Publication
from gaai.errors import GaaiError, printable, raise_any, without_secrets
from gaai.github_log import for_log
from gaai.render.anchors import ids_in
from gaai.runtime.libraries import compile_from_source
from gaai.site import setup
from gaai.site.building import patches
from gaai.site.building.build import Purpose, SiteBuild, log
from gaai.site.building.downloads import add_downloads
from gaai.site.building.linking import Linking
from gaai.site.building.macros_module import raise_import_errors
from gaai.site.building.page_files import add_sources, settle_files
from gaai.site.building.progress import add_listing
from gaai.site.building.site_page import SitePage
from gaai.site.complaints import complaints
from gaai.site.languages import Languages, translate_templates, translate_theme, with_marked_alternates
from gaai.site.preview.banner import add_banner

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

    from gaai.site.preview.loop import Preview


class GaaiPlugin(BasePlugin):  # type: ignore[type-arg]
    """A build stops at any problem; a preview shows it on the page and goes on.

    Under MkDocs's own commands, the plugin runs the lessons. gaai's commands run them, and pass it the
    publication.
    """

    _build: SiteBuild  # of the language that is being built, or the one that a preview has resumed

    def __init__(self, publication: Publication | None = None, purpose: Purpose | None = None) -> None:
        self._given_publication, self._purpose = publication, purpose or Purpose()
        self._preview: Preview | None = None
        self._exit_stack = ExitStack()
        self._config: MkDocsConfig | None = None
        self.languages: Languages | None = None

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[list[Any], list[Any]]:
        """The course reads its settings itself, so that it can name their lines."""
        compile_from_source()  # hooks and macros are yet to be loaded
        patches.skip_hidden_theme_files()
        return super().load_config(
            {"enabled": options["enabled"]} if "enabled" in options else {}, config_file_path
        )

    def on_startup(self, *, command: Literal["build", "gh-deploy", "serve"], dirty: bool) -> None:
        if command == "serve":
            from gaai.site.preview.loop import Preview

            self._preview, self._purpose = Preview(), Purpose(reuse=True, previewing=True)
        elif not self._given_publication:
            self._purpose = Purpose(reuse=command == "build")

    @event_priority(100)  # before mermaid2 looks for its script
    def on_config(self, config: MkDocsConfig) -> None:
        i18n = config.plugins.get("i18n")
        if config is not self._config:  # mkdocs-static-i18n builds each language with the same one
            self._builds: list[SiteBuild] = []
        self._is_first_language, self._config = not (i18n and config is self._config), config
        if self._is_first_language:
            self.languages = Languages(i18n) if i18n else None
            self._logged: set[str] = set()
            for handler in logging.getLogger("mkdocs").handlers:
                handler.addFilter(_without_secrets)
        with self._as_plugin_error():
            if self._preview:
                self._publication = self._preview.begin(config)
            elif self._is_first_language:
                self._publication = self._given_publication or self._run_lessons(config)
            setup.configure(config, self._publication.course)
        raise_import_errors(config)

    def _add_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        with self._as_plugin_error():
            setup.add_files(files, config, self._publication.course)
        self._build = SiteBuild(config, self._publication, self._purpose, self._builds)
        self._publication.add("", self._build.named_files.leave_out_pages(files))
        if self.languages:
            self.languages.disguise_as_docs_pages(files, config)

    @event_priority(-200)
    def _settle_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        if self.languages:
            self.languages.restore_sources(files, config)
        self._build.named_files.hold(files)
        for file in files.documentation_pages():
            patches.mark_as_modified(file)
        self._build.nav_complaints = self._exit_stack.enter_context(complaints())

    on_files = CombinedEvent(_add_files, _settle_files)

    @event_priority(-200)
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        if self.languages:
            self.languages.settle_nav(nav, config)
        translate_theme(nav, config, self._publication.course)
        self._build.take_nav(nav, files)

    @event_priority(60)  # before the macros plugin and mkdocs-static-i18n
    def _begin_page(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        if self._preview:
            self._preview.cancel_if_saved(config)
        return self._build.begin_page(page, markdown, files)

    @event_priority(-100)
    def _end_page(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        return self._build.end_page(page, markdown)

    on_page_markdown = CombinedEvent(_begin_page, _end_page)

    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> None:
        if page.present_anchor_ids is not None:
            page.present_anchor_ids = page.present_anchor_ids | ids_in(html)

    def on_env(self, env: jinja2.Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        self.finish_pages(files)
        for entry in self._build.pages.values():
            add_sources(self._build, entry, files)
        add_listing(self._build, files)
        add_downloads(self._build, self._build.pages.values(), files)
        publication, problems = self._publication, self._publication.problems
        self._exit_stack.close()
        if self._is_first_language and not self._preview and not self._given_publication:
            log.info("gaai: %d lessons run", sum(not result.frozen for result in publication.results))
        self._log_once(map(printable, publication.notices()))
        with self._as_plugin_error():
            raise_any([] if self._preview else problems)
        self._log_once(map(str, problems))
        self._build.prepare_theme(env, files)

    @event_priority(100)  # before the search plugin
    def _add_notices(self, context: Any, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> None:
        if self.languages:
            self.languages.add_notices(page, self._publication.course)
        if self._preview:
            self._preview.cancel_if_saved(config)
            if entry := self._build.entry_of(page):
                add_banner(self._build, entry)

    @event_priority(-100)  # after mkdocs-static-i18n
    def _point_switcher(self, context: Any, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> None:
        if self.languages:
            self.languages.point_switcher(page, config)

    on_page_context = CombinedEvent(_add_notices, _point_switcher)

    @event_priority(-200)  # after whatever else adds to it
    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        return self._final_output(output, self._build.entry_of(page))

    @event_priority(-200)
    def on_post_template(self, output: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        return self._final_output(output, None)

    @event_priority(-200)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if self._preview:
            self._log_once(map(str, self._build.screening.theme_problems))
            self._preview.end(self._build)
        else:
            with self._as_plugin_error():
                raise_any(self._build.screening.theme_problems)

    @event_priority(-100)
    def on_serve(
        self, server: "LiveReloadServer", /, *, config: MkDocsConfig, builder: Callable[[], None]
    ) -> None:
        if self._preview:
            self._preview.attach(server, builder)

    def on_build_error(self, *, error: Exception) -> None:
        self._exit_stack.close()

    def on_shutdown(self) -> None:
        self._exit_stack.close()
        if self._preview:
            self._preview.close()

    def finish_pages(self, files: Files) -> None:
        """Call this once the pages of a language have their content."""
        Linking(self._build).link(self._build.pages)
        self._build.check_drawings(self._build.pages)
        settle_files(self._build, files, self._build.pages, whole=True)

    @property
    def build(self) -> SiteBuild:
        """That of the language which is being built."""
        return self._build

    def _final_output(self, html: str, entry: SitePage | None) -> str:
        html = translate_templates(html, self._build.language, self._publication.course)
        html = with_marked_alternates(html) if self.languages else html
        return self._build.screening.screened_output(html, entry)

    def _log_once(self, texts: Iterable[str]) -> None:
        """Log as information, since a warning would stop a strict server; and not again for each language."""
        for text in texts:
            if text not in self._logged:
                self._logged.add(text)
                log.info("gaai: %s", for_log(text))

    def _run_lessons(self, config: MkDocsConfig) -> Publication:
        course = load_course(Path.cwd(), config_file=Path(config.config_file_path))
        runs = self._exit_stack.enter_context(closing(Runs(course, course.select(), confirm=True)))
        return Publication.of(course, runs.result)

    @contextmanager
    def _as_plugin_error(self) -> Iterator[None]:
        """MkDocs's own commands print a plugin's error, and a traceback for any other."""
        try:
            yield
        except GaaiError as error:
            if self._given_publication or (self._preview and self._preview.build):
                raise
            raise PluginError(for_log(str(error))) from None


def _without_secrets(record: logging.LogRecord) -> bool:
    """MkDocs quotes a page's links in its warnings."""
    record.msg, record.args = without_secrets(record.getMessage()), None
    return True
