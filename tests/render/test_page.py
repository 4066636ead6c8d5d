"""A page's HTML is finished without a site builder."""

import sys

import pytest
from bs4 import BeautifulSoup

from gaai.pages.stash import Stash
from gaai.render.addresses import link_to
from gaai.render.page import Finishing, add_extensions, finish_page
from tests.throwaway import execute, outputs, published

PAGE = """
    # Sums

    ~~~python run
    print("<b>", 6 * 7)
    ~~~

    The root is $\\sqrt{2}$.

    ~~~mermaid
    flowchart LR
        accTitle: From A to B
        A --> B
    ~~~

    !!! exercise "Double it"
        ~~~python starter
        def double(n): ...
        ~~~

        ~~~python check
        assert double(2) == 4
        ~~~

        ~~~python run
        def double(n): return 2 * n
        ~~~
"""
WITHOUT_MKDOCS = """
import sys
from pathlib import Path

sys.modules.update(dict.fromkeys(["mkdocs", "properdocs", "material", "gaai.site"]))  # importing them fails

import jinja2

from gaai.engine import load_course, run_lessons
from gaai.engine.publication import Publication
from gaai.pages.expansion import Expansion
from gaai.pages.macros import PageMacros
from gaai.pages.stash import Stash
from gaai.render.html import HtmlRenderer
from gaai.render.page import Finishing, add_extensions, finish_page

course = load_course(Path.cwd())
(result,) = run_lessons(course, course.select())
publication, stash = Publication.of(course, lambda lesson: result), Stash()
renderer = HtmlRenderer(publication)
renderer.start_page("lessons/a/", str, {})
expansion = Expansion(jinja2.Environment(), PageMacros(publication, renderer, stash, "lessons/a.md", {}), 1)
expanded = expansion.finish(expansion.run_blocks(Path("lessons/a.md").read_text("utf-8")))
extensions, options = ["toc"], {}
add_extensions(extensions, options, maths=True)
print(finish_page(expanded, Finishing(stash, maths=True), extensions, options).html)
"""


def test_a_page_is_finished_where_mkdocs_cannot_be_imported_and_the_site_has_that_html(course):
    course.configure(maths=True)
    course.cells(PAGE)
    course.accept()
    finished = execute([sys.executable, "-c", WITHOUT_MKDOCS], course.root)
    assert finished.code == 0, finished.text
    html = finished.out.replace("\r\n", "\n").strip()
    page = BeautifulSoup(html, "html.parser")
    assert page.select_one(".highlight").text.strip() == 'print("<b>", 6 * 7)'
    assert outputs(html)[0] == "<b> 42\n"
    assert page.select_one(".gaai-maths math msqrt").text == "2"
    assert "A --> B" in page.select_one("pre.mermaid").text
    assert page.select_one(".gaai-description").text == "From A to B"
    assert page.select_one(".exercise #exercise-double-it").text == "Double it"
    assert "../../assets/gaai/live/lessons/a.zip" in str(page.select_one(".exercise"))
    published(course.root)
    assert html in course.page().replace("\r\n", "\n")


def test_it_gives_the_headings_and_a_cell_that_has_not_run():
    extensions, options, finishing = ["toc"], {}, Finishing(Stash(), maths=False)
    add_extensions(extensions, options, maths=False)
    first = finish_page("# One\n\n```python run\n1 + 1\n```\n", finishing, extensions, options)
    second = finish_page("# Two\n", finishing, extensions, options)
    assert (first.headings[0]["id"], first.stray_cell.code.strip()) == ("one", "1 + 1")
    assert (second.headings[0]["id"], second.stray_cell) == ("two", None)


@pytest.mark.parametrize(
    ("page", "link"),
    [
        ("", "assets/a%20b.zip"),
        ("lessons/a/", "../../assets/a%20b.zip"),
        ("lessons/v1.2/", "../../assets/a%20b.zip"),
        ("lessons/a.html", "../assets/a%20b.zip"),
        ("assets/", "a%20b.zip"),
    ],
)
def test_a_link_starts_at_the_pages_folder(page, link):
    assert link_to("assets/a b.zip", page) == link
