"""GA's routing prompts, and what its host did with each."""

import json
from dataclasses import dataclass
from pathlib import Path

from gaai.ga.reply import Candidate, Reply
from gaai.ga.studies.recorded import ask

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
