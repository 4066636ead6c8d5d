"""Interactive charts as their data: plain numbers, with no version and no random id."""

import base64
import gzip
import json
import math
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gaai.errors import Mistake
from gaai.runtime.events import Form
from gaai.runtime.plain import to_json

KIND = "interactive.chart"
PLOTLY, BOKEH = "application/vnd.plotly.v1+json", "application/vnd.bokehjs_exec.v0+json"
BOKEH_PARTS = ("gl", "widgets", "tables", "mathjax")
_VEGA = re.compile(r"application/vnd\.(vega|vegalite)\.v\d+[.+]json")
_ALTAIR_HTML = re.compile(
    r"(?s)\s*<style>\s*#altair-viz-(?:(?!</script>).)*?\n  \}\)\((\{[^\n]*\})\);\s*</script>\s*"
)
_BOKEH_SCRIPT = re.compile(r"const docs_json = (\{.*\});")  # as a notebook has stored it
_HASHED_NAME = re.compile(r"\b(data-|param_|view_)(?:[0-9a-f]{32}|[0-9a-f]{16})(?![0-9a-f])")
_TYPE_CODES = dict(zip("i1 u1 u1c i2 u2 i4 u4 f4 f8".split(), "bBBhHiIfd", strict=True))
_TYPE_CODES |= zip(
    "bool int8 uint8 int16 uint16 int32 uint32 float32 float64".split(), "BbBhHiIfd", strict=True
)
Chart = dict[str, Any]


def as_chart(bundle: Mapping[str, Any]) -> Chart | None:
    """The chart among a value's forms, if it has one.

    Its `spec` is compared. Its `defaults` and the scripts that it `needs` are the library's, and are not.
    """
    for media_type, form in bundle.items():
        if media_type == PLOTLY:
            return _plotly(form)
        if media_type == BOKEH and form:
            return _bokeh(form["doc"], form["needs"])
        if media_type == "application/javascript" and (found := _BOKEH_SCRIPT.search(form)):
            return _bokeh(json.loads(found[1]).popitem()[1], BOKEH_PARTS)
        if found := _VEGA.fullmatch(media_type):
            return _vega(form, {}, found[1].replace("lite", "-lite"))
    if found := _ALTAIR_HTML.fullmatch(str(bundle.get("text/html"))):
        spec, options = json.loads(f"[{found[1]}]")
        return _vega(spec, options, options.pop("mode", "vega-lite"))
    return None


def chart_form(bundle: Mapping[str, Any], _: object) -> Form | None:
    """The display of a value that has a chart."""
    if chart := as_chart(bundle):
        text = f"[chart: {chart['title']}]" if chart["title"] else "[chart]"
        return Form(text, KIND, to_json(chart, "the chart"), is_new=True)
    is_banner = 'class="bk-notebook-logo"' in str(bundle.get("text/html"))  # it would say "Loading" for ever
    return Form("") if is_banner or "application/vnd.bokehjs_load.v0+json" in bundle else None


def _chart(library: str, title: Any, spec: Any, defaults: dict[str, Any], needs: Sequence[str] = ()) -> Chart:
    title = title.get("text") if isinstance(title, dict) else title
    words = " ".join(map(str, title)) if isinstance(title, list) else title if isinstance(title, str) else ""
    words = " ".join(re.sub(r"</?(br|b|i|em|su[bp]|span)\b[^>]*>", " ", words).split())
    return {"library": library, "title": words, "needs": list(needs), "defaults": defaults, "spec": spec}


def _plotly(figure: Mapping[str, Any]) -> Chart:
    def unpacked(part: dict[str, Any]) -> Any:
        if part.keys() - {"shape"} != {"dtype", "bdata"}:
            return part
        numbers = _numbers(base64.b64decode(part["bdata"]), part["dtype"])
        for size in reversed([int(each) for each in re.findall(r"\d+", str(part.get("shape")))][1:]):
            numbers = [numbers[start : start + size] for start in range(0, len(numbers), size or 1)]
        return numbers

    text = json.dumps(figure)
    spec = _finite(json.loads(text, object_hook=unpacked))
    layout, defaults = spec.setdefault("layout", {}), {}
    spec.setdefault("config", {}).pop("plotlyServerURL", None)
    if (template := layout.get("template")) and (io := sys.modules.get("plotly.io")):
        # The site carries the templates that come with Plotly, so their names are enough.
        files = sorted(Path(io.__path__[0]).parent.glob("package_data/templates/*.json"))
        names = (file.stem for file in files if json.loads(file.read_bytes()) == template)
        layout["template"] = next(names, template)
        if template == json.loads(io.to_json({"data": []}))["layout"].get("template"):
            colours = template.get("layout", {})
            # Plotly Express copies these from the template into the figure.
            copied = [*colours.get("colorway", ()), colours.get("colorscale", {}).get("sequential")]
            defaults = {"template": layout.pop("template"), "colours": list(filter(None, copied))}
    has_formula = re.search(r'"\$[^"]+\$"', text)
    return _chart("plotly", layout.get("title"), spec, defaults, ["mathjax"] if has_formula else [])


def _vega(given: Mapping[str, Any], options: Mapping[str, Any], library: str) -> Chart:
    def check_address(part: dict[str, Any]) -> dict[str, Any]:
        sources = part.get("data")
        for source in sources if isinstance(sources, list) else [sources]:
            url = source.get("url") if isinstance(source, dict) else None
            if isinstance(url, str) and not re.match(r"https?://|data:", url):
                mend = "read the file in the lesson, and give the chart its rows, as a data frame"
                raise Mistake(f"the chart loads {url}, which a reader's browser can't reach", mend=mend)
        return part

    # Altair names things by their digests, which one changed point would change everywhere.
    numbers: dict[str, int] = {}
    text = _HASHED_NAME.sub(
        lambda found: f"{found[1]}no{numbers.setdefault(found[0], len(numbers) + 1)}",
        json.dumps({key: part for key, part in given.items() if key not in ("$schema", "datasets")}),
    )
    spec = _finite(json.loads(text, object_hook=check_address))
    for name, rows in given.get("datasets", {}).items():
        name = f"data-no{numbers[name]}" if name in numbers else name
        spec.setdefault("datasets", {})[name] = _finite(rows)
    if options:
        meta = spec.setdefault("usermeta", {})
        meta["embedOptions"] = {**options, **meta.get("embedOptions", {})}
    theme = sys.modules["altair.theme"].get()().get("config", {}) if "altair.theme" in sys.modules else {}
    config = spec.setdefault("config", {})
    defaults = {key: config.pop(key) for key in theme if config.get(key) == theme[key]}
    return _chart(library, spec.get("title"), spec, {"config": defaults})


def _bokeh(given: Mapping[str, Any], needs: Sequence[str]) -> Chart:
    numbers: dict[str, int] = {}

    def steady(part: dict[str, Any]) -> dict[str, Any]:
        if "id" in part and (part.get("type") == "object" or len(part) == 1):
            part["id"] = f"model-{numbers.setdefault(part['id'], len(numbers) + 1)}"
        elif part.get("type") == "ndarray" and isinstance(part["array"], dict):
            content = base64.b64decode(part["array"]["data"])
            content = gzip.decompress(content) if content.startswith(b"\x1f\x8b\x08") else content
            part["array"] = list(map(_bokeh_number, _numbers(content, part["dtype"])))
        return part

    document = json.loads(json.dumps(given), object_hook=steady)
    roots, _ = document.pop("roots"), document.pop("version")
    title = roots[0].get("attributes", {}).get("title")
    title = title.get("attributes") if isinstance(title, dict) else title
    return _chart("bokeh", title, {"roots": roots}, document, needs)


def _bokeh_number(number: float) -> object:
    return (
        number if math.isfinite(number) else {"type": "number", "value": f"{number:+}".replace("+nan", "nan")}
    )


def _finite(value: Any) -> Any:
    """JSON has no NaN, and a chart takes null for a missing value."""
    return json.loads(json.dumps(value), parse_constant=lambda _: None)


def _numbers(content: bytes, kind: str) -> list[Any]:
    numbers: list[Any] = memoryview(content).cast(_TYPE_CODES[kind]).tolist()  # type: ignore[call-overload]
    return numbers
