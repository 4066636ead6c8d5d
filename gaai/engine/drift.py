"""Comparing a result with what was accepted."""

import base64
import difflib
import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from gaai.engine.course import Course
from gaai.engine.expected import FOLDER, Expected, orphans, read_expected
from gaai.engine.results import Output, Result, StepResult
from gaai.errors import Drift, GaaiError
from gaai.files import shown_path
from gaai.runtime.events import Picture, View

_DIFF_LINES = 80


@dataclass(frozen=True)
class Comparison:
    """A result, with the accepted output standing in for each skipped step, and all that is wrong with it."""

    result: Result
    problems: list[GaaiError]


def compare(course: Course, result: Result) -> Comparison:
    """Judge a result. A lesson that failed has its failure, and no drift."""
    if result.problems:
        return Comparison(result, list(result.problems))
    lesson = result.lesson
    try:
        expected = read_expected(course.root, lesson.id)
        result = _filled(result, expected)
        drift: list[GaaiError] = list(_drift(result, expected))
    except GaaiError as error:
        drift = [error]
    for problem in drift:
        problem.mend = problem.mend or f"if the new output is right, `{lesson.command('accept')}`"
    return Comparison(result, [*drift, *_stale_recordings(course, result)])


def orphan_drift(course: Course) -> list[GaaiError]:
    """A problem for each expected file that has no lesson."""
    return [
        Drift(
            f"orphaned: no lesson has the id {file.stem}",
            file=shown_path(file, course.root),
            line=1,
            mend="gaai accept",
        )
        for file in orphans(course)
    ]


def differences(
    old: Output, new: Output, labels: tuple[str, str] = ("expected", "now")
) -> Iterator[tuple[str, str]]:
    """What differs between two outputs of a step, each with its diff."""
    if old.text != new.text:
        yield "text", _diff(old.text, new.text, labels)
    before, after = (
        [f"{name} = {_json(value)}" for name, value in sorted(each.figures.items())] for each in (old, new)
    )
    if before != after:
        yield "figures", _diff("\n".join([*before, ""]), "\n".join([*after, ""]), labels, context=0)
    # A view's data mostly repeats its text, and one diff of a change is enough.
    if old.text == new.text:
        was, now = ("".join(map(_readable, each.views)) for each in (old, new))
        if was != now:
            yield "views", _diff(was, now, labels)


def _filled(result: Result, expected: Expected) -> Result:
    lesson = result.lesson
    if result.blocked:
        steps = [
            StepResult(name, lesson.page, lesson.runner_line, skipped=result.blocked)
            for name in expected.outputs
        ]
    else:
        steps = result.steps
    steps = [
        replace(each, output=expected.outputs.get(each.name, Output())) if each.skipped else each
        for each in steps
    ]
    return replace(result, steps=steps)


def _drift(result: Result, expected: Expected) -> Iterator[Drift]:
    stem = f"{FOLDER}/{result.lesson.id}"
    for step in result.steps:
        if step.name not in expected.lines:
            detail = _diff("", step.output.text, ("expected", "now"))
            yield Drift(
                f"missing: step {step.name} is not in {stem}.txt",
                file=step.file,
                line=step.line,
                detail=detail,
            )
            continue
        for what, diff in differences(expected.outputs[step.name], step.output):
            message = f"changed: the {what} of step {step.name}"
            if what == "text":
                line = expected.lines[step.name] + _first_difference(
                    expected.outputs[step.name].text, step.output.text
                )
                yield Drift(message, file=f"{stem}.txt", line=line, detail=diff)
            else:
                yield Drift(f"{message}, against {stem}.json", file=step.file, line=step.line, detail=diff)
    now = result.outputs
    for name, output in expected.outputs.items():
        if name not in now:
            file = f"{stem}.txt" if name in expected.lines else f"{stem}.json"
            detail = _diff(output.text, "", ("expected", "now"))
            yield Drift(
                f"orphaned: the runner has no step {name}",
                file=file,
                line=expected.lines.get(name, 1),
                detail=detail,
            )
    before, after = (
        [name for name in expected.lines if name in now],
        [name for name in now if name in expected.lines],
    )
    if before != after:
        detail = f"expected: {', '.join(before)}\nnow: {', '.join(after)}"
        yield Drift("changed: the order of the steps", file=f"{stem}.txt", line=1, detail=detail)


def _stale_recordings(course: Course, result: Result) -> Iterator[Drift]:
    pin = course.settings.upstream
    made = {each.file: each.commit for step in result.steps for each in step.replays if not each.historical}
    for file, commit in made.items():
        if pin and commit != pin.commit:
            message = f"recorded at {commit[:12]}, but the pin is {pin.commit[:12]}"
            yield Drift(message, file=file, line=1, mend="record it again, with `gaai record`")


def _first_difference(old: str, new: str) -> int:
    pairs = list(zip(old.split("\n"), new.split("\n"), strict=False))
    return next((number for number, (one, other) in enumerate(pairs, 1) if one != other), len(pairs))


def _diff(old: str, new: str, labels: tuple[str, str], *, context: int = 2) -> str:
    lines = list(difflib.unified_diff(_lines(old), _lines(new), *labels, n=context, lineterm=""))
    # Blanks at the end of a changed line would hide the change.
    lines = [line + "⏎" if line[0] in "+-" and line[1:] != line[1:].rstrip() else line for line in lines]
    lines = [line if len(line) <= 2000 else line[:2000] + "…" for line in lines]
    more = [f"… and {len(lines) - _DIFF_LINES} more lines"] if len(lines) > _DIFF_LINES else []
    return "\n".join(lines[:_DIFF_LINES] + more)


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [*whole, f"{rest} (no line end)"] if rest else whole


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent, sort_keys=True)


def _readable(view: View) -> str:
    """A view as it is compared: a PNG counts by its pixels, not by how they were compressed."""
    if not isinstance(picture := view.data, Picture):
        return _json({"kind": view.kind, "lines": view.span, "data": view.data}, 1) + "\n"
    content = base64.b64decode(picture.content)
    body = content.decode(errors="replace") if picture.format == "svg" else f"pixels {_pixels(content)}"
    return f"picture at lines {list(view.span)}: {picture.alt}\n{body}\n"


def _pixels(png: bytes) -> str:
    from PIL import Image

    with suppress(OSError, SyntaxError, Image.DecompressionBombError), Image.open(io.BytesIO(png)) as image:
        png = repr(image.size).encode() + image.convert("RGBA").tobytes()
    return hashlib.sha256(png).hexdigest()[:16]
