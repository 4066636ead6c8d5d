"""What the engine asks of a lesson's process."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from gaai.files import shown_path
from gaai.runtime.events import Rules
from gaai.runtime.workspace import Workspace
from gaai.upstream.checkout import Checkout


@dataclass(frozen=True)
class Prompt:
    """A `>>>` or `$` with its code, and the output that is typed under it. `offset` counts lines from 0."""

    offset: int
    code: str
    typed: str


@dataclass(frozen=True)
class Field:
    """A variable that the reader sets in a form. `bounds` are a slider's lowest, highest and step."""

    name: str
    value: str | bool | float
    comment: str = ""
    choices: tuple[str | float, ...] = ()
    bounds: tuple[float, ...] = ()


@dataclass(frozen=True)
class Live:
    """What makes a cell the reader's to edit. `files` are patterns of more files for it.

    A starter's `aliases` are the other ids by which a reader's saved work may know its exercise.
    """

    fields: tuple[Field, ...] = ()
    files: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exercise:
    """It belongs to the first cell of its solution. `solution` is the code of them all."""

    starter: "Cell"
    check: "Cell"
    solution: str


@dataclass(frozen=True)
class Cell:
    """A step that is written on a page or in a notebook. Its code starts on the line after `line`."""

    name: str
    language: str
    code: str
    line: int = field(repr=False, compare=False)  # not in the cache's key: new prose above moves it
    prompts: tuple[Prompt, ...] = ()
    figures: tuple[str, ...] = ()
    raises: str = ""
    may_raise: bool = False
    status: int | None = None
    rules: Rules = field(default_factory=Rules)
    hide: str = field(default="", repr=False, compare=False)
    fold: str = field(default="", repr=False, compare=False)
    label: str = field(default="", repr=False, compare=False)
    caption: str = field(default="", repr=False, compare=False)
    panels: tuple[tuple[str, str], ...] = field(default=(), repr=False, compare=False)  # both, by display
    alts: tuple[str, ...] = field(default=(), repr=False, compare=False)  # its pictures, in words
    columns: int = field(default=0, repr=False, compare=False)  # how many displays stand side by side
    file: str = field(default="", repr=False, compare=False)  # if the page includes it from another
    live: Live | None = None
    local: bool = False
    exercise: Exercise | None = None
    role: str = ""  # "starter" or "check", within an exercise
    solution: str = ""  # a starter's, in a language that compares the two
    database: str = ""  # the file that the page's database starts from
    stdin: str = ""  # whole lines; without any, it reads what earlier cells have left
    warnings: Literal["", "shown", "dropped"] = ""  # with all else on stderr; by default the author gets them
    prints_markdown: bool = False
    kernel: str = ""  # the one that its notebook names
    stored: str = ""  # the outputs that its file holds, as nbformat's JSON

    @property
    def source(self) -> str:
        """Its code without prompts and typed output."""
        return "".join(prompt.code for prompt in self.prompts) or self.code


@dataclass(frozen=True)
class Job:
    """One run of a lesson, in `folder`. A problem with no better place gets `page` and `line`."""

    root: Path
    folder: Path
    page: str
    line: int = field(repr=False)
    command: str
    cells: tuple[Cell, ...]
    timeout: float
    max_output: int
    runner: str | None = None
    runner_file: Path | None = None
    inputs: list[str] | None = None
    values: dict[str, Any] = field(default_factory=dict)
    checkout: Checkout | None = field(default=None, repr=False)
    python_path: list[str] = field(default_factory=list)
    until: str | None = None
    real_hosts: str | None = None
    services: dict[str, str] = field(default_factory=dict)
    max_rich_output: int = 100_000_000
    linked: tuple[str, ...] = ()  # the course's files that the page shows or links to
    workspace: Workspace = field(default_factory=Workspace)
    kernels: dict[str, dict[str, str]] = field(default_factory=dict)  # the setting, by language
    seed: int | None = None
    frozen: bool = False  # no code runs, and each cell shows its stored outputs

    def shown(self, file: str) -> str:
        """A file that the lesson used, as its author knows it."""
        return shown_path(self.workspace.public(file), self.root)

    def private(self, path: Path) -> Path:
        """Where the lesson finds a path of the author's."""
        return self.workspace.private(path)


@dataclass(frozen=True)
class Plan:
    """Where a run starts, and which states it leaves behind, in at most `room` bytes."""

    resume: int = 0  # the state to go on from
    held: tuple[int, ...] = ()  # all that the worker holds
    shared: int | None = None  # leave one after this many cells
    seconds: float | None = None  # the time limit for the cells after those
    after_slow: bool = False  # and one after each slow cell
    is_watched: bool = False  # a preview hears of each step
    room: int = 0

    @property
    def may_pause(self) -> bool:
        return self.after_slow or self.shared is not None


@dataclass(frozen=True)
class Order:
    """A job for a worker. What is printed is cut by `mark`, and the events go to `journal`."""

    job: Job
    journal: Path
    mark: str
    fork: bool
    plan: Plan

    @property
    def cancelled(self) -> Path:
        """The engine makes this file to stop the run."""
        return self.journal.with_suffix(".cancelled")

    @property
    def attempt_began(self) -> Path:
        """The lesson makes this file when the plan's time limit starts."""
        return self.journal.with_suffix(".began")


@dataclass(frozen=True)
class Exit:
    """How a lesson's process ended, at which limit if at one, and what it had printed."""

    status: int | None
    limit: Literal["timeout", "max_output"] | None = None
    printed: bytes = b""


SLOW_SECONDS = 0.5  # a cell that takes this long is worth a state
JOURNAL_FULL = 211  # the exit status of a process that could not write its journal
NO_OVERLAY = 212  # the exit status of one that the system refused an overlay
NOT_RESUMED = 213  # the exit status of one that could not go on from its state
