"""The lab's replies, laid out for a page. It needs the standard library alone, as a browser does."""

import re
from collections.abc import Sequence

from gaai import view
from gaai.ga.lab import ask
from gaai.ga.lab.chatbot import Lab
from gaai.ga.reply import Reply


def show_reply(question: str) -> None:
    """Ask the lab, and show its answer, route and trace. Durations are left out, since they vary."""
    reply = ask(question)
    stages = [(step.name, step.status, dict(step.attributes)) for step in reply.trace]
    suggestion = next(filter(None, (step.text("question") for step in reply.trace)), "")
    answer = sentence(reply)
    if suggestion and not reply.answer:
        answer += f"\n\nYou could ask: “{suggestion}”"
    facts = reply.grounding.facts if reply.grounding else {}
    data = {"status": reply.status, "agent": reply.agent, "method": reply.routing_method}
    lines = [
        answer,
        route(reply),
        *(f"  {name} {status} {said or ''}".rstrip() for name, status, said in stages),
    ]
    view("lab-reply", data | {"answer": answer, "facts": facts, "stages": stages}, text="\n".join(lines))


def show_change(messages: Sequence[str], changed: Lab) -> None:
    """What the lab says as it is, and once changed. Neither needs a server."""
    for message in messages:
        sides = [
            {"who": when, "route": reply.agent or f"HTTP {reply.status}", "text": gist(reply)}
            for when, reply in (("before", ask(message)), ("after", ask(message, changed)))
        ]
        lines = [f"  {side['who']:<6}  {side['route']}: {side['text']}" for side in sides]
        view("beside", {"message": message, "sides": sides}, text="\n".join([message, *lines]))


def route(reply: Reply) -> str:
    """The status, and for an answer who gave it."""
    return f"HTTP {reply.status}" + (f", {reply.agent} by {reply.routing_method}" if reply.agent else "")


def sentence(reply: Reply) -> str:
    """The answer, or what an error says."""
    return reply.answer or reply.complaint


def gist(reply: Reply) -> str:
    """Its first line, without Markdown."""
    return re.sub("[*`]", "", sentence(reply).split("\n")[0])
