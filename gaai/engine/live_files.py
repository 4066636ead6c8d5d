"""The files that are published for a lesson's live cells, and those that must never be."""

import glob
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from gaai import credentials
from gaai.engine.course import Course
from gaai.engine.results import Result
from gaai.errors import GaaiError, Mistake
from gaai.files import shown_path
from gaai.runtime.attempts import editable
from gaai.runtime.fingerprints import fingerprint, matching_files
from gaai.runtime.libraries import GENERATOR, is_library
from gaai.runtime.views import VIEWS

PACKAGE = Path(__file__).parent.parent
_MOST_BYTES = 50_000_000
_TEMPLATE = re.compile(r"""\{%[-+]?\s*(?:include|import|from|extends)\s+["']([^"']+)""")


def with_live_files(course: Course, result: Result) -> Result:
    """Name the files. This is never cached: what is secret or ignored can change while they don't."""
    cells = list(editable(result.lesson.cells))
    if not cells or result.problems:
        return result
    root, page = course.root, result.lesson.page
    inputs, problems = dict(result.observed.inputs), list[GaaiError]()
    paths = {Path(os.path.normpath(path)) for path in result.live_inputs}
    for cell in cells:
        for given in cell.live.files if cell.live else ():
            pattern = os.path.join(glob.escape(str(root)), given)
            inputs[f"matches:{pattern}"] = fingerprint(f"matches:{pattern}")
            found = {Path(os.path.normpath(path)) for path in matching_files(pattern)}
            if not found or not all(path.is_relative_to(root) for path in found):
                message, mend = f"{given} matches no file of the course", "write it from the course's root"
                problems.append(Mistake(message, file=page, line=cell.line, mend=mend))
            paths |= found
    shown = {cell.name for cell in result.lesson.cells if cell.live}
    names = {f"{view.kind}.html" for step in result.steps if step.name in shown for view in step.output.views}
    for name in names | {
        path.name for path in paths if path.parent == root / VIEWS and path.suffix == ".html"
    }:
        paths |= set(_templates(root / VIEWS, name, set()))
    files, secrets = {}, credentials.in_variables(os.environ)
    for path in sorted(each for each in paths if each.is_file() and not str(each).startswith(GENERATOR)):
        name, reason = shown_path(path, root), ""
        if path.is_relative_to(PACKAGE):
            files[shown_path(path, PACKAGE.parent)] = path
        elif is_library(str(path)):
            continue
        elif path.is_relative_to(root):
            files[name], reason = path, _refusal(course, path, secrets)
        elif path.suffix == ".py":
            reason = "it lies outside the course"
        if reason:
            message = f"a live cell or an exercise needs {name}, which can't be published: {reason}"
            mend = "do without it, or mark the cell that uses it as `local`"
            problems.append(Mistake(message, file=page, line=cells[0].line, mend=mend))
    observed = replace(result.observed, inputs=inputs)
    return replace(result, live_files={} if problems else files, problems=problems, observed=observed)


def listed(names: Collection[str]) -> str:
    """The course's files by name, and then gaai's own modules by their packages."""
    own = Counter(name.rpartition("/")[0] for name in names if name.startswith("gaai/"))
    packages = (f"{package}/ ({number} file{'s' * (number > 1)})" for package, number in own.items())
    return ", ".join([*(name for name in names if not name.startswith("gaai/")), *packages])


def _templates(folder: Path, name: str, seen: set[str]) -> Iterator[Path]:
    if name not in seen and (path := folder / name).is_file():
        seen.add(name)
        yield path
        for other in _TEMPLATE.findall(path.read_text(errors="replace")):
            yield from _templates(folder, other, seen)


def _refusal(course: Course, path: Path, secrets: set[str]) -> str:
    real = path.resolve()
    if course.settings.upstream and real.is_relative_to(course.checkout_folder.resolve()):
        return "it belongs to the pinned checkout"
    if not real.is_relative_to(course.root):
        return "it is a link that leads out of the course"
    if any(part.startswith(".") for each in (path, real) for part in each.relative_to(course.root).parts):
        return "it is hidden"
    if _is_ignored(course.root, path) or _is_ignored(course.root, real):
        return "git ignores it"
    if path.stat().st_size > _MOST_BYTES:
        return f"it is larger than {_MOST_BYTES // 1_000_000} MB"
    if credentials.holds_one(path.read_bytes().decode(errors="replace"), secrets):
        return "it holds a secret"
    return ""


def _is_ignored(root: Path, path: Path) -> bool:
    """By the ignore files of the course, and of the repository around it unless that ignores all of it."""
    from pathspec import GitIgnoreSpec

    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    folders = [each for each in reversed(path.parents) if each.is_relative_to(top)]
    is_ignored = False
    for folder, name in [(top, ".git/info/exclude"), *((each, ".gitignore") for each in folders)]:
        if (folder / name).is_file():
            spec = GitIgnoreSpec.from_lines((folder / name).read_text("utf-8-sig", "replace").splitlines())
            if folder in root.parents and spec.match_file(f"{shown_path(root, folder)}/"):
                continue
            verdict = spec.check_file(shown_path(path, folder)).include
            is_ignored = is_ignored if verdict is None else verdict
    return is_ignored
