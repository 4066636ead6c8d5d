"""What the settings `frozen` and `lessons` say of the lessons that their patterns select."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from gaai.documents import Table
from gaai.engine.source.settings import LessonSettings
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import language_of


def selects(pattern: str, paths: Sequence[str], lesson_id: str) -> bool:
    """Whether a pattern fits a lesson's id, one of its file's paths, or a folder around that."""
    from wcmatch import glob

    folders = [str(folder) for path in paths for folder in PurePosixPath(path).parents]
    # A bare `l*` is meant for l1 and l2, and not for all that lies in lessons/.
    names = [lesson_id, *paths, *(folders if "/" in pattern else ())]
    pattern = str(PurePosixPath(pattern))
    return pattern in (*names, *folders) or bool(glob.globfilter(names, pattern, flags=glob.GLOBSTAR))


def overridden(fields: Table, entry: Table) -> None:
    """Put an entry of `lessons` over a lesson's front matter. Masks add up."""
    for key, value in entry.items():
        own = fields.get(key)
        fields.take(key, entry)
        if key == "masks" and isinstance(own, list):
            fields[key] = [*own, *value]


def with_rules(cell: Cell, given: LessonSettings) -> Cell:
    """The cell as if its fence or its tags said what the entry does."""
    if _is_among(cell, given.varies):
        cell = replace(cell, rules=replace(cell.rules, varies=True, timed=False))
    if given.tolerance and not cell.rules.tolerance:
        cell = replace(cell, rules=replace(cell.rules, tolerance=given.tolerance))
    can_raise = "raises" in language_of(cell).options and not cell.prompts
    if can_raise and _is_among(cell, given.raises) and (cell.may_raise or not cell.raises):
        cell = replace(cell, raises="Exception", may_raise=True)
    return cell


def unmatched_cells(given: LessonSettings, cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
    """The key and the text of each choice of cells that fits none."""
    for key, texts in (("varies", given.varies), ("raises", given.raises)):
        yield from ((key, text) for text in texts if text and not any(_is_among(c, [text]) for c in cells))


def _is_among(cell: Cell, texts: Sequence[str]) -> bool:
    return any(text == cell.name or text in cell.code for text in texts)
