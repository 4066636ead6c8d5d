"""What a page links to: publishing the course's files that it names, and mending addresses in its HTML."""

import html
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

_TAG = re.compile(r"<(?:a|img|video|audio|source|track|iframe|embed|object)\s[^>]*>", re.IGNORECASE)
_ADDRESS = re.compile(
    r"""(\s(?:src|href|poster|data)\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE
)


class PageLinks(Files):
    """The site's files as one page sees them. `looked_up` has the address that each name led to."""

    def __init__(self, files: Files, page: File, config: MkDocsConfig, root: Path) -> None:
        self._all, self._page, self._config, self._root = files, page, config, root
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
            config = self._config
            file = File(
                path,
                str(self._root),
                config.site_dir,
                config.use_directory_urls,
                inclusion=InclusionLevel.INCLUDED,
            )
            self._all.append(file)
        self.looked_up[path] = f"{file.inclusion.is_excluded()} {file.url}" if file else None
        return file

    def relink(self, markup: str) -> str:
        """MkDocs leaves HTML as it is, so an address from the page's folder would lead nowhere."""
        return _TAG.sub(lambda tag: _ADDRESS.sub(self._relinked, tag[0]), markup) if "<" in markup else markup

    def _relinked(self, found: re.Match[str]) -> str:
        written = html.unescape(found[2] or found[3] or found[4] or "")
        if re.match(r"[\w+.-]+:|[/#?]|\Z", written):
            return found[0]
        address = urlsplit(written)
        as_served, as_written = (
            posixpath.normpath(posixpath.join(posixpath.dirname(start), unquote(address.path)))
            for start in (self._page.dest_uri, self._page.src_uri)
        )
        if (file := self.get_file_from_path(as_served)) and not file.is_documentation_page():
            return found[0]
        if not (file := self.get_file_from_path(as_written)):
            self.unfound += [written] if posixpath.splitext(as_written)[1] not in ("", ".html") else []
            return found[0]
        return f'{found[1]}"{html.escape(address._replace(path=file.url_relative_to(self._page)).geturl())}"'

    def _may_publish(self, path: str) -> bool:
        """Never a page, a hidden file, or what lies outside the course."""
        source = self._root / path
        return (
            not Path(self._page.abs_src_path or self._config.docs_dir).is_relative_to(self._config.docs_dir)
            and not re.search(r"(^|/)\.|\.md$|\0", path)
            and source.is_file()
            and source.resolve().is_relative_to(self._root)
        )
