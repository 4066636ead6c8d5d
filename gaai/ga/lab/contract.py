"""GA's HTTP contract: which message is valid, and the status and JSON of each reply."""

from http import HTTPStatus
from typing import Any

from gaai.ga.lab.chatbot import Lab, NeedsModel
from gaai.ga.lab.hooks import tidy
from gaai.ga.lab.trace import Trace

SERVICE = "gaai-lab"
VERSION = "0.1.0"  # gaai's, which a browser has no installation to ask for
LONGEST_MESSAGE = 2000

StatusAndBody = tuple[int, dict[str, Any]]


def chat(chatbot: Lab, message: object, trace: Trace) -> StatusAndBody:
    """The reply to one message."""
    if not isinstance(message, str) or not tidy(message).strip():
        return problem(
            400, 'The body must be JSON with a message that is not blank: {"message": "…"}.', trace
        )
    if len(message) > LONGEST_MESSAGE:
        return problem(400, f"The message is longer than {LONGEST_MESSAGE} characters.", trace)
    trace.add("chat.request")
    try:
        outcome = chatbot.answer(message, trace)
    except NeedsModel as error:
        return problem(503, str(error), trace)
    trace.add("response.emit")
    facts = {name: str(value) for name, value in outcome.answer.facts.items()}
    grounding = {"source": "gaai.music", "revision": VERSION, "queryType": outcome.agent, "facts": facts}
    return 200, {
        "naturalLanguageAnswer": outcome.answer.text,
        "agentId": outcome.agent,
        "confidence": outcome.confidence,
        "routingMethod": outcome.method,
        "grounding": grounding if facts else None,
        "elapsedMs": trace.elapsed_ms,
        "traceId": trace.id,
        "trace": _trace(trace),
    }


def problem(status: int, sentence: str, trace: Trace) -> StatusAndBody:
    """A problem document (RFC 9457). `error` repeats the sentence where GA's own 503 has it."""
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": sentence, "error": sentence}
    return status, body | {"traceId": trace.id, "trace": _trace(trace)}


def status(chatbot: Lab) -> StatusAndBody:
    """Whether the warm-up is over, and with which router. It asks no model, so it can't hang."""
    warm = chatbot.warm.is_set()
    return 200, {
        "isAvailable": True,
        "warmupComplete": warm,
        "message": "Ready." if warm else "Warming up; the lexical router answers meanwhile.",
        "router": chatbot.router,
        "provider": "ollama" if chatbot.server else None,
        "chatModel": chatbot.server and chatbot.server.models.chat,
        "embeddingModel": chatbot.server and chatbot.server.models.embedding,
    }


def _trace(trace: Trace) -> dict[str, Any]:
    return {
        "traceId": trace.id,
        "protocol": "w3c-trace-context",
        "runId": f"run_{trace.id}",
        "steps": trace.steps,
    }
