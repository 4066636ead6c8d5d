import shutil

import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT

pytestmark = pytest.mark.slow

LIBRARY = "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js"
# Material draws into a closed shadow root.
OPEN_ROOTS = "const attach = Element.prototype.attachShadow;"
OPEN_ROOTS += "Element.prototype.attachShadow = function () { return attach.call(this, {mode: 'open'}) }"
FOREST_GREEN = "rgb(205, 228, 152)"


@pytest.mark.parametrize(("theme", "own"), [("material", False), ("material", True), ("readthedocs", False)])
def test_mermaid2s_arguments_and_library_draw_the_diagram(course, visit, publish, theme, own):
    library = course.write("docs/js/drawing.js" if own else LIBRARY, b"")
    shutil.copy(ROOT / LIBRARY, library)
    options = {"arguments": {"theme": "forest"}} | ({"javascript": "js/drawing.js"} if own else {})
    look = {"name": theme, "font": False, "highlightjs": False}
    course.configure({"theme": look, "plugins": ["search", {"mermaid2": options}, "gaai"]})
    course.write("docs/chart.md", "```mermaid\nflowchart LR\n  a --> b\n```\n")
    address = publish(course)
    page = visit(address)
    assert not any(library.name in url for url in page.requested)
    page.add_init_script(OPEN_ROOTS)
    page.goto(address + "chart/")
    expect(page.locator(".node rect").first).to_have_css("fill", FOREST_GREEN)
    assert sum(library.name in url for url in page.requested) == 1


def test_mermaid2s_version_comes_from_a_cdn_and_the_build_asks_none(course):
    course.configure({"plugins": [{"mermaid2": {"version": "10.9.1"}}, "gaai"]})
    course.ok("build")
    assert "/npm/mermaid@10.9.1/" in course.read("site/assets/gaai/diagrams.js")
