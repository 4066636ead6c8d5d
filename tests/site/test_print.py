"""One page, printed from the browser."""

import io

import pytest
from pypdf import PdfReader

from tests.browsing import published
from tests.throwaway import Throwaway

pytestmark = pytest.mark.slow

LESSON = """
    # The title

    ~~~python run
    from gaai import table
    print("\\n".join(f"line {n}" for n in range(1, 91)))
    print("wide " * 60 + "end" + "ing")
    table(["number", "kind"], [[f"row{n}", "odd" if n % 2 else "even"] for n in range(12)])
    ~~~

    !!! exercise
        ??? solution
            ~~~python run
            40_000 + 2
            ~~~

    === "First"
        Quince.

    === "Second"
        Medlar.
"""


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    course = Throwaway(tmp_path_factory.mktemp("print"))
    theme = {"name": "material", "font": False, "palette": {"scheme": "slate"}}
    course.configure(
        {"theme": theme, "markdown_extensions": [{"pymdownx.tabbed": {"alternate_style": True}}]}
    )
    course.cells(LESSON)
    course.accept()
    with published(course.root, tmp_path_factory.mktemp("www")) as address:
        yield address


def on_paper(page):
    return " ".join(" ".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages).split())


@pytest.mark.parametrize("javascript", [True, False])
def test_no_output_is_cut_and_folds_and_tabs_are_open(visit, javascript):
    text = on_paper(visit("lessons/a/", javascript=javascript))
    assert "First Quince. Second Medlar." in text
    assert all(each in text for each in ("line 90", "wide ending", "row11", "40002"))
    assert "Filter" not in text


def test_a_filtered_table_says_so(visit):
    page = visit("lessons/a/")
    page.get_by_label("Filter the rows").fill("odd")
    text = on_paper(page)
    assert "Filter the rows odd 6 of 12 rows" in text and "row11" in text and "row10" not in text


def test_a_dark_page_prints_in_dark_ink(visit):
    page = visit("lessons/a/", scheme="dark")
    brightest = """elements => Math.max(...elements.flatMap(
        element => getComputedStyle(element).color.match(/[\\d.]+/g).slice(0, 3).map(Number)))"""
    text = page.locator("article :is(h1, td)")
    assert text.evaluate_all(brightest) > 200
    page.emulate_media(media="print")
    page.wait_for_function(f"({brightest})([...document.querySelectorAll('article :is(h1, td)')]) < 100")
