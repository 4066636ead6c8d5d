"""Carrying outputs and values past Markdown: each enters the page as a token, replaced afterwards."""

import html
import os
import re
from dataclasses import dataclass

_PREFIX = f"gaai{os.urandom(8).hex()}"  # no text can hold it by chance or by design
TOKEN = re.compile(rf"{_PREFIX}([bv])(\d+)x")
BLOCK = re.compile(rf"{_PREFIX}b\d+x")
_PARAGRAPH = re.compile(rf"<p>({BLOCK.pattern})</p>")


@dataclass(frozen=True)
class Held:
    """`finished` is HTML, or in an export a block's Markdown. A value also has its `text`."""

    finished: str
    text: str | None = None


class Stash:
    """What the tokens of one build stand for."""

    def __init__(self) -> None:
        self._held: list[Held] = []
        self._tokens: dict[tuple[str, Held], str] = {}

    def block(self, finished: str) -> str:
        """The token of something that stands as a paragraph of its own."""
        return self._token("b", Held(finished))

    def inline(self, finished: str, text: str | None = None) -> str:
        """The token of HTML within a line."""
        return self._token("v", Held(finished, text))

    def value(self, text: str) -> str:
        """The token of a text. The same text has the same one, so it can name a footnote or an anchor."""
        return self.inline(html.escape(text).replace("\0", "␀").replace("\2", "␂").replace("\3", "␃"), text)

    def held(self, token: re.Match[str]) -> Held:
        """What a match of TOKEN stands for."""
        return self._held[int(token[2])]

    def as_html(self, page: str) -> str:
        """Replace the tokens in finished HTML, in one pass."""
        return TOKEN.sub(lambda token: self.held(token).finished, _PARAGRAPH.sub(r"\1", page))

    def as_plain(self, text: str) -> str:
        """Replace the tokens of values by their bare text."""
        return TOKEN.sub(lambda token: self.held(token).text or "", text)

    def _token(self, kind: str, held: Held) -> str:
        if (kind, held) not in self._tokens:
            self._tokens[kind, held] = f"{_PREFIX}{kind}{len(self._held)}x"
            self._held.append(held)
        return self._tokens[kind, held]
