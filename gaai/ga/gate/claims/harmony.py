"""Claims about what goes with a chord or a progression."""

import re
from collections.abc import Iterator, Sequence

from gaai.ga.gate.claims.notes import difference
from gaai.ga.gate.claims.prose import Mention, Prose
from gaai.ga.music import Chord, Degree, Key, Note, spell
from gaai.ga.music.keys import keys_holding

_ROLES = {
    "avoid": "an avoid note",
    "clash": "an avoid note",
    "tension": "a tension",
    "extension": "a tension",
    "chord tone": "a chord tone",
}
_ROLE = re.compile(rf"(?i)(?P<denied>(?:not|n't|no|non|without)[ -](?:an? )?)?\b(?P<role>{'|'.join(_ROLES)})")
_CHORD_INTERVAL = re.compile(r"\b(?:major|minor) (?:third|seventh)\b")


def transposition(prose: Prose, source: Sequence[Note] | Key, tonic: Note) -> Iterator[str]:
    """It lists the moved notes (of a key: its scale or its triad), and any other list is the original."""
    before = [source.notes, source.chords()[0].notes] if isinstance(source, Key) else [tuple(source)]
    interval = tonic.degree_above(before[0][0])
    after = [tuple(note.up(interval) for note in notes) for notes in before]
    lists = [listed.notes for listed in prose.note_lists]
    if not any(notes in after for notes in lists):
        yield f"does not list {' or '.join(map(spell, after))}"
    for notes in lists:
        if notes not in before + after:
            yield f"{spell(notes)} is neither the original nor its transposition"


def common_tones(prose: Prose, first: Chord, second: Chord) -> Iterator[str]:
    """It lists the notes that both chords have, and any other list is one of the chords."""
    shared = [note for note in first.notes if note in second.notes]
    lists = [[each.root for each in row] for row in prose.rows(min(2, len(shared)), bare=True)]
    others = [notes for notes in lists if set(notes) not in (set(first.notes), set(second.notes))]
    if not others:
        yield f"does not list the shared {spell(shared)}"
    elif fault := difference(others[0], shared):
        yield f"the shared notes: {spell(others[0])} {fault}"


def tritone_substitute(prose: Prose, chord: Chord) -> Iterator[str]:
    """It offers the dominant seventh a tritone away, in either spelling."""
    wanted = Chord.on(chord.root.up(Degree(5, -1)), "7")
    if not any(each.chord and each.chord.pitch_classes == wanted.pitch_classes for each in prose.mentions):
        yield f"lacks the tritone substitute, {wanted}"


def note_over_chord(prose: Prose, note: Note, chord: Chord) -> Iterator[str]:
    """It gives the note's role (a semitone above a chord tone is an avoid note) and its degree."""
    role = _ROLES["avoid" if (note.pitch_class - 1) % 12 in chord.pitch_classes else "tension"]
    if note.pitch_class in chord.pitch_classes:
        role = _ROLES["chord tone"]
    said = next(
        (_ROLES[each["role"].lower()] for each in _ROLE.finditer(prose.text) if not each["denied"]), ""
    )
    if said != role:
        yield f"calls {note} {said}; it is {role}" if said else f"does not say that {note} is {role}"

    degree = note.degree_above(chord.root)
    forms = (degree, Degree(degree.number + 7, degree.alteration))
    words = "|".join(f"{form}(?:th|rd|nd)?|{form.interval_name.split()[-1]}" for form in forms)
    if not re.search(rf"(?<![\w#])(?:{words})\b", prose.text):
        yield f"does not say that {note} is the {forms[0]} or {forms[1]} of {chord}"

    for each in prose.mentions:
        if each.root not in (note, *chord.notes) if each.bare else each.chord not in (None, chord):
            yield f"speaks of {each.text}, not of {note} over {chord}"
    if note not in [each.root for each in prose.mentions if each.bare]:
        yield f"does not speak of {note}"
    intervals = {each.interval_name for each in (degree, *chord.degrees)}
    for interval in _CHORD_INTERVAL.findall(prose.text):
        if interval not in intervals:
            yield f"{chord} has no {interval}"


def arpeggios(prose: Prose, chords: Sequence[Chord]) -> Iterator[str]:
    """It takes the chords one by one, adds none, and suggests no scale that leaves their key."""
    rows = [row for row in prose.rows(2) if [each.chord for each in row] == list(chords)]
    restated = {each.start for row in rows for each in row}
    singly = [each for each in prose.unlisted if each.start not in restated]
    for chord in chords:
        if chord not in [each.chord for each in singly]:
            yield f"says nothing of {chord} by itself"
    key = min(keys_holding(chords), key=lambda key: (len(_leaving(key, singly)), key.minor))
    if outside := _leaving(key, singly):
        yield f"{' and '.join(outside)}, outside {key}"
    for each in singly:
        if each.chord and not each.key and each.chord not in chords:
            yield f"{each.text} is not in the progression"
        elif each.root not in key.notes:
            yield f"{each.text} is outside {key}"
    for row in prose.rows(2):
        if not all(each.bare for each in row) and row not in rows and row[0].start == prose.mentions[0].start:
            yield f"speaks of {spell(each.text for each in row)}, not of {spell(chords)}"


def _leaving(key: Key, mentions: Sequence[Mention]) -> list[str]:
    """Each scale that has notes outside the key, with those notes."""
    return [
        f"{each.text} has {spell(foreign)}"
        for each in mentions
        if each.scale and (foreign := [note for note in each.scale.on(each.root) if note not in key.notes])
    ]
