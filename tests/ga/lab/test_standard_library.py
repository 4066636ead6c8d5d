"""The lab as a browser runs it: with no installed package, and no threads."""

import shutil
import subprocess
import sys
from importlib.metadata import version

from gaai.ga.lab import ask, contract
from gaai.ga.lab.chatbot import Lab
from tests.conftest import ROOT

CELL = """
import sys, threading
del threading.Thread.start
sys.path.insert(0, sys.argv[1])

import gaai.ga.lab.guards, gaai.ga.lab.skills
from gaai.ga.lab import ask, contract, terminal
from gaai.ga.lab.chatbot import Lab

print(terminal.render(ask("relative minor of Eb")))
print([ask(message, Lab(guards=())).status for message in ("Cmaj7 voicings", "C7alt", "Why?", " ")])
print("importlib.metadata" in sys.modules)
"""


def test_it_answers_with_the_standard_library_alone(tmp_path):
    shutil.copytree(ROOT / "gaai", tmp_path / "gaai", ignore=shutil.ignore_patterns("__pycache__"))
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-c", CELL, str(tmp_path)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    assert result.stderr == ""
    assert result.stdout.startswith("The relative minor of Eb major is **C minor**.")
    assert result.stdout.endswith("[200, 200, 503, 400]\nFalse\n")


def test_ask_takes_a_changed_lab():
    assert ask("Cmaj7 voicings").routing_method == "deterministic-voicing"
    assert ask("Cmaj7 voicings", Lab(guards=())).routing_method == "lexical-intent"


def test_the_labs_version_is_the_packages():
    assert version("gaai") == contract.VERSION, "Change VERSION in gaai/ga/lab/contract.py too."
