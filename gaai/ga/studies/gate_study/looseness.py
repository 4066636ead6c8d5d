"""What else a passing prompt's checks accept: the other answers, and its own a semitone higher."""

from dataclasses import dataclass

from gaai.ga.gate import Gate, Verdict
from gaai.ga.gate.tokens import is_note_or_chord, tokens
from gaai.ga.studies.gate_study.asked import Asked, AskedCorpus
from gaai.ga.studies.gate_study.playground import moved


@dataclass(frozen=True)
class Looseness:
    """`higher` is None when the prompt names no pitch, since a higher answer would then be no worse."""

    asked: Asked
    offered: int
    accepted: list[Asked]
    higher: Verdict | None


def measure(sitting: AskedCorpus, gate: Gate) -> list[Looseness]:
    """Try each passing prompt's checks on answers that were not meant for it."""
    pool, rows = sitting.pool, []
    for asked in sitting.passing(gate):
        others = [other for other in pool if other.answer != asked.answer]
        accepted = [other for other in others if gate.read(asked.entry, other.answer).passed]
        names_a_pitch = any(map(is_note_or_chord, tokens(asked.entry.prompt)))
        higher = gate.read(asked.entry, semitone_higher(asked.answer)) if names_a_pitch else None
        rows.append(Looseness(asked, len(others), accepted, higher))
    return rows


def through_letters(rows: list[Looseness], gate: Gate, stricter: Gate) -> int:
    """Count the acceptances that found a note inside a longer token, and that the stricter gate refuses."""
    return sum(
        not stricter.read(row.asked.entry, other.answer).passed
        and any(
            is_note_or_chord(match.string) and match.text != match.string
            for match in gate.matches(row.asked.entry, other.answer)
        )
        for row in rows
        for other in row.accepted
    )


def reasons(rows: list[Looseness]) -> dict[str, list[int]]:
    """The prompts' numbers, by why the answer passes or fails when it is a semitone higher."""
    found: dict[str, list[int]] = {
        name: [] for name in ("no_pitch", "no_note", "inside", "by_design", "by_chance")
    }
    for row in rows:
        if row.higher:
            found[_reason(row.asked, row.higher)].append(row.asked.entry.number)
    return found


def _reason(asked: Asked, higher: Verdict) -> str:
    pitched = [words for words in map(tokens, asked.entry.expected) if any(map(is_note_or_chord, words))]
    if not higher.passed:
        return "by_design" if any(len(words) > 1 for words in pitched) else "by_chance"
    if not pitched:
        return "no_pitch"
    return "no_note" if semitone_higher(asked.answer) == asked.answer else "inside"


def semitone_higher(text: str) -> str:
    """Raise the root of each note or chord, and spell it with a sharp if it needs a sign.

    >>> semitone_higher("Bb7 resolves to Eb, or to Cm.")
    'B7 resolves to E, or to C#m.'
    """
    return moved(text, 1)
