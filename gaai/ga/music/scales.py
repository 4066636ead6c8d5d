"""Scales and modes. A family's modes are computed from its parent; only their names are listed."""

import re
from dataclasses import dataclass

from gaai.ga.music.notes import Degree, Note, NotMusic, ascii_accidentals, formula, parse_formula


@dataclass(frozen=True)
class ScaleType:
    """A scale without a tonic.

    >>> [str(degree) for degree in ScaleType.parse("Hijaz").degrees]
    ['1', 'b2', '3', '4', '5', 'b6', 'b7']
    """

    name: str
    degrees: tuple[Degree, ...]
    aliases: tuple[str, ...] = ()

    @staticmethod
    def parse(name: str) -> "ScaleType":
        """Find a scale by its name or an alias, whatever the case, hyphens and spaces."""
        try:
            return _BY_NAME[_plain(name)]
        except KeyError:
            raise NotMusic(f"{name!r} is not a known scale") from None

    def on(self, tonic: Note) -> tuple[Note, ...]:
        """Its notes from this tonic, each on the letter of its degree."""
        return tuple(tonic.up(degree) for degree in self.degrees)

    @property
    def steps(self) -> tuple[int, ...]:
        """The semitones from each note to the next, up to the octave."""
        heights = [degree.semitones for degree in self.degrees]
        return tuple(high - low for low, high in zip(heights, [*heights[1:], 12], strict=True))

    @property
    def family(self) -> "Family | None":
        """The family that it is a mode of."""
        return next((family for family in FAMILIES if self in family.modes), None)


@dataclass(frozen=True)
class Family:
    """The modes of one parent scale, which is the first of them."""

    name: str
    modes: tuple[ScaleType, ...]

    @staticmethod
    def parse(name: str) -> "Family":
        """Find the family by any name of any of its modes."""
        if family := ScaleType.parse(name).family:
            return family
        raise NotMusic(f"{name!r} is not a known family of modes")


def _plain(name: str) -> str:
    words = ascii_accidentals(name.replace("♮", "natural")).lower()
    return re.sub(r"[\s_()-]+", "", words).replace("sharp", "#").replace("flat", "b")


def _scale(names: str, degrees: tuple[Degree, ...]) -> ScaleType:
    name, *aliases = names.split(", ")
    return ScaleType(name, degrees, tuple(aliases))


def _family(name: str, parent: str, *modes: str) -> Family:
    notes = [Note("C").up(degree) for degree in parse_formula(parent)]
    return Family(name, tuple(_scale(each, formula(notes[n:] + notes[:n])) for n, each in enumerate(modes)))


FAMILIES = (
    _family(
        "major",
        "1 2 3 4 5 6 7",
        "Ionian, major, diatonic",
        "Dorian",
        "Phrygian",
        "Lydian",
        "Mixolydian",
        "Aeolian, natural minor, minor",
        "Locrian",
    ),
    _family(
        "melodic minor",
        "1 2 b3 4 5 6 7",
        "Melodic Minor, jazz minor",
        "Dorian b2, Phrygian #6, Phrygian natural 6, Dorian b9",
        "Lydian Augmented, Lydian #5",
        "Lydian Dominant, acoustic, overtone, Lydian b7, Mixolydian #4, Mixolydian #11",
        "Mixolydian b6, Aeolian dominant, Hindu, Mixolydian b13, melodic major",
        "Locrian #2, half-diminished, Locrian natural 2, Aeolian b5",
        "Altered, Super Locrian, altered dominant, diminished whole tone",
    ),
    _family(
        "harmonic minor",
        "1 2 b3 4 5 b6 7",
        "Harmonic Minor",
        "Locrian #6, Locrian natural 6",
        "Ionian #5, Ionian augmented",
        "Dorian #4, Ukrainian Dorian, Romanian minor, Dorian #11",
        "Phrygian Dominant, Hijaz, Freygish, Spanish Phrygian, Phrygian major",
        "Lydian #2, Lydian #9",
        "Ultralocrian, altered diminished, Super Locrian bb7",
    ),
    _family(
        "harmonic major",
        "1 2 3 4 5 b6 7",
        "Harmonic Major, Ionian b6",
        "Dorian b5",
        "Phrygian b4",
        "Lydian b3, Lydian diminished",
        "Mixolydian b2, Mixolydian b9",
        "Lydian Augmented #2",
        "Locrian bb7",
    ),
    _family(
        "double harmonic",
        "1 b2 3 4 5 b6 7",
        "Double Harmonic, double harmonic major, Byzantine, Hijaz Kar, Bhairav",
        "Lydian #2 #6",
        "Ultraphrygian",
        "Hungarian Minor, double harmonic minor",
        "Oriental",
        "Ionian #2 #5, Ionian augmented #2",
        "Locrian bb3 bb7",
    ),
    _family(
        "pentatonic",
        "1 2 3 5 6",
        "Major Pentatonic, pentatonic major, pentatonic",
        "Suspended Pentatonic, Egyptian",
        "Blues Minor Pentatonic, Man Gong",
        "Blues Major Pentatonic, Ritusen",
        "Minor Pentatonic, pentatonic minor",
    ),
)

# These have no one spelling, since a letter is skipped or used twice. Each has the one usual in jazz.
_OTHERS = {
    "Whole Tone": "1 2 3 #4 #5 b7",
    "Diminished, whole-half diminished, diminished whole-half, whole-half, octatonic": "1 2 b3 4 b5 b6 6 7",
    "Half-Whole Diminished, dominant diminished, diminished half-whole, half-whole": "1 b2 #2 3 #4 5 6 b7",
    "Augmented": "1 #2 3 5 b6 7",
    "Blues, minor blues, blues minor": "1 b3 4 b5 5 b7",
    "Major Blues, blues major": "1 2 b3 3 5 6",
    "Bebop Dominant, dominant bebop, bebop": "1 2 3 4 5 6 b7 7",
    "Bebop Major, major bebop": "1 2 3 4 5 #5 6 7",
    "Neapolitan Major": "1 b2 b3 4 5 6 7",
    "Neapolitan Minor": "1 b2 b3 4 5 b6 7",
    "Hungarian Major": "1 #2 3 #4 5 6 b7",
    "Enigmatic": "1 b2 3 #4 #5 #6 7",
    "Persian": "1 b2 3 4 b5 b6 7",
    "Hirajoshi": "1 2 b3 5 b6",
    "Chromatic": "1 b2 2 b3 3 4 #4 5 b6 6 b7 7",
}

SCALES = (
    *(mode for family in FAMILIES for mode in family.modes),
    *(_scale(names, parse_formula(degrees)) for names, degrees in _OTHERS.items()),
)
_BY_NAME = {_plain(name): scale for scale in SCALES for name in (scale.name, *scale.aliases)}
