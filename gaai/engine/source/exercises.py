"""Joining each starter with the check and the solution that follow it in its block."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gaai.engine.source.digests import name_after
from gaai.errors import GaaiError, Mistake, gathering, raise_any
from gaai.runtime.job import Cell, Exercise
from gaai.runtime.languages.table import language_of


@dataclass(frozen=True)
class Written:
    """A fence that is to `run`, or a `starter` or a `check`, with the width of its margin."""

    role: str
    cell: Cell
    indent: int


def with_exercises(written: Sequence[Written], text: str, page: str) -> list[Cell]:
    """The cells that run, of which the first of each solution has its exercise."""
    if all(each.role == "run" for each in written):
        return [each.cell for each in written]
    lines, seen = text.split("\n"), Counter[str]()
    solutions: dict[int, Cell] = {}
    problems: list[GaaiError] = []
    claimed: set[int] = set()
    for index, starter in enumerate(written):
        if starter.role != "starter":
            continue
        block = list(_block(starter, written[index + 1 :], lines))
        claimed |= {each.cell.line for each in block}
        checks = [each.cell for each in block if each.role == "check"]
        solution = [each.cell for each in block if each.role == "run"]
        with gathering(problems, page, starter.cell.line):
            _refuse_partial(starter.cell, checks, solution, page)
            solutions[solution[0].line] = _first_of(solution, starter.cell, checks, seen)
    mend = "put a `python starter` fence above it, in the same exercise"
    problems += [
        Mistake("this check has no starter", file=page, line=each.cell.line, mend=mend)
        for each in written
        if each.role == "check" and each.cell.line not in claimed
    ]
    raise_any(problems)
    return [solutions.get(each.cell.line, each.cell) for each in written if each.role == "run"]


def _first_of(solution: list[Cell], starter: Cell, checks: list[Cell], seen: Counter[str]) -> Cell:
    """The solution's first cell, with its exercise. It and the starter share `stdin` and `database`."""
    code = ("" if checks else ";\n").join(cell.source for cell in solution)
    check = checks[0] if checks else Cell("", starter.language, code, solution[0].line)
    database = starter.database or solution[0].database
    starter = replace(starter, database=database, solution="" if checks else code)
    by_text = name_after(starter.code + check.code, "exercise", seen)
    by_check = name_after(_without_wording(check.code), "check", seen)
    name, *aliases = filter(None, (starter.name, by_text, by_check))
    assert starter.live
    live = replace(starter.live, aliases=tuple(aliases))
    stdin = starter.stdin or "".join(cell.stdin for cell in solution)
    exercise = Exercise(
        replace(starter, name=name, role="starter", live=live, stdin=stdin),
        replace(check, name=f"{name}-check", role="check"),
        code,
    )
    return replace(
        solution[0], exercise=exercise, database=database, stdin=solution[0].stdin or starter.stdin
    )


def _without_wording(check: str) -> str:
    """What a check tests, apart from its messages, comments and layout."""
    try:
        tree = ast.parse(check)
    except (SyntaxError, ValueError):
        return check  # its trial reports that
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            node.msg = None
    return ast.unparse(tree)


def _block(starter: Written, later: Sequence[Written], lines: list[str]) -> Iterator[Written]:
    """The fences in a starter's indented block. If it has none, those up to its check and solution."""
    outer = (
        number
        for number, line in enumerate(lines[starter.cell.line :], starter.cell.line + 1)
        if re.match(rf"[ >]{{0,{starter.indent - 1}}}[^\s>]", line.expandtabs(4))
    )
    end = next(outer, len(lines) + 1)
    roles = {"check"} if language_of(starter.cell).compares_with_solution else set()
    for each in later:
        if each.role == "starter" or each.cell.line >= end or (not starter.indent and len(roles) == 2):
            return
        roles.add(each.role)
        if language_of(each.cell).in_browser and not each.cell.local:
            yield each


def _refuse_partial(starter: Cell, checks: list[Cell], solution: list[Cell], page: str) -> None:
    if len(checks) > 1:
        raise Mistake("this exercise has a second check", file=page, line=checks[1].line, mend="join the two")
    has_check = checks or language_of(starter).compares_with_solution
    for found, what, role in ((has_check, "check", "check"), (solution, "solution", "run")):
        if not found:
            mend = f"add a `{starter.language} {role}` fence below it, in the same exercise"
            raise Mistake(f"this starter has no {what}", mend=mend)
