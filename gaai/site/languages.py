"""Working beside mkdocs-static-i18n, which builds the site once a language, from the pages of docs/ alone."""

import copy
import logging
import os
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from gaai.engine import Course
from gaai.engine.source.readers.table import is_markdown
from gaai.render.labels import labels
from gaai.site.building import patches
from gaai.site.complaints import LOGGER
from gaai.site.setup import LessonFile

UNTRANSLATED = "This page has not been translated."
_IN_TEMPLATES = {
    "Made with": '{}\n    <a href="https://squidfunk.github.io/',
    "404 - Not found": "<h1>{}</h1>",
}
_ALTERNATE = re.compile(r'<link rel="alternate"(?= href="[^"]*" hreflang=)')


class Languages:
    """What gaai does at MkDocs's steps on a site with that plugin. One serves the builds of all languages."""

    def __init__(self, plugin: Any) -> None:
        self._plugin = plugin
        self._disguised: dict[str, File] = {}
        self._originals: Files = Files([])
        self._stand_ins: dict[File, File] = {}
        self._home: Page | None = None
        patches.keep_search_entries(plugin)
        for module in ("plugin", "reconfigure"):
            logging.getLogger(f"{LOGGER}.plugins.mkdocs_static_i18n.{module}").addFilter(_applies_with_gaai)

    def disguise_as_docs_pages(self, files: Files, config: MkDocsConfig) -> None:
        """Pass the lessons off as pages of docs/, and keep from the plugin the files that have no source."""
        self._disguised = {}
        for file in [each for each in files if isinstance(each, LessonFile) or each.abs_src_path is None]:
            is_notebook = isinstance(file, LessonFile) and not is_markdown(file.src_uri)
            # Without the dash, the plugin would take the ending of a.py or a.jl for a language.
            name = f"{file.src_uri}-.md" if is_notebook else file.src_uri
            self._disguised[name] = file
            files.remove(file)
            if file.is_documentation_page():
                place = config.docs_dir, config.site_dir, config.use_directory_urls
                files.append(File(name, *place, dest_uri=file.dest_uri))

    def restore_sources(self, files: Files, config: MkDocsConfig) -> None:
        """Give the plugin's copies their true sources."""
        for name, file in self._disguised.items():
            if not file.is_documentation_page():
                files.append(file)
            elif (made := files.src_uris.get(name)) and made.abs_src_path == os.path.join(
                config.docs_dir, made.src_path
            ):
                files.remove(made)
                patches.restore_source(made, file, is_renamed=name != file.src_uri)
                files.append(made)
        if self._plugin.is_default_language_build:
            self._originals = files
            return
        config.theme.static_templates.discard("404.html")  # there is one, and it has been written
        # Copy the files: this language's nav would otherwise change the parents of the original pages.
        self._stand_ins = {file: copy.copy(file) for file in self._originals.documentation_pages()}
        for stand_in in self._stand_ins.values():
            stand_in.page = None
        self._fall_back_on_originals(files)

    def _fall_back_on_originals(self, files: Files) -> None:
        """Without fallback_to_default, a link or a nav entry to an untranslated page leads nowhere."""
        own, originals = files.get_file_from_path, dict(self._originals.src_uris)
        default = self._plugin.default_language

        def find(path: str) -> File | None:
            stem, ending = os.path.splitext(path)
            file = own(path) or originals.get(path) or originals.get(f"{stem}.{default}{ending}")
            return self._stand_ins.get(file, file) if file else None

        patches.replace_file_lookup(files, find)

    def settle_nav(self, nav: Navigation, config: MkDocsConfig) -> None:
        """Title the entries that lead to originals, and have the logo and the switcher lead somewhere."""
        for original, stand_in in self._stand_ins.items():
            if stand_in.page and original.page and stand_in.page.title is None:
                patches.assign_title(stand_in.page, original.page.title)
        self._stand_ins = {}
        if not self._plugin.is_default_language_build:
            nav.homepage = nav.homepage or self._home
            return
        self._home = nav.homepage
        pages = [page.file for page in (nav.homepage, *nav.pages) if page]
        for entry in (*self._plugin.extra_alternate, *config.extra.get("alternate", ())):
            language = entry.get("lang")
            versions = (getattr(file, "alternates", {}).get(language) for file in pages)
            home = re.fullmatch(rf"(/|/.*/){language}/(index\.html)?", entry.get("link", ""))
            if home and (first := next(filter(None, versions), None)):
                entry["link"] = home[1] + first.url

    def add_notices(self, page: Page, course: Course) -> None:
        """Say in each language that lacks the page that it does. A script shows the reader's notice."""
        versions, notices = getattr(page.file, "alternates", None), ""
        for language in self._plugin.build_languages if versions else ():
            is_copy = language == self._plugin.current_language != getattr(page.file, "locale", None)
            if is_copy or language not in (versions or ()):
                words = escape(labels(language, course).get(UNTRANSLATED, UNTRANSLATED))
                more = f'lang="{language}"' + ("" if is_copy else f' id="untranslated-{language}" hidden')
                notices += f'<p class="gaai-notice gaai-untranslated" {more} data-search-exclude>{words}</p>'
        title, end, rest = (page.content or "").partition("</h1>")
        page.content = title + end + notices + rest if end else notices + title

    def point_switcher(self, page: Page, config: MkDocsConfig) -> None:
        """Lead to this page in each language, or else to its notice, by links that work under any path."""
        versions = getattr(page.file, "alternates", {})
        original = versions.get(self._plugin.default_language, page.file).url.removeprefix("./")
        # The plugin sets this attribute for each page.
        for entry in getattr(config.extra, "alternate", ()) if versions else ():
            if (language := entry.get("lang")) in self._plugin.build_languages and "//" not in entry["link"]:
                own = versions.get(language)
                entry["link"] = own.url if own else f"{original}#untranslated-{language}"

    def others(self) -> Iterator[str]:
        """Turn the plugin to each further language, as it does by itself after a whole build."""
        for language in self._plugin.build_languages:
            if language != self._plugin.default_language:
                patches.switch_language(self._plugin, language)
                yield language


def labels_for(page: str, course: Course, config: MkDocsConfig) -> dict[str, str]:
    """A translation has its own language, and any other page the theme's, which mkdocs-static-i18n sets."""
    translation = course.translations.get(page)
    language = translation.language if translation else config.theme.get("language") or config.theme.locale
    return labels(str(language), course)


def translate_theme(nav: Navigation, config: MkDocsConfig, course: Course) -> None:
    """Apply the labels to the words that gaai and its starter put into the menu and the theme's switch."""
    words = labels(str(config.theme.get("language") or config.theme.locale), course)
    for item in nav:
        if item.title in ("Home", "Lessons"):
            patches.assign_title(item, words.get(item.title, item.title))
    for scheme in palette if isinstance(palette := config.theme.get("palette"), list) else ():
        toggle = scheme.get("toggle") or {}
        # The next language is built with the same settings, and the course may give it a name of its own.
        name = toggle.get("name", "")
        english = toggle["english"] if toggle.get("translated") == name else name
        if english in words or "english" in toggle:
            name = words.get(english, english)
            toggle |= {"english": english, "name": name, "translated": name}


def translate_templates(html: str, language: str, course: Course) -> str:
    """Apply the labels to the English that Material's templates have outside its own translations."""
    words = labels(language, course)
    for english, place in _IN_TEMPLATES.items():
        if english in words:
            html = html.replace(place.format(english), place.format(escape(words[english])))
    return html


def with_marked_alternates(html: str) -> str:
    """Material takes a plain link to another language for a site's root, and asks there for a sitemap."""
    return _ALTERNATE.sub('<link rel="alternate translation"', html)


def _applies_with_gaai(record: logging.LogRecord) -> bool:
    """With gaai, the switcher works under instant navigation, and a language can do without a home page."""
    return not re.search("navigation.instant|Could not find a homepage", record.getMessage())
