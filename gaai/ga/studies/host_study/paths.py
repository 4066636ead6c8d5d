"""Which of GA's stages a message went through, read from its reply and its log."""

import itertools
from collections.abc import Sequence

from gaai import view
from gaai.ga.reply import Reply

STAGES = {
    "hooks": "Hooks",
    "voicing": "Voicing guard",
    "algebra": "Algebra guard",
    "intents": "Intent router",
    "agents": "Filters and choice of agent",
    "direct": "Direct call to the model",
    "by_voicing": "200 from the voicing agent",
    "by_algebra": "200 from the algebra service",
    "by_skill": "200 from a skill",
    "by_agent": "200 from an agent",
    "by_model": "200 from the model",
    "failure": "HTTP 500",
}
_ATTEMPTS = ("hooks", "voicing", "algebra", "intents", "agents", "direct")
_EDGES = {
    ("hooks", "voicing"): "",
    ("voicing", "by_voicing"): "match",
    ("voicing", "algebra"): "no match",
    ("algebra", "by_algebra"): "match",
    ("algebra", "intents"): "no match",
    ("intents", "by_skill"): "near enough",
    ("intents", "agents"): "no intent",
    ("agents", "by_agent"): "chosen",
    ("agents", "direct"): "exception",
    ("direct", "by_model"): "answered",
    ("direct", "failure"): "exception",
}
# The stage at which each class is at work, for a request that left only stack frames.
_CLASSES = {
    "SemanticIntentRouter": "intents",
    "SemanticRouter": "agents",
    "QueryUnderstandingService": "agents",
    "DirectChatApplicationService": "direct",
}


def path(reply: Reply) -> list[str]:
    """The stages in order, and then the outcome."""
    if reply.status != 200:
        classes = {frame.name.partition(".")[0] for entry in reply.log for frame in entry.frames}
        reached = {stage for name, stage in _CLASSES.items() if name in classes}
        return [*_ATTEMPTS[:3], *(stage for stage in _ATTEMPTS if stage in reached), "failure"]
    if reply.routing_method == "deterministic-voicing":
        last, outcome = "voicing", "by_voicing"
    elif reply.routing_method == "ix-algebra":
        last, outcome = "algebra", "by_algebra"
    elif reply.agent.startswith("skill."):
        last, outcome = "intents", "by_skill"
    elif reply.agent == "fallback-direct":
        last, outcome = "direct", "by_model"
    else:
        last, outcome = "agents", "by_agent"
    return [*_ATTEMPTS[: _ATTEMPTS.index(last) + 1], outcome]


def describe(stages: Sequence[str]) -> str:
    """A path in words."""
    return " → ".join(STAGES[stage] for stage in stages)


def show_path(message: str, reply: Reply) -> None:
    """Every stage with its ways out, and which of them this message took."""
    stages = path(reply)
    taken = set(itertools.pairwise(stages))
    rows = [
        {
            "name": STAGES[stage],
            "reached": stage in stages,
            "exits": [
                {"when": when, "to": "" if end in _ATTEMPTS else STAGES[end], "taken": (start, end) in taken}
                for (start, end), when in _EDGES.items()
                if start == stage
            ],
        }
        for stage in _ATTEMPTS
    ]
    said = (reply.answer or reply.complaint).partition("\n")[0]
    data = {"message": message, "stages": rows, "status": reply.status, "said": said}
    view("path", data, text=f"{message}\n{describe(stages)}\n{said}")


def flowchart(paths: Sequence[Sequence[str]]) -> str:
    """Mermaid source in which each arrow names the messages that took it; the others are dotted."""
    taken: dict[tuple[str, str], list[str]] = {edge: [] for edge in _EDGES}
    for number, stages in enumerate(paths, 1):
        for edge in itertools.pairwise(stages):
            taken.setdefault(edge, []).append(f"M{number}")
    lines = [
        "flowchart TD",
        "  accTitle: The order in which GA tries to answer, and the path of each message",
    ]
    lines += [
        f'  {key}["{name}"]' if key in _ATTEMPTS else f'  {key}(["{name}"])' for key, name in STAGES.items()
    ]
    for (start, end), messages in taken.items():
        label = ": ".join(filter(None, [_EDGES.get((start, end)), " ".join(messages)]))
        lines.append(
            f"  {start} {'==>' if messages else '-.->'}" + (f'|"{label}"|' if label else "") + f" {end}"
        )
    return "\n".join(lines)
