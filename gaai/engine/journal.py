"""Turning what a lesson's process left behind into a result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gaai.engine.lessons import Lesson
from gaai.engine.results import Output, Result, StepResult
from gaai.engine.settings import Mask
from gaai.errors import CannotRun, GaaiError, Mistake
from gaai.runtime.events import Ended, Event, Failed, Finished, Skipped, Started, View, Warned
from gaai.runtime.job import Exit, Job


@dataclass(frozen=True)
class RunLog:
    """A run's events, the segments of what it printed, and how it ended."""

    events: list[Event]
    segments: list[str]
    exit: Exit


def to_result(lesson: Lesson, job: Job, log: RunLog, masks: Sequence[Mask]) -> Result:
    """Assemble the steps, with the masks applied."""
    segments = [_masked(re.sub(r"(?<!\r)\r+\n", "\n", segment), masks) for segment in log.segments]
    steps: list[StepResult] = []
    problems: list[GaaiError] = []
    notes, blocked, started, ended = [], None, None, None
    for event in log.events:
        match event:
            case Started():
                started = event
            case Finished() | Skipped() if started:
                steps.append(_step(started, event, segments, masks))
                started = None
            case Skipped():
                blocked = event.reason
            case Failed():
                problems.append(event.problem)
            case Warned():
                notes.append(event.text.rstrip())
            case Ended():
                ended = event
    if log.exit.limit or ended is None:
        problems = [_cut_short(job, started, log.exit)]
    if problems and (printed := "".join(segments[started.segment if started else -1 :]).rstrip()):
        last_lines = printed[-1500:].split("\n")[-15:]
        problems[0].detail = "\n".join(["It had printed:", *last_lines, "", problems[0].detail])
    if segments[0].strip() and not problems:
        notes.append(f"{lesson.page}: printed outside any step, and so not published: {segments[0][:200]!r}")
    problems += _repeated_figures(steps)
    if ended is None:
        return Result(lesson, steps, problems)
    return Result(lesson, steps, problems, blocked, notes, ended.observed, ended.pinned)


def _step(start: Started, end: Finished | Skipped, segments: list[str], masks: Sequence[Mask]) -> StepResult:
    step = StepResult(start.name, start.file, start.line)
    if isinstance(end, Skipped):
        end.reason.message = f"step {step.name} did not run: {end.reason.message}"
        return replace(step, skipped=end.reason)
    firsts = {view.span[0] for view in end.views}
    text, lines, line = "", {}, 0
    for number in range(start.segment, end.segment):
        if number in firsts and text and not text.endswith("\n"):  # a view starts on a line of its own
            text, line = text + "\n", line + 1
        lines[number] = line
        segment = segments[number] if number < len(segments) else ""
        text, line = text + segment, line + segment.count("\n")
    views = [
        View(view.kind, _masked(view.data, masks), (lines[view.span[0]], lines[view.span[1]]))
        for view in end.views
    ]
    output = Output(text, _masked(end.figures, masks), views)
    return replace(step, output=output, replays=tuple(dict.fromkeys(end.replays)))


def _masked(value: Any, masks: Sequence[Mask]) -> Any:
    if isinstance(value, str):
        for mask in masks:
            value = re.sub(mask.pattern, mask.replace, value, flags=re.MULTILINE)
    elif masks and isinstance(value, list):
        return [_masked(item, masks) for item in value]
    elif masks and isinstance(value, dict):
        return {key: _masked(item, masks) for key, item in value.items()}
    return value


def _cut_short(job: Job, step: Started | None, ending: Exit) -> CannotRun:
    if ending.limit == "timeout":
        what = f"was stopped at the lesson's time limit of {job.timeout:g} s"
        mend = "shorten the lesson, or raise timeout: in its front matter"
    elif ending.limit == "max_output":
        what = f"was stopped at the lesson's output limit of {job.max_output} bytes"
        mend = "print less, or raise max_output: in mkdocs.yml"
    else:
        status = ending.status or 0
        what = f"died of signal {-status}" if status < 0 else f"ended the process, with status {status}"
        mend = f"correct the runner, then try `{job.command}`"
    if step:
        return CannotRun(f"step {step.name} {what}", file=step.file, line=step.line, mend=mend)
    return CannotRun(f"the runner {what}", file=job.page, line=job.line, mend=mend)


def _repeated_figures(steps: list[StepResult]) -> list[GaaiError]:
    owners: dict[str, StepResult] = {}
    return [
        Mistake(
            f"steps {owners[name].name} and {step.name} both return the figure {name}",
            file=step.file,
            line=step.line,
            mend="rename one of the figures",
        )
        for step in steps
        for name in step.output.figures
        if owners.setdefault(name, step) is not step
    ]
