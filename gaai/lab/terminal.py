"""For `gaai ask`: fetching a reply from any host with GA's contract, and showing it as plain text."""

import json
from typing import Any

import httpx

from gaai.errors import CannotRun, Mistake, printable

_CHAT = "/api/chatbot/chat"


def fetch(url: str, message: str, *, timeout: float = 200) -> tuple[int, dict[str, Any]]:
    """The status and body of the host's reply."""
    try:
        response = httpx.post(
            url.rstrip("/").removesuffix(_CHAT) + _CHAT,
            content=json.dumps({"message": message}),
            headers={"Content-Type": "application/json"},
            timeout=httpx.Timeout(timeout, connect=5),
            trust_env=False,
        )
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise Mistake(f"{url!r} is not a host's address", mend="write it as http://127.0.0.1:8765") from None
    except httpx.HTTPError as error:
        raise CannotRun(f"{url} did not answer: {error}", mend="start the host, or correct --url") from None
    try:
        body = response.json()
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict) or (response.status_code == 200 and "naturalLanguageAnswer" not in body):
        raise CannotRun(
            f"{url} answered HTTP {response.status_code}, but not with a chatbot's JSON",
            mend=f"give the address of a host that serves POST {_CHAT}",
        )
    return response.status_code, body


def render(status: int, body: dict[str, Any]) -> str:
    """The answer, then its route, grounding and trace. Nothing that the host sent can steer the terminal."""
    if status == 200:
        route = f"{body.get('agentId')}, by {body.get('routingMethod')}, confidence {body.get('confidence')}"
        lines = [str(body["naturalLanguageAnswer"]).replace("\r\n", "\n"), "", f"route      {route}"]
    else:
        lines = [f"HTTP {status}: {body.get('detail') or body.get('error') or body.get('title') or ''}", ""]
    match body.get("grounding"):
        case {"source": source, "facts": dict(facts)}:
            lines += [f"grounding  {source}", *(f"  {name}: {value}" for name, value in facts.items())]
    match body.get("trace"):
        case {"steps": [_, *_] as steps}:
            lines += ["trace", *(_step(step) for step in steps if isinstance(step, dict))]
    return printable("\n".join(lines).rstrip())


def _step(step: dict[str, Any]) -> str:
    attributes = step.get("attributes")
    pairs = attributes.items() if isinstance(attributes, dict) else ()
    details = " ".join(f"{name}={value}" for name, value in pairs if value is not None)
    name, status, elapsed = (str(step.get(key, "?")) for key in ("name", "status", "elapsedMs"))
    return f"  {name:<22} {status:<9} {elapsed:>4} ms  {details}".rstrip()
