"""The chord shapes in an answer: what each diagram means, and what its tablature sounds."""

import re
from dataclasses import dataclass
from typing import Any

from gaai import view
from gaai.ga.music import Chord, NotMusic, Voicing, from_vextab, spell
from gaai.ga.music.fretboard import StringOrder

_SHAPE = re.compile(r"\*\*(?P<name>[^*\n]+)\*\*[^`\n]*`(?P<diagram>[\dx-]+)`.*\n```vextab\n(?P<tab>.+)\n```")
_STRING_NAMES = ("6, low E", "5, A", "4, D", "3, G", "2, B", "1, high E")


@dataclass(frozen=True)
class Shape:
    """A named diagram, and the VexTab that GA put under it."""

    name: str
    diagram: str
    vextab: str

    @property
    def chord(self) -> Chord:
        return Chord.parse(self.name.replace(" major", "").replace(" minor", "m"))

    @property
    def drawn(self) -> Voicing:
        """What a reader who follows the tablature plays."""
        return from_vextab(self.vextab)

    def read(self, first: StringOrder) -> Voicing:
        """The diagram, if its first item is the high or the low E string."""
        return Voicing.parse(self.diagram, first=first)

    def is_chord(self, voicing: Voicing) -> bool:
        """Whether a voicing sounds the named chord's notes, all of them and no other."""
        return voicing.pitch_classes == self.chord.pitch_classes

    def notes(self, voicing: Voicing) -> str:
        """The notes from the bass up."""
        return spell(voicing.notes(self.chord))

    def verdict(self, voicing: Voicing) -> str:
        return self.name if self.is_chord(voicing) else f"not {self.name}"


def shapes(answer: str) -> list[Shape]:
    """Each shape that an answer gives."""
    return [Shape(found["name"], found["diagram"], found["tab"]) for found in _SHAPE.finditer(answer)]


def show_shape(shape: Shape) -> None:
    """The diagram read from the high E string, beside the tablature."""
    readings = {
        f"The diagram {shape.diagram}, from the high E": shape.read("high"),
        f"The tablature {shape.vextab}": shape.drawn,
    }
    text = "\n".join(
        f"{title}: {shape.notes(each)}, which is {shape.verdict(each)}" for title, each in readings.items()
    )
    view("fretboards", [_board(shape, title, each) for title, each in readings.items()], text=text)


def show_reading(diagram: str, chord: str, first: StringOrder) -> None:
    """A diagram as it sounds when its first item is taken for the high or for the low E string."""
    shape = Shape(chord.strip(), diagram.strip(), "")
    try:
        voicing = shape.read(first)
        board = _board(shape, f"The diagram {shape.diagram}, from the {first} E", voicing)
    except NotMusic as error:
        print(f"I can't draw that: {error}.")
        return
    strings = [
        {"name": name, **string} for name, string in zip(_STRING_NAMES, board["strings"], strict=True)
    ][:: 1 if first == "low" else -1]
    text = f"{board['title']}: {board['notes']}, which is {board['verdict']}"
    view("reading", {"board": board, "items": strings}, text=text)


def _board(shape: Shape, title: str, voicing: Voicing) -> dict[str, Any]:
    notes = iter(voicing.notes(shape.chord))
    strings = []
    for fret in voicing.frets:
        note = None if fret is None else next(notes)
        foreign = note is not None and note.pitch_class not in shape.chord.pitch_classes
        strings.append({"fret": fret, "note": str(note or ""), "foreign": foreign})
    return {
        "title": title,
        "notes": shape.notes(voicing),
        "verdict": shape.verdict(voicing),
        "strings": strings,
    }
