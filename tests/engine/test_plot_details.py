"""What a plot shows by other means than its marks' data is in its description too."""

import io
import json
import zipfile

import pytest
from matplotlib import collections, colormaps, offsetbox, patches, transforms
from matplotlib.figure import Figure

from gaai.runtime.outputs import plots
from gaai.runtime.outputs.plot_data import describe
from gaai.runtime.outputs.plot_styles import describe_style
from gaai.site.live.files import runtime_archive

GRID = [[1, 2], [3, 4]]


def at_centre(axes):
    return {"offsets": [[0.5, 0.5]], "offset_transform": axes.transData}


DRAWINGS = {
    "a title's colour": lambda axes, n: axes.set_title("Up", loc="left", color="rg"[n]),
    "an axis label's colour": lambda axes, n: axes.set_ylabel("kg", color="rg"[n]),
    "the tick labels' colour": lambda axes, n: axes.tick_params("y", labelcolor="rg"[n]),
    "a spine's colour": lambda axes, n: axes.spines["left"].set_color("rg"[n]),
    "a legend's words": lambda axes, n: axes.legend(axes.plot([1]), ["a"], labelcolor="rg"[n]),
    "a table's words": lambda axes, n: axes.table([["a"]])[0, 0].set_text_props(color="rg"[n]),
    "a line's dashes": lambda axes, n: axes.plot([1, 2], dashes=[2 + n, 2]),
    "a line's gaps": lambda axes, n: axes.plot([1, 2], "--", gapcolor="rg"[n]),
    "a marker's edge": lambda axes, n: axes.plot([1, 2], "x", mew=1 + n),
    "a minor label": lambda axes, n: axes.set_xticks([0.5], ["xy"[n]], minor=True),
    "a label's colour": lambda axes, n: axes.set_xticks([0, 1], ["a", "b"])[n].label1.set_color("red"),
    "a word's size": lambda axes, n: [axes.text(0, y, "word", fontsize=10 + 9 * (y == n)) for y in (0, 1)],
    "the marked points": lambda axes, n: axes.plot([1, 2, 3], "o-", markevery=[n]),
    "a slope": lambda axes, n: axes.axline((0, 0), slope=n + 1),
    "an image's origin": lambda axes, n: axes.imshow(GRID, origin=["lower", "upper"][n], extent=(0, 1, 0, 1)),
    "the colour below a limit": lambda axes, n: axes.imshow(
        GRID, vmin=2, cmap=colormaps["viridis"].with_extremes(under="rg"[n])
    ),
    "an ellipse": lambda axes, n: axes.add_collection(
        collections.EllipseCollection(n + 1, 1, 0, **at_centre(axes)), autolim=False
    ),
    "a circle": lambda axes, n: axes.add_collection(
        collections.CircleCollection([100 * (n + 1)], **at_centre(axes)), autolim=False
    ),
    "a turn": lambda axes, n: axes.add_artist(
        patches.Rectangle((0, 0), 1, 1, transform=transforms.Affine2D().rotate(n) + axes.transData)
    ),
    "a key": lambda axes, n: axes.quiverkey(axes.quiver([0], [0], [1], [1]), 0.5, 0.5, 1, f"{n} m/s"),
    "a box's place": lambda axes, n: axes.add_artist(
        offsetbox.AnnotationBbox(offsetbox.TextArea("x"), (n, 0))
    ),
}


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_a_change_is_seen_and_the_figures_size_is_not(draw):
    def described(n, size):
        figure = Figure(figsize=(size, size))
        draw(figure.add_subplot(), n)
        return describe(figure), describe_style(figure)

    assert described(0, 4) == described(0, 6) != described(1, 4)


@pytest.mark.slow
def test_a_style_that_was_accepted_without_details_passes_and_gets_them_when_accepted(course):
    course.step("import matplotlib.pyplot as plt\nplt.title('Up', color='red')\nplt.show()")
    course.accept()
    stored = json.loads(course.read("expected/a.json"))
    data = stored["steps"]["one"]["views"][0]["data"]
    data["style"] = [line for line in data["style"] if not line.startswith(plots.DETAIL)]
    course.write("expected/a.json", json.dumps(stored))
    assert course.problems() == []
    course.accept()
    course.edit("lessons/a.py", "red", "green")
    assert "+detail: texts #008000" in course.problems()[0].detail


def test_a_browser_gets_the_modules_that_describe_a_plot():
    names = zipfile.ZipFile(io.BytesIO(runtime_archive())).namelist()
    assert {f"own/gaai/runtime/outputs/{name}.py" for name in ("plot_data", "plot_styles")} <= set(names)
