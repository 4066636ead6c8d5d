"""Taking out of an outcome what differs between runs and machines, and what is secret."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from gaai.probe.exchange import Outcome
from gaai.probe.log import Entry

KEPT_HEADERS = ("content-type", "server")
VARYING_FIELDS = frozenset({"elapsedMs", "traceId", "runId", "timestamp"})

_LOOPBACK_PORT = re.compile(r"(127\.0\.0\.1|localhost|\[::1\]):\d+")
_PATH = re.compile(r"[/\\]\w.+")
_DURATION = re.compile(r"\b\d+(?:\.\d+)? ?ms\b")
_REFUSED_ON_WINDOWS = "No connection could be made because the target machine actively refused it."


@dataclass(frozen=True)
class Normaliser:
    """`placeholders` maps this run's paths and secrets to the text that stands for each."""

    placeholders: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def hiding_paths(cls, variables: Mapping[str, str], secrets: Iterable[str] = ()) -> Self:
        """One that puts `<NAME>` for each variable that holds a path, and `<secret>` for each secret."""
        paths = {value: f"<{name}>" for name, value in variables.items() if _PATH.search(value)}
        return cls(paths | dict.fromkeys(secrets, "<secret>"))

    def outcome(self, outcome: Outcome) -> Outcome:
        """The outcome as a recording keeps it."""
        headers = {name.lower(): value for name, value in outcome.headers.items()}
        return Outcome(
            outcome.status,
            {name: self.text(headers[name]) for name in KEPT_HEADERS if name in headers},
            self._json(outcome.body),
            None if outcome.log is None else tuple(map(self.entry, outcome.log)),
        )

    def entry(self, entry: Entry) -> Entry:
        """The entry without ports, paths and durations."""
        message = _DURATION.sub("<duration>", self.text(entry.message))
        return replace(entry, message=message, reason=self.text(entry.reason))

    def text(self, text: str) -> str:
        """The text with placeholders put in."""
        for private in sorted(self.placeholders, key=len, reverse=True):
            text = text.replace(private, self.placeholders[private])
        return _LOOPBACK_PORT.sub(r"\1:<port>", text.replace(_REFUSED_ON_WINDOWS, "Connection refused"))

    def _json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                self.text(key): self._json(item) for key, item in value.items() if key not in VARYING_FIELDS
            }
        if isinstance(value, list):
            return [self._json(item) for item in value]
        return self.text(value) if isinstance(value, str) else value
