"""MkDocs's own server, which a preview takes over so that no request waits for a build."""

import posixpath
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.livereload import LiveReloadServer

from gaai.site.building import patches
from gaai.site.preview.gone import GonePage


class PreviewServer:
    """`on_request` is called before a browser gets a file. A `failure` is shown in place of every page."""

    def __init__(
        self,
        server: LiveReloadServer,
        config: MkDocsConfig,
        on_request: Callable[[str], None],
        rebuild: Callable[[], None],
    ) -> None:
        self.failure: str | None = None
        self.gone: dict[str, GonePage] = {}  # by their addresses
        self._server, self._on_request = server, on_request
        # `rebuild` is for the paths that `watch:` and other plugins have the server watch.
        patches.take_over_server(server, config, rebuild, self._not_found)
        # Only a server that watches something lets its pages reload.
        self._empty_folder = tempfile.TemporaryDirectory(prefix="gaai-watch-")
        server.watch(self._empty_folder.name)
        server.set_app(self._answer)

    def show(self, folder: str) -> None:
        """Serve from this folder, and have the browsers follow."""
        patches.serve_folder(self._server, folder)
        self.failure = None
        self.reload()

    def reload(self) -> None:
        """Have the browsers load their pages again."""
        patches.reload_browsers(self._server)

    def close(self) -> None:
        self._empty_folder.cleanup()

    def _answer(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        server, path = self._server, environ["PATH_INFO"].encode("latin-1").decode("utf-8", "ignore")
        name = path.removeprefix(server.mount_path) + ("index.html" if path.endswith("/") else "")
        if (failure := self.failure) and name.endswith(".html"):
            start_response("500 Internal Server Error", [("Content-Type", "text/html; charset=utf-8")])
            return [patches.with_reload_script(server, failure.encode(errors="backslashreplace"))]
        if (gone := self.gone.get(name)) and gone.successor:
            address = server.mount_path + gone.successor.removesuffix("index.html")
            start_response("302 Found", [("Location", quote(address))])
            return []
        if gone:
            start_response("404 Not Found", [("Content-Type", "text/html; charset=utf-8")])
            page = self._not_found(404) or patches.with_reload_script(server, b"<h1>404</h1>")
            return [page.replace(b"</h1>", b"</h1>" + gone.notice(server.mount_path).encode(), 1)]
        self._on_request(posixpath.normpath(name))
        return server.serve_request(environ, start_response)

    def _not_found(self, code: int) -> bytes | None:
        """The site's error page. It reloads too, since the missing page may be about to exist."""
        with suppress(OSError), open(f"{self._server.root}/{code}.html", "rb") as file:
            return patches.with_reload_script(self._server, file.read())
        return None
