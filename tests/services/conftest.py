import socket
import threading
from contextlib import ExitStack
from functools import partial

import pytest
import uvicorn

from gaai.errors import raise_any
from gaai.redaction import Secrets
from gaai.services import store
from gaai.services.exchanges import ServiceRecording
from gaai.services.passing import Passing
from gaai.services.playback import Playback
from gaai.services.real import RealService
from gaai.services.settings import Service
from tests.services import plain_server, shop


@pytest.fixture
def start_shop():
    """Serves a fresh shop in this process, and gives its URL."""
    with ExitStack() as stack:

        def start():
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            config = uvicorn.Config(shop.app(), lifespan="off", log_config=None, ws="none")
            server = uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield start


class Bench:
    """Records and replays a lesson that is a plain function of the service's address."""

    def __init__(self, folder, url):
        self.folder, self.url, self.settings = folder, url, {}
        self.gate, self.code = Secrets({}), ""

    @property
    def service(self):
        return Service(**{"url": self.url} | self.settings)

    @property
    def text(self):
        return (self.folder / "a.json").read_text(encoding="utf-8")

    def record(self, lesson):
        real = RealService("shop", self.service, self.folder, {})
        endpoint = Passing(real, self.gate, self.code)
        seen = self._run(endpoint, lesson)
        self.recording = endpoint.recording()
        (self.folder / "a.json").write_bytes(self.recording.text().encode())
        return seen

    def replay(self, lesson):
        service = self.service.model_copy(update={"url": "$NOT_SET"})
        read = partial(store.load, self.folder / "a.json", ServiceRecording)
        return self._run(
            Playback("shop", service, self.gate, self.code, read, "a.json", "gaai record"), lesson
        )

    def both(self, lesson):
        live = self.record(lesson)
        assert self.replay(lesson) == live
        return live

    def _run(self, endpoint, lesson):
        with endpoint.serving() as address:
            try:
                seen = lesson(address)
                endpoint.settle()
            finally:
                raise_any(filter(None, [endpoint.problem]))
        return seen


@pytest.fixture
def bench_of(tmp_path):
    """Gives a bench whose service is a function of a request, as `plain_server.serving` takes it."""
    with ExitStack() as stack:
        yield lambda answer: Bench(tmp_path, stack.enter_context(plain_server.serving(answer)))


@pytest.fixture
def bench(tmp_path, start_shop):
    return Bench(tmp_path, start_shop())
