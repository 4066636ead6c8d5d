"""The files that a promptfoo suite is spread over: YAML, JSON, JSON Lines, CSV and text."""

import glob
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaai.documents import MAX_CHARACTERS, MAX_DEPTH, MAX_VALUES, Items, Table, parse
from gaai.errors import Mistake
from gaai.files import decode
from gaai.ga.gate.inputs import DELIMITERS, MAX_CORPUS_MB, csv_rows, read_limited
from gaai.ga.gate.promptfoo.names import TYPES
from gaai.ga.gate.promptfoo.values import scalar

DATA = (".yaml", ".yml", ".json", ".jsonl", ".csv")
PREFIX = "file://"

_EXPECTED = re.compile(r"((?:not-)?)([a-z0-9-]+)(?:\([0-9.]+\))?(?::(.*))?", re.DOTALL)
_SHORTHANDS = {"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}


@dataclass
class Sources:
    """Reads each file once, from the folder of the suite, within one limit for them all."""

    folder: Path
    size: int = 0
    texts: dict[Path, str] = field(default_factory=dict)
    parsed: dict[Path, Any] = field(default_factory=dict)

    def find(self, reference: str) -> list[Path]:
        """The files that a path or a glob names."""
        pattern = reference.removeprefix(PREFIX)
        names = sorted(glob.glob(pattern, root_dir=self.folder, recursive=True)) or [pattern]
        if not (paths := [path for name in names if os.path.isfile(path := self.folder / name)]):
            raise ValueError(f'there is no file "{pattern}" beside the corpus')
        return paths

    def text(self, path: Path) -> str:
        """A file's text."""
        if path not in self.texts:
            data = read_limited(path, MAX_CORPUS_MB)
            self.size += len(data)
            if self.size > MAX_CORPUS_MB * 1_000_000:
                message = f"the suite's files are together larger than the limit of {MAX_CORPUS_MB} MB"
                raise Mistake(message, file=path, mend="split the suite")
            self.texts[path] = decode(data, str(path))
        return self.texts[path]

    def data(self, path: Path) -> Any:
        """A file's data, with lines."""
        if path not in self.parsed:
            self.parsed[path] = parse_data(self.text(path), path)
        return self.parsed[path]


def parse_data(text: str, path: Path) -> Any:
    """Parse a file by its ending."""
    name, suffix = str(path), path.suffix.lower()
    if suffix == ".csv":
        return _csv_tests(text, name)
    if suffix == ".jsonl":
        text = "[" + "\n".join(f"{line}," if line.strip() else "" for line in text.split("\n")) + "]"
    root = parse(text, name, scalar, merge=True)
    return _References(root, name).followed(root, 1, 0) if "$ref" in text else root


@dataclass
class _References:
    """Replaces each {$ref: "#/a/b"} by what it points to in the same file, within the limits of a file."""

    root: Any
    name: str
    values: int = 0
    characters: int = 0

    def followed(self, value: Any, line: int, depth: int) -> Any:
        self.values += 1
        self.characters += len(value) if isinstance(value, str) else 0
        if depth > MAX_DEPTH or self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            raise Mistake("$ref leads in a circle, or past the limits of size", file=self.name, line=line)
        if isinstance(value, Items):
            value[:] = [self.followed(item, value.line, depth + 1) for item in value]
        elif isinstance(value, Table):
            if isinstance(pointer := value.get("$ref"), str) and pointer.startswith("#/"):
                return self.followed(self.target(pointer, value), value.line, depth + 1)
            value.update({key: self.followed(item, value.line, depth + 1) for key, item in value.items()})
        return value

    def target(self, pointer: str, reference: Table) -> Any:
        value = self.root
        try:
            for key in pointer.split("/")[1:]:
                value = value[int(key) if isinstance(value, list) else key]
        except (LookupError, TypeError, ValueError):
            raise reference.mistake(f'"{pointer}" leads nowhere', "$ref", "check its spelling") from None
        return value


def _csv_tests(text: str, name: str) -> Items:
    """A row is a test: its __expected columns are assertions, and its plain ones are variables."""
    # promptfoo takes the delimiter from a variable. The one beside a special column is it, or else a comma.
    beside = re.search(
        rf'([{DELIMITERS}]) *"?__[a-z]|^"?__\w+"? *([{DELIMITERS}])', text.lstrip().partition("\n")[0]
    )
    delimiter = beside[1] or beside[2] if beside else ","
    rows = csv_rows(text, name, delimiter)
    header = [cell.strip() for cell in next(rows, (1, []))[1]]
    tests = Items(name, 1)
    for line, row in rows:
        if len(row) != len(header):
            message = f"this row has {len(row)} cells, and the header {len(header)}"
            raise Mistake(
                message, file=name, line=line, mend=f"put quotes around a cell that holds {delimiter!r}"
            )
        cells = dict(zip(header, row, strict=True))
        assertions = Items(name, line)
        for key, cell in cells.items():
            if key.startswith("__expected") and cell.strip():
                assertions.add(Table(name, line, expected(cell.strip())), line)
        test = {
            "description": cells.get("__description"),
            "vars": Table(name, line, {key: cell for key, cell in cells.items() if not key.startswith("__")}),
            "options": Table(name, line, {key: cells.get(f"__{key}") for key in ("prefix", "suffix")}),
            "threshold": scalar(cells.get("__threshold", "").strip()),
            "assert": assertions,
        }
        tests.add(Table(name, line, test), line)
    return tests


def expected(cell: str) -> dict[str, Any]:
    """The assertion in a cell of an __expected column."""
    if cell.startswith(PREFIX) and re.search(r"\.(?:py|[cm]?[jt]s)(?::|$)", cell):
        return {"type": "python" if ".py" in cell else "javascript"}
    if found := _EXPECTED.fullmatch(cell):
        negation, kind, value = found.groups()
        if kind in TYPES or (kind in _SHORTHANDS and value is not None):
            return {"type": negation + _SHORTHANDS.get(kind, kind), "value": (value or "").strip()}
    return {"type": "equals", "value": cell}
