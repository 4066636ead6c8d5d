"""Telling gaai's files in expected/ from other people's, also after a merge conflict or other damage."""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from gaai.engine.source.cells import code_of
from gaai.errors import Mistake
from gaai.files import decode

PICTURE = re.compile(r"[^/\\]+-\d+\.(svg|png|jpeg|gif|webp)")
_CELL = r"cell-[0-9a-f]{6}(?:-\d+)?"
_STEP_KEYS = {"varies", "code", "figures", "views", "replays", "prompts"}
_NOTE = re.compile(r'"([\w.-]+)":\s*\{\s*"varies":\s*true(?:,\s*"code":\s*"(\w+)")?')
_CONFLICT = re.compile(r"(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}\n(.*?)^>{7}[^\n]*\n?")


def is_own(file: Path, steps: Collection[str] = ()) -> bool:
    """Whether gaai wrote this ID.txt or ID.json, by what it holds. `steps` are those of its lesson."""
    if not file.is_file():
        return False
    if file.suffix == ".json":
        return any(map(_is_record, _sides(file)))
    found = _titles(file)
    if is_own(file.with_suffix(".json")):
        return bool(found) or _is_blank(file)
    return any(name in steps or re.fullmatch(_CELL, name) for name in found)


def make_way(transcript: Path, record: Path, steps: Collection[str]) -> list[Path]:
    """Refuse to replace another's files with a lesson's two, and return the copies that were put aside.

    Where one of the two is gaai's, the other may be damaged or may be someone's work, so a copy is kept.
    """
    own = [file for file in (transcript, record) if is_own(file, steps)]
    copies = []
    for file in (transcript, record):
        if file in own or not file.exists() or (file.is_file() and _is_blank(file)):
            continue
        if not (own and file.is_file()):
            raise in_the_way(file)
        names = (file.with_name(f"{file.name}.kept-{number}") for number in count(1))
        copies.append(next(name for name in names if not name.exists()))
        copies[-1].write_bytes(file.read_bytes())
    return copies


def in_the_way(file: Path) -> Mistake:
    """The problem of another's file where gaai must write."""
    mend = f"move it out of {file.parent.name}/, or give the lesson another id"
    name = f"{file.parent.name}/{file.name}"
    return Mistake("gaai did not write this, and so won't replace it", file=name, mend=mend)


def own_pictures(record: Path) -> set[Path]:
    """The pictures that ID.json names, and those that are named after a cell's code."""
    named = {name for text in _sides(record) for name in re.findall(r'"file":\s*"([^"]+)"', text)}
    return {
        path
        for path in record.with_suffix("").glob("*")
        if PICTURE.fullmatch(path.name)
        and (path.name in named or re.fullmatch(rf"{_CELL}-\d+", path.stem))
        and path.is_file()
    }


def notes_on_varying(record: Path, steps: Collection[str], orphans: Iterable[Path]) -> set[tuple[str, str]]:
    """Each step that a damaged ID.json notes as varying, with the digest of its code if that is known.

    A lesson without that file was renamed if it has most of an orphan's steps, and takes its notes.
    """
    records = [record]
    for orphan in () if record.exists() else orphans:
        before = _titles(orphan.with_suffix(".txt"))
        if orphan.suffix == ".json" and before and 2 * len(before.intersection(steps)) >= len(before):
            records.append(orphan)
    text = "".join(side for each in records for side in _sides(each))
    return {(name, code or code_of(name) or "") for name, code in _NOTE.findall(text)}


def _sides(file: Path) -> list[str]:
    """A file's text as each side of a merge had it, as far as it can be read."""
    try:
        data = file.read_bytes()
    except OSError:
        return [""]
    try:
        text = decode(data, file.name)
    except Mistake:
        text = data.decode(errors="replace")
    return list(dict.fromkeys(_CONFLICT.sub(side, text) for side in (r"\1", r"\2")))


def _titles(transcript: Path) -> set[str]:
    """The names of the steps in what may be a transcript."""
    return {name for text in _sides(transcript) for name in re.findall(r"(?m)^== ([\w.-]+) *$", text)}


def _is_record(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case {"version": 1, "steps": dict(steps), **others} if others.keys() <= {"revision", "runner"}:
                return all(isinstance(each, dict) and each.keys() <= _STEP_KEYS for each in steps.values())
        return False
    return bool(re.search(r'"version": 1,\s*("revision": \d+,\s*)?"steps": \{', text))


def _is_blank(file: Path) -> bool:
    return not file.read_bytes().strip(b"\0 \r\n")
