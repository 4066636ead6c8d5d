"""A host that somebody else has started, known by its URL alone."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

from gaai import credentials
from gaai.errors import Unavailable
from gaai.ga.probe.client import Chatbot
from gaai.ga.probe.exchange import Request
from gaai.ga.probe.normalise import Normaliser
from gaai.ga.probe.wire import Wire
from gaai.ga.reply import Reply
from gaai.services.settings import Limits


class RemoteHost:
    """It answers messages, but has no log to read and can't be steered."""

    def __init__(self, url: str, limits: Limits) -> None:
        self.normaliser = Normaliser(secrets=credentials.in_text(url) | credentials.in_variables(os.environ))
        self.wire = Wire(url, limits, self.normaliser)

    def exchange(self, request: Request) -> Reply:
        """The reply as it came."""
        return cannot_give("steering") if request.intent else self.wire.send(request)

    def intents(self) -> tuple[str, ...]:
        """Never: finding them takes steering."""
        return cannot_give("steering")

    def close(self) -> None:
        """Close the connection. The host runs on."""
        self.wire.close()


def cannot_give(what: str) -> NoReturn:
    """Skip the step that needs more than a URL gives."""
    raise Unavailable(
        f"this step needs {what}, which gaai has only for a host that it starts itself",
        mend="use --host-command in place of --url",
    )


@contextmanager
def connect(url: str, *, reply_seconds: float = Limits().reply_seconds) -> Iterator[Chatbot]:
    """A client for a running chatbot. Its replies keep their durations and ids, and have no log.

    with connect("http://127.0.0.1:5252") as host:
        print(host.ask("What is dorian").answer)
    """
    with closing(RemoteHost(url, Limits(reply_seconds=reply_seconds))) as host:
        yield Chatbot(host)
