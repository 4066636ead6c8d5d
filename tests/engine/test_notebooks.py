import base64

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from gaai.engine.source.readers.notebook import NOTEBOOK
from gaai.engine.source.readers.reader import SourceFile
from tests.throwaway import outputs, words

SVG = '<svg xmlns="http://www.w3.org/2000/svg"/>'


def write(course, name, *cells, **metadata):
    course.configure({"markdown_extensions": ["toc"]}, notebooks=["**/*.ipynb"])
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    return course.write(name, nbformat.writes(new_notebook(cells=cells, metadata=metadata)).encode())


def tagged(code, tag):
    return new_code_cell(code, metadata={"tags": [tag]})


@pytest.mark.slow
def test_a_notebook_runs_in_ipython_in_its_folder_and_is_never_written(course):
    course.write("lessons/data.txt", "beside it")
    stored = new_output("error", ename="KeyError", evalue="1", traceback=[])
    file = write(
        course,
        "lessons/a.ipynb",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nopen('data.txt').read()",
        "print(_.upper())\n!echo from a shell",
        "plt.plot([1, 2]);",
        "%time n = 1",
        new_code_cell("{}[1]", outputs=[stored]),
        tagged("1 / 0", "raises-exception"),
        tagged("never_run()", "skip-execution"),
        "from IPython.display import *\nprint('gone'); clear_output();"
        " display(Markdown('**b**'), Math('x^2'))",
        "import asyncio\nawait asyncio.sleep(0, {'a': 1})",
    )
    before = file.read_bytes()
    course.accept()
    steps = course.result().steps
    texts = [step.output.text for step in steps]
    assert texts[:3] == ["'beside it'\n", "BESIDE IT\nfrom a shell\n", "[picture: A plot]\n"]
    assert [step.rules.varies for step in steps] == [n == 3 for n in range(8)]
    assert texts[4].endswith("    {}[1]\nKeyError: 1\n") and "ZeroDivisionError" in texts[5]
    assert texts[6:] == ["**b**\n$\\displaystyle x^2$\n", "{'a': 1}\n"]
    assert (course.problems(), file.read_bytes()) == ([], before)


@pytest.mark.slow
def test_its_page_has_its_markdown_its_links_and_what_its_tags_leave(course):
    text = "# Title $x^2$\n\nKeep {{ this }}:\n- one\n  - two\n\n![](attachment:dot.svg) ![](dot.svg)\n\n"
    attached = {"dot.svg": {"image/svg+xml": base64.b64encode(SVG.encode()).decode()}}
    prose = new_markdown_cell(text + "[Next](../docs/b.ipynb) [on](c.ipynb#The-End)", attachments=attached)
    cells = [
        tagged(f"print('{tag}'.upper())", tag)
        for tag in ("remove-cell", "remove_input", "remove-output", "hide-input")
    ]
    course.write("books/dot.svg", SVG)
    write(course, "books/a.ipynb", prose, *cells)
    write(course, "books/c.ipynb", new_markdown_cell("## The End"), "1")
    write(course, "docs/b.ipynb", "2")
    course.write("docs/index.md", "[B](b.ipynb), [A](books/a.ipynb)")
    course.ok("accept")
    course.ok("build")
    page = course.read("site/books/a/index.html").partition("<article")[2]
    assert outputs(page) == ["REMOVE_INPUT\n", "HIDE-INPUT\n"]
    assert [tag in words(page) for tag in ("remove-cell", "remove_input", "remove-output")] == [
        False,
        False,
        True,
    ]
    for markup in (
        "<msup>",
        "Keep {{ this }}",
        "<li>two</li>",
        'src="data:image/svg+xml',
        'src="../dot.svg"',
        'href="../c/#The-End"',
        'href="../../b/"',
        "<summary>Code",
    ):
        assert markup in page
    assert 'id="The-End"' in course.read("site/books/c/index.html")
    assert (course.root / "site/books/dot.svg").is_file()
    assert not list(course.root.glob("site/books/*.ipynb"))
    assert "remove-cell" not in course.read("site/books/a/a.ipynb")  # the download is not the author's file
    course.ok("export", "out")
    assert "(c.md#The-End)" in course.read("out/docs/books/a.md")


def test_an_error_names_its_line_in_the_file(course):
    write(course, "lessons/a.ipynb", "x = 1", "y = 2\nbogus()")
    (problem,) = course.problems()
    assert "bogus()" in course.read("lessons/a.ipynb").split("\n")[problem.line - 1]
    assert "NameError" in problem.message


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"{\n<<<<<<< HEAD", "lessons/a.ipynb:2: this is no notebook"),
        (
            b'{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "metadata": {}}]}',
            "lessons/a.ipynb: this is no notebook: a field is missing or of the wrong kind (source)",
        ),
    ],
)
def test_what_cannot_run_is_refused(course, content, said):
    write(course, "lessons/a.ipynb", "1")
    course.write("lessons/a.ipynb", content)
    assert course.problems()[0].headline.startswith(said)


def test_a_generated_notebook_may_leave_its_outputs_out():
    text = '{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "metadata": {}, "source": "1"}]}'
    assert [cell.code for cell in NOTEBOOK.read(SourceFile(text, "a.ipynb", is_in_docs=False)).cells] == ["1"]


def test_a_pattern_that_matches_nothing_is_a_mistake(course):
    course.configure(notebooks=["notebok/*.ipynb"])
    assert "notebok/*.ipynb matches no notebook" in course.problems()[0].headline


def test_a_cell_s_line_is_found_whatever_the_order_of_the_keys():
    cell = '{"metadata": {"source": "[{"}, "source":\n"%d",\n"cell_type": "code"}'
    text = '{"metadata": {"a": {"source": 1}}, "nbformat": 4, "cells": [\n%s,\n%s]}' % (cell % 1, cell % 2)  # noqa: UP031
    assert [cell.line for cell in NOTEBOOK.read(SourceFile(text, "a.ipynb", is_in_docs=False)).cells] == [
        2,
        5,
    ]


def test_an_attachment_that_is_missing_is_a_mistake(course):
    write(course, "lessons/a.ipynb", new_markdown_cell("`![](attachment:code.png)` ![](attachment:lost.png)"))
    (problem,) = course.problems()
    assert problem.message == "this cell has no attachment:lost.png" and problem.line > 1


def test_an_error_that_ipython_only_shows_fails_its_cell(course):
    write(course, "lessons/a.ipynb", "class Bad:\n    def _repr_html_(self): return 1 / 0", "Bad()")
    (problem,) = course.problems()
    assert "ZeroDivisionError" in problem.message
    assert "1 / 0" in course.read("lessons/a.ipynb").split("\n")[problem.line - 1]
