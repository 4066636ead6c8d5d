"""Ways to finger a chord. The diagram, the notes and the tablature all come from one Voicing."""

from gaai.ga.lab.question import Digits, Name, Question
from gaai.ga.lab.skill import Answer, Declined, skill
from gaai.ga.music import STANDARD, Chord, Note, Tuning, Voicing, spell, to_vextab, voicings

_SHOWN = 3
_MOST = 10


@skill(
    "voicing",
    words="voicing play chord chords triad easy open barre tuning way ways few several different possible"
    " playable fretboard neck common good where put fingers",
    terms=(Name, Tuning, Digits),
    examples=[
        "How do I play Bm7?",
        "Easy voicings of an F chord",
        "A barre shape for C# minor",
        "Play G in drop D",
    ],
)
def chord_voicings(question: Question) -> Answer:
    """Finds playable guitar voicings of a chord."""
    match question.all(Name), question.all(Tuning) or [STANDARD], _count(question):
        case [Name(root=Note(), chord=Chord() as chord) as name], [tuning], int(count) if _wants_shapes(
            question, name
        ):
            if question.says("tuning") and not question.all(Tuning):
                raise Declined("I don't recognise that tuning.")
        case _:
            raise Declined("I need one chord to find voicings of, such as Cmaj7 or F#m.")
    found = voicings(chord, tuning)
    if question.says("open"):
        found = [voicing for voicing in found if 0 in voicing.frets]
    if question.says("barre"):
        found = [voicing for voicing in found if voicing.barre]
    if not found:
        raise Declined(
            f"I found no such voicing of {chord} that four fingers can reach in {tuning.name} tuning."
        )
    shown = found[:count]
    text = (
        f"Voicings of **{chord}** ({spell(chord.notes)}) in {tuning.name} tuning, the easiest first."
        " Each diagram starts at the lowest string."
    )
    diagrams = ", ".join(voicing.diagram(first="low") for voicing in shown)
    entries = [_entry(voicing, chord) for voicing in shown]
    return Answer(
        "\n".join([text, "", *entries]), {"chord": chord, "tuning": tuning.name, "diagrams": diagrams}
    )


def _wants_shapes(question: Question, name: Name) -> bool:
    """Neither "chords to play in G" nor "what to play with Am" asks how to finger one chord."""
    if question.says("voicing"):
        return not (question.word_before(name) == "in" and question.says("chords", "chord"))
    word = question.word_before(name)
    beside = (
        word in ("in", "with", "on", "to")
        or question.says("chords")
        or (word == "for" and question.says("play"))
    )
    return not beside and (
        question.says("play", "barre", "open", "easy", "fingers") or bool(question.all(Tuning))
    )


def _count(question: Question) -> int | None:
    """The number in "3 voicings". Any other number, as in "drop 2", is not understood."""
    match question.all(Digits):
        case []:
            return _SHOWN
        case [Digits(text) as digits] if text in map(str, range(1, _MOST + 1)):
            return (
                int(text)
                if question.word_before(digits) in ("", "me", "list", "show", "give", "find")
                else None
            )
    return None


def _entry(voicing: Voicing, chord: Chord) -> str:
    notes = voicing.notes(chord)
    missing = [note for note in chord.notes if note not in notes]
    line = f"- **{chord}** `{voicing.diagram(first='low')}` sounds {spell(notes)}"
    line += f" (no {' or '.join(map(str, missing))})" if missing else ""
    return f"{line}\n```vextab\n{to_vextab(voicing)}\n```"
