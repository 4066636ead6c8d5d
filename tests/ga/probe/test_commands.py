"""`gaai record`, `run` and `check` as their users call them."""

import os
import shlex
import signal
import subprocess
import sys

import pytest
import yaml

from tests.ga.probe.hosts import (
    ALGEBRA,
    CAPTURES,
    DORIAN,
    HOSTS,
    RELATIVE,
    all_stop,
    eventually,
    host_command,
    reports,
    running,
)

pytestmark = pytest.mark.slow

GAAI = [sys.executable, "-m", "gaai"]
LAB = (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)([*GAAI, "lab"])
RUNNERS = {
    "plain": f"""
@step
def answer():
    print(chatbot("no-model").ask({ALGEBRA!r}).answer)

@step
def log():
    print(*chatbot("no-model").ask({RELATIVE!r}).log, sep="\\n")
""",
    "steered": f"""
@step
def answer():
    print(chatbot("steered").ask({DORIAN!r}, "skill.modes").answer)
""",
}


@pytest.fixture
def root(tmp_path):
    settings = {
        "site_name": "Probe",
        "theme": "material",
        "plugins": ["macros", {"gaai": {"values": {"hosts": HOSTS}}}],
    }
    (tmp_path / "mkdocs.yml").write_text(yaml.safe_dump(settings))
    for folder in ("docs", "lessons"):
        (tmp_path / folder).mkdir()
    (tmp_path / "docs/index.md").write_text("# Probe\n")
    for name, steps in RUNNERS.items():
        (tmp_path / f"lessons/{name}.md").write_text(f"---\nrunner: {name}.py\n---\n# {name}\n")
        (tmp_path / f"lessons/{name}.py").write_text(
            f"from gaai import step\nfrom gaai.probe import chatbot\n{steps}"
        )
    return tmp_path


def gaai(root, *words, status=0):
    done = subprocess.run([*GAAI, *map(str, words)], cwd=root, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def test_record_accept_and_check_against_a_host_that_then_changes(root):
    assert (
        "steered.json: 1 exchange, written" in gaai(root, "record", "--host-command", host_command()).stderr
    )
    gaai(root, "accept")
    gaai(root, "check", "--host-command", host_command())
    drifted = gaai(
        root, "check", "plain", "--host-command", host_command("--replace", "share", "have"), status=1
    )
    assert "they have ICV" in drifted.stderr
    assert "1 of 2 exchanges differ from the recording" in drifted.stderr


def test_what_a_url_cannot_give_is_not_drift(root):
    gaai(root, "record", "--from-captures", CAPTURES)
    gaai(root, "accept")
    with running() as url:
        said = gaai(root, "check", "--url", url, status=3).stderr
    assert ("reads the host's log" in said, "needs steering" in said, "changed" in said) == (
        True,
        True,
        False,
    )


def test_the_lab_replays_as_it_answers_live_but_replaces_no_other_host(root):
    gaai(root, "record", "--host-command", LAB)
    assert gaai(root, "run", "steered").stdout == gaai(root, "run", "steered", "--host-command", LAB).stdout
    gaai(root, "record", "--from-captures", CAPTURES)
    assert "--out DIR" in gaai(root, "record", "plain", "--host-command", LAB, status=2).stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [((), "no host is named"), (("--url", "http://127.0.0.1", "--host-command", "a"), "more than one host")],
)
def test_a_recording_needs_one_host(root, options, said):
    assert said in gaai(root, "record", *options, status=2).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send these signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_the_host_does_not_outlive_the_command(root, name):
    report = root / "report"
    command = host_command("--fault", "hangs", "--report", report)
    with subprocess.Popen(
        [*GAAI, "record", "plain", "--host-command", command],
        cwd=root,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert eventually(lambda: report.exists() and report.read_text().endswith("\n"))
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate(timeout=60)[1]
    host, child, apart = reports(report)[0]["pids"]
    if name == "SIGKILL":  # Nothing is left to find a child that has left the host's process group.
        os.kill(apart, signal.SIGKILL)
    assert all_stop([host, child, apart])
    assert not (root / "recordings").exists()
