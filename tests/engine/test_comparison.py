"""Drift that means something: tolerance, steps that vary or raise, plots, terminals and paths."""

import json
import shutil

import pytest

from gaai import terminal
from gaai.diffs import diff
from gaai.engine import load_course
from gaai.engine.checking.drift import compare
from tests.throwaway import Throwaway


def test_numbers_within_the_tolerance_are_no_drift_and_the_accepted_ones_are_shown(course):
    runner = "@step(tolerance=1e-6)\ndef one():\n    x = {}\n    table(['x'], [[x]])\n    return {{'x': x}}\n"
    course.lesson(runner.format("0.25"))
    course.accept()
    course.lesson(runner.format("0.25000001"))
    comparison = compare(load_course(course.root), course.result())
    assert (comparison.problems, comparison.result.figures, course.accept()) == ([], {"x": 0.25}, False)
    course.lesson(runner.format("0.2501"))
    assert len(course.problems()) == 2


def test_a_step_that_varies_must_still_run_and_one_that_raises_shows_its_traceback(course):
    course.lesson("""
        import os
        @step(varies=True)
        def one(): print(os.urandom(8).hex())
        @step(raises=LookupError)
        async def two():
            {}["key"]
    """)
    assert (course.accept(), course.problems(), course.accept()) == (True, [], False)
    traceback = (
        'Traceback (most recent call last):\n  File "a.py", in two\n    {}["key"]\nKeyError: \'key\'\n'
    )
    assert course.result().outputs["two"].text == traceback
    course.edit("lessons/a.py", "os.urandom", "os.gone")
    assert course.problems()[0].exit_code == 3


@pytest.mark.slow
def test_accept_repeat_notes_what_varies_until_its_code_changes(course):
    course.cells("~~~python run\nimport os; os.urandom(8)\n~~~\n\n~~~python run\n'steady'\n~~~\n")
    assert "1 step noted as varying" in course.ok("accept", "--repeat", "2").out
    assert (course.problems(), course.accept()) == ([], False)
    course.ok("check", "--repeat", "2")
    course.edit("lessons/a.md", "steady", "changed")
    course.edit("lessons/a.md", "os.urandom(8)", "8")
    assert [each.line for each in course.problems()] == [1, 5]


PLOT = """
    import matplotlib, matplotlib.pyplot as plt, numpy
    matplotlib.rcParams["font.size"] = 10
    figure, (left, right) = plt.subplots(2)
    left.plot([1, 4, 9], label="squares"); left.bar(["a", "b"], [3, 5]); left.legend()
    many = numpy.arange(5000.); many[77] += 0
    right.scatter(many, many); right.imshow([[1, 2], [3, 4]]); right.set(title="Dots", xlim=(0, 6))
    plt.show()
"""


@pytest.mark.slow
def test_a_plot_drifts_with_what_it_plots_and_not_with_its_font(course):
    course.step(PLOT)
    course.accept()
    course.step(PLOT.replace('"] = 10', '"] = 14'))
    assert (course.problems(), course.accept()) == ([], False)
    edits = {
        "4, 9": "4, 8",
        "[3, 5]": "[3, 4]",
        "+= 0": "+= 1",
        "[3, 4]]": "[2, 4]]",
        "squares": "cubes",
        "0, 6": "0, 7",
    }
    edited = PLOT
    for old, new in edits.items():
        edited = edited.replace(old, new)
    course.step(edited)
    (problem,) = course.problems()
    changed = {line[1:].split()[0].rstrip(":") for line in problem.detail.split("\n")[2:] if line[0] == "+"}
    assert changed == {"legend", "line", "shape", "x", "y", "points", "image"}
    assert [caption for caption, _ in problem.pictures] == ["Accepted: Dots", "Now: Dots"]


@pytest.mark.slow
def test_the_gaps_and_places_of_a_contours_labels_are_looks_too(course):
    contours = """
        import matplotlib.pyplot as plt, numpy
        heights = numpy.hypot(*numpy.mgrid[-9:10, -9:10]); heights[9, 13] += 0
        plt.clabel(plt.contour(heights, levels=[4, 8]), fontsize=8)
        plt.show()
    """
    course.step(contours)
    course.accept()
    course.step(contours.replace("fontsize=8", "fontsize=16"))
    assert course.problems() == []
    course.step(contours.replace("+= 0", "+= 0.1"))
    assert "+outlines" in course.problems()[0].detail


@pytest.mark.slow
def test_a_plot_that_was_accepted_without_its_description_is_compared_by_its_file(course):
    course.step("import matplotlib.pyplot as plt\nplt.plot([1, 4])\npicture(plt.gcf(), alt='Up')\nplt.show()")
    course.accept()
    stored = json.loads(course.read("expected/a.json"))
    (view,) = stored["steps"]["one"]["views"]
    del view["data"]["plot"]
    course.write("expected/a.json", json.dumps(stored))
    assert course.problems() == []
    course.edit("lessons/a.py", "1, 4", "1, 5")
    assert "the views" in course.problems()[0].message


def test_the_order_of_a_dict_counts(course):
    course.step("return {'rank': {'ann': 9, 'bob': 2}}")
    course.accept()
    course.step("return {'rank': {'bob': 2, 'ann': 9}}")
    assert "the figures" in course.problems()[0].message


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("0%\r50%\r100%\r", "100%"),
        ("a\tb  \nworking\r\x1b[Kdone\n", "a\tb  \ndone\n"),
        ("one 0\ntwo 0\n\x1b[2Aone 1\n\n", "one 1\ntwo 0\n"),
        ("ab\bc 日本 \x1b[1;32mok\x1b[0m\x1b]8;;http://x\x1b\\!", "ac 日本 ok!"),
    ],
)
def test_output_is_what_a_terminal_would_show(printed, shown):
    assert terminal.plain(printed) == shown


def test_a_redrawn_line_counts_by_its_last_state_and_a_colour_counts(course):
    course.step(r"print('\x1b[32mPASS\x1b[0m'); print('12%', end='\r'); print('100%', end='\r')")
    course.accept()
    course.edit("lessons/a.py", "12%", "37%")
    assert course.problems() == []
    course.edit("lessons/a.py", "32m", "31m")
    assert "the colours" in course.problems()[0].message


def test_the_folders_of_a_machine_are_in_no_output(course, tmp_path):
    course.step("""
        import os, tempfile, yaml
        with tempfile.TemporaryDirectory(prefix="mine-") as folder:
            print(__file__, os.path.join(folder, "x"), yaml.__file__)
        table(["path"], [[os.getcwd()]])
        return {"by_path": {os.getcwd(): 1}}
    """)
    course.accept()
    assert course.result().outputs["one"].text.replace("\\", "/").split()[:3] == [
        "./lessons/a.py",
        "/tmp/…/x",
        "…/site-packages/yaml/__init__.py",
    ]
    assert str(tmp_path) not in course.read("expected/a.txt") + course.read("expected/a.json")
    elsewhere = Throwaway(shutil.copytree(course.root, tmp_path / "elsewhere"))
    assert elsewhere.problems() == []


def test_a_path_that_was_accepted_as_it_stood_still_matches(course):
    course.step("print(__file__)")
    course.write("expected/a.txt", f"== one\n{course.root / 'lessons/a.py'}\n")
    assert course.problems() == []


@pytest.mark.parametrize(
    ("old", "new", "restless"),
    [
        ("<map at 0x7f0000aa>", "<map at 0x7f0000bb>", True),
        ("took 0.25 s", "took 0.31 s", True),
        ("12:30:01", "12:30:07", True),
        ("7 keys", "8 keys", False),
    ],
)
def test_drift_in_an_address_or_a_time_suggests_a_mask(course, old, new, restless):
    course.step(f"print({old!r})")
    course.accept()
    course.step(f"print({new!r})")
    assert ("mask" in course.problems()[0].mend) == restless


def test_a_long_diff_starts_at_the_first_change_and_counts_the_rest():
    old = "".join(f"{n}\n" for n in range(20_000))
    lines = diff(old, "".join(f"{n}{'!' * (n > 5000 and n % 2)}\n" for n in range(20_000))).split("\n")
    assert lines[2].startswith("@@ -5000,") and lines[5:7] == ["-5001", "+5001!"]
    assert lines[-1] == f"… and {15_000 - sum(line[0] in '+-' for line in lines[2:])} more lines"
