import os
import signal
import subprocess
import sys

import pytest

from gaai.engine.running import runs
from gaai.engine.running.workers import Workers
from gaai.runtime.languages.shell import find_bash
from tests.throwaway import eventually, is_gone

SLEEPER = """
    import pathlib, subprocess, sys, time
    line = [sys.executable, "-c", "import time; time.sleep(200)"]
    child = subprocess.Popen(line, start_new_session={apart})
    pathlib.Path({outside!r}, "draft").write_text(str(child.pid))
    pathlib.Path({outside!r}, "draft").replace(pathlib.Path({outside!r}, "pid"))
    time.sleep({seconds})
"""
APART = sys.platform == "linux"  # only there can a process that leaves its group be found again


@pytest.fixture(params=["fork", "spawn"])
def either_way(request, monkeypatch, course):
    monkeypatch.setattr(runs, "Workers", lambda variables: Workers(variables, fork=request.param == "fork"))


def test_steps_share_a_process_and_all_output_keeps_its_order(course, either_way):
    course.lesson("""
        import os, subprocess, sys, warnings
        print("at import")
        seen = []

        @step
        def zebra():
            seen.append(os.path.basename(os.getcwd()))
            print("one")
            subprocess.run([sys.executable, "-c", "print('two')"])
            print("three", file=sys.stderr)
            warnings.warn("careful")
            os.write(1, b"four\\r\\n\\xff")

        @step
        def apple():
            return {"seen": seen}
    """)
    result = course.result()
    assert list(result.outputs) == ["zebra", "apple"]
    assert result.outputs["zebra"].text == "one\ntwo\nthree\nfour\n\\xff"
    assert result.figures == {"seen": ["mon cours é"]}
    assert ["careful" in result.notes[0], "at import" in result.notes[1]] == [True, True]


def test_a_run_is_sealed(course, monkeypatch):
    variables = {"OPENAI_API_KEY": "k", "Anthropic__ApiKey": "k", "GH_TOKEN": "k", "DB": "pg://u:p@db/x"}
    variables |= {"BW_SESSION": "k", "EDITOR": "vi", "CI": "true", "HTTPS_PROXY": "http://u:p@proxy.invalid"}
    for name, value in (
        variables | {"MAPS_KEY": "k", "COLOUR": "red", "TZ": "Asia/Tokyo", "COLUMNS": "7"}
    ).items():
        monkeypatch.setenv(name, value)
    course.configure(secrets=["MAPS_KEY"], variables=["COLOUR"])
    course.step(f"""
        import os, shutil, sys, time
        print([name for name in {[*variables, "MAPS_KEY", "COLOUR"]} if name in os.environ])
        width = shutil.get_terminal_size().columns
        print(sys.flags.hash_randomization, sys.flags.utf8_mode, time.timezone, width)
        print(repr(sys.stdin.read()))
    """)
    assert course.result().outputs["one"].text == "['MAPS_KEY', 'COLOUR']\n0 1 0 100\n''\n"


@pytest.mark.parametrize(
    ("name", "setting", "page"),
    [
        ("REGION", "variables", "~~~python run\nimport os; os.environ['REGION']\n~~~"),
        ("REGION", "variables", "~~~python run\nimport os; os.getenv('REGION', 'north')\n~~~"),
        ("REGION", "variables", "~~~console run\n$ echo ${REGION}\n~~~"),
        ("MAPS_KEY", "secrets", "~~~python run\nimport maps\n~~~"),
    ],
)
def test_a_lesson_that_asks_for_a_withheld_variable_is_told_how_to_get_it(
    course, monkeypatch, name, setting, page
):
    monkeypatch.setenv(name, "Zq8vN3xT7mB2")
    course.write("maps.py", "import os; assert os.environ.get('MAPS' + '_KEY')")
    course.cells(page)
    result = course.result()
    (told,) = [*result.notes, *map(str, result.problems)]
    assert f"write `{setting}: [{name}]`" in told and "Zq8vN3xT7mB2" not in told
    course.configure(**{setting: [name]})
    result = course.result()
    assert (result.notes, result.problems) == ([], [])


def test_on_windows_the_bash_is_that_of_git(tmp_path, monkeypatch):
    for name in ("System32/bash", "Git/cmd/git", "Git/cmd/git.exe", "Git/bin/bash.exe"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "System32"))
    assert find_bash("nt") is None
    monkeypatch.setenv("PATH", os.pathsep.join(str(tmp_path / each) for each in ("System32", "Git/cmd")))
    assert find_bash("nt") == str(tmp_path.resolve() / "Git/bin/bash.exe")


def test_masks_apply_to_text_figures_and_tables(course):
    course.configure(masks=[{"pattern": r"\d+ ms", "replace": "N ms"}])
    body = 'print("id 7f", end=""); table(["took"], [["12 ms"]]); return {"took": "3 ms"}'
    course.step(body, front="masks: [{pattern: 'id \\w+'}]\n")
    output = course.result().outputs["one"]
    assert (output.text, output.figures) == ("…\ntook\nN ms\n", {"took": "N ms"})
    assert (output.views[0].span, output.views[0].data["rows"]) == ((1, 3), [["N ms"]])


def test_a_command_is_shown_with_its_output(course):
    course.step("command('git --version'); command(['git', 'nonsense'], status=1)")
    lines = course.result().outputs["one"].text.split("\n")
    assert (lines[0], lines[1][:11], lines[2]) == ("$ git --version", "git version", "$ git nonsense")


@pytest.mark.parametrize(
    ("body", "code", "headline"),
    [
        ("import json; json.loads('')", 3, "lessons/a.py:4: the lesson raised JSONDecodeError"),
        ("print(", 3, "lessons/a.py:4: the lesson raised SyntaxError"),
        ("raise SystemExit(0)", 3, "lessons/a.py:4: the lesson raised SystemExit"),
        ("import os; os._exit(0)", 3, "lessons/a.py:2: step one ended the process, with status 0"),
        (
            "while True: print('x' * 999)",
            3,
            "lessons/a.py:2: step one was stopped at the lesson's output limit",
        ),
        (
            "while True: picture('<svg>' + ' ' * 2_000_000 + '</svg>', alt='A frame')",
            3,
            "lessons/a.py:4: the lesson has shown more rich output than its limit",
        ),
        ("command(['git', 'nonsense'])", 3, "lessons/a.py:4: `git nonsense` exited with status 1"),
        ("command(['no-such-program'])", 3, "lessons/a.py:4: `no-such-program` could not start"),
        ("return 36", 2, "lessons/a.py:2: step one returned a int"),
        ("yield", 2, "lessons/a.py:2: step one returned a generator"),
        ("return {'n': {1}}", 2, "lessons/a.py:2: figure n holds a set"),
        ("return {'n': float('nan')}", 2, "lessons/a.py:2: figure n holds nan"),
        ("table(['a'], [[1, 2]])", 2, "lessons/a.py:4: row 1 of the table has 2 cells"),
        ("table('ab', [])", 2, "lessons/a.py:4: a table's columns can't be a str"),
        ("table(['a', 'b'], ['xy'])", 2, "lessons/a.py:4: a table's row can't be a str"),
        ("table(['a'], [{'a': 1}])", 2, "lessons/a.py:4: a table's row can't be a dict"),
        ("command(['git', 1])", 2, "lessons/a.py:4: a word of a command can't be a int"),
        ("diagram(['a', 'b'])", 2, "lessons/a.py:4: a diagram's source can't be a list"),
        ("step(lambda x: x)", 2, "lessons/a.py:4: @step takes a function that needs no arguments"),
        ("step(raises='KeyError')(one)", 2, "lessons/a.py:4: raises takes a class"),
        ("return {'n': {1: 0, '1': 0}}", 2, "lessons/a.py:2: figure n has a number and a text"),
        ("raise OSError(28, 'No space')", 3, "lessons/a.py:4: a file could not be written"),
        ("pinned.read('x')", 2, "lessons/a.py:4: this course pins no repository"),
    ],
)
def test_a_failure_names_its_line_and_shows_no_frame_but_the_authors(course, body, code, headline):
    course.step(body)
    (problem,) = course.result().problems
    assert (problem.exit_code, problem.headline[: len(headline)], bool(problem.mend)) == (
        code,
        headline,
        True,
    )
    assert all("a.py" in line for line in problem.detail.split("\n") if line.startswith("  File"))


def test_the_output_limit_names_the_step_that_passed_it_though_later_ones_have_run(course):
    course.configure(max_output=1000)
    course.cells("".join(f"~~~python run\nprint('x' * {count})\n~~~\n" for count in (600, 601, 1)))
    result = course.result()
    assert (len(result.steps), [each.place for each in result.problems]) == (1, ["lessons/a.md:4"])


def test_names_that_are_used_twice_are_refused(course):
    course.lesson("@step\ndef one(): return {'n': 1}\n@step\ndef two(): return {'n': 2}\n")
    assert "both return the figure n" in course.result().problems[0].message
    course.edit("lessons/a.py", "two", "one")
    assert course.result().problems[0].headline == "lessons/a.py:4: a second step is named one"


def test_borrowing_from_another_runner_brings_none_of_its_steps(course):
    course.lesson("SIDES = 6\n@step\ndef theirs(): pass\n", name="other")
    course.lesson("from other import SIDES\n@step\ndef one(): print(SIDES)\n")
    assert list(course.result().outputs) == ["one"]


def test_a_shared_value_is_computed_once_and_carries_its_provenance(course):
    course.lesson("""
        @shared
        def data():
            print("loading")
            replayed("r.json", commit="c", date="d")

        @step
        def one(): data()
        @step
        def two(): data()
        @step
        def three(): pass
    """)
    steps = course.result().steps
    assert [(each.output.text, len(each.replays)) for each in steps] == [("loading\n", 1), ("", 1), ("", 0)]


@pytest.mark.slow
def test_the_time_limit_stops_the_whole_tree(course, either_way):
    course.step(
        SLEEPER.format(outside=str(course.root.parent), apart=APART, seconds=200), front="timeout: 4\n"
    )
    assert "time limit of 4 s" in course.result().problems[0].message
    eventually(lambda: is_gone(int(course.read("../pid"))), "the child's end")


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_what_a_lesson_leaves_running_is_stopped(course):
    course.step(SLEEPER.format(outside=str(course.root.parent), apart=APART, seconds=0))
    assert course.result().problems == []
    eventually(lambda: is_gone(int(course.read("../pid"))), "the child's end")


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(
    ("command", "name"), [("accept", "SIGKILL"), ("accept", "SIGINT"), ("build", "SIGINT")]
)
def test_a_command_that_is_killed_leaves_no_process_and_no_damage(course, command, name):
    course.step("print(1)")
    course.ok("accept")
    course.step(SLEEPER.format(outside=str(course.root.parent), apart=APART, seconds=200))
    with subprocess.Popen(
        [sys.executable, "-m", "gaai", command],
        cwd=course.root,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        eventually((course.root.parent / "pid").exists, "the lesson's start")
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.communicate()[1]
    eventually(lambda: is_gone(int(course.read("../pid"))), "the child's end")
    assert course.read("expected/a.txt") == "== one\n1\n"


def test_lessons_run_at_the_same_time(course):
    for name, other in ("ab", "ba"):
        own, others = (str(course.root.parent / each) for each in (name, other))
        body = f"import os\nos.mkdir({own!r})\nwhile not os.path.exists({others!r}): pass"
        course.step(body, name=name, front="timeout: 60\n")
    assert course.ok("accept", "--jobs", "2").out.split() == ["a:", "accepted", "b:", "accepted"]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.slow
def test_no_signal_is_blocked_and_output_beyond_a_pipes_size_is_whole(course, either_way):
    course.step(
        "import signal; print(signal.pthread_sigmask(signal.SIG_BLOCK, [])); print('a b\\n' * 150_000)"
    )
    for _ in range(2):
        assert course.result().outputs["one"].text == "set()\n" + "a b\n" * 150_000 + "\n"
