"""Comparing with what an earlier release accepted, which knew less of an output."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gaai.engine.checking.differences import value_lines
from gaai.engine.checking.masking import RANDOM_NAME, rewritten_output
from gaai.engine.results import Output
from gaai.runtime.events import Picture
from gaai.runtime.outputs.charts import KIND, PLOTLY, as_chart
from gaai.runtime.outputs.plots import DETAIL

# That release's masks, each with a sign that it was applied.
_MASKS = (
    (re.compile(r"(?<= at )0x[0-9a-fA-F]{6,}"), "0x…", " at 0x…"),
    (RANDOM_NAME, "…", "/tmp/…"),
    (re.compile(r"<cell-[\w-]+>"), "<cell>", "<cell>"),
)
_PLOTLY_CALL = re.compile(r'Plotly\.newPlot\(\s*"[\w-]+",\s*(?=\[)')


def without_new_details(output: Output, accepted: Output) -> Output:
    """An output without the details of its plots' styles, if those were accepted without any."""
    lines = [line for view in accepted.views for line in getattr(view.data, "style", None) or ()]
    if not lines or any(line.startswith(DETAIL) for line in lines):
        return output

    def older(picture: Picture) -> Picture:
        style = picture.style and tuple(line for line in picture.style if not line.startswith(DETAIL))
        return replace(picture, style=style)

    return _with_pictures(output, older)


def as_earlier_release(output: Output, accepted: Output) -> Output:
    """An output as that release stored it: no plot styles, and its old masks where `accepted` has them."""
    stored = repr(accepted)
    masks = [(pattern, shown) for pattern, shown, sign in _MASKS if sign in stored]

    def mask(text: str) -> str:
        for pattern, shown in masks:  # printed text kept its addresses, and those are still compared
            text = pattern.sub(lambda found: found[0] if found[0] in stored else shown, text)  # noqa: B023
        return text

    return _with_pictures(rewritten_output(output, mask), lambda each: replace(each, style=None, css=""))


def has_data_of_html(output: Output, accepted: Output) -> bool:
    """The first release stored a chart as its library's HTML. Whether those charts still have that data."""

    def data_of(chart: dict[str, Any]) -> list[str]:
        return list(value_lines("", [chart["spec"].get(key) for key in ("data", "datasets")], []))

    now = [data_of(view.data) for view in output.views if view.kind == KIND]
    for html in (view.data for view in accepted.views if view.kind == "text.html"):
        call = _PLOTLY_CALL.search(html)
        traces = json.JSONDecoder().raw_decode(html, call.end())[0] if call else None
        chart = as_chart({PLOTLY: {"data": traces}} if call else {"text/html": html})
        if chart and now and data_of(chart) not in now:
            return False
    return True


def _with_pictures(output: Output, change: Callable[[Picture], Picture]) -> Output:
    views = [
        replace(view, data=change(view.data)) if isinstance(view.data, Picture) else view
        for view in output.views
    ]
    return replace(output, views=views)
