"""The last look at a finished page, for secrets and for the folders of the author's machine."""

import html
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from gaai.engine import Course
from gaai.engine.checking.privacy import home_folder, path_pattern, privacy_of, refusal
from gaai.engine.publication import Publication
from gaai.errors import GaaiError, Mistake, without_secrets
from gaai.files import read_text, shown_path
from gaai.pages.markup import escaped
from gaai.redaction import HIDDEN, Kind, Secrets
from gaai.runtime.observing.fingerprints import Input
from gaai.site.building import patches
from gaai.site.building.named_files import cannot_publish
from gaai.site.building.page_cache import RenderedPage
from gaai.site.building.site_page import SitePage

# Highlighting cuts a line of code into spans, and a picture in the page is long and no text.
_NOT_TEXT = re.compile(r"</?span[^>]*>|;base64,[A-Za-z0-9+/]{200,}")
_ENTITIES = {"&quot;": '"', "&#34;": '"', "&#39;": "'", "&#x27;": "'", "&gt;": ">", "&lt;": "<", "&amp;": "&"}


class Screening:
    """Each method takes the page's own file, and the others that it `used`."""

    def __init__(self, course: Course) -> None:
        self._root, self._privacy = course.root, privacy_of(course)
        self._folders = {str(course.root): "."} if len(course.root.parts) > 2 else {}  # /app is no secret
        if course.settings.upstream and os.path.isabs(course.repository):
            self._folders[course.repository] = "…/pin"
        if home := home_folder():
            self._folders[home] = "~"
        self._folders |= {escaped(folder): shown for folder, shown in self._folders.items()}  # in an export

    def screened(
        self, text: str, page: str, used: Collection[Input] = (), kind: Kind = "prose"
    ) -> tuple[str, list[GaaiError]]:
        """A page's HTML or Markdown as a preview may show it, and what forbids publishing it."""
        problems: list[GaaiError] = []
        for folder in sorted(self._folders, key=len, reverse=True):
            if folder in text and not self._place(folder, page, used):  # one that the author typed is meant
                if re.search(rf"""(?:(?:href|src)=["']?|\]\()(?:file://)?{path_pattern(folder)}""", text):
                    message = "a link here leads to a folder of this machine, which no reader has"
                    problems.append(Mistake(message, file=page, mend="write its address from the page"))
                text = re.sub(path_pattern(folder), self._folders[folder], text)
        secrets, plain = self._privacy.secrets_with(used), _as_read(text)
        kind = self._privacy.kind_of_page(page, kind)
        found = {plain[each.start : each.end]: each.what for each in secrets.find(plain, kind)}
        for value, what in found.items():
            problems.append(refusal(what, *(self._place(value, page, used) or (page, None))))
        return _without(found, text, secrets) if found else text, problems

    def line_of(self, text: str, page: str) -> int | None:
        """The first line of a page's file that has this text."""
        return place[1] if (place := self._place(text, page, ())) else None

    def _place(self, value: str, page: str, used: Collection[Input]) -> tuple[str, int] | None:
        """The file and the line where the author wrote this."""
        first = value.split()[0] if "\n" in value else value
        for path in (self._root / page, *(Path(each.path) for each in used)):
            with suppress(GaaiError):
                if (start := (text := read_text(path)).find(first)) >= 0:
                    return shown_path(path, self._root), text.count("\n", 0, start) + 1
        return None


class PageScreening(Screening):
    """With `theme_is_uniform`, the theme adds the same to every page, so it is screened on one alone."""

    def __init__(self, publication: Publication, *, theme_is_uniform: bool) -> None:
        super().__init__(publication.course)
        self._publication = publication
        self._theme_is_uniform, self._theme_is_screened = theme_is_uniform, False
        self.theme_problems: list[GaaiError] = []  # found once MkDocs has begun to write

    def may_reuse(self, stored: RenderedPage) -> bool:
        """Whether a cached page has no secret that is new, and links to no source that git now ignores."""
        if any(self._root / file in self._privacy.ignored for file in stored.sources):
            return False
        text = f"{stored.state['content']}{stored.state['meta']}{stored.handout and stored.handout.code}"
        return not self._privacy.secrets.find_known(text)

    def screen_content(self, entry: SitePage) -> None:
        """Call this before the page is cached, or indexed for search."""
        page, name, uses = entry.page, entry.name, entry.rendered.uses
        page.content, problems = self.screened(page.content or "", name, uses.files)
        problems += self.screened(f"{page.title}\n{page.meta}", name, uses.files)[1]
        for path, reason in entry.links.refused.items():
            problems.append(cannot_publish(path, reason).at(name, self.line_of(Path(path).name, name)))
        for path in sorted(filter(os.path.isfile, uses.quoted)):
            try:
                self._privacy.check_listing(Path(os.path.relpath(path, self._root)).as_posix())
            except GaaiError as error:
                problems.append(error.at(name, self.line_of(Path(path).name, name)))
        if problems:
            patches.assign_title(page, without_secrets(page.title or ""))
            self._publication.add(name, {str(each): each for each in problems}.values())

    def screened_output(self, output: str, entry: SitePage | None) -> str:
        """A file that the theme has made, of a page or of a template such as 404.html."""
        if entry and self._theme_is_uniform and self._theme_is_screened:
            return output
        self._theme_is_screened |= bool(entry)
        name = entry.name if entry else self._publication.course.config_file.name
        output, problems = self.screened(output, name, entry.rendered.uses.files if entry else (), "script")
        self.theme_problems = self.theme_problems or problems
        return output


def _as_read(markup: str) -> str:
    text = _NOT_TEXT.sub("", markup)
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return text


def _without(values: Iterable[str], markup: str, secrets: Secrets) -> str:
    for value in values:
        for form in (html.escape(value), html.escape(value, quote=False), value):
            markup = markup.replace(form, html.escape(HIDDEN))
    return "" if secrets.find(_as_read(markup)) else markup
