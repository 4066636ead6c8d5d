"""GA's checks of how a reply came about: its route, its grounding and its trace."""

from collections.abc import Iterator

from gaai.ga.gate import dotnet
from gaai.ga.gate.checks import Failure
from gaai.ga.gate.entry import CorpusEntry
from gaai.ga.gate.signatures import Signatures
from gaai.ga.reply import Reply, TraceStep

FALLBACK_STEPS = ("orchestration.fallback", "gen_ai.chat.fallback")
ANSWER_STEP = "orchestration.answer"


def routing_failures(entry: CorpusEntry, reply: Reply, signatures: Signatures) -> Iterator[Failure]:
    """Yield what is wrong with the reply apart from its text, in GA's order."""
    for check, words, found, wanted in (
        ("routes_to", "routed to", reply.agent, entry.routes_to),
        ("routing_method", "routing method", reply.routing_method, entry.routing_method),
        ("expected_grounding", "grounding", reply.grounding_source, entry.expected_grounding),
    ):
        if wanted is not None and not dotnet.same(found, wanted):
            yield Failure(check, f"{words} {found or 'none'}, not {wanted}", wanted)

    steps = [step for step in reply.trace if step.name]
    if entry.must_not_fallback:
        yield from _fallbacks(steps)
    yield from _forbidden_agents(steps, entry.forbidden_agent_ids)
    if entry.min_routing_confidence is not None:
        yield from _low_confidence(steps, entry.min_routing_confidence)
    if (signature := signatures(entry.prompt)) and (mismatch := signature.mismatch(steps)):
        yield Failure("signature", f"signature: {mismatch}")


def _fallbacks(steps: list[TraceStep]) -> Iterator[Failure]:
    for step in steps:
        if any(dotnet.same(step.name, name) for name in FALLBACK_STEPS):
            reason = step.text("fallback.reason") or "no reason given"
            yield Failure("must_not_fallback", f"fell back in {step.name} ({reason})", step.name)


def _forbidden_agents(steps: list[TraceStep], forbidden: tuple[str, ...]) -> Iterator[Failure]:
    for step in steps:
        for agent in forbidden:
            if dotnet.same(step.agent, agent):
                yield Failure("forbidden_agent_ids", f"{step.name} names the forbidden {agent}", agent)


def _low_confidence(steps: list[TraceStep], least: float) -> Iterator[Failure]:
    # As in GA, a trace that gives no confidence passes.
    given = (step.text("routing.confidence") for step in steps if dotnet.same(step.name, ANSWER_STEP))
    try:
        confidence = float(next(given, "") or "")
    except ValueError:
        return
    if confidence < least:
        yield Failure("min_routing_confidence", f"routing confidence {confidence:.3f} < {least:.3f}")
