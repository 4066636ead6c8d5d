"""The stages that one request went through."""

import re
import secrets
import time
from collections.abc import Mapping
from typing import Any


class Trace:
    """Its id is that of the caller's `traceparent` header, if that is well formed."""

    def __init__(self, traceparent: str = "") -> None:
        found = re.fullmatch(r"[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}", traceparent)
        self.id = found[1] if found else secrets.token_hex(16)
        self.steps: list[dict[str, Any]] = []
        self._started = self._last = time.perf_counter()

    def add(
        self, name: str, status: str = "completed", attributes: Mapping[str, object] | None = None
    ) -> None:
        """Record the stage that has just ended."""
        now = time.perf_counter()
        known = {key: value for key, value in (attributes or {}).items() if value is not None}
        elapsed, self._last = int((now - self._last) * 1000), now
        self.steps.append({"name": name, "status": status, "elapsedMs": elapsed, "attributes": known})

    @property
    def elapsed_ms(self) -> int:
        """Since the request came."""
        return int((time.perf_counter() - self._started) * 1000)
