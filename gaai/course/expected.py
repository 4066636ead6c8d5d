"""expected/: ID.txt holds the text, ID.json the figures and views, and ID/ the pictures."""

import base64
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaai.course.course import Course
from gaai.course.results import Output, Result, View
from gaai.course.transcript import read_transcript, write_transcript
from gaai.errors import Drift, GaaiError, Mistake
from gaai.files import decode, read_text, write_if_changed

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
    stored = _read_json(root, name)
    outputs = {}
    try:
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
        root / FOLDER / f"{name}.json": (_layout({"version": VERSION, "steps": steps}) + "\n").encode(),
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
    if not (text := _read(root, f"{name}.json")):
        return {}
    try:
        stored = json.loads(text)
        if stored["version"] > VERSION:
            raise Mistake(
                f"format version {stored['version']} is newer than this gaai", file=file, mend="upgrade gaai"
            )
        return dict(stored["steps"])
    except json.JSONDecodeError as error:
        raise Drift(f"changed: not valid JSON: {error.msg}", file=file, line=error.lineno) from None
    except (KeyError, TypeError, ValueError):
        raise Drift("changed: it lacks its version or its steps", file=file, line=1) from None


def _store_view(folder: Path, stem: str, view: View, pictures: dict[Path, bytes]) -> View:
    if view["kind"] != "picture":
        return view
    data = view["data"]
    name = re.sub(r"[^\w-]", "_", stem) + f".{data['format']}"
    pictures[folder / name] = base64.b64decode(data["content"])
    return view | {"data": {"alt": data["alt"], "file": name}}


def _load_view(folder: Path, stored: View) -> View:
    first, end = map(int, stored["lines"])
    view = {"kind": str(stored["kind"]), "lines": [first, end], "data": stored["data"]}
    if view["kind"] != "picture":
        return view
    name = stored["data"]["file"]
    if not (found := _PICTURE.fullmatch(name)):
        raise ValueError(f"{name} can't be a picture's name")
    content = (folder / name).read_bytes() if (folder / name).is_file() else b""
    if found[1] == "svg":
        content = content.replace(b"\r\n", b"\n")
    data = {"alt": stored["data"]["alt"], "format": found[1], "content": base64.b64encode(content).decode()}
    return view | {"data": data}


def _remove_pictures(folder: Path, *, keep: set[Path]) -> bool:
    old = [path for path in folder.glob("*") if _PICTURE.fullmatch(path.name) and path not in keep]
    for path in old:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
    return bool(old)


def _layout(value: Any, depth: int = 0) -> str:
    """JSON with a line for each figure or row: short values stay on one line."""
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or not value or (depth > 3 and len(flat) <= 160):
        return flat
    if isinstance(value, dict):
        items = [f"{_layout(key)}: {_layout(item, depth + 1)}" for key, item in value.items()]
    else:
        items = [_layout(item, depth + 1) for item in value]
    inner = "\n" + " " * (depth + 1)
    return flat[0] + inner + f",{inner}".join(items) + "\n" + " " * depth + flat[-1]
