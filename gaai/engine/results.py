"""What a run of a lesson gives."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gaai.engine.source.cells import code_of
from gaai.engine.source.lessons import Lesson
from gaai.errors import GaaiError, Unavailable
from gaai.runtime.events import Observed, Replayed, Rules, Started, View
from gaai.upstream.lock import Lock


class Frozen(Unavailable):
    """Why the steps of a frozen lesson are skipped."""


class NeverAccepted(Frozen):
    """The same, where their outputs are those that the lesson's file stores, if any."""


@dataclass(frozen=True, slots=True)
class Output:
    """What one step gave: the part of a result that is accepted and compared."""

    text: str = ""
    figures: dict[str, Any] = field(default_factory=dict)
    views: list[View] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class StepResult:
    """One step's outcome. If it was skipped, `skipped` says why and the output is not from this run."""

    name: str
    file: str
    line: int
    output: Output = field(default_factory=Output)
    replays: tuple[Replayed, ...] = ()
    skipped: GaaiError | None = None
    rules: Rules = field(default_factory=Rules)
    # The line of the output at which each prompt's part starts, and at which the last one ends.
    breaks: tuple[int, ...] = ()
    is_new: bool = field(default=False, compare=False, repr=False)  # the first release showed it otherwise
    started: float = field(default=0, compare=False, repr=False)  # tells which step sent a request

    @property
    def frozen(self) -> bool:
        return isinstance(self.skipped, Frozen)

    @property
    def title(self) -> str:
        """How a message names it."""
        return "this cell" if code_of(self.name) else f"step {self.name}"

    def blamed(self, problem: GaaiError) -> GaaiError:
        """The problem as this step's, and at its line unless it knows its own."""
        problem.step = self.name
        return problem.at(self.file, self.line)

    @property
    def provenance(self) -> list[str]:
        """What the page says of each recording that the output rests on."""
        lines = (
            ("historical, " if each.historical else "")
            + (f"of commit {each.commit[:7]}, " if each.commit else "")
            + f"made on {each.date}"
            + (f" ({each.note})" if each.note else "")
            for each in self.replays
        )
        return list(dict.fromkeys(lines))


@dataclass(frozen=True)
class Result:
    """A lesson's steps as far as it got, and the `problems` that stopped it.

    `blocked` says why no step could even be listed. `notes` are for the author, and change no verdict.
    """

    lesson: Lesson
    steps: list[StepResult]
    problems: list[GaaiError] = field(default_factory=list)
    blocked: GaaiError | None = None
    notes: list[str] = field(default_factory=list)
    observed: Observed = field(default_factory=Observed)
    pinned: Lock = field(default_factory=lambda: Lock(""))
    live_inputs: tuple[str, ...] = ()  # the files that the live cells and exercises opened
    live_files: dict[str, Path] = field(default_factory=dict)  # what is published for them, by its name
    real_hosts: bool = False  # real services or hosts answered in the place of the recordings
    cached: bool = False
    running: bool = False  # a preview shows this result while a newer one is on its way
    running_step: Started | None = None  # the step that the newer one has got to
    resumption: str = ""  # in a preview, where the run started and why; it follows "has run"
    repeats: tuple["Result", ...] = ()  # further runs, made to see whether an unexpected output varies

    @property
    def frozen(self) -> bool:
        return isinstance(self.blocked, Frozen)

    def on(self, lesson: Lesson) -> "Result":
        """The same result for the lesson as its page now has it, where prose may have moved the cells."""
        lines = {cell.name: cell.line for cell in lesson.cells}
        steps = [replace(step, line=lines[step.name]) if step.name in lines else step for step in self.steps]
        return replace(self, lesson=lesson, steps=steps)

    @property
    def skipped(self) -> list[GaaiError]:
        """Why steps were skipped."""
        return [self.blocked] if self.blocked else [step.skipped for step in self.steps if step.skipped]

    @property
    def outputs(self) -> dict[str, Output]:
        """Each step's output, in order."""
        return {step.name: step.output for step in self.steps}

    @property
    def figures(self) -> dict[str, Any]:
        """The figures of all steps."""
        return {name: value for step in self.steps for name, value in step.output.figures.items()}
