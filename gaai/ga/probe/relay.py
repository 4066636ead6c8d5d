"""A lesson's end of a live run: its requests go to the command's own process, which owns the hosts."""

import base64
import json
import pickle
from dataclasses import dataclass
from typing import Any
from urllib.request import ProxyHandler, build_opener

from gaai.errors import CannotRun, GaaiError
from gaai.ga.probe.exchange import Request
from gaai.ga.reply import Reply


@dataclass(frozen=True)
class Relay:
    """One scenario, as the broker at a URL answers it. The broker limits each wait."""

    url: str
    scenario: str

    def exchange(self, request: Request) -> Reply:
        """The normalised reply, as a recording would give it."""
        reply: Reply = self._call(request)
        return reply

    def intents(self) -> tuple[str, ...]:
        """The intents that probing found."""
        return tuple(self._call(None))

    def _call(self, request: Request | None) -> Any:
        body = json.dumps(packed((self.scenario, request))).encode()
        try:
            with _OPENER.open(self.url, body) as response:
                answer = unpacked(json.load(response))
        except OSError:
            raise CannotRun(
                "the command that runs the hosts no longer answers", mend="run it again"
            ) from None
        if isinstance(answer, GaaiError):
            raise answer
        return answer


_OPENER = build_opener(ProxyHandler({}))


def packed(value: object) -> str:
    """A value as it crosses between the two processes."""
    return base64.b64encode(pickle.dumps(value)).decode()


def unpacked(text: str) -> Any:
    """The value that was packed."""
    return pickle.loads(base64.b64decode(text))
