"""Calls of the first release, which took a reply apart into its status and its body."""

from collections.abc import Mapping
from typing import Any

from gaai.credentials import is_secret
from gaai.ga.lab import terminal
from gaai.ga.log import LogEntry
from gaai.ga.probe import connect
from gaai.ga.reply import Reply


class Outcome(Reply):
    """What a source of one's own answers."""

    def __init__(
        self, status: int, headers: Mapping[str, str], body: Any, log: tuple[LogEntry, ...] | None = None
    ) -> None:
        super().__init__(status, body, log, headers=headers)


def fetch(url: str, message: str, *, timeout: float = 200) -> tuple[int, dict[str, Any]]:
    """The status and body of a host's reply."""
    with connect(url, reply_seconds=timeout) as host:
        reply = host.ask(message)
    return reply.status, reply.body


def render(status: int, body: dict[str, Any]) -> str:
    """A reply as `gaai ask` prints it."""
    return terminal.render(Reply(status, body))


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name would hold a credential."""
    return is_secret(name, "")
