"""The state of the lesson that this process runs."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from gaai.errors import Mistake
from gaai.runtime.events import Replayed, View
from gaai.upstream.checkout import Checkout

StepFunction = Callable[[], Mapping[str, object] | None]
_Step = TypeVar("_Step", bound=StepFunction)
_Value = TypeVar("_Value")


@dataclass
class Session:
    """What the engine tells the lesson, and what the current step has told the engine."""

    values: dict[str, Any] = field(default_factory=dict)
    checkout: Checkout | None = None
    live: str | None = None  # where the real hosts answer, if they stand in for the recordings
    services: dict[str, str] = field(default_factory=dict)
    steps: list[StepFunction] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    replays: list[Replayed] = field(default_factory=list)
    mark: Callable[[], int] = lambda: 0


current = Session()


def step(function: _Step) -> _Step:
    """Mark a function as a step: what it prints is its output, what it returns are figures.

    @step
    def rolls():
        print("2 to 12")
        return {"outcomes": 36}
    """
    if not hasattr(function, "__code__"):
        raise Mistake("@step takes a function and no arguments", mend="write a bare @step above a def")
    current.steps.append(function)
    return function


def shared(function: Callable[[], _Value]) -> Callable[[], _Value]:
    """Compute a value once for all steps; each step that uses it inherits its provenance.

    @shared
    def answers():
        return [host.ask(question) for question in QUESTIONS]
    """

    @functools.cache
    def once() -> tuple[_Value, list[Replayed]]:
        before = len(current.replays)
        value = function()
        return value, current.replays[before:]

    @functools.wraps(function)
    def use() -> _Value:
        value, replays = once()
        current.replays.extend(replays)
        return value

    return use


def setting(name: str) -> Any:
    """Return what mkdocs.yml gives under the gaai plugin's `values`, as in `setting("hosts")`."""
    if name not in current.values:
        raise Mistake(
            f"the course has no value named {name!r}",
            file="mkdocs.yml",
            mend=f"add {name}: under the gaai plugin's values",
        )
    return current.values[name]


def replayed(file: str, *, commit: str, date: str, historical: bool = False, note: str = "") -> None:
    """Say that this step's output rests on a recording. The page shows it, and the commit must be the pin.

    A historical recording is exempt from that, since it can't be made again.

    replayed("recordings/no-model.json", commit="c781df5c…", date="2026-12-25")
    """
    current.replays.append(Replayed(str(file), str(commit), str(date), bool(historical), str(note)))
