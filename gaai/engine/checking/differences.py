"""What differs between two outputs of a step, as diffs.

What changes in each run is shown but not compared: the ids in HTML, and timers' reports.
"""

import base64
import hashlib
import io
import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Any

from gaai import terminal
from gaai.diffs import diff
from gaai.engine.checking.tolerance import within
from gaai.engine.results import Output
from gaai.engine.source.chunks import whole_lines
from gaai.runtime.events import Picture, View
from gaai.runtime.outputs import charts

_PLOTTED = re.compile(r"[\w (),]+: [-+.,\w ]+\n|[xyz] .*, from \S+ to \S+\n")
_ID = (
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])|(?<=\bT_)[0-9a-f]{5}"
)
_RANDOM_ID = re.compile(_ID)
# As the name of an element, of a script's variable, of a style's class or of a Bokeh document.
_DECLARED_ID = re.compile(
    rf"""(?:\sid=(?:\\?["']|&quot;)?|\b(?:var|let|const) +|"docid": ?"|\s\.(?=[\w-]+ \{{))[\w-]*?({_ID})"""
)
_MARKUP = re.compile(r"""(?is)<(script|style)\b.*?</\1>|<[a-z](?:"[^"]*"|'[^']*'|[^'"<>])*>""")
_TIMING = re.compile(
    r"""(?: CPU\ times:\ .* | Wall\ time:\ .* | ^(?:Compiler|Parser)\ *:\ [\d.]+\ s
          | [\d.e+]+\ \S*s\ (?:±|\+-)\ .*\ per\ loop\ \(mean\ .* | ^\d+(?:min|h|d)\ .*\ per\ loop\ \(mean\ .*
          | ^The\ slowest\ run\ took\ .* | ^<TimeitResult\ :\ .* | peak\ memory:\ .*
          | ^\ *\d+\ function\ calls\ .*\ seconds | ^\ *List\ reduced\ from\ .*    # %prun
          | ^\ *\d+(?:/\d+)?(?:\ +\d+\.\d{3}){4}\ .*
          | ^Timer\ unit:\ .* | ^Total\ time:\ \S+\ s                             # %lprun
          | ^\ +\d+\ +\d+(?:\ +[\d.e+]+){2}\ +\d+\.\d(?:\ .*)?$
        )\n?""",
    re.VERBOSE,
)


def differences(
    old: Output,
    new: Output,
    labels: tuple[str, str] = ("expected", "now"),
    *,
    tolerance: float = 0,
    timed: bool = False,
) -> Iterator[tuple[str, str]]:
    """What differs between two outputs of a step, each with its diff."""
    if old == new and _json(old.figures) == _json(new.figures) and not old.views:
        return
    if timed:  # the lines of IPython's timers and profilers come and go with the times
        old, new = (_by_line(each, lambda _, line: _TIMING.sub("", line)) for each in (old, new))
    old, new = without_ids(old), without_ids(new)
    was, now = terminal.plain(old.text), terminal.plain(new.text)
    if text_differs := not within(was, now, tolerance):
        yield "text", diff(was, now, labels)
    elif not within(_with_styles(old.text), _with_styles(new.text), tolerance):
        yield "colours", diff(old.text, new.text, labels)
    was, now = _figure_lines(old), _figure_lines(new)
    if not within(was, now, tolerance):
        yield "figures", diff(was, now, labels, context=0)
    views = _unexplained_views(old, new) if text_differs else (old.views, new.views)
    by_plot = all(
        view.data.plot for view in views[0] if isinstance(view.data, Picture) and _has_plot(new, view)
    )
    before, after = (
        [part for view in each for part in _readable(view, by_plot, placed=not text_differs)]
        for each in views
    )
    if len(before) != len(after) or not all(
        within(one, other, tolerance, whole_below=_whole_below(one))
        for one, other in zip(before, after, strict=True)
    ):
        yield "views", diff("".join(before), "".join(after), labels)


def without_ids(output: Output) -> Output:
    """Libraries give their HTML new ids in each run. What a reader sees of the HTML stays."""
    html = [view for view in output.views if view.kind == "text.html"]
    if not html:
        return output
    replaced = {number for view in html for number in range(*view.span)}  # the page shows the HTML instead
    output = _by_line(output, lambda number, line: _RANDOM_ID.sub("ID", line) if number in replaced else line)
    declared = {each for view in html for each in _DECLARED_ID.findall(view.data)}

    def steady(markup: re.Match[str]) -> str:
        return _RANDOM_ID.sub(lambda found: "ID" if found[0] in declared else found[0], markup[0])

    views = [
        replace(view, data=_MARKUP.sub(steady, view.data)) if view.kind == "text.html" else view
        for view in output.views
    ]
    return replace(output, views=views)


def _by_line(output: Output, rewrite: Callable[[int, str], str]) -> Output:
    lines = [rewrite(number, line) for number, line in enumerate(whole_lines(output.text))]
    starts = list(accumulate((line.endswith("\n") for line in lines), initial=0))
    views = [
        replace(view, span=(starts[min(view.span[0], len(lines))], starts[min(view.span[1], len(lines))]))
        for view in output.views
    ]
    return replace(output, text="".join(lines), views=views)


def _figure_lines(output: Output) -> str:
    return "".join(f"{name} = {_json(output.figures[name])}\n" for name in sorted(output.figures))


def _with_styles(text: str) -> str:
    """The text, with a mark wherever its style changes. Padding has none, unless that would show."""
    marked, last = [], terminal.Run("")
    for run in terminal.runs(text):
        style = replace(run, text="")
        if style != last and (run.text.strip() or run.background != "default" or run.marks):
            marked.append(f"\0#{style.colour} #{style.background} {style.marks}\0")
            last = style
        marked.append(run.text)
    return "".join(marked)


def _unexplained_views(old: Output, new: Output) -> tuple[list[View], list[View]]:
    """The changed views, less those whose change the text's diff shows already."""
    if len(old.views) != len(new.views):
        return [], []
    was, now = whole_lines(old.text), whole_lines(new.text)
    pairs = [
        (one, other)
        for one, other in zip(old.views, new.views, strict=True)
        if one.kind == "picture" or was[slice(*one.span)] == now[slice(*other.span)]
    ]
    return [one for one, _ in pairs], [other for _, other in pairs]


def _whole_below(part: str) -> float:
    """A plot's description rounds its numbers to six digits or more, so that large ones all look whole."""
    return 1e5 if _PLOTTED.fullmatch(part) else math.inf


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _has_plot(output: Output, accepted: View) -> bool:
    """A plot that was accepted without its description is compared by its file."""
    return any(view.span == accepted.span and getattr(view.data, "plot", None) for view in output.views)


def _readable(view: View, by_plot: bool, *, placed: bool) -> list[str]:
    head = f"{view.kind} at lines {list(view.span)}" if placed else view.kind
    if view.kind == charts.KIND:
        return [f"{head}\n", *chart_lines(view.data)]
    if not isinstance(picture := view.data, Picture):
        return [f"{head}\n{view.data if view.kind == 'text.html' else _json(view.data, 1)}\n"]
    if picture.plot and by_plot:
        body = [*picture.plot, *(picture.style or ())]
    elif picture.format == "svg":
        body = [base64.b64decode(picture.content).decode(errors="replace")]
    else:
        body = [f"pixels {_pixels(base64.b64decode(picture.content))}"]
    return [f"{line}\n" for line in (f"{head}: {picture.alt}", *picture.css.split(), *body)]


def chart_lines(data: dict[str, Any]) -> list[str]:
    """A line for each value, so that a diff names the point. Its library's defaults are left out."""
    library, spec = data.get("library"), data.get("spec")
    if library == "bokeh":
        spec = json.loads(json.dumps(spec), object_hook=_without_wrapping)
    return [f"{library}\n", *value_lines("", spec, data.get("defaults", {}).get("colours", []))]


def _without_wrapping(part: dict[str, Any]) -> dict[str, Any]:
    """Bokeh's columns and models by their names. The style of a tool's overlay is its own default."""
    if part.get("type") == "map":
        return {str(key): item for key, item in part.get("entries", ())}
    if part.get("type") == "object":
        return {"model": part.get("name"), **part.get("attributes", {}), "overlay": {}}
    return part


def value_lines(path: str, value: Any, colours: list[Any]) -> Iterator[str]:
    """The default template's `colours` count by their place in it, whatever they are."""
    if isinstance(value, str | list) and value in colours:
        yield f"{path} = the template's colours[{colours.index(value)}]\n"
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from value_lines(f"{path}[{index}]", item, colours)
    elif isinstance(value, dict) and value:
        for key in sorted(value):
            yield from value_lines(f"{path}.{key}" if path else key, value[key], colours)
    elif isinstance(value, float):  # the last digits differ between processors
        yield f"{path} = {int(value) if value.is_integer() else format(value, '.12g')}\n"
    elif value != {} or path.endswith("]"):
        yield f"{path} = {json.dumps(value, ensure_ascii=False)}\n"


def _pixels(file: bytes) -> str:
    """Compare an image by its pixels, orientation and frame times, and not by its compression."""
    from PIL import ExifTags, Image, ImageSequence

    with suppress(OSError, SyntaxError, Image.DecompressionBombError), Image.open(io.BytesIO(file)) as image:
        parts = [repr((image.size, image.getexif().get(ExifTags.Base.Orientation, 1))).encode()]
        for frame in ImageSequence.Iterator(image):
            is_deep = frame.mode.startswith("I")  # RGBA would clip its 16 bits
            parts.append(frame.convert("I" if is_deep else "RGBA").tobytes())
            if getattr(image, "is_animated", False):
                parts.append(repr(frame.info.get("duration")).encode())
        file = b"".join(parts)
    letters = str.maketrans("0123456789", "ghijklmnop")  # a tolerance would take digits for a number
    return hashlib.sha256(file).hexdigest()[:16].translate(letters)
