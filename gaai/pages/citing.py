"""The macros that link to source code, or show it: cite, excerpt and source."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from gaai.engine.checking.privacy import privacy_of
from gaai.engine.publication import Publication
from gaai.errors import Mistake
from gaai.files import read_text
from gaai.pages.lines import running_line
from gaai.pages.renderer import Renderer
from gaai.pages.stash import Stash
from gaai.pages.uses import Uses
from gaai.pages.values import Markdown, Text, as_text, unmarked
from gaai.upstream.anchors import find_lines
from gaai.upstream.citations import Citation
from gaai.upstream.lock import Anchor


@dataclass(frozen=True)
class Citing:
    """For one page."""

    _publication: Publication
    _renderer: Renderer
    _stash: Stash
    _page: str
    _uses: Uses
    _gettext: Callable[[str], str]

    def cite(
        self,
        file: str,
        text: str = "",
        *,
        symbol: str = "",
        through: str = "",
        label: str = "",
        quote: str = "",
    ) -> Markdown:
        """A permalink to a text, a definition or a whole file. A `quote` is a label that the source backs."""
        citation, address = self._resolve(_anchor(file, text, symbol, through))
        if quote and not re.search(rf"(?<![\w.]){re.escape(unmarked(str(quote)))}(?!\.?\d)", text):
            raise Mistake(f"{quote!r} is not part of the cited text", mend="cite a text that holds the quote")
        name = symbol or citation.place.path.rpartition("/")[2]
        if quote or isinstance(label, Text):
            words: str = as_text(quote or label)
        else:
            words = label or f"<code>{as_text(name)}</code>"
        title = as_text(self._describe(citation))
        if not address:
            return Markdown(f'<span title="{title}">{words}</span>')
        return Markdown(f'[{words}]({address} "{title}")')

    def excerpt(self, file: str, text: str = "", *, symbol: str = "", through: str = "") -> Markdown:
        """The cited lines themselves, or their link where the file is not at hand."""
        citation, address = self._resolve(_anchor(file, text, symbol, through))
        if citation.is_garbled:
            message = f"the cited lines of {citation.place.path} are not UTF-8 text"
            raise Mistake(message, mend="link to them with cite, or show other lines")
        listing = self._renderer.listing(
            citation.text, citation.place.path, address, self._describe(citation)
        )
        return Markdown(self._stash.block(listing))

    def source(self, file: str, text: str = "", *, symbol: str = "", through: str = "") -> Markdown:
        """A file of the course, or the lines of it that an anchor names."""
        anchor, root = _anchor(file, text, symbol, through), self._publication.course.root
        if not (root / anchor.file).resolve().is_relative_to(root):
            raise Mistake(f"{anchor.file} lies outside the course", mend="name a file from the course's root")
        self._uses.note(root / anchor.file)
        if not (root / anchor.file).is_file():
            raise Mistake(
                f"the course has no file {anchor.file}", mend="write its path from the course's root"
            )
        whole = read_text(root / anchor.file, anchor.file)
        first, last = find_lines(whole, anchor)
        code = "\n".join(whole.split("\n")[first - 1 : last]) if first else whole
        privacy_of(self._publication.course).check_listing(anchor.file, code, first or 1)
        return Markdown(self._stash.block(self._renderer.listing(code, anchor.file, label=anchor.file)))

    def _resolve(self, anchor: Anchor) -> tuple[Citation, str]:
        citations = self._publication.citations
        citation = self._publication.cite(anchor, self._page, running_line())
        place = citation.place
        self._uses.note(os.path.join(citations.checkout.folder, place.path), "stamp")
        self._uses.unverified |= {anchor} & citations.unverified
        return citation, self._publication.permalink(place.path, place.first, place.last)

    def _describe(self, citation: Citation) -> str:
        place = citation.place
        if place.last > place.first:
            words = self._gettext("{file}, lines {first}–{last}")
        else:
            words = self._gettext("{file}, line {first}") if place.first else "{file}"
        return words.format(file=place.path, first=place.first, last=place.last)


def _anchor(*parts: object) -> Anchor:
    if not all(isinstance(part, str) for part in parts):
        raise Mistake("a citation takes texts, never line numbers", mend="quote a text from those lines")
    anchor = Anchor(*(str.__str__(unmarked(part)) for part in parts if isinstance(part, str)))
    if (anchor.text and anchor.symbol) or (anchor.through and not (anchor.text or anchor.symbol)):
        raise Mistake("a citation starts at one text or one symbol", mend="give exactly one of the two")
    return anchor
