"""The report for a terminal."""

import unicodedata
from collections.abc import Iterator, Sequence

from gaai.errors import printable
from gaai.ga.gate.audit import Accepted, Audit, Finding, Standing
from gaai.ga.gate.reports import words

_PROMPT_WIDTH = 46
_LINE_WIDTH = 240


def as_text(audit: Audit) -> str:
    """A table of all prompts, then what each lets through, and last the totals, where the eye lands."""
    header = ["#", "prompt", "other answers", "mutants", "verdict"]
    rows = [_row(finding, len(audit.authors) - 1) for finding in audit.findings]
    kinds = [[kind, f"{caught} of {made}"] for kind, (caught, made) in audit.kinds.items()]
    parts = [
        [_plain(f"Audit of {audit.corpus.name}"), words.method(audit)],
        ["Wrong answers accepted, weakest prompts first", *_table([header, *rows])],
        *(
            list(_details(finding))
            for finding in audit.findings
            if finding.wrong_accepted or words.notes(finding)
        ),
        _table([["mutant", "caught"], *kinds]) if kinds else [],
        [_plain(line) for line in words.summary(audit)],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _row(finding: Finding, others: int) -> list[str]:
    counts = ["", ""]
    if finding.outcome is Standing.PASS:
        survived, made = finding.survivors.total(), finding.mutants.total()
        counts = [f"{finding.others.bit_count()} of {others}", f"{survived} of {made}"]
    prompt = _cut(finding.entry.prompt, _PROMPT_WIDTH)
    return [str(finding.entry.number), prompt, *counts, _cut(words.verdict(finding), _LINE_WIDTH)]


def _details(finding: Finding) -> Iterator[str]:
    entry = finding.entry
    yield f"#{entry.number} {_cut(entry.prompt, _LINE_WIDTH)} (line {entry.line})"
    yield from (f"  {_plain(note)}" for note in words.notes(finding))
    yield from _examples(finding, finding.other_examples, finding.others.bit_count(), "other answers")
    yield from _examples(finding, finding.survivor_examples, finding.survivors.total(), "mutants")


def _examples(finding: Finding, examples: list[Accepted], count: int, name: str) -> Iterator[str]:
    for accepted in examples:
        yield "  " + _cut(
            f"accepts {words.source(accepted)} {words.through(accepted, finding.entry)}", _LINE_WIDTH
        )
    if count > len(examples):
        yield f"  {name} not shown: {count - len(examples)}"


def _table(rows: Sequence[list[str]]) -> list[str]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    padded = (
        (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)) for row in rows
    )
    return ["  ".join(cells).rstrip() for cells in padded]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _cut(text: str, width: int) -> str:
    text = _plain(text[: 2 * width])
    return text if len(text) <= width else text[: width - 1] + "…"


def _plain(text: str) -> str:
    """One line, with nothing that a terminal obeys."""
    return printable(text.replace("\n", " ").replace("\t", " "))
