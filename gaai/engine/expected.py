"""expected/: ID.txt holds the text, ID.json the figures and views, and ID/ the pictures."""

import base64
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaai.engine.cells import code_of
from gaai.engine.course import Course
from gaai.engine.differences import differences
from gaai.engine.masking import Rewrite, rewritten, without_folders
from gaai.engine.matching import accepted_names
from gaai.engine.results import Output, Result, StepResult
from gaai.engine.transcript import read_transcript, write_transcript
from gaai.errors import CannotRun, Drift, GaaiError, Mistake
from gaai.files import decode, read_text, write_if_changed
from gaai.json_layout import Part, laid_out, read_versioned
from gaai.runtime.events import Picture, View
from gaai.runtime.fingerprints import fingerprint

FOLDER = "expected"
VERSION = 1
_PICTURE = re.compile(r"[^/\\]+-\d+\.(svg|png|jpeg|gif)")


@dataclass(frozen=True)
class Expected:
    """A lesson's accepted outputs, the line of each step's title, and the steps that were seen to vary."""

    outputs: dict[str, Output] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    varying: frozenset[str] = frozenset()

    def varies(self, name: str, step: StepResult) -> bool:
        """Whether the step accepted under `name` was seen to vary. A cell with new code has yet to be."""
        return name in self.varying and code_of(name) == code_of(step.name)


def transcript(result: Result) -> str:
    """What ID.txt would hold."""
    return write_transcript({step.name: step.output.text for step in result.steps})


def read_expected(root: Path, name: str) -> Expected:
    """Read what was accepted. A damaged file is drift, which accepting mends."""
    texts = read_transcript(_read(root, f"{name}.txt"), f"{FOLDER}/{name}.txt")
    outputs, placeless = {}, without_folders(root)  # the first release stored paths as they were
    try:
        stored = _read_json(root, name)["steps"]
        for step in {**texts, **stored}:
            entry = stored.get(step, {})
            views = [_load_view(root / FOLDER / name, view, placeless) for view in entry.get("views", [])]
            outputs[step] = Output(
                placeless(texts.get(step, (0, ""))[1]),
                rewritten(dict(entry.get("figures", {})), placeless, keys=True),
                views,
            )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Drift(
            f"changed: this is not what gaai writes ({error!r})", file=f"{FOLDER}/{name}.json"
        ) from None
    return Expected(
        outputs,
        {step: line for step, (line, _) in texts.items()},
        frozenset(step for step in stored if stored[step].get("varies")),
    )


def accept(root: Path, result: Result, varying: Collection[str] | None = None) -> bool:
    """Write a whole result, and return whether anything changed. An output that is no drift stays as it was.

    `varying` names the steps that were seen to vary; without it, the earlier notes are kept.
    """
    assert not result.problems and not result.skipped
    name, before = result.lesson.id, Expected()
    with suppress(Drift):
        before = read_expected(root, name)  # refuses a newer format, which writing would lose
    names, folder = accepted_names(before.outputs, result.outputs), root / FOLDER / name
    pictures: dict[Path, bytes] = {}
    texts, entries = {}, {}
    for step in result.steps:
        was = names.get(step.name, "")
        varies = before.varies(was, step) if varying is None else step.name in varying
        output = (
            _kept(step, before.outputs[was], varies and was in before.varying)
            if was in before.lines
            else step.output
        )
        views = [
            _store_view(folder, f"{step.name}-{n}", view, pictures) for n, view in enumerate(output.views, 1)
        ]
        texts[step.name] = output.text
        if entry := {
            key: value
            for key, value in (("varies", varies), ("figures", output.figures), ("views", views))
            if value
        }:
            entries[step.name] = entry
    files = {
        **pictures,
        root / FOLDER / f"{name}.json": laid_out({"version": VERSION, "steps": entries}, _is_short).encode(),
        root / FOLDER / f"{name}.txt": write_transcript(texts).encode(),
    }
    changed = [write_if_changed(path, content) for path, content in files.items()]
    return _remove_pictures(folder, keep=set(pictures)) or any(changed)


def refuse_if_outdated(result: Result, course: Course) -> None:
    """Refuse a result whose code was edited while it ran: a later one may have been accepted meanwhile."""
    lesson, now = result.lesson, course.lessons.get(result.lesson.id)
    code = {
        name: was for name, was in result.observed.inputs.items() if re.fullmatch(r"content:.*\.py", name)
    }
    edited = (
        name
        for name, was in code.items()
        if name.partition(":")[2] not in result.observed.written
        and was != "FileNotFoundError"  # one of its commands has written it
        and fingerprint(name) != was
    )
    if now is None or (now.cells, now.options) != (lesson.cells, lesson.options) or any(edited):
        raise CannotRun(
            "this lesson was edited while it ran",
            file=lesson.page,
            line=1,
            mend=f"`{lesson.command('accept')}` again",
        )


def _kept(step: StepResult, accepted: Output, noted: bool) -> Output:
    """The accepted output, unless the new one differs or describes a plot that the accepted one doesn't."""
    if step.rules.varies or noted:
        return accepted if accepted.figures.keys() == step.output.figures.keys() else step.output
    plots = [
        [bool(getattr(view.data, "plot", None)) for view in each.views] for each in (accepted, step.output)
    ]
    is_whole = all(view.data.content for view in accepted.views if isinstance(view.data, Picture))
    same = (
        is_whole
        and plots[0] == plots[1]
        and not any(differences(accepted, step.output, tolerance=step.rules.tolerance))
    )
    return accepted if same else step.output


def orphans(course: Course) -> list[Path]:
    """The expected files that no lesson owns. While a page is unreadable, any of them may be its own."""
    if course.problems:
        return []
    files = [*(course.root / FOLDER).glob("[!.]*.txt"), *(course.root / FOLDER).glob("[!.]*.json")]
    owned = {name.casefold() for name in course.lessons}
    return sorted(file for file in files if file.stem.casefold() not in owned)


def remove(orphan: Path) -> None:
    """Delete an orphaned file and the pictures that went with it, unless it is not gaai's own work."""
    name = f"{FOLDER}/{orphan.name}"
    if not re.match(r'== |\{\s*"version": 1,\s*"steps"', read_text(orphan, name)):
        raise Mistake(
            "gaai did not write this, and so won't delete it", file=name, mend=f"move it out of {FOLDER}/"
        )
    orphan.unlink(missing_ok=True)
    _remove_pictures(orphan.with_suffix(""), keep=set())


def _read(root: Path, name: str) -> str:
    try:
        return decode((root / FOLDER / name).read_bytes(), f"{FOLDER}/{name}")
    except FileNotFoundError:
        return ""
    except GaaiError as error:
        raise Drift(f"changed: {error.message}", file=error.file, line=error.line) from None


def _read_json(root: Path, name: str) -> dict[str, Any]:
    file = f"{FOLDER}/{name}.json"
    text = _read(root, f"{name}.json")
    return (
        read_versioned(text, file, VERSION, lambda why, line: Drift(f"changed: {why}", file=file, line=line))
        if text
        else {"steps": {}}
    )


def _is_short(part: Part) -> bool:
    """Each figure or row has a line."""
    return part.depth > 3 and len(part.line) <= 160


def _store_view(folder: Path, stem: str, view: View, pictures: dict[Path, bytes]) -> dict[str, Any]:
    data = view.data
    if isinstance(data, Picture):
        name = re.sub(r"[^\w-]", "_", stem) + f".{data.format}"
        pictures[folder / name] = base64.b64decode(data.content)
        data = {"alt": data.alt, "file": name} | ({"plot": list(data.plot)} if data.plot else {})
    return {"kind": view.kind, "lines": list(view.span), "data": data}


def _load_view(folder: Path, stored: dict[str, Any], rewrite: Rewrite) -> View:
    (first, end), data = map(int, stored["lines"]), stored["data"]
    if stored["kind"] == "picture":
        if not (found := _PICTURE.fullmatch(data["file"])):
            raise ValueError(f"{data['file']} can't be a picture's name")
        content = (folder / found[0]).read_bytes() if (folder / found[0]).is_file() else b""
        if found[1] == "svg":
            content = content.replace(b"\r\n", b"\n")
        data = Picture(
            data["alt"], found[1], base64.b64encode(content).decode(), tuple(data.get("plot", ())) or None
        )
    return View(str(stored["kind"]), rewritten(data, rewrite, keys=True), (first, end))


def _remove_pictures(folder: Path, *, keep: set[Path]) -> bool:
    old = [path for path in folder.glob("*") if _PICTURE.fullmatch(path.name) and path not in keep]
    for path in old:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
    return bool(old)
