"""Reading the name of a note, chord, scale or key from the words where it starts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from gaai.ga.lab.question import Name
from gaai.ga.lab.words import FILLER, ORDINALS, words
from gaai.ga.music import SCALES, Chord, Note, NotMusic, ScaleType

# How the words of a spoken chord are written in its symbol.
_SYMBOLS = {
    "major": "maj",
    "minor": "m",
    "dominant": "dom",
    "diminished": "dim",
    "augmented": "aug",
    "suspended": "sus",
    "added": "add",
    "fully": "",
    "power": "5",
    "flat": "b",
    "sharp": "#",
    "second": "2",
    "fourth": "4",
    "fifth": "5",
    "sixth": "6",
    "seventh": "7",
    "ninth": "9",
    "eleventh": "11",
    "thirteenth": "13",
}
_SCALE_NAMES = " ".join(name for scale in SCALES for name in (scale.name, *scale.aliases)).lower()
_SHORT = words("maj min dim aug sus add dom")
NAME_WORDS = frozenset([*_SYMBOLS, *re.findall("[a-z]{3,}", _SCALE_NAMES), *_SHORT])

_ROOT = re.compile(r"([a-g]x$|[a-g](?:#{1,3}|b{1,3})?)(.*)", re.IGNORECASE)
_SIGNS = {"flat": "b", "sharp": "#", "#": "#", "natural": ""}
_LONGEST = 7  # words, as in "minor major seventh flat 5 add 9"


def read_name(row: Sequence[str]) -> tuple[Name, int] | None:
    """The longest name that the words start with, and how many of them it takes."""
    plain_word = row[0] in NAME_WORDS or (row[0] in FILLER and row[0] not in ("a", "am"))  # "do" isn't D°
    if not plain_word and (found := _rooted(row)):
        return found
    if row[0] in ("diatonic", "add", "added", *ORDINALS):
        return None
    if row[0] in NAME_WORDS or row[0].startswith(("m", "dim", "aug", "sus", "add")):
        return _longest(None, row)
    return None


def _rooted(row: Sequence[str]) -> tuple[Name, int] | None:
    if not (found := _ROOT.fullmatch(row[0])):
        return None
    root, suffix, used = found[1].capitalize(), found[2], 1
    if sign := re.match("flat|sharp", suffix):
        root, suffix = root + _SIGNS[sign[0]], suffix[sign.end() :]
    elif len(root) == 1 and not suffix:
        match row[1:3]:
            case ["double", "flat" | "sharp" as word]:
                root, used = root + 2 * _SIGNS[word], 3
            case ["natural", "minor"]:
                pass
            case [word, *_] if word in _SIGNS:
                root, used = root + _SIGNS[word], 2
    try:
        note = Note.parse(root)
    except NotMusic:
        return None
    if suffix:
        return _longest(note, [suffix, *row[1:]])
    if named := _longest(note, row[used:]):
        return named[0], used + named[1]
    return Name(note, Chord.on(note, ""), ScaleType.parse("major"), bare=True), used


def _longest(root: Note | None, row: Sequence[str]) -> tuple[Name, int] | None:
    for length in range(min(len(row), _LONGEST), 0, -1):
        if name := _quality(root, row[:length]):
            return name, length
    return None


def _quality(root: Note | None, row: Sequence[str]) -> Name | None:
    """What these words, all of them, make of the root."""
    # "G7 B9" is two chords, "E b9" too, and in "C diatonic chords" the word isn't a scale's.
    if any(re.match("[A-G]", word) for word in row) or re.match(r"b\d|flat|sharp|diatonic", row[0]):
        return None
    chord = scale = None
    suffix = "".join(_SYMBOLS.get(word, word) for word in row).replace("halfdim", "ø")
    with suppress(NotMusic):
        if "," not in row and row[-1] != "fully" and row[-1] not in FILLER:
            slash = re.fullmatch(r"(.*)/([A-Ga-g][#b]*)", suffix)
            chord = Chord.on(root or Note("C"), slash[1] if slash else suffix)
            chord = replace(chord, bass=Note.parse(slash[2])) if slash else chord
    with suppress(NotMusic):
        scale = ScaleType.parse(" ".join({"maj": "major", "min": "minor"}.get(word, word) for word in row))
    if chord and not scale and not chord.bass and chord.suffix in ("", "m"):
        scale = ScaleType.parse("minor" if chord.suffix else "major")
    spoken = list(row) in (["major"], ["minor"])
    return Name(root, chord, scale, spoken=spoken) if chord or scale else None
