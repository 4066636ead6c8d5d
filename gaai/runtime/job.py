"""What the engine asks of a lesson's process."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from gaai.upstream.checkout import Checkout


@dataclass(frozen=True)
class Job:
    """One run of a lesson. `page` and `line` are where a problem is placed for want of a better place."""

    root: Path
    page: str
    line: int
    command: str
    runner: str
    runner_file: Path | None
    inputs: list[str]
    timeout: float
    max_output: int
    values: dict[str, Any]
    checkout: Checkout | None
    python_path: list[str]
    until: str | None
    live: str | None
    services: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Order:
    """A job for a worker. What is printed goes to `output`, cut by `mark`, and the events to `journal`."""

    job: Job
    journal: Path
    output: Path
    mark: str
    fork: bool


@dataclass(frozen=True)
class Exit:
    """How a lesson's process ended, and at which limit, if at one."""

    status: int | None
    limit: Literal["timeout", "max_output"] | None = None
