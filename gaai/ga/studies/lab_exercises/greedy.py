import re

from gaai.ga.lab.question import Question


def has_set_characters(question: Question) -> bool:
    """GA's test: three or more digits in a row, where T, E, A and B count as digits."""
    return bool(re.search(r"\b[0-9TEAB]{3,12}\b", question.text, re.IGNORECASE))


lost = ["Give me a 251 in Bb", "What chord is C Eb Gb Bbb?", "What chord is 022100?"]
