"""Every passing prompt's checks against every answer, laid out for views/heatmap.html."""

from collections.abc import Mapping, Sequence
from typing import Any

from gaai import view
from gaai.ga.gate import CorpusEntry, Gate
from gaai.ga.gate.checks import Contains, ContainsAny, MinLength, NotContains
from gaai.ga.studies.gate_study.asked import Asked, AskedCorpus

_DEMANDS = {Contains: "all of", ContainsAny: "one of", NotContains: "none of"}


def show_heatmap(sitting: AskedCorpus, readings: Mapping[str, Gate]) -> None:
    """Show one map for each reading. The answers are stored once, and a cell points into its own.

    All maps have the same rows, so that they can be compared. A row counts where its own answer passes.
    """
    pool = sitting.pool
    answers = [
        {"number": each.entry.number, "prompt": each.entry.prompt, "text": each.answer} for each in pool
    ]
    rows = [each for each in sitting.answered if any(each.read(gate).passed for gate in readings.values())]
    maps: list[dict[str, Any]] = [
        {"name": name, "rows": [_row(asked, pool, gate) for asked in rows]} for name, gate in readings.items()
    ]
    lines = [f"columns: the answers to {' '.join(str(each.entry.number) for each in pool)}"]
    lines += ["o its own answer, x another that passes, . one that fails"]
    for each in maps:
        counted = (row for row in each["rows"] if "o" in row["signs"])
        lines += ["", each["name"], *(f"{row['number']:>3} {row['signs']}" for row in counted)]
    checks = [_checks(asked.entry) for asked in rows]
    view("heatmap", {"answers": answers, "checks": checks, "maps": maps}, text="\n".join(lines))


def _checks(entry: CorpusEntry) -> str:
    """The checks that are this prompt's own, in words."""
    words = []
    for check in entry.checks:
        if isinstance(check, MinLength):
            words.append(f"at least {check.least} characters")
        elif isinstance(check, Contains | ContainsAny | NotContains):
            words.append(" ".join([_DEMANDS[type(check)], ", ".join(f'"{each}"' for each in check.strings)]))
    return "; ".join(words)


def _row(asked: Asked, pool: Sequence[Asked], gate: Gate) -> dict[str, Any]:
    """A failing cell's note says why. A passing one's lists each match: start, end, string and word."""
    signs = ""
    notes: list[object] = []
    for other in pool:
        verdict = gate.read(asked.entry, other.answer)
        if verdict.passed:
            signs += "o" if other.answer == asked.answer else "x"
            matches = gate.matches(asked.entry, other.answer)
            notes.append([[match.start, match.end, match.string, match.text] for match in matches])
        else:
            signs += "."
            notes.append(str(verdict))
    # Most of a row fails for one reason, so each distinct note is stored once.
    distinct = [note for index, note in enumerate(notes) if notes.index(note) == index]
    return {
        "number": asked.entry.number,
        "prompt": asked.entry.prompt,
        "signs": signs,
        "notes": distinct,
        "cells": " ".join(str(distinct.index(note)) for note in notes),
    }
