"""JavaScript's regular expressions, as `new RegExp(text)` reads them, put in the terms of `regex`.

Without flags, JavaScript works on UTF-16 units, keeps \\d, \\w and \\b to ASCII, ends `$` at the very
end, and reads what it doesn't know, such as \\Z or \\p, as plain letters.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import regex

MAX_NESTING = 32
# `regex` writes out every required repetition in memory.
MAX_EXPANSION = 100_000

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_SETS = {"d": "0-9", "w": "A-Za-z0-9_", "s": _SPACE}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r"}
_IN_LINE = r"[^\n\r\u2028\u2029]"
_ANYTHING = r"[\x00-\uffff]"
_WORD = "[A-Za-z0-9_]"
_BOUNDARIES = {
    r"\b": f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
    r"\B": f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_QUANTIFIER = re.compile(r"(?:[*+?]|\{([0-9]+)(?:,([0-9]*))?\})\??")
_NAMED = r"\(\?<(?P<name>[^\W\d][\w$]*|\$[\w$]*)>"
_OPENING = re.compile(rf"{_NAMED}|\(\?(?P<look><?[=!])|\(\?(?P<on>[ims]*)(?:-(?P<off>[ims]*))?:|\((?!\?)")
_CAPTURES = re.compile(rf"\\.|\[(?:\\.|[^]\\])*+\]?|(?P<group>{_NAMED}|\((?!\?))", re.DOTALL)
_CODE = re.compile(r"x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-3][0-7]{0,2}|[4-7][0-7]?)|c([A-Za-z])")


class InvalidPattern(ValueError):
    """JavaScript refuses the pattern."""


class HugePattern(ValueError):
    """The pattern is past a limit of nesting or of repetition."""


def units(text: str) -> str:
    """Write each character beyond U+FFFF as its two surrogates."""
    return text if text.isascii() else _ASTRAL.sub(_surrogates, text)


def offset(in_units: str, position: int) -> int:
    """Turn a position in `units(text)` into one in the text."""
    return len(in_units[:position].encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass"))


@lru_cache(maxsize=256)
def compile_pattern(source: str) -> "regex.Pattern[str]":
    """Compile a pattern, to search `units(text)`."""
    translator = _Translator(units(source))
    piece = translator.alternatives(frozenset(), 0)
    if translator.at < len(translator.source):
        raise InvalidPattern("unmatched )")
    return regex.compile(piece.text, regex.V1 | regex.UNICODE)


def _surrogates(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _literal(character: str) -> str:
    return f"\\u{ord(character):04x}"


@dataclass(frozen=True)
class _Piece:
    text: str
    size: int = 1
    repeatable: bool = True


class _Translator:
    """A recursive descent over the pattern; `flags` are those of the enclosing (?ims:…) groups."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0
        self.names = [found["name"] for found in _CAPTURES.finditer(source) if found["group"]]
        self.opened = 0
        self.open: list[int] = []

    def take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.source, self.at):
            self.at = found.end()
        return found

    def alternatives(self, flags: frozenset[str], depth: int) -> _Piece:
        if depth > MAX_NESTING:
            raise HugePattern(f"nests more than {MAX_NESTING} groups")
        parts, size = [], 0
        while self.source[self.at : self.at + 1] not in ("", ")"):
            piece = _Piece("|") if self.take(r"\|") else self.repeated(self.atom(flags, depth))
            parts.append(piece.text)
            if (size := size + piece.size) > MAX_EXPANSION:
                raise HugePattern(f"needs more than {MAX_EXPANSION:,} characters to match")
        return _Piece("".join(parts), size)

    def repeated(self, atom: _Piece) -> _Piece:
        if not (found := self.take(_QUANTIFIER)):
            return atom
        if not atom.repeatable:
            raise InvalidPattern("nothing to repeat")
        if any(len(count or "") > 9 for count in found.groups()):
            raise HugePattern("has a count of more than 9 digits")
        least = int(found[1] or 1)
        if found[2] and int(found[2]) < least:
            raise InvalidPattern("numbers out of order in {}")
        return _Piece(atom.text + found[0], atom.size * max(least, 1))

    def atom(self, flags: frozenset[str], depth: int) -> _Piece:
        if self.take(_QUANTIFIER):
            raise InvalidPattern("nothing to repeat")
        if found := self.take(r"\\[bB]"):
            return _Piece(_BOUNDARIES[found[0]], repeatable=False)
        if reference := self.reference():
            return reference
        if self.source[self.at] == "(":
            return self.group(flags, depth)
        if self.take(r"\^"):
            return _Piece(f"(?<!{_IN_LINE})" if "m" in flags else r"\A", repeatable=False)
        if self.take(r"\$"):
            return _Piece(f"(?!{_IN_LINE})" if "m" in flags else r"\Z", repeatable=False)
        if self.take(r"\."):
            return _Piece(_ANYTHING if "s" in flags else _IN_LINE)
        if self.take(r"\["):
            return _Piece(self.character_class())
        item = self.character(in_class=False)
        return _Piece(_literal(item) if len(item) == 1 else item)

    def group(self, flags: frozenset[str], depth: int) -> _Piece:
        if not (found := self.take(_OPENING)):
            raise InvalidPattern("invalid group")
        on, off = set(found["on"] or ""), set(found["off"] or "")
        captures = found["on"] is None and not found["look"]
        if captures:
            self.opened += 1
            self.open.append(self.opened)
        inner = self.alternatives((flags | on) - off, depth + 1)
        if not self.take(r"\)"):
            raise InvalidPattern("unterminated group")
        if captures:
            self.open.pop()
            return _Piece(f"({inner.text})", inner.size + 1)
        opening = found["look"] or ("i-f:" if "i" in on else "-i:" if "i" in off else ":")
        return _Piece(f"(?:(?{opening}{inner.text}))", inner.size + 1, not opening.startswith("<"))

    def reference(self) -> _Piece | None:
        start = self.at
        if any(self.names) and self.take(r"\\k"):
            if not (found := self.take("<([^>]+)>")) or found[1] not in self.names:
                raise InvalidPattern("invalid named reference")
            number = self.names.index(found[1]) + 1
        elif (found := self.take(r"\\([1-9][0-9]{0,8})")) and int(found[1]) <= len(self.names):
            number = int(found[1])
        else:
            self.at = start
            return None
        # A group that has captured nothing yet matches the empty string.
        return _Piece("(?:)" if number in self.open else f"(?({number})\\g<{number}>|)")

    def character_class(self) -> str:
        negated = self.take(r"\^")
        items = []
        while not self.take(r"\]"):
            first = self.character(in_class=True)
            ends = [first, self.character(in_class=True)] if self.take(r"-(?!\])") else [first]
            if len(ends) == 2 and all(len(end) == 1 for end in ends):
                if ends[0] > ends[1]:
                    raise InvalidPattern("range out of order in []")
                items.append("-".join(map(_literal, ends)))
            else:
                items.append(_literal("-").join(_literal(end) if len(end) == 1 else end for end in ends))
        if not items:
            return _ANYTHING if negated else "(?:(?!))"
        return f"[{'^' if negated else ''}{''.join(items)}]"

    def character(self, *, in_class: bool) -> str:
        """Read one character, or a set such as \\d, which comes back in brackets."""
        if not (found := self.take(r"(?s)[^\\]|\\(?=.)")):
            raise InvalidPattern("unterminated []" if in_class else "\\ at the end")
        if found[0] != "\\":
            return found[0]
        if code := self.take(_CODE):
            if code[4]:
                return chr(ord(code[4]) % 32)
            return chr(int(code[3], 8) if code[3] else int(code[1] or code[2], 16))
        letter = self.source[self.at]
        if letter == "c":
            return "\\"
        self.at += 1
        if letter in "dswDSW":
            return f"[{'^' if letter.isupper() else ''}{_SETS[letter.lower()]}]"
        return "\b" if letter == "b" else _CONTROLS.get(letter, letter)
