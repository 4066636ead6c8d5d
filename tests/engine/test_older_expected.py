"""older_course/ was accepted by the release that stored less of an output. Never accept into it."""

import shutil
from pathlib import Path

import pytest

from gaai.engine import load_course
from gaai.engine.checking.drift import compare


@pytest.fixture
def older(course):
    shutil.copytree(Path(__file__).with_name("older_course"), course.root, dirs_exist_ok=True)
    return course


@pytest.mark.slow
def test_it_passes_as_it_is_and_what_it_has_is_compared(older):
    assert older.problems() == []
    older.write("no-tool", "")
    assert older.problems() == []
    for old, new in (("boot code", "boot data"), ("[3, 5]", "[3, 6]")):
        older.edit("lessons/a.md", old, new)
    assert [each.message.split(" of ")[0] for each in older.problems()] == [
        "changed: the text",
        "changed: the views",
        "changed: the code before step tool, whose accepted output is that",
    ]


def test_the_next_accept_completes_it(older):
    older.accept()
    assert "'boot code at 0x08000000', <object object at 0x…>" in older.read("expected/a.txt")
    assert "/tmp/tmpl_report holds a <cell-phone>" in older.read("expected/a.txt")
    for old, new in (("0x08", "0x20"), ('"green"', '"blue"'), ("A first", "A second")):
        older.edit("lessons/a.md", old, new)
    assert [each.message.split(" of ")[0] for each in older.problems()] == [
        "changed: the text",
        "changed: the views",
        "changed: the recordings",
    ]


def test_a_timed_cell_that_was_never_steady_is_named_and_does_not_fail(older):
    comparison = compare(load_course(older.root), older.result("timed"))
    (note,) = comparison.result.notes
    assert (comparison.problems, "gaai accept timed --repeat 2" in note) == ([], True)
    assert "1 step noted as varying" in older.ok("accept", "timed", "--repeat", "2").out
    older.edit("lessons/timed.ipynb", "0.97", "0.12")
    (problem,) = older.problems("timed")
    assert "-accuracy 0.97\n+accuracy 0.12" in problem.detail
