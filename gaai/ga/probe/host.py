"""A host that gaai starts: sealed, awaited, steered, and with each request's own log."""

import os
import re
import secrets
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from gaai import credentials
from gaai.errors import Mistake
from gaai.ga.log import LogEntry
from gaai.ga.probe import steering
from gaai.ga.probe.candidates import candidates
from gaai.ga.probe.client import Chatbot
from gaai.ga.probe.embedder import SteeringEmbedder
from gaai.ga.probe.environment import EMBEDDINGS, sealed_environment
from gaai.ga.probe.exchange import HostFailed, Request
from gaai.ga.probe.follow import HostProcess
from gaai.ga.probe.normalise import Normaliser, repeatable
from gaai.ga.probe.sentences import SentenceEmbedder, sentence_embedder
from gaai.ga.probe.settings import EMBEDDING_MODEL, PLACE, SentenceModel
from gaai.ga.probe.wire import Wire
from gaai.ga.reply import Reply
from gaai.services import loopback
from gaai.services.settings import Limits

_WARM = f"cache warmed|{steering.WARM_UP_FAILED}"
# With an index the voicing search serves at once. Without one, it fails until its own warm-up ends.
_NO_INDEX = "falling back to CPU voicing search"
_VOICINGS_WARM = "Voicing (search )?warmup (completed|failed|produced no)"
_BUILT_IN = re.compile(r"Content root path: (.+)[/\\]Apps[/\\]GaChatbot")


@dataclass(frozen=True)
class Launch:
    """How to start a host. `passed` holds the caller's variables that it is given."""

    command: str | Sequence[str]
    settings: Mapping[str, str] = field(default_factory=dict)
    passed: Mapping[str, str] = field(default_factory=dict)
    steered: bool = False
    embedding_model: str = EMBEDDING_MODEL
    limits: Limits = field(default_factory=Limits)
    sentence_model: SentenceModel | None = None

    def command_for(self, port: int) -> str | list[str]:
        """The command with its port put in. The host's home is an empty one, so `~` is expanded here."""
        if not isinstance(self.command, str):
            return [str(word).replace("{port}", str(port)) for word in self.command]
        at_home = re.sub(r"(?<![^\s=])~(?=[/\\])", lambda _: f'"{Path.home()}"', self.command)
        return at_home.replace("{port}", str(port))

    def secrets(self) -> set[str]:
        """The credentials that the host could come upon and repeat."""
        line = self.command if isinstance(self.command, str) else " ".join(map(str, self.command))
        return credentials.in_text(line) | credentials.within_reach({**self.passed, **self.settings})


class StartedHost:
    """Starts at once, and is awaited at its first use. It takes one request at a time."""

    def __init__(self, launch: Launch) -> None:
        self._limits = launch.limits
        self._steering = SteeringEmbedder(launch.embedding_model) if launch.steered else None
        self._embedder: SteeringEmbedder | SentenceEmbedder | None = self._steering
        if launch.sentence_model:
            self._embedder = sentence_embedder(launch.embedding_model, launch.sentence_model)
        self._batches: int | None = None
        self._intents: tuple[str, ...] = ()
        with ExitStack() as stack:
            home = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="gaai-host-", ignore_cleanup_errors=True)
            )
            nowhere = loopback.address(stack.enter_context(loopback.refusing_port()))
            settings = {**launch.passed, **launch.settings}
            if self._embedder:
                settings[EMBEDDINGS] = stack.enter_context(loopback.serving(self._embedder.answer))
            self._port = loopback.free_port()
            url = settings["ASPNETCORE_URLS"] = loopback.address(self._port)
            paths = {"caller's home": str(Path.home()), "course": os.getcwd(), "home": home, **launch.passed}
            self.normaliser = Normaliser(paths, launch.secrets())
            self.wire = stack.enter_context(closing(Wire(url, launch.limits, self.normaliser)))
            environment = sealed_environment(settings, home=Path(home), nowhere=nowhere)
            self._process = HostProcess(launch.command_for(self._port), environment, self.normaliser.text)
            stack.callback(self._process.close)
            self._stack = stack.pop_all()

    def close(self) -> None:
        """Stop the host and all that it started, and remove its home."""
        self._stack.close()

    def await_warm_up(self) -> None:
        """Return once the warm-up has ended and the host listens."""
        if self._batches is not None:
            return
        self._await_entry(_WARM, 'the warm-up\'s last log entry, "cache warmed" or "warmup failed"')
        if self._has_logged(_NO_INDEX):
            self._await_entry(_VOICINGS_WARM, 'the log entry "Voicing search warmup completed"')
        self._process.wait(
            lambda: loopback.accepts(self._port),
            f"the host to listen at {self.wire.name}",
            seconds=self._limits.start_seconds,
            mend="let it take its address from ASPNETCORE_URLS, or write {port} in its command",
        )
        self._process.note_descendants()
        for entry in self._process.entries(None):
            if built := _BUILT_IN.match(entry.message):
                self.normaliser = replace(
                    self.normaliser, paths={**self.normaliser.paths, "source": built[1]}
                )
        if self._embedder:
            entries = [self.normaliser.entry(entry) for entry in self._process.entries(None)]
            steering.check_warm_up(entries, self._embedder.batches, self._embedder.model)
        self._batches = self._embedder.batches if self._embedder else 0

    def exchange(self, request: Request) -> Reply:
        """The reply as it came, with the request's warnings and errors."""
        outcome, entries = self._send(request, self._axis(request.intent) if request.intent else None)
        steering.check_choice(request, entries, embedded=bool(self._steering and self._steering.embedded))
        return replace(outcome, entries=repeatable(entries), candidates=candidates(entries))

    def intents(self) -> tuple[str, ...]:
        """Send a message along each axis, and read in the log which intent the router found there."""
        if self._steering is None:
            raise Mistake("this host isn't steered", mend="start it with steered=True")
        self.await_warm_up()
        if not self._intents:
            found: list[str] = []
            for axis in range(self._steering.batches):
                _, entries = self._send(Request.chat(steering.PROBE_MESSAGE), axis)
                found.append(steering.intent_on_axis(axis, entries, found))
            self._intents = tuple(found)
        return self._intents

    def _axis(self, intent: str) -> int:
        if intent not in self.intents():
            raise steering.unknown_intent(intent, self._intents)
        return self._intents.index(intent)

    def _send(self, request: Request, axis: int | None) -> tuple[Reply, list[LogEntry]]:
        self.await_warm_up()
        if self._steering:
            self._steering.aim(axis)
        trace_id = secrets.token_hex(16)
        try:
            outcome = self.wire.send(request, {"traceparent": f"00-{trace_id}-{secrets.token_hex(8)}-01"})
        except HostFailed:
            self._process.check_alive(f"when asked {request}")
            raise
        self._process.wait(
            lambda: any(
                entry.message.startswith("Request finished") for entry in self._process.entries(trace_id)
            ),
            f'the log entry "Request finished" of {request}',
            seconds=self._limits.reply_seconds,
            mend="have the host log to its console, with the traceparent header's trace id in its scopes;"
            " if a script starts it, begin that with #!/bin/bash, since sh may drop a logging setting",
        )
        if self._embedder and self._embedder.batches != self._batches:
            raise steering.lost_batch(f"it sent more with {request}")
        return outcome, [self.normaliser.entry(entry) for entry in self._process.entries(trace_id)]

    def _has_logged(self, pattern: str) -> bool:
        return any(re.search(pattern, entry.message) for entry in self._process.entries(None))

    def _await_entry(self, pattern: str, awaited: str) -> None:
        self._process.wait(
            lambda: self._has_logged(pattern),
            awaited,
            seconds=self._limits.start_seconds,
            mend=f"check the host's command; if it is only slow, raise {PLACE} > limits > start_seconds",
        )


@contextmanager
def launch(
    command: str | Sequence[str], *, settings: Mapping[str, str] | None = None, steered: bool = False
) -> Iterator[Chatbot]:
    """Start a sealed host, await its warm-up, and stop it afterwards. Replies keep their durations and ids.

    with launch([sys.executable, "-m", "gaai", "lab", "--port", "{port}"]) as lab:
        print(lab.ask("What is dorian").log)
    """
    with closing(StartedHost(Launch(command, settings or {}, steered=steered))) as host:
        host.await_warm_up()
        yield Chatbot(host)
