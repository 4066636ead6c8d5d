"""GA's routing prompts, and what its host did with each."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaai import CannotRun, replayed
from gaai.ga.reply import Candidate, Reply
from gaai.runtime.session import current

PROMPTS_PATH = "lessons/routing-prompts.json"
STEERED = "steered-routing-prompts"


@dataclass(frozen=True)
class Decision:
    """A prompt, the intent that GA's authors expect for it (None if it is out of scope), and the reply."""

    prompt: str
    expected: str | None
    reply: Reply

    @property
    def top(self) -> Candidate | None:
        """The router's best candidate; None if a guard answered before the router."""
        return self.reply.candidates[0] if self.reply.candidates else None

    @property
    def reached(self) -> bool:
        """Whether the answer came from the expected intent."""
        return self.reply.agent == self.expected

    @property
    def seen(self) -> bool:
        """Whether the nearest example is the prompt itself: a recording keeps no other example."""
        return bool(self.top and self.top.example)


def labels() -> dict[str, str | None]:
    """Each routing prompt's expected intent."""
    document = json.loads(Path(PROMPTS_PATH).read_bytes())
    return {each["prompt"]: each["intent"] for each in document["prompts"]}


def decisions(scenario: str) -> list[Decision]:
    """Every prompt, with the router left to choose."""
    return [Decision(prompt, intent, ask(scenario, prompt)) for prompt, intent in labels().items()]


def steered() -> list[Decision]:
    """Every prompt in scope, steered to its expected intent."""
    return [
        Decision(prompt, intent, ask(STEERED, prompt, intent))
        for prompt, intent in labels().items()
        if intent
    ]


def ask(scenario: str, message: str, intent: str | None = None) -> Reply:
    """As `chatbot(scenario).ask`, without the log. Replay skips the probe, which a browser can't import."""
    if current.live:
        from gaai.ga.probe import chatbot

        return chatbot(scenario).ask(message, intent)
    file = f"recordings/{scenario}.json"
    made, replies = _read(file) if Path(file).is_file() else ({}, {})
    if (message, intent) not in replies:
        mend = "gaai record --host-command COMMAND"
        raise CannotRun(f"{message!r} was never recorded", file=file, mend=mend)
    replayed(file, commit=made["commit"], date=made["date"], note=made.get("note", ""))
    return replies[message, intent]


@functools.cache
def _read(file: str) -> tuple[dict[str, Any], dict[tuple[str, str | None], Reply]]:
    document, replies = json.loads(Path(file).read_bytes()), {}
    for line in document["exchanges"]:
        stored = document["replies"][line["reply"]]
        ranked = tuple(Candidate(**each) for each in line.get("candidates", ()))
        reply = Reply(stored["status"], stored["body"], candidates=ranked)
        replies[line["body"]["message"], line.get("intent")] = reply
    return document["provenance"], replies
