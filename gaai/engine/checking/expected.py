"""expected/: ID.txt holds the text, ID.json the figures and views, and ID/ the pictures."""

import base64
import itertools
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gaai.engine.checking import own_files
from gaai.engine.checking.differences import differences
from gaai.engine.checking.masking import rewritten_output, without_folders, without_random_names
from gaai.engine.checking.matching import accepted_names
from gaai.engine.checking.step_code import Code, code_of_steps
from gaai.engine.checking.transcript import read_transcript, write_transcript
from gaai.engine.results import Output, Result, StepResult
from gaai.engine.source.cells import code_of
from gaai.engine.source.course import Course
from gaai.errors import Drift, GaaiError
from gaai.files import decode, write_if_changed
from gaai.json_layout import laid_out, read_versioned
from gaai.runtime.events import Picture, View

FOLDER = "expected"
VERSION = 1
# A revision adds keys that an earlier gaai can ignore. 2 has code, replays, prompts and a plot's style.
REVISION = 2
_CONFLICT_MARK = re.compile(r"(?m)^(<{7} |={7}$|>{7} )")


@dataclass(frozen=True)
class Expected:
    """A lesson's accepted outputs, the line of each step's title, and the steps that were seen to vary.

    `prompts` has a session's breaks. What an earlier release accepted is not `complete`.
    """

    outputs: dict[str, Output] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    varying: frozenset[str] = frozenset()
    code: Code = field(default_factory=Code)
    replays: dict[str, list[str]] = field(default_factory=dict)
    prompts: dict[str, tuple[int, ...]] = field(default_factory=dict)
    complete: bool = True


def read_expected(root: Path, name: str) -> Expected:
    """Read what was accepted. A damaged file is drift, which accepting mends."""
    texts = read_transcript(_read(root, f"{name}.txt"), f"{FOLDER}/{name}.txt")
    try:
        record = _read_json(root, name)
        entries = {step: record["steps"].get(step, {}) for step in {**texts, **record["steps"]}}
        outputs = {
            step: Output(
                texts.get(step, (0, ""))[1],
                dict(entry.get("figures", {})),
                [_load_view(root / FOLDER / name, view) for view in entry.get("views", [])],
            )
            for step, entry in entries.items()
        }
        complete = record.get("revision", 1) >= REVISION
        return Expected(
            outputs if complete else _as_portable(outputs, root),
            {step: line for step, (line, _) in texts.items()},
            frozenset(step for step, entry in entries.items() if entry.get("varies")),
            Code(
                {step: code_of(step) or str(entry.get("code", "")) for step, entry in entries.items()},
                {str(file): str(digest) for file, digest in record.get("runner", {}).items()},
            ),
            {step: list(map(str, entry.get("replays", ()))) for step, entry in entries.items()},
            {step: tuple(map(int, entry.get("prompts", ()))) for step, entry in entries.items()},
            complete,
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        message = f"changed: this is not what gaai writes ({error!r})"
        raise Drift(message, file=f"{FOLDER}/{name}.json") from None


def accept(
    root: Path,
    result: Result,
    varying: Collection[str] | None = None,
    orphaned: Iterable[Path] = (),
    tell: Callable[[str], None] = lambda _: None,
) -> bool:
    """Write a whole result, and return whether an output changed. One that is no drift stays as it was.

    `varying` names the steps that were seen to vary. Without it the earlier notes are kept, and a renamed
    lesson finds its own among the `orphaned` files. A note belongs to a step's code, and follows it.
    """
    assert not result.problems and not result.skipped
    name, before = result.lesson.id, Expected()
    text_file, record = root / FOLDER / f"{name}.txt", root / FOLDER / f"{name}.json"
    with suppress(Drift):
        _read_json(root, name)  # refuses a newer format, which writing would lose
        before = read_expected(root, name)
    names, code = accepted_names(before.outputs, result.outputs), code_of_steps(root, result, before.code)
    followed = []
    if varying is None:
        notes = {(step, before.code.steps[step]) for step in before.varying}
        notes = notes or own_files.notes_on_varying(record, result.outputs, orphaned)
        followed = [code.follow(step, digest, names) for step, digest in notes]
        varying = {step for steps in followed for step in steps}

    pictures, texts, entries = _Pictures(record), {}, {}
    for step in result.steps:
        was, output, noted = names.get(step.name, ""), step.output, step.name in varying
        if was in before.lines and _can_stay(before, was, step, code, noted=noted):
            output = before.outputs[was]
        is_compared = step.rules.is_compared and not noted
        entry = {
            "varies": noted,
            "code": "" if code_of(step.name) else code.steps[step.name],
            "replays": step.provenance if is_compared else [],
            "prompts": list(step.breaks) if is_compared and len(step.breaks) > 2 else [],
            "figures": output.figures,
            "views": [pictures.stored(view, f"{step.name}-{n}") for n, view in enumerate(output.views, 1)],
        }
        texts[step.name] = output.text
        if entry := {key: value for key, value in entry.items() if value}:
            entries[step.name] = entry
    stored = {"version": VERSION, "revision": REVISION, "steps": entries}
    stored |= {"runner": code.files} if code.files else {}
    layout = laid_out(stored, lambda part: part.depth > 3 and len(part.line) <= 160)  # a line for each row

    copies = own_files.make_way(text_file, record, result.outputs)
    files = {**pictures.new, record: layout.encode(), text_file: write_transcript(texts).encode()}
    touched = {path for path, content in files.items() if write_if_changed(path, content)}
    touched |= _remove_pictures(pictures.old - pictures.new.keys())
    what = "accepted" if touched else "unchanged"
    if touched == {record}:
        after = replace(read_expected(root, name), code=before.code)
        if repr(after) == repr(before):  # as texts, since Python takes 1 for True
            what = "unchanged, but for its code"
    tell(f"{name}: {what}" + (f", with {_steps(len(varying))} noted as varying" if varying else ""))
    if lost := followed.count([]):
        tell(
            f"{name}: the code of {_steps(lost)} noted as varying is new or gone, which "
            f"ends the note; `{result.lesson.command('accept')} --repeat 3` notes what varies now"
        )
    for copy in copies:
        tell(f"{FOLDER}/{copy.name}: keeps what stood in {copy.stem}, which was not gaai's work")
    return what == "accepted"


def is_whole(output: Output) -> bool:
    """Whether none of an accepted output's pictures is missing."""
    return all(view.data.content for view in output.views if isinstance(view.data, Picture))


def _can_stay(before: Expected, was: str, step: StepResult, code: Code, *, noted: bool) -> bool:
    """Whether the accepted output can stay: the new one matches it, and adds no plot's description."""
    accepted, rules = before.outputs[was], step.rules
    has_conflict = _CONFLICT_MARK.search(accepted.text) and not _CONFLICT_MARK.search(step.output.text)
    if has_conflict or not is_whole(accepted):
        return False
    if not rules.is_compared or (noted and was in before.varying):
        same_figures = accepted.figures.keys() == step.output.figures.keys()
        return same_figures and before.code.leads_to_same(was, code, step.name)
    plots = [
        [bool(getattr(view.data, "plot", None)) for view in each.views] for each in (accepted, step.output)
    ]
    changes = differences(accepted, step.output, tolerance=rules.tolerance, timed=rules.timed)
    return plots[0] == plots[1] and not any(changes)


def orphans(course: Course) -> list[Path]:
    """The files that gaai wrote for lessons that are gone. While a page is unreadable, any may be its own."""
    if course.problems:
        return []
    files = [*(course.root / FOLDER).glob("[!.]*.txt"), *(course.root / FOLDER).glob("[!.]*.json")]
    owned = {name.casefold() for name in course.lessons}
    return sorted(file for file in files if file.stem.casefold() not in owned and own_files.is_own(file))


def remove(orphan: Path) -> None:
    """Delete an orphaned file, and the pictures that it names."""
    if orphan.suffix == ".json":
        _remove_pictures(own_files.own_pictures(orphan))
    orphan.unlink(missing_ok=True)


def _steps(number: int) -> str:
    return f"{number} step{'' if number == 1 else 's'}"


def _as_portable(outputs: dict[str, Output], root: Path) -> dict[str, Output]:
    """The first release stored paths as they were."""
    placeless = without_folders(root)
    return {
        step: rewritten_output(output, lambda text: without_random_names(placeless(text), ""))
        for step, output in outputs.items()
    }


def _read(root: Path, name: str) -> str:
    try:
        return decode((root / FOLDER / name).read_bytes(), f"{FOLDER}/{name}")
    except FileNotFoundError:
        return ""
    except IsADirectoryError:
        raise own_files.in_the_way(root / FOLDER / name) from None
    except GaaiError as error:
        raise Drift(f"changed: {error.message}", file=error.file, line=error.line) from None


def _read_json(root: Path, name: str) -> dict[str, Any]:
    file = f"{FOLDER}/{name}.json"
    text = _read(root, f"{name}.json") or '{"version": 1, "steps": {}}'
    return read_versioned(text, file, VERSION, lambda why, line: Drift(f"changed: {why}").at(file, line))


class _Pictures:
    """The files of ID/ that are gaai's, and those that are to be."""

    def __init__(self, record: Path) -> None:
        self._folder = record.with_suffix("")
        self.old, self.new = own_files.own_pictures(record), dict[Path, bytes]()

    def stored(self, view: View, stem: str) -> dict[str, Any]:
        """A view as ID.json has it."""
        if isinstance(data := view.data, Picture):
            path = self._add(re.sub(r"[^\w-]", "_", stem), data.format, base64.b64decode(data.content))
            details = {"plot": list(data.plot or ()), "style": list(data.style or ()), "css": data.css}
            data = {"alt": data.alt, "file": path.name} | {key: each for key, each in details.items() if each}
        return {"kind": view.kind, "lines": list(view.span), "data": data}

    def _add(self, stem: str, ending: str, content: bytes) -> Path:
        """A picture takes the first name that is not the name of someone else's file."""
        if self._folder.is_file():
            raise own_files.in_the_way(self._folder)
        for number in itertools.count(1):
            path = self._folder / (f"{stem}-{number}.{ending}" if number > 1 else f"{stem}.{ending}")
            is_same = path.is_file() and path.read_bytes() == content
            if path not in self.new and (path in self.old or is_same or not path.exists()):
                break
        self.new[path] = content
        return path


def _load_view(folder: Path, stored: dict[str, Any]) -> View:
    (first, end), data = map(int, stored["lines"]), stored["data"]
    if stored["kind"] == "picture":
        if not (found := own_files.PICTURE.fullmatch(data["file"])):
            raise ValueError(f"{data['file']} can't be a picture's name")
        content = (folder / found[0]).read_bytes() if (folder / found[0]).is_file() else b""
        if found[1] == "svg":
            content = content.replace(b"\r\n", b"\n")
        plot, style = (tuple(data.get(key, ())) or None for key in ("plot", "style"))
        encoded = base64.b64encode(content).decode()
        data = Picture(data["alt"], found[1], encoded, plot, style, str(data.get("css", "")))
    return View(str(stored["kind"]), data, (first, end))


def _remove_pictures(pictures: set[Path]) -> set[Path]:
    for path in pictures:
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()  # once it is empty
    return pictures
