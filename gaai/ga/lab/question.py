"""A message once it has been read: a row of words and musical terms."""

from dataclasses import dataclass
from typing import TypeVar

from gaai.ga.lab.words import FILLER, OPEN
from gaai.ga.music import Chord, Degree, Key, Note, ScaleType, Tuning


@dataclass(frozen=True)
class Name:
    """Each thing that a name may mean. "C minor" is a chord and a scale; "Cm7" is only a chord.

    Without a root it is a kind, such as "dorian" or "minor seventh", to be shown on the note `example`.
    """

    root: Note | None
    chord: Chord | None = None
    scale: ScaleType | None = None
    bare: bool = False  # "C", with nothing after it
    spoken: bool = False  # "C minor" and not "Cm"
    example: Note = Note("C")  # noqa: RUF009 (a Note is frozen)

    @property
    def minor(self) -> bool | None:
        """Whether it is plain minor or plain major; None if it is neither, or doesn't say."""
        if self.bare or not self.scale:
            return None
        return {"Ionian": False, "Aeolian": True}.get(self.scale.name)

    @property
    def key(self) -> Key | None:
        """The key that it may mean. A bare note means its major key."""
        if self.root and (self.bare or self.minor is not None):
            return Key(self.root, bool(self.minor))
        return None


@dataclass(frozen=True)
class Interval:
    """A distance. A count of semitones leaves the spelling open, and so has no degree."""

    semitones: int
    degree: Degree | None = None


@dataclass(frozen=True)
class Numerals:
    """Roman numerals, as typed: ("ii", "V7", "I")."""

    items: tuple[str, ...]


@dataclass(frozen=True)
class Digits:
    """A number or a row of them. Only a skill can tell a set from a fingering or a progression."""

    text: str


Term = Name | Interval | Numerals | Digits | Tuning
_Term = TypeVar("_Term", bound=Term)


@dataclass(frozen=True)
class Question:
    """The words, in lower case and mended, and the terms, in the order they came."""

    text: str
    tokens: tuple[str | Term, ...]

    @property
    def words(self) -> list[str]:
        """The words that carry meaning."""
        return [token for token in self.tokens if isinstance(token, str) and token not in FILLER]

    @property
    def terms(self) -> list[Term]:
        """Everything that isn't a word."""
        return [token for token in self.tokens if not isinstance(token, str)]

    @property
    def is_open(self) -> bool:
        """Whether it asks for a reason or an opinion."""
        return self.says(*OPEN)

    def says(self, *words: str) -> bool:
        """Whether any of these words is in it."""
        return any(word in self.tokens for word in words)

    def all(self, kind: type[_Term]) -> list[_Term]:
        """Its terms of one kind."""
        return [term for term in self.terms if isinstance(term, kind)]

    def before(self, term: Term) -> tuple[str | Term, ...]:
        """What comes before a term."""
        return self.tokens[: next(at for at, token in enumerate(self.tokens) if token is term)]

    def after(self, term: Term) -> tuple[str | Term, ...]:
        """What comes after a term."""
        return self.tokens[len(self.before(term)) + 1 :]

    def word_before(self, term: Term) -> str:
        """The word that introduces a term: "to" in "to the key of D"."""
        earlier = [token for token in self.before(term) if token not in ("the", "a", "an")]
        if earlier[-2:] == ["key", "of"] and len(earlier) > 2:
            earlier = earlier[:-2]
        return earlier[-1] if earlier and isinstance(earlier[-1], str) else ""
