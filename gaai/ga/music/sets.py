"""Pitch-class sets and their classes under transposition and inversion."""

import functools
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from gaai.ga.music.notes import NotMusic

_DIGITS = {"T": 10, "A": 10, "E": 11, "B": 11} | {str(number): number for number in range(12)}


@dataclass(frozen=True)
class PitchSet:
    """Pitch classes from 0 to 11, in rising order. Make one with `of` or `parse`.

    Ties between rotations are broken as Rahn does, from the right. Forte breaks them from the left,
    and so writes another prime form for 5-20, 6-Z29, 6-31, 7-Z18, 7-20 and 8-26.

    >>> triad = PitchSet.of([0, 4, 7])
    >>> triad.prime_form, triad.interval_vector, triad.forte_name
    ((0, 3, 7), (0, 0, 1, 1, 1, 0), '3-11')
    """

    members: tuple[int, ...]

    @classmethod
    def of(cls, pitches: Iterable[int]) -> Self:
        """The set of these pitches, octaves and repeats aside."""
        return cls(tuple(sorted({pitch % 12 for pitch in pitches})))

    @classmethod
    def parse(cls, text: str) -> "PitchSet":
        """Read `0146`, `[0, 1, 4, 10]`, `{014T}` (T or A is ten, E or B eleven), or a name like `4-Z15`."""
        inner = text.strip().strip("[]{}()<>").strip().upper()
        if re.fullmatch(r"\d+-Z?\d+", inner):
            for name, members in _forte_names().items():
                if inner in (name, name.replace("Z", "")):
                    return PitchSet(members)
            raise NotMusic(f"{text!r} is not one of Forte's names")
        items = re.split(r"[\s,]+", inner) if re.search(r"[\s,]", inner) else list(inner)
        if not items or any(item not in _DIGITS for item in items):
            raise NotMusic(f"{text!r} is not a set of pitch classes from 0 to 11")
        return cls.of(_DIGITS[item] for item in items)

    def transposed(self, semitones: int) -> "PitchSet":
        """Tn."""
        return PitchSet.of(member + semitones for member in self.members)

    def inverted(self, index: int = 0) -> "PitchSet":
        """TnI: each member is taken from the index."""
        return PitchSet.of(index - member for member in self.members)

    @property
    def complement(self) -> "PitchSet":
        """The pitch classes that it lacks."""
        return PitchSet.of(set(range(12)) - set(self.members))

    @property
    def normal_order(self) -> tuple[int, ...]:
        """Its most compact rotation; of equals, the one that starts lowest."""
        rotations = (self.members[n:] + self.members[:n] for n in range(len(self.members)))
        return min(rotations, key=lambda rotation: _from_zero(rotation)[::-1], default=())

    @property
    def prime_form(self) -> tuple[int, ...]:
        """The more compact of its own and its inversion's normal order, from 0."""
        forms = (_from_zero(self.normal_order), _from_zero(self.inverted().normal_order))
        return min(forms, key=lambda form: form[::-1])

    @property
    def interval_vector(self) -> tuple[int, ...]:
        """How many pairs of members are 1, 2, … 6 semitones apart, the short way round."""
        gaps = [min(b - a, 12 + a - b) for a, b in itertools.combinations(self.members, 2)]
        return tuple(gaps.count(size) for size in range(1, 7))

    @property
    def z_partner(self) -> "PitchSet | None":
        """The other class of this size with this interval vector, in prime form."""
        vector, prime = self.interval_vector, self.prime_form
        others = (each for each in set_classes(len(self.members)) if each.members != prime)
        return next((each for each in others if each.interval_vector == vector), None)

    @property
    def forte_name(self) -> str:
        """As in `4-Z15`."""
        prime = self.prime_form
        return next(name for name, members in _forte_names().items() if members == prime)

    def transpositions_onto(self, other: "PitchSet") -> tuple[int, ...]:
        """Each n for which Tn gives the other set. Onto itself, any but 0 is a symmetry."""
        return tuple(n for n in range(12) if self.transposed(n) == other)

    def inversions_onto(self, other: "PitchSet") -> tuple[int, ...]:
        """Each n for which TnI gives the other set."""
        return tuple(n for n in range(12) if self.inverted(n) == other)

    @property
    def transpositionally_symmetric(self) -> bool:
        """Whether a transposition by less than an octave leaves it as it is."""
        return len(self.transpositions_onto(self)) > 1

    @property
    def inversionally_symmetric(self) -> bool:
        """Whether some inversion leaves it as it is."""
        return bool(self.inversions_onto(self))

    def __str__(self) -> str:
        return "{" + ",".join(map(str, self.members)) + "}"


def _from_zero(pitches: tuple[int, ...]) -> tuple[int, ...]:
    return tuple((pitch - pitches[0]) % 12 for pitch in pitches)


@functools.cache
def set_classes(size: int) -> tuple[PitchSet, ...]:
    """The prime forms with this many members, in the order of Forte's numbers.

    He lists the classes by falling interval vector, puts the less compact of each Z pair at the end,
    and gives a larger set the number of its complement.
    """
    if size > 6:
        return tuple(PitchSet(each.complement.prime_form) for each in set_classes(12 - size))
    if size == 0:
        return (PitchSet(()),)
    primes = {PitchSet((0, *rest)).prime_form for rest in itertools.combinations(range(1, 12), size - 1)}
    by_vector: dict[tuple[int, ...], list[PitchSet]] = {}
    for prime in sorted(primes, key=lambda prime: (prime[-1], prime)):
        by_vector.setdefault(PitchSet(prime).interval_vector, []).append(PitchSet(prime))
    groups = [by_vector[vector] for vector in sorted(by_vector, reverse=True)]
    for group in groups:
        # Two pairs go the other way round: 6-Z28 and 6-Z29 have partners more packed to the left.
        if group[-1].members in ((0, 1, 3, 5, 6, 9), (0, 2, 3, 6, 7, 9)):
            group.reverse()
    return (*(group[0] for group in groups), *(group[1] for group in groups if len(group) > 1))


@functools.cache
def _forte_names() -> dict[str, tuple[int, ...]]:
    names = {}
    for size in range(13):
        vectors = [each.interval_vector for each in set_classes(size)]
        for number, (each, vector) in enumerate(zip(set_classes(size), vectors, strict=True), 1):
            names[f"{size}-{'Z' if vectors.count(vector) > 1 else ''}{number}"] = each.members
    return names
