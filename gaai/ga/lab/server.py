"""The lab on HTTP, on the loopback interface alone."""

import json
import logging
import os
import socket
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from gaai.errors import CannotRun, Mistake
from gaai.ga.lab import contract, log
from gaai.ga.lab.chatbot import Lab
from gaai.ga.lab.contract import StatusAndBody
from gaai.ga.lab.trace import Trace

DEFAULT_PORT = 8765
_LOOPBACK = {"127.0.0.1": "127.0.0.1", "localhost": "127.0.0.1", "::1": "::1"}
_LARGEST_BODY = 256 * 1024
_PAGE = {
    "/": ("index.html", "text/html"),
    "/lab.css": ("lab.css", "text/css"),
    "/lab.js": ("lab.js", "text/javascript"),
}
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}

_log = logging.getLogger("gaai.lab.Server")


def application(chatbot: Lab) -> Starlette:
    """The API's three routes, and the page."""

    async def chat(request: Request, trace: Trace) -> StatusAndBody:
        # Another site's page can post a form here, but not JSON.
        if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
            return contract.problem(415, "Send the header Content-Type: application/json.", trace)
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_BODY:
                return contract.problem(413, f"The body is larger than {_LARGEST_BODY} bytes.", trace)
        return await run_in_threadpool(contract.chat, chatbot, _message(body), trace)

    async def status(request: Request, trace: Trace) -> StatusAndBody:
        return contract.status(chatbot)

    async def about(request: Request, trace: Trace) -> StatusAndBody:
        description = "The gaai course's own chatbot. It is not Guitar Alchemist."
        return 200, {"service": contract.SERVICE, "version": contract.VERSION, "description": description}

    async def page(request: Request, trace: Trace) -> Response:
        name, kind = _PAGE[request.scope["path"]]
        content = (Path(__file__).with_name("page") / name).read_bytes()
        return Response(content, headers=_PAGE_HEADERS, media_type=kind)

    async def lost(request: Request, trace: Trace) -> StatusAndBody:
        known = request.url.path in (*_PAGE, "/api", "/api/chatbot/status", "/api/chatbot/chat")
        sentence = "The routes are POST /api/chatbot/chat, GET /api/chatbot/status, GET /api and GET /."
        return contract.problem(405 if known else 404, sentence, trace)

    return Starlette(
        routes=[
            Route("/api/chatbot/chat", _traced(chat), methods=["POST"]),
            Route("/api/chatbot/status", _traced(status)),
            Route("/api", _traced(about)),
            *(Route(path, _traced(page)) for path in _PAGE),
            Route("/{path:path}", _traced(lost), methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
        ]
    )


def _message(body: bytes) -> object:
    try:
        match json.loads(body):
            case {"message": message} | {"Message": message}:
                return message
    except (ValueError, RecursionError):
        pass
    return None


def _traced(
    handle: Callable[[Request, Trace], Awaitable[StatusAndBody | Response]],
) -> Callable[[Request], Awaitable[Response]]:
    """Give the request's log entries its trace id, and end them with `Request finished`."""

    async def endpoint(request: Request) -> Response:
        trace = Trace(request.headers.get("traceparent", ""))
        scope = log.trace_id.set(trace.id)
        try:
            reply = await handle(request, trace)
        except ClientDisconnect:
            reply = contract.problem(400, "The request was cut short.", trace)
        except Exception:
            _log.exception("The lab has a bug.")
            reply = contract.problem(500, "The lab has a bug; its log has the details.", trace)
        response = reply if isinstance(reply, Response) else _json(*reply)
        _log.info("Request finished %s %s - %d", request.method, request.scope["path"], response.status_code)
        log.trace_id.reset(scope)
        return response

    return endpoint


def _json(status: int, body: object) -> Response:
    kind = "application/json" if status == 200 else "application/problem+json"
    return Response(json.dumps(body), status, media_type=f"{kind}; charset=utf-8")


def address(port: int | None, urls: str | None) -> tuple[str, int]:
    """Where to listen: the port given, else the first address of ASPNETCORE_URLS, else the default."""
    if port is not None or not urls:
        return "127.0.0.1", DEFAULT_PORT if port is None else port
    try:
        url = urlsplit(urls.split(";")[0].strip())
        if url.scheme == "http" and url.hostname in _LOOPBACK and url.port is not None:
            return _LOOPBACK[url.hostname], url.port
    except ValueError:
        pass
    raise Mistake(
        f"ASPNETCORE_URLS is {urls!r}, but the lab serves only plain HTTP on loopback",
        mend=f"set it to http://127.0.0.1:{DEFAULT_PORT}, or pass --port",
    )


def serve(chatbot: Lab, host: str, port: int) -> None:
    """Listen, warm up in the background, and serve until interrupted. Port 0 takes a free one."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise CannotRun(
            f"the lab can't listen on port {port}: {reason}", mend="pass another --port"
        ) from None
    with listener:
        # Connections inherit this; without it, each reply on a kept connection waits for a delayed ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        log.log_to_console()
        shown = f"[{host}]" if ":" in host else host
        _log.info("Now listening on: http://%s:%d", shown, listener.getsockname()[1])
        threading.Thread(target=chatbot.warm_up, daemon=True).start()
        config = uvicorn.Config(
            application(chatbot),
            log_config=None,
            lifespan="off",
            ws="none",
            headers=[("Server", contract.SERVICE)],
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([listener])
