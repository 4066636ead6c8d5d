"""What a page's cells display, and what their sessions show."""

import json

import pytest

from gaai.errors import GaaiError
from tests.throwaway import published, words


def texts(course):
    result = course.result()
    assert result.problems == []
    return [step.output.text for step in result.steps]


def shows(course, html):
    course.cells(f"# A\n\n~~~python run\ndisplay({{'text/html': {html}}}, raw=True)\n~~~\n")


def refusal(course):
    course.accept()
    with pytest.raises(GaaiError) as raised:
        published(course.root)
    return str(raised.value)


def test_a_page_s_cells_update_and_clear_as_a_notebook_s_do(course):
    course.cells("""
        ~~~python run
        handle = display("first", display_id=True)
        ~~~
        ~~~python run
        from IPython.display import clear_output, update_display
        for n in range(3):
            print(n)
            update_display(n, display_id=handle.display_id)
            clear_output(wait=True)
        ~~~
    """)
    assert texts(course) == ["2\n", "2\n"]


def test_what_the_first_release_accepted_of_an_updated_display_is_no_drift(course):
    course.cells("~~~python run\ndisplay(1, display_id=True).update(2)\n~~~\n~~~python run\n3\n~~~\n")
    course.accept()
    course.edit("expected/a.txt", "\n2\n", "\n1\n2\n")
    assert len(course.problems()) == 1
    course.write("expected/a.json", json.dumps({"version": 1, "steps": {}}))
    assert course.problems() == []
    course.edit("expected/a.txt", "\n3\n", "\n4\n")
    assert len(course.problems()) == 1


def test_an_output_that_can_t_be_drawn_is_a_mistake_unless_it_is_hidden(course):
    code = "display({'application/javascript': 'Jupyter.notebook.save()', 'text/plain': 'A chart'}, raw=True)"
    course.cells(f'~~~python run hide="output"\n{code};\n~~~\n\n~~~python run\n{code}\n~~~\n')
    said = refusal(course)
    assert "lessons/a.md:5: this cell displays application/javascript" in said and "a.md:1" not in said


def test_an_output_alone_publishes_no_document_and_shows_no_missing_file(course):
    course.write("lessons/answers.csv", "42")
    shows(course, "'<a href=\"answers' + '.csv\">a</a><img src=\"lost.png\">'")
    said = refusal(course)
    assert "lessons/a.md:3: only the output of this cell names lessons/answers.csv" in said
    assert "lessons/a.md:3: this cell shows lessons/lost.png, which doesn't exist" in said


def test_a_part_of_another_name_publishes_nothing_and_a_link_excuses_no_missing_picture(course):
    course.write("lessons/key.csv", "42")
    html = "'<a href=\"key' + '.csv\">a</a><img src=\"lost.png\"><a href=\"lost.png\">b</a>' or 'monkey.csv'"
    shows(course, html)
    said = refusal(course)
    assert "names lessons/key.csv" in said and "shows lessons/lost.png" in said


@pytest.mark.parametrize(
    "bundle", [{"text/html": '<iframe src="map.html">'}, {"text/markdown": "[a](map.html)"}]
)
def test_an_output_can_t_show_a_file_that_only_the_lesson_has(course, bundle):
    course.write("lessons/map.html", "old")
    course.cells(
        f"# A\n\n~~~python run\nopen('lessons/map.html', 'w').write('new')\ndisplay({bundle}, raw=True)\n~~~"
    )
    (problem,) = course.problems()
    assert problem.headline.startswith("lessons/a.md:3: the page links to lessons/map.html")


@pytest.mark.slow
def test_the_files_that_an_output_names_are_published_and_exported(course):
    for name in ("my_clip.mp4", "data.csv"):
        course.write(f"lessons/{name}", "x")
    shows(course, "'<video src=\"my_clip' + '.mp4\"></video><a href=\"data.csv\">data</a>'")
    page = course.built()
    assert 'src="../my_clip.mp4"' in page and 'href="../data.csv"' in page
    assert course.read("site/lessons/my_clip.mp4") == course.read("site/lessons/data.csv") == "x"
    course.ok("export", "out")
    assert 'src="my_clip.mp4"' in course.read("out/docs/lessons/a.md")
    assert course.read("out/docs/lessons/a/my_clip.mp4") == "x"


def test_a_trace_has_the_author_s_commands_alone(course):
    commands = ["set -x", "false || echo $(echo hi)", "set +x -v", "echo $?", "set +v", "echo plain"]
    course.cells("~~~console run\n" + "".join(f"$ {each}\n" for each in commands) + "~~~\n")
    traced = ["+ false", "++ echo hi", "+ echo hi", "hi", "+ set +x -v"]
    assert texts(course)[0].splitlines() == [*traced, "echo $?", "0", "set +v", "plain"]


def test_a_future_import_lasts_and_doctest_s_directives_are_not_shown(course):
    course.cells("""
        ~~~python run
        from __future__ import annotations
        ~~~
        ~~~pycon run
        >>> def link(other: Node): ...  # doctest: +ELLIPSIS, -SKIP
        >>> "# doctest: +KEPT"
        '# doctest: +KEPT'
        ~~~
    """)
    course.accept()
    published(course.root)
    assert '>>> def link(other: Node): ...\n>>> "# doctest: +KEPT"\n' in words(course.page())
