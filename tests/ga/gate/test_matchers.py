import pytest

from gaai.ga.gate import dotnet, locate, strict, substring
from gaai.ga.gate.tokens import is_note_or_chord, tokens


@pytest.mark.parametrize(
    ("string", "answer", "loosely", "strictly"),
    [
        ("G", "processing", True, False),
        ("C", "Drop C# tuning", True, False),
        ("C", "C# then **C**", True, True),
        ("Am", "I am here", True, False),
        ("C major", "c major", True, False),
        ("Melodic Minor", "try melodic minor.", True, True),
        ("tension", "tensions", True, False),
        ("#4", "`#4`", True, True),
        ("F#", "F#°", True, False),
        ("été", "ÉTÉ", True, True),
        ("σ", "ς", True, True),
        ("ᾀ", "ᾈ", True, True),
        ("ss", "ß", False, False),
        ("i", "ı İ", False, False),
        ("s", "ſ", False, False),
        ("k", "\N{KELVIN SIGN}", False, False),
        ("fi", "ﬁ", False, False),
    ],
)
def test_the_two_readings(string, answer, loosely, strictly):
    assert (substring(string, answer) is not None, strict(string, answer) is not None) == (loosely, strictly)


def test_a_match_is_the_first_and_is_widened_to_its_token():
    answer = "Straße ﬁne\nin processing, G"
    match = locate("G", answer)
    assert str(match) == '"G" matches "processing" on line 2'
    assert (answer[match.start : match.end], answer[match.token_start : match.token_end]) == (
        "g",
        "processing",
    )
    assert locate("G", answer, strict).start == len(answer) - 1
    assert locate("<", "a<b").text == "<"


def test_notes_and_chords_among_tokens():
    text = "Bb, F#m7b5/C♯ C7sus4 Cadd9 AmMaj7 B° G+ am H7 Add Bad C_x 7"
    found = [token for token in tokens(text) if is_note_or_chord(token)]
    assert found == ["Bb", "F#m7b5", "C♯", "C7sus4", "Cadd9", "AmMaj7", "B°", "G+", "C"]


def test_length_and_blankness_are_dotnets():
    assert [dotnet.length(text) for text in ("B♭", "B𝄫", "\ud800")] == [2, 3, 1]
    assert [dotnet.is_blank(text) for text in ("", "\xa0\x85\n", "\x1f", "\ufeff")] == [
        True,
        True,
        False,
        False,
    ]
