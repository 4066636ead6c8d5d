"""Music theory that keeps its spelling: F# and Gb sound alike, and are different notes.

Each `parse` raises NotMusic, a ValueError, on text that it can't read in full.

>>> spell(Chord.parse("Ebm7").notes)
'Eb Gb Bb Db'
>>> spell(ScaleType.parse("lydian dominant").on(Note.parse("F")))
'F G A B C D Eb'
>>> PitchSet.parse("0146").z_partner.forte_name
'4-Z29'
"""

from gaai.ga.music.chords import Chord, name_chords
from gaai.ga.music.fretboard import STANDARD, TUNINGS, Tuning, Voicing, from_vextab, to_vextab, voicings
from gaai.ga.music.keys import Key
from gaai.ga.music.notes import Degree, Note, NotMusic, formula, parse_formula, parse_notes, spell
from gaai.ga.music.scales import FAMILIES, SCALES, Family, ScaleType
from gaai.ga.music.sets import PitchSet, set_classes

__all__ = [
    "FAMILIES",
    "SCALES",
    "STANDARD",
    "TUNINGS",
    "Chord",
    "Degree",
    "Family",
    "Key",
    "NotMusic",
    "Note",
    "PitchSet",
    "ScaleType",
    "Tuning",
    "Voicing",
    "formula",
    "from_vextab",
    "name_chords",
    "parse_formula",
    "parse_notes",
    "set_classes",
    "spell",
    "to_vextab",
    "voicings",
]
