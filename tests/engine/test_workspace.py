"""What a lesson writes is its own, whether the system gives it an overlay or gaai a copy."""

import os
import re
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import nbformat
import pytest

from gaai.engine import load_course, run_lessons
from gaai.engine.running.runs import LessonRunner
from tests.throwaway import Repository, eventually

HARM = """
    ~~~console run
    $ echo flask > requirements.txt; echo more >> data/marks.csv; mv notes.txt old.txt; rm -r docs
    $ chmod 000 data/marks.csv; chmod 644 data/marks.csv; mkdir new; echo 1 > new/file; echo 2 > latest
    $ cat requirements.txt data/marks.csv old.txt new/file target.txt; ls -d docs 2>/dev/null || echo gone
    ~~~
    ~~~python run
    import sqlite3
    with sqlite3.connect("shop.db") as shop:
        print(shop.execute("update stock set n = n + 1 returning n").fetchall())
    ~~~
"""


@pytest.fixture(params=["overlay", "copy"], autouse=True)
def workspace(request, monkeypatch):
    monkeypatch.setenv("GAAI_COPY", "1" if request.param == "copy" else "")


def authors_files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".gaai" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in paths}


def texts(result):
    assert result.problems == []
    return [step.output.text for step in result.steps]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_later_cells_see_what_was_written_and_nobody_else_does(course):
    for name in ("requirements.txt", "data/marks.csv", "notes.txt", "target.txt"):
        course.write(name, f"my {name}\n")
    (course.root / "latest").symlink_to("target.txt")
    with closing(sqlite3.connect(course.root / "shop.db")) as shop:
        shop.executescript("create table stock(n); insert into stock values (1)")
    for name in "abc":
        course.cells(HARM, name)
    before, loaded = authors_files(course.root), load_course(course.root)
    for result in run_lessons(loaded, loaded.select(), jobs=2):
        assert texts(result) == ["flask\nmy data/marks.csv\nmore\nmy notes.txt\n1\n2\ngone\n", "[(2,)]\n"]
    assert authors_files(course.root) == before


def test_what_python_alone_writes_is_undone_for_the_next_lesson(course):
    course.write("data/a.txt", "mine")
    course.write("lessons/beside.txt", "mine")
    body = """
        import os, pathlib, shutil
        beside = pathlib.Path(__file__).with_name("beside.txt")
        print(open("data/a.txt").read(), beside.read_text(), os.path.exists("made"), os.getcwd())
        beside.write_text("ours"); shutil.rmtree("data"); os.makedirs("made/deep")
    """
    for name in "ab":
        course.step(body, name=name)
    before, loaded = authors_files(course.root), load_course(course.root)
    for result in run_lessons(loaded, loaded.select(), jobs=1):
        assert texts(result) == ["mine mine False .\n"]
        assert result.steps[0].file == f"lessons/{result.lesson.id}.py"
    assert authors_files(course.root) == before


def test_a_full_path_does_not_reach_the_authors_file(course):
    course.step(f"open({str(course.write('mine.txt', 'mine'))!r}, 'w').close()")
    assert [each.message for each in course.result().problems] in (
        [],
        ["the lesson would change your own mine.txt"],
    )
    assert course.read("mine.txt") == "mine"


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_the_repository_around_the_course_and_a_linked_folder_are_safe_too(course, tmp_path):
    repository = Repository(tmp_path / "library")
    commit = repository.commit({"README.md": "mine\n"})
    (tmp_path / "big").mkdir()
    (tmp_path / "big/rows.csv").write_text("mine\n")
    (tmp_path / "neighbour.txt").write_text("near\n")
    course.cells("""
        ~~~console run
        $ echo ours | tee -a ../README.md >> data/rows.csv; cat ../README.md data/rows.csv ../../neighbour.txt
        $ git -c user.name=t -c user.email=t@example.invalid commit -qam Ours; git rev-list --count HEAD
        ~~~
    """)
    course.root = course.root.rename(repository.folder / "course")
    (course.root / "data").symlink_to(tmp_path / "big")
    assert texts(course.result()) == ["mine\nours\nmine\nours\nnear\n2\n"]
    assert [course.read(name) for name in ("../README.md", "data/rows.csv")] == ["mine\n", "mine\n"]
    assert repository.git("rev-parse", "HEAD") == commit


def test_a_save_during_a_run_is_kept_and_the_next_run_sees_it(course, tmp_path):
    started, saved = tmp_path / "started", tmp_path / "saved"
    course.write("early.txt", "old")
    course.write("late.txt", "old")
    course.step(f"""
        import os, pathlib, time
        print(open("early.txt").read())
        pathlib.Path("early.txt").write_text("the lesson's")
        os.close(os.open({str(started)!r}, os.O_CREAT))
        while not os.path.exists({str(saved)!r}): time.sleep(0.01)
        print(open("late.txt").read())
    """)
    with ThreadPoolExecutor() as pool:
        run = pool.submit(course.result)
        eventually(started.exists, "the lesson's start")
        course.write("early.txt", "new")
        course.write("late.txt", "new")
        saved.touch()
        assert texts(run.result())[0].startswith("old\n")
    assert course.read("early.txt") == "new"
    assert texts(course.result(reuse=True)) == ["new\nnew\n"]


def test_a_lesson_that_changes_its_input_is_cached_by_the_authors_version(course):
    course.write("log.txt", "1")
    course.step("""
        import os
        with open("log.txt", "a") as log, open("made.txt", "w"): log.write("x")
        print(open("log.txt").read(), len(os.listdir(".")))
    """)
    first, second = course.result(), course.result(reuse=True)
    assert (texts(first)[0][:2], second.cached) == ("1x", True)
    course.write("log.txt", "2")
    assert texts(course.result(reuse=True))[0][:2] == "2x"


def test_a_preview_sees_each_save(course):
    course.step("print(open('v.txt').read())")
    loaded = load_course(course.root)
    with closing(LessonRunner(loaded, follow_saves=True)) as runner:
        for value in "12":
            os.utime(course.write("v.txt", value), (1, 1))
            assert texts(runner.fresh(loaded.lessons["a"])) == [f"{value}\n"]


def test_data_that_has_not_changed_is_not_copied_again(course):
    course.write("data.bin", b"x" * 1000)
    course.cells(f"~~~console run\n$ {sys.executable} -c 'print(1)' > out.txt\n~~~".replace("\\", "/"))

    def copies():
        course.result()
        return {path: path.stat().st_ctime_ns for path in (course.root / ".gaai").rglob("data.bin")}

    assert copies() == copies()


@pytest.mark.parametrize(
    "link", ["![A plot](plot.svg)", "[A plot](plot.svg)", '<img src="plot.svg">', "[plot]: plot.svg"]
)
def test_a_page_does_not_link_to_an_old_file_beside_code_that_writes_another(course, link):
    course.write("lessons/plot.svg", "<svg>older</svg>")
    course.cells(f"""
        ~~~python run
        open("lessons/plot.svg", "w").write("<svg>new</svg>");
        ~~~
        {link}
    """)
    (problem,) = course.result().problems
    assert "copy .gaai/written/plot.svg to lessons/plot.svg" in problem.mend
    course.write("lessons/plot.svg", course.read(".gaai/written/plot.svg"))
    assert course.result().problems == []


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_each_command_changes_only_the_files_that_it_is_for(course, tmp_path):
    library = Repository(tmp_path / "library")
    commit = library.commit({"lib.py": "LIMIT = 3\n"})
    course.configure(
        upstream={"repository": str(library.folder), "commit": commit},
        services={"files": {"command": f"{sys.executable} -m http.server -b 127.0.0.1 {{port}}"}},
        notebooks=["lessons/*.ipynb"],
    )
    for name in ("requirements.txt", "data/marks.csv", "notes.txt", "target.txt", "expected/README.txt"):
        course.write(name, f"my {name}\n")
    (course.root / "latest").symlink_to("target.txt")
    with closing(sqlite3.connect(course.root / "shop.db")) as shop:
        shop.executescript("create table stock(n); insert into stock values (1)")
    course.cells(HARM)
    course.step(
        """
        import httpx, os, shutil
        print(httpx.get(service("files") + "/notes.txt").text, pinned.read("lib.py"))
        for folder in ("expected", "lessons", "data"): shutil.rmtree(folder)
        os.remove("mkdocs.yml")
        """,
        name="b",
    )
    course.cells("~~~python run live\nopen('notes.txt', 'w').write('ours')\n~~~", name="c")
    cells = [nbformat.v4.new_code_cell(code) for code in ("%%writefile b.py\nours", "!rm a.md")]
    course.write("lessons/d.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode())
    for line, its_own in [
        ("pin --live", "gaai.lock"),
        ("record", "recordings/files/b.json"),
        ("accept", r"expected/[a-d]\.(txt|json)"),
        ("fetch", ""),
        ("run a", ""),
        ("check --repeat 2", ""),
        ("check --live", ""),
        ("build", "site/.*"),
        (f"export {tmp_path / 'plain'}", ""),
    ]:
        before = authors_files(course.root)
        course.ok(*line.split(), PYTHONDONTWRITEBYTECODE="1")
        changed = {path for path, _ in before.items() ^ authors_files(course.root).items()}
        names = sorted(path.relative_to(course.root).as_posix() for path in changed)
        assert [name for name in names if not re.fullmatch(its_own, name)] == [], line
        assert bool(names) == bool(its_own), line
