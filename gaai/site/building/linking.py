"""Resolving the references of a site's pages, once all of them are rendered or taken from the cache."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from gaai.engine.source.marks import Mark
from gaai.errors import GaaiError
from gaai.files import read_text
from gaai.pages.words import gettext_for
from gaai.render.anchors import without_tags
from gaai.render.references.targets import headings_in
from gaai.render.references.works import Library
from gaai.render.references.writing import Sheet, Writer
from gaai.site.building import patches
from gaai.site.building.site_page import SitePage
from gaai.site.links import beside

if TYPE_CHECKING:
    from gaai.site.building.build import SiteBuild


class Linking:
    """The pages of one language's build as they are now.

    The cache keeps a page with its marks, and with the `answer` that they got. Only if that differs is the
    page put into the theme and the search index again.
    """

    def __init__(self, build: "SiteBuild") -> None:
        self._build, self._course = build, build.publication.course
        self._library = Library(self._course.root, self._course.settings.bibliography)
        self._pages_in = cache(self._in_language)

    def link(self, names: Iterable[str]) -> None:
        """Call this once these pages have their content."""
        for entry in (self._build.pages[name] for name in names):
            page, rendered = entry.page, entry.rendered
            if not rendered.targets.skeleton:
                continue
            writer = self.writer(entry)
            if (answer := writer.whole(rendered.targets.skeleton)) != rendered.answer:
                rendered.answer, rendered.html, rendered.search = answer, None, None
                entry.needs_storing |= entry.reused
            page.content = self.writer(entry).whole(page.content or "")
            _retitle(page.toc, entry)
            self._build.screening.screen_content(entry)
            self._report(entry, writer.problems)

    def stale(self) -> set[str]:
        """The addresses of the pages whose references would now read otherwise."""
        return {
            entry.page.file.dest_uri
            for entry in self._build.pages.values()
            if (skeleton := entry.rendered.targets.skeleton)
            and self.writer(entry).whole(skeleton) != entry.rendered.answer
        }

    def writer(self, entry: SitePage, exported: Callable[[Any], str] | None = None) -> Writer:
        """For an export, `exported` gives the name of a page's file there."""
        file = entry.page.file

        def address(sheet: Sheet) -> str:
            if exported:
                path = posixpath.relpath(f"/{exported(sheet.file)}", posixpath.dirname(f"/{exported(file)}"))
                return path.replace(" ", "%20")
            return str(sheet.file.url_relative_to(file))

        translation = self._course.translations.get(entry.name)
        pages = self._pages_in(translation.language if translation else None)
        return Writer(
            self._sheets[entry.name],
            pages,
            lambda path: self._find(path, entry, pages),
            address,
            self._library,
            gettext_for(entry.labels),
            is_markdown=bool(exported),
        )

    @cached_property
    def _sheets(self) -> Mapping[str, Sheet]:
        """A page that has no translation may be in the default language's build alone."""
        sheets = {}
        for name, entry in (self._build.languages[0].pages | self._build.pages).items():
            page, targets = entry.page, entry.rendered.targets
            sheets[name] = Sheet(name, str(page.title), targets, page.present_anchor_ids or set(), page.file)
        return sheets

    def _in_language(self, language: str | None) -> Sequence[Sheet]:
        """Each page once: in this language if it has been translated, and else its original."""
        translations = self._course.translations
        sheets = {name: each for name, each in self._sheets.items() if name not in translations}
        for each in translations.values():
            if each.language == language and each.page in self._sheets:
                sheets[each.original] = self._sheets[each.page]
        return list(sheets.values())

    def _find(self, path: str, entry: SitePage, pages: Sequence[Sheet]) -> Sheet | None:
        """Books for other tools name a page without its suffix, too."""
        path = beside(entry.page.file.src_uri, path).lstrip("/")
        stems = (each for each in pages if posixpath.splitext(each.file.src_uri)[0] == path)
        if not (file := entry.links.get_file_from_path(path)):
            return next(stems, None)
        return next((each for each in self._sheets.values() if each.file.src_uri == file.src_uri), None)

    def _report(self, entry: SitePage, problems: Iterable[tuple[Mark, GaaiError]]) -> None:
        publication = self._build.publication
        lesson, told = publication.lesson_of(entry.name), set[str]()
        for mark, problem in problems:
            if mark.role == "reference" and not publication.whole and self._may_be_unread(mark, entry):
                continue
            file = mark.file or entry.name
            problem.at(file, mark.line or self._line(mark, file))
            is_lenient = mark.lenient or (lesson and lesson.reader.is_lenient)
            if str(problem) not in told:
                (publication.warn if is_lenient else publication.add)(entry.name, [problem])
            told.add(str(problem))

    def _may_be_unread(self, mark: Mark, entry: SitePage) -> bool:
        """A check of some lessons renders no other page, but a label that is in no file is nowhere."""
        unread = (name for name in self._sheets if not self._build.publication.covers(name))
        words = re.compile(re.escape(mark.label).replace(r"\-", r"\W+"), re.IGNORECASE)
        return any(mark.page or words.search(self._text(name)) for name in unread)

    def _line(self, mark: Mark, file: str) -> int | None:
        """The first line that refers to a label or a key, or the second that gives a label."""
        label = re.escape(mark.label) + r"(?![\w-])"
        if mark.role == "work":
            pattern, wanted = rf"@\{{?{label}", 0
        elif mark.role == "reference":
            address = re.escape(mark.page) + (f"#{label}" if mark.label else "")
            pattern, wanted = rf"\[\]\({address}|ref\{{{label}", 0
        else:
            pattern, wanted = rf"(?:[{{: ]#|label\W{{1,4}}){label}", 1
        text = self._text(file)
        lines = [text.count("\n", 0, each.start()) + 1 for each in re.finditer(pattern, text)]
        if not lines:
            return self._build.screening.line_of(mark.label or mark.page, file)
        return lines[: wanted + 1][-1]

    def _text(self, file: str) -> str:
        with suppress(GaaiError):  # a plugin may have made the page
            return read_text(self._course.root / file)
        return ""


def link_again(build: "SiteBuild", old: SitePage) -> set[str]:
    """Link a page that a preview has rendered again. Give the addresses of those that this makes stale."""
    Linking(build).link([old.name])
    if build.pages[old.name].rendered.targets == old.rendered.targets:
        return set()
    return {address for each in build.languages for address in Linking(each).stale()}


def _retitle(contents: Iterable[Any], entry: SitePage) -> None:
    """The table of contents was made while the references in its headings had no text."""
    for item in contents:
        if "<gaai-" in getattr(entry.rendered.targets.headings.get(item.id), "caption", ""):
            caption = headings_in(entry.page.content or "")[item.id].caption
            patches.assign_title(item, without_tags(caption))
        _retitle(item.children, entry)
