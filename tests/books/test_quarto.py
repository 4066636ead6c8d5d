"""Reading Quarto's pages: the parts that they give, with their lines, and what is warned of."""

import json
import re
from html import escape

import pytest

from gaai.engine import Output, load_course
from gaai.engine.checking.differences import without_ids
from gaai.engine.source.readers.reader import Box, Listing, Prose, all_parts
from gaai.errors import GaaiError
from gaai.runtime.events import View
from gaai.runtime.job import Cell
from gaai.runtime.outputs.links import files_named


@pytest.fixture
def read(course):
    """The lesson of a page. Write ~~~ for its fences."""

    def lesson(text, name="a.qmd"):
        course.configure(notebooks=[name])
        course.write(name, text.replace("~~~", "```") if isinstance(text, str) else text)
        loaded = load_course(course.root)
        if loaded.problems:
            raise loaded.problems[0]
        return loaded.by_page[name]

    return lesson


def prose(lesson):
    text = "\n\n".join(part.markdown for part in all_parts(lesson.parts) if isinstance(part, Prose))
    return re.sub(r"</?gaai-[^>]*>", "", text).strip()


def told(lesson):
    return [warning.headline for warning in lesson.warnings]


def boxes(lesson):
    return [part for part in all_parts(lesson.parts) if isinstance(part, Box)]


def test_a_cell_knows_its_file_and_the_line_above_its_code(course, read):
    course.write("parts/_more.qmd", "---\ntitle: Unused\n---\n\n```{python}\nthird\n```\n")
    lesson = read("""
        ---
        title: A
        ---
        ~~~{python}
        #| echo: false
        # | label: one

        first
        ~~~

        :::: callout-note
        - An item

          ~~~{python}
          second
          ~~~
        :::
        {{< include parts/_more.qmd >}}
    """)
    assert [(cell.code, cell.file, cell.line) for cell in lesson.cells] == [
        *(("first", "", 7), ("second", "", 14)),
        ("third", "parts/_more.qmd", 5),
    ]
    assert lesson.included == ("parts/_more.qmd",) and told(lesson) == []


def test_a_file_as_windows_saves_it_reads_the_same(read):
    text = "---\ntitle: A\n---\n\n::: callout-tip\n```{python}\n#| echo: false\n1\n```\n:::\n"
    text += "\n| a |\n|---|\n| 1 |\n\n: Cap\n"
    saved = "\ufeff" + text.replace("\n", " \r\n").rstrip()
    assert read(saved.encode()).parts == read(text).parts


@pytest.mark.parametrize(
    ("chunk", "wanted"),
    [
        ("{python}\n#| echo: false", {"hide": "code"}),
        ("{python}\n#| output: false", {"hide": "output"}),
        ("{python}\n#| include: false", {"hide": "all"}),
        ("{python}\n#| error: true", {"raises": "Exception"}),
        ("{python}\n#| code-fold: true", {"fold": "code", "warnings": "shown"}),
        ("{python}\n#| warning: false", {"warnings": "dropped"}),
        (
            "{python}\n#| fig-cap: |\n#|   Two\n#|   lines\n#| label: fig-a",
            {"caption": "Two lines", "label": "fig-a"},
        ),
        (
            "{python}\n#| label: fig-a\n#| fig-cap: [A, B]",
            {"panels": (("fig-a-1", "A"), ("fig-a-2", "B")), "label": ""},
        ),
        ("{python}\n#| layout-nrow: 2\n#| fig-subcap: [a, b, c, d, e, f]", {"columns": 3}),
        (
            "{python fig-a, echo=F, fig.cap='A, b', dim=c(1, 2)}",
            {"hide": "code", "caption": "A, b", "label": "fig-a"},
        ),
        ('{python}\n#| results="hide",\n#| echo=FALSE', {"hide": "all"}),
    ],
)
def test_a_chunks_options(read, chunk, wanted):
    (cell,) = read(f"~~~{chunk}\nx\n~~~\n").cells
    assert {key: getattr(cell, key) for key in wanted} == wanted and cell.code == "x"


def test_the_nearest_setting_wins(course, read):
    course.write("_quarto.yml", "execute: {echo: false, error: true, output: false}\n")
    course.write("part/_metadata.yml", "format: {html: {execute: {output: true}}}\n")
    text = "---\nexecute: {error: false}\n---\n~~~{python}\n1\n~~~\n\n~~~{python}\n#| echo: true\n2\n~~~\n"
    assert [(cell.hide, cell.raises) for cell in read(text, "part/a.qmd").cells] == [("code", ""), ("", "")]


def test_only_a_chunk_runs(read):
    lesson = read("""
        ~~~{python}
        #| eval: false
        skipped
        ~~~
        ~~~{.python filename="a.py"}
        shown
        ~~~
        ~~~{{python}}
        quoted
        ~~~
        ~~~{sh}
        other
        ~~~
        ~~~{=latex}
        \\newpage
        ~~~
    """)
    assert lesson.parts == (
        Listing("skipped", "python"),
        Listing("shown", "python", "a.py", is_cell=False),
        Listing("```{python}\nquoted\n```", "markdown", is_cell=False),
        Listing("other", "sh", is_cell=False),
    )


def test_knitrs_pictures_and_inline_code(read):
    lesson = read("""
        ~~~{r setup, include=FALSE}
        knitr::opts_chunk$set(echo = FALSE)
        ~~~

        ~~~{r fig-a, fig.cap="A", out.width="50%"}
        knitr::include_graphics("a.png", dpi = 270)
        ~~~

        It has `r nrow(x)` rows.
    """)
    assert '<img src="a.png" alt="" style="width:50%">' in prose(lesson) and boxes(lesson)[0].label == "fig-a"
    assert [(cell.hide, "nrow(x)" in cell.code) for cell in lesson.cells] == [("all", False), ("all", True)]


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ('"A" -- `"b" -- @fig-c` and $a_{--} ~ b^2^$', '“A” – `"b" -- @fig-c` and $a_{--} ~ b^2^$'),
        ("From ~5 to ~10, ~~gone~~", "From \\~5 to \\~10, ~~gone~~"),
        (
            '<a title="it\'s">x</a> https://a.org/a--b me@a.org',
            '<a title="it\'s">x</a> https://a.org/a--b me@a.org',
        ),
        ("A\\index{a} b\n<!-- note -->\nc", "A b\nc"),
        ("`<b>`{=html}x`\\bf`{=latex} [y]{.content-hidden when-format='html'}", "<b>x"),
        ("[a](/data/b.csv){target=_blank}", "[a](<data/b.csv>)"),
        ("x ![A](a){height=20}", 'x <img src="a.png" alt="A" style="height:20px">'),
        ("| One\n|  two", "One<br>\xa0two"),
        ("{{< kbd Ctrl-C >}} {{{< var a >}}}", "<kbd>Ctrl-C</kbd> {{< var a >}}"),
        ("::: hidden\n$$\\def\\R{x}$$\nunseen\n:::", "$$\\def\\R{x}$$"),
        ("![](a.png)\n*b*", '<img src="a.png" alt=""><wbr>\n*b*'),
        ("~~~{=html}\n<!-- a\n\nb -->\n~~~", "<div><!-- a\nb --></div>"),
        ("|a\t|\n|--\t|\n|1\t|", "| a |\n|--|\n| 1 |"),
        ("1. One\n    a. two\n    b. three", 'One\n\n<div class="gaai-letters"></div>\n\n 1. two\n 1. three'),
        ("<div>\n*a*\n</div>", "<div>\n\n*a*\n</div>"),
        ("-----\nA   B\n--- ---\n1   2\n3\n\n4   5\n-----", "| A | B |\n|----|---|\n| 1 3 | 2 |\n| 4 | 5 |"),
        ("a | b\n--|--\n$|x|$ | `|`", "| a | b |\n|--|--|\n| $|x|$ | `\\|` |"),
    ],
)
def test_pandocs_markdown(read, written, wanted):
    assert prose(read(f"{written}\n")) == wanted


def test_a_callout_takes_its_title_from_a_heading(read):
    (box,) = boxes(read('::: {.callout-important collapse="true"}\n## Mind *this*\nText\n:::\n'))
    assert (box.kind, box.title, box.fold, box.parts[0].line) == ("danger", "Mind *this*", "closed", 2)


def test_what_is_foreign_is_named_with_its_line_and_still_shown(read):
    lesson = read(r"""
        ---
        filters: [mine.lua]
        ---
        ::: {.sparkle speed=2}
        Kept [too]{.shiny},
        {{< fa star >}} \textbf{bold} {{< var none >}}
        :::
        :::

        ~~~{python}
        #| magic: 1
        #| eval: !expr ready
        1
        ~~~

        ~~~{ojs}
        viewof x
        ~~~

        {{< include gone.qmd >}}

        ::: callout-note
        Open
        ::: {.a} b
    """)
    assert sorted(told(lesson), key=lambda text: (int(text.split(":")[1]), text)) == [
        "a.qmd:2: gaai doesn't follow filters in the front matter",
        "a.qmd:4: gaai doesn't follow .sparkle in a div",
        "a.qmd:4: gaai doesn't follow speed in a div",
        "a.qmd:5: gaai doesn't follow .shiny in a span",
        "a.qmd:6: \\textbf is TeX, and is shown as text",
        "a.qmd:6: gaai doesn't follow the shortcode fa",
        "a.qmd:6: none has no value for the shortcode var",
        "a.qmd:8: these colons close no div",
        "a.qmd:10: gaai doesn't follow magic in a chunk",
        "a.qmd:10: the option eval is computed, and is not followed",
        "a.qmd:16: a chunk of ojs is shown and not run",
        "a.qmd:20: there is no file gone.qmd to include",
        "a.qmd:22: this div is not closed",
        "a.qmd:24: these colons open no div",
    ]
    assert all(words in prose(lesson) for words in ("Kept", "too", "{{< fa star >}}", "bold", "Open"))


@pytest.mark.parametrize("formula", [r"$ \mu $", r"$ a_{--} ~ \hat x'$", r"\[\sum [a]{.b}\]"])
def test_what_is_drawn_as_a_formula_is_left_as_it_is(read, formula):
    lesson = read(f"So {formula}, and -- more.\n")
    assert (prose(lesson), told(lesson)) == (f"So {formula}, and – more.", [])


@pytest.mark.parametrize("formula", [r"$\sqrt{`{python} x`}$", r"$$\sqrt{`{python} x`}$$"])
def test_inline_code_runs_in_a_formula(read, formula):
    lesson = read(f"So {formula}.\n")
    assert [cell.code for cell in lesson.cells] == ["x"] and "`" not in prose(lesson) and told(lesson) == []


def test_a_page_of_sql_runs(course, read):
    made = "~~~{sql}\n--| echo: false\nCREATE TABLE t AS SELECT 6 * 7 AS n;\n~~~\n"
    read(made + "\n~~~{sql}\nSELECT n FROM t;\n~~~\n")
    assert "42" in course.result().steps[1].output.text


@pytest.mark.parametrize(
    ("name", "other"), [("ojs", "python"), ("sql", "python"), ("sql", "r"), ("bash", "r")]
)
def test_a_chunk_that_cannot_run_says_so_and_leaves_no_gap(read, name, other):
    def page(option):
        return read(f"~~~{{{name}}}\n#| {option}\nx\n~~~\n\n~~~{{{other}}}\n1\n~~~\n")

    shown = page("echo: true")
    assert (shown.parts[0], told(shown)) == (
        Listing("x", name),
        [f"a.qmd:1: a chunk of {name} is shown and not run"],
    )
    assert told(page("include: false")) == [f"a.qmd:1: a chunk of {name} is not run"]
    assert told(page("eval: false")) == []
    with pytest.raises(GaaiError, match=f"a.qmd:1: a chunk of {name} can't run, and hides its code"):
        page("echo: false")


def test_what_is_left_out_is_neither_shown_nor_refused(read):
    lesson = read(
        "<!--\n~~~{ojs}\n//| echo: false\nx\n~~~\n-->\n\n~~~{mermaid}\n%%| include: false\ngraph\n~~~\n"
    )
    assert (lesson.parts, told(lesson)) == ((), [])


def test_a_projects_filters_are_named_in_each_build(course, read):
    course.write("_quarto.yml", "filters: [mine.lua]\n")
    assert told(read("Text\n")) == ["a.qmd:1: gaai doesn't follow filters in the project's settings"]


def test_options_that_are_no_yaml_are_refused_at_their_line(read):
    with pytest.raises(GaaiError, match=r"a\.qmd:5: this is not YAML"):
        read("Text\n\n~~~{python}\n#| echo: true\n#| fig-cap: a: b\n1\n~~~\n")


def test_a_projects_notebook_keeps_its_lines_and_its_tags(course, read):
    course.write("_quarto.yml", "")
    code = {"cell_type": "code", "outputs": [], "execution_count": None}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["Text\n", "\n", "::: odd"]},
        {**code, "metadata": {"tags": ["remove-input"]}, "source": ["#| output: false\n", "first"]},
        {"cell_type": "raw", "metadata": {}, "source": [":::"]},
    ]
    text = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)
    lesson, lines = read(text, "a.ipynb"), [line.strip() for line in text.split("\n")]
    (cell,) = (part for part in all_parts(lesson.parts) if isinstance(part, Cell))
    assert (lines[cell.line], cell.hide) == ('"first"', "all")
    assert [lines[warning.line - 1] for warning in lesson.warnings] == ['"::: odd"']


def test_a_map_in_a_frame_names_no_file_and_its_ids_are_no_drift():
    def drawn(name):
        inner = f'<script src="https://a.org/a.js"></script><style> .tip_{name} {{}} </style>'
        html = f'<iframe srcdoc="{escape(inner)}"></iframe>'
        assert list(files_named(html, "a.qmd")) == []
        return without_ids(Output("map\n", {}, [View("text.html", html, (0, 1))]))

    assert drawn("a" * 32) == drawn("b" * 32)


def test_each_cell_of_a_table_has_its_own_footnote_and_a_hidden_span_has_none(read):
    lesson = read("[So.^[Secret.]]{.hidden}\n\n| a^[One.] | b^[Two.] |\n|---|---|\n| c | d |\n")
    assert [note.parts[0].markdown for note in lesson.parts[-1].parts] == ["One.", "Two."]


@pytest.mark.parametrize("before", ["", "See "])
def test_a_pictures_description_has_no_trace_of_a_footnote(read, before):
    assert 'alt="A map here"' in repr(read(f"{before}![A map^[Old.] here](m.png)\n").parts)
