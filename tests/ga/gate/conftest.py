import json
import sys
import threading
from contextlib import ExitStack
from http.server import HTTPServer
from textwrap import dedent
from typing import NamedTuple

import pytest

from gaai.cli import main
from tests.ga.gate.model_server import KEY, Completions


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def report(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write files into an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return name

    return write


@pytest.fixture
def audit(monkeypatch, capsys):
    """Run `gaai audit` as the command line does."""

    def audit(*arguments):
        monkeypatch.setattr(sys, "argv", ["gaai", "audit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code, *capsys.readouterr())

    return audit


@pytest.fixture
def serve():
    """Serve a handler on loopback until the test ends."""

    def serve(handler, **attributes):
        server = stack.enter_context(HTTPServer(("127.0.0.1", 0), handler))
        vars(server).update(attributes, url=f"http://127.0.0.1:{server.server_port}")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        stack.callback(thread.join)
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield serve


@pytest.fixture
def server(serve, monkeypatch):
    """A model's server, and its key in the environment."""
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    return serve(Completions, asked=[], script=[], authorization=f"Bearer {KEY}", model="small")
