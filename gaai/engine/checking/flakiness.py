"""Telling output that varies between runs from output that has drifted."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from gaai.diffs import as_lines, diff
from gaai.engine.checking.differences import differences
from gaai.engine.checking.drift import Comparison, compare
from gaai.engine.checking.expected import read_expected
from gaai.engine.results import Result, StepResult
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.errors import Drift, GaaiError

_DRAWS = re.compile(r"(?i)random|\b(sample|rvs|rnorm|runif)\(")
_SEEDS = re.compile(r"(?i)seed|random_state|(default_rng|RandomState|\.Random)\(\w")


def with_repeats(course: Course, result: Result, run: Callable[[], Result]) -> Result:
    """Run a lesson again if its output has changed, or is new and looks random."""
    lesson = result.lesson
    if result.problems or result.real_hosts or course.lessons[lesson.id].frozen:
        return result
    with suppress(GaaiError):  # the comparison reports a damaged file
        if read_expected(course.root, lesson.id).outputs == result.outputs:
            return result
    changed, draws = compare(course, result), may_draw(lesson)
    repeats: list[Result] = []
    # Two throws of a die often agree.
    for _ in range(3 if draws and changed.problems else 1 if changed.has_changed else 0):
        repeats.append(run())
        if repeats[-1].problems or varying_steps([result, repeats[-1]]):
            break
    return replace(result, repeats=tuple(repeats))


def may_draw(lesson: Lesson) -> bool:
    """Whether its code looks as if it drew random numbers without a seed."""
    code = "".join(cell.code for cell in lesson.cells)
    code += lesson.runner_file.read_text("utf-8", "replace") if lesson.runner_file else ""
    return lesson.seed is None and bool(_DRAWS.search(code)) and not _SEEDS.search(code)


def varying_steps(runs: Sequence[Result]) -> dict[str, list[str]]:
    """The steps whose output differs between runs of one lesson, each with its distinct diffs."""
    found: dict[str, dict[str, str]] = {}
    for number, run in enumerate(runs[1:], 2):
        others = {step.name: step for step in run.steps}
        for step in runs[0].steps:
            if step.name in others and step.rules.is_compared:
                for text in _diffs(step, others[step.name], ("run 1", f"run {number}")):
                    found.setdefault(step.name, {}).setdefault(text.split("\n", 2)[-1], text)
    return {name: list(diffs.values()) for name, diffs in found.items()}


def _diffs(one: StepResult, other: StepResult, labels: tuple[str, str]) -> Iterator[str]:
    tolerance, timed = one.rules.tolerance, one.rules.timed
    for _, text in differences(one.output, other.output, labels, tolerance=tolerance, timed=timed):
        yield text
    if one.provenance != other.provenance:
        yield diff(as_lines(one.provenance), as_lines(other.provenance), labels)


def compare_repeats(course: Course, runs: Sequence[Result]) -> Comparison:
    """Judge several runs of one lesson: a step that varies is flaky, and only a steady one can drift."""
    runs = [each for run in runs for each in (run, *run.repeats)]
    if failed := [run for run in runs if run.problems]:
        for problem in failed[0].problems if len(runs) > 1 else ():
            problem.message += f" (in {len(failed)} of {len(runs)} runs)"
        return compare(course, failed[0])
    first, varying = compare(course, runs[0]), varying_steps(runs)
    steady = [each for each in first.problems if each.step not in varying]
    return replace(first, problems=[*flaky([first.result, *runs[1:]], varying), *steady])


def flaky(runs: Sequence[Result], varying: dict[str, list[str]]) -> Iterator[GaaiError]:
    """A problem for each of these steps, unless it is known to vary."""
    for step in (each for each in runs[0].steps if each.name in varying and each.rules.is_compared):
        message = f"flaky: {step.title} varies between the {len(runs)} runs"
        mend = _steadying(runs[0].lesson, step, len(runs))
        yield step.blamed(Drift(message, detail="\n".join(varying[step.name][:5]), mend=mend))


def compare_once(course: Course, result: Result) -> Comparison:
    """Judge a lesson that won't run again, so that a changed output may as well be one that varies."""
    comparison, ran = compare(course, result), {step.name: step for step in result.steps if not step.skipped}
    for problem in comparison.problems:
        if problem.step in ran and problem.message.startswith("changed") and "`varies`" not in problem.mend:
            problem.mend += f". If it changes in every run: {_steadying(result.lesson, ran[problem.step], 2)}"
    return comparison


def _steadying(lesson: Lesson, step: StepResult, runs: int) -> str:
    if not any(cell.name == step.name for cell in lesson.cells):
        marking = "write `@step(varies=True)`"
    elif lesson.reader.is_template:
        marking = "add `varies` to its fence"
    else:
        marking = f"write {lesson.setting('varies', f'[{step.name}]')}"
    seeding = "if it draws random numbers, write `seed: 0` under the gaai plugin and accept again; "
    return (
        f"{seeding if lesson.seed is None else ''}for a time or an address, declare a mask; to leave it "
        f"uncompared, {marking}, or note all that varies: `{lesson.command('accept')} --repeat {runs}`"
    )
