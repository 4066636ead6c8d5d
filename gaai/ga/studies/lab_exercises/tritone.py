from gaai.ga.lab.question import Name, Question
from gaai.ga.lab.skill import Answer, Declined, skill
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
