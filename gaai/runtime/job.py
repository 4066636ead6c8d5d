"""What the engine asks of a lesson's process."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from gaai.runtime.events import Rules
from gaai.upstream.checkout import Checkout


@dataclass(frozen=True)
class Prompt:
    """A `>>>` or `$` with its code, and the output that is typed under it. `offset` counts lines from 0."""

    offset: int
    code: str
    typed: str


@dataclass(frozen=True)
class Cell:
    """A step that is written on a page or in a notebook. Its code starts on the line after `line`."""

    name: str
    language: str
    code: str
    line: int = field(repr=False, compare=False)  # so that writing prose above it runs nothing again
    prompts: tuple[Prompt, ...] = ()
    figures: tuple[str, ...] = ()
    raises: str = ""
    may_raise: bool = False
    status: int | None = None
    rules: Rules = field(default_factory=Rules)
    hide: str = field(default="", repr=False, compare=False)
    fold: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True)
class Job:
    """One run of a lesson, in `folder`. A problem with no better place gets `page` and `line`."""

    root: Path
    folder: Path
    page: str
    line: int = field(repr=False)
    command: str
    runner: str | None
    runner_file: Path | None
    cells: tuple[Cell, ...]
    inputs: list[str] | None
    timeout: float
    max_output: int
    values: dict[str, Any]
    checkout: Checkout | None = field(repr=False)
    python_path: list[str]
    until: str | None
    live: str | None
    services: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Order:
    """A job for a worker. What is printed is cut by `mark`, and the events go to `journal`."""

    job: Job
    journal: Path
    mark: str
    fork: bool


@dataclass(frozen=True)
class Exit:
    """How a lesson's process ended, at which limit if at one, and what it had printed."""

    status: int | None
    limit: Literal["timeout", "max_output"] | None = None
    printed: bytes = b""


JOURNAL_FULL = 211  # the exit status of a process that could not write its journal
