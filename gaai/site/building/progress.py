"""The list of each page's tasks, from which a reader's browser draws the progress through the course."""

import json
import re
from collections.abc import Iterator

from markupsafe import Markup
from mkdocs.structure.files import File, Files

from gaai.pages.words import gettext_for
from gaai.site.building.build import SiteBuild

LISTING = "assets/gaai/progress.json"
_TASK = re.compile(r'<[^<>]* data-gaai-task="([^"]*)"')


def tasks_in(html: str) -> list[list[str]] | None:
    """The ids of each task in a finished page. None if the page neither keeps nor shows a reader's work."""
    is_listed = any(sign in html for sign in (" data-gaai-task=", "<gaai-live ", "<gaai-progress "))
    return [ids.split() for ids in _TASK.findall(html)] if is_listed else None


def add_listing(build: SiteBuild, files: Files) -> list[File]:
    """Publish the list, if there is anything in it. Each language's build adds to those before it."""
    if old := files.src_uris.get(LISTING):
        files.remove(old)
    if not (pages := [page for each in build.languages for page in _pages(each)]):
        return []
    files.append(file := File.generated(build.config, LISTING, content=json.dumps(pages)))
    return [file]


def _pages(build: SiteBuild) -> Iterator[dict[str, object]]:
    order = {page.url: number for number, page in enumerate(build.nav.pages)}
    listed = (each for each in build.pages.values() if each.tasks is not None)
    for entry in sorted(listed, key=lambda each: order.get(each.page.url, len(order))):
        translation = build.publication.course.translations.get(entry.name)
        gettext = gettext_for(entry.labels)
        yield {
            "url": entry.page.url,
            "title": Markup(entry.page.title).striptags(),
            "original": translation.original if translation else entry.name,
            "language": translation.language if translation else build.language,
            "tasks": entry.tasks,
            "count": gettext("{solved} of {total} solved"),
        }
