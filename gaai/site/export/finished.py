"""A project for Zensical, made from a real build: each page is finished, and gets only its theme there."""

import json
import math
import posixpath
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from gaai.engine import Course
from gaai.engine.publication import Publication
from gaai.engine.source.readers.markdown import MARKDOWN
from gaai.errors import Mistake, raise_any
from gaai.files import read_text, write_if_changed
from gaai.site.building import destination
from gaai.site.building.screening import Screening
from gaai.site.commands import build_watched
from gaai.site.export.configuration import FILE, other_plugins, overrides

_THEME, _TEMPLATE, _SCRIPT = "overrides", "gaai-page.html", "assets/gaai/zensical-search.js"
_OWN = Path(__file__).with_name("zensical")
_REMADE = ("sitemap.xml", "sitemap.xml.gz", "404.html", "search/search_index.json")
_SETTINGS = """site_name site_url site_description site_author copyright repo_url repo_name use_directory_urls
    extra_css extra_javascript""".split()
# What Zensical's theme reads of a page's front matter and of `extra`. The rest never reached a reader.
_READ = """title description author hide icon status subtitle search comments
    alternate analytics annotate consent generator homepage polyfills scope social version""".split()


def export_finished(publication: Publication, target: Path) -> int:
    """Write the project, unless a build would refuse, and count its pages. An old one stays until then."""
    destination.check(target.resolve(), publication.course, f"{_THEME}/{_TEMPLATE}", "finished export")
    project = _Project(publication.course)
    with tempfile.TemporaryDirectory(dir=publication.course.scratch()) as work:
        draft = Path(work, "project")
        build_watched(publication, draft / "docs", project, reuse=False)
        project.write(draft)
        destination.replace(target.resolve(), draft)
    if plugins := other_plugins(publication.course):
        publication.notes.append(f"The export lacks what these add to the theme's part of a page: {plugins}")
    return len(project.pages)


class _Project(BasePlugin):  # type: ignore[type-arg]
    """Watches the build of each language, the default one first."""

    def __init__(self, course: Course) -> None:
        self.pages: dict[str, str] = {}
        self._course, self._screening = course, Screening(course)
        self._unwanted = set(_REMADE)
        self._published: set[str] = set()
        self._settings: dict[str, Any] = {}
        self._folders: list[str] = []  # of the languages other than the default one
        self._nav: list[Any] = []
        self._navs: dict[Navigation, list[int]] = {}  # the part of that one which each language has

    @event_priority(-200)
    def on_env(self, env: Any, /, *, config: MkDocsConfig, files: Files) -> None:
        self._custom = Path(config.theme.custom_dir) if config.theme.custom_dir else None
        self._search = getattr(config.plugins.get("material/search"), "config", None)
        self._contents_title = config.mdx_configs.get("toc", {}).get("title")
        if (i18n := config.plugins.get("i18n")) and not i18n.is_default_language_build:
            self._folders.append(f"{i18n.current_language}/")
        templates = self._custom.rglob("*.html") if self._custom else ()
        self._read = {*_READ, *re.findall(r"\w+", " ".join(map(read_text, templates)))}
        themes = {Path(each) for each in config.theme.dirs} - {self._custom}
        for file in files:
            self._published.add(file.abs_src_path or "")
            if file.is_documentation_page() or Path(file.src_dir or "") in themes:
                self._unwanted.add(file.dest_uri)
            else:
                self._unwanted.discard(file.dest_uri)

    @event_priority(-200)
    def on_page_context(self, context: Any, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> None:
        if nav not in self._navs:
            self._navs[nav] = [len(self._nav), len(self._nav) + len(nav)]
            self._nav += map(_entry, nav)
        template = page.meta.get("template", "main.html")
        if template != "main.html" and not (self._custom and (self._custom / template).is_file()):
            message = f"a finished export can't give this page what its template {template} shows"
            raise Mistake(message, file=page.file.src_uri, mend="do without the plugin that it comes from")
        settings = self._settings_of(config)
        self._settings = self._settings or {**settings, "extra": {**settings["extra"], "alternate": []}}
        own = {
            "template": template,
            "config": _changes(self._settings, settings)
            | {key: _changes(self._settings[key], settings[key]) for key in ("theme", "extra")},
            "nav": self._navs[nav],
            "home": _link(nav.homepage),
            "page": {
                "title": page.title,
                "toc": [_heading(each) for each in page.toc],
                "edit_url": page.edit_url,
                "is_homepage": page.is_homepage,
                "previous_page": _link(page.previous_page),
                "next_page": _link(page.next_page),
            },
        }
        read = self._read | {"tags"} if context.get("tags") else self._read
        meta = {key: value for key, value in page.meta.items() if key in read}
        front = self._as_yaml(meta | {"template": _TEMPLATE, "gaai": own}, page.file.src_uri)
        # Markdown and Zensical would change the HTML, so the page shows it from its front matter.
        html = yaml.safe_dump(
            {"gaai_html": page.content}, allow_unicode=True, default_style='"', width=math.inf
        )
        self.pages[_name(page)] = f"---\n{front}{html}---\n<div>\n{page.content}\n</div>\n"

    def write(self, draft: Path) -> None:
        """Make a project of the built site, which lies in docs/ there."""
        for name in self._unwanted:
            (draft / "docs" / name).unlink(missing_ok=True)
        shutil.copytree(_OWN, draft / _THEME, ignore=shutil.ignore_patterns("*.js"))
        (draft / ".cache").mkdir()  # in the place of Zensical's last one
        settings = self._settings
        settings["extra"] |= {"gaai_nav": next(iter(self._navs.values())), "gaai_folders": self._folders}
        settings["theme"] |= {"name": "material", "custom_dir": _THEME}
        search = {key: (self._search or {}).get(key) for key in ("enabled", "separator")}
        settings |= {
            "nav": self._nav,
            "plugins": [{"search": {"enabled": False} | _given(search)}],
            "markdown_extensions": [{"toc": {"title": self._contents_title}}],
            "exclude_docs": "!*",
            "validation": False,  # the build has done that, and the addresses are final
        }
        files = {f"docs/{name}": text.encode() for name, text in self.pages.items()}
        files |= overrides(self._course, self._published, _THEME) if self._custom else {}
        files[f"docs/{_SCRIPT}"] = (_OWN / posixpath.basename(_SCRIPT)).read_bytes()
        files[FILE] = self._as_yaml(settings, self._course.config_file.name).encode()
        for name, content in files.items():
            write_if_changed(draft / name, content)

    def _settings_of(self, config: MkDocsConfig) -> dict[str, Any]:
        """As they are for the current page. The language switcher's links count from the site's top."""
        extra = {key: value for key, value in config.extra.items() if key in self._read}
        versions = getattr(config.extra, "alternate", extra.get("alternate"))  # mkdocs-static-i18n's
        top = urlsplit(config.site_url or "/").path
        extra["alternate"] = [
            {**each, "link": each["link"].removeprefix(top) or "./"} for each in versions or ()
        ]
        theme = {"variant": "classic", **_given(config.theme), "locale": None}
        return _given({key: config[key] for key in _SETTINGS} | {"extra": extra, "theme": _given(theme)})

    def _as_yaml(self, data: dict[str, Any], source: str) -> str:
        text = json.dumps(data, ensure_ascii=False, default=_plain)
        text, problems = self._screening.screened(text, source)
        raise_any(problems)
        return yaml.safe_dump(json.loads(text), allow_unicode=True, sort_keys=False)


def _name(page: Page) -> str:
    """The file that Zensical publishes at the page's address, and takes for an index only if it is one."""
    address = page.file.dest_uri
    return re.sub(r"\.html$" if page.is_index else r"(/index)?\.html$", MARKDOWN.suffix, address)


def _entry(item: Any) -> dict[str, Any]:
    if item.is_section:
        return {str(item.title): [_entry(each) for each in item.children]}
    return {str(item.title): _name(item) if item.is_page else item.url}


def _heading(item: Any) -> dict[str, Any]:
    own = {"content": item.title, "title": item.title, "url": item.url, "level": item.level}
    return own | {"children": [_heading(each) for each in item.children]}


def _link(page: Page | None) -> dict[str, Any] | None:
    return {"title": page.title, "url": page.url or "./"} if page else None


def _changes(usual: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in own.items() if value != usual.get(key)}


def _given(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A copy, since mkdocs-static-i18n changes them for each language."""
    given = {key: value for key, value in settings.items() if value is not None}
    return dict(json.loads(json.dumps(given, default=_plain)))


def _plain(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else str(value)
