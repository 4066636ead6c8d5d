import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaai.errors import Mistake, Problems
from gaai.ga.gate import Gate, load_corpus
from gaai.ga.gate.claims import KINDS, claim
from gaai.ga.gate.claims.sets import families, symmetric_families

MODES = "Ionian, Dorian, Phrygian, Lydian, Mixolydian, Aeolian and Locrian"
CIRCLE = "It runs C G D A E B F#."

RIGHT = [
    ("notes: C E G", "Play G, C and E."),
    ("notes: Bb D F", "- B♭ (root)\n- D (third)\n- F (fifth)"),
    ("notes: Eb G Bb", "A triad has three notes: E-flat, G and B flat."),
    ("formula: true", "`1 2 b3 4 5 6 b7`\n\nOn D: D E F G A B C"),
    ("formula: true", "C E G B D (1-3-5-7-9)"),
    ("asides: true", "Am (A C E) is the relative minor. C major has no sharps. Drill Am ↔ Em."),
    ("asides: true", "The relative minor of Eb major is Cm. D major: F# C#"),
    ("chord: C7b9", "C dominant seventh, flat ninth: C–E–G–Bb–Db"),
    ("chord: Bm7b5", "B half-diminished is B D F A. Go and try it."),
    ("chord_of: F A C E", "That's an **Fmaj7**."),
    ("chord_of: C E G", "It is a C chord."),
    ("scale: Dorian", "On E, the Dorian mode runs E F# G A B C# D E."),
    ("scale: Lydian dominant", "The fourth mode of G melodic minor is the acoustic scale, C D E F# G A Bb."),
    ("scale: F major", "F, G, A, Bb, C, D and E"),
    ("scale: whole tone", "Whole-tone: C D E Gb Ab Bb"),
    ("scale: diminished or half-whole", "The diminished scale is C D Eb F Gb Ab A B."),
    ("modes: major", MODES),
    ("relative_of: G major", "Em."),
    ("relative_of: A minor", "The relative major of a minor is C, which leads on to G."),
    ("parallel_of: C major", "That would be c minor."),
    ("key_of: Am F C G", "Am F C G is in A minor."),
    ("diatonic: G major", "Gmaj7, Am7, Bm7, Cmaj7, D7, Em7 and F#m7b5"),
    ("diatonic: ii-V-I in Bb major", "Play C minor, then F major, then Bb major."),
    ("circle_of_fifths: true", f"{CIRCLE}\nD major: F# C#"),
    ("transposed: C E G to D", "From C to D, C E G becomes D F# A."),
    ("transposed: A minor to C", "You get C Eb G."),
    ("common_tones: G7 and Dm7", "G7 is G B D F, so they share D and F."),
    ("tritone_substitute: G7", "Try C#7."),
    ("role: A over Cmaj7", "A is not a chord tone. It is the 13th, a tension."),
    ("role: E over Cmaj7", "E is a chord tone, the major third."),
    ("arpeggios: Am F C G", "Am: A Aeolian. F: F Lydian. C: C Ionian. G: G Mixolydian."),
    ("z_related: 0146 and 0137", "Yes. Both have <111111>."),
    ("z_related: 014 and 034", "They aren't Z-related."),
    ("equivalent: 014 and 034", "Yes, they are equivalent."),
    ("vector_of: C E G", "The vector is [0,0,1,1,1,0]."),
    ("prime_form: 4-Z29", "It is (0137), and its partner is (0146)."),
    ("set_families: true", "Of 200 families, 15 are symmetric, such as whole-tone and octatonic."),
    ("tuning: drop D", "From the top: E B G D A D"),
    ("shapes: C", "Play x32010.\n5/3 4/2 3/0 2/1 1/0"),
    ("shapes: any", "Am 0-1-2-2-0-x, from the high string"),
]

WRONG = [
    ("notes: C E G", "Great question!", "lists no notes; expected C E G"),
    ("notes: C E G", "C E G B", "C E G B has an extra B"),
    ("notes: C E G B", "C E G", "C E G lacks B"),
    ("notes: F A C Eb", "F A C D#", "F A C D# has D# in place of Eb"),
    ("formula: true", "C D E F# G# Bb (1 2 3 #4 #5 #6)", "in the formula, #6 is A#, not Bb"),
    ("formula: true", "C E G (1 3 5 7)", "the formula 1 3 5 7 has 4 degrees for 3 notes"),
    ("asides: true", "Am (A C# E)", "A C# E is not Am"),
    ("asides: true", "Dorian is mode 3 of major", "Dorian is mode 2 of major, not 3 of major"),
    ("asides: true", "A Aeolian (major)", "Aeolian is not major"),
    ("asides: true", "G major. Relative minor: A minor", "A minor is not the relative minor of G major"),
    ("asides: true", "C major ↔ E minor", "C major and E minor are neither relative nor parallel"),
    ("asides: true", "C minor has 2 flats", "C minor does not have 2 flats"),
    ("chord: G7", "G major 7 contains G, B, D and F.", "speaks of G major 7, not of G7"),
    ("chord_of: C E G", "C minor", "names C minor; C E G is C"),
    ("chord_of: C E G", "What chord is C E G", "names no chord; C E G is C"),
    ("chord_of: C E G", "C major is C and G.", "C G lacks E"),
    ("scale: Dorian", "Dorian on D: C D Eb F G A Bb", "Dorian on D has Eb Bb in place of E B"),
    ("scale: Dorian", "Dorian: D F E G A B C", "Dorian on D runs D E F G A B C, not D F E G A B C"),
    ("scale: Dorian", "Lydian: F G A B C D E", "does not list the notes of Dorian"),
    ("scale: C major", "G major: G A B C D E F#", "speaks of a scale on G, not on C"),
    ("scale: F major", "F G A A# C D E", "Ionian on F has A# in place of Bb"),
    ("modes: major", MODES.replace("Dorian, ", ""), "does not name Dorian"),
    ("modes: major", f"{MODES}\nLydian: C D E F G A B", "Lydian on C has F in place of F#"),
    ("relative_of: G major", "The relative minor of G major is Am.", "names A minor, not E minor"),
    ("relative_of: A minor", "Try going from C to F.", "names F major, not C major"),
    ("relative_of: A minor", "Dorian on C: C D Eb F G A Bb", "names D major, not C major"),
    ("parallel_of: C major", "What is the parallel minor of C major", "does not name C minor"),
    ("key_of: Am F C G", "It is in G major.", "names G major, not C major or A minor"),
    ("diatonic: G major", "An error in processing.", "names no chord; expected G Am Bm C D Em F#dim"),
    ("diatonic: ii-V-I in C major", "Dm F C", "lacks G, in Dm G C"),
    ("diatonic: ii-V-I in C major", "Dm G C. Then Em.", "Em is not among Dm G C"),
    ("circle_of_fifths: true", "C D E F G A B", "does not name six keys in the order of fifths"),
    ("circle_of_fifths: true", f"{CIRCLE}\n| D major | F# |", "the signature of D major lacks C#"),
    ("transposed: C E G to D", "D F A", "does not list D F# A"),
    ("common_tones: G7 and Dm7", "They share D, F and G.", "the shared notes: D F G has an extra G"),
    ("tritone_substitute: G7", "Ab7 or D7", "lacks the tritone substitute, Db7"),
    ("role: F over Cmaj7", "F is the 11, a tension.", "calls F a tension; it is an avoid note"),
    ("role: A over Cmaj7", "is A a tension?", "does not say that A is the 6 or 13 of Cmaj7"),
    ("arpeggios: Am F", "Am: A Aeolian. F: F Dorian.", "F Dorian has Ab Bb Eb, outside C major"),
    ("arpeggios: Dm7 G7", "Over Dm7 G7, play anything.", "says nothing of Dm7 by itself"),
    ("z_related: 0146 and 0137", "No, they are Z-related.", "says that the sets are not Z-related; they are"),
    ("z_related: 0146 and 0137", "Yes: <111110>", "gives the vector <111110>, not <111111>"),
    ("equivalent: 014 and 016", "Yes.", "says that the sets are equivalent; they are not"),
    (
        "equivalent: 014 and 034",
        "Ask if sets are equivalent.",
        "does not say whether the sets are equivalent",
    ),
    ("vector_of: C E G", "D has <001110>", "speaks of D, not of C E G"),
    ("prime_form: 4-Z29", "[0,1,4,6]", "gives [0,1,4,6]; the prime form of 4-Z29 is {0,1,3,7}"),
    ("set_families: true", "6 are symmetric", "counts 6 symmetric families; 15 are of limited transposition"),
    ("tuning: drop D", "E A D G B E", "does not list the strings D A D G B E"),
    ("tuning: drop D", "D A D G B E\n| 6 (low) | E |", "tunes string 6 to E, not to D"),
    ("shapes: C", "Am x-0-2-2-1-0", "shows Am, not C"),
    ("shapes: any", "C x-0-2-2-1-0", "x-0-2-2-1-0 is not C, from either end"),
    ("shapes: C", "0-1-0-2-3-x\n6/0 5/1 4/0", "the tablature 6/0 5/1 4/0 sounds E A# D, not C"),
    ("shapes: C", "x-99-2-0-1-0", "'x-99-2-0-1-0' is not a diagram of 6 strings"),
]


@pytest.mark.parametrize(("written", "answer"), RIGHT)
def test_a_right_answer_passes_in_any_of_these_wordings(written, answer):
    assert claim(*written.split(": ")).fault(answer) is None


@pytest.mark.parametrize(("written", "answer", "fault"), WRONG)
def test_a_wrong_answer_is_told_its_fault(written, answer, fault):
    assert claim(*written.split(": ")).fault(answer) == fault


def test_every_claim_is_shown_to_pass_and_to_fail_and_is_in_the_manual():
    for cases in (RIGHT, WRONG):
        assert {case[0].split(": ")[0] for case in cases} == set(KINDS)
    manual = (Path(__file__).parents[4] / "docs/manual/mutants.md").read_text(encoding="utf-8")
    assert [name for name, kind in KINDS.items() if f"`{name}: {kind.example}`" not in manual] == []


def test_the_families_agree_with_a_count_over_all_sets():
    def vector(members):
        return tuple(sum((a + gap) % 12 in members for a in members) for gap in range(1, 7))

    sets = [{n for n in range(12) if bits >> n & 1} for bits in range(1, 4096)]
    symmetric = [each for each in sets if any({(n + t) % 12 for n in each} == each for t in range(1, 12))]
    assert len(families()) == len({vector(each) for each in sets})
    assert len(symmetric_families()) == len({vector(each) for each in symmetric})


@pytest.mark.parametrize(
    ("kind", "argument", "message", "mend"),
    [
        ("scales", "Dorian", 'unknown claim "scales"', 'write "scale"'),
        ("scale", "Dorain", "'Dorain' is not a known scale", "scale: D Dorian"),
        ("formula", "false", "the only value is true", "formula: true"),
        ("notes", "", "a list needs two notes or more", "notes: C E G"),
        ("key_of", "C F#", "no key holds all of 'C F#'", "key_of: Am F C G"),
        ("role", "F Cmaj7", 'lacks the word "over"', "role: F over Cmaj7"),
        ("diatonic", "ii-X in C", "is not a row of Roman numerals", "diatonic: ii-V-I in Bb major"),
    ],
)
def test_a_bad_claim_says_how_to_write_it(kind, argument, message, mend):
    with pytest.raises(Mistake) as raised:
        claim(kind, argument)
    assert message in raised.value.message
    assert mend in raised.value.mend


def test_claims_in_a_corpus_give_the_verdict_and_name_their_line():
    text = "prompts:\n  - prompt: Spell Bm\n    min_length: 1\n    claims:\n      chord: Bm\n"
    assert str(Gate().read(load_corpus(text).entry(1), "B, D and F")) == "B D F has F in place of F#"
    with pytest.raises(Problems, match=r"exam\.yaml:5: .*'Hm' is not a chord symbol"):
        load_corpus(text.replace("chord: Bm", "chord: Hm"), "exam.yaml")


WORDS = " ".join(case[1] for case in RIGHT + WRONG).split(" ")
WORDS += [
    "ſ",
    "İ",
    "DORİAN",
    "A MİNOR",
    "C²",
    "٣",
    "𝄪",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(WORDS), max_size=20).map(" ".join))
def test_no_answer_makes_a_claim_crash(answer):
    for name, kind in KINDS.items():
        assert claim(name, kind.example).fault(answer) != ""


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["C", "Fb", "B##", "G7", "major", "to", "in", "and", "over", "V", "01"]), max_size=5
    )
)
def test_an_argument_is_refused_or_works(words):
    for name in KINDS:
        with contextlib.suppress(Mistake):
            assert claim(name, " ".join(words)).fault("C major is C E G.") != ""
