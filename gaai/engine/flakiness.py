"""Telling output that varies between runs from output that has drifted."""

from collections.abc import Sequence
from dataclasses import replace

from gaai.engine.course import Course
from gaai.engine.drift import Comparison, compare, differences
from gaai.engine.results import Result
from gaai.errors import Drift, GaaiError


def compare_repeats(course: Course, runs: Sequence[Result]) -> Comparison:
    """Judge several runs of one lesson: a step that varies is flaky, and only a steady one can drift."""
    if failed := [run for run in runs if run.problems]:
        for problem in failed[0].problems if len(runs) > 1 else ():
            problem.message += f" (in {len(failed)} of {len(runs)} runs)"
        return compare(course, failed[0])
    first, steps = runs[0], []
    flaky: list[GaaiError] = []
    for step in first.steps:
        varied: dict[str, str] = {}
        for number, run in enumerate(runs[1:], 2):
            if (other := run.outputs.get(step.name)) and other != step.output:
                for _, diff in differences(step.output, other, ("run 1", f"run {number}")):
                    varied.setdefault(diff.split("\n", 2)[-1], diff)
        if varied:
            problem = Drift(
                f"flaky: step {step.name} varies between the {len(runs)} runs",
                file=step.file,
                line=step.line,
                detail="\n".join(list(varied.values())[:5]),
                mend="remove the cause, or declare a mask for text that must vary",
            )
            flaky.append(problem)
            step = replace(step, skipped=problem)  # so that it is not compared with expected/
        steps.append(step)
    steady = compare(course, replace(first, steps=steps))
    return Comparison(compare(course, first).result if flaky else steady.result, [*flaky, *steady.problems])
