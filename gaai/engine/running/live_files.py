"""The files that are published for a lesson's live cells: those that the author named, if they may be."""

import glob
import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gaai.engine.checking.privacy import Privacy, privacy_of
from gaai.engine.results import Result
from gaai.engine.source import references
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.errors import GaaiError, Mistake
from gaai.files import PACKAGE, read_text, shown_path
from gaai.runtime.attempts import editable, for_browser
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import language_of
from gaai.runtime.libraries import GENERATOR, is_library
from gaai.runtime.observing.fingerprints import Input, fingerprint, matching_files
from gaai.runtime.outputs.views import VIEWS

_MOST_BYTES = 50_000_000
_TEMPLATE = re.compile(r"""\{%[-+]?\s*(?:include|import|from|extends)\s+["']([^"']+)""")
_KEEP_LOCAL = "mark the cell that uses it as `local`"


def with_live_files(course: Course, result: Result) -> Result:
    """Add the files to a result. Never cached: an unchanged file can become secret or ignored."""
    cells = list(editable(result.lesson.cells))
    if not cells or result.problems:
        return result
    root, lesson, privacy = course.root, result.lesson, privacy_of(course)
    inputs, problems = dict(result.observed.inputs), list(_secrets_in_cells(privacy, lesson))
    named = set[Path]()
    for cell in cells:
        for given in cell.live.files if cell.live else ():
            pattern = os.path.join(glob.escape(str(root)), given)
            inputs[Input("matches", pattern)] = fingerprint("matches", pattern)
            found = {Path(os.path.normpath(path)) for path in matching_files(pattern)}
            if not found or not all(path.is_relative_to(root) for path in found):
                message, mend = f"{given} matches no file of the course", "write it from the course's root"
                problems.append(Mistake(message, file=lesson.page, line=cell.line, mend=mend))
            named |= found
    used = {Path(os.path.normpath(path)) for path in result.live_inputs}
    named |= _views(root, result, used) | (used & set(_databases(root, lesson)))
    files, unnamed = {}, []
    for path in sorted(named | used):
        name = shown_path(path, root)
        if not path.is_file() or str(path).startswith(GENERATOR):
            continue
        if path.is_relative_to(PACKAGE):
            files[shown_path(path, PACKAGE.parent)] = path
        elif is_library(str(path)) or not (path.is_relative_to(root) or path.suffix == ".py"):
            continue
        elif reason := privacy.why_private(path) or _why_too_large(path):
            message = f"a live cell or an exercise needs {name}, which can't be published: {reason}"
            mend = f"do without it, or {_KEEP_LOCAL}"
            problems.append(Mistake(message, file=lesson.page, line=cells[0].line, mend=mend))
        elif secrets := privacy.in_file(path):
            problems += secrets
        else:
            files[name] = path
            unnamed += [] if path in named else [name]
    if unnamed and (unlinked := sorted(set(unnamed) - _linked(course, lesson))):
        problems.append(_not_named(unlinked, lesson, cells))
    result = replace(result, observed=replace(result.observed, inputs=inputs))
    if problems:
        return replace(result, live_files={}, problems=problems)
    notes = list(dict.fromkeys([*result.notes, *_hidden_code(lesson)]))
    return replace(result, live_files=files, notes=notes)


def listed(names: Collection[str]) -> str:
    """The course's files by name, and then gaai's own modules by their packages."""
    own = Counter(name.rpartition("/")[0] for name in names if name.startswith("gaai/"))
    packages = (f"{package}/ ({number} file{'s' * (number > 1)})" for package, number in own.items())
    return ", ".join([*(name for name in names if not name.startswith("gaai/")), *packages])


def _views(root: Path, result: Result, used: set[Path]) -> set[Path]:
    """The templates that the reader's cells draw with. A cell names one by calling view()."""
    shown = {cell.name for cell in result.lesson.cells if cell.live}
    names = {f"{view.kind}.html" for step in result.steps if step.name in shown for view in step.output.views}
    templates = (path for path in used if path.is_relative_to(root / VIEWS) and path.suffix == ".html")
    names |= {shown_path(path, root / VIEWS) for path in templates}
    return {path for name in names for path in _templates(root / VIEWS, name, set())}


def _databases(root: Path, lesson: Lesson) -> Iterator[Path]:
    """Where the files may lie of each database that the page lets its reader query."""
    name = ""
    for cell in for_browser(lesson.cells):
        name = cell.database or name
        if name and (cell.live or cell.exercise) and "database" in language_of(cell).options:
            for folder in (root, (root / lesson.page).parent):
                yield from (Path(os.path.normpath(folder / f"{name}{log}")) for log in ("", "-wal"))


def _templates(folder: Path, name: str, seen: set[str]) -> Iterator[Path]:
    if name not in seen and ".." not in name.split("/") and (path := folder / name).is_file():
        seen.add(name)
        yield path
        for other in _TEMPLATE.findall(path.read_text(errors="replace")):
            yield from _templates(folder, other, seen)


def _linked(course: Course, lesson: Lesson) -> set[str]:
    """The files that the lesson's page links to, from the course's root."""
    with suppress(GaaiError):
        addresses = references.in_markdown(read_text(course.root / lesson.page))
        return references.resolved(addresses, posixpath.dirname(lesson.page))
    return set()


def _not_named(names: list[str], lesson: Lesson, cells: list[Cell]) -> Mistake:
    cell = next((each for each in cells if each.live and each.live.files), cells[0])
    before = cell.live.files if cell.live else ()
    # The option's patterns are separated by spaces, so a space in a name is written as any character.
    patterns = [re.sub(r'[\s"]', "?", glob.escape(name)) for name in names]
    option = f'files="{" ".join([*before, *patterns])}"'
    return Mistake(
        f"a live cell or an exercise needs {', '.join(names)}, which the lesson doesn't name for publishing",
        file=lesson.page,
        line=cell.line,
        mend=f"if anyone may read {'it' if len(names) == 1 else 'them'}, write {option} on this line; "
        f"if not, {_KEEP_LOCAL}",
    )


def _why_too_large(path: Path) -> str:
    return f"it is larger than {_MOST_BYTES // 1_000_000} MB" if path.stat().st_size > _MOST_BYTES else ""


def _secrets_in_cells(privacy: Privacy, lesson: Lesson) -> Iterator[GaaiError]:
    """The browser also gets code that the page doesn't show: hidden cells, checks and `stdin`."""
    cells = for_browser(lesson.cells)
    sent = [*cells, *editable(cells)]
    texts = {(cell.line + 1, cell.code) for cell in sent if cell.hide}
    texts |= {(cell.exercise.check.line + 1, cell.exercise.check.code) for cell in cells if cell.exercise}
    texts |= {(cell.line, cell.stdin) for cell in sent if cell.stdin}
    for line, text in sorted(texts):
        yield from privacy.in_text(text, lesson.page, first_line=line)


def _hidden_code(lesson: Lesson) -> Iterator[str]:
    for cell in for_browser(lesson.cells):
        if cell.hide in ("code", "all") and not cell.live:
            yield (
                f"{lesson.page}:{cell.line}: the code of this hidden cell is published for the live cells; "
                "`local` keeps it back"
            )
