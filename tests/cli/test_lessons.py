from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.throwaway import eventually, gaai

TWO_STEPS = """
    @step
    def one():
        print("é\\n== two\\n\\x1b[31m")

    @step
    def two():
        print("last", end="")
"""


@pytest.mark.slow
def test_run_prints_what_accept_writes(course):
    course.lesson(TWO_STEPS)
    assert course.gaai("check").code == 1
    course.ok("accept")
    assert course.ok("run", "a", PYTHONIOENCODING="ascii").out == course.read("expected/a.txt")
    assert course.ok("run", "a", "--step", "one").out == "é\n== two\n\x1b[31m\n"
    assert "all match" in course.ok("check").out


@pytest.mark.slow
def test_mistakes_in_the_call_exit_2_with_a_suggestion(course, tmp_path):
    course.lesson(TWO_STEPS, name="dice")
    for call, hint in [
        (["run", "dise"], "did you mean dice?"),
        (["run", "dice", "--step", "tow"], "did you mean two?"),
        (["check", "--shard", "3/2"], "write I/N"),
    ]:
        finished = course.gaai(*call)
        assert (finished.code, hint in finished.err) == (2, True)
    assert "gaai new" in gaai(tmp_path, "check").err


def test_accept_writes_the_lessons_that_ran_and_never_one_that_failed(course):
    course.step("print('old')")
    course.ok("accept")
    course.step("print('new'); 1 / 0")
    course.step("print('fine')", name="b")
    finished = course.gaai("accept")
    assert (finished.code, "ZeroDivisionError" in finished.err, "| new" in finished.err) == (3, True, True)
    assert [course.read(f"expected/{name}.txt") for name in "ab"] == ["== one\nold\n", "== one\nfine\n"]


@pytest.mark.slow
def test_an_expected_file_without_a_lesson_is_drift_until_accepted(course):
    course.step("pass")
    course.step("pass", name="b")
    course.ok("accept")
    (course.root / "lessons/b.md").unlink()
    finished = course.gaai("check")
    assert (finished.code, "expected/b.txt:1: orphaned" in finished.err) == (1, True)
    course.write("expected/mine.txt", "notes")
    assert "expected/b.txt: removed" in course.ok("accept").out
    course.ok("check")
    assert sorted(path.name for path in (course.root / "expected").iterdir()) == [
        "a.json",
        "a.txt",
        "mine.txt",
    ]


@pytest.mark.slow
def test_check_never_trusts_the_cache_and_repeat_tells_flakiness_from_drift(course):
    course.lesson("""
        import os
        @step
        def one(): print("steady"); print(os.urandom(8).hex())
        @step
        def two(): print("old")
    """)
    course.ok("accept")
    assert "taken from the cache: a." in course.ok("build", "--reuse").out
    assert course.gaai("check").code == 1
    course.edit("lessons/a.py", "old", "new")
    finished = course.gaai("check", "--repeat", "3")
    assert finished.code == 1
    assert "flaky: step one" in finished.err and "changed: the text of step two" in finished.err
    assert "flaky: step two" not in finished.err and "text of step one" not in finished.err


@pytest.mark.slow
def test_shards_cover_each_lesson_once(course):
    for name in "abc":
        course.step("pass", name=name)
    reports = [course.gaai("check", "--shard", f"{index}/2").err for index in (1, 2)]
    assert [[name for name in "abc" if f"expected/{name}.txt" in each] for each in reports] == [
        ["a", "c"],
        ["b"],
    ]


@pytest.mark.slow
def test_github_gets_annotations_and_a_summary_in_which_output_stays_text(course, tmp_path):
    course.step("print('old')")
    course.ok("accept")
    course.step(r"print('100%\n::add-mask::x\n\r::stop\n</pre><b>\x07')")
    summary = tmp_path / "summary.md"
    finished = course.gaai("check", GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(summary))
    (command,) = [line for line in finished.text.splitlines() if line.lstrip().startswith("::")]
    assert command.startswith("::error file=expected/a.txt,line=2,title=gaai::changed")
    assert "+100%25%0A" in command and "\x07" not in finished.text
    assert "+&lt;/pre&gt;&lt;b&gt;" in summary.read_text(encoding="utf-8")


@pytest.mark.slow
def test_commands_at_once_damage_nothing(course):
    course.step("print('x\\n' * 5000)")
    course.ok("accept")
    with ThreadPoolExecutor(4) as pool:
        finished = list(pool.map(course.gaai, ["build", "accept", "build", "check"]))
    assert [each.code for each in finished] == [0] * 4, [each.text for each in finished]
    assert "x\n" * 5000 in course.page()


@pytest.mark.slow
def test_an_accept_that_took_long_undoes_nothing_that_came_meanwhile(course, tmp_path):
    started, go = tmp_path / "started", tmp_path / "go"  # what a lesson writes in the course is private
    waiting = f"import os\nopen({str(started)!r}, 'w')\nwhile not os.path.exists({str(go)!r}): pass"
    course.step(waiting)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(course.gaai, "accept")
        eventually(started.exists, "the first run")
        course.step("print('newer')")
        course.step("print('added')", name="b")
        course.ok("accept")
        go.touch()
    assert "edited while it ran" in slow.result().err
    assert [course.read(f"expected/{name}.txt") for name in "ab"] == ["== one\nnewer\n", "== one\nadded\n"]


def test_the_report_shows_a_picture_before_and_after(course):
    course.step("""picture('<svg><rect width="1"/></svg>', alt='<Bar>')""")
    course.accept()
    course.edit("lessons/a.py", '"1"', '"2"')
    assert course.gaai("check", "--report", "drift.html").code == 1
    report = course.read("drift.html")
    assert (
        "Accepted: &lt;Bar&gt;" in report
        and "Now: &lt;Bar&gt;" in report
        and report.count("data:image/svg") == 2
    )
