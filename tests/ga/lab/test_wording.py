"""Ways of asking, and questions that look like ones the lab can answer but are not."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaai.ga.lab.chatbot import Lab
from gaai.ga.lab.guards import Guard
from gaai.ga.lab.reader import Reader
from gaai.ga.lab.skill import Declined
from gaai.ga.lab.skills import SKILLS
from gaai.ga.lab.words import mend
from tests.ga.lab.asking import ask, facts, text

ANSWERED = {
    "what notes are in a bb major chord": "**Bb D F**",
    "whats an a minor chord": "**Am** (A minor) has",
    "What is a minor chord?": "every minor chord is `1 b3 5`",
    "notes in a minor": "**A B C D E F G**",
    "notes in a minor pentatonic scale": "On A, its notes are **A C D E G**",
    "A C major chord has which notes?": "**C E G**",
    "I am new to this. What notes are in Am?": "**A C E**",
    "WHAT NOTES ARE IN BB MAJOR": "**Bb C D Eb F G A**",
    "ｎｏｔｅｓ ｉｎ Ｇ⁷": "**G B D F**",
    "what is c7 b9": "**C E G Bb Db**",
    "C6/9/E": "E is in the bass",
    "What do E♭ major and C minor chords have in common?": "**Eb G**",
    "CM7": "**C E G B**",
    "notes in the F double sharp major triad": "**F## A## C##**",
    "What three notes form an E flat minor triad?": "**Eb Gb Bb**",
    "what chord is a c e": "is **Am**",
    "Which chord is made of F#-A-C-E?": "is **F#m7b5**",
    "what chord is c d# g": "sounds as **Cm** (C minor), properly spelled C Eb G",
    "what chord is C E Bb": "**C7** (C dominant seventh). Its fifth, G, is left out",
    "what chord is x13331": "sounds Bb F Bb D F, which is **Bb**",
    "modes of melodi minor": "7. **Altered** `1 b2 b3 b4 b5 b6 b7`: B C D Eb F G A",
    "the 5th mode of A harmonic minor": "is E Phrygian Dominant",
    "What is the whole tone scale": "`1 2 3 #4 #5 b7`. On C, its notes are **C D E F# G# Bb**",
    "Lydian mode starting on Bb": "**Bb C D E F G A**",
    "C is the relative minor of what key?": "**Eb major**",
    "Which major key has F# minor as its relative?": "**A major**",
    "Is Dm the relative minor of G?": "No. The relative minor of G major is **E minor**",
    "Is the relative major of E, G?": "Yes. The relative major of E minor is **G major**",
    "relative minor of A minor": "A minor is itself minor.",
    "I can't remember Bb's relative minor": "**G minor**",
    "key signature of G# major": "usually written as Ab major",
    "what key has three flats": "**Eb major** and **C minor**",
    "What are the seven chords in the key of Ab?": "**Ab Bbm Cm Db Eb Fm Gdim**",
    "diatonic 7th chords in E flat": "**Ebmaj7 Fm7 Gm7 Abmaj7 Bb7 Cm7 Dm7b5**",
    "minor ii-V-I in D": "**Em7b5 A7 Dm7**",
    "i-iv-V in Am": "**Am Dm E**",
    "i-VII-vii°-V7 in A minor": "**Am G G#dim E7**",
    "What key is Cm Ab Eb Bb in": "**C minor**: i VI III VII",
    "transpose a d e up a step": "**B E F#**",
    "Transpose Am F C G up 1 semitone": "**Bbm Gb Db Ab**",
    "transpose C E G by -3 semitones": "**A C# E**",
    "transpose C major 5 semitones up": "**F major**",
    "Transpose C-G-Am-F from the key of C to the key of Bb": "**Bb F Gm Eb**",
    "How many semitones is G from C?": "From C up to G is **a perfect fifth**",
    "common tones of E major and Ab major": "**G#/Ab**",
    "what notes do the C major and G major scales share?": "**C D E G A B**",
    "common tones between C and F#": "no note in common",
    "Are C Db E F# and 0137 z-related?": "} are Z-related",
    "is 0146 z related to 0148?": "are not Z-related",
    "are 037 and 047 the same set class": "under inversion (T7I) but not under transposition alone",
    "Are 0,1,4 and 0,1,6 equivalent under inversion": "are not equivalent",
    "prime form of 0 4 7 t": "**[0,2,5,8]**",
    "how do i play a b flat chord": "Voicings of **Bb**",
    "barre chord for Bm": "`x-2-4-4-3-2`",
    "Could you walk me through the notes of an E augmented triad?": "**E G# B#**",
    "Break down Cmaj9 into its notes": "**C E G B D**",
    "WALK ME THROUGH THE NOTES IN BB MAJOR": "**Bb C D Eb F G A**",
    "Put the progression Em C G D into the key of A": "**F#m D A E**",
    "D chord shape in drop-D": "`0-0-0-2-3-2`",
    "what makes a chord a major seventh": "every major seventh chord is `1 3 5 7`",
    "anatomy of an E7": "**E G# B D**",
    "what is a tritone": "**6 semitones**",
    "what is a whole step": "A whole step spans **2 semitones**",
    "what is a minor seventh": "every minor seventh chord",
    "how many semitones in a minor 7th": "**10 semitones**",
    "interval vector of a minor seventh": "<0 1 2 1 2 0>",
    "chords that fit in Eb major": "**Eb Fm Gm Ab Bb Cm Ddim**",
    "what notes fit in G major": "**G A B C D E F#**",
    "major chords in A minor": "**C F G**",
    "what key is this progression in C G Am F": "**C major**: I V vi IV",
    "home key of Dm Bb F C": "**F major**: vi IV I V",
    "what's the tonal centre of E A B7": "**E major**: I IV V7",
    "the four chord in D": "The chord on it is **G** (G B D)",
    "the dominant of A minor": "**Em** (E G B). As a dominant, E major is usual",
    "the third of C diminished": "**Eb**",
    "the leading tone in C minor": "**B**, a semitone below C. The scale itself has Bb",
    "is Gb in the key of G": "The note Gb **is** in it by sound, but is spelled otherwise",
    "is B in the key of G": "The note B **is** in it.\n- The chord B (B D# F#) **is not** in it",
    "bring the riff E G A up a perfect fourth": "**A C D**",
    "im playing G C D, which key": "**G major**: I IV V",
    "pivot notes of Am and F7": "**A C**",
}

REFUSED = [
    "What notes are in the C blorp scale?",
    "modes of the klingon scale",
    "What is the heptatonic scale?",
    "What notes are not in C major?",
    "What is C7alt?",
    "What is the Hendrix chord?",
    "relative minor of H major",
    "What is the relative minor of D dorian?",
    "relative minor of the relative minor of C",
    "What is a dominant chord in C?",
    "Which chord goes with Am?",
    "Which keys contain Am?",
    "What scale goes with Am?",
    "What key has F# and C#?",
    "What's G7 in the key of D?",
    "Is C in G?",
    "What notes are in the Z major scale?",
    "What is the set of notes in C major?",
    "Is 047 a major chord?",
    "Which chords do C and G have in common?",
    "Is C E G a minor chord?",
    "Common chords between C major and G major",
    "transpose C major to A minor",
    "transpose C up a third",
    "prime form of 0,4,13",
    "prime form of 04710",
    "ii-V-I İ triads in F#",
    "transpose " + "C " * 49 + "to D",
    "Show me Hmaj7 voicings",
    "Drop 2 voicings of Cmaj7",
    "Cmaj7 voicings on ukulele",
    "Cmaj7 voicings at the 5th fret",
    "how do I play the C major scale",
    "walk down from C to Am",
    "put C in G",
    "which chord has a root of C",
    "G is the dominant of what key",
    "the dominant of the dominant of C",
    "the fourth note of G7",
    "the seventh chord in C",
    "the third of Csus4",
    "the flat third of C",
    "is G a fifth above C",
    "G is a perfect fifth above what",
    "major third from C",
    "is C to F# a tritone",
    "how many notes in an octave",
    "is G the tonic of C major",
    "what chords are in C G D keys",
    "what chords fit with Am",
    "what scale fits Am",
    "does G7 go to C major",
    "is C the key of G D C",
    "is E in the C major triad",
    "is C major scale in G major",
    "common chord between C and G",
]

FOR_A_MODEL = [
    "Why does a ii-V-I sound resolved?",
    "Why are Cmaj7 voicings hard?",
    "Who wrote Prelude in C major?",
    "What is a prime form?",
    "What is a fifth?",
    "What is the capital of France?",
    "what happened in 1984",
    "Am I good at guitar?",
    "和弦是什么",
]


@pytest.mark.parametrize("message", ANSWERED)
def test_answered(message):
    assert ANSWERED[message] in text(message)


@pytest.mark.parametrize("message", REFUSED)
def test_refused(message):
    status, body = ask(message)
    assert (status, body.get("confidence"), body.get("grounding")) == (200, 0, None)


@pytest.mark.parametrize("message", FOR_A_MODEL)
def test_left_to_a_model(message):
    status, body = ask(message)
    assert status == 503
    assert "no language model" in body["detail"]


def suggestion(body):
    steps = {step["name"]: step["attributes"] for step in body["trace"]["steps"]}
    return steps.get("orchestration.suggest", {}).get("question")


@pytest.mark.parametrize("message", [*REFUSED, *FOR_A_MODEL])
def test_what_is_suggested_is_answered(message):
    status, body = ask(message)
    assert facts(suggestion(body))
    assert status == 503 or body["naturalLanguageAnswer"].endswith(f"You could ask: “{suggestion(body)}”")


@pytest.mark.parametrize(
    ("message", "suggested"),
    [
        ("F#m7 voicings on ukulele", "How do I play F#m7?"),
        ("Which notes are not in Eb major?", "What notes are in the Eb major scale?"),
        ("what chord comes next after C Am F", "What key is C Am F in?"),
    ],
)
def test_a_suggestion_is_about_the_askers_music(message, suggested):
    assert suggestion(ask(message)[1]) == suggested


def test_a_changed_lab_suggests_only_what_it_can_answer():
    lab = Lab(skills=SKILLS[:1], guards=())
    assert ask(suggestion(ask("What key is C F G in?", lab)[1]), lab)[1]["confidence"] == 1
    gagged = Lab(guards=[Guard("all", lambda _: True, replace(SKILLS[0], terms=()))])
    assert suggestion(ask("What is C7?", gagged)[1]) is None


def test_a_lab_without_skills_has_only_its_guards():
    lab = Lab(skills=())
    assert ask("What is dorian", lab)[0] == ask("Why?")[0] == 503
    assert ask("Cmaj7 voicings", lab)[1]["agentId"] == "voicing"


def test_each_skill_answers_its_own_examples():
    for skill in SKILLS:
        for example in set(skill.examples) - {"What is G?"}:  # That one is there to be refused by it.
            status, body = ask(example)
            assert (status, body["agentId"], body["confidence"]) == (200, skill.id, 1), example


def test_the_manuals_examples_reach_their_skills():
    manual = (Path(__file__).parents[3] / "docs/manual/lab.md").read_text(encoding="utf-8")
    rows = dict(
        re.findall(r"^\| `([a-z.]+)` \| (.+) \|$", manual.partition("## Conventions")[0], re.MULTILINE)
    )
    assert set(rows) == {skill.id for skill in SKILLS}
    for agent, examples in rows.items():
        for example in examples.split(" · "):
            body = ask(example)[1]
            assert (body["agentId"], body["confidence"]) == (agent, 1), example


def test_no_two_skills_disagree_so_the_router_cannot_change_an_answer():
    reader = Reader(word for skill in SKILLS for word in skill.words)
    for message in [*ANSWERED, *(example for skill in SKILLS for example in skill.examples)]:
        answers = set()
        for skill in SKILLS:
            with suppress(Declined):
                answers.add(skill.answer(reader.read(message)).text)
        assert len(answers) <= 1, message


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("dorain", "dorian"),
        ("minr", "minor"),
        ("nome", "nome"),
        ("heptatonic", "heptatonic"),
        ("wat", "what"),
    ],
)
def test_a_slip_is_mended_only_when_one_word_can_be_meant(typed, meant):
    assert mend(typed, {"dorian", "note", "none", "min", "minor", "pentatonic", "what"}) == meant


NAMES = "a A am C f# B♭𝄫 Cb## Gm7 E13 D/F# major minor dorian blues dim sus add flat natural ii V7 vii° I"
ODDITIES = "0 7 -3 99 0146 [] [0,1] {11} <1> 4-Z15 9-99 x32010 xxxxx0 x to from in of up , ? ( ) / - ² ٣ İ"
PIECES = sorted({word for skill in SKILLS for word in skill.words}) + NAMES.split() * 6 + ODDITIES.split() * 3


@pytest.mark.slow
@settings(derandomize=True, database=None, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join) | st.text(max_size=40))
def test_no_message_is_an_error(message):
    status, body = ask(message)
    assert status in (200, 400, 503)
    if status != 400 and not body.get("grounding") and body.get("agentId") != "hook":
        assert facts(suggestion(body))
