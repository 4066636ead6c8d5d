"""Executing steps and reporting how each ended. It needs no process, descriptor or file of its own."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

from gaai.errors import CannotRun, GaaiError, Mistake, Unavailable
from gaai.runtime.blame import Blame, traceback_text
from gaai.runtime.events import Event, Failed, Finished, Redraws, Rules, Skipped, Started
from gaai.runtime.outputs.links import with_links
from gaai.runtime.plain import to_json
from gaai.runtime.session import count_rich_output, current


@dataclass(frozen=True)
class Step:
    """A piece of a lesson's code, however it was written, and where that stands."""

    name: str
    file: str
    line: int
    run: Callable[[], object]
    rules: Rules


class Journal(Protocol):
    """Where a run's events go."""

    def tell(self, event: Event) -> None: ...

    def mark(self) -> int:
        """Start a new segment of output, and return its number."""

    def write(self, data: bytes) -> None:
        """Add to the open segment, wherever the lesson has sent `sys.stdout`."""


def execute(steps: Iterable[Step], journal: Journal, blame: Blame, until: str | None) -> None:
    """Run steps in order, up to the first that fails or is named `until`. Getting one may import code."""
    current.mark, current.write, current.displays = journal.mark, journal.write, {}
    started = None
    try:
        for step in steps:
            current.views, current.replays, current.breaks, current.statuses = [], [], [], []
            current.cleared, current.redraws = journal.mark(), Redraws()
            started = Started(step.name, step.file, step.line, current.cleared, step.rules)
            journal.tell(started)
            try:
                figures = _figures(step, step.run())
                for finish in current.after_step:
                    finish()
                # This also fails a step that caught the error of its view.
                count_rich_output([figures, current.redraws.updates])
                current.html += [(html, step.file, step.line) for html in with_links(current.views)]
                span = current.cleared, journal.mark()
                told = current.views, current.replays, current.breaks, current.statuses, current.redraws
                journal.tell(Finished(span, figures, *told))
            except Unavailable as lack:
                journal.tell(Skipped(*blame.problems(lack, started)))
            if step.name == until:
                break
    except BaseException as error:
        for problem in blame.problems(error, started):
            journal.tell(Skipped(problem) if isinstance(error, Unavailable) else Failed(problem))


def awaited(value: object) -> object:
    """The value, or what it gives once it has been awaited. All steps share one event loop."""
    return _event_loop().run(_wait_for(value)) if inspect.isawaitable(value) else value


def raising(run: Callable[[], object], wanted: str | tuple[type, ...], *, optional: bool = False) -> object:
    """Run code that must raise a class, given itself or by its name. The traceback is then its output."""
    try:
        returned = awaited(run())
    except BaseException as error:
        if isinstance(error, GaaiError if optional else Unavailable) or not is_of(error, wanted):
            raise
        print(traceback_text(error))
        return None
    if wanted and not optional:
        name = wanted if isinstance(wanted, str) else " or ".join(each.__name__ for each in wanted)
        raise raised_nothing(name)
    return returned


def is_of(error: BaseException, wanted: str | tuple[type, ...]) -> bool:
    """Whether an exception is of a class, given itself or by its name."""
    if isinstance(wanted, str):
        return any(kind.__name__ == wanted.rpartition(".")[2] for kind in type(error).__mro__)
    return isinstance(error, wanted)


def raised_nothing(name: str) -> CannotRun:
    """The failure of code that should have raised."""
    return CannotRun(f"this was to raise {name}, and raised nothing", mend="correct it, or take raises away")


async def _wait_for(awaitable: Awaitable[object]) -> object:
    return await awaitable


@cache
def _event_loop() -> Any:
    import asyncio

    return asyncio.Runner()


def _figures(step: Step, returned: object) -> dict[str, object]:
    if not isinstance(returned, Mapping | None):
        mend = 'return a dict, as in {"total": 36}, or nothing; to show a value, pass it to display()'
        raise Mistake(f"step {step.name} returned a {type(returned).__name__}", mend=mend)
    return {str(key): to_json(value, f"figure {key}") for key, value in (returned or {}).items()}
