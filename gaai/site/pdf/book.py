"""All of a site's pages in one page of its theme, so that its styles and scripts draw them as on the site."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jinja2
from mkdocs.commands.build import get_context
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page

from gaai.files import read_text

_HERE = Path(__file__).parent
_NUMBERS = "GAAI_PAGE_NUMBERS"


class Book(BasePlugin):  # type: ignore[type-arg]
    """Watches a build. With translations there is one for each language, and the default comes first."""

    def __init__(self) -> None:
        self._html = ""
        self.metadata: dict[str, str] = {}

    @event_priority(-200)
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        self._nav = nav

    @event_priority(-200)
    def on_env(self, env: jinja2.Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        """The pages come in the navigation's order, and those that it leaves out come last."""
        if self._html:
            return
        nav = self._nav
        placed: set[str] = set()
        pages = [file.page for file in files.documentation_pages() if file.page]
        parts = list(_parts([*nav, *pages], placed, 0))
        context: dict[str, Any] = dict(get_context(nav, files, config, base_url="."))
        # With these, the theme would follow links itself, or ask other hosts for stars and versions.
        features = [each for each in config.theme.get("features") or () if each == "content.code.annotate"]
        extra = {key: config.extra[key] for key in config.extra.keys() - {"version", "alternate", "consent"}}
        theme = {**config.theme, "features": features}
        context["config"] = {**config, "theme": theme, "extra": extra, "repo_url": None}
        self._html = jinja2.Template.render(
            env.from_string(read_text(_HERE / "book.html")),
            context,
            book={"parts": parts, "site": config.site_url or ""},
            styles=read_text(_HERE / "book.css"),
            script=read_text(_HERE / "book.js"),
        )
        given = {
            "/Title": config.site_name,
            "/Author": config.site_author,
            "/Subject": config.site_description,
        }
        self.metadata = {key: value for key, value in given.items() if value} | {"/Creator": "gaai"}

    def html(self, numbers: Mapping[str, int]) -> str:
        """The page, with these page numbers in its table of contents."""
        return self._html.replace(_NUMBERS, json.dumps(numbers), 1)


def _parts(items: Iterable[Any], placed: set[str], depth: int) -> Iterator[dict[str, Any]]:
    for item in items:
        if isinstance(item, Section) and (inner := list(_parts(item.children, placed, depth + 1))):
            yield from [{"title": item.title, "depth": depth}, *inner]
        elif isinstance(item, Page) and item.content is not None and item.url not in placed:
            placed.add(item.url)
            yield {
                "title": str(item.title),
                "depth": depth,
                "url": item.url,
                "file": item.file.src_uri,
                "html": item.content,
            }
