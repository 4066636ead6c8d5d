"""Guards send a question to a skill by its wording alone, before any router can mistake it."""

from collections.abc import Callable
from dataclasses import dataclass

from gaai.ga.lab.question import Question
from gaai.ga.lab.skill import Skill
from gaai.ga.lab.skills.sets import algebra, is_about_sets
from gaai.ga.lab.skills.voicings import chord_voicings


@dataclass(frozen=True)
class Guard:
    """A test, the skill that gets what passes it, and the name of that route."""

    method: str
    takes: Callable[[Question], bool]
    skill: Skill


def _asks_for_voicings(question: Question) -> bool:
    return question.says("voicing")


GUARDS = (
    Guard("deterministic-voicing", _asks_for_voicings, chord_voicings),
    Guard("deterministic-algebra", is_about_sets, algebra),
)
