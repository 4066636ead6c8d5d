"""The state of the lesson that this process runs."""

import functools
import inspect
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, overload
from weakref import WeakKeyDictionary

from gaai.errors import CannotRun, Mistake
from gaai.runtime.events import Redraws, Replayed, Rules, View
from gaai.runtime.plain import require
from gaai.upstream.checkout import Checkout

StepFunction = Callable[[], object]
_Raises = type[BaseException] | tuple[type[BaseException], ...]
_BARE = object()
_Step = TypeVar("_Step", bound=StepFunction)
_Value = TypeVar("_Value")


@dataclass
class Session:
    """What the engine tells the lesson, and what the current step has told the engine."""

    values: dict[str, Any] = field(default_factory=dict)
    settings_read: set[str] = field(default_factory=set)
    checkout: Checkout | None = None
    real_hosts: str | None = None  # their address, if they answer instead of the recordings
    services: dict[str, str] = field(default_factory=dict)
    steps: list[tuple[StepFunction, tuple[type, ...], Rules]] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    replays: list[Replayed] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    statuses: list[int] = field(default_factory=list)
    cleared: int = 0  # the segment at which the step's output starts
    redraws: Redraws = field(default_factory=Redraws)
    displays: dict[str, list[int]] = field(default_factory=dict)  # the segments that have each display id
    html: list[tuple[str, str, int]] = field(default_factory=list)  # what steps displayed, and where
    shown_figures: WeakKeyDictionary[Any, object] = field(default_factory=WeakKeyDictionary)  # as described
    publish: Callable[[dict[str, Any]], None] | None = None  # IPython's way to the receiver, where it runs
    has_live_figures: bool = False  # the notebook asked for a backend that redraws a plot after showing it
    after_step: list[Callable[[], None]] = field(default_factory=list)
    rich_bytes_left: int = 100_000_000
    mark: Callable[[], int] = lambda: 0
    write: Callable[[bytes], None] = lambda data: print(data.decode(), end="")


current = Session()


@overload
def step(function: _Step, /) -> _Step: ...
@overload
def step(*, raises: _Raises = (), tolerance: float = 0, varies: bool = False) -> Callable[[_Step], _Step]: ...
def step(function: Any = _BARE, *, raises: _Raises = (), tolerance: float = 0, varies: bool = False) -> Any:
    """Mark a function as a step: what it prints is its output, what it returns are figures.

    @step
    def rolls():
        print("2 to 12")
        return {"outcomes": 36}
    """
    if function is _BARE:
        return functools.partial(step, raises=raises, tolerance=tolerance, varies=varies)
    kinds = raises if isinstance(raises, tuple) else (raises,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in kinds):
        raise Mistake("raises takes a class of exceptions", mend="write @step(raises=KeyError)")
    if isinstance(tolerance, bool) or not isinstance(tolerance, int | float) or not 0 <= tolerance < 1:
        raise Mistake("tolerance takes a number from 0 to under 1", mend="write @step(tolerance=1e-6)")
    require(varies, bool, "varies", "write @step(varies=True)")
    _require_no_arguments(function, "step")
    current.steps.append((function, kinds, Rules(tolerance, varies)))
    return function


def _require_no_arguments(function: Any, decorator: str) -> None:
    try:
        inspect.unwrap(function).__code__  # noqa: B018
        inspect.signature(function, follow_wrapped=False).bind()
    except (AttributeError, TypeError):
        mend = f"write @{decorator} above a def without parameters"
        raise Mistake(f"@{decorator} takes a function that needs no arguments", mend=mend) from None


def count_rich_output(data: object) -> None:
    """Count a view's data or a step's figures against the lesson's limit on rich output."""
    current.rich_bytes_left -= len(pickle.dumps(data))
    if current.rich_bytes_left < 0:
        raise CannotRun(
            "the lesson has shown more rich output than its limit",
            mend="show fewer or smaller pictures and tables, or raise the gaai plugin's max_rich_output:",
        )


def add_view(kind: str, data: object, text: str) -> None:
    """Print `text`, and note the view that the page shows in its place."""
    count_rich_output(data)
    start = current.mark()
    if text:
        print(text, end="" if text.endswith("\n") else "\n")
    current.views.append(View(kind, data, (start, current.mark())))


def shared(function: Callable[[], _Value]) -> Callable[[], _Value]:
    """Compute a value once for all steps; each step that uses it inherits its provenance.

    @shared
    def answers():
        return [host.ask(question) for question in QUESTIONS]
    """
    if inspect.isfunction(function):
        _require_no_arguments(function, "shared")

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
    """Return what the course gives under the gaai plugin's `values`, as in `setting("hosts")`."""
    current.settings_read.add(name)
    if name not in current.values:
        mend = f"add {name}: under the gaai plugin's values"
        raise Mistake(f"the course has no value named {name!r}", mend=mend)
    return current.values[name]


def replayed(file: str, *, commit: str, date: str, historical: bool = False, note: str = "") -> None:
    """Say that this step's output rests on a recording. The page shows it, and the commit must be the pin.

    A historical recording is exempt from that, since it can't be made again.

    replayed("recordings/no-model.json", commit="c781df5c…", date="2026-12-25")
    """
    current.replays.append(Replayed(str(file), str(commit), str(date), bool(historical), str(note)))
