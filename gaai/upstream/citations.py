"""Resolving what pages cite, against the checkout and the lock."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from gaai.errors import Mistake, Unavailable
from gaai.upstream.anchors import find_lines
from gaai.upstream.checkout import Checkout
from gaai.upstream.lock import NAME, Anchor, Place


@dataclass(frozen=True)
class Citation:
    """A place, and its text if the file is at hand."""

    place: Place
    text: str | None


class Citations:
    """Resolves anchors. Unless `locking`, each must be in the lock, with the lines that it has now."""

    def __init__(self, checkout: Checkout, *, locking: bool = False) -> None:
        self.checkout = checkout
        self.locking = locking
        self.unverified: set[Anchor] = set()
        self.failed: set[Anchor] = set()
        self._texts: dict[str, str] = {}

    def resolve(self, anchor: Anchor) -> Citation:
        """Find an anchor in the checkout, or in the lock alone if its file is missing."""
        try:
            return self._resolve(anchor)
        except Mistake:
            self.failed.add(anchor)
            raise

    def _resolve(self, anchor: Anchor) -> Citation:
        locked = self.checkout.lock.citations.get(anchor)
        path = locked.path if locked and not self.locking else self.checkout.full_path(anchor.file)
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
        if path not in self._texts:
            self._texts[path] = self.checkout.read(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        text = self._texts[path]
        first, last = find_lines(text, anchor)
        cited = "\n".join(text.split("\n")[first - 1 : last]) if first else text
        return Citation(Place(path, first, last, hashlib.sha256(cited.encode()).hexdigest()[:12]), cited)


def permalink(repository: str, commit: str, path: str, first: int = 0, last: int = 0) -> str:
    """The address of lines at a commit, in the form that the repository's forge uses."""
    base = _web_address(repository)
    route, one, several = "blob", f"#L{first}", f"#L{first}-L{last}"
    if "gitlab" in base:
        route, several = "-/blob", f"#L{first}-{last}"
    elif "//bitbucket.org" in base:
        route, one, several = "src", f"#lines-{first}", f"#lines-{first}:{last}"
    elif "//codeberg.org" in base:
        route = "src/commit"
    address = f"{base}/{route}/{commit}/{quote(path)}"
    if not first:
        return address
    # Forges render these files, and rendered text has no line anchors.
    plain = "?plain=1" if path.lower().endswith((".md", ".rst", ".csv")) else ""
    return address + plain + (several if last > first else one)


def _web_address(repository: str) -> str:
    if Path(repository).is_absolute():
        return Path(repository).as_uri()
    address = re.sub(r"^[\w.-]+@([^:/]+):", r"https://\1/", repository)
    address = re.sub(r"^(?:ssh|git)://(?:[^@/]+@)?([^:/]+)(?::\d+)?", r"https://\1", address)
    return re.sub(r"//[^@/]+@", "//", address).rstrip("/").removesuffix(".git")
