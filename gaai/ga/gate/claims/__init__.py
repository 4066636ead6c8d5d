"""Checks that parse an answer. A claim states a fact of music, and gaai.music works out what follows.

>>> claim("chord", "Bm").fault("B minor is B, D and F.")
'B D F has F in place of F#'
"""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gaai.errors import Mistake
from gaai.ga.gate.claims import arguments, asides, guitar, harmony, keys, notes, prose, scales, sets
from gaai.ga.music import NotMusic

__all__ = ["KINDS", "Claim", "claim"]


class _Kind(NamedTuple):
    """What finds an answer's faults, what reads the claim's argument, and an example of one."""

    faults: Callable[..., Iterator[str]]
    read: Callable[[str], tuple[Any, ...]] = arguments.true
    example: str = "true"


KINDS = {
    "notes": _Kind(notes.exactly, arguments.notes, "C E G"),
    "formula": _Kind(notes.formula_agrees),
    "asides": _Kind(asides.asides_hold),
    "chord": _Kind(notes.chord_spelled, arguments.chord, "Cmaj9"),
    "chord_of": _Kind(notes.chord_named, arguments.chord_notes, "F A C E"),
    "scale": _Kind(scales.scale_spelled, arguments.scales, "D Dorian"),
    "modes": _Kind(scales.modes_listed, arguments.family, "melodic minor"),
    "relative_of": _Kind(keys.relative_named, arguments.key, "G major"),
    "parallel_of": _Kind(keys.parallel_named, arguments.key, "C major"),
    "key_of": _Kind(keys.key_identified, arguments.progression, "Am F C G"),
    "diatonic": _Kind(keys.diatonic_chords, arguments.degrees_in_key, "ii-V-I in Bb major"),
    "circle_of_fifths": _Kind(keys.circle_of_fifths),
    "transposed": _Kind(harmony.transposition, arguments.source_and_tonic, "C E G to D"),
    "common_tones": _Kind(harmony.common_tones, arguments.two_chords, "G7 and Dm7"),
    "tritone_substitute": _Kind(harmony.tritone_substitute, arguments.chord, "G7"),
    "role": _Kind(harmony.note_over_chord, arguments.note_over_chord, "F over Cmaj7"),
    "arpeggios": _Kind(harmony.arpeggios, arguments.progression, "Dm7 G7 Cmaj7"),
    "z_related": _Kind(sets.z_relation, arguments.two_sets, "0146 and 0137"),
    "equivalent": _Kind(sets.equivalence, arguments.two_sets, "014 and 016"),
    "vector_of": _Kind(sets.interval_vector, arguments.notes, "C E G"),
    "prime_form": _Kind(sets.prime_form, arguments.pitch_set, "4-Z29"),
    "set_families": _Kind(sets.families_counted),
    "tuning": _Kind(guitar.tuning_given, arguments.tuning, "drop C"),
    "shapes": _Kind(guitar.shapes_sound, arguments.chord_or_any, "Cmaj7"),
}


@dataclass(frozen=True)
class Claim:
    """One fact that an answer must state rightly. Make one with `claim`."""

    kind: str
    argument: str
    parsed: tuple[Any, ...] = field(compare=False, repr=False)

    def fault(self, answer: str) -> str | None:
        """Say the first thing that is wrong with the answer, if anything is."""
        return next(KINDS[self.kind].faults(prose.read(answer), *self.parsed), None)


def claim(kind: str, argument: str) -> Claim:
    """Read one key and value of an entry's `claims`."""
    if kind not in KINDS:
        near = difflib.get_close_matches(kind, KINDS, n=1)
        mend = f'write "{near[0]}"' if near else f"use one of {', '.join(KINDS)}"
        raise Mistake(f'unknown claim "{kind}"', mend=mend)
    try:
        return Claim(kind, argument, KINDS[kind].read(" ".join(argument.split())))
    except NotMusic as error:
        mend = f"write, for example, {kind}: {KINDS[kind].example}"
        raise Mistake(f'in the claim "{kind}", {error}', mend=mend) from None
