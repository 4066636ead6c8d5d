"""Charts and widgets in Chromium: on the site, in the export and in the PDF."""

import json
import sys

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from gaai.site import charts, npm
from tests.browsing import AXE, served
from tests.conftest import ROOT
from tests.throwaway import Throwaway, execute

PAGE = """
# Charts

~~~python run hide="code"
import altair, ipywidgets, plotly.graph_objects as go
from bokeh.models import Div
from bokeh.layouts import column
from bokeh.plotting import figure, show

text = '</script><img src="data:," onerror="parent.document.title = 1">'
go.Figure(go.Bar(x=["quince", text], y=[3, 5]), {"template": "plotly_white"}).show()
data = altair.Data(values=[{"fruit": "medlar", "note": text}])
altair.renderers.enable("browser")
altair.Chart(data, width=900).mark_bar().encode(y="fruit:N", tooltip="note:N").show()
plot = figure(height=200)
plot.line([1, 2], [3, 4])
show(column(Div(text="damson"), plot))
ipywidgets.interact(lambda side, note: side * side, side=4, note=text);
~~~
"""


@pytest.fixture(scope="module")
def charted(tmp_path_factory):
    course = Throwaway(tmp_path_factory.mktemp("charts"))
    course.configure(
        {"site_url": "", "theme": {"name": "material", "font": False, "features": ["navigation.instant"]}}
    )
    course.edit("mkdocs.yml", "site_url: ''", "site_url: !ENV [SITE_URL, 'https://example.invalid/']")
    (course.root / "node_modules").symlink_to(ROOT / "node_modules")
    course.cells(PAGE)
    course.ok("accept")
    return course


def drawn_frames(page):
    expect(page.locator(".gaai-chart[data-state=drawn]")).to_have_count(3)
    frames = [page.frame_locator(".gaai-chart > iframe").nth(number) for number in range(3)]
    for frame, word in zip(frames, ("quince", "medlar", "damson"), strict=True):
        expect(frame.locator("#chart").get_by_text(word)).to_be_visible()
    return frames


def test_a_library_that_is_not_installed_comes_from_the_cdn(tmp_path):
    files = charts.for_export(tmp_path, ["&lt;script data-src=vega.js&gt;"])
    addresses = json.loads(files[f"{charts.FOLDER}/addresses.json"])
    assert addresses["vega.js"] == [f"{npm.CDN}/npm/{npm.pinned('vega')}/build/vega.min.js"]
    assert f"{charts.FOLDER}/vega.js" not in files and not charts.for_export(tmp_path, ["<p>Prose</p>"])


@pytest.mark.slow
def test_charts_load_where_they_are_fit_a_phone_and_follow_the_theme(visit, publish, charted):
    page = visit(publish(charted), width=375)
    page.wait_for_load_state("networkidle")  # instant navigation starts once the theme has the site's map
    assert not [each for each in page.requested if "/charts/" in each]
    page.evaluate("window.stays = true; document.querySelector('a[href$=\"lessons/a/\"]').click()")
    frames = drawn_frames(page)
    assert page.evaluate("window.stays") and page.title().startswith("Charts")
    assert len([each for each in page.requested if each.endswith("/charts/plotly.js")]) == 1
    for frame in page.locator(".gaai-chart > iframe").all():
        assert frame.bounding_box()["x"] + frame.bounding_box()["width"] <= 375
        assert "allow-same-origin" not in frame.get_attribute("sandbox")
    expect(page.get_by_role("slider", name="side")).to_have_attribute("aria-valuetext", "4")
    expect(page.locator(".gaai-output")).to_have_text("16")
    expect(page.get_by_text("needs a Jupyter kernel")).to_be_visible()
    page.add_script_tag(path=AXE)
    assert page.evaluate("axe.run('article', {iframes: false})")["violations"] == []
    page.evaluate("document.body.dataset.mdColorScheme = 'slate'")
    for frame, word in zip(frames, ("quince", "medlar"), strict=False):
        expect(frame.locator("#chart").get_by_text(word)).to_have_css("fill", "rgb(226, 228, 233)")


@pytest.mark.slow
def test_an_export_keeps_its_charts(visit, servers, charted, tmp_path):
    charted.ok("export", "--reuse", tmp_path / "out")
    assert execute([sys.executable, "-m", "mkdocs", "build"], tmp_path / "out").code == 0
    address = servers.enter_context(served(tmp_path / "out/site"))
    drawn_frames(visit(f"{address}lessons/a/"))


@pytest.mark.slow
def test_the_pdf_has_the_charts(browser, charted, tmp_path):
    assert "not drawn" not in charted.ok("export", "--reuse", "--pdf", tmp_path / "a.pdf").text
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages)
    assert all(word in text for word in ("quince", "medlar", "damson"))


@pytest.mark.slow
def test_a_chart_that_vega_can_t_read_fails_the_build_at_its_cell(course):
    chart = "altair.Chart(altair.Data(values=[{'n': 1}])).mark_bar().encode(y='n:Q').transform_filter"
    codes = [f"import altair\n{chart}('datum.n > 0')", f"{chart}('nosuch(datum.n)')"]
    course.cells("".join(f"~~~python run\n{code}\n~~~\n" for code in codes))
    course.ok("accept")
    assert "Vega's charts were not checked" in course.ok("build", "--reuse").text
    (course.root / "node_modules").symlink_to(ROOT / "node_modules")
    told = course.gaai("build", "--reuse")
    assert told.code and told.text.count("Vega can't read") == 1
    assert "lessons/a.md:5: Vega can't read this chart" in told.text and "nosuch" in told.text
