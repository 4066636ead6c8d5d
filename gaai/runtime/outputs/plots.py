"""Showing images and Matplotlib's figures."""

import functools
import hashlib
import io
import os
import sys
from pathlib import Path
from typing import Any

from gaai.runtime.events import Form
from gaai.runtime.libraries import AfterImport
from gaai.runtime.outputs.forms import READY, picture_form
from gaai.runtime.outputs.receiver import show, show_bundle
from gaai.runtime.plain import require
from gaai.runtime.session import current

DETAIL = "detail: "  # starts the lines of a style that are compared only if the accepted style has some
_LETTERS = str.maketrans("0123456789", "ghijklmnop")


def picture(image: Any, *, alt: str) -> None:
    """Show SVG text, the bytes or the path of an SVG, PNG, JPEG, GIF or WebP file, or a Matplotlib figure.

    picture(figure, alt="Seven is the most likely total")
    """
    require(alt, str, "a picture's alt", 'write alt="what the picture shows"')
    figure = None
    if hasattr(image, "savefig"):
        figure, image = getattr(image, "figure", image), _as_svg(image)  # seaborn's grids hold one
    elif isinstance(image, str) and "<svg" in image:
        image = image.encode()
    elif isinstance(image, str | os.PathLike):
        image = Path(image).read_bytes()
    show(_form(image if isinstance(image, bytes) else b"", alt, figure))


def is_figure(value: object) -> bool:
    """Whether a value is a figure of Matplotlib's."""
    module = sys.modules.get("matplotlib.figure")
    return module is not None and isinstance(value, module.Figure)


def figure_bundle(figure: Any) -> dict[str, Form]:
    """The forms of a plot. It is an SVG, unless it has so many marks that a PNG is lighter."""
    if len(content := _as_svg(figure, bbox_inches="tight")) >= 300_000:
        figure.savefig(buffer := io.BytesIO(), format="png", bbox_inches="tight", dpi=150)
        content = buffer.getvalue()
    return {READY: _form(content, _title(figure), figure)}


def show_open_figures(*_: object, **__: object) -> None:
    """What `pyplot.show` does in a lesson, and the end of each cell. The next plot starts another figure."""
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return
    for figure in map(pyplot.figure, pyplot.get_fignums()):
        is_shown = figure in current.shown_figures and current.shown_figures[figure] == _described(figure)
        if (figure.axes or figure.texts or figure.images) and not is_shown:
            show_bundle(figure_bundle(figure))
        pyplot.close(figure)


def adapt_matplotlib() -> None:
    """Have its figures shown on the page, if the lesson imports it."""
    AfterImport("matplotlib.pyplot", _adapt_pyplot)
    AfterImport("matplotlib.contour", _keep_uncut_contours)


def digest(text: str) -> str:
    """In letters, since a tolerance would take digits for a number."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16].translate(_LETTERS)


def _adapt_pyplot(pyplot: Any) -> None:
    pyplot.show = show_open_figures
    pyplot.FigureManagerBase.show = lambda manager: show_bundle(figure_bundle(manager.canvas.figure))


def _keep_uncut_contours(contour: Any) -> None:
    """A label cuts a gap of its own width into its line, and the description must not depend on the font."""
    label = contour.ContourLabeler.clabel

    @functools.wraps(label)
    def keep_and_label(contours: Any, *arguments: Any, **options: Any) -> Any:
        vars(contours).setdefault("uncut_paths", list(contours.get_paths()))
        return label(contours, *arguments, **options)

    contour.ContourLabeler.clabel = keep_and_label


def _as_svg(figure: Any, **options: object) -> bytes:
    """Left alone, Matplotlib writes random ids, the time and its version into the file."""
    import matplotlib

    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "gaai"}):
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None}, **options)
    return buffer.getvalue()


def _title(figure: Any) -> str:
    """Words for a reader who can't see it."""
    titles = [figure.get_suptitle(), *(axes.get_title() for axes in figure.axes)]
    labels = [(axes.get_ylabel(), axes.get_xlabel()) for axes in figure.axes]
    return "; ".join(filter(None, titles)) or next(
        (f"{y} against {x}" for y, x in labels if y and x), "A plot"
    )


def _form(content: bytes, alt: str, figure: Any) -> Form:
    if not is_figure(figure):
        return picture_form(content, alt)
    plot, style = current.shown_figures[figure] = _described(figure)
    return picture_form(content, alt, plot=plot, style=style)


def _described(figure: Any) -> tuple[tuple[str, ...], tuple[str, ...]]:
    from gaai.runtime.outputs.plot_data import describe  # these two import Matplotlib
    from gaai.runtime.outputs.plot_styles import describe_style

    return describe(figure), describe_style(figure)
