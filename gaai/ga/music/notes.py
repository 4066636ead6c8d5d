"""Spelled notes, and the degrees that lead from one to another."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

LETTERS = "CDEFGAB"
_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_ASCII = str.maketrans({"♯": "#", "♭": "b", "𝄪": "##", "𝄫": "bb", "♮": ""})
_ORDINALS = ("unison", "second", "third", "fourth", "fifth", "sixth", "seventh", "octave")
_COMPOUND = ("ninth", "tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth")


class NotMusic(ValueError):
    """The text is not the note, chord, scale, key, set or fingering that it was taken for."""


def ascii_accidentals(text: str) -> str:
    """Write ♯ ♭ 𝄪 𝄫 as # b ## bb, and drop ♮."""
    return text.translate(_ASCII)


def _signs(alteration: int) -> str:
    return "#" * alteration + "b" * -alteration


def _alteration(signs: str) -> int:
    return signs.count("#") + 2 * signs.count("x") - signs.count("b")


def _nearest(semitones: int) -> int:
    return (semitones + 6) % 12 - 6


@dataclass(frozen=True, order=True)
class Degree:
    """A step of the major scale, raised or lowered; equally, the interval up to it from the root.

    >>> Degree.parse("b3").semitones, Degree.parse("#4").interval_name
    (3, 'augmented fourth')
    """

    number: int
    alteration: int = 0

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `5`, `b3`, `♯11` or `bb7`."""
        found = re.fullmatch(r"(#{0,3}|b{0,3})(1[0-5]|[1-9])", ascii_accidentals(text.strip()))
        if not found:
            raise NotMusic(f"{text!r} is not a degree")
        return cls(int(found[2]), _alteration(found[1]))

    @property
    def semitones(self) -> int:
        """The distance above the root: 14 for a ninth."""
        octaves, step = divmod(self.number - 1, 7)
        return 12 * octaves + _MAJOR_SCALE[step] + self.alteration

    @property
    def simple(self) -> "Degree":
        """The same degree within the octave: `#4` for `#11`."""
        return Degree((self.number - 1) % 7 + 1, self.alteration)

    @property
    def interval_name(self) -> str:
        """As in `minor third`."""
        perfect = self.simple.number in (1, 4, 5)
        qualities = {0: "perfect"} if perfect else {0: "major", -1: "minor"}
        quality = qualities.get(self.alteration)
        if quality is None:
            times = self.alteration if self.alteration > 0 else min(qualities) - self.alteration
            quality = {1: "", 2: "doubly ", 3: "triply "}.get(times, f"{times} times ")
            quality += "augmented" if self.alteration > 0 else "diminished"
        return f"{quality} {(_ORDINALS + _COMPOUND)[self.number - 1]}"

    def __str__(self) -> str:
        return f"{_signs(self.alteration)}{self.number}"


@dataclass(frozen=True)
class Note:
    """A letter with its sharps (positive) or flats (negative), in no particular octave.

    >>> str(Note.parse("E♭").up(Degree.parse("b3")))
    'Gb'
    """

    letter: str
    alteration: int = 0

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `C`, `f#`, `B♭`, `Fx`, `G##` or `B𝄫`."""
        found = re.fullmatch(r"([A-Ga-g])(#{0,4}|b{0,4}|x)", ascii_accidentals(text.strip()))
        if not found:
            raise NotMusic(f"{text!r} is not a note")
        return cls(found[1].upper(), _alteration(found[2]))

    @classmethod
    def from_pitch_class(cls, pitch_class: int, *, flats: bool = False) -> Self:
        """Spell a pitch that has no context: a natural if there is one, else a sharp or a flat."""
        alteration = 0 if pitch_class % 12 in _MAJOR_SCALE else -1 if flats else 1
        return cls(LETTERS[_MAJOR_SCALE.index((pitch_class - alteration) % 12)], alteration)

    @property
    def pitch_class(self) -> int:
        """0 for C, up to 11 for B."""
        return (_MAJOR_SCALE[LETTERS.index(self.letter)] + self.alteration) % 12

    @property
    def fifths(self) -> int:
        """The place on the line of fifths: 0 for C, 1 for G, -1 for F."""
        return "FCGDAEB".index(self.letter) - 1 + 7 * self.alteration

    def up(self, degree: Degree) -> "Note":
        """The note that is this degree above."""
        return self._moved(degree.number - 1, degree.semitones)

    def down(self, degree: Degree) -> "Note":
        """The note that is this degree below."""
        return self._moved(1 - degree.number, -degree.semitones)

    def degree_above(self, root: "Note") -> Degree:
        """The degree, from 1 to 7, that the two letters make: F# is `#4` above C, and Gb is `b5`."""
        number = (LETTERS.index(self.letter) - LETTERS.index(root.letter)) % 7 + 1
        return Degree(number, self.alteration - root.up(Degree(number)).alteration)

    def _moved(self, steps: int, semitones: int) -> "Note":
        natural = Note(self.letter)
        target = Note(LETTERS[(LETTERS.index(self.letter) + steps) % 7])
        shift = _nearest(natural.pitch_class + semitones - target.pitch_class)
        return Note(target.letter, self.alteration + shift)

    def __str__(self) -> str:
        return self.letter + _signs(self.alteration)


def parse_notes(text: str) -> tuple[Note, ...]:
    """Read notes between spaces or commas."""
    return tuple(map(Note.parse, text.replace(",", " ").split()))


def parse_formula(text: str) -> tuple[Degree, ...]:
    """Read degrees between spaces or commas, as in `1 b3 5`."""
    return tuple(map(Degree.parse, text.replace(",", " ").split()))


def formula(notes: Iterable[Note]) -> tuple[Degree, ...]:
    """The degree of each note above the first, by its letter and not by its position."""
    listed = list(notes)
    return tuple(note.degree_above(listed[0]) for note in listed)


def spell(items: Iterable[object]) -> str:
    """Write notes, degrees or chords in a row."""
    return " ".join(map(str, items))
