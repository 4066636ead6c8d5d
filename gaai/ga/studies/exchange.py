"""A question and its reply, as plain text and as the `exchange` view."""

from collections.abc import Iterable, Sequence
from typing import Any

from gaai import view
from gaai.ga.probe import LogEntry, Reply


def show_exchange(
    title: str, question: str, reply: Reply, *, with_log: bool = False, earlier: Reply | None = None
) -> None:
    """Show a reply in full. A failure says nothing of its cause, so its log comes with it.

    The page leaves out a log that only repeats that of an `earlier` reply.
    """
    log = reply.log if with_log or reply.status == 500 else ()
    lines = [f'{title} "{question}"', f"HTTP {reply.status}"]
    if reply.answer:
        lines += _answer_lines(reply)
    ranked = [(each.intent, f"{each.score:.3f}") for each in reply.candidates]
    if ranked:
        lines += ["candidates:", *(f"  {score} {intent}" for intent, score in ranked)]
    if log:
        lines += ["logged:", *sorted(f"  {entry}" for entry in log)]
    grounding = reply.grounding
    data = {
        "title": title,
        "question": question,
        "status": reply.status,
        "route": _route(reply) if reply.answer else {},
        "facts": grounding.facts if grounding else {},
        "answer": reply.answer,
        "trace": [[step.name, step.status] for step in reply.trace],
        "log": _log_data(log),
    }
    if ranked:
        data["candidates"] = ranked
    if log and earlier and earlier.entries == log:
        data |= {"log": [], "repeated": len(log)}
    view("exchange", data, text="\n".join(lines))


def show_log(entries: Sequence[LogEntry]) -> None:
    """Show log entries in the order they happened."""
    view("log", _log_data(entries), text="\n".join(map(str, entries)))


def _route(reply: Reply) -> dict[str, str]:
    grounding = reply.grounding
    return {
        "agentId": reply.agent,
        "routingMethod": reply.routing_method,
        "confidence": "(none)" if reply.confidence is None else f"{reply.confidence:.2f}",
        "grounding": f"{grounding.source} {grounding.revision} {grounding.query_type}"
        if grounding
        else "(none)",
    }


def _answer_lines(reply: Reply) -> list[str]:
    facts = reply.grounding.facts if reply.grounding else {}
    return [
        *(f"{name:<14} {value}" for name, value in _route(reply).items()),
        *(f"  {name:<12} {value}" for name, value in facts.items()),
        "answer:",
        *(f"  | {line}".rstrip() for line in reply.answer.split("\n")),
        "trace:",
        *(f"  {step.name:<24} {step.status}" for step in reply.trace),
    ]


def _log_data(entries: Iterable[LogEntry]) -> list[dict[str, Any]]:
    return [
        {
            "level": entry.level,
            "source": entry.source,
            "message": entry.message,
            "exception": entry.exception_name,
            "frames": [[frame.name, frame.path, frame.line] for frame in entry.frames],
        }
        for entry in entries
    ]
