"""Keeping each page as it was rendered, for as long as all that it used is unchanged."""

import glob
import hashlib
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from gaai import store
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.publication import Publication
from gaai.engine.running.cache import installation
from gaai.engine.source.config import read_config, with_variables
from gaai.pages.handout import Handout
from gaai.pages.uses import Uses
from gaai.render.references.targets import Targets, targets_in
from gaai.runtime.observing.fingerprints import Input, fingerprint, opened_files
from gaai.runtime.outputs.views import VIEWS
from gaai.site.building import patches
from gaai.site.building.expander import Expander
from gaai.site.building.memory import Packed
from gaai.site.complaints import LOGGER
from gaai.site.links import PageLinks
from gaai.upstream import lock

# These differ from one command to the next. The navigation has a digest of its own.
_NOT_ON_A_PAGE = {"site_dir", "dev_addr", "watch", "strict", "plugins", "hooks", "nav"}


@dataclass
class RenderedPage:
    """A page's content with all that went into it, its search entries, and its HTML under one navigation."""

    key: str
    uses: Uses
    digests: dict[tuple[str, str], str | None] = field(default_factory=dict)
    links: dict[str, str | None] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    anchor_links: dict[str, dict[str, str]] = field(default_factory=dict)
    targets: Targets = field(default_factory=Targets)
    answer: str = ""  # what its marks stood for when `search` and `html` were made
    handout: Handout | None = None  # what its notebook is made from
    offer: str = ""  # the links to that notebook, as `html` has them
    search: Packed[list[Any]] | None = None
    navigation: str = ""
    html: Packed[str] | None = None

    def take(self, page: Page) -> None:
        """Note what rendering has made of a page."""
        self.targets = targets_in(page.content or "")
        if page.present_anchor_ids is not None:
            page.present_anchor_ids |= {each.anchor for each in self.targets.labels.values()}
        self.state = patches.rendered_state(page)
        self.anchor_links = {file.src_uri: links for file, links in (page.links_to_anchors or {}).items()}

    def restore(self, page: Page, files: Files) -> None:
        """Make a page as rendering would."""
        patches.restore_rendered_state(page, self.state)
        page.links_to_anchors = {files.src_uris[name]: links for name, links in self.anchor_links.items()}


def navigation_digest(nav: Navigation, files: Files) -> str:
    """All that the theme shows of other pages."""

    def outline(items: Any) -> list[Any]:
        return [(item.title, getattr(item, "url", None), outline(item.children or ())) for item in items]

    def translations(file: File) -> list[str]:
        return [each.url for each in getattr(file, "alternates", {}).values()]

    pages = files.documentation_pages()
    return _digest(
        outline(nav), [(file.url, file.page and file.page.meta, translations(file)) for file in pages]
    )


class PageCache:
    """One file a page."""

    def __init__(
        self, config: MkDocsConfig, publication: Publication, expander: Expander, *, previewing: bool
    ) -> None:
        course = publication.course
        self._publication, self._expander = publication, expander
        self._folder = course.scratch("preview" if previewing else "pages")
        self._setup = _digest(
            (installation(), LOGGER),
            with_variables(read_config(course.config_file)),
            _as_loaded(config),
            [fingerprint("matches", glob.escape(str(course.root / name))) for name in (VIEWS, lock.NAME)],
            (course.root, course.named_checkout, expander.filters),
        )

    @property
    def is_empty(self) -> bool:
        """Whether no build has stored a page here."""
        return not any(self._folder.glob("*"))

    def key(self, page: Page, name: str) -> str:
        """A digest of the settings, the page's text and its own lesson."""
        lesson = self._publication.lesson_of(name)
        own = lesson and (
            (lesson.id, lesson.seed, lesson.parts),
            [
                (each.hide, each.fold, each.label, each.caption, each.panels, each.alts, each.columns)
                for each in lesson.cells
            ],
            self._publication.comparison(lesson).result.steps,
        )
        return _digest(
            self._setup, name, page.url, patches.assigned_title(page), page.meta, page.markdown, own
        )

    def load(
        self, page: Page, key: str, links: PageLinks, fingerprint_of: Callable[[Input], str]
    ) -> RenderedPage | None:
        """The page as it was rendered, if it would come out the same."""
        stored: RenderedPage | None = store.load(self._file(page), key)
        if stored is None or any(fingerprint_of(each) != was for each, was in stored.uses.files.items()):
            return None
        if stored.digests != self._digests(stored.uses):
            return None
        for path in stored.links:
            links.get_file_from_path(path)
        is_linked_alike = links.looked_up == stored.links and all(
            map(links.src_uris.get, stored.anchor_links)
        )
        return stored if is_linked_alike else None

    def store(self, page: Page, rendered: RenderedPage) -> None:
        """Don't cache under -q, which hides the warnings that keep a page out of the cache."""
        if logging.getLogger(LOGGER).isEnabledFor(logging.WARNING):
            store.save(
                self._file(page), rendered.key, replace(rendered, digests=self._digests(rendered.uses))
            )

    def _digests(self, uses: Uses) -> dict[tuple[str, str], str | None]:
        lessons = self._publication.course.lessons

        def figures(name: str) -> str:
            return _digest([(step.output.figures, step.skipped) for step in self._publication.steps_of(name)])

        found = {("lesson", name): figures(name) if name in lessons else None for name in uses.lessons}
        for path in opened_files(uses.files):  # a page may not show one that git ignores
            found["ignored", path] = str(privacy_of(self._publication.course).is_ignored(Path(path)))
        return found | {
            ("variable", name): self._expander.variable_digest(name)
            for name in {*uses.variables, "source", "progress"}
        }

    def _file(self, page: Page) -> Path:
        return self._folder / _digest(page.url)[:32]


def _as_loaded(config: MkDocsConfig) -> str:
    """The settings as pages get them. A YAML tag or the macros' main.py may have computed any."""
    settings = {name: value for name, value in config.items() if name not in _NOT_ON_A_PAGE}
    settings["theme"] = dict(config.theme)
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(settings))  # the addresses of functions and objects


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()
