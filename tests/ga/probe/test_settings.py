import re

import pytest

from gaai.errors import GaaiError
from gaai.ga.probe.settings import Hosts
from tests.throwaway import Throwaway


def test_yaml_scalars_become_text_and_a_scenario_has_the_last_word():
    hosts = Hosts.read(
        {"settings": {"A": False, "B": None, "C": 1}, "scenarios": {"a": None, "b": {"settings": {"C": 0.5}}}}
    )
    assert hosts.settings_of("a") == {"A": "false", "B": "", "C": "1"}
    assert hosts.settings_of("b")["C"] == "0.5"


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (
            {"scenarios": {"a": {"steerd": True}}},
            ["there is no setting scenarios.a.steerd", "mean steered"],
        ),
        ({"scenario": {}}, ['"scenarios" is missing', "mean scenarios"]),
        ({"scenarios": {"../a": {}}}, ['"scenarios.../a": String should match']),
        (
            {"scenarios": {"a": {}}, "limits": {"reply_seconds": 0}},
            ['reply_seconds": Input should be greater'],
        ),
        ({"scenarios": {"a": {"settings": {"A": [1]}}}}, ['settings.A" takes text']),
        (["a"], ["must be a mapping"]),
    ],
)
def test_a_mistake_is_named_with_its_place(value, said):
    with pytest.raises(GaaiError) as caught:
        Hosts.read(value)
    assert caught.value.exit_code == 2
    assert [each for each in ["mkdocs.yml", *said] if each not in str(caught.value)] == []


CONFIG = """
    site_name: Test
    plugins:
      - gaai:
          values:
            hosts:
              scenarios:
                a:
                  steered: true
              pass_through:
                - HOME
"""


@pytest.fixture
def probing(tmp_path):
    course = Throwaway(tmp_path)
    course.write("mkdocs.yml", CONFIG)
    course.step("from gaai.probe import chatbot\nchatbot('b')")
    return course


@pytest.mark.parametrize("command", [("run", "a"), ("record", "--from-captures", ".")])
def test_each_mistake_has_its_line(probing, command):
    probing.edit("mkdocs.yml", "steered", "steerd")
    probing.edit("mkdocs.yml", "HOME", "A=B")
    finished = probing.gaai(*command)
    assert finished.code == 2
    assert re.findall(r"mkdocs\.yml:(\d+): ", finished.text) == ["8", "10"]


def test_an_unknown_scenario_is_named_where_the_runner_asks_for_it(probing):
    finished = probing.gaai("run", "a")
    assert finished.code == 2
    assert "lessons/a.py:5: there is no scenario named 'b'" in finished.text
