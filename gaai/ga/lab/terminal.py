"""For `gaai ask`: a reply as plain text."""

from gaai.errors import printable
from gaai.ga.reply import Reply, TraceStep


def render(reply: Reply) -> str:
    """The answer, then its route, grounding and trace. Nothing that the host sent can steer the terminal."""
    if reply.status == 200:
        route = f"{reply.agent}, by {reply.routing_method}, confidence {_number(reply.confidence)}"
        lines = [reply.answer.replace("\r\n", "\n"), "", f"route      {route}"]
    else:
        lines = [f"HTTP {reply.status}: {reply.complaint}", ""]
    if grounding := reply.grounding:
        lines += [
            f"grounding  {grounding.source}",
            *(f"  {name}: {value}" for name, value in grounding.facts.items()),
        ]
    if reply.trace:
        lines += ["trace", *map(_step, reply.trace)]
    return printable("\n".join(lines).rstrip())


def _step(step: TraceStep) -> str:
    details = " ".join(f"{name}={value}" for name, value in step.attributes.items() if value is not None)
    return f"  {step.name:<22} {step.status:<9} {_number(step.elapsed_ms):>4} ms  {details}".rstrip()


def _number(value: float | None) -> str:
    return "?" if value is None else f"{value:g}"
