"""Choosing what answers a lesson: the recording, or a live host."""

import os

from gaai.probe.client import Chatbot
from gaai.probe.log import Entry
from gaai.probe.relay import VARIABLE, Relay
from gaai.probe.replay import Replay
from gaai.probe.settings import Hosts
from gaai.steps.session import setting


def chatbot(scenario: str) -> Chatbot:
    """The host of a scenario: its recording, unless the command was given a live host.

    reply = chatbot("no-model").ask("Are 0146 and 0137 z-related?")
    """
    historical = Hosts.read(setting("hosts")).scenario(scenario).historical
    broker = os.environ.get(VARIABLE)
    return Chatbot(Relay(broker, scenario) if broker and not historical else Replay(scenario))


def timeline(scenario: str) -> tuple[Entry, ...]:
    """The log of a historical run without trace ids: its warnings and errors, among GA's other entries.

    for entry in timeline("race"): print(entry)
    """
    Hosts.read(setting("hosts")).scenario(scenario)
    return Replay(scenario).timeline()
