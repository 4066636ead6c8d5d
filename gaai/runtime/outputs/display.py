"""Showing any value in the richest form that it offers, by Jupyter's protocol and without IPython."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gaai.runtime.libraries import AfterImport
from gaai.runtime.outputs import plots
from gaai.runtime.outputs.chart_libraries import adapt_chart_libraries
from gaai.runtime.outputs.forms import DRAWN
from gaai.runtime.outputs.receiver import clear, publish
from gaai.runtime.outputs.widget_library import adapt_widgets
from gaai.runtime.session import current

_METHODS = {
    kind: f"_repr_{kind.partition('/')[2].removesuffix('+xml')}_"
    for kind in (*DRAWN, "application/json", "application/javascript", "application/pdf")
}


@dataclass(frozen=True)
class DisplayHandle:
    """What `display` returns for a display that can be updated."""

    display_id: str

    def display(self, value: object, **options: Any) -> None:
        """Show a value, here and in the displays that have this id."""
        display(value, display_id=self.display_id, **options)

    def update(self, value: object, **options: Any) -> None:
        """Show a value in the displays that have this id."""
        self.display(value, update=True, **options)

    def _ipython_display_(self) -> None:
        """As a cell's last value, it shows nothing."""


def display(*values: Any, display_id: str | bool | None = None, **options: Any) -> DisplayHandle | None:
    """Show values as a notebook would: a data frame as a table, and HTML, Markdown, LaTeX, images and plots.

    display(frame.describe())
    """
    name = os.urandom(16).hex() if display_id is True else display_id or None
    transient = {"display_id": name} if name else options.get("transient")
    if options.get("clear"):
        clear_output(wait=True)
    if name and not values:
        publish({}, transient=transient)
    for value in values:
        data, metadata = (value, {}) if options.get("raw") else _forms(value)
        current.redraws.is_new |= bool(name or options.get("raw"))
        if list(data) == ["text/plain"] and hasattr(type(value), "_ipython_display_"):
            current.redraws.is_new = True
            value._ipython_display_()
        else:
            metadata |= options.get("metadata") or {}
            publish(data, metadata, transient=transient, update=bool(options.get("update")))
    return DisplayHandle(name) if name else None


def clear_output(wait: bool = False) -> None:
    """IPython's own only rubs out a line where no IPython runs."""
    current.redraws.is_new = True
    clear(wait=wait)


def _forms(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    if plots.is_figure(value):
        return plots.figure_bundle(value), {}
    bundle, metadata = {}, {}
    kind = type(value)  # ask the type: a class has its instances' methods, and a mock has any
    if hasattr(kind, "_repr_mimebundle_"):
        forms = _with_metadata(value._repr_mimebundle_(include=None, exclude=None))
        bundle, metadata = (dict(each or {}) for each in forms)
    for media_type, method in _METHODS.items():
        if not bundle.get(media_type) and hasattr(kind, method):
            with suppress(NotImplementedError):  # the protocol's other way to offer no such form
                form, more = _with_metadata(getattr(value, method)())
                if form is not None:
                    bundle[media_type], metadata[media_type] = form, more
        if bundle.get(media_type):
            break
    return {"text/plain": repr(value)} | bundle, metadata


def _with_metadata(form: Any) -> tuple[Any, Any]:
    return form if isinstance(form, tuple) else (form, None)


def adapt_libraries(*, in_ipython: bool) -> None:
    """Send what plots, charts, widgets and IPython's `display` show to the page, if the lesson uses them."""
    plots.adapt_matplotlib()
    adapt_chart_libraries()
    adapt_widgets(in_ipython=in_ipython)
    if not in_ipython:
        own = {"display": display, "clear_output": clear_output, "publish_display_data": publish}
        AfterImport("IPython.core.display_functions", lambda module: vars(module).update(own))
