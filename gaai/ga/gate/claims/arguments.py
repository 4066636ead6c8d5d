"""Reading what follows a claim's name. Each reader returns the arguments of its check, or raises NotMusic."""

import re

from gaai.ga.music import (
    TUNINGS,
    Chord,
    Family,
    Key,
    Note,
    NotMusic,
    PitchSet,
    ScaleType,
    Tuning,
    name_chords,
    parse_notes,
)
from gaai.ga.music.keys import keys_holding

_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii")


def true(text: str) -> tuple[()]:
    if text.lower() != "true":
        raise NotMusic("the only value is true")
    return ()


def notes(text: str) -> tuple[tuple[Note, ...]]:
    if len(listed := parse_notes(text)) < 2:
        raise NotMusic("a list needs two notes or more")
    return (listed,)


def chord_notes(text: str) -> tuple[tuple[Note, ...]]:
    if not name_chords(*notes(text)):
        raise NotMusic(f"{text!r} makes no chord with a usual name")
    return notes(text)


def chord(text: str) -> tuple[Chord]:
    return (Chord.parse(text),)


def chord_or_any(text: str) -> tuple[Chord | None]:
    return (None,) if text == "any" else chord(text)


def two_chords(text: str) -> tuple[Chord, Chord]:
    first, second = map(Chord.parse, _sides(text, "and"))
    if not set(first.notes) & set(second.notes):
        raise NotMusic(f"{first} and {second} share no note")
    return first, second


def progression(text: str) -> tuple[list[Chord]]:
    chords = [Chord.parse(symbol) for symbol in text.replace(",", " ").split()]
    if not chords or not keys_holding(chords):
        raise NotMusic(f"no key holds all of {text!r}")
    return (chords,)


def note_over_chord(text: str) -> tuple[Note, Chord]:
    note, symbol = _sides(text, "over")
    return Note.parse(note), Chord.parse(symbol)


def scales(text: str) -> tuple[Note | None, list[ScaleType]]:
    rooted = re.fullmatch(r"([A-G][#b♯♭]?) (.+)", text)
    names = rooted[2] if rooted else text
    return Note.parse(rooted[1]) if rooted else None, [ScaleType.parse(name) for name in names.split(" or ")]


def family(text: str) -> tuple[Family]:
    return (Family.parse(text),)


def key(text: str) -> tuple[Key]:
    return (Key.parse(text),)


def degrees_in_key(text: str) -> tuple[Key, list[int]]:
    written, _, name = text.rpartition(" in ")
    numerals = re.findall(r"[^\s–-]+", written.lower()) or _NUMERALS
    if not set(numerals) <= set(_NUMERALS):
        raise NotMusic(f"{written!r} is not a row of Roman numerals from I to VII")
    return Key.parse(name), [_NUMERALS.index(numeral) + 1 for numeral in numerals]


def source_and_tonic(text: str) -> tuple[tuple[Note, ...] | Key, Note]:
    source, tonic = _sides(text, "to")
    return parse_notes(source) if len(source.split()) > 2 else Key.parse(source), Note.parse(tonic)


def pitch_set(text: str) -> tuple[PitchSet]:
    return (PitchSet.parse(text),)


def two_sets(text: str) -> tuple[PitchSet, PitchSet]:
    first, second = _sides(text, "and")
    return PitchSet.parse(first), PitchSet.parse(second)


def tuning(text: str) -> tuple[Tuning]:
    for each in TUNINGS:
        if each.name.lower() == text.lower().replace("-", " "):
            return (each,)
    raise NotMusic(f"{text!r} is none of the tunings {', '.join(each.name for each in TUNINGS)}")


def _sides(text: str, word: str) -> tuple[str, str]:
    left, found, right = text.partition(f" {word} ")
    if not found:
        raise NotMusic(f'{text!r} lacks the word "{word}"')
    return left, right
