"""The notes and chord symbols of a text.

The parsing checks have a reader of their own. With one for both, a note that it overlooked would be neither
mutated nor checked, and the score would hide the gap.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from gaai.ga.music import Note

_SYMBOL = re.compile(
    r"""(?<![^\W_])(?<![\#♯♭])(?:
        (?P<root>[A-G](?:\#\#|bb|[\#b♯♭𝄪𝄫]|[ -](?:sharp|flat)\b)?)
        (?P<suffix>(?:maj|min|dim|aug|sus|add|mMaj|m|M|ø|°|\+)?\d{0,2}(?:(?:[\#b♯♭]|sus|add)\d{1,2})*)
        (?![^\W_]|[\#♯♭°ø+])
      | (?P<small>[b-g][\#b♯♭]?|a[\#b♯♭])(?=\ (?:major|minor)\b)
      | (?P<small_a>a)(?=\ (?:major|minor)(?!\ ?\w))  # not "a major third"
    )""",
    re.VERBOSE,
)
_ARTICLE = re.compile(r"A (?!(?:major|minor|is|and|or|over|to|has)\b)[a-z]")
_SENTENCE_START = re.compile(r"(?:^|[.!?] |\n)$")
_SEPARATOR = re.compile(r",? (?:and )?|,| ?[–—-] ?")
_MUSICAL_WORD = re.compile(
    r"(?i)\b(?:chords?|triads?|arpeggios?|semitones?|voicings?|diatonic|pentatonic|fretboard|capo"
    r"|key signature|(?:major|minor) (?:scale|key|third|seventh)|(?:melodic|harmonic|relative) minor"
    r"|ionian|dorian|phrygian|lydian|mixolydian|aeolian|locrian|pitch class(?:es)?"
    r"|[a-g][#b♯♭]? m(?:aj|in)or$)\b"
)


@dataclass(frozen=True)
class Symbol:
    """A root at `text[start:root_end]`, and the chord suffix that follows it."""

    root: Note
    suffix: str
    start: int
    root_end: int
    small: bool

    @property
    def end(self) -> int:
        """Where the suffix ends."""
        return self.root_end + len(self.suffix)

    def spelling(self, root: Note) -> str:
        """Write another root in this one's case."""
        return str(root).lower() if self.small else str(root)


def symbols(text: str) -> list[Symbol]:
    """Find the notes and chords. A small letter counts before "major" or "minor"; the article doesn't."""
    return list(_symbols(text))


# Each kind of mutant reads the same answer, and so do the proposals.
@lru_cache(maxsize=4)
def _symbols(text: str) -> tuple[Symbol, ...]:
    found = []
    for match in _SYMBOL.finditer(text):
        start = match.start()
        if _ARTICLE.match(text, start) and _SENTENCE_START.search(text[max(0, start - 2) : start]):
            continue
        root = match["root"] or match[0]
        note = Note.parse(re.sub("[ -]flat", "b", re.sub("[ -]sharp", "#", root)))
        found.append(Symbol(note, match["suffix"] or "", start, start + len(root), not match["root"]))
    return tuple(found)


def lists(text: str) -> list[list[Symbol]]:
    """Find the runs of three symbols or more, such as "C, E, and G" and "Dm7 – G7 – Cmaj7"."""
    runs: list[list[Symbol]] = []
    for symbol in symbols(text):
        if runs and _SEPARATOR.fullmatch(text, runs[-1][-1].end, symbol.start):
            runs[-1].append(symbol)
        else:
            runs.append([symbol])
    return [run for run in runs if len(run) >= 3]


def is_about_music(prompts: Iterable[str]) -> bool:
    """Tell whether at least a third of the prompts use a musical term or list notes.

    A lone capital is no evidence: think of plan B, vitamin D and C#.
    """
    musical = [bool(_MUSICAL_WORD.search(prompt.rstrip("?. ")) or _lists_notes(prompt)) for prompt in prompts]
    return any(musical) and 3 * sum(musical) >= len(musical)


def _lists_notes(prompt: str) -> bool:
    """Options in the order of the alphabet, "A, B and C", are not notes."""
    return any(
        not "ABCDEFG".startswith("".join(f"{symbol.root}{symbol.suffix}" for symbol in run))
        for run in lists(prompt)
    )
