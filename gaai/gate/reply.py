"""A reply in GA's HTTP contract, as the gate reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Step:
    """One step of a reply's trace."""

    name: str
    attributes: Mapping[str, str | None]

    @property
    def agent(self) -> str | None:
        """The agent that the step names."""
        return self.attributes.get("agent.id")


@dataclass(frozen=True)
class Reply:
    """A status and its parsed JSON body, with the time that the caller waited, if it was measured."""

    status: int
    body: Any
    elapsed_ms: float | None = None

    @property
    def answer(self) -> str:
        """The text for the user."""
        return _text(self.body, "naturalLanguageAnswer") or ""

    @property
    def agent(self) -> str | None:
        """The intent or agent that answered."""
        return _text(self.body, "agentId")

    @property
    def routing_method(self) -> str | None:
        """How that agent was chosen."""
        return _text(self.body, "routingMethod")

    @property
    def grounding(self) -> str | None:
        """The source of the computed facts."""
        return _text(_part(self.body, "grounding"), "source")

    @property
    def steps(self) -> list[Step]:
        """The trace's steps that have a name."""
        steps = _part(_part(self.body, "trace"), "steps")
        if not isinstance(steps, list):
            return []
        return [Step(name, _attributes(step)) for step in steps if (name := _text(step, "name"))]


def _part(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, Mapping) else None


def _text(value: Any, key: str) -> str | None:
    part = _part(value, key)
    return part if isinstance(part, str) else None


def _attributes(step: Any) -> dict[str, str | None]:
    attributes = _part(step, "attributes")
    if not isinstance(attributes, Mapping):
        return {}
    return {name: None if value is None else str(value) for name, value in attributes.items()}
