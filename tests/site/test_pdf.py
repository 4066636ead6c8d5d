"""`gaai export --pdf`, judged by the text, the links and the bookmarks of a real PDF."""

import re
import sys

import nbformat
import pytest
from pypdf import PdfReader

from gaai.services.loopback import refusing_port
from tests.conftest import ROOT
from tests.throwaway import Throwaway

LESSON = r"""
    # Café

    ## Same title

    See [the other one](../docs/index.md#same-title), [a file](data.csv), [a server](http://localhost:8000/x),
    [the published home](https://example.org/course/) and [elsewhere](https://example.com/page).
    So does [the answer](#output_answer).

    ~~~python run
    from gaai import diagram, table
    print("\n".join(f"line {n}" for n in range(1, 91)))
    table([f"column{n}" for n in range(30)], [[f"cell{n}" for n in range(30)]])
    table(["long_heading"], [[n] for n in range(120)])
    diagram('flowchart LR; a["drawn" ] -- "an edge" --> b["node"]')
    ~~~

    $$\sqrt{\alpha}$$

    === "First tab"
        Under the first.
    === "Second tab"
        Under the second.

    !!! exercise "Sum"
        ??? solution
            ~~~python run name="answer"
            40_000 + 2
            ~~~

    ~~~mermaid
    gantt
    flowchart :a1, no date, 3d
    ~~~

    ![A lost picture](http://127.0.0.1:PORT/lost.png)

    ## The end
"""


@pytest.fixture(scope="module")
def printed(browser, tmp_path_factory):
    course = Throwaway(tmp_path_factory.mktemp("pdf") / "mon cours é")
    site = {
        "site_name": "A <b> & Z",
        "site_url": "https://example.org/course/",
        "site_description": "What the cover says",
        "markdown_extensions": [{"pymdownx.tabbed": {"alternate_style": True}}, {"toc": {"permalink": True}}],
        "nav": ["index.md", {"Part one": ["lessons/a.md"]}],
    }
    languages = [{"locale": "fr", "name": "Français"}, {"locale": "en", "name": "English", "default": True}]
    gaai = {"maths": True, "notebooks": ["lessons/*.ipynb"]}
    course.configure(site | {"plugins": ["macros", {"gaai": gaai}, {"i18n": {"languages": languages}}]})
    course.write("docs/index.fr.md", "# Accueil\n\n## Same title\n")
    course.write("docs/index.md", "# Home\n\n" + "Filler.\n\n" * 60 + "## Same title\n\nThe home's own.\n")
    course.write("docs/unlisted.md", "No heading, and not in nav.\n")
    course.write("lessons/data.csv", "1,2\n")
    cells = [nbformat.v4.new_markdown_cell("# A notebook"), nbformat.v4.new_code_cell("7 * 1111")]
    course.write("lessons/n.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    mermaid = "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js"
    course.write(mermaid, (ROOT / mermaid).read_bytes())
    with refusing_port() as port:
        course.cells(LESSON.replace("PORT", str(port)))
        course.ok("accept")
        finished = course.ok("export", "--pdf", "out/course.pdf")
    reader = PdfReader(course.root / "out/course.pdf")
    reader.said, reader.texts = finished, [" ".join(page.extract_text().split()) for page in reader.pages]
    return reader


def page_of(pdf, text):
    """The number of the first page that has a text, after the cover and the contents."""
    return next(number for number, each in enumerate(pdf.texts, 1) if number > 2 and text in each)


def links(pdf, number):
    """Where a page's links lead: to a page's number, or to an address."""
    for link in (each.get_object() for each in pdf.pages[number - 1].get("/Annots", [])):
        if "/Dest" in link:
            yield pdf.get_destination_page_number(pdf.named_destinations[link["/Dest"]]) + 1
        else:
            yield link["/A"]["/URI"]


def bookmarks(pdf, items):
    return [
        bookmarks(pdf, each)
        if isinstance(each, list)
        else (each.title, pdf.get_destination_page_number(each) + 1)
        for each in items
    ]


@pytest.mark.slow
def test_the_cover_the_contents_and_the_bookmarks_lead_to_the_right_pages(printed):
    assert printed.texts[0] == "A <b> & Z What the cover says https://example.org/course/"
    assert printed.metadata.title == "A <b> & Z"
    texts = "Filler.", "The home's own.", "the other one", "The end", "7777", "No heading"
    home, own, lesson, end, notebook, unlisted = (page_of(printed, text) for text in texts)
    assert bookmarks(printed, printed.outline) == [
        ("Home", home),
        [("Same title", own)],
        ("Part one", lesson),
        [("Café", lesson), [("Same title", lesson), ("The end", end)], ("A notebook", notebook)],
        ("Unlisted", unlisted),
    ]
    assert f"Same title {lesson} The end {end} A notebook {notebook}" in printed.texts[1]
    assert list(links(printed, 2)) == [home, own, lesson, lesson, lesson, end, notebook, unlisted]
    assert f"Printed {len(printed.pages)} pages" in printed.said.out


@pytest.mark.slow
def test_links_stay_inside_or_go_to_a_public_address(printed):
    assert list(dict.fromkeys(links(printed, page_of(printed, "the other one")))) == [
        page_of(printed, "The home's own."),
        "https://example.org/course/lessons/data.csv",
        page_of(printed, "Filler."),
        "https://example.com/page",
        page_of(printed, "40002"),
    ]


@pytest.mark.slow
def test_nothing_is_left_folded_scrolled_away_or_undrawn(printed):
    text = " ".join(printed.texts)
    assert "First tab Under the first. Second tab Under the second." in text
    assert all(each in text for each in ("40002", "line 90", "cell29", "an edge", "𝛼"))
    assert (
        text.count("flowchart") == 2
    )  # in the cell's code, and in the diagram that parses but can't be drawn
    assert text.count("long_heading") > 2  # in the code, and atop each page of the table
    assert "sqrt" not in text and "¶" not in text and "Accueil" not in text


@pytest.mark.slow
def test_what_could_not_be_drawn_is_named(printed):
    gaps = re.findall(r"lessons/a\.md: (a \w+ [\w ]+):", printed.said.err)
    assert gaps == ["a diagram is not drawn", "a picture did not load"]


@pytest.mark.slow
def test_whatever_is_wider_than_the_paper_or_longer_than_its_frame_is_printed_whole(browser, course):
    def row(name, form="{} "):
        return "".join(form.format(f"{name}{n}x", at=100 * n) for n in range(20))

    course.write("docs/inner.html", f'<body style="white-space: nowrap">{row("inner")}')
    course.cells(f"""
        ~~~python run hide="code"
        import pandas as pd
        pd.DataFrame([[f"styled{{n}}x" for n in range(20)]]).style.highlight_max()
        ~~~

        ~~~python run hide="code"
        pd.DataFrame([[f"long{{n}}x"] for n in range(130)]).style.highlight_max()
        ~~~

        <div style="width: 1400px; text-align: right">{row("fixed")}</div>

        <div style="display: flex">{row("flex", '<div style="flex: 0 0 120px">{}</div>')}</div>

        <div style="overflow-x: auto"><div style="white-space: nowrap">{row("scrolled")}</div></div>

        <svg width="2000" height="40">{row("drawn", '<text y="20" x="{at}">{}</text>')}</svg>

        <iframe src="../../inner.html" height="60"></iframe>
    """)
    course.accept()
    assert course.ok("export", "--pdf", "a.pdf").err == ""
    text = "".join(page.extract_text() for page in PdfReader(course.root / "a.pdf").pages)
    wanted = [row(name).split() for name in ("styled", "fixed", "flex", "scrolled", "drawn", "inner")]
    assert [word for words in [*wanted, ["long0x", "long129x"]] for word in words if word not in text] == []


@pytest.mark.slow
def test_a_diagram_shrinks_into_the_room_that_its_page_has_left(browser, course):
    (course.root / "node_modules").symlink_to(ROOT / "node_modules")
    diagram = "```mermaid\nflowchart TB; top --> b --> c --> d --> e --> bottom\n```"
    course.write("docs/index.md", f'# Home\n\n<div style="height: 145mm">Above</div>\n\n{diagram}\n')
    course.ok("export", "--pdf", "a.pdf")
    last = PdfReader(course.root / "a.pdf").pages[-1].extract_text()
    assert "Above" in last and "bottom" in last and "flowchart" not in last


def test_without_chromium_it_says_how_to_get_it(course):
    finished = course.gaai("export", "--pdf", "a.pdf", GAAI_CHROMIUM=str(course.root / "none"))
    assert finished.code == 3 and "apt install chromium" in finished.err and "GAAI_CHROMIUM" in finished.err


@pytest.mark.slow
def test_drift_or_a_failing_browser_leaves_the_old_file_whole(course):
    course.write("a.pdf", "old")
    course.step("print(1)")
    not_a_browser = {"GAAI_CHROMIUM": sys.executable}
    assert course.gaai("export", "--pdf", "a.pdf", **not_a_browser).code == 1
    course.accept()
    finished = course.gaai("export", "--pdf", "a.pdf", **not_a_browser)
    assert finished.code == 3 and "printed nothing" in finished.err and "--headless" in finished.err
    assert course.read("a.pdf") == "old"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [([], "either a folder or a PDF"), (["--pdf", "docs"], "a folder"), (["--pdf", "mkdocs.yml"], "no PDF")],
)
def test_a_wrong_destination_is_refused(course, arguments, said):
    finished = course.gaai("export", *arguments)
    assert finished.code == 2 and said in finished.err
