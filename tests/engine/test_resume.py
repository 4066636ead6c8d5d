"""A preview resumes a lesson from a state, and shows just what a clean run would."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import nbformat
import psutil
import pytest

from gaai.engine import load_course
from gaai.engine.running import runs, states
from gaai.engine.running.runs import LessonRunner
from gaai.engine.running.trials import trials
from gaai.engine.running.workers import Cancellation, Workers
from gaai.runtime.attempts import set_up
from tests.throwaway import eventually, is_gone

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has states")
# Makes a cell count as slow at no cost, by moving the clock of the lesson's process.
SLOW = "import time; time.monotonic = (lambda was: lambda: was() + 1)(time.monotonic)\n"


class Preview:
    """Runs a lesson as a preview does. Each cell notes its number in a log whenever it runs."""

    def __init__(self, course):
        self.course, self.log, self.runner = course, course.root.parent / "log", None

    def counted(self, number):
        return f"with open({str(self.log)!r}, 'a') as _log: _log.write('{number}')\n"

    def write(self, *cells, front="", name="a", rest=""):
        fences = (f"```python run\n{self.counted(n)}{code}\n```\n\n" for n, code in enumerate(cells))
        self.course.write(f"lessons/{name}.md", (front + "".join(fences) + rest).encode())

    def run(self, name="a", **options):
        self.log.write_text("")
        loaded = load_course(self.course.root)
        self.runner = LessonRunner(loaded, follow_saves=True, before=self.runner)
        self.result = self.runner.fresh(loaded.lessons[name], **options)
        self.ran = self.log.read_text()
        return [step.output.text for step in self.result.steps]

    def save(self, *cells, name="a", **options):
        self.write(*cells, name=name, **options)
        texts = self.run(name)
        assert self.result.problems == []
        return texts


@pytest.fixture
def preview(course):
    preview = Preview(course)
    yield preview
    if preview.runner:
        preview.runner.close()


@pytest.fixture(params=["overlay", "copy"])
def either_workspace(request, monkeypatch):
    monkeypatch.setenv("GAAI_COPY", "1" if request.param == "copy" else "")


def held_states():
    """Another test may have left this process a browser, whose children are no states."""
    running = (each for each in psutil.Process().children() if each.status() != psutil.STATUS_ZOMBIE)
    workers = [each for each in running if "gaai.runtime.worker" in each.cmdline()]
    return [each for worker in workers for each in worker.children()]


def exercise(number, starter="", check=""):
    return (
        f'!!! exercise "E"\n    ```python starter\n    v = 0; {starter}\n    ```\n'
        f"    ```python check\n    assert v == {number}; {check}\n    ```\n"
        f"    ??? solution\n        ```python run\n        v = {number}\n        ```\n\n"
    )


def test_a_save_goes_back_to_the_first_cell_that_it_concerns(preview, course, either_workspace):
    course.write("data.txt", "one")
    course.write("lessons/helper.py", "WORD = 'alpha'")
    course.configure(values={"size": 1, "other": 1})
    cells = [
        SLOW + "from gaai import setting; items = []",
        SLOW + "import helper",
        SLOW + "size = setting('size')",
        SLOW + "data = open('data.txt').read()",
    ]
    last = "items.append(1); print(helper.WORD, size, data, items, setting('other'))"
    preview.save(*cells, "items.append(0)")
    assert (preview.save(*cells, last)[-1], preview.ran) == ("alpha 1 one [1] 1\n", "4")
    course.write("new.txt", "two").replace(course.root / "data.txt")
    assert (preview.run()[-1], preview.ran) == ("alpha 1 two [1] 1\n", "34")
    assert preview.result.resumption == " from line 19, since data.txt has changed"
    course.configure(values={"size": 1, "other": 2})
    assert (preview.run()[-1], preview.ran) == ("alpha 1 two [1] 2\n", "4")
    course.configure(values={"size": 2, "other": 2})
    assert (preview.run()[-1], preview.ran) == ("alpha 2 two [1] 2\n", "234")
    course.write("lessons/helper.py", "WORD = 'gamma'")
    assert (preview.run()[-1], preview.ran) == ("gamma 2 two [1] 2\n", "1234")
    assert len(held_states()) == 4
    assert not course.result(reuse=True).cached


ACTIONS = [
    "items.append({n})",
    "items.reverse(); items[:1] = [{n}]",
    "items.append(random.random())",
    "random.seed({n})",
    "items.append(next(numbers))",
    "items.append(lines.readline())",
    "notes.write('{n}'); notes.flush()",
    "notes.write('{n}')",
    "items.append(Path('{file}').exists() and Path('{file}').read_text())",
    "Path('{file}').parent.mkdir(exist_ok=True); Path('{file}').write_text('{n}')",
    "Path('{file}').parent.mkdir(exist_ok=True); open('{file}', 'a').write('{n}')",
    "Path('{file}').unlink(missing_ok=True)",
    "shutil.rmtree('data', ignore_errors=True); os.mkdir('data')",
    "items.append(sorted(glob.glob('data/*')))",
    "Path(spare.name, '{n}').touch(); items.append(sorted(os.listdir(spare.name)))",
    "import helper; helper.SEEN.append({n}); items.append(helper.SEEN[:])",
    "os.environ['N'] = os.environ.get('N', '') + '{n}'; items.append(os.environ['N'])",
    "items.append(Path('notes.txt').read_text())",
    "assert {n} != 3",
]
FILES = ["a.txt", "b.txt", "data/c.txt", "data/d.txt"]
SET_UP = """import glob, itertools, os, random, shutil, tempfile
from pathlib import Path
random.seed(0)
items, numbers, spare = [], itertools.count(), tempfile.TemporaryDirectory()
lines, notes = open('lines.txt', 'rb', buffering=0), open('notes.txt', 'w')"""


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_after_random_edits_a_resumed_run_equals_a_clean_one(preview, course, either_workspace, seed):
    chance = random.Random(seed)

    def cell():
        actions = chance.choices(ACTIONS, k=3)
        code = "\n".join(each.format(n=chance.randrange(9), file=chance.choice(FILES)) for each in actions)
        return (SLOW if chance.random() < 0.6 else "") + code + "\nprint(items)"

    def seen(result):
        steps = [(step.name, step.line, step.output) for step in result.steps]
        return steps, list(map(str, result.problems))

    course.write("lines.txt", "".join(f"{n}\n" for n in range(40)))
    course.write("lessons/helper.py", "SEEN = []")
    for name in FILES[::2]:
        course.write(name, "first")
    cells, prose, resumed, rounds = [cell() for _ in range(5)], "", 0, 25 if seed else 6
    for number in range(rounds):
        place, file = chance.randrange(len(cells)), chance.choice(FILES)
        match chance.randrange(8):
            case 0 | 1:
                cells[place] = cell()
            case 2:
                cells.insert(place + 1, cell())
            case 3 if len(cells) > 3:
                del cells[place]
            case 4:
                course.write("saved.tmp", str(number)).replace(course.write(file, ""))
            case 5:
                (course.root / file).unlink(missing_ok=True)
            case 6:
                course.write("lessons/helper.py", f"SEEN = [{number}]")
            case _:
                prose, cells[-1] = prose + "A sentence.\n\n", cell()
        preview.write(SLOW + SET_UP, *cells, front=prose)
        preview.run()
        resumed += "0" not in preview.ran
        assert seen(preview.result) == seen(course.result()), f"after edit {number}"
    assert resumed == rounds - 1


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import threading; threading.Timer(99, print).start()", "a thread is still running"),
        ("import os; pipe = os.pipe()", "a pipe"),
        ("import mmap; memory = mmap.mmap(-1, 9)", "shared memory"),
        ("import sqlite3; db = sqlite3.connect('a.db')", "a.db is open for both reading and writing"),
        ("import os; os.system('sleep 99 &')", "another program is still running"),
        ("import os; os.system('true')", "declares no `inputs`"),
        (
            "from ctypes import *; c = CDLL(None); c.pthread_create(byref(c_long()), 0, c.pause, 0)",
            "a library has threads",
        ),
    ],
)
def test_what_no_copy_would_have_runs_from_the_top_and_says_why(preview, code, reason):
    preview.save(SLOW + code, "1")
    assert (preview.save(SLOW + code, "2")[-1], preview.ran) == ("2\n", "01")
    assert reason in preview.result.resumption


def test_a_file_elsewhere_that_a_later_cell_changed_is_written_again(preview, tmp_path):
    first = SLOW + f"path = {str(tmp_path / 'elsewhere')!r}; open(path, 'w').write('a')"
    preview.save(first, "open(path, 'a').write('b')")
    assert preview.save(first, "print(open(path).read())")[-1] == "a\n"


def test_without_fork_all_runs_from_the_top(preview, monkeypatch):
    monkeypatch.setattr(runs, "Workers", lambda variables: Workers(variables, fork=False))
    preview.save(SLOW, "1")
    assert (preview.save(SLOW, "2")[-1], preview.ran) == ("2\n", "01")
    assert "this system can't copy a process" in preview.result.resumption


@pytest.mark.slow
def test_a_notebook_resumes_with_its_history_and_its_libraries(preview, course):
    first = (
        SLOW + "import numpy as np; draw = np.random.default_rng(0); np.ones((200, 200)) @ np.ones(200)\n7"
    )
    for last in (
        "draw.random()",
        "print(_, len(In), draw.random(), (np.ones((300, 300)) @ np.eye(300)).sum())",
    ):
        cells = [nbformat.v4.new_code_cell(preview.counted(n) + code) for n, code in enumerate((first, last))]
        course.write("lessons/a.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode())
        course.configure(notebooks=["lessons/*.ipynb"])
        texts = preview.run()
    assert (texts, preview.ran) == ([step.output.text for step in course.result().steps], "1")
    assert texts[1].startswith("7 3 0.63")


def test_exercises_share_their_set_up_and_a_starter_affects_no_solution(preview, course, either_workspace):
    harm = "items.append(1); open('made', 'w'); os.remove('own')"
    check = "assert not items and os.path.exists('own') and not os.path.exists('made')"
    exercises = "".join(exercise(number, harm, check) for number in (1, 2, 3))
    preview.write("import os; items = []; open('own', 'w').close()", rest=exercises)
    assert (course.result().problems, preview.log.read_text(), held_states()) == ([], "00", [])
    preview.save(SLOW + "import os; items = []; open('own', 'w').close()", rest=exercises)
    course.edit("lessons/a.md", "assert v == 3", "assert v == 4")
    preview.run()
    assert ([each.message for each in preview.result.problems], preview.ran) == (
        ["the solution fails the check"],
        "",
    )


def test_each_attempt_has_a_time_limit_of_its_own(preview, course):
    preview.write("import time; time.sleep(0.4)", rest=exercise(1))
    loaded = load_course(course.root)
    lesson, messages = loaded.lessons["a"], []
    trial = list(trials(lesson.cells))[1]
    with closing(LessonRunner(loaded)) as runner, runner.resumers.of(lesson, runner.job(lesson)) as resumer:
        for code in ("v = 1", "while True: pass", "import os; os._exit(3)", "v = 1"):
            trial.edits[trial.cell.name] = code
            job = trial.job(runner.job(lesson))
            result = runner.attempt(lesson, resumer, job, len(set_up(job)), seconds=0.3)
            messages.append("".join(each.message for each in result.problems))
    assert messages == [
        "",
        f"step {trial.cell.name} was stopped at the lesson's time limit of 0.3 s",
        f"step {trial.cell.name} ended the process, with status 3",
        "",
    ]
    assert preview.log.read_text() == "0"


def test_states_follow_slow_cells_alone_and_keep_to_their_limits(preview, monkeypatch):
    preview.save("1", "2")
    assert held_states() == []
    monkeypatch.setattr(states, "MOST_LESSONS", 2)
    for name in "abc":
        preview.save(SLOW, "1", name=name)
    assert len(held_states()) == 2
    monkeypatch.setattr(states, "MOST_BYTES", 100_000_000)
    preview.save(SLOW + "large = b'x' * 100_000_000", "1")
    assert "the limit of memory" in preview.result.resumption
    monkeypatch.setattr(states, "MOST_BYTES", 1)
    preview.save("1")
    assert held_states() == []


def test_a_workspace_is_used_again_whichever_thread_gives_it_back(preview, course):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(preview.save, SLOW, "1").result()
        preview.save("1")
        preview.save("2")
    assert [path.name for path in (course.root / ".gaai/work").glob("*/")] == ["1"]


def test_the_states_of_an_exercise_that_is_gone_are_ended(preview):
    preview.save("1", rest=exercise(1, SLOW.strip()))
    assert len(held_states()) == 1
    preview.save("1")
    assert held_states() == []


def test_a_state_that_was_killed_is_made_again(preview):
    preview.save(SLOW + "n = 1", "n")
    (state,) = held_states()
    state.kill()
    eventually(lambda: is_gone(state.pid), "the state to end")
    assert (preview.save(SLOW + "n = 1", "n + 1")[-1], preview.ran) == ("2\n", "01")


def test_ended_cells_show_through_the_gate_and_a_cancelled_run_keeps_its_states(preview, course):
    course.write(".env", "TOKEN=k3Jx9Qw7Lm2Zp8Rt5Vb1\n")
    first, cancellation, heard = SLOW + "print(open('.env').read().split('=')[1])", Cancellation(), []

    def progress(result):
        if result.steps and result.running_step:
            heard.append(result)
            cancellation.cancel()

    preview.write(first, "print('half'); time.sleep(99)")
    with pytest.raises(InterruptedError):
        preview.run(cancellation=cancellation, progress=progress)
    assert (len(heard[0].steps), heard[0].running_step.line) == (1, 7)
    shown = preview.save(first, "1")[0]
    assert (heard[0].steps[0].output.text, preview.ran) == (shown, "1")
    assert "k3Jx9" not in shown


def test_a_slow_set_up_runs_once_for_a_build_and_once_more_to_confirm_a_change(preview, course):
    preview.write(SLOW + "print(1)", "print(2)", rest=exercise(1) + exercise(2))
    course.accept()
    assert preview.log.read_text() == "011"
    course.edit("lessons/a.md", "print(2)", "print(3)")
    preview.log.write_text("")
    assert course.result(confirm=True).problems == []
    assert preview.log.read_text().count("0") <= 2
