import pytest

from gaai.engine import load_course


def texts(course):
    result = course.result()
    assert result.problems == []
    return [step.output.text for step in result.steps]


def page_of(*cells):
    return "\n".join(f"~~~python run\n{code}\n~~~\n" for code in cells)


def test_cells_share_a_namespace_and_show_their_last_expression(course):
    course.cells("""
        ~~~python run figures="n"
        import asyncio, dataclasses, pickle
        @dataclasses.dataclass
        class Point:
            x: int
        n = 2
        ~~~

        - In a list:

            ~~~py run
            print("é"); pickle.loads(pickle.dumps(Point(n)))
            ~~~

        > ~~~ { .python .annotate run }
        > n + 1;  # silent
        >
        > ~~~

        === "Tab"

        \t~~~python run
        \tawait asyncio.sleep(0, "woken")
        \t~~~

        ~~~python run
        object()
        ~~~

        ~~~python
        never_run()
        ~~~

        <!--
        ~~~python run
        never_run()
        ~~~
        -->

        `~~~markdown
        ~~~python run
        never_run()
        ~~~
        `~~~
    """)
    assert texts(course) == ["", "é\nPoint(x=2)\n", "", "'woken'\n", "<object object at 0x…>\n"]
    assert course.result().figures == {"n": 2}


def test_an_object_that_is_older_than_the_lesson_loses_its_address_too(course):
    course.cells("~~~python run\nimport random\nrandom.random\n~~~\n")
    assert texts(course) == ["<built-in method random of Random object at 0x…>\n"]


def test_a_page_can_have_a_runner_and_cells(course):
    course.step("print('step')", page="```python run name=mine\nprint('cell')\n```\n")
    assert [(step.name, step.output.text) for step in course.result().steps] == [
        ("one", "step\n"),
        ("mine", "cell\n"),
    ]


def test_sessions_run_their_prompts_and_check_what_is_typed(course):
    course.cells("""
        ~~~pycon run
        >>> for n in range(2):
        ...     print(n)
        ...
        0
        1
        >>> id(n)
        ...

        # A remark.
        >>> "a" * 3
        >>> {}["key"]
        Traceback (most recent call last):
          ...
        KeyError: 'key'
        ~~~

        ~~~console run
        $ mkdir -p sub && cd sub && export WORD=kept
        $ cat <<END | \\
        > tr a-z A-Z
        > shout
        > END
        SHOUT
        ~~~

        ~~~console run status=1
        $ printf '%s in %s' "$WORD" "${PWD##*/}"
        $ false
        $ echo $?; cat
        $ no-such-program
        bash: no-such-program: command not found
        ~~~
    """)
    python, first, second = texts(course)
    assert python == "0\n1\n...\n'aaa'\nTraceback (most recent call last):\n  ...\nKeyError: 'key'\n"
    assert (first, second) == ("SHOUT\n", "kept in sub\n1\nbash: no-such-program: command not found\n")
    course.edit("lessons/a.md", "SHOUT", "WHISPER")
    (problem,) = course.result().problems
    assert (problem.exit_code, problem.line, "-WHISPER\n+SHOUT" in problem.detail) == (1, 20, True)


@pytest.mark.parametrize(
    ("header", "code", "headline"),
    [
        ("python run", "x = 1\nnp.bogus()", "7: the lesson raised NameError"),
        ("python run", "fail()", "2: the lesson raised ZeroDivisionError"),
        ("python run", "x = 1\nx = (", "7: the lesson raised SyntaxError"),
        ("pycon run", ">>> 1\n1\n>>> y", "8: the lesson raised NameError"),
        ("console run", "$ true\n$ exit 3", "7: `exit 3` ended the shell"),
        ("console run", "$ true\n$ (exit 3)", "7: `(exit 3)` exited with status 3"),
        ('python run raises="KeyError"', "1", "5: this was to raise KeyError"),
        ('python run raises="KeyError"', "[][0]", "6: the lesson raised IndexError"),
        ('python run figures="fial"', "1", "5: the figure fial is no variable"),
        ('python run hdie="code"', "1", "5: a cell has no option hdie"),
        ('python run hide="it"', "1", '5: "hide": Input should be'),
        ('python run tolerance="lots"', "1", '5: "tolerance" must be a number'),
        ("python run name=first", "1", "5: a second cell is named first"),
        ("juila run", "1", "5: a juila fence can't run"),
        ("console run", "ls", "5: this cell has nothing to run"),
    ],
)
def test_a_mistake_or_a_failure_points_at_the_pages_line(course, header, code, headline):
    course.cells(f"~~~python run name=first\ndef fail(): 1 / 0\n~~~\n\n~~~{header}\n{code}\n~~~\n")
    (problem,) = course.problems()
    assert (problem.headline[: len(headline) + 13], bool(problem.mend)) == (f"lessons/a.md:{headline}", True)
    assert "<cell" not in problem.detail and "gaai" not in problem.detail


def test_a_cell_that_is_never_closed_is_named(course):
    course.cells("# T\n\n~~~python run\n1\n")
    assert course.problems()[0].headline == "lessons/a.md:3: this cell never ends"


@pytest.mark.parametrize(
    ("cells", "drift"),
    [
        (["x = 1", "print('new')", "x", "x += 1", "x"], [(5, "missing")]),
        (["x = 1", "x", "x", "x += 1", "x"], [(5, "missing")]),
        (["x = 3 - 2", "print(x)", "x *= 2", "x + 0"], []),
        (["x = 1", "x", "x += 2", "x"], [(13, "changed")]),
        (["x = 1", "x + 5", "x += 1", "x"], [(5, "changed")]),
        (["x = 1", "x += 1", "x"], [(3, "orphaned")]),
    ],
)
def test_only_the_cell_that_changed_drifts(course, cells, drift):
    course.cells(page_of("x = 1", "x", "x += 1", "x"))
    course.accept()
    course.cells(page_of(*cells))
    assert [(each.line, each.message.split(":")[0]) for each in course.problems()] == drift


def test_prose_moves_cells_without_running_them_again(course):
    course.cells(page_of("print(1)"))
    course.result()
    course.cells("# Title\n\n" + page_of("print(1)"))
    result = course.result(reuse=True)
    assert (result.cached, result.steps[0].line) == (True, 3)
    course.cells(page_of("print(2)"))
    assert not course.result(reuse=True).cached


def test_any_page_of_docs_can_be_a_lesson_unless_it_is_excluded(course):
    course.configure({"exclude_docs": "old/"})
    for name in ("index", "guide/index", "old/index"):
        course.write(f"docs/{name}.md", "```python run\n1\n```\n")
    course.write("docs/other.md", "---\ntimeot: [\n---\n")
    loaded = load_course(course.root)
    assert (sorted(loaded.lessons), loaded.problems) == (["guide-index", "index"], [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_page_as_windows_saves_it_has_the_same_cells(course, encoding):
    course.cells(page_of("print('é')") + "\n~~~console run\n$ echo a\na\n~~~")
    course.accept()
    course.write("lessons/a.md", course.read("lessons/a.md").replace("\n", "\r\n").encode(encoding))
    assert (course.problems(), course.accept()) == ([], False)


def test_a_command_at_a_cells_end_shows_its_output_once(course):
    course.cells('~~~python run\nfrom gaai import command\ncommand("echo hi")\n~~~\n')
    assert course.result().steps[0].output.text == "$ echo hi\nhi\n"


@pytest.mark.slow
def test_a_console_cell_may_write_a_program_and_run_it(course):
    course.cells('~~~console run\n$ cd "$(mktemp -d)"\n$ echo "print(1)" > hello.py\n$ cat hello.py\n~~~\n')
    course.ok("accept")


def test_a_shell_that_ends_is_noticed_though_its_job_goes_on(course):
    course.cells("~~~console run\n$ sleep 100 &\n$ exit 1\n~~~\n")
    assert [(each.line, each.message) for each in course.result().problems] == [
        (3, "`exit 1` ended the shell")
    ]


def test_a_page_that_cannot_be_read_is_not_called_unknown(course):
    course.cells("~~~python run colour=red\n1\n~~~\n")
    said = course.gaai("run", "a").err
    assert "colour" in said and "has the id" not in said
