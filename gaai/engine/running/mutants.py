"""Trying an exercise's check on small wrong versions of its solution."""

import time
from contextlib import closing
from dataclasses import dataclass, replace

from gaai.engine.checking.privacy import privacy_of
from gaai.engine.running.runs import LessonRunner
from gaai.engine.running.trials import Trial, solution_cells
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.engine.source.mutations import mutations
from gaai.runtime.attempts import set_up
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import language_of

MOST = 60  # for one exercise
_LEAST_SECONDS, _SLOWER = 2, 5


@dataclass(frozen=True)
class Mutant:
    """A solution's whole `code`, in which the page's `line` was `old` and is `new`."""

    code: str
    line: int
    old: str
    new: str


@dataclass(frozen=True)
class Verdict:
    """What the check of the exercise on `line` made of its mutants."""

    line: int
    tried: int
    accepted: list[Mutant]
    stopped: int


def try_mutants(course: Course, lesson: Lesson) -> list[Verdict]:
    """A verdict on each Python exercise of a lesson. What it quotes is free of secrets."""
    verdicts, hide = [], privacy_of(course).secrets.hide
    with closing(LessonRunner(course)) as runner:
        whole = replace(runner.job(lesson), linked=())
        with runner.resumers.of(lesson, whole) as resumer:

            def failure(first: Cell, code: str, seconds: float | None = None) -> str:
                assert first.exercise
                trial = Trial("", first.exercise.starter, first, {first.exercise.starter.name: code})
                job = trial.job(whole)
                result = runner.attempt(lesson, resumer, job, len(set_up(job)), seconds=seconds)
                return "".join(each.message for each in (*result.problems, *result.skipped))

            for first in lesson.cells:
                if not (first.exercise and language_of(first.exercise.starter).is_plain_python):
                    continue
                for _ in range(2):  # only the second attempt is spared the cells above
                    began = time.monotonic()
                    failure(first, first.exercise.solution)
                seconds = min(whole.timeout, round(_LEAST_SECONDS + _SLOWER * (time.monotonic() - began)))
                tried = [(each, failure(first, each.code, seconds)) for each in _mutants(lesson, first)]
                accepted = [
                    replace(each, old=hide(each.old), new=hide(each.new)) for each, why in tried if not why
                ]
                stopped = sum("time limit" in why for _, why in tried)
                verdicts.append(Verdict(first.exercise.starter.line, len(tried), accepted, stopped))
    return verdicts


def _mutants(lesson: Lesson, first: Cell) -> list[Mutant]:
    """At most MOST, spread over the whole solution."""
    assert first.exercise
    lines, found = first.exercise.solution.split("\n"), []
    places = [
        cell.line + 1 + start + offset
        for cell in solution_cells(lesson.cells, first)
        for start, code in [(each.offset, each.code) for each in cell.prompts] or [(0, cell.code)]
        for offset in range(code.count("\n"))
    ]
    for index, new in mutations(first.exercise.solution, first.exercise.check.code):
        code = "\n".join([*lines[:index], new, *lines[index + 1 :]])
        found.append(Mutant(code, places[index], lines[index].strip(), new.strip()))
    return found if len(found) <= MOST else [found[n * len(found) // MOST] for n in range(MOST)]
