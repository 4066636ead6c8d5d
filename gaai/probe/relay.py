"""A lesson's end of a live run: its requests go to the command's own process, which owns the hosts."""

import atexit
import functools
from dataclasses import asdict
from typing import Any

import httpx

from gaai.errors import CannotRun, GaaiError, Unavailable, pack, unpack
from gaai.probe.exchange import Outcome, Request
from gaai.probe.log import Entry, Frame

VARIABLE = "GAAI_BROKER"


class Relay:
    """One scenario, as the broker at a URL answers it."""

    def __init__(self, url: str, scenario: str) -> None:
        self._url, self._scenario = url, scenario

    def exchange(self, request: Request) -> Outcome:
        """The normalised outcome, as a recording would give it."""
        sent = self._call(asdict(request))
        log = None if sent["log"] is None else tuple(map(_entry, sent["log"]))
        return Outcome(sent["status"], sent["headers"], sent["body"], log)

    def intents(self) -> tuple[str, ...]:
        """The intents that probing found."""
        return tuple(self._call(None)["intents"])

    def _call(self, request: dict[str, str] | None) -> Any:
        try:
            sent = _http().post(self._url, json={"scenario": self._scenario, "request": request}).json()
        except httpx.TransportError:
            raise CannotRun(
                "the command that runs the hosts no longer answers",
                mend=f"run it again, without {VARIABLE} set",
            ) from None
        if "error" in sent:
            error = unpack(sent["error"])
            raise Unavailable(error.message, mend=error.mend) if sent["skips"] else error
        return sent


def as_sent(error: GaaiError) -> dict[str, object]:
    """An error in the form from which a relay raises it again."""
    return {"error": pack(error), "skips": isinstance(error, Unavailable)}


def _entry(sent: dict[str, Any]) -> Entry:
    frames = tuple(Frame(**frame) for frame in sent.pop("frames"))
    return Entry(**sent, frames=frames)


@functools.cache
def _http() -> httpx.Client:
    """The broker limits each wait itself. It speaks plain HTTP on loopback: no proxy, no certificates."""
    client = httpx.Client(timeout=None, trust_env=False, verify=False)
    atexit.register(client.close)
    return client
