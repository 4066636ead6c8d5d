"""Describing what a Matplotlib figure plots. Only a lesson that shows one imports this."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy
from matplotlib import collections, image, lines, patches, quiver, table, text

MOST_ROWS = 400
_ROWS_ON_A_LINE = 8


def describe(figure: Any) -> tuple[str, ...]:
    """The data, labels and limits, in lines that no version, font or style changes.

    expected/ holds these lines as earlier releases wrote them, so what is new belongs in `describe_style`.
    """
    found = [f"text {each.get_text()!r}" for each in figure.texts]
    found += [f"legend {[each.get_text() for each in legend.get_texts()]}" for legend in figure.legends]
    for artist in (*figure.images, *figure.lines, *figure.patches):
        found += _marks(artist)
    for axes in figure.axes:
        found += _axes(axes)
    return tuple(found)


def contour_labels(artists: Iterable[Any]) -> set[Any]:
    """The font decides where these go, and how many fit."""
    return {label for each in artists for label in getattr(each, "labelTexts", ())}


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
        yield f"legend {[each.get_text() for each in (legend.get_title(), *legend.get_texts())]}"
    if labels := contour_labels(axes.collections):
        yield f"contour labels {sorted({each.get_text() for each in labels})}"
    for artist in (*axes.lines, *axes.patches, *axes.collections, *axes.images, *axes.texts, *axes.tables):
        if artist.get_visible() and artist not in labels:
            yield from _marks(artist)
    for inset in axes.child_axes:
        yield from _axes(inset)


def _marks(artist: Any) -> Iterator[str]:
    if isinstance(artist, table.Table):
        yield f"table {[cell.get_text().get_text() for _, cell in sorted(artist.get_celld().items())]}"
    elif isinstance(artist, patches.FancyArrowPatch):
        yield "arrow"
    for name, array in numbers_of(artist).items():
        yield from _numbers(name, array)


def numbers_of(artist: Any) -> dict[str, Any]:
    """The arrays that a mark is drawn from, by name."""
    parts: dict[str, Any] = {}
    match artist:
        case lines.Line2D():
            points = getattr(artist, "get_data_3d", lambda: artist.get_data(orig=False))()
            parts = {"line": numpy.column_stack(points)}
        case text.Text():
            x, y, *_ = getattr(artist, "xy", None) or artist.get_position()
            parts = {f"text {artist.get_text()!r}": [artist.convert_xunits(x), artist.convert_yunits(y)]}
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
            outlines = numpy.concatenate([path.vertices for path in paths] or [numpy.empty((0, 2))])
            parts = {"at": artist.get_offsets(), "outlines": outlines, "values": artist.get_array()}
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
    rows, digits = as_rows(array), 9
    if len(rows) > MOST_ROWS:
        name, digits = f"{name} {array.shape}, {numpy.isnan(array).sum()} missing, in sums", 11
        runs = numpy.array_split(numpy.nan_to_num(rows, posinf=0, neginf=0), 64)
        rows = numpy.array([numpy.linspace(1, 2, len(run)) @ run for run in runs])
    # What is this small beside the rest is rounding error, and differs between processors.
    floor = 1e-14 * numpy.abs(rows[numpy.isfinite(rows).all(axis=1)]).max(axis=0, initial=0)
    rows = numpy.where(abs(rows) < floor, 0, rows)
    words = [",".join(f"{number + 0:.{digits}g}" for number in row) for row in rows]
    for start in range(0, len(words), _ROWS_ON_A_LINE):
        yield f"{name}: {' '.join(words[start : start + _ROWS_ON_A_LINE])}"
