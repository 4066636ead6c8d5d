"""Checking in the host's log that steering works: the warm-up was whole, and the router chose as meant."""

import difflib
import re
from collections.abc import Iterable, Sequence

from gaai.errors import CannotRun
from gaai.ga.log import LogEntry
from gaai.ga.probe.candidates import ranking
from gaai.ga.probe.exchange import HostFailed, Request

# No guard answers this, so it always reaches the router.
PROBE_MESSAGE = "hello there"
# The voicing search has a warm-up of its own, whose failure says nothing of the intents.
WARM_UP_FAILED = "(?<!search )warmup failed"

_CACHED = re.compile(r"cache now holds (\d+)")
_LOST_BATCH = re.compile(f"example embedding failed|{WARM_UP_FAILED}")
_LOST_MESSAGE = re.compile("query embedding (failed|timed out)")
_CHECK_ROUTER = "check that the host's router picks the nearest embedding, and logs its choice"


def chosen_intent(entries: Iterable[LogEntry]) -> str | None:
    """The intent that the router ranked first, or None if it ranked none."""
    return ranking(entries).partition("=")[0] or None


def check_choice(request: Request, entries: Sequence[LogEntry], *, embedded: bool = False) -> None:
    """Fail unless the router chose the intent or never saw the message, as after a guard's reply.

    What the host did once it had chosen, a 500 included, is its outcome.
    """
    chosen = chosen_intent(entries)
    if not request.intent or chosen == request.intent:
        return
    if chosen:
        why = f"the router chose {chosen}"
    elif any(entry.is_problem and _LOST_MESSAGE.search(entry.message) for entry in entries):
        why = "the host did not get the message's embedding"
    elif embedded:
        why = "the host embedded the message, but logged no `top=` entry"
    else:
        return
    raise HostFailed(
        f"steering failed for {request}: {why}",
        detail="\n".join(map(str, entries)),
        mend=_CHECK_ROUTER,
    )


def check_warm_up(entries: Sequence[LogEntry], batches: int, model: str) -> None:
    """Fail if the host holds other intents than were embedded. It logs "cache warmed" even so."""
    if not batches:
        raise HostFailed(
            f"the host's warm-up asked for no batch of {model} embeddings, so it can't be steered",
            detail="\n".join(str(entry) for entry in entries if entry.is_problem),
            mend="have the host read Ollama__BaseUrl, and set embedding_model to the model of its router",
        )
    for entry in entries:
        cached = _CACHED.search(entry.message)
        if _LOST_BATCH.search(entry.message) or (cached and int(cached[1]) != batches):
            raise lost_batch(f"{batches} reached the embedder", str(entry))


def lost_batch(evidence: str, detail: str = "") -> HostFailed:
    """The error for a warm-up that left an intent without its embeddings."""
    return HostFailed(
        f"the host's warm-up lost a batch: {evidence}", detail=detail, mend="run the command again"
    )


def intent_on_axis(axis: int, entries: Sequence[LogEntry], earlier: Sequence[str]) -> str:
    """The intent that the router found for a probe along this axis."""
    chosen = chosen_intent(entries)
    if chosen and chosen not in earlier:
        return chosen
    raise HostFailed(
        f"steering failed on axis {axis}: "
        + (f"the router chose {chosen} again" if chosen else "the host logged no `top=` entry"),
        detail="\n".join(map(str, entries)),
        mend=_CHECK_ROUTER,
    )


def unknown_intent(intent: str, known: Sequence[str]) -> CannotRun:
    """The error for an intent that the router can't be steered to."""
    nearest = difflib.get_close_matches(intent, known, 1, 0)[0]
    return CannotRun(
        f"the host routes to no intent named {intent!r}; the nearest is {nearest}",
        mend="use one of the host's .intents()",
    )
