import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaai.ga.gate.mutants import KINDS, is_about_music, mutants
from gaai.ga.gate.mutants.edits import MOST_PLACES
from gaai.ga.music import Chord, Note, parse_notes, spell

CHORD = ("What is in a C major triad?", "C major has C, E, and G.")


def texts(kind, prompt, answer):
    return [mutant.text for mutant in mutants(prompt, answer, musical=True) if mutant.kind == kind]


def test_every_kind_is_made_and_named():
    made = mutants("Is Am the same as A C E", "Yes, Am is A C E.", musical=True, others={"tuner": "E A D"})
    assert tuple(dict.fromkeys(mutant.kind for mutant in made)) == KINDS


def test_musical_kinds_wait_to_be_asked_for():
    assert {mutant.kind for mutant in mutants(*CHORD, musical=False)} == {"question echoed", "error message"}


@pytest.mark.parametrize("symbol", ["C", "F#m", "Bb7", "Ebmaj9", "Bdim7"])
def test_transpositions_reach_every_other_key_and_keep_the_chord_spelled(symbol):
    chord = Chord.parse(symbol)
    roots = {chord.root.pitch_class}
    for text in texts("transposed", f"Spell {symbol}", f"{symbol}: {spell(chord.notes)}"):
        name, notes = text.split(": ")
        assert Chord.parse(name).notes == parse_notes(notes)
        roots.add(Chord.parse(name).root.pitch_class)
    assert len(roots) == 12


def test_a_transposition_takes_the_spelling_with_fewest_accidentals():
    assert texts("transposed", *CHORD)[0] == "Db major has Db, F, and Ab."
    assert texts("transposed", "Spell Cm", "C Eb G")[0] == "C# E G#"


def test_a_key_in_lower_case_is_a_pitch():
    assert texts("transposed", "notes in c major", "c major is C D E")[1] == "d major is D E F#"
    assert len(texts("transposed", "chords in a minor?", "Am")) == 11


def test_an_accidental_in_words_moves_with_its_note():
    assert texts("transposed", "Spell E-flat major", "E-flat major")[1] == "F major"


@pytest.mark.parametrize("prompt", ["What is Dorian?", "What is a major third?", "A scale, please"])
def test_no_transposition_when_any_key_would_be_right(prompt):
    assert texts("transposed", prompt, "C D Eb F G A Bb") == []


def test_the_article_is_not_a_note():
    assert texts("note wrong", "", "A triad stacks thirds. A minor is one.") == [
        "A triad stacks thirds. A# minor is one."
    ]


def test_each_note_goes_wrong_in_turn():
    assert texts("note wrong", "", "B D F#") == ["Bb D F#", "B D# F#", "B D F"]


def test_each_note_is_dropped_in_turn():
    assert texts("note dropped", "", "**C – E – G**") == ["**E – G**", "**C – G**", "**C – E**"]


def test_the_closing_octave_is_not_dropped():
    dropped = texts("note dropped", "", "C D E F G A B C")
    assert len(dropped) == 7
    assert "C D E F G A B" not in dropped


def test_an_added_note_is_a_new_pitch():
    assert texts("note added", "", "C, C#, D") == ["C, Eb, C#, D"]
    assert texts("note added", "", spell(map(Note.from_pitch_class, range(12)))) == []


def test_major_and_minor_change_places_one_at_a_time():
    assert texts("major for minor", "", "Minor: Am, not Cmaj7") == [
        "Major: Am, not Cmaj7",
        "Minor: A, not Cmaj7",
        "Minor: Am, not Cm7",
    ]


def test_quoted_examples_are_not_edited():
    made = mutants("", 'Ask me "is C E G a major chord".', musical=True)
    assert {mutant.kind for mutant in made} == {"question echoed", "error message"}


def test_a_long_answer_is_edited_in_a_few_places_from_end_to_end():
    labels = [m.label for m in mutants("", "C E G\n" * 100, musical=True) if m.kind == "note wrong"]
    assert len(labels) == MOST_PLACES
    assert (labels[0], labels[-1]) == ("C# for C on line 1", "C# for C on line 96")


@pytest.mark.parametrize(
    ("prompt", "answer", "opposite"),
    [
        ("Is 7 prime?", "Yes, it is.", ["No, it is not."]),
        ("Equal?", "## Sets\n**No — they are not equal.**", ["## Sets\n**Yes — they are equal.**"]),
        ("Can I pay by card?", "You can't. It is cash only.", ["You can. It is cash only."]),
        ("Are they related", "They are related.", ["They are not related."]),
        ("Is it red or green?", "It is red.", []),
        ("What is left?", "No seats are left.", []),
    ],
)
def test_yes_for_no(prompt, answer, opposite):
    assert texts("yes for no", prompt, answer) == opposite


def test_one_echo_is_long_enough_for_any_length_check_that_the_answer_passes():
    once, padded = texts("question echoed", "Why?", "x" * 200)
    assert once == "Why?"
    assert len(padded) >= 200
    assert set(padded.split()) == {"Why?"}


def test_other_intents_count_once_and_never_for_the_answer_itself():
    others = {"own": "Paris\n", "first": "No idea", "second": "No idea"}
    made = mutants("Capital?", "Paris", musical=False, others=others)
    assert [mutant.label for mutant in made if mutant.kind == "other intent"] == ["first"]


PIECES = [
    "A",
    "C",
    "Bbb",
    "F##",
    "E♭",
    "B𝄫",
    "G-sharp",
    "m7",
    "c",
    "a",
    " major",
    " ",
    ", ",
    "\n",
    '"',
    "No",
    ".",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_mutants_differ_from_the_answer_and_from_each_other(answer):
    made = [mutant.text for mutant in mutants("Is C major", answer, musical=True)]
    assert len({answer, *made}) == len(made) + 1


@pytest.mark.parametrize(
    ("prompts", "musical"),
    [
        (["What is Dorian?", "notes in c major?", "Hello"], True),
        (["Name C E G"], True),
        (["Is plan B cheaper?", "Write C# for me", "Pick A, B or C", "Rank A, B and C"], False),
        (["Is this a major release?", "How do I scale the key store?"], False),
        (["What is a chord of a circle?", "Area of a disc", "What is pi?", "Define a radius"], False),
        ([], False),
    ],
)
def test_is_about_music(prompts, musical):
    assert is_about_music(iter(prompts)) is musical
