"""Formulas in a built site, in a browser and in an export."""

import json
import sys

import pytest
from bs4 import BeautifulSoup

from gaai.errors import GaaiError
from tests.browsing import AXE, served
from tests.site.serving import serving
from tests.throwaway import execute, published

LONG = " + ".join(f"x_{{{n}}}" for n in range(40))
PAGE = rf"""
# Sums of $x^2$

$\newcommand{{\half}}{{\frac12}}$ It costs $5-$10, and $\half \R$ is $ \alpha $.
$$ {LONG} \label{{long}} $$
By $\eqref{{long}}$, ${LONG}$.

$$
a = b
$$

- A list with $y$

| $|z|$ | b |
|---|---|
| 1 | 2 |
"""


def notebook(*cells):
    listed = [{"cell_type": "markdown", "metadata": {}, "source": each.splitlines(True)} for each in cells]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": listed}, indent=1
    ).encode()


def test_a_mistake_has_its_file_line_and_command(course):
    course.configure(maths=True, notebooks=["lessons/n.ipynb"])
    course.write("docs/a.md", b"\xef\xbb\xbf# A\r\n\r\n`\\fraq`\r\n\r\n$$\r\na \\\\\r\n\\fraq{b}\r\n$$")
    text = course.write("lessons/n.ipynb", notebook("# N", "Fine: $x$\n\nNot: $\\sqr{é}$")).read_text()
    latex = "type('L', (), {'_repr_latex_': lambda _: '$' + chr(92) + 'nope$'})()"
    course.cells(f"# B\n\n~~~python run\n{latex}\n~~~\n", "b")
    course.accept("b")
    with pytest.raises(GaaiError) as raised:
        published(course.root)
    line = text.count("\n", 0, text.index("Not:")) + 1
    for place, command in [
        ("docs/a.md:7", "fraq"),
        (f"lessons/n.ipynb:{line}", "sqr"),
        ("lessons/b.md:3", "nope"),
    ]:
        assert f'{place}: this formula can\'t be drawn: unknown command "\\{command}"' in str(raised.value)


def test_a_figure_is_one_value_and_never_tex(course):
    course.configure(maths=True)
    page = r"""
        $2^{{ figures.n }}$ ${{ figures.odd }} + 1$ $\text{at {{ figures.odd }}}$
        ${{ "%.1f" | format(figures.p) }}$ ${{ figures.tex | safe }}$ for ${{ figures.p }}-${{ figures.p }}
    """
    odd = r"5% \bf}$<b>_"
    course.step(f"return {{'n': 12, 'p': 0.25, 'odd': {odd!r}, 'tex': 'a^b'}}", page=page)
    course.accept()
    published(course.root)
    article = BeautifulSoup(course.page(), "html.parser")
    texts = [each.text.replace("\xa0", " ") for each in article.select("math")]
    assert texts == ["212", f"{odd}+1", f"at {odd}", "0.2", "ab"]
    assert [each.text for each in article.select("msup > :last-child")] == ["12", "b"]
    assert "for $0.25-$0.25" in article.text


def test_only_a_site_with_a_formula_has_the_font(course):
    course.configure(maths=True)
    font = course.root / "site/assets/gaai/fonts/maths.woff2"
    published(course.root)
    assert not font.exists()
    course.write("docs/a.md", "$x$")
    for _ in ("rendered", "taken from the cache"):
        published(course.root)
        assert font.is_file() and font.with_name("maths-licence.txt").is_file()


def test_a_translation_draws_its_own_formulas(course):
    languages = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}]
    course.configure({"plugins": [{"i18n": {"languages": languages}}, {"gaai": {"maths": True}}]})
    course.write("docs/index.fr.md", r"$\text{si $x$} \label{a}$")
    published(course.root)
    assert "<mi>x</mi>" in course.read("site/fr/index.html") and "<math" not in course.read("site/index.html")
    assert (course.root / "site/assets/gaai/fonts/maths.woff2").is_file()


@pytest.mark.slow
def test_the_preview_tells_of_a_mistake_and_gets_the_font_with_the_first_formula(course):
    course.configure(maths=True)
    course.cells("# A\n\nPlain.\n")
    with serving(course) as server:
        server.shows("Plain.")
        course.edit("lessons/a.md", "Plain.", r"$\fraq12$")
        server.shows("unknown command")
        course.edit("lessons/a.md", "fraq", "frac")
        server.shows("<mfrac>", without="unknown command")
        assert server.client.get("/assets/gaai/fonts/maths.woff2").content.startswith(b"wOF2")


@pytest.mark.slow
def test_long_formulas_scroll_on_a_phone(course, visit, publish):
    course.configure(maths=True, tex_macros={"R": r"\mathbb{R}"})
    course.write("docs/a.md", PAGE)
    address = publish(course)
    assert not any("woff2" in each for each in visit(address).requested)
    page = visit(f"{address}a/", width=360)
    assert page.evaluate("document.fonts.ready.then(all => [...all].map(font => font.status))") == ["loaded"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for box in ("math[display=block][tabindex]", ".gaai-long[tabindex]"):
        page.locator(box).press("ArrowRight")
        page.wait_for_function("box => document.querySelector(box).scrollLeft > 0", arg=box)
    number = page.locator(".gaai-tag")
    assert number.inner_text() == "(1)" and number.bounding_box()["x"] < 360
    page.add_script_tag(path=AXE)
    assert page.evaluate("axe.run('article').then(found => found.violations.map(each => each.id))") == []


@pytest.mark.slow
def test_an_export_keeps_the_tex_and_draws_the_same(course, visit, servers, tmp_path):
    course.configure(maths=True, tex_macros={"R": r"\mathbb{R}"}, notebooks=["lessons/n.ipynb"])
    course.write("docs/a.md", PAGE)
    course.write("lessons/n.ipynb", notebook("# N", "$\\def\\half{h}$ So $\\half \\R$ is\n$$c$$\nand $ d $."))
    published(course.root)
    course.ok("export", out := tmp_path / "out")
    markdown = (out / "docs/a.md").read_text()
    assert "$$\na = b\n$$" in markdown and r"$\half \R$" in markdown and "with $y$" in markdown
    assert execute([sys.executable, "-m", "mkdocs", "build", "--strict"], out).code == 0
    address = servers.enter_context(served(out / "site"))
    for name in ("a", "lessons/n"):
        page = visit(f"{address}{name}/")
        built = BeautifulSoup(course.read(f"site/{name}/index.html"), "html.parser")
        assert page.locator("article math").all_text_contents() == [each.text for each in built("math")]
        assert not page.locator(".arithmatex").count()
    assert "costs $5-$10" in visit(f"{address}a/").locator("article").inner_text()


@pytest.mark.slow
def test_lines_and_large_brackets_are_seen_in_chromium(course, visit, publish):
    course.configure(maths=True)
    course.write("docs/index.md", r"$ab$ $\overline{ab}$ $(a)$ $\left(a\right)$ $\bigg(a\bigg)^2$")
    page = visit(publish(course))
    page.evaluate("document.fonts.ready")
    plain, lined, small, fitted, large = page.locator("article math").all()
    assert lined.locator("mrow").first.evaluate("row => getComputedStyle(row).borderTopStyle") == "solid"
    assert fitted.bounding_box()["width"] == pytest.approx(small.bounding_box()["width"], abs=1)
    opening, closing = (each.bounding_box()["height"] for each in large.locator("mo").all())
    assert opening == closing > 2 * plain.bounding_box()["height"]


def test_a_books_inline_value_is_one_value_in_a_formula(course):
    course.configure(notebooks=["lessons/q.qmd"])
    course.write(
        "lessons/q.qmd", "# Q\n\n```{python}\nn = 12\n```\n\n$2^`{python} n`$ and $`{python} '5%'` + 1$\n"
    )
    course.accept("q")
    published(course.root)
    page = BeautifulSoup(course.page("q"), "html.parser")
    assert [each.text for each in page.select("msup > :last-child, mtext")] == ["12", "5%"]


def test_a_starred_tag_with_a_label_has_parentheses_in_a_reference_alone(course):
    course.configure(maths=True)
    rows = r"\begin{align} a \tag*{$<$A} \label{a} \\ b \label{b} \end{align}"
    course.write("lessons/a.md", rf"$${rows}$$ $$c \label{{c}} \tag*{{C}}$$ By $\eqref{{a}}$ and [](#c).")
    published(course.root)
    article = BeautifulSoup(course.page(), "html.parser")
    assert [each.text for each in article.select(".gaai-tag")] == ["<A", "(1)", "C"]
    assert [each.text for each in article.select(".gaai-ref")] == ["(<A)", "(C)"]
    assert article.select(".gaai-tag #a")
