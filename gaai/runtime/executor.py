"""Executing steps and telling what became of them. It needs no process, descriptor or file of its own."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from gaai.errors import Mistake, Unavailable
from gaai.runtime.blame import Blame
from gaai.runtime.events import Event, Failed, Finished, Skipped, Started
from gaai.runtime.plain import to_json
from gaai.runtime.session import StepFunction, current


@dataclass(frozen=True)
class Step:
    """A piece of a lesson's code, however it was written, and where that stands."""

    name: str
    file: str
    line: int
    run: StepFunction


class Journal(Protocol):
    """Where a run's events go."""

    def tell(self, event: Event) -> None: ...

    def mark(self) -> int:
        """Start a new segment of output, and return its number."""


def execute(steps: Callable[[], Iterable[Step]], journal: Journal, blame: Blame, until: str | None) -> None:
    """Load the steps and run them in order, as far as the first that fails or is named `until`."""
    current.mark = journal.mark
    try:
        for step in steps():
            current.views, current.replays = [], []
            journal.tell(Started(step.name, step.file, step.line, journal.mark()))
            try:
                figures = _figures(step, step.run())
                journal.tell(Finished(journal.mark(), figures, current.views, current.replays))
            except Unavailable as lack:
                journal.tell(Skipped(*blame.problems(lack)))
            if step.name == until:
                break
    except BaseException as error:
        for problem in blame.problems(error):
            journal.tell(Skipped(problem) if isinstance(error, Unavailable) else Failed(problem))


def _figures(step: Step, returned: object) -> dict[str, object]:
    try:
        if not isinstance(returned, Mapping | None):
            mend = 'write a plain function that returns a dict, as in {"total": 36}, or nothing'
            raise Mistake(f"step {step.name} returned a {type(returned).__name__}", mend=mend)
        return {str(key): to_json(value, f"figure {key}") for key, value in (returned or {}).items()}
    except Mistake as error:
        raise error.at(step.file, step.line) from None
