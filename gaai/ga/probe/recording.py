"""One scenario's recording: its exchanges, with each distinct reply and log entry stored once."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from gaai.ga.log import LogEntry
from gaai.ga.probe import stored
from gaai.ga.probe.exchange import Request
from gaai.ga.probe.stored import Provenance
from gaai.ga.reply import Candidate, Reply
from gaai.json_layout import one_line


class RecordedChat(NamedTuple):
    """A recorded message, the intent that it was steered to if any, and the reply."""

    message: str
    intent: str | None
    reply: Reply


@dataclass(frozen=True)
class Recording:
    """`intents` is None unless they were probed for. `timeline` is the log of a run without trace ids."""

    provenance: Provenance
    outcomes: Mapping[Request, Reply]
    intents: tuple[str, ...] | None = None
    timeline: tuple[LogEntry, ...] = ()

    def exchanges(self) -> Iterator[RecordedChat]:
        """Yield each chat message with its reply."""
        for request, outcome in self.outcomes.items():
            if (message := request.message) is not None:
                yield RecordedChat(message, request.intent or None, outcome)

    def text(self) -> str:
        """The file's content, which doesn't depend on the order of asking."""
        replies, entries = _Pool(), _Pool()

        def names(log: Iterable[LogEntry]) -> list[str]:
            return [entries.add(_as_stored(entry)) for entry in log]

        exchanges = []
        for request in sorted(self.outcomes):
            outcome = self.outcomes[request]
            line = {"method": request.method, "path": request.path, "body": request.json}
            if request.intent:
                line["intent"] = request.intent
            line["reply"] = replies.add(
                {"status": outcome.status, "headers": dict(outcome.headers), "body": outcome.body}
            )
            if outcome.candidates:
                line["candidates"] = list(map(_stored_candidate, outcome.candidates))
            exchanges.append(line | {"log": None if outcome.entries is None else names(outcome.entries)})
        content: dict[str, Any] = {} if self.intents is None else {"intents": list(self.intents)}
        if self.timeline:
            content["timeline"] = names(self.timeline)
        content |= {"exchanges": exchanges, "replies": replies.values, "entries": entries.values}
        return stored.dump(self.provenance, content)


def read_recording(path: str | os.PathLike[str]) -> Recording:
    """Read a recording's file.

    for message, intent, reply in read_recording("recordings/steered.json").exchanges(): ...
    """
    path = Path(path)
    file = stored.load(path, _RecordingFile)
    try:
        outcomes = {}
        for line in file.exchanges:
            reply = file.replies[line.reply]
            log = None if line.log is None else tuple(file.entries[name] for name in line.log)
            request = Request.of(line.method, line.path, line.body, line.intent)
            if request in outcomes:
                raise stored.Damaged(path, f"it holds {request} twice")
            outcomes[request] = Reply(
                reply.status, reply.body, log, headers=reply.headers, candidates=line.candidates
            )
        timeline = tuple(file.entries[name] for name in file.timeline)
    except KeyError as error:
        raise stored.Damaged(path, f"it has no reply or log entry named {error}") from None
    return Recording(file.provenance, outcomes, file.intents, timeline)


def _as_stored(entry: LogEntry) -> dict[str, object]:
    fields = asdict(entry) | {"frames": [asdict(frame) for frame in entry.frames]}
    return {name: value for name, value in fields.items() if value or name == "message"}


def _stored_candidate(candidate: Candidate) -> dict[str, object]:
    return {name: value for name, value in asdict(candidate).items() if value or name in ("score", "base")}


class _Pool:
    """Values named after their content, in the order of first use, so that a change stays in its place."""

    def __init__(self) -> None:
        self.values: dict[str, object] = {}

    def add(self, value: object) -> str:
        name = hashlib.sha256(one_line(value).encode(errors="backslashreplace")).hexdigest()[:12]
        self.values[name] = value
        return name


class _Exchange(BaseModel):
    method: str
    path: str
    body: Any = None
    intent: str | None = None
    reply: str
    candidates: tuple[Candidate, ...] = ()
    log: list[str] | None


class _StoredReply(BaseModel):
    status: int
    headers: dict[str, str]
    body: Any


class _RecordingFile(stored.Document):
    intents: tuple[str, ...] | None = None
    timeline: tuple[str, ...] = ()
    exchanges: list[_Exchange]
    replies: dict[str, _StoredReply]
    entries: dict[str, LogEntry]
