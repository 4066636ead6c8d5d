"""Reading MyST: what becomes of each piece of syntax, and what is said of the rest."""

import json
import re
import textwrap

import pytest

from gaai.engine import load_course
from gaai.engine.source import marks
from gaai.engine.source.readers.reader import Box, Listing, Prose, Shown, all_parts
from gaai.errors import with_places
from tests.myst.small_book import write_book
from tests.site.serving import serving
from tests.throwaway import outputs, published, words

# What MyST-NB's glue sends, without that package.
GLUE = """
def glue(name, value, display=True):
    import IPython.display
    prefix = "" if display else "application/papermill.record/"
    note = {"scrapbook": {"name": name, "mime_prefix": prefix}}
    IPython.display.display({prefix + "text/plain": repr(value)}, raw=True, metadata=note)
"""


def page(course, text, name="a.md", config="_toc.yml"):
    """Write a page of a book, with ~ for a backtick, and read it."""
    course.write(f"book/{config}", "root: a\n")
    course.write(f"book/{name}", text.replace("~", "`"))
    course.configure(notebooks=["book"], maths=True)
    loaded = load_course(course.root)
    assert loaded.problems == []
    return loaded.lessons[name.partition(".")[0]]


def marked(lesson):
    texts = (getattr(part, "markdown", "") + getattr(part, "title", "") for part in all_parts(lesson.parts))
    return [marks.Mark.of(found) for found in marks.MARK.finditer("".join(texts))]


def shown(course, *names):
    """Accept all, build in this process, and give the publication and these pages."""
    for lesson in load_course(course.root).lessons:
        course.accept(lesson)
    publication, site = published(course.root)
    texts = [(site / f"book/{name}/index.html").read_text("utf-8") for name in names]
    return publication, *(re.search("(?s)<article.*</article>", text)[0] for text in texts)


@pytest.mark.parametrize(
    "options",
    [
        ":tags: [remove-input]\n",
        "---\ntags:\n  - remove_input\nid: x\n---\n",
        ':tags: ["remove-input"]\n\n\n',
    ],
)
def test_a_cell_has_its_tags_and_its_own_line(course, options):
    lesson = page(course, f"# A\n\n~~~{{code-cell}} ipython3\n{options}x = 1\n~~~\n")
    (cell,) = lesson.cells
    assert (cell.code, cell.hide, lesson.warnings) == ("x = 1", "code", ())
    assert course.read("book/a.md").split("\n")[cell.line] == "x = 1"


def test_a_cell_that_is_quoted_as_code_does_not_run(course):
    assert page(course, "~~~~md\n~~~{code-cell}\n1\n~~~\n~~~~\n\n~~{ref}~x~ ~~\n").cells == ()
    assert marked(load_course(course.root).lessons["a"]) == []


@pytest.mark.parametrize(
    "saved", [lambda t: "\ufeff" + t.replace("\n", "\r\n"), lambda t: t.replace("\n", " \n")[:-1]]
)
def test_a_page_is_the_same_however_it_was_saved(course, saved):
    write_book(course, "_toc.yml")

    def read():
        lesson = load_course(course.root).lessons["tides"]
        return (
            [(cell.code.replace(" \n", "\n"), cell.line) for cell in lesson.cells],
            [(mark.role, mark.label) for mark in marked(lesson)],
            lesson.warnings,
        )

    clean = read()
    course.write("book/tides.md", saved(course.read("book/tides.md")).encode())
    assert read() == clean


@pytest.mark.parametrize(
    ("config", "title", "body"), [("_toc.yml", "", ["First", "Then."]), ("myst.yml", "First", ["Then."])]
)
def test_the_words_after_a_note_are_its_title_for_mystmd_alone(course, config, title, body):
    (box,) = page(course, ":::{note} First\nThen.\n:::\n", config=config).parts
    assert (box.title, [each.markdown for each in box.parts]) == (title, body)


def test_what_is_unknown_is_named_once_with_its_places_and_still_shown(course):
    lesson = page(
        course,
        """
        ~~~{quux} one
        Inside.
        ~~~

        :::{note}
        :colour: red
        A {zap}~word~.

        ~~~{quux}
        ~~~
        :::

        ~~~{solution-start} x
        ~~~
        """,
    )
    assert [(each.headline, each.detail) for each in with_places(lesson.warnings)] == [
        (
            "book/a.md:1: gaai doesn't know the directive {quux}, and shows what it holds",
            "also at book/a.md:9",
        ),
        ("book/a.md:7: gaai doesn't know the role {zap}, and shows its text", ""),
        ("book/a.md:5: gaai doesn't know the option :colour: of {note}", ""),
        ("book/a.md:13: this solution never ends", ""),
    ]
    text = " ".join(part.markdown for part in all_parts(lesson.parts) if isinstance(part, Prose))
    assert all(each in text for each in ("one", "Inside.", "<code>word</code>"))


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (":lines: 1,4-", "a = 1\nb = 2"),
        (":pyobject: f", "def f():\n    pass"),
        (":start-after: a =\n:end-before: pass", "def f():"),
    ],
)
def test_a_part_of_a_file_is_shown_as_code(course, options, code):
    course.write("book/m.py", "a = 1\ndef f():\n    pass\nb = 2\n")
    lesson = page(course, f"~~~{{literalinclude}} m.py\n{options}\n~~~\n")
    assert [part.code for part in lesson.parts if isinstance(part, Listing)] == [code]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("a.md", "includes itself"),
        ("no.md", "no file book/no.md"),
        ("../../x.md", "outside"),
        ("../.env", "hidden"),
    ],
)
def test_an_include_that_cannot_be_had_is_named(course, path, message):
    course.write(".env", "private")
    course.write("../x.md", "private")
    lesson = page(course, f"~~~{{include}} {path}\n~~~\n")
    assert message in lesson.warnings[0].message and lesson.parts == ()


def test_an_error_in_an_included_cell_has_that_files_line(course):
    course.write("book/_b.txt", "Words.\n\n```{code-cell}\nx = 1\n1 / 0\n```\n")
    page(course, "# A\n\n~~~{include} _b.txt\n~~~\n")
    assert [problem.place for problem in course.problems()] == ["book/_b.txt:5"]


def test_a_warning_in_an_included_cell_has_that_files_line(course):
    course.write("book/_b.txt", "Words.\n\n```{code-cell}\nimport warnings\nwarnings.warn('careful')\n```\n")
    page(course, "# A\n\n~~~{include} _b.txt\n~~~\n")
    assert [note.split(": ")[0] for note in course.result().notes] == ["book/_b.txt:5"]


def test_removed_and_hidden_text_is_left_out(course):
    text = 'Kept.\n\n+++ {"tags": ["remove-cell"]}\n\nGone.\n\n+++\n\n'
    text += ":::{solution} x\n:hidden:\nGone.\n:::\n\nToo."
    assert [part.markdown.strip() for part in page(course, text).parts] == ["Kept.", "Too."]


@pytest.mark.parametrize(
    ("tags", "is_shown"),
    [("html and not latex", True), ("latex or format_html", True), ("not latex", True), ("not html", False)],
)
def test_what_is_only_for_some_formats(course, tags, is_shown):
    assert bool(page(course, f":::{{only}} {tags}\nText.\n:::\n").parts) == is_shown


def test_a_definition_may_go_on_without_its_margin(course):
    entries = page(course, "Ebb\n:   Falling\nwater.\n\nFlood\n\n: Rising.\n").parts
    assert [(each.title, each.parts[0].markdown.strip()) for each in entries] == [
        ("Ebb", "Falling\nwater."),
        ("Flood", "Rising."),
    ]


def test_a_notebook_in_a_book_has_myst_across_its_cells(course):
    cells = [
        ("markdown", "```{exercise-start}\n```\nSee {ref}`X`."),
        ("code", "1"),
        ("markdown", "```{exercise-end}\n```"),
    ]
    cells = [{"cell_type": kind, "metadata": {}, "source": source} for kind, source in cells]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    lesson = page(course, json.dumps(notebook), "a.ipynb")
    (box,) = lesson.parts
    assert (box.kind, box.parts[1]) == ("exercise", lesson.cells[0])
    assert [(mark.role, mark.label) for mark in marked(lesson)] == [("target", ""), ("reference", "x")]


def test_a_glossary_has_a_target_for_each_term_and_a_doi_is_a_link(course):
    text = (
        ":::{glossary}\n[Ebb](https://example.org)\n: Falling.\n\nHigh water\n  Risen [@10.1000/x.1].\n:::\n"
    )
    lesson = page(course, text, config="myst.yml")
    assert [mark.label for mark in marked(lesson)] == ["term-ebb", "term-high water"]
    assert (
        lesson.parts[1].parts[0].markdown.strip() == "Risen ([10.1000/x.1](<https://doi.org/10.1000/x.1>))."
    )


def test_an_equation_may_share_a_sections_label_and_a_comment_holds_no_formula(course):
    lesson = page(course, "(Ebb)=\n# A\n\n%$$\n%x\n%$$\n\n$$ y $$ (Ebb)\n\n{eq}~ebb~, {ref}~EBB~, [](a/b).\n")
    assert [mark.label for mark in marked(lesson)] == ["ebb", "equation-ebb", "ebb", "a/b"]
    text = "".join(part.markdown for part in lesson.parts)
    assert "$$ y $$ (equation-ebb)" in text and "%" not in text


def test_jupyter_book_makes_dashes_but_not_in_code_or_addresses(course):
    text = "a--b --- ~x--y~ https://example.org/c--d $e--f$"
    assert page(course, text).parts[0].markdown == "a–b — `x--y` https://example.org/c--d $e--f$"


def test_substitutions_definitions_and_terms(course):
    values = {"sea": "*Baltic*", "box": ":::{tip}\nSwim.\n:::"}
    course.write("book/_config.yml", json.dumps({"parse": {"myst_substitutions": values}}))
    lesson = page(
        course, "The {{ sea }} {index}~ebbs <pair: tide; low>~.\n\n{{ box }}\n\nEbb\n: Falling water.\n"
    )
    assert lesson.parts[0].markdown.startswith("The *Baltic* ebbs")
    assert [mark.label for mark in marked(lesson)] == ["tide, low", "low, tide"]
    assert [(part.kind, part.title) for part in lesson.parts if isinstance(part, Box)] == [
        ("tip", ""),
        ("entry", "Ebb"),
    ]


@pytest.mark.slow
def test_a_book_is_built_and_exported_and_follows_its_includes(course, tmp_path):
    write_book(course, "_toc.yml")
    publication, tides, moon = shown(course, "tides", "part/moon")
    assert publication.warnings == []
    assert outputs(tides) == ["high 42\n", "read 43\n", "included 44\n"]
    text = " ".join(words(tides).split())
    assert "as Figure 1, (1) and the moon show (Newton 1687)." in text and "See (2), Table 1 and" in text
    assert "Twice a day." in text and "Nobody" not in text and "{" not in text
    assert re.search(r"(?s)<li>(?:(?!</li>).)*read 43", tides) and "tabbed-labels" in tides
    assert "See Gauges, Tides, Picture 1 and Theorem 1." in words(moon)
    assert re.search(r'(?s)<details class="solution">.*Exercise 2.*doubled 4.*</details>', moon)
    assert "<title>The moon - Test" in course.read("site/book/part/moon/index.html")

    course.edit("book/part/_shared.md", "the mud", "the sand")
    assert "Mind the sand." in shown(course, "tides")[1]
    course.ok("export", tmp_path / "out")
    exported = (tmp_path / "out/docs/book/tides.md").read_text("utf-8")
    assert "!!! warning\n\n    Mind the sand." in exported and "<gaai-" not in exported


@pytest.mark.slow
def test_values_are_pasted_in_prose_and_compared(course):
    course.write("book/b.md", "# B\n\nThere: {glue:text}`a.md::depth:.1f`.\n")
    body = """
        # A

        Above: {glue:text}~depth:.2f~, {glue:text}~name~ and {glue:}~none~.

        ~~~{code-cell}
        :label: made
        exec(open("glue.txt").read())
        glue("depth", 3.14159, display=False)
        glue("name", "<b>*sea*</b>", display=False)
        x = 4
        print("made")
        ~~~

        Twice: {eval}~x * 2~.

        :::{figure} #made
        Again.
        :::
    """
    course.write("book/glue.txt", GLUE)
    page(course, textwrap.dedent(body))
    publication, first, second = shown(course, "a", "b")
    assert "Above: 3.14, &lt;b&gt;*sea*&lt;/b&gt; and …." in first and "Twice: 8." in first
    assert outputs(first) == ["made\n"] * 2 and "There: 3.1." in second
    assert [each.message for each in publication.warnings] == ["glue-none has no output to show"]
    course.edit("book/a.md", "x = 4", "x = 5")
    assert any("-8" in each.detail and "+10" in each.detail for each in course.problems())


@pytest.mark.slow
def test_a_dead_reference_is_a_warning_and_under_strict_an_error(course):
    page(course, "# A\n\nSee {ref}~nowhere~.\n\n![](no.png)\n")
    course.accept()
    for _ in range(2):  # also when the page could come from the cache
        assert "warning: book/a.md:3: no page has the label nowhere" in course.ok("build").out
    strict = course.gaai("check", "--strict")
    assert (
        strict.code == 2
        and "book/a.md:3" in strict.err
        and "book/a.md:5: the site has no no.png" in strict.err
    )


@pytest.mark.slow
def test_the_preview_follows_an_included_file(course):
    course.write("book/_b.txt", "```{code-cell}\nprint(6 * 7001)\n```\n")
    page(course, "# A\n\n~~~{include} _b.txt\n~~~\n")
    with serving(course) as server:
        server.shows("42006", "book/a/")
        course.edit("book/_b.txt", "7001", "7002")
        server.shows("42012", "book/a/")


def test_a_plain_page_says_that_another_tools_cells_did_not_run(course):
    course.configure(notebooks=["lessons/"])
    course.cells("# A\n\n~~~{code-cell} python3\n1\n~~~\n\n~~~{python}\n2\n~~~\n\n````\n~~~{r}\n~~~\n````\n")
    publication, _ = published(course.root)
    assert [each.headline for each in publication.warnings] == [
        "lessons/a.md:3: the MyST cells of this page did not run",
        "lessons/a.md:7: the Quarto cells of this page did not run",
    ]
    assert course.page().count("This cell was not run.") == 2
    course.configure(notebooks=["lessons/a.md"])
    assert [cell.code for cell in load_course(course.root).lessons["a"].cells] == ["1"]


def test_pages_are_found_where_mkdocs_finds_them(course):
    cell = "```python run\n1\n```\n"
    for name in ("shared/b.md", "more/d.md", "docs/c.markdown", "lessons/e.md"):
        course.write(name, cell)
    for link, target in (
        ("docs/part", "../shared"),
        ("lessons/part", "../more"),
        ("more/loop", "../lessons"),
    ):
        (course.root / link).symlink_to(target, target_is_directory=True)
    assert sorted(load_course(course.root).lessons) == ["c", "d", "e", "part-b"]


def test_options_need_no_space_and_the_text_under_a_film_is_kept(course):
    text = ":::{image} a.png\n:alt:A map\n:width:75\n:::\n\n:::{iframe} //a.org/b\nStart at 7:33.\n:::\n"
    picture, _, below = page(course, text).parts
    assert 'alt="A map" style="width:75px"' in picture.markdown and below.markdown == "Start at 7:33."


def test_mystmd_takes_quartos_callouts_and_options(course):
    text = "::: {.callout-tip}\nSo.\n:::\n\n~~~{code-cell}\n#| fig-alt: A: b\n#| echo: false\n\n1\n~~~\n"
    lesson = page(course, text, config="myst.yml")
    assert lesson.parts[0].kind == "tip"
    assert [(cell.code, cell.line, cell.alts) for cell in lesson.cells] == [("1", 8, ("A: b",))]
    assert [each.headline for each in lesson.warnings] == [
        "book/a.md:6: gaai doesn't know the option echo of a cell"
    ]


def test_a_book_may_number_only_some_equations_and_a_target_names_one(course):
    page(course, "$$a$$\n\n(sum)=\n:::{math}\n:enumerated: true\nb\n:::\n\nSee @sum.\n", config="myst.yml")
    course.write("book/myst.yml", "project: {numbering: {equations: false}}")
    _, html = shown(course, "a")
    assert html.count('class="gaai-tag"') == 1 and re.search(r'See <a [^>]*href="#sum">\(1\)</a>', html)


def test_what_is_embedded_from_another_page_is_a_link_even_in_a_frozen_book(course):
    course.write("book/b.md", "# B\n\n:::{table} Laws\n:label: laws\n| a |\n|---|\n:::\n")
    lesson = page(course, ":::{figure} #laws\nAgain.\n:::\n\nOr ![](#laws).\n", config="myst.yml")
    assert [mark.label for mark in marked(lesson)] == ["laws", "laws"]
    assert [(each.line, "is no cell of this page" in each.message) for each in lesson.warnings] == [
        (1, True),
        (5, True),
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        ":::{solution}\n:hidden:\nSo.[^answer]\n:::",
        ":::{solution-start}\n:hidden:\n:::\nSo.^[It is 42.]\n:::{solution-end}\n:::",
        '+++ {"tags": ["remove-cell"]}\nSo.[^answer]\n\n+++',
    ],
)
def test_the_footnotes_of_hidden_text_are_hidden_and_take_no_number(course, hidden):
    lesson = page(course, f"{hidden}\n\nTry.[^hint]\n\n[^answer]: It is 42.\n\n[^hint]: Add.[^hint]\n")
    assert "42" not in repr(lesson.parts) and "Add." in repr(lesson.parts)
    assert re.findall(r'id="(fn.*?)"', repr(lesson.parts)) == ["fnref:1", "fn:1"]


def test_a_footnote_keeps_back_what_is_hidden_in_it(course):
    hidden = "    :::{solution} x\n    :hidden:\n    It is 42.[^b]\n    :::"
    lesson = page(course, f"Try.[^a] ![A map[^b]](m.png)\n\n[^a]: Add.\n\n{hidden}\n\n[^b]: Or 42.\n")
    assert "42" not in repr(lesson.parts) and "Add." in repr(lesson.parts)
    assert "![A map](<m.png>)" in lesson.parts[0].markdown


def test_a_footnote_can_show_a_labelled_cell(course):
    lesson = page(course, "~~~{code-cell}\n:label: sum\n1\n~~~\n\nSee.^[It is ![](#sum).]\n")
    assert Shown(lesson.cells[0].name).mark in lesson.parts[-1].parts[0].parts[0].markdown


def test_a_class_in_a_list_folds_a_solution_and_a_comment_without_a_value_is_code(course):
    text = ":::{solution}\n---\nclass: [dropdown]\n---\n~~~{code-cell}\n#| export\n1\n~~~\n:::\n"
    lesson = page(course, text, config="myst.yml")
    assert (lesson.parts[0].fold, lesson.cells[0].code) == ("closed", "#| export\n1")
