"""Claims about keys: their relatives, their chords, and the circle that orders them."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cache

from gaai.ga.gate.claims.notes import difference
from gaai.ga.gate.claims.prose import Prose
from gaai.ga.music import Chord, Key, Note, spell
from gaai.ga.music.keys import keys_holding

_ORDER = re.compile(r"(?i)\border of (?:\w+ )?(?:sharps|flats)")


def relative_named(prose: Prose, key: Key) -> Iterator[str]:
    """It gives the relative key."""
    return _related_key(prose, key, "relative", key.relative)


def parallel_named(prose: Prose, key: Key) -> Iterator[str]:
    """It gives the parallel key."""
    return _related_key(prose, key, "parallel", key.parallel)


def _related_key(prose: Prose, key: Key, relation: str, wanted: Key) -> Iterator[str]:
    """The answer is the first other key on a line that names the relation; failing that, every other key."""
    lines = (line for line in prose.lines() if relation in line.text.lower())
    stated = [each.key for line in lines for each in line.unlisted if each.key and each.key != key]
    named = stated[:1] or [each.key for each in prose.mentions if each.key and each.key != key]
    if not named:
        yield f"does not name {wanted}"
    yield from (f"names {each}, not {wanted}" for each in named if each != wanted)


def key_identified(prose: Prose, chords: Sequence[Chord]) -> Iterator[str]:
    """The first key that it names in words holds all the chords."""
    fitting = sorted(keys_holding(chords), key=lambda key: key.minor)
    wanted = " or ".join(map(str, fitting))
    named = next((each.key for each in prose.mentions if each.key and each.scale), None)
    if named not in fitting:
        yield f"names {named}, not {wanted}" if named else f"names no key; expected {wanted}"


def diatonic_chords(prose: Prose, key: Key, degrees: Sequence[int]) -> Iterator[str]:
    """It gives the key's chords on these degrees in order, as triads or sevenths, and no other chord."""
    triads, sevenths = _chords(key)
    wanted = [(triads[degree - 1], sevenths[degree - 1]) for degree in degrees]
    expected = spell(triad for triad, _ in wanted)
    if not prose.mentions:
        yield f"names no chord; expected {expected}"
    named = iter([mention.chord for mention in prose.mentions])
    for forms in wanted:
        if not any(chord in forms for chord in named):
            yield f"lacks {forms[0]}, in {expected}"
    for row in prose.rows(3):
        fits = len(row) == len(wanted) and all(a.chord in b for a, b in zip(row, wanted, strict=True))
        if not fits and not all(each.bare for each in row):
            yield f"gives {spell(each.text for each in row)}, not {expected}"
    allowed = {triads[0], *itertools.chain(*wanted)}
    for mention in prose.mentions:
        if mention.chord and not mention.bare and mention.chord not in allowed:
            yield f"{mention.text} is not among {expected}"


def circle_of_fifths(prose: Prose) -> Iterator[str]:
    """It goes at least half way round; its key signatures, and its order of sharps or flats, are right."""
    roots = [each.root for each in prose.unlisted if each.key and not each.key.minor]
    if not any(map(_goes_half_way, [roots, *(listed.notes for listed in prose.note_lists)])):
        yield "does not name six keys in the order of fifths"
    for line in prose.lines():
        labels = {each.end: each.key for each in line.mentions if each.key and not each.bare}
        for row in line.rows(1, bare=True):
            notes = [each.root for each in row]
            lead = line.text[: row[0].start]
            if key := labels.get(len(lead.rstrip(" |:"))):
                if tuple(notes) != key.notes and (fault := difference(notes, key.signature)):
                    yield f"the signature of {key} {fault}"
            elif len(notes) > 5 and _steps(notes) not in ({5}, {7}):
                yield f"{spell(notes)} does not move by fifths"
            elif len(notes) == 6 and _ORDER.search(lead):
                yield f"{spell(notes)} lacks one of the seven letters"


@cache
def _chords(key: Key) -> tuple[tuple[Chord, ...], tuple[Chord, ...]]:
    return key.chords(), key.chords(sevenths=True)


def _steps(notes: Sequence[Note]) -> set[int]:
    return {(b.pitch_class - a.pitch_class) % 12 for a, b in itertools.pairwise(notes)}


def _goes_half_way(notes: Sequence[Note]) -> bool:
    return any(_steps(notes[n : n + 6]) in ({5}, {7}) for n in range(len(notes) - 5))
