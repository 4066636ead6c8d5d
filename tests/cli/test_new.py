import os
import re
import shlex
import site
import sys
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest
import yaml

from tests.conftest import ROOT
from tests.throwaway import execute, gaai

TUTORIAL = re.findall(
    r'^```(\w+)(?: title="(.*)")?\n((?s:.*?))^```',
    (ROOT / "docs/manual/tutorial.md").read_text("utf-8"),
    re.MULTILINE,
)


def install(source, folder):
    """An environment with its own gaai, which borrows the other packages from this one."""
    venv.create(folder, symlinks=os.name == "posix")
    python = str(folder / ("bin/python" if os.name == "posix" else "Scripts/python.exe"))
    packages = Path(
        execute([python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"], folder).out.strip()
    )
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        "--ignore-installed",
    ]
    finished = execute([*pip, "--no-build-isolation", "--no-compile", str(source)], folder)
    assert finished.code == 0, finished.text
    assert str(folder.resolve()) in str(
        Path(execute([python, "-c", "import gaai; print(gaai.__file__)"], folder).out).resolve()
    )
    return python


def requirement(course):
    workflow = yaml.safe_load((course / ".github/workflows/publish.yml").read_bytes())
    return workflow["jobs"]["check"]["env"]["GAAI_SOURCE"]


def test_the_tutorial_works_from_a_wheel(tmp_path):
    assert (
        execute([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)], ROOT).code
        == 0
    )
    (wheel,) = tmp_path.glob("*.whl")
    python, folder, said = install(wheel, tmp_path / "env"), tmp_path, []
    for language, file, text in TUTORIAL:
        if language == "diff":
            old, new = (line[1:] for line in text.splitlines())
            (folder / file).write_text((folder / file).read_text().replace(old, new))
        elif file:
            (folder / file).write_text(text)
        for line in text.splitlines() if language == "sh" else []:
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                folder /= arguments[0]
                continue
            finished = execute([python, "-m", program, *arguments], folder)
            assert finished.code == ("exits with 1" in line), finished.text
            said.append(finished.out)
    assert "23 people" in said[2] and "0 lessons run" in said[-2]
    assert "only 31 people" in (folder / "site/lessons/birthday/index.html").read_text("utf-8")
    with ZipFile(folder / requirement(folder)) as carried, ZipFile(wheel) as built:
        assert sorted(carried.namelist()) == sorted(built.namelist())


def test_a_course_made_from_a_checkout_carries_a_wheel_that_installs(tmp_path):
    assert gaai(tmp_path, "new", "one").code == 0
    python = install(tmp_path / "one" / requirement(tmp_path / "one"), tmp_path / "env")
    assert execute([python, "-m", "gaai", "check"], tmp_path / "one").code == 0


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        (
            '{"url": "https://u:p@example.invalid/gaai", "vcs_info": {"vcs": "git", "commit_id": "abc"}}',
            "gaai @ git+https://example.invalid/gaai@abc",
        ),
        ('{"url": "https://example.invalid/gaai.whl"}', "gaai @ https://example.invalid/gaai.whl"),
    ],
)
def test_the_workflow_installs_gaai_from_where_this_copy_came(tmp_path, origin, expected):
    (tmp_path / "gaai-9.dist-info").mkdir()
    (tmp_path / "gaai-9.dist-info/METADATA").write_text("Name: gaai\nVersion: 9\n")
    (tmp_path / "gaai-9.dist-info/direct_url.json").write_text(origin)
    assert gaai(tmp_path, "new", "course", PYTHONPATH=str(tmp_path)).code == 0
    assert requirement(tmp_path / "course") == expected


def test_new_never_overwrites(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    finished = gaai(tmp_path, "new", ".")
    assert (finished.code, ".gitignore" in finished.err) == (2, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(".gitignore", "mine")]
