"""What differs between two outputs of a step, as diffs."""

import base64
import difflib
import hashlib
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gaai import terminal
from gaai.engine.results import Output
from gaai.runtime.events import Picture, View

_DIFF_LINES = 80
_WINDOW = 300  # difflib takes quadratic time, and only the start of a diff is shown
_NUMBER = re.compile(r"(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
_RANDOM_ID = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-f])[0-9a-f]{32}\b|(?<=\bT_)[0-9a-f]{5}"
)


def differences(
    old: Output, new: Output, labels: tuple[str, str] = ("expected", "now"), *, tolerance: float = 0
) -> Iterator[tuple[str, str]]:
    """What differs between two outputs of a step, each with its diff."""
    if old == new and _json(old.figures) == _json(new.figures) and not old.views:
        return
    has_html = any(view.kind == "text.html" for view in new.views)
    was, now = terminal.plain(old.text), terminal.plain(new.text)
    steady = _without_ids if has_html else str
    if text_differs := not within(steady(was), steady(now), tolerance):
        yield "text", diff(was, now, labels)
    elif _styles(old.text) != _styles(new.text):
        yield "colours", diff(old.text, new.text, labels)
    was, now = (
        "".join(f"{name} = {_json(each.figures[name])}\n" for name in sorted(each.figures))
        for each in (old, new)
    )
    if not within(was, now, tolerance):
        yield "figures", diff(was, now, labels, context=0)
    if not text_differs:  # a view's data mostly repeats its text, and one diff of a change is enough
        by_plot = all(
            view.data.plot for view in old.views if isinstance(view.data, Picture) and _has_plot(new, view)
        )
        was, now = ("".join(_readable(view, by_plot) for view in each.views) for each in (old, new))
        if not within(was, now, tolerance):
            yield "views", diff(was, now, labels)


def diff(old: str, new: str, labels: tuple[str, str] = ("expected", "now"), *, context: int = 2) -> str:
    """The start of a unified diff."""
    before, after = _lines(old), _lines(new)
    same = next(
        (n for n, (one, other) in enumerate(zip(before, after, strict=False)) if one != other),
        min(len(before), len(after)),
    )
    start = max(0, same - context)
    window = slice(start, start + _WINDOW)
    lines = list(difflib.unified_diff(before[window], after[window], *labels, n=context, lineterm=""))
    if max(len(before), len(after)) > window.stop:  # where the window cuts the two at different lines
        hunks = [n for n, line in enumerate(lines) if line.startswith("@@")]
        lines = lines[: hunks[-1]] if len(hunks) > 1 else lines
    shown = [_diff_line(line, start) for line in lines[:_DIFF_LINES]]
    counts = Counter(before)
    counts.subtract(after)
    changed = max(sum(map(abs, counts.values())), sum(line[0] in "+-" for line in lines[2:]))
    more = changed - sum(line[0] in "+-" for line in shown[2:])
    return "\n".join(shown + ([f"… and {more} more lines"] if more > 0 else []))


def _diff_line(line: str, skipped: int) -> str:
    if line.startswith("@@"):
        return re.sub(r"(?<=[-+])\d+", lambda found: str(int(found[0]) + skipped), line)
    if line[0] in "+-" and line[1:] != line[1:].rstrip():  # blanks at its end would hide the change
        line += "⏎"
    return line if len(line) <= 2000 else line[:2000] + "…"


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [*whole, f"{rest} (no line end)"] if rest else whole


def within(old: str, new: str, tolerance: float) -> bool:
    """Whether two texts differ at most in numbers, by this share, and in the padding that lines those up."""
    if old == new or not tolerance:
        return old == new
    before, after = _NUMBER.split(old), _NUMBER.split(new)
    return [part.replace(" ", "") for part in before[::2]] == [
        part.replace(" ", "") for part in after[::2]
    ] and all(
        math.isclose(float(one), float(other), rel_tol=tolerance)
        for one, other in zip(before[1::2], after[1::2], strict=True)
    )


def _styles(text: str) -> list[tuple[str, str, tuple[str, ...], str]]:
    styled = (run for run in terminal.runs(text) if run != terminal.Run(run.text))
    return [(run.colour, run.background, run.marks, _NUMBER.sub("", run.text)) for run in styled]


def _without_ids(html: str) -> str:
    """Libraries give their HTML new ids in each run."""
    return _RANDOM_ID.sub("ID", html)


def _json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _has_plot(output: Output, accepted: View) -> bool:
    """A plot that was accepted without its description is compared by its file."""
    return any(view.span == accepted.span and getattr(view.data, "plot", None) for view in output.views)


def _readable(view: View, by_plot: bool) -> str:
    head = f"{view.kind} at lines {list(view.span)}"
    if not isinstance(picture := view.data, Picture):
        is_html = view.kind == "text.html"
        return f"{head}\n{_without_ids(view.data) if is_html else _json(view.data, 1)}\n"
    if picture.plot and by_plot:
        body = "\n".join(picture.plot)
    else:
        content = base64.b64decode(picture.content)
        body = content.decode(errors="replace") if picture.format == "svg" else f"pixels {_pixels(content)}"
    return f"{head}: {picture.alt}\n{body}\n"


def _pixels(file: bytes) -> str:
    """An image counts by its pixels, and not by how they were compressed."""
    from PIL import Image, ImageSequence

    with suppress(OSError, SyntaxError, Image.DecompressionBombError), Image.open(io.BytesIO(file)) as image:
        frames = [frame.convert("RGBA").tobytes() for frame in ImageSequence.Iterator(image)]
        file = b"".join([repr(image.size).encode(), *frames])
    return (
        hashlib.sha256(file).hexdigest()[:16].translate(str.maketrans("0123456789", "ghijklmnop"))
    )  # no number
