import os
import sqlite3
from contextlib import closing

import pytest

PRELUDE = "import glob, importlib.util, os, pathlib, sqlite3, subprocess, sys\n"


def text(result):
    assert result.problems == []
    return result.steps[0].output.text


def rewrite(course, name, content):
    """Keep the file's time, as an edit within the same tick of the clock would."""
    before = (course.root / name).stat() if (course.root / name).exists() else None
    path = course.write(name, content)
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("expression", "file", "content"),
    [
        ("__import__('near').VALUE", "lessons/deep.py", "VALUE = 2"),
        ("__import__('far').VALUE", "lessons/far.py", "VALUE = 2"),  # it now hides the one at the root
        ("importlib.util.find_spec('optional') is None", "lessons/optional.py", ""),
        ("open('data/a.txt').read()", "data/a.txt", "2"),
        ("os.read(os.open('data/a.txt', os.O_RDONLY), 9)", "data/a.txt", "2"),
        ("os.path.exists('data/b.txt')", "data/b.txt", ""),
        ("pathlib.Path('data/b.txt').is_file()", "data/b.txt", ""),
        ("os.access('data/b.txt', os.R_OK)", "data/b.txt", ""),
        ("os.path.getsize('data/a.txt')", "data/a.txt", "longer"),
        ("[each.stat().st_size for each in os.scandir('data')]", "data/a.txt", "longer"),
        ("len(os.listdir('data'))", "data/b.txt", ""),
        ("len(glob.glob('data/**/*.txt', recursive=True))", "data/sub/b.txt", ""),
        ("len(list(pathlib.Path('data').rglob('*.txt')))", "data/sub/b.txt", ""),
    ],
)
def test_a_result_is_reused_until_something_that_it_touched_changes(course, expression, file, content):
    course.write("lessons/near.py", "from deep import VALUE")
    for name in ("lessons/deep.py", "far.py"):
        course.write(name, "VALUE = 1")
    course.write("data/a.txt", "1")
    course.step(f"{PRELUDE}print({expression})")
    first = course.result(reuse=True)
    course.write("lessons/unrelated.py", "")
    course.write("unrelated.txt", "")
    second = course.result(reuse=True)
    assert (first.cached, second.cached, second.steps) == (False, True, first.steps)
    rewrite(course, file, content)
    assert text(course.result(reuse=True)) != text(first)


@pytest.mark.parametrize("expression", ["os.getenv('MOOD')", "'MOOD' in os.environ", "len(dict(os.environ))"])
def test_the_environment_counts_where_it_is_read(course, monkeypatch, expression):
    course.configure(variables=["MOOD"])
    course.step(f"{PRELUDE}print({expression})")
    first = course.result(reuse=True)
    assert course.result(reuse=True).cached
    monkeypatch.setenv("MOOD", "calm")
    assert text(course.result(reuse=True)) != text(first)


def test_work_in_a_temporary_folder_is_no_input(course):
    course.write("a.txt", "1")
    course.step("""
        import pathlib, shutil, tempfile
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy("a.txt", folder)
            print([file.read_text() for file in pathlib.Path(folder).iterdir() if file.is_file()])
    """)
    assert [course.result(reuse=True).cached for _ in range(2)] == [False, True]
    course.write("a.txt", "2")
    assert text(course.result(reuse=True)) == "['2']\n"


def test_libraries_that_look_around_on_import_do_not_defeat_the_cache(course):
    course.step("import importlib.metadata, psutil; importlib.metadata.entry_points()")
    course.result()
    course.write("lessons/.a.md.swp", "")
    assert course.result(reuse=True).cached


def test_a_variable_that_is_not_read_does_not_count(course, monkeypatch):
    course.step("print(1)")
    course.result()
    monkeypatch.setenv("MOOD", "calm")
    assert course.result(reuse=True).cached


def test_settings_and_the_runner_count_and_the_prose_does_not(course):
    course.configure(values={"n": 1})
    course.step("print(setting('n'))")
    course.result()
    course.edit("lessons/a.md", "{{", "Words. {{")
    assert course.result(reuse=True).cached
    course.configure(values={"n": 2})
    assert text(course.result(reuse=True)) == "2\n"
    rewrite(course, "lessons/a.py", course.read("lessons/a.py").replace("setting('n')", "'other text'"))
    assert text(course.result(reuse=True)) == "other text\n"


def test_installed_versions_count(course, tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    (packages / "thing-1.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(packages)
    course.step("print(1)")
    course.result()
    assert course.result(reuse=True).cached
    (packages / "thing-1.dist-info").rename(packages / "thing-2.dist-info")
    assert not course.result(reuse=True).cached


def test_a_database_counts_though_native_code_reads_it(course):
    course.step(f"{PRELUDE}print(sqlite3.connect('d.db').execute('pragma user_version').fetchone()[0])")
    for version in (1, 2):
        with closing(sqlite3.connect(course.root / "d.db")) as database:
            database.execute(f"pragma user_version = {version}")
        assert text(course.result(reuse=True)) == f"{version}\n"


@pytest.mark.parametrize(
    ("body", "front"),
    [
        ("subprocess.run([sys.executable, '-c', ''])", ""),
        ("os.system('exit 0')", ""),
        (
            "from socket import *; s = create_server(('127.0.0.1', 0)); create_connection(s.getsockname())",
            "",
        ),
        ("import multiprocessing as m; p = m.get_context('spawn').Process(); p.start(); p.join()", ""),
        ("print(1)", "cache: false\n"),
        ("raise ValueError", ""),
        ("raise Unavailable('no compiler')", ""),
        ("print('x', file=open('../log.txt', 'a'), flush=True)", ""),
    ],
)
def test_what_is_never_reused(course, body, front):
    course.step(PRELUDE + body, front=front)
    assert [course.result(reuse=True).cached for _ in range(2)] == [False, False]


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("call", "is_reused"),
    [
        ("subprocess.run(['./lscpu'])", False),
        ("command(['./lscpu'])", False),
        ("import ctypes.util; ctypes.util.find_library('c')", True),
    ],
)
def test_only_a_librarys_question_about_the_machine_is_no_process(course, call, is_reused):
    course.write("lscpu", "#!/bin/sh\n").chmod(0o755)
    course.step(PRELUDE + call)
    assert course.result().problems == []
    assert course.result(reuse=True).cached == is_reused


def test_a_lesson_that_starts_a_process_is_reused_once_it_declares_its_inputs(course):
    course.write("data/a.txt", "1")
    course.write("count.py", "import os; print(len(os.listdir('data')))")
    course.step(f"{PRELUDE}subprocess.run([sys.executable, 'count.py'])", front="inputs: [data]\n")
    assert text(course.result(reuse=True)) == "1\n"
    assert course.result(reuse=True).cached
    course.write("data/b.txt", "")
    assert text(course.result(reuse=True)) == "2\n"
    course.write("count.py", "print('named on the command line')")
    assert text(course.result(reuse=True)) == "named on the command line\n"


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b"", lambda b: b.replace(b"true text", b"lies text")]
)
def test_a_damaged_cache_is_a_miss(course, damage):
    course.step("print('true text')")
    course.result()
    entry = course.root / ".gaai/cache/a.result"
    entry.write_bytes(damage(entry.read_bytes()))
    result = course.result(reuse=True)
    assert (result.cached, text(result)) == (False, "true text\n")


def test_a_glob_that_ends_in_a_name_sees_the_file_come(course):
    course.write("data/x/other.txt", "")
    course.step(f"{PRELUDE}print(len(list(pathlib.Path('data').glob('*/notes.txt'))))")
    assert text(course.result(reuse=True)) == "0\n"
    course.write("data/x/notes.txt", "")
    assert text(course.result(reuse=True)) == "1\n"


@pytest.mark.parametrize("blind", ["sqlite3.connect(':memory:')", "import nh3"])
def test_behind_native_code_all_data_files_count_and_prose_does_not(course, blind):
    course.write("data/t.csv", "1")
    course.step(f"{PRELUDE}{blind}")
    course.result()
    course.edit("lessons/a.md", "{{", "Words. {{")
    course.write("expected/a.txt", "")
    assert course.result(reuse=True).cached
    rewrite(course, "data/t.csv", "2")
    assert not course.result(reuse=True).cached


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and links")
@pytest.mark.parametrize(
    ("call", "inputs"),
    [
        ("'cat real/f'", "[]"),
        ("['cat', 'f'], cwd='real'", "[]"),
        ("'cd real && cat<f'", "[]"),
        ("'cat r*/f'", "[]"),
        ("'dd if=real/f status=none'", "[]"),
        ("'sh show.sh'", "[data]"),
        ("'sh show.sh'", "['data/*/f']"),
    ],
)
def test_declared_and_named_files_count_by_their_content(course, call, inputs):
    course.write("real/f", "old")
    course.write("show.sh", "cat data/link/f")
    (course.root / "data").mkdir()
    (course.root / "data/link").symlink_to("../real")
    course.step(f"command({call})", front=f"inputs: {inputs}\n")
    course.result()
    course.write("real/f", "old")
    assert course.result(reuse=True).cached
    rewrite(course, "real/f", "new")
    assert text(course.result(reuse=True)).endswith("new")


def test_a_declared_input_that_matches_nothing_is_a_mistake(course):
    course.write("lessons/t.csv", "")
    course.step("pass", front="inputs: [t.csv]\n")
    (problem,) = course.result().problems
    assert (problem.line, problem.exit_code, problem.mend) == (3, 2, "write lessons/t.csv")


@pytest.mark.slow
def test_what_publishes_never_uses_the_cache(course):
    course.step("import os; print(os.urandom(8).hex())")
    course.ok("accept")
    assert [course.gaai("build", *asked).code for asked in (["--reuse"], [])] == [0, 1]
