"""A widget's saved state as displays: its controls, and between them what its Output widgets hold.

Those stay displays of their own, so that a plot or a chart in a widget is stored and compared like any other.
"""

import base64
import html
import itertools
import json
import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from gaai.runtime.events import GROUP, Form
from gaai.runtime.outputs.charts import PLOTLY
from gaai.runtime.outputs.forms import DRAWN, UNSHOWN, form_of
from gaai.runtime.plain import to_json

KIND, MEDIA_TYPE = "interactive.widget", "application/vnd.jupyter.widget-view+json"
REFERENCE = "interactive.reference"  # to a model, whose state may still change
State = Mapping[str, Any]
Control = dict[str, Any]
# The template's controls, each with the end of the names of the views that it draws.
_CONTROLS = {
    "slider": "Slider",
    "progress": "Progress",
    "checkbox": "Checkbox|Valid",
    "button": "Button|FileUpload|Play",
    "buttons": "ToggleButtons",
    "radio": "RadioButtons",
    "dropdown": "Dropdown",
    "list": "Select|SelectMultiple",
    "html": "HTML|HTMLMath",
    "label": "Label",
    "textarea": "Textarea",
    "text": "Text|Password|Combobox|Picker|Datetime|Time|Input",
}
_TQDM_TIMES = re.compile(r"\s\[[\d:]+(?:&lt;[\d:?]+)?,\s+[^,\]]*/[^,\]]*(?:,\s([^\]]*))?\]")


def widget_form(model_id: str, state_of: Callable[[str], State | None]) -> Form:
    """`state_of` gives a model's state by its id, or None if it is closed."""
    if not (parts := _parts(model_id, state_of)):
        return Form("", is_new=True)
    forms: list[Form] = []
    for is_form, run in itertools.groupby([*parts, {"control": "note"}], lambda part: isinstance(part, Form)):
        group: list[Any] = list(run)
        forms += group if is_form else [Form("\n".join(_lines(group)), KIND, to_json(group, "the widget"))]
    return Form("".join(form.printed for form in forms), GROUP, forms, is_new=True)


def add_saved_state(output: State, notebook_metadata: State) -> None:
    """Give a widget among a notebook's stored outputs the models that it needs, for a frozen lesson."""
    saved = notebook_metadata.get("widgets", {}).get("application/vnd.jupyter.widget-state+json", {})
    view, models = output.get("data", {}).get(MEDIA_TYPE, {}), saved.get("state", {})
    wanted, needed = [view.get("model_id")], {}
    while wanted:
        if (name := wanted.pop()) in models and name not in needed:
            needed[name] = models[name]
            wanted += re.findall(r'(?:IPY_MODEL_|"model_id": ")([\w-]+)', json.dumps(models[name]))
    if needed:
        view["models"] = needed


def widget_reference(bundle: State, _: State) -> Form | None:
    """The display of a widget. One that also offers a picture or HTML of itself is shown as that."""
    if not (view := bundle.get(MEDIA_TYPE)) or any(map(bundle.get, DRAWN)):
        return None
    if "models" not in view:
        return Form("", REFERENCE, view["model_id"], is_new=True) if "ipywidgets" in sys.modules else None
    states = {
        name: model["state"]
        | {each["path"][0]: base64.b64decode(each["data"]) for each in model.get("buffers", ())}
        for name, model in view["models"].items()
    }
    return widget_form(view["model_id"], states.get)


def _parts(reference: str, state_of: Callable[[str], State | None]) -> list[Control | Form]:
    state = state_of(reference.removeprefix("IPY_MODEL_")) or {}
    layout = state_of(str(state.get("layout")).removeprefix("IPY_MODEL_")) or {}
    if not state or layout.get("display") == "none" or layout.get("visibility") == "hidden":
        return []
    view = str(state.get("_view_name")).removesuffix("View")
    if not str(state.get("_view_module")).startswith("@jupyter-widgets/"):
        return [_of_other_package(state, view)]
    if view == "Output":
        forms = [_output(each) for each in state.get("outputs", ())]
        inner = (_parts(form.data, state_of) if form.kind == REFERENCE else [form] for form in forms)
        return [part for parts in inner for part in parts]
    if view in ("Image", "Audio", "Video"):
        return [_media(state, view.lower())]
    if "children" not in state:
        control = next((name for name, ends in _CONTROLS.items() if re.search(f"({ends})$", view)), None)
        return [_control(control, state, view) if control else Form("", UNSHOWN, f"the widget {view}")]
    parts, titles = [], dict(enumerate(state.get("titles", ())))
    for index, child in enumerate(state["children"]):
        inside, is_open = _parts(child, state_of), index == state.get("selected_index")
        if view in ("Tab", "Accordion"):
            fold = {"control": "fold", "label": titles.get(index) or str(index + 1), "open": is_open}
            parts += _boxed(fold, inside)
        elif view != "Stack" or is_open:
            parts += inside
    is_row = view in ("HBox", "Box", "GridBox") and "column" not in str(layout.get("flex_flow"))
    return _boxed({"control": "row" if is_row else "column"}, parts)


def _boxed(box: Control, parts: list[Control | Form]) -> list[Control | Form]:
    """A box that holds displays is taken apart, and its parts stand one below the other."""
    if any(isinstance(part, Form) for part in parts):
        return [{"control": "title", "label": box["label"]}, *parts] if "label" in box else parts
    return [box | {"children": parts}] if parts else []


def _control(control: str, state: State, view: str) -> Control:
    value, options = state.get("value"), list(state.get("_options_labels", ()))
    picked = state.get("index") if "_options_labels" in state else value
    several = picked if isinstance(picked, list | tuple) else [picked]
    values: list[Any] = [] if picked is None else list(several)
    shown: Control = {"control": control, "label": state.get("description") or ""}
    if "_options_labels" in state:
        shown |= {"options": options, "chosen": values}
        words, span = [options[index] for index in values], (0, len(options) - 1)
    else:
        words, span = [_readout(each, state) for each in values], (state.get("min", 0), state.get("max", 0))
    if control in ("slider", "progress"):
        places = [math.log(each, state["base"]) for each in values] if view == "FloatLogSlider" else values
        shown |= {"range": list(span), "percent": [_percent(each, *span) for each in places]}
    if not state.get("readout", True):
        words = []
    if view in ("Password", "FileUpload", "Button"):  # neither a password nor a file is published
        words = ["•••"] if view == "Password" and value else []
    if control == "html":  # how long a loop took differs in each run
        words = [_TQDM_TIMES.sub(lambda found: f" [{found[1]}]" if found[1] else "", each) for each in words]
    shown["value"] = (" – " if control == "slider" else ", ").join(words)
    style = state.get("button_style") or state.get("bar_style")
    more = {"style": style, "placeholder": state.get("placeholder", "").strip("\u200b")}
    if view == "Play":
        shown["label"] = "▶"
    return shown | {key: each for key, each in more.items() if each}


def _percent(value: float, low: float, high: float) -> float:
    return round(100 * (value - low) / (high - low), 2) if high > low else 0


def _readout(value: Any, state: State) -> str:
    if isinstance(value, dict):  # a date or a time, in JavaScript's terms
        date = "{year}-{0:02}-{date:02}".format(value["month"] + 1, **value) if "year" in value else ""
        return f"{date} {'{hours:02}:{minutes:02}'.format(**value) if 'hours' in value else ''}".strip()
    with suppress(ValueError, TypeError):  # the format is d3's, which Python mostly shares
        return format(value, state.get("readout_format", ".12g" if isinstance(value, float) else ""))
    return str(value)


def _lines(controls: list[Control]) -> Iterator[str]:
    for each in controls:
        if words := " ".join(f"{each.get('label', '')} {each.get('value', '')}".split()):
            yield f"[{each['control']}: {words}]"
        yield from _lines(each.get("children", []))


def _output(output: State) -> Form:
    if output["output_type"] == "stream":
        return Form("".join(output["text"]).removesuffix("\n"))
    if output["output_type"] == "error":
        return Form(f"{output['ename']}: {output['evalue']}")
    if (model := output["data"].get(MEDIA_TYPE)) and not any(map(output["data"].get, DRAWN)):
        return Form("", REFERENCE, model["model_id"])
    return form_of(output["data"], output.get("metadata") or {})


def _media(state: State, tag: str) -> Form:
    content, kind = bytes(state.get("value", b"")), state.get("format", "png")
    if not content:
        return Form("")
    if tag == "image" and kind != "url":
        return form_of({"image/png": content}, {"width": state.get("width")})  # its bytes tell its format
    embedded = f"data:{tag}/{kind};base64,{base64.b64encode(content).decode()}"
    address = html.escape(content.decode() if kind == "url" else embedded)
    element = (
        f'<img alt="" src="{address}">' if tag == "image" else f'<{tag} controls src="{address}"></{tag}>'
    )
    return form_of({"text/html": element, "text/plain": f"[{tag}]"}, {})


def _of_other_package(state: State, view: str) -> Form:
    """Plotly's FigureWidget and Altair's JupyterChart hold a chart. Any other needs its own JavaScript."""
    if "_widget_data" in state:
        return form_of({PLOTLY: {"data": state["_widget_data"], "layout": state["_widget_layout"]}}, {})
    if "vega-lite" in str((state.get("spec") or {}).get("$schema")):
        return form_of({"application/vnd.vegalite.v6+json": state["spec"]}, {})
    name = state.get("_anywidget_id") or view
    return Form("", UNSHOWN, f"the widget {name} of {state.get('_view_module')}")
