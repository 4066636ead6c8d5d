import pytest

from gaai.ga.music import TUNINGS, Chord, NotMusic, Voicing, from_vextab, spell, to_vextab, voicings


def test_the_order_of_the_strings_changes_the_chord():
    assert spell(Voicing.parse("3-0-x-2-3-x", first="high").notes()) == "C E B G"
    backwards = Voicing.parse("3-0-x-2-3-x", first="low")
    assert spell(backwards.notes()) == "G A A D"
    assert to_vextab(backwards) == "6/3 5/0 3/2 2/3"
    assert from_vextab("6/3 5/0 3/2 2/3") == backwards
    assert backwards.diagram(first="high") == "x-3-2-x-0-3"


@pytest.mark.parametrize(
    ("symbol", "diagram"),
    [("C", "x32010"), ("G", "320003"), ("D", "xx0232"), ("Am", "x02210"), ("F", "133211"), ("B7", "x21202")],
)
def test_the_first_voicing_is_the_one_that_beginners_learn(symbol, diagram):
    assert voicings(Chord.parse(symbol))[0] == Voicing.parse(diagram, first="low")


@pytest.mark.parametrize("tuning", TUNINGS, ids=lambda tuning: tuning.name)
@pytest.mark.parametrize("symbol", ["Ebm", "F#7", "D/F#"])
def test_voicings_sound_the_chord_over_its_bass(symbol, tuning):
    chord = Chord.parse(symbol)
    found = voicings(chord, tuning)
    assert found
    for voicing in found:
        assert set(chord.notes[:2]) | {chord.notes[-1]} <= set(voicing.notes(chord)) <= set(chord.notes)
        assert min(voicing.pitches) % 12 == (chord.bass or chord.root).pitch_class


@pytest.mark.parametrize(
    ("diagram", "playable"), [("133211", True), ("1x3215", False), ("133201", False), ("2x2222", False)]
)
def test_a_hand_has_four_fingers_and_a_barre_stops_every_string_under_it(diagram, playable):
    assert Voicing.parse(diagram, first="low").playable == playable


def test_bad_diagrams_and_tablature_are_refused():
    for diagram in ("x3201", "x-3-2-0-1-25", "y32010"):
        with pytest.raises(NotMusic):
            Voicing.parse(diagram, first="low")
    for tablature in ("", "7/3", "6/3 6/5", "6-3"):
        with pytest.raises(NotMusic):
            from_vextab(tablature)
