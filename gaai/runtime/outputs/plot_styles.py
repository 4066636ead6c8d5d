"""Describing how a Matplotlib figure draws its data: colours, widths and shapes can be data themselves.

Nothing here may depend on the font, on the layout or on Matplotlib's version.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy
from matplotlib import category, collections, image, legend, lines, offsetbox, patches, quiver, table, ticker
from matplotlib.axis import Axis
from matplotlib.collections import Collection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import FigureBase
from matplotlib.markers import MarkerStyle
from matplotlib.spines import Spine
from matplotlib.text import Text

from gaai.runtime.outputs.plot_data import MOST_ROWS, as_rows, contour_labels, numbers_of
from gaai.runtime.outputs.plots import DETAIL, digest

_MOST_WORDS = 24


def describe_style(figure: Any) -> tuple[str, ...]:
    """A line for each set of axes and each mark. Some accepted styles lack the details that follow."""
    found: list[str] = []
    for part in figure.findobj(FigureBase):
        found.append(f"figure {_colours(part.get_facecolor())}")
        if part is not figure:
            found += [f"text {text.get_text()!r}" for text in part.texts]
        found += _marks([*part.images, *part.lines, *part.patches, *part.texts, *part.artists, *part.legends])
    for axes in figure.axes:
        found += _axes(axes)
    return (*found, *(DETAIL + line for line in _details(figure)))


def _details(figure: Any) -> Iterator[str]:
    parts = list(_steady_parts(figure))
    texts = [each for each in parts if isinstance(each, Text) and each.get_text()]
    yield f"texts {_words(_colours(each.get_color(), each.get_alpha()) for each in texts)}"
    frames = [each for each in parts if isinstance(each, Spine)]
    yield f"frames {_words(_colours(each.get_edgecolor()) for each in frames)}"
    ticks = [tick for each in parts if isinstance(each, Axis) for tick in each.majorTicks[:1]]
    yield f"tick labels {_words(_colours(each.label1.get_color()) for each in ticks)}"
    strokes = [each for each in parts if isinstance(each, lines.Line2D)]
    # `get_linestyle` calls every pattern of the author's "--".
    patterns = (_dashes(getattr(each, "_unscaled_dash_pattern", "-")) for each in strokes)
    yield f"dashes {_words(patterns)}"
    gaps = [each.get_gapcolor() for each in strokes]
    yield f"gaps {_words('none' if each is None else _colours(each) for each in gaps)}"
    yield f"marker edges {_words(f'{each.get_markeredgewidth():.6g}' for each in strokes)}"


def _steady_parts(artist: Any) -> Iterator[Any]:
    """All that is drawn, less the ticks and the contours' labels, whose number the font decides."""
    if isinstance(artist, Axis):
        children = [artist.label]
    elif isinstance(artist, table.Cell):
        children = [artist.get_text()]
    else:
        children = artist.get_children()
    labels = contour_labels(children)
    for child in children:
        if child.get_visible() and child not in labels:
            yield child
            yield from _steady_parts(child)


def _axes(axes: Any) -> Iterator[str]:
    if not axes.get_visible():
        yield "axes hidden"
        return
    place = axes.get_subplotspec() and axes.get_subplotspec().get_topmost_subplotspec().get_geometry()
    yield f"axes {axes.name} {_colours(axes.get_facecolor())}, place {place and [int(n) for n in place]}"
    if axes.name == "3d":
        yield f"seen from {axes.elev:g} {axes.azim:g} {axes.roll:g}"
    elif axes.name == "polar":
        yield f"angles from {axes.get_theta_offset():.6g}, direction {axes.get_theta_direction()}"
    for name in "xyz":
        axis = getattr(axes, f"{name}axis", None)
        if axis is not None and axis.get_visible() and (axes.axison or axes.name == "3d"):
            yield f"{name} axis {_ticks(axis)}".rstrip()
            yield from _chosen_labels(name, axis)
    labels = contour_labels(axes.collections)
    yield from _emphasis([each for each in axes.texts if each not in labels])
    marks = [*axes.lines, *axes.patches, *axes.collections, *axes.images, *axes.texts, *axes.tables]
    yield from _marks(each for each in (*marks, *axes.artists, axes.get_legend()) if each not in labels)
    for inset in axes.child_axes:
        yield from _axes(inset)


def _ticks(axis: Any) -> str:
    """The font decides how many ticks Matplotlib chooses, so one label stands for them all."""
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    if isinstance(locator, ticker.FixedLocator):
        return f"ticks at {_words(f'{place:.6g}' for place in locator())}"
    if isinstance(formatter, ticker.PercentFormatter):
        return f"in per cent of {formatter.xmax:g}"
    if hasattr(formatter, "fmt"):
        return f"labels as {str(formatter.fmt)!r}"
    if isinstance(formatter, ticker.FuncFormatter):
        with suppress(Exception):  # the author's function may know only the ticks that are drawn
            return f"labels like {formatter(float(f'{sum(axis.get_view_interval()) / 2:.1g}'), 0)!r}"
    return ""


def _chosen_labels(name: str, axis: Any) -> Iterator[str]:
    """Labels that the author has placed may name groups, and their colours may too."""
    if isinstance(axis.get_minor_locator(), ticker.FixedLocator):
        minor = axis.get_ticklabels(minor=True)
        if texts := [each.get_text() for each in minor if each.get_text()]:
            yield f"{name} minor labels {texts}"
    if isinstance(axis.get_major_locator(), ticker.FixedLocator | category.StrCategoryLocator):
        colours = [_colours(each.get_color()) for each in axis.get_ticklabels()]
        if len(set(colours)) > 1:
            yield f"{name} labels {_words(colours)}"


def _emphasis(texts: list[Any]) -> Iterator[str]:
    """Where texts differ in size or weight, as in a word cloud, that is data and no matter of the font."""
    looks = [f"{each.get_fontsize():.4g} {each.get_fontweight()}" for each in texts]
    if len(set(looks)) > 1:
        yield f"text sizes {_words(looks)}"


def _marks(artists: Iterable[Any]) -> Iterator[str]:
    for artist in artists:
        if artist is not None and artist.get_visible():
            yield from _mark(artist)


def _mark(artist: Any) -> Iterator[str]:
    match artist:
        case lines.Line2D():
            yield _line(artist)
        case patches.Patch():
            yield _patch(artist)
        case Collection():
            yield _collection(artist)
        case image.AxesImage() | image.FigureImage():
            yield f"image {_colour_map(artist)}, opacity {_opacity(artist)}"
        case Text():
            yield from _text(artist)
        case table.Table():
            cells = [cell for _, cell in sorted(artist.get_celld().items())]
            yield f"table {_colours([cell.get_facecolor() for cell in cells])}"
        case legend.Legend():
            yield f"legend {artist.get_title().get_text()!r}"
            yield from (f"legend's {line}" for line in _marks(artist.legend_handles))
        case _:  # such as a box of text in a corner
            yield f"box {[each.get_text() for each in artist.findobj(Text)]}"
    yield from _geometry(artist)
    for name, numbers in numbers_of(artist).items():
        yield from _whole_columns(name, numbers)


def _geometry(artist: Any) -> Iterator[str]:
    """What moves, turns or sizes a mark although its data is the same."""
    match artist:
        case lines.AxLine():
            through = (artist.get_xy1(), artist.get_xy2())
            yield f"through {[_point(artist, each) for each in through if each is not None]}"
            if artist.get_slope() is not None:
                yield f"slope {artist.get_slope():.9g}"
        case lines.Line2D() if artist.get_markevery() is not None:
            yield f"markers on {digest(str(artist.get_markevery()))}"
        case image.AxesImage() if artist.origin == "lower":
            yield "first row at the bottom"
        case collections.EllipseCollection():
            parts = (getattr(artist, name) for name in ("_widths", "_heights", "_angles"))  # public from 3.9
            yield f"ellipses {_numbers(*parts)}"
        case collections.CircleCollection() | collections.RegularPolyCollection():
            yield f"sizes {_numbers(artist.get_sizes())}"
        case quiver.QuiverKey():
            yield f"key {artist.label!r} for {artist.U:.9g}"
        case offsetbox.AnnotationBbox():
            yield f"box at {_point(artist, artist.xy)}"
    is_placed = isinstance(artist, lines.Line2D | patches.Patch) and not isinstance(artist, lines.AxLine)
    if is_placed and artist.axes:
        own = artist.get_data_transform() if isinstance(artist, patches.Patch) else artist.get_transform()
        data = artist.axes.transData
        if own is not data and own.contains_branch(data) and (before := own - data).is_affine:
            yield f"moved by {_numbers(before.get_matrix()[:2])}"


def _line(line: Any) -> str:
    opacity = line.get_alpha()
    words = f"line {_colours(line.get_color(), opacity)} {line.get_linestyle()} {line.get_drawstyle()}"
    words += f", width {line.get_linewidth():.6g}, layer {line.get_zorder():g}"
    if marker := MarkerStyle(line.get_marker()):
        colours = _colours([line.get_markerfacecolor(), line.get_markeredgecolor()], opacity)
        shape = line.get_marker() if isinstance(line.get_marker(), str) else _outline(marker.get_path())
        words += f", marker {shape} {line.get_fillstyle()} {colours}, size {line.get_markersize():.6g}"
    return words


def _patch(patch: Any) -> str:
    words = f"shape {_colours(patch.get_facecolor())}, edge {_colours(patch.get_edgecolor())}"
    words += f" {_dashes(patch.get_linestyle())}, width {patch.get_linewidth():.6g}"
    words += f", hatch {patch.get_hatch()}"
    is_in_data = patch.axes and patch.get_data_transform() is patch.axes.transData
    if isinstance(patch, patches.FancyArrowPatch):
        words += f", arrow {type(patch.get_arrowstyle()).__name__}"
        if patch.axes and patch in patch.axes.patches and (ends := getattr(patch, "_posA_posB", None)):
            words += "".join(f" {_point(patch, end)}" for end in ends)
    elif is_in_data and isinstance(patch, patches.Rectangle):
        # A bar's centre may be a year, which a tolerance must not cover as it does the corners.
        words += f", centre {_point(patch, patch.get_patch_transform().transform((0.5, 0.5)))}"
    return words


def _collection(marks: Any) -> str:
    # The getters of a 3D collection shade its colours by depth, which versions do differently.
    if marks.get_array() is None:
        words = f"marks {_colours(Collection.get_facecolor(marks))}"
    else:
        words = f"marks {_colour_map(marks)}"
    # Where a map colours the edges, its values are described already.
    if not (getattr(marks, "_edge_is_mapped", False) or str(getattr(marks, "_edgecolors", "")) == "face"):
        words += f", edges {_colours(Collection.get_edgecolor(marks))}"
    widths = _words(f"{width:.6g}" for width in numpy.ravel(marks.get_linewidth()))
    words += f", widths {widths} {_words(map(_dashes, Collection.get_linestyle(marks)))}"
    if isinstance(marks, collections.PathCollection):
        words += f", markers {_words(map(_outline, marks.get_paths()))}"
    return f"{words}, hatch {marks.get_hatch()}, opacity {_opacity(marks)}"


def _text(text: Any) -> Iterator[str]:
    words = f"text {_colours(text.get_color(), text.get_alpha())}"
    if box := text.get_bbox_patch():
        words += f" on {_colours(box.get_facecolor())}"
    if hasattr(text, "xyann"):  # the data has the point that an annotation is about
        words += f" at {_point(text, text.xyann)}"
    yield words
    yield from _marks([getattr(text, "arrow_patch", None)])


def _colour_map(artist: Any) -> str:
    """Its colours, and where the values between the two limits fall among them."""
    colours = artist.get_cmap()
    words = f"colour map {_colours(colours(numpy.linspace(0, 1, 12)))}"
    beyond = _colours(colours([-1.0, 2.0, numpy.nan]))
    if beyond != _colours([colours(0.0), colours(1.0), "none"]):
        words += f", under, over and missing {beyond}"
    low, high = artist.get_clim()
    if low is None or high is None or not low < high:
        return words
    shares = numpy.ma.filled(artist.norm(low + (high - low) * numpy.linspace(0, 1, 7)[1:-1]), 0)
    return f"{words} at {' '.join(f'{share:.3f}' for share in shares)}"


def _whole_columns(name: str, array: Any) -> Iterator[str]:
    """A tolerance covers the sums that stand for many numbers, and must not cover the counts among them."""
    if len(rows := as_rows(array)) > MOST_ROWS:
        for number, column in enumerate(rows.T, 1):
            if (column == column.round()).all() and abs(column).max() < 2**53:
                yield f"{name} in column {number}, all whole: {digest(str(column.astype('int64').tolist()))}"


def _colours(colours: Any, opacity: Any = None) -> str:
    channels = (to_rgba_array(colours, opacity) * 255).round().astype("uint8")
    return _words(f"#{row.tobytes().hex()}".removesuffix("ff") if row[3] else "none" for row in channels)


def _dashes(style: Any) -> str:
    """Of a name, or of an offset with a pattern."""
    if isinstance(style, str):
        return "solid" if style == "-" else style
    return "solid" if style[1] is None else "/".join(f"{part:.3g}" for part in style[1])


def _opacity(artist: Any) -> str:
    opacity = artist.get_alpha()
    return _words(f"{each:.3g}" for each in numpy.ravel(1 if opacity is None else opacity))


def _outline(path: Any) -> str:
    return digest(str((path.vertices.round(3) + 0).tolist()))[:6]


def _point(artist: Any, point: Any) -> str:
    x, y = numpy.ravel(artist.convert_xunits(point[0]))[0], numpy.ravel(artist.convert_yunits(point[1]))[0]
    return f"{round(float(x), 9) + 0:.9g},{round(float(y), 9) + 0:.9g}"


def _numbers(*arrays: Any) -> str:
    return _words(f"{round(float(each), 9) + 0:.6g}" for array in arrays for each in numpy.ravel(array))


def _words(words: Iterable[str]) -> str:
    """One word if all are the same, and a digest if there are many."""
    listed = list(words)
    if len(set(listed)) < 2:
        return listed[0] if listed else "none"
    return " ".join(listed) if len(listed) <= _MOST_WORDS else f"many, {digest(' '.join(listed))}"
