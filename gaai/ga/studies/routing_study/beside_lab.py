"""The same questions put to GA's skills and to the lab."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaai import table, view
from gaai.ga.lab import contract
from gaai.ga.lab.chatbot import Lab
from gaai.ga.lab.trace import Trace
from gaai.ga.reply import Reply
from gaai.ga.studies.routing_study.decisions import Decision


@dataclass(frozen=True)
class Pair:
    """GA's reply from the intent that should answer, and the lab's with no help."""

    ga: Decision
    lab: Reply

    @property
    def ga_answers(self) -> bool:
        return bool(self.ga.reply.confidence)

    @property
    def lab_answers(self) -> bool:
        return self.lab.grounding is not None


def ask_the_lab(asked: Sequence[Decision]) -> list[Pair]:
    """The lab runs in this process, with no model."""
    lab = Lab()
    return [Pair(each, Reply(*contract.chat(lab, each.prompt, Trace()))) for each in asked]


def show_totals(pairs: Sequence[Pair]) -> dict[str, int]:
    """Show how many questions each chatbot answers, by the skill that GA expects, and return the totals."""
    groups: dict[str, list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(pair.ga.expected or "", []).append(pair)
    rows = [
        (name, len(group), sum(each.ga_answers for each in group), sum(each.lab_answers for each in group))
        for name, group in (groups | {"all": list(pairs)}).items()
    ]
    table(("GA's intent", "questions", "GA", "the lab"), rows, caption="Answers, not refusals")
    return {
        "lab_answers": sum(each.lab_answers for each in pairs),
        "lab_refuses": sum(not each.lab_answers for each in pairs),
        "only_lab": sum(each.lab_answers and not each.ga_answers for each in pairs),
        "only_ga": sum(each.ga_answers and not each.lab_answers for each in pairs),
    }


def show_pair(pair: Pair) -> None:
    """Show both replies whole."""
    replies = (("GA", pair.ga.reply, pair.ga_answers), ("The lab", pair.lab, pair.lab_answers))
    sides = [
        {"who": who, "route": "answers" if answers else "refuses", "text": reply.answer or reply.complaint}
        for who, reply, answers in replies
    ]
    lines = [f"  {side['who']} {side['route']}: {side['text'].splitlines()[0]}" for side in sides]
    view("beside", {"message": pair.ga.prompt, "sides": sides}, text="\n".join([pair.ga.prompt, *lines]))
