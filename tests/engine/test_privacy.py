"""What a result and a live cell's archive may hold."""

import subprocess

import pytest

from gaai.engine.source.cells import read_cells
from gaai.engine.source.hidden_cells import with_unused_as_local
from gaai.engine.source.ignored import Ignored
from tests.throwaway import Repository

KEY = "Zq8vN3xT7mB2kL9pW4rD"
TOKEN = "ghp_" + "a1B2c3" * 6


def cell(code, options=""):
    return f"~~~python run {options}\n{code}\n~~~\n"


def test_a_declared_secret_is_hidden_in_text_figures_and_views(course, monkeypatch):
    monkeypatch.setenv("WEATHER", KEY)
    course.configure(secrets=["WEATHER"])
    code = """import os, gaai
key = os.environ["WEATHER"]
print(key[:9] + "\\x1b[1m" + key[9:])
gaai.table(["key"], [[key]])"""
    course.cells(cell(code, 'figures="key"'))
    result = course.result()
    assert result.figures == {"key": "<secret>"}
    assert result.steps[0].output.text.startswith("<secret>\n")
    assert KEY[9:] not in repr(result.steps)
    assert result.notes[0].startswith("lessons/a.md:1: a secret in the output of this cell is hidden")


def test_a_figure_under_a_secrets_name_is_hidden_where_it_is_printed_without_it(course):
    course.cells(cell(f'api_key = "{KEY}"\nprint(api_key)', 'figures="api_key"'))
    output = course.result().steps[0].output
    assert (output.text, output.figures) == ("<secret>\n", {"api_key": "<secret>"})


def test_a_secret_that_is_a_plain_word_is_hidden_too(course, monkeypatch):
    monkeypatch.setenv("DOOR", "swordfish")
    course.configure(secrets=["DOOR"])
    course.cells(cell('import os; print("say", os.environ["DOOR"])'))
    assert course.result().steps[0].output.text == "say <secret>\n"


def test_a_traceback_hides_what_the_lesson_read_in_an_ignored_file(course):
    course.write(".gitignore", "keys.yml\n")
    course.write("keys.yml", "password: CorrectHorseBattery\n")
    course.cells(cell('raise ValueError("refused " + open("keys.yml").read().split()[1])'))
    (problem,) = course.result().problems
    assert "refused <secret>" in problem.message + problem.detail


def test_a_plot_that_shows_a_secret_is_refused(course):
    pytest.importorskip("matplotlib")
    course.cells(cell('import matplotlib.pyplot as plt\nplt.title("ghp_" + "a1B2c3" * 6);'))
    result = course.result()
    assert "shows a secret" in result.problems[0].message
    assert TOKEN not in repr(result)


def test_an_output_that_was_accepted_as_an_example_still_passes_once_it_is_hidden(course):
    course.configure(not_secret=[TOKEN])
    course.cells(cell('print("ghp_" + "a1B2c3" * 6)'))
    course.accept()
    assert TOKEN in course.read("expected/a.txt")
    course.configure()
    assert course.problems() == []


def test_the_home_folder_is_shortened_unless_the_lesson_spells_it(course, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home := tmp_path / "someone"))
    course.cells(cell("import pathlib; print(pathlib.Path.home())"))
    assert course.result().steps[0].output.text == "~\n"
    course.cells(cell(r'import pathlib; print(f"\x1b[32m{pathlib.Path.home()}")'))
    assert course.result().steps[0].output.text == "\x1b[32m~\n"
    course.cells(cell(f'print(r"{home}")'))
    assert "someone" in course.result().steps[0].output.text


def test_the_line_that_a_build_asks_for_mends_it(course):
    course.write("lessons/tools.py", "X = 1\n")
    course.write("data/my [1].csv", "1\n")
    course.write("data/more.csv", "1\n")
    code = 'import tools\nopen("data/my [1].csv").read()'
    course.cells("Text.\n\n" + cell(code, 'live files="data/more.csv"'))
    (problem,) = course.result().problems
    assert (problem.file, problem.line) == ("lessons/a.md", 3)
    assert "needs data/my [1].csv, lessons/tools.py," in problem.message
    option = problem.mend.partition("write ")[2].partition(" on this line")[0]
    course.cells(cell(code, f"live {option}"))
    assert list(course.result().live_files) == ["data/more.csv", "data/my [1].csv", "lessons/tools.py"]


@pytest.mark.parametrize(
    ("prose", "names_it"),
    [
        ("[The rolls](../rolls.csv)", True),
        ('<a href="../rolls.csv" download>The rolls</a>', True),
        ("[r]: ../rolls.csv", True),
        ("We read ../rolls.csv, or `[it](../rolls.csv)`.", False),
        ("<!-- [The rolls](../rolls.csv) -->", False),
    ],
)
def test_a_link_names_a_file_for_the_browser_and_a_mention_does_not(course, prose, names_it):
    course.write("rolls.csv", "1\n")
    course.cells(f"{prose}\n\n" + cell('open("rolls.csv").read()', "live"))
    assert list(course.result().live_files) == (["rolls.csv"] if names_it else [])


def test_a_secret_in_hidden_code_is_refused_if_the_browser_gets_it(course):
    hidden = f'x = 1\nkey = "{TOKEN}"'
    course.cells(cell(hidden, 'hide="all"') + cell("x", "live"))
    (problem,) = course.result().problems
    assert (problem.line, TOKEN in repr(vars(problem))) == (3, False)
    course.cells(cell(hidden, 'hide="all" local') + cell("1", "live"))
    assert course.result().problems == []


@pytest.mark.parametrize(
    ("hidden", "rest", "is_sent"),
    [
        ('marks = {"S-1": 31}\nprint(sum(marks.values()))', "", False),
        ('import csv\nmarks = list(csv.reader(open("marks.csv")))', "", False),
        ("marks = [31]", cell("marks", "live"), True),
        ("marks = [31]", "Try `max(marks)`.\n", True),
        ("marks = [31]", cell('eval("mar" + "ks")', "live"), True),
        ("import math", cell("math.pi", "live"), True),
        ("import random\ndraw = random.random()", "", True),
        ("import decimal\ndecimal.getcontext().prec = 3", "", True),
        ('import warnings\nwarnings.simplefilter("ignore")', "", True),
        ("first = earlier.pop()", "", True),
    ],
)
def test_a_hidden_cell_reaches_the_browser_only_if_something_may_need_it(hidden, rest, is_sent):
    page = cell("earlier = [1]") + cell(hidden, 'hide="code"') + rest + cell("print(1)", "live")
    cells = with_unused_as_local(read_cells(page, "a.md"), page)
    assert [each.local for each in cells[:2]] == [False, not is_sent]


def test_git_says_what_is_ignored(tmp_path, monkeypatch):
    (tmp_path / "everywhere").write_text("*.bak\n")
    repository = Repository(tmp_path / "top")
    repository.git("config", "core.excludesFile", str(tmp_path / "everywhere"))
    names = ["a.bak", "a.key", "forced.key", "kept.key", "only/b.key", "private/deep/c", "plain", "é b.key"]
    repository.commit({"course/forced.key": ""})
    repository.commit({".gitignore": "*.key\n!kept.key\nprivate/\n"} | {f"course/{n}": "" for n in names})
    root, calls, run = repository.folder / "course", [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda *line, **options: calls.append(line) or run(*line, **options)
    )
    monkeypatch.setattr("gaai.engine.source.ignored._CLOCK_TICK", 0)
    ignored = Ignored(root)
    assert [name for name in [*names, "only"] if root / name not in ignored] == [
        "forced.key",
        "kept.key",
        "plain",
        "only",
    ]
    assert len(calls) == 2


def test_a_course_keeps_its_own_rules_in_a_folder_that_is_ignored(tmp_path):
    repository = Repository(tmp_path / "top")
    repository.commit({".gitignore": "/course\n", "course/.gitignore": "b\n", "course/a": "", "course/b": ""})
    root = repository.folder / "course"
    assert [root / name in Ignored(root) for name in "ab"] == [False, True]


def test_without_git_nothing_is_ignored(course, monkeypatch):
    course.write(".gitignore", "a\n")
    path = course.write("a", "")
    assert path in Ignored(course.root)
    monkeypatch.setenv("PATH", "")
    assert path not in Ignored(course.root)
