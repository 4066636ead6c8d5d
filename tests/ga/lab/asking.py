"""Asking the lab without a server."""

from gaai.ga.lab import contract
from gaai.ga.lab.chatbot import Lab
from gaai.ga.lab.trace import Trace

LAB = Lab()


def ask(message, lab=LAB):
    return contract.chat(lab, message, Trace())


def facts(message):
    """The grounding of an answer. A refusal fails the test."""
    status, body = ask(message)
    assert status == 200 and body["grounding"], (message, body.get("naturalLanguageAnswer", status))
    return body["grounding"]["facts"]


def text(message):
    return ask(message)[1]["naturalLanguageAnswer"]
