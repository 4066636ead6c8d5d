"""Claims about notes: a list of them, a chord's, and those that a formula stands for."""

import re
from collections.abc import Iterator, Sequence

from gaai.ga.gate.claims.prose import Mention, NoteList, Prose
from gaai.ga.music import Chord, Degree, Note, name_chords, parse_formula, spell

_FORMULA = re.compile(
    r"(?<![\w#<\[{,-])(?<!\d )1(?:(?:,? | ?[–-] ?)(?:#{1,2}|b{1,2})?(?:1[0-3]|[2-9])\b){2,}"
)


def difference(found: Sequence[Note], wanted: Sequence[Note], *, by_sound: bool = False) -> str | None:
    """Say how two collections of notes differ, order and repeats aside."""

    def lacking(these: Sequence[Note], those: Sequence[Note]) -> list[Note]:
        held = {note.pitch_class if by_sound else note for note in those}
        return [note for note in dict.fromkeys(these) if (note.pitch_class if by_sound else note) not in held]

    extra, missing = spell(lacking(found, wanted)), spell(lacking(wanted, found))
    if extra and missing:
        return f"has {extra} in place of {missing}"
    return f"has an extra {extra}" if extra else f"lacks {missing}" if missing else None


def exactly(prose: Prose, wanted: Sequence[Note]) -> Iterator[str]:
    """The answer's first list of notes holds these and no others."""
    rows = prose.rows(min(3, len(wanted)), bare=True)
    if not rows:
        yield f"lists no notes; expected {spell(wanted)}"
    elif fault := difference(found := [mention.root for mention in rows[0]], wanted):
        yield f"{spell(found)} {fault}"


def chord_spelled(prose: Prose, chord: Chord) -> Iterator[str]:
    """It lists exactly the chord's notes, and doesn't call them another chord."""
    yield from exactly(prose, chord.notes)
    if (named := _first_chord(prose)) and named.chord != chord:
        yield f"speaks of {named.text}, not of {chord}"


def chord_named(prose: Prose, notes: Sequence[Note]) -> Iterator[str]:
    """The first chord that it names is made of these notes, and so is its first list, if it has one."""
    named = _first_chord(prose)
    if not named or not named.chord:
        yield f"names no chord; {spell(notes)} is {name_chords(notes)[0]}"
    elif set(named.chord.notes) != set(notes):
        yield f"names {named.text}; {spell(notes)} is {name_chords(notes)[0]}"
    elif rows := prose.rows(2, bare=True):
        found = [mention.root for mention in rows[0]]
        if fault := difference(found, notes):
            yield f"{spell(found)} {fault}"


def formula_agrees(prose: Prose) -> Iterator[str]:
    """A formula that comes with a list of notes spells those notes, letter for letter."""
    for listed, degrees in spelled_formulas(prose):
        if len(degrees) != len(listed.notes):
            yield f"the formula {spell(degrees)} has {len(degrees)} degrees for {len(listed.notes)} notes"
        elif wrong := misspelled(listed, degrees):
            faults = (f"{degree} is {meant}, not {note}" for degree, meant, note in wrong)
            yield f"in the formula, {'; '.join(faults)}"


def spelled_formulas(prose: Prose) -> Iterator[tuple[NoteList, tuple[Degree, ...]]]:
    """Pair lists with formulas: in order if there are as many of each, and otherwise within each line."""
    alike = len(prose.note_lists) == len(_FORMULA.findall(prose.text))
    for part in [prose] if alike else prose.lines():
        for listed, written in zip(part.note_lists, _FORMULA.finditer(part.text), strict=False):
            yield listed, parse_formula(re.sub("[–-]", " ", written[0]))


def misspelled(listed: NoteList, degrees: Sequence[Degree]) -> list[tuple[Degree, Note, Note]]:
    """Each degree that doesn't mean the note in its place, with the note meant and the note listed."""
    meant = [listed.notes[0].up(degree) for degree in degrees]
    return [each for each in zip(degrees, meant, listed.notes, strict=True) if each[1] != each[2]]


def _first_chord(prose: Prose) -> Mention | None:
    return next((mention for mention in prose.mentions if mention.chord and not mention.bare), None)
