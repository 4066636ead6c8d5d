"""Musicians' ways of saying things, each with the plainer words that the skills know.

A word belongs here, and not in `words.USUAL`, when its meaning depends on its neighbours.
"""

import re

from gaai.ga.lab.words import NUMBERS, ORDINALS

_PHRASES = {
    r"(walk|talk|run|take) (me|us) through|break ?down": "explain",
    r"(tonal|key) cent(er|re)|home (key|note)": "tonic",
    r"home chord": "tonic chord",
    r"leading[ -](tone|note)": "leading",
    r"pivot (tone|note|pitche)s?": "common notes",
    r"chord (sequence|changes|pattern)": "progression",
    r"(notes|tones) (that )?fit in": "notes in",
    r"makes a (chord|scale) (an? )?(?=major|minor|dominant|half|dim|aug|sus)": r"is the \1 formula of the ",
    # Elsewhere "dominant" is a kind of seventh chord.
    r"the dominant(?= (chord |triad |note )?(of|in|for)\b)": "the fifth degree",
    r"super-?tonic": "second degree",
    r"sub-?mediant": "sixth degree",
    r"mediant": "third degree",
    r"sub-?dominant": "fourth degree",
    # "The 7 chord" may be a seventh chord.
    **{
        rf"the ({n}|{NUMBERS[n]}) chord(?= (of|in|for)\b)": f"the {ORDINALS[n - 1]} degree"
        for n in range(1, 7)
    },
}
_PATTERNS = [(re.compile(rf"\b(?:{said})\b", re.IGNORECASE), meant) for said, meant in _PHRASES.items()]


def plainer(text: str) -> str:
    """The text with each phrase replaced."""
    for pattern, meant in _PATTERNS:
        text = pattern.sub(meant, text)
    return text
