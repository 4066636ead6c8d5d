"""Standing in for the browser that ipywidgets talks to: capturing output, and keeping displays current."""

import importlib.util
import io
import json
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from types import ModuleType, SimpleNamespace
from typing import Any

from gaai.runtime.events import Form
from gaai.runtime.libraries import AfterImport
from gaai.runtime.outputs import forms, receiver
from gaai.runtime.outputs.chart_libraries import raise_again
from gaai.runtime.outputs.plots import show_open_figures
from gaai.runtime.outputs.widgets import REFERENCE, State, widget_form, widget_reference
from gaai.runtime.session import count_rich_output, current

_shown: dict[int, tuple[str, Form | None]] = {}  # by segment: a model's id, and how it was last drawn


def adapt_widgets(*, in_ipython: bool) -> None:
    """Show widgets, and adapt ipywidgets if the lesson imports it."""
    forms.SPECIAL.append(widget_reference)
    AfterImport("ipywidgets", _adapt)
    if in_ipython:
        AfterImport("tqdm.autonotebook", _adapt_tqdm)


def _adapt(ipywidgets: ModuleType) -> None:
    current.after_step.append(_redraw)
    ipywidgets.Output.__enter__ = lambda widget: _capture_of(widget).begin()
    ipywidgets.Output.__exit__ = lambda widget, *_: _capture_of(widget).end()
    # It would print the error of a callback, and go on.
    shell = SimpleNamespace(showtraceback=raise_again)
    for module in (ipywidgets.widgets.interaction, ipywidgets.widgets.widget):
        module.get_ipython = lambda: shell
    ipywidgets.widgets.interaction.show_inline_matplotlib_plots = _show_inline_figures


def _show_inline_figures() -> None:
    if not current.has_live_figures:
        show_open_figures()


def _adapt_tqdm(module: ModuleType) -> None:
    """It takes a widget only if it finds Jupyter's own kernel."""
    if importlib.util.find_spec("ipywidgets"):
        notebook = importlib.import_module("tqdm.notebook")
        vars(module).update(tqdm=notebook.tqdm, trange=notebook.trange)


def _state_of(model_id: str) -> State | None:
    widget = sys.modules["ipywidgets"].widget_serialization["from_json"](f"IPY_MODEL_{model_id}", None)
    if isinstance(widget, str):
        return None
    if hasattr(widget, "to_plotly_json"):  # it sends its changes as messages, and not as state
        figure = json.loads(widget.to_json())
        return {"_widget_data": figure["data"], "_widget_layout": figure["layout"]}
    with suppress(AttributeError, ReferenceError):  # what an open bar of tqdm last drew depends on the clock
        widget.pbar.refresh()
    return dict(widget.get_state())


def _redraw() -> None:
    """As in a saved notebook, a widget shows its last state, whichever cell has changed it."""
    updates = current.redraws.updates
    for segment, form in ({view.span[0]: view for view in current.views} | updates).items():
        _shown.pop(segment, None)
        if form.kind == REFERENCE:
            _shown[segment] = form.data, None
    for segment, (model_id, drawn) in _shown.items():
        if (now := widget_form(model_id, _state_of)) != drawn:
            _shown[segment], updates[segment] = (model_id, now), now


def _capture_of(widget: Any) -> "_Capture":
    capture: _Capture = vars(widget).setdefault("gaai_capture", _Capture(widget))
    return capture


class _Capture(io.TextIOBase):
    """Puts what is printed and displayed into a widget's `outputs`."""

    encoding = "utf-8"

    def __init__(self, widget: Any) -> None:
        self._widget, self._is_waiting = widget, False
        self._printed: list[str] = []
        self._blocks: list[ExitStack] = []

    def begin(self) -> None:
        current.redraws.is_new = True
        self._blocks.append(block := ExitStack())
        block.enter_context(redirect_stdout(self))
        block.enter_context(redirect_stderr(self))
        receiver.diversions.append(self)
        block.callback(receiver.diversions.pop)

    def end(self) -> None:
        self._add_printed()
        self._blocks.pop().close()

    def write(self, text: str) -> int:
        count_rich_output(text)
        self._printed.append(text)
        return len(text)

    def show(self, form: Form) -> None:
        self._add_printed()
        self._add({"output_type": "display_data", "data": {forms.READY: form}})

    def clear(self, *, wait: bool) -> None:
        self._add_printed()
        self._is_waiting = wait
        if not wait:
            self._widget.outputs = ()

    def _add_printed(self) -> None:
        if text := "".join(self._printed):
            self._printed = []
            self._add({"output_type": "stream", "name": "stdout", "text": text})

    def _add(self, output: dict[str, Any]) -> None:
        kept = [] if self._is_waiting else list(self._widget.outputs)
        if kept and "text" in output and "text" in kept[-1]:
            output["text"] = kept.pop()["text"] + output["text"]
        self._widget.outputs, self._is_waiting = (*kept, output), False
