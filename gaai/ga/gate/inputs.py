"""Reading the files of an audit, within a limit of size."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from gaai.errors import Mistake

MAX_CORPUS_MB = 16
MAX_ANSWERS_MB = 64
MAX_PROMPTS = 20_000
DELIMITERS = ",;\t|"


def read_limited(path: Path, megabytes: int) -> bytes:
    """Read a file or a pipe, but never more than the limit."""
    limit = megabytes * 1_000_000
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise Mistake(f"cannot be read: {reason}", file=path, mend="check the path") from None
    if len(data) > limit:
        raise Mistake(f"larger than the limit of {megabytes} MB", file=path, mend="split the file")
    return data


def too_many_prompts(name: str, line: int) -> Mistake:
    """The refusal of a corpus that is past the limit."""
    return Mistake(f"more than {MAX_PROMPTS:,} prompts", file=name, line=line, mend="split the corpus")


def is_json(name: str) -> bool:
    """Tell whether what is pasted into this file must be JSON, and not just YAML."""
    return name.lower().endswith((".json", ".jsonl"))


def quoted(text: str) -> str:
    """A string that YAML and JSON read alike, on one line."""
    inside = (
        each if each.isprintable() or each > "\uffff" else f"\\u{ord(each):04x}"
        for each in json.dumps(text, ensure_ascii=False)
    )
    return "".join(inside)


def csv_rows(text: str, name: str, delimiter: str = ",") -> Iterator[tuple[int, list[str]]]:
    """Yield each row that isn't blank, with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        mend = 'close each quoted cell, and write a quote inside it as ""'
        raise Mistake(f"this row is not CSV: {error}", file=name, line=line, mend=mend) from None
