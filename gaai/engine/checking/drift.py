"""Comparing a result with what was accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from gaai.diffs import as_lines, diff
from gaai.engine.checking.differences import differences
from gaai.engine.checking.expected import FOLDER, Expected, is_whole, orphans, read_expected
from gaai.engine.checking.matching import accepted_names
from gaai.engine.checking.older_outputs import as_earlier_release, has_data_of_html, without_new_details
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.checking.step_code import Code, code_of_steps
from gaai.engine.results import NeverAccepted, Output, Result, StepResult
from gaai.engine.source.cells import code_of
from gaai.engine.source.course import Course
from gaai.errors import Drift, GaaiError
from gaai.runtime.events import Picture

_VOLATILE = re.compile(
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
    has_changed: bool = False  # whether a step that ran gave another output than the accepted one


def compare(course: Course, result: Result) -> Comparison:
    """Judge a result. A lesson that failed has its failure, and no drift."""
    if result.problems:
        return Comparison(result, list(result.problems))
    drift: list[GaaiError]
    has_changed = False
    try:
        expected = read_expected(course.root, result.lesson.id)
        if isinstance(result.blocked, NeverAccepted) and not expected.lines:
            return Comparison(result, [])
        expected = replace(expected, outputs=privacy_of(course).screened_outputs(expected.outputs, result))
        result = _with_accepted_steps(result, expected) if result.blocked else result
        names = accepted_names(expected.outputs, result.outputs)
        judge = _Judge(course, result, expected)
        steps = [judge.shown(step, names.get(step.name)) for step in result.steps]
        drift = [*judge.problems, *_orphaned_or_reordered(result, expected, names)]
        result = replace(result, steps=steps, notes=[*result.notes, *judge.notes])
        has_changed = judge.has_changed
    except GaaiError as error:
        drift = [error]
    for problem in drift:
        problem.mend = problem.mend or f"if the new output is right, `{result.lesson.command('accept')}`"
    return Comparison(result, [*drift, *_stale_recordings(course, result.steps)], has_changed)


def orphan_drift(course: Course) -> list[GaaiError]:
    """A problem for each expected file that has no lesson."""
    files = (f"{FOLDER}/{file.name}" for file in orphans(course))
    return [
        Drift(f"orphaned: no lesson has the id {Path(file).stem}", file=file, line=1, mend="gaai accept")
        for file in files
    ]


def _with_accepted_steps(result: Result, expected: Expected) -> Result:
    """The steps of a lesson that could not be loaded: its runner's, as accepted, and its cells."""
    lesson = result.lesson
    lines = {cell.name: cell.line for cell in lesson.cells}
    runners = [
        name for name in expected.outputs if lesson.options.runner and not code_of(name) and name not in lines
    ]
    lines = dict.fromkeys(runners, lesson.runner_line) | lines
    steps = [StepResult(name, lesson.page, line, skipped=result.blocked) for name, line in lines.items()]
    return replace(result, steps=steps)


@dataclass
class _Judge:
    """Compares each step of a result with what was accepted for it, and gathers the problems."""

    course: Course
    result: Result
    expected: Expected
    problems: list[GaaiError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_changed: bool = False
    _edit_reported: bool = False

    @cached_property
    def _code(self) -> Code:
        return code_of_steps(self.course.root, self.result, self.expected.code)

    @property
    def _stem(self) -> str:
        return f"{FOLDER}/{self.result.lesson.id}"

    def shown(self, step: StepResult, name: str | None) -> StepResult:
        """The step as its page shows it. It was accepted under `name`."""
        if name is None or name not in self.expected.lines:
            message = f"missing: {step.title} is not in {self._stem}.txt"
            self.problems.append(_for_step(step, Drift(message, detail=diff("", step.output.text)), Output()))
            return step
        accepted = self.expected.outputs[name]
        if name in self.expected.varying and self.expected.code.is_same(name, self._code, step.name):
            step = replace(step, rules=replace(step.rules, varies=True, timed=False))
        if step.skipped:
            return replace(step, output=self._stand_in(step, name, step.skipped))
        if not step.rules.is_compared:
            return step
        problems = [self._drift(step, name, what, detail) for what, detail in self._changes(step, name)]
        is_new = step.is_new and self.expected.code.is_same(name, self._code, step.name)
        is_excused = problems and (step.rules.timed or is_new) and not self.expected.complete
        if is_excused and has_data_of_html(step.output, accepted):
            # An earlier release didn't compare timed cells, and drew some outputs otherwise: only a note.
            what = "the result of this timed cell" if step.rules.timed else f"the output of {step.title}"
            self.notes.append(
                f"{step.file}:{step.line}: {what} is not what an earlier gaai stored: "
                f"once `{self.result.lesson.command('accept')} --repeat 2` has stored it, a change is drift"
            )
            return step
        self.problems += problems
        self.has_changed |= bool(problems)
        if step.rules.tolerance and not problems and is_whole(accepted):
            return replace(step, output=accepted)
        return step

    def _stand_in(self, step: StepResult, name: str, reason: GaaiError) -> Output:
        """The accepted output of a skipped step, if the code that is on the page now gave it."""
        accepted, was = self.expected.outputs[name], self.expected.code
        if not was.leads_to_same(name, self._code, step.name):
            whose = "the code before" if was.is_same(name, self._code, step.name) else "the code of"
            message = f"changed: {whose} {step.title}, whose accepted output is that of the old code"
        elif not is_whole(accepted):
            message = f"missing: a picture of {step.title} is not in {self._stem}/"
        else:
            return accepted
        if not self._edit_reported:  # each later step that was skipped would say the same
            mend = f"`{self.result.lesson.command('accept')}` where it can run"
            if step.frozen:
                mend += f"; or delete {self._stem}.*, and the page does without the accepted outputs"
            elif reason.mend:
                mend += f"; to run it here, {reason.mend}"
            self.problems.append(step.blamed(Drift(message, detail=reason.message, mend=mend)))
        self._edit_reported = True
        return Output(figures=accepted.figures)  # keep these, or each use of one would be a problem too

    def _changes(self, step: StepResult, name: str) -> Iterator[tuple[str, str]]:
        expected, accepted, rules = self.expected, self.expected.outputs[name], step.rules
        output = step.output if expected.complete else as_earlier_release(step.output, accepted)
        output = without_new_details(output, accepted)
        changes = list(differences(accepted, output, tolerance=rules.tolerance, timed=rules.timed))
        yield from changes
        breaks = expected.prompts[name]
        has_moved = breaks and breaks != step.breaks and not changes
        if has_moved and expected.code.is_same(name, self._code, step.name):
            yield "line at which each prompt's output starts", diff(as_lines(breaks), as_lines(step.breaks))
        is_stale = any(_stale_recordings(self.course, [step]))  # reported once for the whole lesson
        can_tell = expected.complete and not (self.result.real_hosts or is_stale)
        if can_tell and step.provenance != expected.replays[name]:
            yield "recordings", diff(as_lines(expected.replays[name]), as_lines(step.provenance))

    def _drift(self, step: StepResult, name: str, what: str, detail: str) -> GaaiError:
        accepted, lesson = self.expected.outputs[name], self.result.lesson
        problem = Drift(f"changed: the {what} of {step.title}", detail=detail)
        if what not in ("text", "colours"):
            problem.message += f", against {self._stem}.json"
        elif step.file not in (lesson.page, *lesson.included):
            line = self.expected.lines[name] + _first_difference(accepted.text, step.output.text)
            problem.at(f"{self._stem}.txt", line)
        if what != "recordings" and _is_volatile(detail):
            problem.mend = (
                "this looks like an address or a time, which will change again: declare a mask for it, "
                f"or mark the step as `varies`; else `{lesson.command('accept')}`"
            )
        return _for_step(step, problem, accepted)


def _for_step(step: StepResult, problem: Drift, accepted: Output) -> GaaiError:
    before, after = (
        [view.data for view in each.views if isinstance(view.data, Picture)]
        for each in (accepted, step.output)
    )
    problem.pictures = [
        (f"{when}: {picture.alt}", picture.url)
        for when, pictures, others in (("Accepted", before, after), ("Now", after, before))
        for picture in pictures
        if picture.content and not any(_is_alike(picture, other) for other in others)
    ]
    return step.blamed(problem)


def _is_alike(one: Picture, other: Picture) -> bool:
    same_style = one.style == other.style or not (one.style and other.style)
    return (one.plot or one.content) == (other.plot or other.content) and same_style


def _orphaned_or_reordered(result: Result, expected: Expected, names: dict[str, str]) -> Iterator[Drift]:
    stem, used = f"{FOLDER}/{result.lesson.id}", set(names.values())
    for name, output in expected.outputs.items():
        if name not in used:
            gone = "the page no longer has this cell" if code_of(name) else f"the lesson has no step {name}"
            problem = Drift(f"orphaned: {gone}", detail=diff(output.text, ""))
            file = f"{stem}.txt" if name in expected.lines else f"{stem}.json"
            yield problem.at(file, expected.lines.get(name, 1))
    before = [name for name in expected.lines if name in used]
    after = [names[step.name] for step in result.steps if names.get(step.name) in expected.lines]
    if before != after:
        detail = f"expected: {', '.join(before)}\nnow: {', '.join(after)}"
        yield Drift("changed: the order of the steps", file=f"{stem}.txt", line=1, detail=detail)


def _stale_recordings(course: Course, steps: list[StepResult]) -> Iterator[Drift]:
    pin = course.settings.upstream
    made = {each.file: each.commit for step in steps for each in step.replays if not each.historical}
    for file, commit in made.items():
        if pin and commit and commit != pin.commit:
            message = f"recorded at {commit[:12]}, but the pin is {pin.commit[:12]}"
            yield Drift(message, file=file, line=1, mend="record it again, with `gaai record`")


def _is_volatile(detail: str) -> bool:
    """Whether the changed lines differ only in addresses, times, durations, ports and random ids."""
    lines = detail.split("\n")[2:]
    was, now = ([_VOLATILE.sub("…", line[1:]) for line in lines if line.startswith(sign)] for sign in "-+")
    return was == now and any("…" in line for line in was)


def _first_difference(old: str, new: str) -> int:
    pairs = list(zip(old.split("\n"), new.split("\n"), strict=False))
    return next((number for number, (one, other) in enumerate(pairs, 1) if one != other), len(pairs))
