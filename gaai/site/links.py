"""What a page links to: publishing the course's files that it names, and mending addresses in its HTML."""

import html
import os
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

from gaai.engine import Course
from gaai.engine.checking.privacy import HIDDEN, LEADS_OUT, privacy_of

_TAG = re.compile(r"(?is)(<!--.*?-->)|<(?:a|img|video|audio|source|track|iframe|embed|object)\s[^>]*>")
_ADDRESS = re.compile(
    r"""(\s(?:src|href|poster|data)\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s>]+))|="[^"]*\"""", re.IGNORECASE
)


class PageLinks(Files):
    """The site's files as one page sees them. `looked_up` has the address that each name led to.

    `refused` says for each private file that the page links to why it can't be published.
    """

    def __init__(
        self, files: Files, page: File, config: MkDocsConfig, course: Course, *, publishes: bool = True
    ) -> None:
        self._publishes = publishes
        self._all, self._page, self._config = files, page, config
        self._course, self._root = course, course.root
        self.refused: dict[str, str] = {}
        self.looked_up: dict[str, str | None] = {}
        self.unfound: list[str] = []

    def __getattr__(self, name: str) -> object:
        return getattr(self._all, name)

    def get_file_from_path(self, path: str) -> File | None:
        """A file of the course that a lesson links to is published where it lies."""
        file = self._all.get_file_from_path(path)
        if file is None and (on_disk := self._root / path).is_relative_to(self._config.docs_dir):
            file = self._all.get_file_from_path(on_disk.relative_to(self._config.docs_dir).as_posix())
        if file is None and self._may_publish(path):
            place = str(self._root), self._config.site_dir, self._config.use_directory_urls
            file = File(path, *place, inclusion=InclusionLevel.INCLUDED)
            if self._publishes:
                self._all.append(file)
        self.looked_up[path] = f"{file.inclusion.is_excluded()} {file.url}" if file else None
        return file

    def relink(self, markup: str) -> str:
        """MkDocs leaves HTML as it is, so an address from the page's folder would lead nowhere."""
        return _TAG.sub(lambda tag: tag[1] or _ADDRESS.sub(self._relinked, tag[0]), markup)

    def as_served(self, path: str) -> File | None:
        """The file, and no page, at a path from this page's address, or else from its original's."""
        address, language = self._page.dest_uri, getattr(self._page, "locale_alternate_of", None)
        is_translated = language and language != self._course.default_language
        for start in (address, address.removeprefix(f"{language}/")) if is_translated else (address,):
            if (file := self.get_file_from_path(beside(start, path))) and not file.is_documentation_page():
                return file
        return None

    def _relinked(self, found: re.Match[str]) -> str:
        written = html.unescape(found[2] or found[3] or found[4] or "")
        if re.match(r"[\w+.-]+:|[/#?]|\Z", written):
            return found[0]
        address = urlsplit(written)
        path = unquote(address.path)
        if file := self.as_served(path):
            if file.dest_uri == beside(self._page.dest_uri, path):
                return found[0]
        elif not (file := self.get_file_from_path(as_written := beside(self._page.src_uri, path))):
            self.unfound += [written] if posixpath.splitext(as_written)[1] not in ("", ".html") else []
            return found[0]
        return f'{found[1]}"{html.escape(address._replace(path=file.url_relative_to(self._page)).geturl())}"'

    def _may_publish(self, path: str) -> bool:
        """Only a page outside docs/ can publish a file by linking to it, and that file can't be a page."""
        source, docs = self._root / path, self._config.docs_dir
        if Path(self._page.abs_src_path or docs).is_relative_to(docs) or re.search(r"^\.\./|\.md$|\0", path):
            return False
        if not os.path.isfile(source):
            return False
        reason = privacy_of(self._course).why_private(source)
        if reason not in ("", HIDDEN, LEADS_OUT):  # a link to one of those is told of as a broken one
            self.refused[path] = reason
        return not reason


def beside(file: str, path: str) -> str:
    """Where a path leads from a file's folder."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))
