"""Charts and widgets are stored as their data, and compared by it."""

import json

import pytest

from gaai.engine.checking.differences import chart_lines
from gaai.engine.checking.older_outputs import has_data_of_html
from gaai.engine.results import Output
from gaai.runtime.events import View
from gaai.runtime.outputs.charts import KIND, PLOTLY, as_chart
from gaai.runtime.outputs.forms import UNSHOWN
from gaai.runtime.outputs.widgets import MEDIA_TYPE, add_saved_state, widget_form, widget_reference


def cells(*codes):
    return "".join(f"~~~python run\n{code}\n~~~\n\n" for code in codes)


def test_plotly_s_packed_arrays_become_numbers():
    packed = {"dtype": "i2", "bdata": "AQACAAMA//8=", "shape": "2, 2"}
    chart = as_chart({PLOTLY: {"data": [{"z": packed, "y": {"dtype": "f4", "bdata": "AADAfw=="}}]}})
    assert chart["spec"]["data"] == [{"z": [[1, 2], [3, -1]], "y": [None]}]


@pytest.mark.parametrize("ending", ["v5+json", "v6.json"])
def test_vega_s_version_and_digests_are_not_compared(ending):
    def lines(digit, y):
        name = f"data-{digit * 32}"
        spec = {"$schema": digit, "data": {"name": name}, "datasets": {name: [{"y": y}]}}
        spec["params"] = [{"name": f"param_{digit * 16}"}]
        return set(chart_lines(as_chart({f"application/vnd.vegalite.{ending}": spec})))

    assert lines("a", 0.1 + 0.2) == lines("b", 0.3)
    assert lines("a", 1) - lines("b", 2) == {"datasets.data-no1[0].y = 1\n"}


def test_a_chart_that_was_accepted_as_html_is_still_held_to_its_data():
    html = '<script>Plotly.newPlot(  "a-1",  [{"y":[2,3]}], {})</script>'
    accepted = Output(views=[View("text.html", html, (0, 1))])
    for y, is_same in (([2, 3], True), ([2, 4], False)):
        now = Output(views=[View(KIND, as_chart({PLOTLY: {"data": [{"y": y}]}}), (0, 1))])
        assert has_data_of_html(now, accepted) == is_same


def test_a_widget_of_another_package_is_not_shown():
    state = {"_view_name": "MapView", "_view_module": "leaflet"}
    first, _ = widget_form("a", {"a": state}.get).data
    assert (first.kind, first.data) == (UNSHOWN, "the widget Map of leaflet")


def test_a_stored_widget_takes_its_state_from_the_notebook_s_metadata():
    own = {"_view_module": "@jupyter-widgets/controls"}
    models = {
        "a": {"state": own | {"_view_name": "VBoxView", "children": ["IPY_MODEL_b"]}},
        "b": {"state": own | {"_view_name": "IntSliderView", "value": 3, "min": 0, "max": 4}},
    }
    output = {"data": {MEDIA_TYPE: {"model_id": "a"}}}
    add_saved_state(output, {"widgets": {"application/vnd.jupyter.widget-state+json": {"state": models}}})
    assert widget_reference(output["data"], {}).text == "[slider: 3]\n"


@pytest.mark.slow
def test_plotly_drifts_by_a_point_and_not_by_its_default_template(course):
    course.write("lessons/given.py", "y, template = 3, 'plotly'\n")
    code = "import given, plotly.io, plotly.graph_objects as go\nplotly.io.templates.default = given.template"
    figure = "go.Figure(go.Bar(y=[2, given.y], marker_color=go.Figure().layout.template.layout.colorway[0]))"
    course.cells(cells(code, f"{figure}.show(renderer='browser')", figure))
    course.accept()
    assert len(course.read("expected/a.json")) < 3000
    course.write("lessons/given.py", "y, template = 4, 'seaborn'\n")
    problems = course.problems()
    assert len(problems) == 2
    for problem in problems:
        changed = [line for line in problem.detail.split("\n")[2:] if line[0] in "+-"]
        assert changed == ["-data[0].y[1] = 3", "+data[0].y[1] = 4"]


@pytest.mark.slow
def test_bokeh_drifts_by_a_point_and_not_by_its_ids(course):
    course.write("lessons/given.py", "y = 3\n")
    course.step(
        """
        import given, numpy
        from bokeh.plotting import figure, show
        for _ in range(given.y):
            plot = figure(title="Trees")
        plot.line([1, 2, 3], numpy.array([numpy.nan, 2, given.y]))
        show(plot)
        """
    )
    course.accept()
    course.write("lessons/given.py", "y = 4\n")
    [problem] = course.problems()
    changed = [line for line in problem.detail.split("\n")[2:] if line[0] in "+-"]
    assert changed == [
        f"{sign}roots[0].renderers[0].data_source.data.y.array[2] = {y}" for sign, y in ("-3", "+4")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import altair\naltair.Chart('cars.json').mark_bar()", "the chart loads cars.json"),
        ("import altair\naltair.Chart('https://example.invalid').mark_bar().encode(x='y')", "without a type"),
        (
            "from bokeh.plotting import figure, show\nplot = figure(); plot.line('x', 'y'); show(plot)",
            "Bokeh can't draw this chart",
        ),
        ("import ipywidgets\nipywidgets.interact(lambda x: 1 / x, x=0)", "ZeroDivisionError"),
    ],
)
def test_what_can_t_be_shown_fails_at_its_cell(course, code, message):
    course.cells(f"# A\n\n{cells(code)}")
    [problem] = course.result().problems
    assert message in str(problem) and problem.file == "lessons/a.md" and 3 <= problem.line <= 5


def test_a_notebook_s_widgets_have_their_last_state_and_nothing_that_varies(course):
    codes = [
        "import ipywidgets as w\nfrom IPython.display import HTML\n"
        "box = w.interactive(lambda x: print(3 * x), x=10)\nbox",
        "out = w.Output()\nw.VBox([w.Password('hunter'), out])",
        "box.children[0].value = 11\nwith out:\n    print('gone')\n    out.clear_output(wait=True)\n"
        "    display(HTML('<b>kept</b>'))\n    print('too')\nout.append_stdout('added')",
        "from tqdm.auto import tqdm\nfor _ in tqdm(range(3), postfix={'loss': 1}):\n"
        "    list(tqdm(range(2), leave=False))",
    ]
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}}
    course.write(
        "lessons/a.ipynb", json.dumps(notebook | {"cells": [blank | {"source": each} for each in codes]})
    )
    course.configure(notebooks=["lessons/a.ipynb"])
    result = course.result()
    assert result.problems == []
    assert [step.output.text for step in result.steps] == [
        "[slider: x 11]\n33\n",
        "[text: •••]\n<b>kept</b>\ntoo\nadded\n",
        "",
        "[html: 100%]\n[progress: 3]\n[html: 3/3 [loss=1]]\n",
    ]
    assert [(view.kind, view.span) for view in result.steps[1].output.views] == [
        ("interactive.widget", (0, 1)),
        ("text.html", (1, 2)),
        ("interactive.widget", (4, 4)),
    ]
    assert "hunter" not in repr(result.outputs) and "MODEL" not in repr(result.outputs)
