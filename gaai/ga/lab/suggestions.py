"""What to ask in place of a question that the lab can't answer."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from gaai.ga.lab.question import Name, Question
from gaai.ga.lab.skill import Skill
from gaai.ga.lab.skills.scales import scale_title
from gaai.ga.music import spell

_CHORD, _SCALE = "What notes are in the {chord} chord?", "What notes are in the {scale} scale?"
_KEY, _CHORDS = "Which chords are in the key of {key}?", "What key is {chords} in?"
_FORMS = {
    "skill.chordinfo": (_CHORDS, _CHORD),
    "skill.scaleinfo": (_CHORDS, _SCALE),
    "skill.modes": ("What are the modes of {scale}?", _SCALE),
    "skill.relativekey": ("What is the relative key of {key}?",),
    "skill.keysignature": ("What is the key signature of {key}?",),
    "skill.diatonicchords": (_CHORDS, _KEY),
    "skill.keyidentification": (_CHORDS, _KEY),
    "skill.degree": (_KEY, _CHORD),
    "skill.inkey": (_CHORDS, _KEY),
    "skill.transpose": ("Transpose {chords} up a whole step", "Transpose {chord} up a whole step"),
    "skill.commontones": ("Which notes do {pair} have in common?",),
    "algebra": ("What is the prime form of the {chord} chord?",),
    "voicing": ("How do I play {chord}?",),
}


def candidates(question: Question, skills: Sequence[Skill]) -> Iterator[str]:
    """For each skill, questions on the asker's own music, then its examples. Not all can be answered."""
    music = _music(question)
    for skill in skills:
        for form in (*_FORMS[skill.id], _CHORD, _SCALE) if skill.id in _FORMS else ():
            with suppress(KeyError):
                yield form.format_map(music)
        yield from skill.examples


def _music(question: Question) -> dict[str, object]:
    """The first chord, scale and key that it names, in the lab's spelling."""
    names = question.all(Name)
    # In "C F G in D" the last name is a key, and not one more chord.
    row = [
        name for name in names if name is names[0] or question.word_before(name) not in ("in", "to", "into")
    ]
    chords = [name.chord for name in row if name.root and name.chord]
    scales = [scale_title(name.scale, name.root or name.example) for name in names if name.scale]
    found: dict[str, Sequence[object]] = {
        "chord": chords,
        "chords": [spell(chords[:8])] if len(chords) > 1 else [],
        "pair": [f"{left} and {right}" for left, right in itertools.pairwise(chords)],
        "scale": scales,
        "key": [name.key for name in names if name.key],
    }
    return {kind: each[0] for kind, each in found.items() if each}
