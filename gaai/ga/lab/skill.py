"""What a skill is, and the rule that keeps it from answering another question."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gaai.ga.lab.question import Name, Question
from gaai.ga.lab.words import quoted
from gaai.ga.lab.words import words as word_set
from gaai.ga.music import NotMusic

_MOST_TERMS = 48


@dataclass(frozen=True)
class Answer:
    """Markdown, and the computed facts that it puts into words."""

    text: str
    facts: Mapping[str, object] = field(default_factory=dict)


class Declined(Exception):
    """The skill can't answer this. The message tells the user why."""


@dataclass(frozen=True)
class Skill:
    """A function from a question to an answer, with the examples that the router finds it by."""

    id: str
    description: str
    examples: tuple[str, ...]
    words: frozenset[str]
    terms: tuple[type, ...]
    compute: Callable[[Question], Answer]

    def unknown_words(self, question: Question) -> list[str]:
        """The question's words that mean nothing to this skill."""
        return [word for word in dict.fromkeys(question.words) if word not in self.words]

    def answer(self, question: Question) -> Answer:
        """Answer only if every word and term means something here. One that is left over may be the point."""
        if unknown := self.unknown_words(question):
            raise Declined(f"I don't recognise {quoted(unknown)} in this question, so I won't guess.")
        if len(question.terms) > _MOST_TERMS:
            raise Declined(f"I take at most {_MOST_TERMS} notes or chords at a time.")
        if not all(isinstance(term, self.terms) for term in question.terms):
            raise Declined("I don't recognise every part of this question, so I won't guess.")
        try:
            return self.compute(question)
        except NotMusic as error:
            raise Declined(f"I can't answer that: {error}.") from None


def skill(
    id: str, *, words: str, examples: Sequence[str], terms: tuple[type, ...] = (Name,)
) -> Callable[[Callable[[Question], Answer]], Skill]:
    """Make a skill of a function. Its docstring describes it to the router.

    @skill("skill.root", words="root chord", examples=["What is the root of Am7?"])
    def root(question): ...
    """
    return lambda compute: Skill(id, compute.__doc__ or id, tuple(examples), word_set(words), terms, compute)
