"""Which cells run when a reader presses Run or Check."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from gaai.runtime.job import Cell, Job, Prompt
from gaai.runtime.languages.table import language_of


def editable(cells: Iterable[Cell]) -> Iterator[Cell]:
    """The live cells and the starters."""
    for cell in cells:
        if cell.exercise:
            yield cell.exercise.starter
        if cell.live:
            yield cell


def for_browser(cells: Iterable[Cell]) -> list[Cell]:
    """The cells that some attempt needs."""
    kept = [cell for cell in cells if language_of(cell).in_browser and not cell.local]
    while kept and not (kept[-1].live or kept[-1].exercise):
        kept.pop()
    return kept


def attempt(cells: Iterable[Cell], name: str, edits: Mapping[str, str]) -> tuple[Cell, ...]:
    """A live cell, or a starter and its check, after the cells before it. `edits` is code by cell."""
    earlier: list[Cell] = []
    for cell in for_browser(cells):
        if cell.exercise and cell.exercise.starter.name == name:
            return (*earlier, _edited(cell.exercise.starter, edits), cell.exercise.check)
        earlier.append(_edited(cell, edits))
        if cell.name == name:
            return tuple(earlier)
    raise KeyError(name)


def own_cells(job: Job) -> tuple[Cell, ...]:
    """The live cell that an attempt ends with, or the starter and its check. The reader sees their output."""
    return job.cells[-2 if job.cells[-1].role == "check" else -1 :]


def set_up(job: Job) -> tuple[Cell, ...]:
    """The cells before those, which attempts can share."""
    return job.cells[: -len(own_cells(job))]


def _edited(cell: Cell, edits: Mapping[str, str]) -> Cell:
    code = edits.get(cell.name, cell.source).removesuffix("\n") + "\n"
    if code == cell.source:
        return cell
    prompts = (Prompt(0, code, ""),) if cell.prompts else ()
    return replace(cell, code=code, prompts=prompts, figures=(), raises="")
