"""The reply that the first release offered as `gaai.gate.Reply`, where what a body lacks is None."""

from dataclasses import replace
from typing import Any

from gaai.ga.reply import Reply, TraceStep


class FirstReply(Reply):
    def __init__(self, status: int, body: Any, elapsed_ms: float | None = None) -> None:
        super().__init__(status, body, elapsed_ms=elapsed_ms)

    agent: Any = property(lambda self: super().agent or None)
    routing_method: Any = property(lambda self: super().routing_method or None)
    grounding: Any = property(lambda self: self.grounding_source or None)

    @property
    def steps(self) -> list[TraceStep]:
        named = (step for step in self.trace if step.name)
        return [
            replace(step, attributes={name: step.text(name) for name in step.attributes}) for step in named
        ]
