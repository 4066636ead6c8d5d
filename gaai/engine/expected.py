"""expected/: ID.txt holds the text, ID.json the figures and views, and ID/ the pictures."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaai.engine.course import Course
from gaai.engine.results import Output, Result
from gaai.engine.transcript import read_transcript, write_transcript
from gaai.errors import Drift, GaaiError, Mistake
from gaai.files import decode, read_text, write_if_changed
from gaai.json_layout import Part, laid_out, read_versioned
from gaai.runtime.events import Picture, View

FOLDER = "expected"
VERSION = 1
_PICTURE = re.compile(r"[^/\\]+-\d+\.(svg|png)")


@dataclass(frozen=True)
class Expected:
    """A lesson's accepted outputs, and the line of each step's title."""

    outputs: dict[str, Output] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)


def transcript(result: Result) -> str:
    """What ID.txt would hold."""
    return write_transcript({step.name: step.output.text for step in result.steps})


def read_expected(root: Path, name: str) -> Expected:
    """Read what was accepted. A damaged file is drift, which accepting mends."""
    texts = read_transcript(_read(root, f"{name}.txt"), f"{FOLDER}/{name}.txt")
    outputs = {}
    try:
        stored = _read_json(root, name)["steps"]
        for step in {**texts, **stored}:
            entry = stored.get(step, {})
            views = [_load_view(root / FOLDER / name, view) for view in entry.get("views", [])]
            outputs[step] = Output(texts.get(step, (0, ""))[1], dict(entry.get("figures", {})), views)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Drift(
            f"changed: this is not what gaai writes ({error!r})", file=f"{FOLDER}/{name}.json"
        ) from None
    return Expected(outputs, {step: line for step, (line, _) in texts.items()})


def accept(root: Path, result: Result) -> bool:
    """Write a whole result, and return whether anything changed."""
    assert not result.problems and not result.skipped
    name = result.lesson.id
    with suppress(Drift):
        _read_json(root, name)  # refuses a newer format, which writing would lose
    pictures: dict[Path, bytes] = {}
    steps = {}
    for step, output in result.outputs.items():
        views = [
            _store_view(root / FOLDER / name, f"{step}-{n}", view, pictures)
            for n, view in enumerate(output.views, 1)
        ]
        if entry := {key: value for key, value in (("figures", output.figures), ("views", views)) if value}:
            steps[step] = entry
    files = {
        **pictures,
        root / FOLDER / f"{name}.json": laid_out({"version": VERSION, "steps": steps}, _is_short).encode(),
        root / FOLDER / f"{name}.txt": transcript(result).encode(),
    }
    changed = [write_if_changed(path, content) for path, content in files.items()]
    return _remove_pictures(root / FOLDER / name, keep=set(pictures)) or any(changed)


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
        data = {"alt": data.alt, "file": name}
    return {"kind": view.kind, "lines": list(view.span), "data": data}


def _load_view(folder: Path, stored: dict[str, Any]) -> View:
    (first, end), data = map(int, stored["lines"]), stored["data"]
    if stored["kind"] == "picture":
        if not (found := _PICTURE.fullmatch(data["file"])):
            raise ValueError(f"{data['file']} can't be a picture's name")
        content = (folder / found[0]).read_bytes() if (folder / found[0]).is_file() else b""
        if found[1] == "svg":
            content = content.replace(b"\r\n", b"\n")
        data = Picture(data["alt"], found[1], base64.b64encode(content).decode())
    return View(str(stored["kind"]), data, (first, end))


def _remove_pictures(folder: Path, *, keep: set[Path]) -> bool:
    old = [path for path in folder.glob("*") if _PICTURE.fullmatch(path.name) and path not in keep]
    for path in old:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
    return bool(old)
