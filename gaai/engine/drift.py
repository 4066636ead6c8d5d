"""Comparing a result with what was accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gaai.engine.cells import code_of
from gaai.engine.course import Course
from gaai.engine.differences import diff, differences
from gaai.engine.expected import FOLDER, Expected, orphans, read_expected
from gaai.engine.matching import accepted_names
from gaai.engine.results import Output, Result, StepResult
from gaai.errors import Drift, GaaiError
from gaai.files import shown_path
from gaai.runtime.events import Picture

_RESTLESS = re.compile(
    r"0x[0-9a-fA-F]{6,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d\d?:\d\d(:\d\d(\.\d+)?)?|\d{4}-\d\d-\d\d"
    r"|\b1\d{9}(\.\d+|\d{3}|\d{9})?\b|\d[\d.e-]* ?([mnµμu]?s|sec|seconds?)\b|(?<=[\d\]t]:)\d{4,5}\b"
)


@dataclass(frozen=True)
class Comparison:
    """A result as its page shows it, and all that is wrong with it.

    The accepted output stands in for a step that was skipped, or whose numbers are within its tolerance.
    """

    result: Result
    problems: list[GaaiError]


def compare(course: Course, result: Result) -> Comparison:
    """Judge a result. A lesson that failed has its failure, and no drift."""
    if result.problems:
        return Comparison(result, list(result.problems))
    drift: list[GaaiError] = []
    try:
        expected = read_expected(course.root, result.lesson.id)
        result = _with_accepted_steps(result, expected) if result.blocked else result
        names = accepted_names(expected.outputs, result.outputs)
        steps = []
        for step in result.steps:
            shown, problems = _judged(step, names.get(step.name), expected, result)
            steps.append(shown)
            drift += problems
        drift += _leftovers(result, expected, names)
        result = replace(result, steps=steps)
    except GaaiError as error:
        drift = [error]
    for problem in drift:
        problem.mend = problem.mend or f"if the new output is right, `{result.lesson.command('accept')}`"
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


def _with_accepted_steps(result: Result, expected: Expected) -> Result:
    """The steps of a lesson that could not be loaded: its runner's, as accepted, and its cells."""
    lesson = result.lesson
    lines = {cell.name: cell.line for cell in lesson.cells}
    runners = [
        name for name in expected.outputs if lesson.options.runner and not code_of(name) and name not in lines
    ]
    lines = dict.fromkeys(runners, lesson.runner_line) | lines
    return replace(
        result,
        steps=[StepResult(name, lesson.page, line, skipped=result.blocked) for name, line in lines.items()],
    )


def _judged(
    step: StepResult, name: str | None, expected: Expected, result: Result
) -> tuple[StepResult, list[GaaiError]]:
    stem = f"{FOLDER}/{result.lesson.id}"
    if name is None or name not in expected.lines:
        missing = Drift(f"missing: {step.title} is not in {stem}.txt", detail=diff("", step.output.text))
        return step, [_of(step, missing, Output())]
    accepted = expected.outputs[name]
    if expected.varies(name, step):
        step = replace(step, rules=replace(step.rules, varies=True))
    if step.skipped:
        return replace(step, output=accepted), []
    problems: list[GaaiError] = []
    for what, detail in (
        () if step.rules.varies else differences(accepted, step.output, tolerance=step.rules.tolerance)
    ):
        problem = Drift(f"changed: the {what} of {step.title}", detail=detail)
        if what not in ("text", "colours"):
            problem.message += f", against {stem}.json"
        elif step.file != result.lesson.page:
            problem.at(
                f"{stem}.txt", expected.lines[name] + _first_difference(accepted.text, step.output.text)
            )
        if _is_restless(detail):
            problem.mend = (
                "this looks like an address or a time, which will change again: declare a mask for it, "
                f"or mark the step as `varies`; else `{result.lesson.command('accept')}`"
            )
        problems.append(_of(step, problem, accepted))
    return replace(
        step, output=accepted
    ) if step.rules.tolerance and not problems and not step.rules.varies else step, problems


def _of(step: StepResult, problem: Drift, accepted: Output) -> GaaiError:
    problem.step = step.name
    before, after = (
        [view.data for view in each.views if isinstance(view.data, Picture)]
        for each in (accepted, step.output)
    )
    problem.pictures = [
        (f"{when}: {picture.alt}", picture.url)
        for when, pictures, others in (("Accepted", before, after), ("Now", after, before))
        for picture in pictures
        if picture.content
        and all((picture.plot or picture.content) != (other.plot or other.content) for other in others)
    ]
    return problem.at(step.file, step.line)


def _leftovers(result: Result, expected: Expected, names: dict[str, str]) -> Iterator[Drift]:
    stem, used = f"{FOLDER}/{result.lesson.id}", set(names.values())
    for name, output in expected.outputs.items():
        if name not in used:
            yield Drift(
                "orphaned: the page no longer has this cell"
                if code_of(name)
                else f"orphaned: the lesson has no step {name}",
                file=f"{stem}.txt" if name in expected.lines else f"{stem}.json",
                line=expected.lines.get(name, 1),
                detail=diff(output.text, ""),
            )
    before = [name for name in expected.lines if name in used]
    after = [names[step.name] for step in result.steps if names.get(step.name) in expected.lines]
    if before != after:
        detail = f"expected: {', '.join(before)}\nnow: {', '.join(after)}"
        yield Drift("changed: the order of the steps", file=f"{stem}.txt", line=1, detail=detail)


def _stale_recordings(course: Course, result: Result) -> Iterator[Drift]:
    pin = course.settings.upstream
    made = {each.file: each.commit for step in result.steps for each in step.replays if not each.historical}
    for file, commit in made.items():
        if pin and commit and commit != pin.commit:
            message = f"recorded at {commit[:12]}, but the pin is {pin.commit[:12]}"
            yield Drift(message, file=file, line=1, mend="record it again, with `gaai record`")


def _is_restless(detail: str) -> bool:
    """Whether the changed lines differ only in addresses, times, durations, ports and random ids."""
    lines = detail.split("\n")[2:]
    was, now = ([_RESTLESS.sub("…", line[1:]) for line in lines if line.startswith(sign)] for sign in "-+")
    return was == now and any("…" in line for line in was)


def _first_difference(old: str, new: str) -> int:
    pairs = list(zip(old.split("\n"), new.split("\n"), strict=False))
    return next((number for number, (one, other) in enumerate(pairs, 1) if one != other), len(pairs))
