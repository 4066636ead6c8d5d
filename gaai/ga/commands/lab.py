"""gaai lab, gaai ask."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from gaai.errors import CannotRun, Mistake

if TYPE_CHECKING:
    from gaai.ga.lab.chatbot import Lab
    from gaai.ga.reply import Reply

OllamaUrl = Annotated[
    str | None,
    typer.Option(
        "--ollama",
        envvar="Ollama__BaseUrl",
        metavar="URL",
        help="A model server with Ollama's API. Default: none.",
    ),
]
EmbeddingModel = Annotated[str, typer.Option(metavar="NAME", help="The model that the router embeds with.")]
ChatModel = Annotated[str, typer.Option(metavar="NAME", help="The model for what no skill can compute.")]
MinConfidence = Annotated[
    float,
    typer.Option(
        envvar="Chatbot__FallbackMinConfidence",
        min=0,
        max=1,
        help="An ungrounded answer under this goes to the chat model; 0 keeps the skills' refusals.",
    ),
]


def lab(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="0 takes a free one. Default: that of ASPNETCORE_URLS, or 8765."),
    ] = None,
    ollama: OllamaUrl = None,
    embedding_model: EmbeddingModel = "bge-large",
    chat_model: ChatModel = "llama3.2:3b",
    min_confidence: MinConfidence = 0.25,
) -> None:
    """Serve the lab chatbot on 127.0.0.1, with a page to ask in."""
    import os

    from gaai.ga.lab.server import address, serve

    host, port = address(port, os.environ.get("ASPNETCORE_URLS"))
    serve(_chatbot(ollama, embedding_model, chat_model, min_confidence), host, port)


def ask(
    question: Annotated[
        list[str], typer.Argument(metavar="QUESTION", help="Best in quotes, for the sake of # and ?.")
    ],
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Ask this running host instead.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply's body as JSON.")] = False,
    ollama: OllamaUrl = None,
    embedding_model: EmbeddingModel = "bge-large",
    chat_model: ChatModel = "llama3.2:3b",
    min_confidence: MinConfidence = 0.25,
) -> None:
    """Ask the lab chatbot, which needs no server, and show the answer, the route and the trace."""
    import logging

    from gaai.ga.lab import ask as ask_lab
    from gaai.ga.lab import terminal

    message = " ".join(question)
    if url is not None:
        reply = _fetch(url, message)
    else:
        logging.getLogger("gaai.lab").addHandler(logging.NullHandler())  # the trace tells of failures
        chatbot = _chatbot(ollama, embedding_model, chat_model, min_confidence)
        chatbot.warm_up()
        reply = ask_lab(message, chatbot)
    print(json.dumps(reply.body, indent=2) if as_json else terminal.render(reply))
    if reply.status != 200:
        raise typer.Exit(_exit_code(reply.status))


def _fetch(url: str, message: str) -> "Reply":
    from gaai.ga.probe import connect
    from gaai.ga.probe.exchange import HostFailed

    try:
        with connect(url, reply_seconds=200) as host:
            return host.ask(message)
    except HostFailed as error:
        error.exit_code = _exit_code(error.status)
        raise


def _exit_code(status: int) -> int:
    return Mistake.exit_code if 400 <= status < 500 else CannotRun.exit_code


def _chatbot(url: str | None, embedding: str, chat: str, min_confidence: float) -> "Lab":
    from gaai.ga.lab.chatbot import Lab
    from gaai.ga.lab.ollama import Models, Ollama

    return Lab(Ollama(Models(url, embedding, chat)) if url else None, min_confidence=min_confidence)
