"""A chatbot's reply, in GA's HTTP contract."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gaai.errors import Unavailable
from gaai.ga.log import LogEntry


@dataclass(frozen=True)
class Grounding:
    """The computed facts that an answer rests on."""

    source: str
    revision: str
    query_type: str
    facts: Mapping[str, Any]


@dataclass(frozen=True)
class TraceStep:
    """One stage of the work on a request. A scenario's replies hold no durations."""

    name: str
    status: str
    attributes: Mapping[str, Any]
    elapsed_ms: float | None = None

    def text(self, attribute: str) -> str | None:
        """An attribute as text, if the step has it."""
        value = self.attributes.get(attribute)
        return None if value is None else str(value)

    @property
    def agent(self) -> str | None:
        """The agent that the step names."""
        return self.text("agent.id")


@dataclass(frozen=True)
class Candidate:
    """An intent that the router ranked. `score` is `base` plus `hint`, and `example` its nearest text.

    GA caps a score at 1 and logs `base` as the score less the hint, so a capped base is under the cosine.
    """

    intent: str
    score: float
    base: float
    hint: float = 0
    example: str = ""


@dataclass(frozen=True)
class Reply:
    """The status, the parsed body and the log. What the body lacks, as a 500's does, is empty or None."""

    status: int
    body: Any
    entries: tuple[LogEntry, ...] | None = None
    headers: Mapping[str, str] = field(default_factory=dict, kw_only=True, compare=False, repr=False)
    elapsed_ms: float | None = field(default=None, kw_only=True)  # the caller's wait, if that was measured
    candidates: tuple[Candidate, ...] = field(default=(), kw_only=True)  # the router's best, in order

    @property
    def answer(self) -> str:
        """The text of the answer."""
        return _text(self.body, "naturalLanguageAnswer")

    @property
    def agent(self) -> str:
        """The id of the agent or intent that answered."""
        return _text(self.body, "agentId")

    @property
    def routing_method(self) -> str:
        """How the host chose that agent."""
        return _text(self.body, "routingMethod")

    @property
    def confidence(self) -> float | None:
        """The host's confidence in its answer, from 0 to 1."""
        return _number(self.body, "confidence")

    @property
    def grounding(self) -> Grounding | None:
        """The facts behind the answer, if it names any."""
        if not (found := _mapping(self.body, "grounding")):
            return None
        return Grounding(
            _text(found, "source"),
            _text(found, "revision"),
            _text(found, "queryType"),
            _mapping(found, "facts"),
        )

    @property
    def grounding_source(self) -> str:
        """What computed those facts."""
        return _text(_field(self.body, "grounding"), "source")

    @property
    def complaint(self) -> str:
        """What an error says of itself."""
        return _text(self.body, "detail") or _text(self.body, "error") or _text(self.body, "title")

    @property
    def trace(self) -> tuple[TraceStep, ...]:
        """The stages that the request went through."""
        steps = _mapping(self.body, "trace").get("steps")
        return tuple(
            TraceStep(
                _text(step, "name"),
                _text(step, "status"),
                _mapping(step, "attributes"),
                _number(step, "elapsedMs"),
            )
            for step in (steps if isinstance(steps, list) else ())
        )

    @property
    def log(self) -> tuple[LogEntry, ...]:
        """The request's warnings and errors, in the order they happened. Without them the step is skipped."""
        if self.entries is None:
            raise Unavailable(
                "this step reads the host's log, which gaai has only for a host that it starts itself",
                mend="use --host-command in place of --url",
            )
        return self.entries


def _field(holder: object, key: str) -> object:
    return holder.get(key) if isinstance(holder, Mapping) else None


def _text(holder: object, key: str) -> str:
    value = _field(holder, key)
    return value if isinstance(value, str) else ""


def _number(holder: object, key: str) -> float | None:
    value = _field(holder, key)
    return float(value) if isinstance(value, int | float) else None


def _mapping(holder: object, key: str) -> Mapping[str, Any]:
    value = _field(holder, key)
    return value if isinstance(value, Mapping) else {}
