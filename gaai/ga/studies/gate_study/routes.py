"""What GA's gate says when a prompt reaches the intent that it should, and when it reaches another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from gaai import table
from gaai.ga.gate import CorpusEntry, Gate
from gaai.ga.probe import Reply
from gaai.ga.studies.gate_study.asked import Asked, steered_to
from gaai.ga.studies.gate_study.tables import prompt_table

BY_ENTRY, BY_SIGNATURE, UNNAMED = "routes_to", "its signature alone", "nothing"


def right_intent(entry: CorpusEntry, gate: Gate) -> tuple[str | None, str]:
    """The intent that should answer, and what names it."""
    if entry.routes_to:
        return entry.routes_to, BY_ENTRY
    signature = gate.signatures(entry.prompt)
    return (signature.agent, BY_SIGNATURE) if signature and signature.agent else (None, UNNAMED)


def show_rerouted(entries: Iterable[CorpusEntry], gate: Gate) -> dict[str, int]:
    """Steer each prompt to the intent that its signature names, show the verdicts, and count them."""
    rows, rerouted = [], []
    for entry in entries:
        intent, _ = right_intent(entry, gate)
        if intent is None:
            rows.append((entry.number, entry.prompt, "none named", "", ""))
            continue
        rerouted.append(asked := steered_to(entry, intent))
        text = str(asked.read(gate)) if asked.answered else ""
        rows.append((entry.number, entry.prompt, intent, text, str(asked.judge(gate))))
    columns = ("#", "prompt", "intent", "text checks", "whole gate")
    prompt_table(columns, rows, caption="The prompts that ended in an HTTP error, steered")
    return {
        "rerouted": len(rerouted),
        "rerouted_text": sum(asked.read(gate).passed for asked in rerouted),
        "rerouted_whole": sum(asked.judge(gate).passed for asked in rerouted),
    }


def show_misroutes(
    entries: Iterable[CorpusEntry], elsewhere: Mapping[str, Mapping[str, Reply]], gate: Gate
) -> dict[str, int]:
    """Show how many answers from a wrong intent each half of the gate rejects.

    An HTTP error is no answer. Nor is it a misroute when a guard answers before the router is reached.
    """
    groups: dict[str, list[Asked]] = defaultdict(list)
    for entry in entries:
        intent, named_by = right_intent(entry, gate)
        for steered, reply in elsewhere[entry.prompt].items():
            if reply.status == 200 and reply.agent == steered != intent:
                groups[named_by].append(Asked(entry, reply))

    rows = {named_by: _noticed(groups[named_by], gate) for named_by in (BY_ENTRY, BY_SIGNATURE, UNNAMED)}
    columns = ("right intent named by", "prompts", "answers", "text checks reject", "whole gate rejects")
    table(columns, [(name, *row) for name, row in rows.items()], caption="Answers from the other intents")
    _, misroutes, by_text, by_gate = _noticed(groups[BY_ENTRY] + groups[BY_SIGNATURE], gate)
    unnamed, unnamed_answers, _, unnamed_rejected = rows[UNNAMED]
    return {
        "misroutes": misroutes,
        "misroutes_text": by_text,
        "misroutes_whole": by_gate,
        "unnamed": unnamed,
        "unnamed_answers": unnamed_answers,
        "unnamed_passed": unnamed_answers - unnamed_rejected,
    }


def _noticed(answers: list[Asked], gate: Gate) -> tuple[int, int, int, int]:
    return (
        len({asked.entry.number for asked in answers}),
        len(answers),
        sum(not asked.read(gate).passed for asked in answers),
        sum(not asked.judge(gate).passed for asked in answers),
    )
