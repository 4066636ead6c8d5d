"""Turning what a lesson's process left behind into a result."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gaai.course.lessons import Lesson
from gaai.course.results import Observed, Output, Replay, Result, Step, View
from gaai.course.settings import Mask
from gaai.errors import CannotRun, GaaiError, Mistake, unpack
from gaai.upstream.lock import Lock


@dataclass(frozen=True)
class Remains:
    """The journal's events, the printed segments, the exit status, and the limit that was hit, if any."""

    events: list[dict[str, Any]]
    segments: list[str]
    status: int | None
    limit: str | None


def read_remains(journal: bytes, printed: bytes, mark: str, ending: dict[str, Any]) -> Remains:
    """Parse a journal, whose last line a kill may have cut short, and the output."""
    events = [json.loads(line) for line in journal.split(b"\n")[:-1]]
    text = re.sub(r"(?<!\r)\r+\n", "\n", printed.decode(errors="backslashreplace"))
    return Remains(events, text.split(mark), ending["status"], ending["limit"])


def to_result(lesson: Lesson, remains: Remains, masks: Sequence[Mask], limits: dict[str, Any]) -> Result:
    """Assemble the steps, with the masks applied."""
    segments = [_masked(segment, masks) for segment in remains.segments]
    steps: list[Step] = []
    problems: list[GaaiError] = []
    notes, blocked, started, ended = [], None, None, None
    for event in remains.events:
        if event["event"] == "started":
            started = event
        elif event["event"] in ("done", "skipped") and started:
            steps.append(_step(started, event, segments, masks))
            started = None
        elif event["event"] == "failed":
            problems += map(unpack, event["problems"])
        elif event["event"] == "blocked":
            blocked = unpack(event["reason"])
        elif event["event"] == "warned":
            notes.append(event["text"].rstrip())
        elif event["event"] == "ended":
            ended = event
    if remains.limit or ended is None:
        problems = [_cut_short(lesson, started, remains, limits)]
    if problems and (printed := "".join(segments[started["segment"] if started else -1 :]).rstrip()):
        last_lines = printed[-1500:].split("\n")[-15:]
        problems[0].detail = "\n".join(["It had printed:", *last_lines, "", problems[0].detail])
    if segments[0].strip() and not problems:
        notes.append(f"{lesson.page}: printed outside any step, and so not published: {segments[0][:200]!r}")
    problems += _repeated_figures(steps)
    if ended is None:
        return Result(lesson, steps, problems)
    observed = Observed(ended["inputs"], ended["written"], ended["variables"], ended["escaped"])
    pinned = Lock("", ended["files"], set(ended["absent"]))
    return Result(lesson, steps, problems, blocked, notes, observed, pinned)


def _step(started: dict[str, Any], end: dict[str, Any], segments: list[str], masks: Sequence[Mask]) -> Step:
    place = started["name"], started["file"], started["line"]
    if end["event"] == "skipped":
        reason = unpack(end["reason"])
        reason.message = f"step {started['name']} did not run: {reason.message}"
        return Step(*place, skipped=reason)
    spans = {view["span"][0] for view in end["views"]}
    text, lines, line = "", {}, 0
    for number in range(started["segment"], end["segment"]):
        if number in spans and text and not text.endswith("\n"):  # a view starts on a line of its own
            text, line = text + "\n", line + 1
        lines[number] = line
        segment = segments[number] if number < len(segments) else ""
        text, line = text + segment, line + segment.count("\n")
    views: list[View] = [
        {
            "kind": view["kind"],
            "lines": [lines[number] for number in view["span"]],
            "data": view["data"] if view["kind"] == "picture" else _masked(view["data"], masks),
        }
        for view in end["views"]
    ]
    replays = tuple(dict.fromkeys(Replay(**replay) for replay in end["replays"]))
    return Step(*place, Output(text, _masked(end["figures"], masks), views), replays)


def _masked(value: Any, masks: Sequence[Mask]) -> Any:
    if isinstance(value, str):
        for mask in masks:
            value = re.sub(mask.pattern, mask.replace, value, flags=re.MULTILINE)
    elif masks and isinstance(value, list):
        return [_masked(item, masks) for item in value]
    elif masks and isinstance(value, dict):
        return {key: _masked(item, masks) for key, item in value.items()}
    return value


def _cut_short(
    lesson: Lesson, step: dict[str, Any] | None, remains: Remains, limits: dict[str, Any]
) -> CannotRun:
    if remains.limit == "timeout":
        what = f"was stopped at the lesson's time limit of {limits['timeout']:g} s"
        mend = "shorten the lesson, or raise timeout: in its front matter"
    elif remains.limit == "max_output":
        what = f"was stopped at the lesson's output limit of {limits['max_output']} bytes"
        mend = "print less, or raise max_output: in mkdocs.yml"
    else:
        status = remains.status or 0
        what = f"died of signal {-status}" if status < 0 else f"ended the process, with status {status}"
        mend = f"correct the runner, then try `{lesson.command('run')}`"
    return CannotRun(
        f"step {step['name']} {what}" if step else f"the runner {what}",
        file=step["file"] if step else lesson.page,
        line=step["line"] if step else lesson.runner_line,
        mend=mend,
    )


def _repeated_figures(steps: list[Step]) -> list[GaaiError]:
    owners: dict[str, Step] = {}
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
