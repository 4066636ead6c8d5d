"""Answering from a recording."""

import functools
from collections.abc import Collection
from pathlib import Path

from gaai.errors import CannotRun
from gaai.ga.log import LogEntry
from gaai.ga.probe import stored
from gaai.ga.probe.exchange import Request
from gaai.ga.probe.recording import Recording, read_recording
from gaai.ga.reply import Reply
from gaai.services import store

_RECORD = "gaai record --host-command COMMAND"


class Replay:
    """A scenario's recording, read when first needed. Each use tells the engine of its provenance."""

    def __init__(self, scenario: str) -> None:
        self._file = stored.file_of(scenario)

    def exchange(self, request: Request) -> Reply:
        """The recorded outcome."""
        recording = self._use()
        if request not in recording.outcomes:
            fixed = recording.provenance.historical
            raise CannotRun(
                f"{request} was never recorded{nearest(request, recording.outcomes)}",
                file=self._file,
                mend="ask what this historical recording holds" if fixed else _RECORD,
            )
        return recording.outcomes[request]

    def intents(self) -> tuple[str, ...]:
        """The recorded intents."""
        intents = self._use().intents
        if intents is None:
            raise CannotRun("the host's intents were never recorded", file=self._file, mend=_RECORD)
        return intents

    def timeline(self) -> tuple[LogEntry, ...]:
        """The log of a run whose entries name no request."""
        if not (timeline := self._use().timeline):
            raise CannotRun("this recording has no timeline", file=self._file, mend="read each reply's .log")
        return timeline

    def _use(self) -> Recording:
        stored.declare(self._file, self._recording.provenance)
        return self._recording

    @functools.cached_property
    def _recording(self) -> Recording:
        path = stored.require(self._file)
        status = path.stat()
        return _read_once(path, (path.resolve(), status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=16)
def _read_once(path: Path, identity: object) -> Recording:
    """A lesson may call `chatbot` for each of thousands of messages."""
    return read_recording(path)


def nearest(request: Request, known: Collection[Request]) -> str:
    """The end of a sentence that names the known request most like this one."""
    return store.nearest(request, known, lambda each: (each.path, each.body, each.intent))
