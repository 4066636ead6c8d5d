"""Comparing requests and replies with recorded ones, apart from the fields that the author says vary."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from gaai.diffs import diff
from gaai.json_layout import one_line
from gaai.services.exchanges import HttpExchange, HttpReply, HttpRequest, ServiceRecording, split_header

_VARIES = "<varies>"
# A shorter value could be anything else where it appears again.
_SHORTEST = 6
_PAIR = re.compile(r"(?:^|(?<=[?&]))([\w.\[\]-]+)=([^&\s]*)")
_JSON_LINE = re.compile(r"^(data: ?)?([\[{].*)$", re.MULTILINE)
# These follow from a body's varying fields, or from the day on which a file was checked out.
_DERIVED = ("etag", "last-modified")
_SHOWN_LINES = 12


def replaced(value: Any, values: Mapping[str, str]) -> Any:
    """A text, or all texts in a model's dump, with these values replaced where they stand apart."""
    if isinstance(value, dict):
        return {key: item if key == "base64" else replaced(item, values) for key, item in value.items()}
    if isinstance(value, tuple):
        return [replaced(item, values) for item in value]
    if isinstance(value, str):
        for old, new in values.items():
            if len(old) >= _SHORTEST and old in value:
                value = re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", new.replace("\\", r"\\"), value)
    return value


class Varying:
    """Puts a mark in the place of the values of these fields, and gathers them in `values`."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self.values: list[str] = []

    def exchanges(self, exchanges: Sequence[HttpExchange]) -> list[HttpExchange]:
        """A whole run. A value that varies also does where it comes again, as an id does in a later path."""
        if not self._names:
            return list(exchanges)
        marked = [
            HttpExchange(request=self.request(each.request), reply=each.reply and self._reply(each.reply))
            for each in exchanges
        ]
        marks = dict.fromkeys(self.values, _VARIES)
        return [HttpExchange(**replaced(each.model_dump(), marks)) for each in marked]

    def request(self, request: HttpRequest) -> HttpRequest:
        """The request as it is matched."""
        path, mark, query = request.path.partition("?")
        path = next((name for name in self._names if name.startswith("/") and _fits(path, name)), path)
        return HttpRequest(
            method=request.method,
            path=path + mark + self._text(query),
            headers=self._headers(request.headers),
            body=self._text(request.body),
            literals=request.literals,
        )

    def _reply(self, reply: HttpReply) -> HttpReply:
        text = (self._text("".join(reply.text)),) if reply.text else ()
        return reply.model_copy(update={"headers": self._headers(reply.headers), "text": text})

    def _headers(self, lines: Sequence[str]) -> tuple[str, ...]:
        names = {name.lower() for name in self._names}
        self.values += [value for name, value in map(split_header, lines) if name in names]
        return tuple(line for line in lines if split_header(line)[0] not in names)

    def _text(self, text: str) -> str:
        """JSON, lines or events of JSON, a query or a form."""
        if not self._names:
            return text
        if marked := self._json_text(text):
            return marked
        text = _JSON_LINE.sub(lambda line: (line[1] or "") + (self._json_text(line[2]) or line[2]), text)
        return _PAIR.sub(lambda pair: f"{pair[1]}={self._json(pair[2], f'.{pair[1]}')}", text)

    def _json_text(self, text: str) -> str | None:
        before = len(self.values)
        try:
            marked = self._json(json.loads(text), "")
        except (ValueError, RecursionError):
            return None
        return one_line(marked) if len(self.values) > before else text

    def _json(self, value: Any, path: str) -> Any:
        if any(path.endswith(f".{name}") for name in self._names):
            self.values.append(str(value))
            return _VARIES
        if isinstance(value, dict):
            return {key: self._json(item, f"{path}.{key}") for key, item in value.items()}
        return [self._json(item, path) for item in value] if isinstance(value, list) else value


class Comparison:
    """A recording beside a `new` run against the real service, which is given in the recording's version."""

    def __init__(self, old: ServiceRecording, new: ServiceRecording, varies: Sequence[str]) -> None:
        self.old, self._new, self._varies = old, new, varies
        self._before, self._after = (Varying(varies).exchanges(each.exchanges) for each in (old, new))
        places: defaultdict[HttpRequest, deque[int]] = defaultdict(deque)
        for place, was in enumerate(self._before):
            places[was.request].append(place)
        # For the place of each new exchange, that of the recorded one with the same request.
        self._pairs = {
            place: places[now.request].popleft()
            for place, now in enumerate(self._after)
            if places[now.request]
        }

    def changes(self) -> list[str]:
        """A text for each request that wasn't recorded, or gets another status, type, redirect or body."""
        found = []
        for place, now in enumerate(self._after):
            if place not in self._pairs:
                found.append(f"{now.request}: not in the recording")
            elif change := _change(self._recorded_reply(place), now.reply):
                found.append(f"{now.request}: {change}")
        return found

    def failures(self) -> list[str]:
        """A text for each request that newly gets a rate limit, a server's error or a refusal."""
        found = []
        for place, now in enumerate(self._after):
            was = self._recorded_reply(place)
            if now.reply and _is_new_failure(was, now.reply):
                before = f", recorded as {was.status}" if was else ""
                found.append(f"{now.request}: HTTP {now.reply.status}{before}")
        return found

    def is_same(self) -> bool:
        """Whether the old recording replays all that the new one would, and no more."""
        if len(self._before) != len(self._after) or self.changes():
            return False
        is_in_order = not self._new.concurrent and all(new == old for new, old in self._pairs.items())
        return (self.old.concurrent or is_in_order) and all(
            _headers(self._recorded_reply(place)) == _headers(now.reply)
            for place, now in enumerate(self._after)
        )

    def recorded_values(self) -> dict[str, str]:
        """For each value of a varying field in the new run, the one that the recording has in its place."""
        values: dict[str, str] = {}
        for new, old in self._pairs.items():
            real, recorded = Varying(self._varies), Varying(self._varies)
            real.exchanges([self._new.exchanges[new]])
            recorded.exchanges([self.old.exchanges[old]])
            values |= dict(zip(real.values, recorded.values, strict=False))
        return values

    def to_store(self, newest: ServiceRecording) -> ServiceRecording:
        """The run in the `newest` version. While it `is_same`, it keeps the recording's date and replies."""
        if not self.is_same():
            return newest
        old = self.old
        host = old.provenance.host if old.program == newest.program else newest.provenance.host
        provenance = newest.provenance.model_copy(update={"date": old.provenance.date, "host": host})
        if old.version == newest.version:
            return old.model_copy(update={"provenance": provenance, "program": newest.program})
        values, exchanges = self.recorded_values(), []
        for place, now in enumerate(newest.exchanges):
            request = replaced(now.request.model_dump(), values)
            exchanges.append(HttpExchange(request=request, reply=old.exchanges[self._pairs[place]].reply))
        return newest.model_copy(update={"provenance": provenance, "exchanges": exchanges})

    def _recorded_reply(self, place: int) -> HttpReply | None:
        return self._before[self._pairs[place]].reply if place in self._pairs else None


def _fits(path: str, pattern: str) -> bool:
    return path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)


def _is_new_failure(was: HttpReply | None, now: HttpReply) -> bool:
    if was and was.status == now.status:
        return False
    if now.status in (408, 429) or now.status >= 500:
        return True
    # Some services tell of a rate limit, a spent quota or an expired key in these ways.
    was_served = was is not None and was.status < 400
    is_limited = bool(now.header("retry-after")) or now.header("x-ratelimit-remaining") == "0"
    return now.status in (401, 402, 403) and (was_served or is_limited)


def _headers(reply: HttpReply | None) -> list[str]:
    return [line for line in reply.headers if split_header(line)[0] not in _DERIVED] if reply else []


def _change(was: HttpReply | None, now: HttpReply | None) -> str:
    if was is None:
        return "a reply came, where none had" if now else ""
    if now is None:
        return "no reply came in time"
    if was.status != now.status:
        return f"HTTP {now.status}, recorded as {was.status}"
    for name in ("content-type", "location"):
        if was.header(name) != now.header(name):
            return f"the {name} is {now.header(name)!r}, recorded as {was.header(name)!r}"
    old, new = b"".join(was.pieces), b"".join(now.pieces)
    # How much of a stream came after the lesson had stopped reading is chance.
    goes_on = (was.unfinished and new.startswith(old)) or (now.unfinished and old.startswith(new))
    if old == new or goes_on:
        return ""
    lines = diff(_laid_out(was), _laid_out(now), context=0).split("\n")[2:]
    shown = [f"  {line[:200]}" for line in lines if not line.startswith("@@")]
    return "\n".join(["another body", *shown[:_SHOWN_LINES]])


def _laid_out(reply: HttpReply) -> str:
    """A body for a diff, with a line for each value if it is JSON."""
    text = "".join(reply.text)
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), indent=0, ensure_ascii=False)
    return "".join(f"{line}\n" for line in text.splitlines())
