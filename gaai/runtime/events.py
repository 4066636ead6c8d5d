"""What a lesson tells of its run. What it prints is cut into numbered segments, to which these refer."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gaai.errors import GaaiError
from gaai.runtime.observing.fingerprints import Input
from gaai.upstream.lock import Lock


@dataclass(frozen=True)
class Picture:
    """`content` is an image file in base 64. A figure's `plot` and `style` are compared in its place.

    `css` has the size and the background that its metadata asks for.
    """

    alt: str
    format: str
    content: str
    plot: tuple[str, ...] | None = None
    style: tuple[str, ...] | None = None
    css: str = ""

    @property
    def url(self) -> str:
        return f"data:image/{'svg+xml' if self.format == 'svg' else self.format};base64,{self.content}"


@dataclass(frozen=True)
class View:
    """A richer form of a span of output: of its segments in an event, and of its lines in a result.

    The span counts from 0, with its end excluded. `data` is a picture, or else made of JSON values.
    """

    kind: str
    data: Any
    span: tuple[int, int]


GROUP = "text.group"  # the kind of a display that is made of others, whose forms are its data


class Form(NamedTuple):
    """One display: its text for the transcript, and with a `kind` the view that a page shows instead.

    `is_new` says that the first release showed it otherwise, so that what it accepted can't be compared.
    """

    text: str
    kind: str = ""
    data: Any = None
    is_new: bool = False

    @property
    def printed(self) -> str:
        return self.text if not self.text or (self.kind and self.text.endswith("\n")) else f"{self.text}\n"


@dataclass
class Redraws:
    """By segment: where a step asked to clear at its next output, and the displays that it replaced."""

    waits: list[int] = field(default_factory=list)
    updates: dict[int, Form] = field(default_factory=dict)
    is_new: bool = False


@dataclass(frozen=True)
class Replayed:
    """A recording that an output rests on."""

    file: str
    commit: str
    date: str
    historical: bool
    note: str


@dataclass(frozen=True)
class Observed:
    """What the run touched. `escaped`: it started a process or made a connection."""

    inputs: dict[Input, str] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    escaped: bool = False
    temporary: list[str] = field(default_factory=list)  # the files and folders that tempfile made


@dataclass(frozen=True)
class Rules:
    """How a step's output is compared: with numbers that may differ by this share, or not at all.

    `timed` says that only the reports of IPython's timers vary.
    """

    tolerance: float = 0
    varies: bool = False
    timed: bool = False

    @property
    def is_compared(self) -> bool:
        return self.timed or not self.varies


@dataclass(frozen=True)
class Started:
    name: str
    file: str
    line: int
    segment: int
    rules: Rules
    at: float = field(default_factory=time.time, compare=False)


@dataclass(frozen=True)
class Finished:
    """`breaks` are the segments at which the output of each prompt starts, and that of the last one ends.

    `statuses` are those with which a console cell's commands exited.
    """

    span: tuple[int, int]
    figures: dict[str, Any]
    views: list[View]
    replays: list[Replayed]
    breaks: list[int]
    statuses: list[int]
    redraws: Redraws = field(default_factory=Redraws)


@dataclass(frozen=True)
class Skipped:
    """The step that has started lacks an input; if none has, the whole lesson does."""

    reason: GaaiError


@dataclass(frozen=True)
class Failed:
    problem: GaaiError


@dataclass(frozen=True)
class Warned:
    text: str


@dataclass(frozen=True)
class Ended:
    observed: Observed = field(default_factory=Observed)
    pinned: Lock = field(default_factory=lambda: Lock(""))


@dataclass(frozen=True)
class Reached:
    """The run stands between two steps, at the start of `segment`. `observed` leaves out the libraries."""

    segment: int
    observed: Observed


@dataclass(frozen=True)
class Paused:
    """After this many `cells`, the run has left the state `pid` behind, or else has met an `obstacle`.

    The state is true while its `inputs`, the `settings` that were read, and the files that the lesson has
    `left` outside its workspace are unchanged. `size` counts its memory and the files in `folder`, in bytes.
    """

    cells: int
    is_slow: bool
    seconds: float
    obstacle: str = ""
    pid: int = 0
    size: int = 0
    folder: Path | None = None
    inputs: dict[Input, str] = field(default_factory=dict)
    left: dict[Input, str] = field(default_factory=dict)
    settings: set[str] = field(default_factory=set)


Event = Started | Finished | Skipped | Failed | Warned | Ended | Reached | Paused
