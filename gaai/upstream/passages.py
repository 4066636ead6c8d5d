"""The text of a page that stands on a citation. Whoever edits it has looked at what it says."""

import hashlib
import re
from bisect import bisect

# A paragraph ends at a blank line, and before a heading, a list's item or a table's row.
_BREAK = re.compile(r"[\s>]*(?:$|#+ |[-*+] |\d+[.)] |\|)")
_NOT_WORDS = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\[\[\[cog.*")
_NOT_PROSE = re.compile(r"#+ |```|~~~")

Passage = tuple[str, ...]
"""The digests of some paragraphs, starting with the one that cites."""


class Paragraphs:
    """Those of one page. Wrapping their lines anew, or moving them, is no edit."""

    def __init__(self, page: str) -> None:
        words: dict[int, list[str]] = {}
        start = 0
        for number, line in enumerate(page.split("\n"), 1):
            if not start or _BREAK.match(line):
                start = number
            if line.strip(" \t>"):
                words.setdefault(start, []).extend(line.lstrip(" \t>").split())
            else:
                start = 0
        self._starts, self._texts = list(words), [" ".join(each) for each in words.values()]
        self.digests = set(map(_digest, self._texts))

    def passage(self, line: int | None) -> Passage:
        """The paragraph at a line. One without words, such as an excerpt, comes with those beside it."""
        index = bisect(self._starts, line or 1) - 1
        if index < 0:
            return (_digest(""),)
        own = self._texts[index]
        if re.search(r"\w", _NOT_WORDS.sub("", own)):
            return (_digest(own),)
        beside = [*self._texts[:index][-1:], *self._texts[index + 1 :][:1]]
        return _digest(own), *(_digest(each) for each in beside if not _NOT_PROSE.match(each))

    def holds(self, passage: Passage, line: int | None) -> bool:
        """Whether the citation at a line still stands in this passage, unedited."""
        return passage[:1] == self.passage(line)[:1] and self.digests.issuperset(passage[1:])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
