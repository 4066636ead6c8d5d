"""Requests in the form of version 1's recordings. Those hold digests of it, so it can't change."""

import json
import re
from contextlib import suppress

from gaai import credentials
from gaai.redaction import HIDDEN
from gaai.services.exchanges import HttpRequest
from gaai.services.hiding import STAND_IN, Hider
from gaai.services.loopback import Call
from gaai.services.matching import digest_if_unreadable, sorted_query
from gaai.services.protocol import as_text, parameters

_LEFT_OUT = re.compile(
    r"host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|date|trace(parent|state)"
    r"|baggage|sentry-trace|.*(request|correlation|trace)-?id|user-agent|accept-encoding|content-(length|type)"
    r"|origin|referer|.*idempotency.*|(sec|x-stainless|x-amz|amz-sdk)-.*"
)
_FIELD = re.compile(r'"([\w-]{1,40})"\s*:\s*"([^"\\]+)"|(?:^|[?&#])([\w-]{1,40})=([^&\s"\'<>\\]+)')
_SECRET_NAME = re.compile(
    r"(?i)((access|refresh|id|auth|session|api|bearer)[_-]?)?token|.*(api[_-]?key|secret([_-]?key)?|passw(or)?d)"
    r"|jwt|sig|x-(amz|goog)-(signature|credential|security-token)"
)


def request_of(call: Call, hider: Hider) -> HttpRequest:
    """The request without its media type and its cookies, and with the last of repeated headers.

    The hider must know of no other request's credentials than those that it learns here.
    """

    def hidden(found: re.Match[str]) -> str:
        name, value = found[1] or found[3], found[2] or found[4]
        if not _is_secret(name, value) or HIDDEN in value or STAND_IN.search(value):
            return found[0]
        hider.secrets |= credentials.opaque([value])
        return HIDDEN.join(found[0].rsplit(value, 1))

    own = {name: value for name, value in call.headers.multi_items() if not _LEFT_OUT.fullmatch(name)}
    hider.secrets |= {each for each in credentials.in_headers(own) if not STAND_IN.search(each)}
    lines = [
        f"{name}: {hider.text(value)}"
        for name, value in sorted(own.items())
        if value not in ("*/*", "*") and not credentials.is_secret(name, value)
    ]
    path, mark, query = re.sub("^/+", "/", call.path).partition("?")
    path = hider.text(_FIELD.sub(hidden, path + mark + sorted_query(query)))
    body = as_text(call.body)
    if boundary := parameters(call.headers.get("content-type", ""))[1].get("boundary"):
        body = body.replace(boundary, "boundary")
    with suppress(ValueError, RecursionError):
        body = json.dumps(json.loads(body), sort_keys=True, ensure_ascii=False)
    body = digest_if_unreadable(hider.text(_FIELD.sub(hidden, body)))
    return HttpRequest(method=call.method, path=path, headers=tuple(lines), body=body)


def _is_secret(name: str, value: str) -> bool:
    if not (_SECRET_NAME.fullmatch(name) and re.fullmatch("[!-~]{6,}", value)) or credentials.is_stock(value):
        return False
    return name.lower() != "token" or bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z]).+|.{24,}", value))
