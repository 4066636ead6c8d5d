"""Comparing with what an earlier release accepted, which knew less of an output."""

import re
from dataclasses import replace

from gaai.engine.checking.masking import RANDOM_NAME, rewritten
from gaai.engine.results import Output
from gaai.runtime.events import Picture
from gaai.runtime.outputs.plots import DETAIL

_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,}")
_CELL = re.compile(r"<cell-[\w-]+>")


def without_new_details(output: Output, accepted: Output) -> Output:
    """An output without the details of its plots' styles, if those were accepted without any."""
    lines = [line for view in accepted.views for line in getattr(view.data, "style", None) or ()]
    if not lines or any(line.startswith(DETAIL) for line in lines):
        return output
    views = list(output.views)
    for number, view in enumerate(views):
        if style := getattr(view.data, "style", None):
            older = tuple(line for line in style if not line.startswith(DETAIL))
            views[number] = replace(view, data=replace(view.data, style=older))
    return replace(output, views=views)


def as_earlier_release(output: Output, accepted: Output) -> Output:
    """An output as that release stored it: no plot styles, and its old masks where `accepted` has them."""
    stored = repr(accepted)
    masks = [
        (pattern, shown)
        for pattern, shown, sign in (
            (_ADDRESS, "0x…", " at 0x…"),
            (RANDOM_NAME, "…", "/tmp/…"),
            (_CELL, "<cell>", "<cell>"),
        )
        if sign in stored
    ]

    def mask(text: str) -> str:
        for pattern, shown in masks:  # printed text kept its addresses, and those are still compared
            text = pattern.sub(lambda found: found[0] if found[0] in stored else shown, text)  # noqa: B023
        return text

    views = [
        replace(view, data=replace(data, style=None, css="") if isinstance(data, Picture) else data)
        for view in output.views
        for data in [rewritten(view.data, mask, keys=True)]
    ]
    return replace(
        output, text=mask(output.text), figures=rewritten(output.figures, mask, keys=True), views=views
    )
