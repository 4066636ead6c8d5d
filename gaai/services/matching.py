"""A request in the form that a recording keeps: equal for two requests only if they mean the same."""

import base64
import hashlib
import json
import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from email import message_from_bytes, policy
from email.message import Message
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from gaai import credentials
from gaai.redaction import HIDDEN
from gaai.services import protocol
from gaai.services.exchanges import HttpRequest
from gaai.services.fields import holds_secret
from gaai.services.hiding import STAND_IN, Hider
from gaai.services.loopback import Call
from gaai.services.protocol import as_bytes, as_text

_LONGEST_BODY = 100_000
_SESSION = re.compile("(?i)sess|sid$|csrf|xsrf")


def digest_if_unreadable(text: str) -> str:
    """A body as it is, or its digest if it is long or binary."""
    if len(text) <= _LONGEST_BODY and not re.search("[\ud800-\udfff]", text):
        return text
    return _digest(text)


def sorted_query(query: str) -> str:
    """The values of one key keep their order."""
    return "&".join(sorted(query.split("&"), key=lambda pair: pair.partition("=")[0]))


class RequestForm:
    """Gives the requests of one run their form. The service never sees the lesson's `overridden` headers.

    A credential may differ between machines, and so doesn't count, unless it stands in the lesson's `code`.
    That is published anyway, and a wrong password must not get the reply of the right one.
    """

    def __init__(self, hider: Hider, overridden: Collection[str], code: str) -> None:
        self._hider, self._overridden, self._code = hider, {name.lower() for name in overridden}, code

    def of(self, call: Call) -> HttpRequest:
        """The request without its credentials, and without what differs between clients."""
        self._hider.just_hidden.clear()
        known = self._hider.secrets
        request = self._request(call)
        if self._hider.secrets != known:  # a credential that one part names may stand in another
            request = self._request(call)
        literals = (value for value in self._hider.just_hidden if _is_literal(value, self._code))
        return request.model_copy(update={"literals": tuple(sorted(_sha256(each)[:8] for each in literals))})

    def _request(self, call: Call) -> HttpRequest:
        chosen = protocol.chosen_headers(call.headers)
        self._hider.add_headers(chosen)
        lines = [
            self._hider.request_text(f"{name}: {self._header(call, name, value)}")
            for name, value in chosen.items()
            if name not in self._overridden
        ]
        path, mark, query = re.sub("%[0-9A-Fa-f]{2}", _normal_escape, call.path).partition("?")
        query = self._hider.asked.form(sorted_query(query.replace("%20", "+")))
        target = self._hider.request_text(path + mark + query)
        return HttpRequest(method=call.method, path=target, headers=tuple(lines), body=self._body(call))

    def _header(self, call: Call, name: str, value: str) -> str:
        if name == "content-type":
            return protocol.normal_media_type(value)
        if name == "content-encoding":
            return ", ".join(protocol.codings(value)) or "identity"
        if name == "cookie":
            pairs = sorted(protocol.cookies(call.headers), key=lambda pair: pair[0])
            return "; ".join(f"{key}={self._cookie(key, each)}" for key, each in pairs)
        if _is_credential(name, value):
            scheme, _, token = value.rpartition(" ")
            if self._is_public(token):
                return value
            self._hider.just_hidden.update(_parts_of_login(scheme, token))
            return HIDDEN
        return self._hider.asked.text(value)

    def _is_public(self, value: str) -> bool:
        return bool(STAND_IN.fullmatch(value)) or self._hider.is_example(value)

    def _cookie(self, name: str, value: str) -> str:
        if self._is_public(value):
            return value
        if _SESSION.search(name) or credentials.is_secret(name, value):
            self._hider.just_hidden.add(value)
            return HIDDEN
        # Any cookie may be a credential. Four digits tell values apart, and are too few to confirm a guess.
        return value if credentials.is_plain(value) else f"<{_sha256(value)[:4]}>"

    def _body(self, call: Call) -> str:
        body = protocol.unpacked(call.body, protocol.codings(call.headers.get("content-encoding", "")))
        if body is None:
            return _digest(as_text(call.body))
        content_type = call.headers.get("content-type", "")
        if protocol.parameters(content_type)[0].startswith("multipart/") and body:
            head = f"Content-Type: {content_type}\r\n\r\n".encode("latin-1")
            message = message_from_bytes(head + body, policy=policy.compat32)
            if any(part.defects for part in message.walk()):
                return _digest(as_text(body))
            parts = json.dumps(self._parts(message), ensure_ascii=False)
            return digest_if_unreadable(self._hider.request_text(parts))
        return self._text(as_text(body), content_type)

    def _parts(self, message: Message) -> list[Any]:
        """Each part as its headers, and its value under its name, where `varies` can find it."""
        found = []
        for part in message.get_payload():
            assert isinstance(part, Message)
            name = str(part.get_param("name", "", header="content-disposition"))
            lines = [f"{key.lower()}: {self._part_header(key, each)}" for key, each in part.raw_items()]
            value: object
            if part.is_multipart():
                value = self._parts(part)
            else:
                data = part.get_payload(decode=True)
                assert isinstance(data, bytes)
                value = self._text(self._hider.asked.value(name, as_text(data)), part.get_content_type())
            found.append([*sorted(lines), {name: value}])
        return found

    def _part_header(self, name: str, value: str) -> str:
        value = as_text(as_bytes(value))  # the parser reads a file's name as ASCII
        return protocol.normal_media_type(value) if name.lower() == "content-type" else value

    def _text(self, text: str, content_type: str) -> str:
        media_type, _ = protocol.parameters(content_type)
        if media_type.endswith(("/json", "+json")):
            text = _normal_json(text)
        is_form = media_type == "application/x-www-form-urlencoded"
        rewrite = self._hider.asked.form if is_form else self._hider.asked.text
        return digest_if_unreadable(self._hider.request_text(rewrite(text)))


def _is_credential(name: str, value: str) -> bool:
    """`X-Api-Key` is one whatever dummy it holds, but `X-Sort-Key: price` is none."""
    if re.search("authorization|api-?key", name) or holds_secret(name.removeprefix("x-"), value):
        return True
    return credentials.is_secret(name, value) and not credentials.is_plain(value)


def _parts_of_login(scheme: str, token: str) -> list[str]:
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return as_text(base64.b64decode(token)).split(":", 1)
    return [token]


def _is_literal(value: str, code: str) -> bool:
    spellings = (value, repr(value)[1:-1], json.dumps(value)[1:-1])
    return bool(value) and any(re.search(rf"(?<!\w){re.escape(each)}(?!\w)", code) for each in spellings)


def _normal_escape(found: re.Match[str]) -> str:
    """`%7e` is `~`, and `%2f` is `%2F` (RFC 9110, 4.2.3)."""
    return quote(unquote_to_bytes(found[0]), safe="")


def _normal_json(text: str) -> str:
    """JSON with sorted keys, unless parsing it would lose a repeated key or some digits."""

    def whole_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(value := dict(pairs)) < len(pairs):
            raise ValueError
        return value

    def exact_float(number: str) -> float:
        if Decimal(repr(value := float(number))) != Decimal(number):
            raise ValueError
        return value

    with suppress(ValueError, ArithmeticError, RecursionError):
        value = json.loads(text, object_pairs_hook=whole_object, parse_float=exact_float)
        return json.dumps(value, sort_keys=True, ensure_ascii=False)
    return text


def _digest(text: str) -> str:
    return f"<sha256 {_sha256(text)}>"


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
