"""Tokens, and those of them that are a note or a chord."""

import re

_SIGNS = "#♯♭°ø+"

# To `re`, ² and Ⅳ are characters of a word, though they are neither letters nor digits.
_NUMERALS = "".join(
    each
    for each in filter(str.isnumeric, map(chr, range(0x20000)))
    if not (each.isalpha() or each.isdecimal())
)

TOKEN = re.compile(rf"(?:[^\W_{_NUMERALS}]|[{_SIGNS}])+")
NOTE_OR_CHORD = re.compile(
    r"""(?P<root>[A-G][#b♯♭]?)
        (?P<suffix>(?:maj|min|dim|aug|sus|add|mMaj|m|M|ø|°|\+)? \d* (?:(?:[#b♯♭]|sus|add)\d+)*)""",
    re.VERBOSE,
)


def is_token_character(character: str) -> bool:
    """Tell whether this is a letter, a digit or one of # ♯ ♭ ° ø +. The empty string is not."""
    return character.isalpha() or character.isdecimal() or (character != "" and character in _SIGNS)


def tokens(text: str) -> list[str]:
    """Split a text into its tokens.

    >>> tokens("Play F#m7b5, then B7.")
    ['Play', 'F#m7b5', 'then', 'B7']
    """
    return TOKEN.findall(text)


def is_note_or_chord(token: str) -> bool:
    """Tell whether the whole token reads as a note (Bb) or a chord symbol (C7b9)."""
    return NOTE_OR_CHORD.fullmatch(token) is not None


def widen(text: str, start: int, end: int) -> tuple[int, int]:
    """Extend a span over the rest of the tokens that it cuts."""
    if is_token_character(text[start : start + 1]):
        while start > 0 and is_token_character(text[start - 1]):
            start -= 1
    if is_token_character(text[end - 1 : end]):
        while end < len(text) and is_token_character(text[end]):
            end += 1
    return start, end
