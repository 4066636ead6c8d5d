"""Every passing prompt's checks against every answer, laid out for views/heatmap.html."""

from collections.abc import Mapping, Sequence
from typing import Any

from gaai import view
from gaai.ga.gate import Gate
from gaai.ga.studies.gate_study.asked import Asked, AskedCorpus
from gaai.ga.studies.gate_study.evidence import spans


def show_heatmap(sitting: AskedCorpus, readings: Mapping[str, Gate]) -> None:
    """Show one map for each reading. The answers are stored once, and a cell points into its own."""
    pool = sitting.pool
    answers = [
        {"number": each.entry.number, "prompt": each.entry.prompt, "text": each.answer} for each in pool
    ]
    maps: list[dict[str, Any]] = [
        {"name": name, "rows": [_row(asked, pool, gate) for asked in sitting.passing(gate)]}
        for name, gate in readings.items()
    ]
    lines = [f"columns: the answers to {' '.join(str(each.entry.number) for each in pool)}"]
    lines += ["o its own answer, x another that passes, . one that fails"]
    for each in maps:
        lines += ["", each["name"], *(f"{row['number']:>3} {row['signs']}" for row in each["rows"])]
    view("heatmap", {"answers": answers, "maps": maps}, text="\n".join(lines))


def _row(asked: Asked, pool: Sequence[Asked], gate: Gate) -> dict[str, Any]:
    """A cell's note is its matched spans ("3-9 12-13") if it passes, and otherwise why it fails."""
    signs, notes = "", []
    for other in pool:
        verdict = gate.read(asked.entry, other.answer)
        if verdict.passed:
            signs += "o" if other.answer == asked.answer else "x"
            matched = spans(gate.matches(asked.entry, other.answer))
            notes.append(" ".join(f"{start}-{end}" for start, end in matched))
        else:
            signs += "."
            notes.append(str(verdict))
    # Most of a row fails for one reason, so each distinct note is stored once.
    distinct = list(dict.fromkeys(notes))
    return {
        "number": asked.entry.number,
        "prompt": asked.entry.prompt,
        "signs": signs,
        "notes": distinct,
        "cells": " ".join(str(distinct.index(note)) for note in notes),
    }
