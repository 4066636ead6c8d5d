"""Describing a kernel's plot in a way that its fonts and its random ids don't change."""

import re
from dataclasses import replace
from typing import Any

from gaai.runtime.events import Picture
from gaai.runtime.outputs.forms import READY, form_of
from gaai.runtime.outputs.plots import digest

_DRAWING = "\n%gaai-drawing\n"  # what setup.R puts between a plot's title and its PDF operators
_ID = re.compile(r"""(?:\sid=["']|#)([^"')\s]+)""")


def described(content: dict[str, Any]) -> dict[str, Any]:
    """The content of a message. If it is a plot of R's or an SVG, that is compared by its description."""
    data = content.get("data") or {}
    title, is_drawing, drawing = str(data.get("text/plain")).partition(_DRAWING)
    if is_drawing:
        texts = re.findall(r"(?m)\((.*)\) Tj$", drawing)
    elif svg := data.get("image/svg+xml"):
        drawing = re.sub(r"(?s)<!--.*?-->|<metadata\b.*?</metadata>", "", svg)
        names = re.findall(r"""\sid=["']([^"']+)""", drawing)
        ids = {name: f"#{number}" for number, name in enumerate(names)}
        drawing = _ID.sub(lambda found: ids.get(found[1], found[0]), drawing)
        texts = re.findall(r">([^<]+)</(?:text|tspan)>", drawing)
    else:
        return content
    alt = {"alt": title.replace("plot without title", "A plot")} if is_drawing else {}
    form = form_of(data, alt | (content.get("metadata") or {}))
    if not isinstance(form.data, Picture):
        return content
    plot = (*(f"text {text}" for text in texts), f"drawing {digest(drawing)}")
    return content | {"data": {READY: form._replace(data=replace(form.data, plot=plot))}}
