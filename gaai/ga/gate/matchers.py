"""The two ways to find an expected string in an answer, and the place where it was found."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from gaai.ga.gate import dotnet
from gaai.ga.gate.tokens import TOKEN, is_note_or_chord, is_token_character, widen

Matcher = Callable[[str, str], int | None]
"""Given a string and an answer, the offset of the string's first match."""

# One answer meets many strings in a row.
_folded = lru_cache(maxsize=256)(dotnet.fold)


def substring(string: str, answer: str) -> int | None:
    """GA's reading: anywhere, in any case. "G" is in "processing"."""
    start = _folded(answer).find(_folded(string))
    return None if start < 0 else start


def strict(string: str, answer: str) -> int | None:
    """Whole tokens only, and in the same case if the string starts with a note or chord."""
    if case_counts(string):
        return whole(string, answer)
    return _whole_in(_folded(answer), _folded(string), answer)


def whole(string: str, answer: str) -> int | None:
    """Whole tokens only, always in the same case."""
    return _whole_in(answer, string, answer)


def _whole_in(text: str, string: str, answer: str) -> int | None:
    start = text.find(string)
    while start >= 0:
        end = start + len(string)
        if not is_token_character(answer[start - 1 : start]) and not is_token_character(
            answer[end : end + 1]
        ):
            return start
        start = text.find(string, start + 1)
    return None


@lru_cache(maxsize=256)
def case_counts(string: str) -> bool:
    """Tell whether the strict reading takes this string's case as it stands."""
    word = TOKEN.match(string)
    return word is not None and is_note_or_chord(word[0])


@dataclass(frozen=True)
class Match:
    """Where a string was found: `answer[start:end]`, inside the tokens `answer[token_start:token_end]`."""

    string: str
    text: str
    line: int
    start: int
    end: int
    token_start: int
    token_end: int

    @classmethod
    def at(cls, string: str, answer: str, start: int, end: int) -> "Match":
        """Describe a span of the answer."""
        left, right = widen(answer, start, end)
        return cls(string, answer[left:right], answer.count("\n", 0, start) + 1, start, end, left, right)

    def __str__(self) -> str:
        return f'"{self.string}" matches "{self.text}" on line {self.line}'


def locate(string: str, answer: str, matcher: Matcher = substring) -> Match | None:
    """Find the string's first match.

    >>> print(locate("G", "An error\\nin processing"))
    "G" matches "processing" on line 2
    """
    start = matcher(string, answer)
    return None if start is None else Match.at(string, answer, start, start + len(string))
