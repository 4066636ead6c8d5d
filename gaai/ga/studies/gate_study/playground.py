"""The gate on an answer and strings of the reader's own. It needs the standard library alone."""

import re

from gaai import table
from gaai.ga.gate import CorpusEntry, Gate, strict, substring, text_checks
from gaai.ga.gate.claims.prose import Prose
from gaai.ga.gate.tokens import NOTE_OR_CHORD, TOKEN
from gaai.ga.music import Note, parse_formula
from gaai.ga.studies.gate_study.evidence import show_answer
from gaai.ga.studies.recorded import ask

READINGS = {"GA's": Gate(matcher=substring), "strict": Gate(matcher=strict)}
_QUESTIONS = {
    "DIATONIC CHORDS IN G MAJOR": "skill.diatonicchords",
    "modes of melodi minor": "skill.modes",
    "What are the modes of melodic minor": "skill.modes",
    "What are the modes of harmonic minor": "skill.modes",
    "What is Lydian dominant": "skill.modes",
    "What is the altered scale": "skill.modes",
}


def entry_of(*, contains: str = "", contains_any: str = "", not_contains: str = "") -> CorpusEntry:
    """An entry from lists that are written with commas. It takes an answer of any length."""
    checks = text_checks(
        min_length=1,
        contains=_strings(contains),
        contains_any=_strings(contains_any),
        not_contains=_strings(not_contains),
    )
    return CorpusEntry(prompt="", checks=checks)


def show_verdict(entry: CorpusEntry, answer: str, reading: str = "GA's", semitones: int = 0) -> None:
    """Show what the text checks say of an answer once it is moved, and mark what they found."""
    gate, answer = READINGS[reading], moved(answer, semitones)
    verdict = gate.read(entry, answer)
    title = "It passes" if verdict.passed else f"It fails: {verdict}"
    show_answer(title, answer, gate.matches(entry, answer))


def real_answers() -> dict[str, str]:
    """Some of GA's answers, by their questions: the error sentence, and then those on scales."""
    return {question: ask("steered", question, intent).answer for question, intent in _QUESTIONS.items()}


def show_real_answers(gate: Gate, entry: CorpusEntry) -> None:
    """Show the verdict on each of those answers."""
    verdicts = [(question, gate.read(entry, answer)) for question, answer in real_answers().items()]
    table(("GA's answer to", "verdict"), verdicts)


def scale_notes(scale: str) -> tuple[Note, ...]:
    """The notes that GA lists when it is asked for this scale."""
    return Prose(ask("steered", f"What is the {scale} scale", "skill.modes").answer).note_lists[0].notes


def spelled_on_c(formula: str) -> list[Note]:
    """The notes that a formula means."""
    return [Note("C").up(degree) for degree in parse_formula(formula)]


def moved(text: str, semitones: int) -> str:
    """Move the root of each note or chord. It is spelled with a sharp going up, and a flat going down.

    >>> moved("G7 resolves to C.", -1)
    'Gb7 resolves to B.'
    """

    def move(token: re.Match[str]) -> str:
        if not semitones or not (symbol := NOTE_OR_CHORD.fullmatch(token[0])):
            return token[0]
        root = Note.from_pitch_class(Note.parse(symbol["root"]).pitch_class + semitones, flats=semitones < 0)
        return f"{root}{symbol['suffix']}"

    return TOKEN.sub(move, text)


def _strings(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, (string.strip().strip('"') for string in listed.split(","))))
