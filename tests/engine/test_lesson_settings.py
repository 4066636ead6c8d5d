"""`lessons`, `seed` and `frozen` in mkdocs.yml, and outputs that vary."""

import json
import re

import pytest
import yaml

from gaai.engine import load_course, run_lessons
from gaai.engine.checking.accepting import accept_outputs
from gaai.engine.checking.flakiness import compare_repeats
from gaai.engine.source.selections import selects
from gaai.errors import GaaiError
from tests.throwaway import outputs, published, words


def notebook(course, *cells, name="lessons/a.ipynb"):
    """A cell is its code, or that and its stored outputs."""
    pairs = [(cell, []) if isinstance(cell, str) else cell for cell in cells]
    blank = {"cell_type": "code", "metadata": {}, "execution_count": None}
    cells = [blank | {"source": code, "outputs": stored} for code, stored in pairs]
    course.write(name, json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}))


def printed(text):
    return [{"output_type": "stream", "name": "stdout", "text": [text]}]


def texts(result):
    assert result.problems == []
    return [step.output.text.strip() for step in result.steps]


def judged(course):
    loaded = load_course(course.root)
    return compare_repeats(loaded, run_lessons(loaded, loaded.select(), confirm=True)).problems


@pytest.mark.parametrize(
    ("pattern", "fits"),
    [
        *((each, True) for each in ("gpu/*", "lessons/gpu/", "./lessons/**/*.ipynb", "train", "tr*", "**")),
        *((each, False) for each in ("l*", "gp", "cpu/*", "gpu/*.md", "rain")),
    ],
)
def test_a_pattern_fits_an_id_a_file_or_a_folder(pattern, fits):
    assert selects(pattern, ["lessons/gpu/train.ipynb", "gpu/train.ipynb"], "train") == fits


def test_a_notebook_gets_the_keys_of_a_page(course):
    entry = {"id": "first", "timeout": 7, "cache": False, "inputs": ["docs"], "varies": "time", "seed": 3}
    lessons = {
        "*": {"timeout": 5, "masks": [{"pattern": "x"}], "tolerance": 0.1},
        "lessons/why?.ipynb": entry | {"masks": [{"pattern": "y"}]},
        "first": {"raises": ["1 / 0"]},
    }
    course.configure(notebooks=["lessons"], lessons=lessons, seed=1)
    notebook(course, "time", "1 / 0", name="lessons/why?.ipynb")
    lesson = load_course(course.root).lessons["first"]
    options = lesson.options
    assert (options.timeout, options.cache, options.inputs, lesson.seed) == (7, False, ["docs"], 3)
    assert [mask.pattern for mask in options.masks] == ["x", "y"]
    rules = [(cell.rules.varies, cell.rules.tolerance, cell.raises) for cell in lesson.cells]
    assert rules == [(True, 0.1, ""), (False, 0.1, "Exception")]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"frozen": ["lessons/b.md"]}, "matches no lesson\n  To mend: did you mean lessons/a.md?"),
        ({"lessons": {"gpu/*": {"timeout": 1}}}, "gpu/* under lessons: matches no lesson"),
        ({"lessons": {"a": {"varies": ["clock"]}}}, "clock matches no cell of a"),
        ({"lessons": {"a": {"timeuot": 1}}}, "did you mean timeout?"),
        ({"seed": -1}, '"seed"'),
    ],
)
def test_a_setting_that_fits_nothing_is_named_at_its_line(course, settings, told):
    course.configure(**settings)
    course.cells("~~~python run\n1\n~~~\n")
    with pytest.raises(GaaiError) as raised:
        load_course(course.root)
    assert told in str(raised.value) and re.match(r"mkdocs.yml:\d+: ", str(raised.value))


@pytest.mark.parametrize(
    ("front", "seed"), [("seed: 4", 4), ("seed: false", None), ("seed: oak\nspeed: 2", 0)]
)
def test_a_page_may_have_its_own_seed(course, front, seed):
    course.configure(seed=0)
    course.cells(f"---\n{front}\n---\n~~~python run\n1\n~~~\n")
    assert load_course(course.root).lessons["a"].seed == seed


def test_a_seed_makes_every_generator_repeatable_and_each_different(course):
    course.configure(seed=0)
    course.cells("""
        ~~~python run
        import random, sys
        print(random.random(), "numpy" in sys.modules, random.Random(0).random())
        ~~~
        ~~~python run
        import numpy as np
        print(np.random.rand(), np.random.default_rng(0).random())
        ~~~
        ~~~python run
        random.seed()
        makers = [random.Random, np.random.default_rng, np.random.RandomState] * 2
        print(random.random(), *(make().random() for make in makers))
        ~~~
    """)
    first = texts(course.result())
    assert first[:2] == [
        "0.8444218515250481 False 0.8444218515250481",
        "0.5488135039273248 0.6369616873214543",
    ]
    assert len(set(first[2].split())) == 7 and texts(course.result()) == first


def test_an_output_that_varies_is_not_called_drift(course):
    course.cells("~~~python run\nimport random\nrandom.random()\n~~~\n\n~~~python run\n1\n~~~\n")
    loaded = load_course(course.root)
    rounds = [run_lessons(loaded, loaded.select(), confirm=True)]
    accepted, told = accept_outputs(loaded, rounds, [], whole=True)
    assert accepted == "a: accepted" and "lessons/a.md:1: flaky: this cell varies" in told
    course.edit("lessons/a.md", "\n1\n", "\n2\n")
    varying, changed = judged(course)
    assert "varies between" in varying.message and "changed" in changed.message
    assert "`seed: 0`" in varying.mend and "add `varies` to its fence" in varying.mend


@pytest.mark.slow
def test_the_advice_for_a_notebook_can_be_followed_to_the_letter(course):
    course.configure(notebooks=["lessons"])
    notebook(course, "import os\nos.urandom(8).hex()", "1 / 0")

    def advised(text):
        return yaml.safe_load(re.search("`(lessons: .*?)`", text)[1])["lessons"]["lessons/a.ipynb"]

    entry = advised(course.gaai("accept").err)
    course.configure(notebooks=["lessons"], lessons={"a": entry})
    course.accept()
    told = course.gaai("build").err
    assert "varies between" in told and "changed" not in told
    course.configure(notebooks=["lessons"], lessons={"a": entry | advised(told)})
    assert course.problems() == []


def test_a_frozen_lesson_shows_what_was_accepted_or_stored_or_else_its_code(course, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "s3cr3t-9f8e7d6c5b4a")
    course.configure(notebooks=["lessons"], frozen=["lessons"], secrets=["SHOP_KEY"])
    course.write("gpu", "here")
    course.cells("~~~python run\nprint(open('gpu').read())\n~~~\n")
    course.accept()
    (course.root / "gpu").unlink()
    notebook(course, ("train()", printed("loss 0.1 s3cr3t-9f8e7d6c5b4a\n")), "save()", name="lessons/b.ipynb")
    course.cells("~~~python run\ntrain()\n~~~\n", "c")
    publication, _ = published(course.root)
    for name, shown, sentence in (
        ("a", ["here"], "accepted earlier"),
        ("b", ["loss 0.1 <secret>"], "stored in its notebook"),
        ("c", [], "its code alone"),
    ):
        page = course.page(name)
        assert [each.strip() for each in outputs(page)] == shown
        assert "Not verified. This lesson was not run" in words(page) and sentence in page
    assert "not verified: a, b, c." in publication.notices()[-1]
    course.edit("lessons/a.md", ".read()", ".read(2)")
    assert "accepted output is that of the old code" in str(*judged(course))


def test_stored_outputs_lose_the_home_folder_of_any_machine(course):
    course.configure(notebooks=["lessons"], frozen=["lessons"])
    shown = {
        "/home/ada/lib/a.py:3: UserWarning": "~/lib/a.py:3: UserWarning",
        "\x1b[32m/nfs/home/ada.l/a.py\x1b[0m": "\x1b[32m~/a.py\x1b[0m",
        "Saved in /Users/ada.": "Saved in ~.",
        r"C:\Users\Ada Lovelace\a.py 'c:\\Users\\ada\\b'": r"~\a.py '~\\b'",
        "http://localhost/home/about file:///nfs/home/ada": "http://localhost/home/about file://~",
        "file:///home/ada/a /mnt/c/Users/ada": "file://~/a ~",
        "https://example.org/home/about /home/typed/a": "https://example.org/home/about /home/typed/a",
    }
    notebook(course, *((f"load('/home/typed', {n})", printed(f"{text}\n")) for n, text in enumerate(shown)))
    loaded = load_course(course.root)
    assert texts(run_lessons(loaded, loaded.select())[0]) == list(shown.values())


@pytest.mark.slow
def test_a_frozen_lesson_runs_only_when_it_is_named_and_is_never_counted(course):
    course.configure(frozen=["a"])
    course.cells("~~~python run\nprint(open('gpu').read())\n~~~\n")
    assert "a: frozen, and so not run" in course.ok("accept").out
    assert "FileNotFoundError" in course.gaai("check", "a").err
    course.write("gpu", "here")
    course.ok("accept", "a")
    course.write("gpu", "gone")
    told = course.ok("check").out
    assert "Checked 0 lessons, 0 steps" in told and "Not verified: 1 frozen lesson." in told
    assert "0 lessons run, 0 reused" in course.ok("build", "--reuse").out


@pytest.mark.slow
def test_no_way_of_installing_reaches_an_installer(course, tmp_path, monkeypatch):
    for name in ("pip", "conda", "uv"):
        (tmp_path / name).write_text("#!/bin/sh\necho reached\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    course.configure(notebooks=["lessons"], lessons={"a": {"raises": True}})
    lines = [
        "!pip install --upgrade rich",
        "import sys\n!{sys.executable} -m pip install rich",
        "%conda install -y rich",
        "said = !uv pip install rich\nprint(*said)",
        "%%bash\n# it's needed\npip install rich 2>&1 | cat",
        "import os\nos.system('pip install rich');",
        "import subprocess\nsubprocess.check_call([sys.executable, '-m', 'pip', 'install', 'rich']);",
        "%pip install rich",
    ]
    notebook(course, *lines, "!pip install -q absent-from-here")
    result = course.result()
    assert [step.output.text.split("\n")[0] for step in result.steps] == [
        "Requirement already satisfied: rich"
    ] * 8
    assert result.notes == []
    assert "absent-from-here is not installed" in result.problems[0].message
