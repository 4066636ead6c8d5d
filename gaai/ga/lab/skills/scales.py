"""Scales and modes. A formula and its notes come from the same degrees, so they can't disagree."""

from gaai.ga.lab.question import Digits, Name, Question
from gaai.ga.lab.skill import Answer, Declined, skill
from gaai.ga.lab.words import ORDINALS
from gaai.ga.music import Note, ScaleType, spell

_SCALE_WORDS = "scale mode note tone key formula intervals degrees step many starting start starts ascending"
_KEY_NAMES = {"Ionian": "major", "Aeolian": "minor"}


def scale_title(scale: ScaleType, tonic: Note) -> str:
    """As in "D Dorian", or "A minor" for the two that keys are named after."""
    return f"{tonic} {_KEY_NAMES.get(scale.name, scale.name)}"


@skill(
    "skill.scaleinfo",
    words=_SCALE_WORDS,
    examples=[
        "What notes are in A major?",
        "Show me the F# harmonic minor scale",
        "Notes of E Phrygian",
        "What is the formula of the blues scale?",
        "Notes in the key of D",
    ],
)
def scale_info(question: Question) -> Answer:
    """Spells a scale or a mode on any tonic."""
    return _describe(question)


@skill(
    "skill.modes",
    words=f"{_SCALE_WORDS} modes family church greek diatonic {' '.join(ORDINALS[:7])}",
    terms=(Name, Digits),
    examples=[
        "List the modes of harmonic major",
        "What is the third mode of G major?",
        "Describe Aeolian",
        "The church modes",
        "Modes of the pentatonic scale",
    ],
)
def modes(question: Question) -> Answer:
    """Lists the modes of a scale, or describes one of them."""
    places = [ORDINALS.index(word) for word in question.words if word in ORDINALS]
    if any(digits.text != "7" for digits in question.all(Digits)):
        raise Declined("I don't recognise that number. Ask for “the fifth mode of harmonic minor”.")
    if not places and not question.says("modes", "family"):
        return _describe(question)
    scale, root = _subject(question) if question.all(Name) else (ScaleType.parse("major"), None)
    if not scale.family:
        raise Declined(f"I have no names for the modes of the {scale.name} scale.")
    tonic, start = root or Note("C"), scale.family.modes.index(scale)
    rotated = scale.family.modes[start:] + scale.family.modes[:start]
    pairs = list(zip(rotated, scale.on(tonic), strict=True))
    if places:
        if len(places) > 1 or places[0] >= len(pairs) or not question.says("mode"):
            raise Declined(f"I can give one of the {len(pairs)} modes of that scale, or all of them.")
        mode, note = pairs[places[0]]
        one = _spell(mode, note, example=not root)
        text = f"Mode {places[0] + 1} of {scale_title(scale, tonic)} is {note} {mode.name}."
        return Answer(f"{text} {one.text}", one.facts)
    lines = [
        f"{number}. **{mode.name}** `{spell(mode.degrees)}`: {spell(mode.on(note))}"
        for number, (mode, note) in enumerate(pairs, 1)
    ]
    text = f"The modes of the {scale.family.name} scale, on the notes of {scale_title(scale, tonic)}:"
    return Answer("\n".join([text, "", *lines]), {"modes": ", ".join(mode.name for mode in rotated)})


def _subject(question: Question) -> tuple[ScaleType, Note | None]:
    match question.all(Name):
        case [Name(root=root, scale=ScaleType() as scale)]:
            return scale, root
        case [Name(root=None, scale=ScaleType() as scale), Name(root=root, bare=True)]:
            return scale, root
    raise Declined("I don't recognise one scale in that. Name one such as D Dorian or harmonic minor.")


def _describe(question: Question) -> Answer:
    scale, root = _subject(question)
    name = question.all(Name)[0]
    # Unless a scale is asked for, "Am" and "C diminished" are chords, and "F" is a note.
    notes_in_key = name.bare and question.says("note") and question.word_before(name) == "in"
    chord_first = name.chord and not name.spoken and not notes_in_key
    # "Which keys contain Am?" asks for other scales than A minor.
    searching = {"key", "scale", "mode"} & {*question.before(name)} and name.root and name.chord
    if searching and question.word_before(name) not in (("of", "in", "for") if name.spoken else ("of", "in")):
        raise Declined("I can spell a scale that you name, but not search for one.")
    if chord_first and not question.says("scale", "mode", "key"):
        raise Declined("I can't tell which scale you mean. Name one such as D Dorian or A minor.")
    return _spell(scale, root or name.example, example=not root)


def _spell(scale: ScaleType, tonic: Note, *, example: bool) -> Answer:
    notes, degrees, title = spell(scale.on(tonic)), spell(scale.degrees), scale_title(scale, tonic)
    if example:
        kind = f"{scale.name} ({_KEY_NAMES[scale.name]})" if scale.name in _KEY_NAMES else scale.name
        text = f"The **{kind}** scale has the formula `{degrees}`. On {tonic}, its notes are **{notes}**."
    else:
        text = f"The **{title}** scale has the notes **{notes}**. Its formula is `{degrees}`."
    lines = [f"- Steps between its {len(scale.steps)} notes, in semitones: {spell(scale.steps)}"]
    if scale.family and (number := scale.family.modes.index(scale)):
        parent = scale.family.modes[0]
        lines.append(f"- Mode {number + 1} of {scale_title(parent, tonic.down(parent.degrees[number]))}")
    if scale.aliases:
        lines.append(f"- Its names: {', '.join((scale.name, *scale.aliases))}")
    return Answer("\n".join([text, "", *lines]), {"scale": title, "notes": notes, "formula": degrees})
