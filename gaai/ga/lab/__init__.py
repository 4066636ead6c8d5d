"""The lab: a small chatbot with GA's HTTP contract, whose skills compute their answers.

A message passes through these modules, which is also the order to read them in:

    server, contract        HTTP, and the JSON of a reply
    chatbot                 the order of attempts: hooks, guards, the router, the chat model
    reader, words, phrases  from text to a `question` of words and musical terms
    routers, ollama         which skill is nearest
    skill, skills/          the answer, or a refusal
    suggestions             what to ask instead

Only `server` and a model's client need more than the standard library, so the lab also runs in a browser.
"""

import functools

from gaai.ga.lab import contract
from gaai.ga.lab.chatbot import Lab
from gaai.ga.lab.trace import Trace
from gaai.ga.reply import Reply

_usual_lab = functools.cache(Lab)


def ask(message: str, lab: Lab | None = None) -> Reply:
    """The reply of the lab, or of a changed one such as `Lab(guards=())`, with no server.

    >>> ask("What is the relative minor of G?").grounding.facts["relative"]
    'E minor'
    """
    return Reply(*contract.chat(lab or _usual_lab(), message, Trace()))
