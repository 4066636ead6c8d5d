"""One note of a key, a scale or a chord, and whether a note or a chord belongs to a key."""

from collections.abc import Sequence

from gaai.ga.lab.question import Name, Question
from gaai.ga.lab.skill import Answer, Declined, skill
from gaai.ga.lab.skills.scales import scale_title
from gaai.ga.lab.words import ORDINALS
from gaai.ga.music import Chord, Degree, Note, ScaleType, spell
from gaai.ga.music.keys import harmonise

_NUMBERS = {word: number for number, word in enumerate(ORDINALS[:9], 1)}
_NUMBERS |= {"root": 1, "tonic": 1, "leading": 7}
_CHORD, _SCALE = {"chord", "triad"}, {"key", "scale"}


@skill(
    "skill.degree",
    words=f"degree note tone chord triad key scale {' '.join(_NUMBERS)}",
    examples=[
        "What is the tonic chord of E minor?",
        "What is the subdominant of A?",
        "The sixth note of the D Dorian scale",
        "What is the root of Bb7?",
        "The third of Gm7",
        "The leading tone of F major",
    ],
)
def one_degree(question: Question) -> Answer:
    """Finds one degree of a key, a scale or a chord."""
    match question.all(Name), [word for word in question.words if word in _NUMBERS]:
        case [Name(root=Note()) as name], [word] if word in question.before(name):
            # Not "which chord has a root of C?", nor "which key has a fifth of G?".
            searching = {*question.tokens[: question.tokens.index(word)]} & {*_SCALE, "has", "have", "with"}
            if question.word_before(name) in ("of", "in", "for") and not searching:
                return _find(word, name, question)
    raise Declined("I need one degree and one key or chord, as in “the fifth of Bb major”.")


def _find(word: str, name: Name, question: Question) -> Answer:
    assert name.root
    number, chord_first = _NUMBERS[word], _CHORD & {*question.before(name)}
    in_scale = question.says("degree", "key", "scale", "tonic", "leading")
    of_chord = _CHORD & {*question.after(name)} or not (in_scale or name.bare or name.spoken)
    if name.chord and of_chord and not in_scale and not chord_first:
        notes = [name.chord.root.up(each) for each in name.chord.degrees if each.number == number]
        # The fourth note of G7 is its seventh, so counting and degrees part ways.
        if notes and (word == "root" or not question.says("note", "tone", "first")):
            text = f"The {word} of {name.chord} ({spell(name.chord.notes)}) is **{spell(notes)}**."
            return Answer(text, {"chord": name.chord, "note": spell(notes)})
    elif name.scale and len(name.scale.degrees) == 7 and number <= 7 and not (name.chord and of_chord):
        if word == "leading":
            return _leading_tone(name.scale, name.root)
        if number < 6 or not chord_first or question.says("degree"):  # "the seventh chord" is also a kind
            return _in_scale(number, name.scale, name.root)
    raise Declined("I can't find that degree there. Name a chord that has it, or a scale of seven notes.")


def _in_scale(number: int, scale: ScaleType, tonic: Note) -> Answer:
    notes, title = scale.on(tonic), scale_title(scale, tonic)
    note, chord = notes[number - 1], harmonise(notes)[number - 1]
    text = f"Degree {number} of {title} is **{note}**. The chord on it is **{chord}** ({spell(chord.notes)})."
    if number == 5 and scale.name == "Aeolian":
        text += f" As a dominant, {note} major is usual, with its third from the harmonic minor."
    return Answer(text, {"key": title, "note": note, "chord": chord})


def _leading_tone(scale: ScaleType, tonic: Note) -> Answer:
    note, own, title = tonic.up(Degree(7)), scale.on(tonic)[6], scale_title(scale, tonic)
    text = f"The leading tone of {title} is **{note}**, a semitone below {tonic}."
    if own != note:
        text += f" The scale itself has {own}, which is raised to make it."
    if scale.name in ("Ionian", "Aeolian"):
        chord = Chord.on(note, "dim")
        text += f" The chord on it is **{chord}** ({spell(chord.notes)})."
    return Answer(text, {"key": title, "note": note})


@skill(
    "skill.inkey",
    words="note chord triad key scale fit diatonic",
    examples=["Is Bm in the key of A?", "Does C# fit in E minor?", "Is the note F in D Dorian?"],
)
def in_key(question: Question) -> Answer:
    """Says whether a note or a chord is in a key or a scale."""
    match question.all(Name):
        case [Name(root=Note(), chord=Chord()) as name, Name(root=Note(), scale=ScaleType()) as key]:
            links = ("in", "to") if question.says("belong", "diatonic") else ("in",)
            asks = question.tokens[0] in ("is", "does") and question.word_before(key) in links
            # "Is E in Am?" may ask of a chord, and "is the C scale in G major?" asks of a scale.
            named_key = key.spoken or not key.chord or _SCALE & {*question.after(name)}
            from_scale = _SCALE & {*question.before(name), *question.after(name)[:1]}
            if asks and named_key and not from_scale and not _CHORD & {*question.after(key)}:
                return _membership(name, key, question)
    raise Declined("I need a note or a chord, and a key, as in “is F#m in the key of D?”.")


def _membership(name: Name, key: Name, question: Question) -> Answer:
    """A bare "F#" may be a note or a chord, so it gets both answers unless the question says which."""
    assert name.root and name.chord and key.root and key.scale
    notes, title = key.scale.on(key.root), scale_title(key.scale, key.root)
    lines = [f"{title} has the notes {spell(notes)}.", ""]
    if name.bare and not question.says(*_CHORD):
        lines.append(f"- The note {name.root} {_verdict([name.root], notes)}.")
    if not name.bare or question.says(*_CHORD) or not question.says("note"):
        own = name.chord.notes
        lines.append(f"- The chord {name.chord} ({spell(own)}) {_verdict(own, notes)}.")
    return Answer("\n".join(lines), {"key": title, "notes": spell(notes)})


def _verdict(notes: Sequence[Note], scale: Sequence[Note]) -> str:
    if missing := [note for note in notes if all(note.pitch_class != each.pitch_class for each in scale)]:
        return f"**is not** in it: the scale has no {' or '.join(map(str, missing))}"
    return "**is** in it" if set(notes) <= set(scale) else "**is** in it by sound, but is spelled otherwise"
