"""Tunings, fingerings and tablature. Strings are always held from the lowest to the highest."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

from gaai.ga.music.chords import Chord
from gaai.ga.music.notes import Degree, Note, NotMusic

StringOrder = Literal["low", "high"]
LAST_FRET = 24
_REACH = 3  # frets between the first finger and the last


@dataclass(frozen=True)
class Tuning:
    """The open strings as MIDI numbers, where middle C is 60."""

    name: str
    strings: tuple[int, ...]


STANDARD = Tuning("standard", (40, 45, 50, 55, 59, 64))
TUNINGS = (
    STANDARD,
    Tuning("drop D", (38, 45, 50, 55, 59, 64)),
    Tuning("drop C", (36, 43, 48, 53, 57, 62)),
    Tuning("DADGAD", (38, 45, 50, 55, 57, 62)),
    Tuning("open D", (38, 45, 50, 54, 57, 62)),
    Tuning("open E", (40, 47, 52, 56, 59, 64)),
    Tuning("open G", (38, 43, 50, 55, 59, 62)),
)


@dataclass(frozen=True)
class Voicing:
    """A fret for each string, or None where it is muted.

    A diagram doesn't say which string comes first, so whoever reads or writes one must.

    >>> [str(note) for note in Voicing.parse("3-0-x-2-3-x", first="high").notes()]
    ['C', 'E', 'B', 'G']
    """

    frets: tuple[int | None, ...]
    tuning: Tuning = STANDARD

    @classmethod
    def parse(cls, diagram: str, *, first: StringOrder, tuning: Tuning = STANDARD) -> Self:
        """Read `x-3-2-0-1-0`, `x 3 2 0 1 0` or `x32010`."""
        text = diagram.strip().lower()
        items = re.split(r"[\s,-]+", text) if re.search(r"[\s,-]", text) else list(text)
        known = {"x": None} | {str(fret): fret for fret in range(LAST_FRET + 1)}
        if len(items) != len(tuning.strings) or any(item not in known for item in items):
            raise NotMusic(f"{diagram!r} is not a diagram of {len(tuning.strings)} strings")
        frets = tuple(known[item] for item in items)
        return cls(frets if first == "low" else frets[::-1], tuning)

    def diagram(self, *, first: StringOrder) -> str:
        """As in `x-3-2-0-1-0`."""
        frets = self.frets if first == "low" else self.frets[::-1]
        return "-".join("x" if fret is None else str(fret) for fret in frets)

    @property
    def pitches(self) -> tuple[int, ...]:
        """The MIDI numbers that sound, from the lowest string."""
        pairs = zip(self.tuning.strings, self.frets, strict=True)
        return tuple(string + fret for string, fret in pairs if fret is not None)

    @property
    def pitch_classes(self) -> frozenset[int]:
        """What it sounds, octaves aside."""
        return frozenset(pitch % 12 for pitch in self.pitches)

    def notes(self, chord: Chord | None = None) -> tuple[Note, ...]:
        """What sounds, from the lowest string: spelled as in the chord, or else with sharps."""
        spelling = {note.pitch_class: note for note in chord.notes} if chord else {}
        return tuple(spelling.get(pitch % 12) or Note.from_pitch_class(pitch) for pitch in self.pitches)

    @property
    def span(self) -> int:
        """The frets from the lowest stopped one to the highest."""
        stopped = [fret for fret in self.frets if fret]
        return max(stopped) - min(stopped) if stopped else 0

    @property
    def barre(self) -> bool:
        """Whether it stops more strings than there are fingers."""
        return sum(bool(fret) for fret in self.frets) > 4

    @property
    def fingers(self) -> int:
        """How many it takes. The first finger lies across the lowest fret only where it must, and can."""
        stopped = [fret for fret in self.frets if fret]
        if self.barre and all(self.frets[self.frets.index(min(stopped)) :]):
            return 1 + len(stopped) - stopped.count(min(stopped))
        return len(stopped)

    @property
    def playable(self) -> bool:
        """Four fingers within four frets."""
        return self.fingers <= 4 and self.span <= _REACH


def to_vextab(voicing: Voicing) -> str:
    """Write GA's form of VexTab, `string/fret`, from the lowest string, which has the highest number."""
    count = len(voicing.frets)
    return " ".join(f"{count - n}/{fret}" for n, fret in enumerate(voicing.frets) if fret is not None)


def from_vextab(text: str, tuning: Tuning = STANDARD) -> Voicing:
    """Read what `to_vextab` writes."""
    count = len(tuning.strings)
    frets: list[int | None] = [None] * count
    for item in text.split() or [""]:
        found = re.fullmatch(r"([1-9])/([0-9]{1,2})", item)
        if not found or int(found[1]) > count or int(found[2]) > LAST_FRET:
            raise NotMusic(f"{item!r} is not a string and a fret")
        if frets[count - int(found[1])] is not None:
            raise NotMusic(f"{text!r} stops string {found[1]} twice")
        frets[count - int(found[1])] = int(found[2])
    return Voicing(tuple(frets), tuning)


def voicings(chord: Chord, tuning: Tuning = STANDARD, *, any_bass: bool = False) -> list[Voicing]:
    """The playable voicings up to the 15th fret, the easiest first.

    Each sounds the chord's notes and no other, with its root (or the bass that it names) lowest, unless
    `any_bass`. Only the notes of `optional_notes` may be missing.
    """
    needed = chord.pitch_classes - {note.pitch_class for note in optional_notes(chord)}
    if len(needed) > len(tuning.strings):
        return []
    bass = (chord.bass or chord.root).pitch_class
    found = {
        voicing
        for voicing in _fingerings(chord.pitch_classes, tuning)
        if needed <= voicing.pitch_classes
        and (any_bass or min(voicing.pitches) % 12 == bass)
        and len(voicing.pitches) >= min(3, len(needed))
        and voicing.playable
    }
    return sorted(found, key=lambda voicing: (_effort(voicing, chord), voicing.diagram(first="low")))


def optional_notes(chord: Chord) -> tuple[Note, ...]:
    """What a guitarist may leave out of four notes or more: a plain 5, 9 or 11 below the top."""
    top = chord.degrees[-1]
    spare = (Degree(5), Degree(9), Degree(11)) if len(chord.degrees) > 3 else ()
    notes = (chord.root.up(degree) for degree in chord.degrees if degree in spare and degree != top)
    return tuple(note for note in notes if not chord.bass or note.pitch_class != chord.bass.pitch_class)


def _fingerings(pitch_classes: frozenset[int], tuning: Tuning) -> Iterator[Voicing]:
    for position in range(1, 13):
        frets = (0, *range(position, position + _REACH + 1))
        choices = [
            [None, *(fret for fret in frets if (string + fret) % 12 in pitch_classes)]
            for string in tuning.strings
        ]
        for choice in itertools.product(*choices):
            yield Voicing(choice, tuning)


def _effort(voicing: Voicing, chord: Chord) -> float:
    """A rough cost, with weights that put the shapes of a beginner's chord book first."""
    marks = "".join("x" if fret is None else "o" if fret == 0 else "f" for fret in voicing.frets)
    highest = max(fret or 0 for fret in voicing.frets)
    return (
        0.5 * highest
        + 0.5 * voicing.fingers
        + 0.5 * voicing.span**2
        + 1.5 * marks.count("x")
        + 3 * marks.strip("x").count("x")
        + 1.5 * (len(marks) - len(marks.rstrip("x")))
        + 2 * len(chord.pitch_classes - voicing.pitch_classes)
        + (2 * marks.count("o") if highest > 4 else 0)
    )
