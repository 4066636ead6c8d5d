"""The notebook that a lesson's page offers."""

import json
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from tests.engine.test_sql import with_shop
from tests.pages.test_quizzes import FRENCH
from tests.site.serving import serving
from tests.throwaway import outputs, published

LESSON = """
    # Rolls

    ~~~python run hide="all"
    from pathlib import Path
    ~~~

    ~~~python run hide="all"
    teachers_key = 4242
    ~~~

    ~~~python run figures="total" label="sum" caption="The sum"
    import helper

    total = helper.add(Path("data/rolls.txt").read_text())
    total
    ~~~

    [](#sum) makes {{ figures.total }} of [the rolls](../data/rolls.txt), by [a helper](helper.py).

    === "Shell"
        ~~~console run
        $ echo hello
        hello
        ~~~

    !!! quiz "Twice that?"
        ~~~pycon run
        >>> total * 2
        12
        ~~~

        - [ ] `6`

            Wrongly thought.

        - [x] `12`

    !!! exercise "Halve it"
        ~~~python starter
        def half(n):
            raise NotImplementedError

        half(total)
        ~~~
        ~~~python check
        assert half(8) == 4, "Checked words"
        ~~~
        ??? solution
            Solved words.

            ~~~python run
            def half(n):
                return n // 2
            ~~~

    ~~~python run
    print(half(total))
    ~~~

    ~~~python run
    print(total + 1)
    ~~~
"""


@pytest.fixture
def rolls(course):
    course.configure({"site_url": "https://example.org/c/", "plugins": ["macros", FRENCH, "gaai"]})
    course.write("data/rolls.txt", "1 2 3\n")
    course.write("lessons/helper.py", "def add(text):\n    return sum(map(int, text.split()))\n")
    course.cells(LESSON)
    course.cells(LESSON.replace("Halve it", "La moitié"), "a.fr")
    course.accept()
    return course


def test_it_has_the_prose_and_the_starters_and_no_answer_also_in_a_translation_and_from_the_cache(rolls):
    site = published(rolls.root)[1]
    text = rolls.read("site/lessons/a/a.ipynb")
    nbformat.validate(nbformat.reads(text, 4))
    for kept in ("NotImplementedError", "**Halve it**", "- `12`", "makes 6 of", "import Path", "%%bash"):
        assert kept in text
    assert "[Figure 1](https://example.org/c/lessons/a/#sum)" in text
    assert "(https://example.org/c/data/rolls.txt)" in text
    for secret in ("n // 2", "Solved words", "Checked words", "Wrongly", "[x]", "4242", "gaai-"):
        assert secret not in text
    assert "La moitié" in rolls.read("site/fr/lessons/a/a.ipynb")
    assert 'href="a.ipynb" download' in rolls.page() and 'href="a.zip"' in rolls.page()
    before = {path: path.read_bytes() for path in site.rglob("a/*")}
    published(rolls.root)
    assert {path: path.read_bytes() for path in site.rglob("a/*")} == before


@pytest.mark.slow
def test_it_runs_under_nbclient_from_its_archive(rolls, tmp_path):
    with zipfile.ZipFile(published(rolls.root)[1] / "lessons/a/a.zip") as archive:
        assert sorted(archive.namelist()) == ["a.ipynb", "data/rolls.txt", "lessons/helper.py"]
        archive.extractall(folder := tmp_path / "reader")
    notebook = nbformat.read(folder / "a.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    failed = [each.ename for cell in cells for each in cell.outputs if each.output_type == "error"]
    assert failed == ["NotImplementedError"] * 2
    assert cells[-1].outputs[0].text == "7\n" and not cells[-1].metadata.get("tags")


def test_a_file_that_is_not_named_and_a_local_hidden_cell_stay_back(course):
    course.write("marks.txt", "Ada 17\n")
    course.cells("""
        ~~~python run hide="all" local
        factor = 4242
        ~~~
        ~~~python run hide="all"
        name = "marks.txt"
        ~~~
        ~~~python run
        len(open(name).read()) < factor
        ~~~
    """)
    course.accept()
    publication, site = published(course.root)
    assert sorted(path.name for path in (site / "lessons/a").iterdir()) == ["a.ipynb", "index.html"]
    assert "4242" not in course.read("site/lessons/a/a.ipynb")
    assert "files that are not published" in course.page() and "marks" not in course.page()
    hidden, lacking = publication.notes
    assert hidden.startswith("lessons/a.md:4: ") and "lacks marks.txt" in lacking
    course.configure(downloads=False)
    published(course.root)
    assert "ipynb" not in course.page() and not list(site.rglob("*.ipynb"))


def test_a_notebook_and_a_chapter_lose_their_outputs_removed_cells_and_solutions(course):
    course.configure({"use_directory_urls": False}, notebooks=["docs/n.ipynb", "book/c.md"])
    cells = [
        nbformat.v4.new_markdown_cell("# Title"),
        nbformat.v4.new_code_cell("print(6 * 7)"),
        nbformat.v4.new_code_cell("assert 4242", metadata={"tags": ["remove-cell"]}),
    ]
    course.write("docs/n.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode())
    course.write(
        "book/c.md",
        """
        ---
        jupytext: {text_representation: {format_name: myst}}
        kernelspec: {name: python3, language: python}
        ---
        # Chapter

        ```{code-cell}
        1 + 1
        ```

        ```{exercise}
        :label: one
        Add them.
        ```

        ````{solution} one
        ```{code-cell}
        4242 + 1
        ```
        ````

        See {ref}`one`.
        """,
    )
    course.accept("n")
    course.accept("c")
    site = published(course.root)[1]
    assert [cell["source"] for cell in json.loads((site / "n.ipynb").read_text())["cells"]] == [
        "# Title",
        "print(6 * 7)",
    ]
    chapter = (site / "book/c.ipynb").read_text()
    assert "Add them." in chapter and "[Exercise 1](" in chapter and "4242" not in chapter


@pytest.mark.slow
def test_a_preview_serves_the_notebook_as_it_was_last_saved(course):
    course.cells("First words.\n\n~~~python run\n1 + 1\n~~~\n")
    course.accept()
    with serving(course) as server:
        server.shows("a.ipynb")
        course.edit("lessons/a.md", "First", "Second")
        assert server.shows("Second words").count("gaai-download") == 1
        assert b"Second words" in server.file("lessons/a/a.ipynb")


def ran(path):
    """The texts that a notebook gives under nbclient."""
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    given = (each for cell in notebook.cells for each in cell.get("outputs", ()))
    return [(each.get("text") or each.get("ename") or each.data["text/plain"]).strip() for each in given]


@pytest.mark.slow
def test_it_has_the_seed_the_typed_lines_and_the_tex_macros_of_its_page(course):
    course.configure(seed=3, maths=True, tex_macros={"R": r"\mathbb{R}", "pow": ["#2^#1", 2, "2"]})
    course.cells(r"""
        $\pow{x} \in \R$

        ~~~python run stdin="Ada\n36"
        import random, numpy
        print(random.random(), random.Random().random())
        print(numpy.random.rand(), numpy.random.default_rng().random())
        print(input("Name? "))
        ~~~
        ~~~python run
        print(input("Age? "))
        ~~~
    """)
    course.accept()
    path = published(course.root)[1] / "lessons/a/a.ipynb"
    assert "\n".join(ran(path)).split() == "\n".join(outputs(course.page())).split()
    definitions = r"$\newcommand{\R}[0]{\mathbb{R}}\newcommand{\pow}[2][2]{#2^#1}$"
    assert nbformat.read(path, 4).cells[1].source.startswith(definitions)


@pytest.mark.slow
def test_a_page_of_sql_runs_on_its_database(course, tmp_path):
    with_shop(course, "lessons/shop.db")
    course.cells("""
        ~~~sql run database="shop.db" hide="all"
        DELETE FROM items WHERE id < 4
        ~~~
        ~~~sql run live
        SELECT name, price FROM items; SELECT ';' AS sign
        ~~~
        ~~~sql run raises="error"
        SELECT nothing
        ~~~
    """)
    course.accept()
    with zipfile.ZipFile(published(course.root)[1] / "lessons/a/a.zip") as archive:
        archive.extractall(tmp_path / "reader")
    assert ran(tmp_path / "reader/a.ipynb") == [
        "name  price\njam  1\npie  NULL",
        "sign\n;",
        "OperationalError",
    ]
    assert "Loading SQL…" in course.page() and "Loading Python" not in course.page()


def test_a_page_in_r_gets_a_notebook_with_that_kernel_and_its_seed(course):
    course.configure(frozen=["a"], seed=3)
    course.cells("~~~r run\nrunif(1)\n~~~\n")
    notebook = nbformat.read(published(course.root)[1] / "lessons/a/a.ipynb", 4)
    assert notebook.metadata.kernelspec.name == "ir"
    assert [cell.source for cell in notebook.cells] == ["set.seed(3 %% .Machine$integer.max)", "runif(1)"]


@pytest.mark.slow
def test_a_cached_notebook_follows_a_new_seed_in_its_chapter(course):
    course.configure(notebooks=["book/c.qmd"])
    course.write("book/c.qmd", "---\nseed: 3\n---\n# Chapter\n\n```{python}\n1 + 1\n```\n")
    course.accept("c")
    published(course.root)
    course.edit("book/c.qmd", "seed: 3", "seed: 4")
    assert "seed_generators(4)" in (published(course.root)[1] / "book/c/c.ipynb").read_text()
