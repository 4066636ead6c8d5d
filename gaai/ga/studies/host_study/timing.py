"""Properties of a trace's durations that hold on any machine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gaai.ga.lab import contract
from gaai.ga.lab.chatbot import Lab
from gaai.ga.lab.trace import Trace

LOOSE_BOUND_MS = 60_000


@dataclass(frozen=True)
class Timing:
    """The stages of one request with their milliseconds, and those of the whole."""

    names: Sequence[str]
    durations: Sequence[float]
    total: float


PROPERTIES: dict[str, Callable[[Timing], bool]] = {
    "none is negative": lambda timing: min(timing.durations) >= 0,
    "request first, response last": lambda timing: (
        (timing.names[0], timing.names[-1]) == ("chat.request", "response.emit")
    ),
    "within the total, within a minute": lambda timing: (
        max(timing.durations) <= timing.total < LOOSE_BOUND_MS
    ),
}


def time_the_lab(message: str) -> Timing:
    """Recordings keep no durations, so these come from the lab chatbot, which has the same trace."""
    chatbot = Lab(None)
    chatbot.warm_up()
    _, body = contract.chat(chatbot, message, Trace())
    steps = body["trace"]["steps"]
    return Timing([step["name"] for step in steps], [step["elapsedMs"] for step in steps], body["elapsedMs"])


def spoiled(timing: Timing) -> dict[str, Timing]:
    """Faulty copies, which show that each property can fail."""
    return {
        "a clock set back": Timing(timing.names, [-1, *timing.durations[1:]], timing.total),
        "stages reversed": Timing(timing.names[::-1], timing.durations, timing.total),
        "a hung request": Timing(timing.names, timing.durations, timing.total + LOOSE_BOUND_MS),
    }
