"""The solutions of the Lab lesson's exercises. The page shows this source, and the lesson runs it."""

import re

from gaai.ga.lab.guards import Guard
from gaai.ga.lab.question import Name, Question
from gaai.ga.lab.skill import Answer, Declined, skill
from gaai.ga.lab.skills.sets import algebra
from gaai.ga.music import Chord, Degree, Note, spell


@skill(
    "skill.tritonesub",
    words="tritone substitute substitution sub chord",
    examples=["What is the tritone substitute of A7?"],
)
def tritone_substitute(question: Question) -> Answer:
    """Finds the dominant seventh that can stand in for another."""
    match question.terms:
        case [Name(root=Note(), chord=Chord(suffix="7") as chord)] if question.says("tritone"):
            other = chord.up(Degree.parse("b5"))
            text = f"The tritone substitute of {chord} is **{other}** ({spell(other.notes)})."
            return Answer(text, {"chord": chord, "substitute": other})
    raise Declined("I need one dominant seventh chord, such as G7.")


def has_set_characters(question: Question) -> bool:
    """GA's test: three or more digits in a row, where T, E, A and B count as digits."""
    return bool(re.search(r"\b[0-9TEAB]{3,12}\b", question.text, re.IGNORECASE))


GREEDY = Guard("greedy-algebra", has_set_characters, algebra)
