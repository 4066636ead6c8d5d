"""Resolving what pages cite, against the checkout and the lock."""

import hashlib
import re
from functools import cache
from pathlib import PureWindowsPath
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from gaai.errors import Mistake, Unavailable
from gaai.upstream.anchors import find_lines
from gaai.upstream.checkout import Checkout, is_lfs_pointer, lfs_refusal
from gaai.upstream.git import without_user
from gaai.upstream.lock import NAME, Anchor, Place

_OTHER_GITLABS = {"salsa.debian.org", "invent.kde.org", "framagit.org", "code.videolan.org"}
# Forges render these files, and rendered text has no line anchors.
_RENDERED = re.compile(
    r"\.(md|markdown|mdown|mdwn|mkdn?|mkdown|mdx|[rq]md|livemd|ronn|scd|workbook|litcoffee"
    r"|re?st(\.txt)?|adoc|asciidoc|asc|org|textile|rdoc|creole|(media)?wiki|pod6?"
    r"|[ct]sv|ipynb|svg|geojson|topojson|stl|mmd|mermaid)$",
    re.IGNORECASE,
)


class Citation(NamedTuple):
    """A place, and its text if the file is at hand. It `is_garbled` if those lines are not UTF-8."""

    place: Place
    text: str | None
    is_garbled: bool = False


class Citations:
    """Resolves anchors. Unless `locking`, each must be in the lock, with the lines that it has now."""

    def __init__(self, checkout: Checkout, *, locking: bool = False) -> None:
        self.checkout = checkout
        self.locking = locking
        self.unverified: set[Anchor] = set()
        self.vanished: set[Anchor] = set()  # or no longer unique; a file that can't be fetched tells neither
        self._read = cache(self._read_file)

    def resolve(self, anchor: Anchor) -> Citation:
        """Find an anchor in the checkout, or in the lock alone if its file is missing."""
        try:
            return self._resolve(anchor)
        except Mistake:
            self.vanished.add(anchor)
            raise

    def _resolve(self, anchor: Anchor) -> Citation:
        locked = self.checkout.lock.citations.get(anchor)
        if locked and not self.locking:
            path = locked.path
        else:
            path = self.checkout.real_path(self.checkout.full_path(anchor.file))
        try:
            citation = self._find(anchor, path)
        except Unavailable:
            if locked is None:
                raise Mistake(f"the citation {anchor} is not in {NAME}", mend="gaai pin") from None
            self.unverified.add(anchor)
            citation = Citation(locked, None)
        if citation.place != locked and not self.locking:
            fault = "is not in" if locked is None else "is not where it stands in"
            raise Mistake(f"the citation {anchor} {fault} {NAME}", mend="gaai pin")
        self.checkout.used.citations[anchor] = citation.place
        return citation

    def _find(self, anchor: Anchor, path: str) -> Citation:
        content, text, lines = self._read(path)
        is_pointer = is_lfs_pointer(content)
        # A file in LFS can be linked to, but it has no lines to find or show.
        if is_pointer and (anchor.text or anchor.symbol):
            raise lfs_refusal(path)
        first, last = find_lines(text, anchor)
        cited = "\n".join(lines[first - 1 : last]) if first else text
        place = Place(path, first, last, hashlib.sha256(cited.encode()).hexdigest()[:12])
        is_garbled = "\ufffd" in cited and "\ufffd".encode() not in content
        return Citation(place, None if is_pointer else cited, is_garbled)

    def _read_file(self, path: str) -> tuple[bytes, str, list[str]]:
        """A file of any encoding can be linked to. Locked digests depend on how it is decoded here."""
        content = self.checkout.stored(path)
        text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return content, text, text.split("\n")


def permalink(repository: str, commit: str, path: str, first: int = 0, last: int = 0) -> str:
    """The address of lines at a commit, in the form that the repository's forge uses.

    A repository on a disk has none: no reader could follow it, and the path is the author's own business.
    """
    if not (base := _web_address(repository)):
        return ""
    route, one, several, source = _forge(base)
    address = f"{base}/{route}/{commit}/{quote(path)}"
    if not first:
        return address
    lines = (several if last > first else one).format(first, last)
    return address + (source if _RENDERED.search(path) else "") + lines


@cache
def _forge(address: str) -> tuple[str, str, str, str]:
    """Its route to a file, its anchors for one line and for several, and its query for a file's source."""
    host = (urlsplit(address).hostname or "").removeprefix("www.")
    if "gitlab" in host or host in _OTHER_GITLABS:
        return "-/blob", "#L{}", "#L{}-{}", "?plain=1"
    if host == "bitbucket.org":
        return "src", "#lines-{}", "#lines-{}:{}", ""
    if host == "codeberg.org" or {"gitea", "forgejo"} & set(host.split(".")):
        return "src/commit", "#L{}", "#L{}-L{}", "?display=source"
    return "blob", "#L{}", "#L{}-L{}", "?plain=1"


@cache
def _web_address(repository: str) -> str:
    if PureWindowsPath(repository).anchor or repository.lower().startswith("file:"):  # any system's paths
        return ""
    address = re.sub(r"^(?:git\+|\w+::)", "", repository)
    address = re.sub(r"^(?:[\w.-]+@)?([^:/]+):(?!//)/?", r"https://\1/", address)
    address = re.sub(r"^(?:ssh|git)://(?:[^/]+@)?([^:/]+)(?::\d+)?", r"https://\1", address)
    address = re.sub(r"[?#].*", "", without_user(address))  # a query may hold a token
    return address.rstrip("/").removesuffix(".git") if re.match("(?i)https?://", address) else ""
