"""Strings as .NET treats them, where Python's habits would change a verdict."""

import re
from functools import lru_cache

# Python would turn these into the ASCII I and S.
_UNCASED = "ıſ"
_VISIBLE = re.compile(r"[\S\x1c-\x1f]")


def fold(text: str) -> str:
    """The form that OrdinalIgnoreCase compares: one capital for each character, so offsets hold.

    >>> fold("Straße")
    'STRAßE'
    """
    upper = text.upper()
    if len(upper) == len(text) and not any(character in text for character in _UNCASED):
        return upper
    return "".join(map(_capital, text))


@lru_cache(maxsize=4096)
def _capital(character: str) -> str:
    if character in _UNCASED:
        return character
    return next(form for form in (character.upper(), character.title(), character) if len(form) == 1)


def same(found: str | None, wanted: str) -> bool:
    """Tell whether two strings are equal under OrdinalIgnoreCase."""
    return found is not None and fold(found) == fold(wanted)


def length(text: str) -> int:
    """Count UTF-16 units, in which 𝄫 is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def is_blank(text: str) -> bool:
    """Tell whether the text is empty or all white space."""
    return _VISIBLE.search(text) is None
