"""Major and minor keys, and the chords that a seven-note scale holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gaai.ga.music.chords import Chord, name_chords
from gaai.ga.music.notes import Degree, Note, NotMusic
from gaai.ga.music.scales import ScaleType

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_NUMERAL_SUFFIXES = {
    "m": "",
    "m7": "7",
    "dim": "°",
    "dim7": "°7",
    "m7b5": "ø7",
    "aug": "+",
    "mMaj7": "(maj7)",
}


@dataclass(frozen=True)
class Key:
    """A tonic, major or minor. Minor means the natural minor, which the signature gives.

    >>> str(Key.parse("Eb major").relative), Key.parse("F#m").sharps
    ('C minor', 3)
    """

    tonic: Note
    minor: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `Eb`, `Eb major`, `F#m` or `f♯ minor`."""
        found = re.fullmatch(r"(\S+?)[ -]*(?:(m|(?i:min|minor))|M|(?i:maj|major))?", text.strip())
        try:
            if found:
                return cls(Note.parse(found[1]), bool(found[2]))
        except NotMusic:
            pass
        raise NotMusic(f"{text!r} is not a key")

    @classmethod
    def with_sharps(cls, sharps: int, *, minor: bool = False) -> Self:
        """The key with this signature; flats are negative."""
        alteration, place = divmod(sharps + (4 if minor else 1), 7)
        return cls(Note("FCGDAEB"[place], alteration), minor)

    @property
    def notes(self) -> tuple[Note, ...]:
        """Its scale."""
        return ScaleType.parse("minor" if self.minor else "major").on(self.tonic)

    @property
    def sharps(self) -> int:
        """The size of its signature; flats are negative. Beyond seven, the key is only theoretical."""
        return self.tonic.fifths - 3 * self.minor

    @property
    def signature(self) -> tuple[Note, ...]:
        """Its altered notes, in the order that they are written."""
        altered = (note for note in self.notes if note.alteration)
        return tuple(sorted(altered, key=lambda note: note.fifths, reverse=self.sharps < 0))

    @property
    def relative(self) -> "Key":
        """The other key with this signature."""
        return Key.with_sharps(self.sharps, minor=not self.minor)

    @property
    def parallel(self) -> "Key":
        """The other key on this tonic."""
        return Key(self.tonic, not self.minor)

    def chords(self, *, sevenths: bool = False) -> tuple[Chord, ...]:
        """Its diatonic triads or seventh chords."""
        return harmonise(self.notes, sevenths=sevenths)

    def __str__(self) -> str:
        return f"{self.tonic} {'minor' if self.minor else 'major'}"


def keys_holding(chords: Sequence[Chord]) -> list[Key]:
    """The keys whose scale has every note of the chords as they are spelled, from flats to sharps."""
    notes = {note for chord in chords for note in chord.notes}
    keys = (Key.with_sharps(sharps, minor=minor) for sharps in range(-7, 8) for minor in (False, True))
    return [key for key in keys if notes <= set(key.notes)]


def harmonise(scale: Sequence[Note], *, sevenths: bool = False) -> tuple[Chord, ...]:
    """Stack thirds on each note of a seven-note scale."""
    if len(scale) != 7:
        raise NotMusic("only a scale of seven notes stacks in thirds")
    chords = []
    for start in range(7):
        notes = tuple(scale[(start + 2 * third) % 7] for third in range(4 if sevenths else 3))
        named = [chord for chord in name_chords(notes) if chord.notes == notes]
        if not named:
            raise NotMusic(f"the thirds on {notes[0]} make no chord with a usual name")
        chords.append(named[0])
    return tuple(chords)


def numeral(chord: Chord, tonic: Note) -> str:
    """The Roman numeral of a diatonic chord, by its root's letter: small if its third is minor."""
    roman = _NUMERALS[chord.root.degree_above(tonic).number - 1]
    suffix = _NUMERAL_SUFFIXES.get(chord.suffix, chord.suffix)
    return (roman.lower() if Degree(3, -1) in chord.degrees else roman) + suffix
