"""Claims about the instrument: its tuning, and what a fingering sounds."""

import re
from collections.abc import Iterator

from gaai.ga.gate.claims.prose import Prose
from gaai.ga.music import Chord, Note, NotMusic, Tuning, Voicing, from_vextab, spell
from gaai.ga.music.fretboard import optional_notes

_STRING_ROW = re.compile(r"(?m)^\| ?([1-6])\b[^|\n]*\| ?([A-G][#b]?)\d? ?\|")
_TUNING_NAME = re.compile(r"\b([Dd]rop|[Oo]pen)[ -]([A-G][#b]?)(?![\w#])")
_DIAGRAM = re.compile(r"(?<![\w-])(?:(?:x|\d{1,2})(?:-(?:x|\d{1,2})){5}|[x\d]{6})(?![\w-])")
_TABLATURE = re.compile(r"[1-6]/\d{1,2}(?: [1-6]/\d{1,2})+")


def tuning_given(prose: Prose, tuning: Tuning) -> Iterator[str]:
    """It lists the open strings from either end, and a table of numbered strings agrees."""
    wanted = [Note.from_pitch_class(pitch) for pitch in tuning.strings]
    sounds = [note.pitch_class for note in wanted]
    lists = [[note.pitch_class for note in listed.notes] for listed in prose.note_lists]
    if sounds not in lists and sounds[::-1] not in lists:
        yield f"does not list the strings {spell(wanted)}"
    named = _TUNING_NAME.search(prose.text) if _TUNING_NAME.fullmatch(tuning.name) else None
    if named and f"{named[1].lower()} {named[2]}" != tuning.name:
        yield f"speaks of {named[0]}, not of {tuning.name}"
    for number, name in _STRING_ROW.findall(prose.text):
        if Note.parse(name).pitch_class != sounds[-int(number)]:
            yield f"tunes string {number} to {name}, not to {wanted[-int(number)]}"


def shapes_sound(prose: Prose, wanted: Chord | None) -> Iterator[str]:
    """Each diagram, read from one end or the other, and each line of tablature sound the chord named."""
    chord = None
    for line in prose.lines():
        try:
            if diagram := _DIAGRAM.search(line.text):
                named = (each.chord for each in line.mentions if each.chord and each.end <= diagram.start())
                chord = next(named, wanted)
                yield from _diagram_faults(diagram[0], chord, wanted)
            elif chord and _TABLATURE.fullmatch(tablature := line.text.strip()):
                voicing = from_vextab(tablature)
                if not _sounds(voicing, chord):
                    yield f"the tablature {tablature} sounds {spell(voicing.notes())}, not {chord}"
        except NotMusic as error:
            yield str(error)
    if not chord:
        yield "shows no chord diagram"


def _diagram_faults(diagram: str, chord: Chord | None, wanted: Chord | None) -> Iterator[str]:
    readings = [Voicing.parse(diagram, first="low"), Voicing.parse(diagram, first="high")]
    if not chord:
        yield f"names no chord for {diagram}"
    elif wanted and chord != wanted:
        yield f"shows {chord}, not {wanted}"
    elif not any(_sounds(voicing, chord) for voicing in readings):
        yield f"{diagram} is not {chord}, from either end"


def _sounds(voicing: Voicing, chord: Chord) -> bool:
    needed = chord.pitch_classes - {note.pitch_class for note in optional_notes(chord)}
    return needed <= voicing.pitch_classes <= chord.pitch_classes
