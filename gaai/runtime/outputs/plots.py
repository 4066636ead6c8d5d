"""Matplotlib's figures: showing them, and describing what they plot."""

import functools
import io
import sys
from collections.abc import Iterator
from typing import Any

DETAIL = "detail: "  # starts the lines of a style that are compared only if the accepted style has some
MOST_ROWS = 400
_ROWS_ON_A_LINE = 8


def is_figure(value: object) -> bool:
    """Whether a value is a figure of Matplotlib's."""
    module = sys.modules.get("matplotlib.figure")
    return module is not None and isinstance(value, module.Figure)


def open_figures() -> list[Any]:
    """The figures that pyplot holds."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    return [pyplot.figure(number) for number in pyplot.get_fignums()] if pyplot else []


def close(figure: Any) -> None:
    """Take a figure that has been shown from pyplot, so that the next plot starts another."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)


def keep_uncut_contours(contour: Any) -> None:
    """A label cuts a gap of its own width into its line, and the description must not depend on the font."""
    label = contour.ContourLabeler.clabel

    @functools.wraps(label)
    def keep_and_label(contours: Any, *arguments: Any, **options: Any) -> Any:
        vars(contours).setdefault("uncut_paths", list(contours.get_paths()))
        return label(contours, *arguments, **options)

    contour.ContourLabeler.clabel = keep_and_label


def as_svg(figure: Any, **options: object) -> bytes:
    """Left alone, Matplotlib writes random ids, the time and its version into the file."""
    import matplotlib

    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "gaai"}):
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None}, **options)
    return buffer.getvalue()


def as_image(figure: Any) -> bytes:
    """An SVG, unless it has so many marks that a PNG is lighter."""
    if len(svg := as_svg(figure, bbox_inches="tight")) < 300_000:
        return svg
    figure.savefig(buffer := io.BytesIO(), format="png", bbox_inches="tight", dpi=150)
    return buffer.getvalue()


def title(figure: Any) -> str:
    """Words for a reader who can't see it."""
    titles = [figure.get_suptitle(), *(axes.get_title() for axes in figure.axes)]
    axes = (
        f"{each.get_ylabel()} against {each.get_xlabel()}"
        for each in figure.axes
        if each.get_ylabel() and each.get_xlabel()
    )
    return "; ".join(filter(None, titles)) or next(axes, "A plot")


def describe(figure: Any) -> tuple[str, ...]:
    """The data, labels and limits, in lines that no version, font or style changes.

    expected/ holds these lines as earlier releases wrote them, so what is new belongs in `describe_style`.
    """
    lines = [f"text {text.get_text()!r}" for text in figure.texts]
    lines += [f"legend {[text.get_text() for text in legend.get_texts()]}" for legend in figure.legends]
    lines += [line for artist in (*figure.images, *figure.lines, *figure.patches) for line in _marks(artist)]
    for axes in figure.axes:
        lines += _axes(axes)
    return tuple(lines)


def _axes(axes: Any) -> Iterator[str]:
    sides = ("left", "center", "right") if hasattr(axes, "get_title") else ()  # a secondary axis has none
    yield f"axes {[axes.get_title(side) for side in sides if axes.get_title(side)]}"
    for name in "xyz":
        if (axis := getattr(axes, f"{name}axis", None)) is not None:
            low, high = getattr(axes, f"get_{name}lim")()
            yield f"{name} {axis.get_label_text()!r}, {axis.get_scale()}, from {low:.6g} to {high:.6g}"
            if type(axis.get_major_locator()).__name__ in ("FixedLocator", "StrCategoryLocator"):
                yield f"{name} ticks {[label.get_text() for label in axis.get_ticklabels()]}"
    if legend := axes.get_legend():
        yield f"legend {[text.get_text() for text in (legend.get_title(), *legend.get_texts())]}"
    # The font decides where a contour's labels go, and how many fit.
    labels = {text for each in axes.collections for text in getattr(each, "labelTexts", ())}
    if labels:
        yield f"contour labels {sorted({text.get_text() for text in labels})}"
    for artist in (*axes.lines, *axes.patches, *axes.collections, *axes.images, *axes.texts, *axes.tables):
        if artist.get_visible() and artist not in labels:
            yield from _marks(artist)
    for inset in axes.child_axes:
        yield from _axes(inset)


def _marks(artist: Any) -> Iterator[str]:
    from matplotlib import patches, table

    if isinstance(artist, table.Table):
        yield f"table {[cell.get_text().get_text() for _, cell in sorted(artist.get_celld().items())]}"
    elif isinstance(artist, patches.FancyArrowPatch):
        yield "arrow"
    for name, array in numbers_of(artist).items():
        yield from _numbers(name, array)


def numbers_of(artist: Any) -> dict[str, Any]:
    """The arrays that a mark is drawn from, by name."""
    import numpy
    from matplotlib import collections, image, lines, patches, quiver, text

    parts: dict[str, Any] = {}
    match artist:
        case lines.Line2D():
            points = getattr(artist, "get_data_3d", lambda: artist.get_data(orig=False))()
            parts = {"line": numpy.column_stack(points)}
        case text.Text():
            place = getattr(artist, "xy", None) or artist.get_position()
            parts = {
                f"text {artist.get_text()!r}": [
                    artist.convert_xunits(place[0]),
                    artist.convert_yunits(place[1]),
                ]
            }
        case patches.Patch() if not isinstance(artist, patches.FancyArrowPatch):  # whose outline is in pixels
            parts = {"shape": artist.get_patch_transform().transform(artist.get_path().vertices)}
        case image.AxesImage() | image.FigureImage():
            parts = {"image extent": artist.get_extent(), "image": artist.get_array()}
        case quiver.Quiver() | quiver.Barbs():
            across, up = (artist.U, artist.V) if isinstance(artist, quiver.Quiver) else (artist.u, artist.v)
            parts = {"arrows at": artist.get_offsets(), "arrows": numpy.column_stack([across, up])}
        case collections.QuadMesh():
            parts = {"mesh": artist.get_coordinates(), "values": artist.get_array()}
        case collections.PathCollection():
            solid = getattr(artist, "_offsets3d", None)  # the public offsets of a 3D scatter are projected
            points = artist.get_offsets() if solid is None else numpy.column_stack(solid)
            parts = {"points": points, "sizes": artist.get_sizes(), "values": artist.get_array()}
        case collections.Collection():
            paths = getattr(artist, "uncut_paths", None) or artist.get_paths()
            outlines = [path.vertices for path in paths] or [numpy.empty((0, 2))]
            parts = {
                "at": artist.get_offsets(),
                "outlines": numpy.concatenate(outlines),
                "values": artist.get_array(),
            }
    if "image" in parts or parts.get("values") is not None:
        parts["colours span"] = artist.get_clim()
    return {
        name: numpy.ma.filled(numpy.ma.array(numbers, dtype=float), numpy.nan)
        for name, numbers in parts.items()
        if numbers is not None
    }


def as_rows(array: Any) -> Any:
    """An array as points, or else as one column."""
    return array if array.ndim == 2 and array.shape[1] <= 3 else array.reshape(-1, 1)


def _numbers(name: str, array: Any) -> Iterator[str]:
    """Many numbers are kept as weighted sums of their runs, which still move when one of them does."""
    import numpy

    rows, digits = as_rows(array), 9
    if len(rows) > MOST_ROWS:
        name, digits = f"{name} {array.shape}, {numpy.isnan(array).sum()} missing, in sums", 11
        runs = numpy.array_split(numpy.nan_to_num(rows, posinf=0, neginf=0), 64)
        rows = numpy.array([numpy.linspace(1, 2, len(run)) @ run for run in runs])
    # What is this small beside the rest is rounding error, and differs between processors.
    floor = 1e-14 * numpy.abs(rows[numpy.isfinite(rows).all(axis=1)]).max(axis=0, initial=0)
    words = [
        ",".join(f"{number + 0:.{digits}g}" for number in row)
        for row in numpy.where(abs(rows) < floor, 0, rows)
    ]
    for start in range(0, len(words), _ROWS_ON_A_LINE):
        yield f"{name}: {' '.join(words[start : start + _ROWS_ON_A_LINE])}"
