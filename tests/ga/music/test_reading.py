import doctest
import importlib

import pytest

from gaai.ga.music import (
    FAMILIES,
    SCALES,
    Chord,
    Degree,
    Family,
    Key,
    Note,
    NotMusic,
    PitchSet,
    ScaleType,
    formula,
    name_chords,
    parse_notes,
    set_classes,
    spell,
)
from gaai.ga.music.keys import harmonise, numeral


@pytest.mark.parametrize("module", ["", ".notes", ".chords", ".scales", ".keys", ".sets", ".fretboard"])
def test_the_examples_in_docstrings(module):
    result = doctest.testmod(importlib.import_module(f"gaai.ga.music{module}"))
    assert result.attempted and not result.failed


@pytest.mark.parametrize(
    ("text", "note"), [("f♯", "F#"), ("bb", "Bb"), ("B𝄫", "Bbb"), ("Fx", "F##"), ("G𝄪", "G##"), ("E♮", "E")]
)
def test_accidentals(text, note):
    assert str(Note.parse(text)) == note


@pytest.mark.parametrize(
    ("symbol", "usual", "notes"),
    [
        ("C-7", "Cm7", "C Eb G Bb"),
        ("E♭Δ", "Ebmaj7", "Eb G Bb D"),
        ("F#ø", "F#m7b5", "F# A C E"),
        ("Cm(maj7)", "CmMaj7", "C Eb G B"),
        ("Cmadd9", "Cmadd9", "C Eb G D"),
        ("C°7", "Cdim7", "C Eb Gb Bbb"),
        ("G+7", "G7#5", "G B D# F"),
        ("G7(b9,#9)", "G7(b9,#9)", "G B D F Ab A#"),
        ("C(b5)", "C(b5)", "C E Gb"),
        ("Cb5", "Cb5", "Cb Gb"),
        ("C69/E", "C6/9/E", "C E G A D"),
        ("C/Bb", "C/Bb", "Bb C E G"),
    ],
)
def test_chord_symbols(symbol, usual, notes):
    chord = Chord.parse(symbol)
    assert (str(chord), spell(chord.notes)) == (usual, notes)


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (Note, ["", "H", "C#b", "C4"]),
        (Degree, ["0", "16", "b#3"]),
        (Chord, ["", "Cfoo", "C7alt", "Cm5", "C7(b9", "C8", "C/H"]),
        (Key, ["H minor", "C dorian", "C7"]),
        (ScaleType, ["melodi minor", ""]),
        (Family, ["whole tone"]),
        (PitchSet, ["", "0,1,12", "01x", "4-30", "3-Z3"]),
    ],
)
def test_what_cannot_be_read_is_refused(kind, texts):
    for text in texts:
        with pytest.raises(NotMusic):
            kind.parse(text)


@pytest.mark.parametrize(
    ("notes", "names"),
    [
        ("E G C", ["C/E"]),
        ("A C E G", ["Am7", "C6/A"]),
        ("C D# G", ["Cm"]),
        ("C E Ab", ["Abaug/C", "Caug", "Eaug/C"]),
        ("C C# D", []),
    ],
)
def test_naming_prefers_the_spelling_given_then_the_bass(notes, names):
    assert [str(chord) for chord in name_chords(parse_notes(notes))] == names


def test_every_formula_agrees_with_the_letters_on_every_tonic():
    for scale in SCALES:
        assert sum(scale.steps) == 12 and min(scale.steps) > 0
        for tonic in parse_notes("C C# Db D Eb E F F# Gb G G# Ab A Bb B Cb"):
            assert formula(scale.on(tonic)) == scale.degrees


def test_a_mode_has_the_degrees_that_its_names_claim():
    for mode in (mode for family in FAMILIES for mode in family.modes):
        for name in (mode.name, *mode.aliases):
            assert ScaleType.parse(name) == mode
            for claimed in (
                Degree.parse(word).simple for word in name.split() if word[0] in "#b" and word[-1].isdigit()
            ):
                # By custom, the # of "Locrian #2" raises the b2 that Locrian has.
                raised = Degree(claimed.number) if claimed.alteration == 1 else claimed
                assert {claimed, raised} & set(mode.degrees), name


def test_numerals_of_harmonic_minor():
    tonic = Note("A")
    chords = harmonise(ScaleType.parse("harmonic minor").on(tonic))
    assert spell(numeral(chord, tonic) for chord in chords) == "i ii° III+ iv V VI vii°"
    with pytest.raises(NotMusic):
        harmonise(ScaleType.parse("blues").on(tonic))


def test_ways_to_write_a_set():
    assert {PitchSet.parse(text) for text in ("014T", "[0, 1, 4, 10]", "{a410}", "0 1 4 t")} == {
        PitchSet((0, 1, 4, 10))
    }
    assert PitchSet.parse("4-z29") == PitchSet.parse("4-29") == PitchSet((0, 1, 3, 7))
    assert sum(len(set_classes(size)) for size in range(13)) == 224
