"""Mutants: wrong answers made from a right one. A good check rejects them all.

>>> [mutant.text for mutant in mutants("Is 7 prime?", "Yes, it is.", musical=False)][0]
'No, it is not.'
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from gaai.ga.gate.mutants import notes, wording
from gaai.ga.gate.mutants.edits import Variant
from gaai.ga.gate.mutants.symbols import is_about_music

__all__ = ["KINDS", "Mutant", "is_about_music", "mutants"]

_Mutation = Callable[[str, str], Iterable[Variant]]

_MUSICAL: dict[str, _Mutation] = {
    "transposed": notes.transposed,
    "note wrong": notes.note_wrong,
    "note dropped": notes.note_dropped,
    "note added": notes.note_added,
    "major for minor": notes.major_for_minor,
}
_GENERAL: dict[str, _Mutation] = {
    "yes for no": wording.yes_for_no,
    "question echoed": wording.question_echoed,
    "error message": wording.error_message,
}
OTHER_INTENT = "other intent"
KINDS = (*_MUSICAL, *_GENERAL, OTHER_INTENT)


@dataclass(frozen=True)
class Mutant:
    """A changed answer, with the kind of change and a few words on this one."""

    kind: str
    label: str
    text: str


def mutants(
    prompt: str, answer: str, *, musical: bool, others: Mapping[str, str] | None = None
) -> list[Mutant]:
    """Make every mutant of an answer. No check is consulted.

    `others` holds, by intent, what the chatbot answered when the same prompt was sent elsewhere. A mutant
    whose text is the answer's, or an earlier mutant's, is left out.
    """
    mutations = (_MUSICAL if musical else {}) | _GENERAL
    made = [Mutant(kind, *variant) for kind, make in mutations.items() for variant in make(prompt, answer)]
    made += [Mutant(OTHER_INTENT, intent, text) for intent, text in (others or {}).items()]
    distinct: dict[str, Mutant] = {}
    for mutant in made:
        distinct.setdefault(mutant.text.strip(), mutant)
    distinct.pop(answer.strip(), None)
    return list(distinct.values())
