"""Chord symbols: from a symbol to its notes, and from notes to their symbols."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from gaai.ga.music.notes import Degree, Note, NotMusic, ascii_accidentals

# The chords that notes can be named as, the commonest first. Symbols are not limited to these.
QUALITIES = {
    "": "major",
    "m": "minor",
    "7": "dominant seventh",
    "maj7": "major seventh",
    "m7": "minor seventh",
    "dim": "diminished",
    "aug": "augmented",
    "m7b5": "half-diminished seventh",
    "dim7": "diminished seventh",
    "sus4": "suspended fourth",
    "sus2": "suspended second",
    "6": "major sixth",
    "m6": "minor sixth",
    "5": "power chord",
    "mMaj7": "minor-major seventh",
    "7sus4": "dominant seventh, suspended fourth",
    "add9": "major with an added ninth",
    "madd9": "minor with an added ninth",
    "9": "dominant ninth",
    "maj9": "major ninth",
    "m9": "minor ninth",
    "6/9": "six-nine",
    "m6/9": "minor six-nine",
    "7#5": "augmented seventh",
    "7b5": "dominant seventh, flat fifth",
    "maj7#5": "augmented major seventh",
    "7b9": "dominant seventh, flat ninth",
    "7#9": "dominant seventh, sharp ninth",
    "7#11": "dominant seventh, sharp eleventh",
    "7b13": "dominant seventh, flat thirteenth",
    "maj7#11": "major seventh, sharp eleventh",
    "9sus4": "dominant ninth, suspended fourth",
    "add11": "major with an added eleventh",
    "mMaj9": "minor-major ninth",
    "11": "dominant eleventh",
    "m11": "minor eleventh",
    "maj11": "major eleventh",
    "13": "dominant thirteenth",
    "m13": "minor thirteenth",
    "maj13": "major thirteenth",
}

_SYMBOL = re.compile(
    r"(?P<root>[A-Ga-g](?:##|bb|[#bx])?)(?P<suffix>.*?)(?:/(?P<bass>[A-Ga-g](?:##|bb|[#bx])?))?"
)
_MAJOR = r"(?i:major|maj)|[Mm]a(?!dd)|M(?!(?i:in))|[Δ∆△^]"
_SUFFIX = re.compile(
    r"(?:(?P<minor>(?i:minor|min)|mi|m(?!(?i:aj)|a(?!dd))|-)|(?P<dim>(?i:dim)|[°ºo])|(?P<half>[øØ])"
    r"|(?P<aug>(?i:aug)|\+)|(?P<dominant>(?i:dom)))?"
    rf"(?P<major>/?(?:{_MAJOR}))?(?P<height>6/?9|13|11|[5679])?(?P<changes>.*)"
)
_CHANGE = re.compile(
    r"sus(?P<sus>[24]?)|add(?P<add>[#b]?(?:13|11|[2469]))|(?:no|omit)(?P<no>[35])"
    r"|(?P<alter>[#b+-](?:13|11|[59]))|(?P<aug>\+|aug)"
)


@dataclass(frozen=True)
class Chord:
    """A root, the degrees above it, and perhaps another note in the bass.

    Chords are equal when their notes are, however they were written. An extended chord is the whole
    stack of thirds: C13 has its ninth and eleventh, which a player may leave out.

    >>> Chord.parse("B♭ø7") == Chord.parse("Bbm7(b5)")
    True
    """

    root: Note
    suffix: str = field(compare=False)
    degrees: tuple[Degree, ...]
    bass: Note | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a symbol such as `F#m7b5`, `EbΔ7`, `G7(#9,b13)` or `C/E`."""
        found = _SYMBOL.fullmatch(ascii_accidentals(text.strip()))
        if not found or (degrees := _read_suffix(found["suffix"])) is None:
            raise NotMusic(f"{text!r} is not a chord symbol")
        suffix = _usual_suffixes().get(degrees, found["suffix"])
        bass = Note.parse(found["bass"]) if found["bass"] else None
        return cls(Note.parse(found["root"]), suffix, degrees, bass)

    @classmethod
    def on(cls, root: Note, suffix: str) -> Self:
        """The chord with this suffix, as in `Chord.on(note, "m7")`."""
        return replace(cls.parse(f"C({suffix})"), root=root)

    @property
    def notes(self) -> tuple[Note, ...]:
        """From the root up. A bass that is foreign to the chord comes first."""
        own = tuple(self.root.up(degree) for degree in self.degrees)
        foreign = self.bass and self.bass.pitch_class not in {note.pitch_class for note in own}
        return (self.bass, *own) if self.bass and foreign else own

    @property
    def pitch_classes(self) -> frozenset[int]:
        """What it sounds, spelling aside."""
        return frozenset(note.pitch_class for note in self.notes)

    @property
    def quality(self) -> str:
        """In words, as in `minor seventh`; empty for a chord that has only its symbol."""
        return QUALITIES.get(self.suffix, "")

    def up(self, degree: Degree) -> "Chord":
        """Transposed up."""
        return replace(self, root=self.root.up(degree), bass=self.bass and self.bass.up(degree))

    def down(self, degree: Degree) -> "Chord":
        """Transposed down."""
        return replace(self, root=self.root.down(degree), bass=self.bass and self.bass.down(degree))

    def __str__(self) -> str:
        # Without brackets, C with a flat fifth would read as a power chord on C flat.
        suffix = f"({self.suffix})" if self.suffix.startswith(("b", "#")) else self.suffix
        return f"{self.root}{suffix}" + (f"/{self.bass}" if self.bass else "")


def name_chords(notes: Sequence[Note]) -> list[Chord]:
    """The chords that sound exactly these notes, the first of which is the bass.

    Those spelled as the notes are come first, then those in root position, then the commonest.

    >>> [str(chord) for chord in name_chords([Note("C"), Note("E"), Note("G"), Note("A")])]
    ['C6', 'Am7/C']
    """
    sounded = {note.pitch_class for note in notes}
    chords = [
        Chord(root, suffix, degrees, None if root.pitch_class == notes[0].pitch_class else notes[0])
        for degrees, suffix in _usual_suffixes().items()
        for root in dict.fromkeys(notes)
        if {(root.pitch_class + degree.semitones) % 12 for degree in degrees} == sounded
    ]
    return sorted(chords, key=lambda chord: (set(chord.notes) != set(notes), chord.bass is not None))


@functools.cache
def _usual_suffixes() -> dict[tuple[Degree, ...], str]:
    return {_read_suffix(suffix) or (): suffix for suffix in QUALITIES}


def _read_suffix(suffix: str) -> tuple[Degree, ...] | None:
    """The degrees that a suffix stands for, or None if any of it can't be read."""
    parts = _SUFFIX.fullmatch(re.sub(r"[(),]", "", suffix))
    if not parts or suffix.count("(") != suffix.count(")") or (degrees := _stack(parts)) is None:
        return None
    changes = parts["changes"].lower()
    altered: set[Degree] = set()
    while changes:
        if not (change := _CHANGE.match(changes)):
            return None
        changes = changes[change.end() :]
        if change["sus"] is not None:
            degrees = {d for d in degrees if d.number != 3} | {Degree(int(change["sus"] or 4))}
        elif change["add"]:
            degrees.add(Degree.parse(change["add"]))
        elif change["no"]:
            degrees = {d for d in degrees if d.number != int(change["no"])}
        else:
            altered.add(Degree.parse((change["alter"] or "#5").replace("+", "#").replace("-", "b")))
    kept = {degree for degree in degrees if degree.number not in {each.number for each in altered}}
    # In C11sus4 the eleventh is the fourth again.
    return tuple(sorted(d for d in kept | altered if d.number < 8 or d.simple not in kept))


def _stack(parts: re.Match[str]) -> set[Degree] | None:
    """The triad, and the sixth or the thirds above it."""
    height = parts["height"] or ""
    if not height and (parts["half"] or parts["dominant"] or parts["major"] in ("Δ", "∆", "△", "^")):
        height = "7"
    flat_fifth = parts["dim"] or parts["half"]
    third = Degree(3, -1 if parts["minor"] or flat_fifth else 0)
    triad = {Degree(1), third, Degree(5, -1 if flat_fifth else 1 if parts["aug"] else 0)}
    if height == "5":
        if parts["aug"]:
            return triad
        return {Degree(1), Degree(5)} if parts.start("height") == 0 else None
    if height.startswith("6"):
        return triad | {Degree(6)} | ({Degree(9)} if "9" in height else set())
    if not height:
        return None if parts["major"] and parts.start("major") > 0 else triad
    seventh = Degree(7, 0 if parts["major"] else -2 if parts["dim"] else -1)
    return triad | {seventh} | {Degree(number) for number in range(9, int(height) + 1, 2)}
