"""A course on GitHub: its clone, its workflow, and what a job's log and summary get."""

import html
import os
import random
import re
import shutil

import pytest
import yaml

from gaai.cli import github
from gaai.engine.scaffold import new_course
from gaai.errors import Drift
from gaai.github_log import for_log
from tests.conftest import ROOT
from tests.throwaway import execute

TEMPLATE = ROOT / "gaai/engine/template/dot-github/workflows/publish.yml"
HOSTILE = [
    "::stop-commands::x",
    " \t::add-mask::a",
    "\u00a0::error file=a::b",
    "so ##[error]b",
    "a\r::debug::b",
]


def commands(log):
    """The lines that the runner would obey."""
    lines = re.split("\r\n|\r|\n", log)
    return [line for line in lines if re.match(r"::.*::", line.lstrip()) or "##[" in line]


@pytest.fixture
def summary(monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    return tmp_path / "summary.md"


def test_annotations_stay_within_the_limit_and_reach_as_many_files_as_they_can(summary, capsys):
    problems = [Drift(f"drift {n}", file="a.md") for n in range(12)] + [Drift("last", file="b.md")]
    github.report(problems, "13 problems", summary.parent)
    *errors, rest = capsys.readouterr().out.splitlines()
    assert len(errors) == 9 and errors[1] == "::error file=b.md,title=gaai::last"
    assert rest == "::warning title=gaai::The job's summary has 4 more, and 13 in all."
    assert re.findall("<pre>(.*)</pre>", summary.read_text("utf-8")) == list(map(str, problems))


@pytest.mark.slow
def test_long_diffs_crowd_no_problem_out_of_the_summary(summary):
    summary.write_text("An earlier command's. " * 10_000)
    problems = [Drift("changed", file=f"l{n}.md", detail="<é>\n" * 20_000 * (n % 2)) for n in range(300)]
    github.report(problems, "300 problems", summary.parent)
    assert 900_000 < summary.stat().st_size < 2**20
    parts = re.findall("(?s)<pre>(.*?)</pre>", summary.read_text("utf-8"))
    assert [html.unescape(part).split("\n")[0] for part in parts] == [each.headline for each in problems]


def test_no_text_is_a_command_in_a_log_and_other_text_is_unchanged(summary):
    chance, pieces = random.Random(0), [":", "::", "#", "##", "[", "error", " ", "\n", "\r", "\u2003"]
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=10))
        assert commands(for_log(text)) == [] and for_log(text).replace("\\", "") == text
    plain = "::1 localhost\nstd::vector::size\n## [a](b)"
    assert for_log(plain) == plain


@pytest.mark.slow
def test_no_command_passes_a_lessons_output_to_the_runner(course, summary):
    job = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    course.step("print(1)")
    course.accept()
    course.step(f"print(*{HOSTILE!r}, sep='\\n')")
    assert len(commands(course.ok("run", "a").out)) >= 4
    printed = course.ok("run", "a", **job).out
    assert commands(printed) == [] and ":\\:stop-commands::x\n" in printed
    for command in ("check", "build"):
        finished = course.gaai(command, **job)
        assert commands(finished.err) == [] and "so ##\\[error]b" in finished.err
        assert [line.split(",")[0] for line in commands(finished.out)] == ["::error file=expected/a.txt"]
    assert summary.read_text("utf-8").count("so ##[error]b") == 2


@pytest.mark.parametrize("autocrlf", ["true", "input", "false"])
def test_a_new_courses_files_come_out_of_a_clone_byte_for_byte(tmp_path, autocrlf):
    course, files = tmp_path / "course", {"a.csv": b"a\r\n1\r\n", "b.txt": b"a\n1\n", "c.dat": b"a\r\nb\nc\r"}
    course.mkdir()
    shutil.copy(ROOT / "gaai/engine/template/dot-gitattributes", course / ".gitattributes")
    for name, content in files.items():
        (course / name).write_bytes(content)
    settings = [
        f"core.autocrlf={autocrlf}",
        "core.eol=crlf",
        "user.name=test",
        "user.email=test@example.invalid",
    ]
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for line in ("init", "add --all", "commit --no-gpg-sign --message First", "clone . ../clone"):
        assert execute([*git, *line.split()], course).code == 0
    assert {name: (tmp_path / "clone" / name).read_bytes() for name in files} == files


@pytest.mark.skipif(os.name == "nt", reason="the step runs on Linux")
@pytest.mark.parametrize("file", [TEMPLATE, ROOT / ".github/workflows/publish.yml"])
@pytest.mark.parametrize("newest", ["this", "later"])
def test_only_the_branchs_newest_commit_is_published(tmp_path, file, newest):
    workflow = yaml.safe_load(file.read_text("utf-8").replace("@REQUIREMENT@", "gaai"))
    look, deploy = workflow["jobs"]["publish"]["steps"]
    assert deploy["if"] == f"steps.{look['id']}.outputs.newest == github.sha"
    asked = "api repos/a/b/git/ref/heads/trunk --jq .object.sha"
    script = f'gh() {{ [ "$*" = "{asked}" ] && echo {newest}; }}\n{look["run"]}'
    run = {
        "GITHUB_REPOSITORY": "a/b",
        "GITHUB_REF_NAME": "trunk",
        "GITHUB_SHA": "this",
        "GITHUB_OUTPUT": "out",
    }
    finished = execute(["bash", "-ec", script], tmp_path, **run)
    assert finished.code == 0 and (tmp_path / "out").read_text() == f"newest={newest}\n"
    assert ("Not published" in finished.out) == (newest == "later")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_passes_a_new_courses_workflow(tmp_path):
    new_course(tmp_path)
    finished = execute(["actionlint", ".github/workflows/publish.yml"], tmp_path)
    assert finished.code == 0, finished.text
