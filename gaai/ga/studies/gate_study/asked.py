"""Each prompt of a corpus put to GA, with what came back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from gaai.ga.gate import CorpusEntry, Gate, Verdict
from gaai.ga.probe import Reply, chatbot
from gaai.ga.studies.steering import ask_intent


@dataclass(frozen=True)
class Asked:
    """An entry and GA's reply to its prompt."""

    entry: CorpusEntry
    reply: Reply

    @property
    def answered(self) -> bool:
        """Whether the reply is an answer, and not an HTTP error."""
        return self.reply.status == 200

    @property
    def answer(self) -> str:
        """The reply's text."""
        return self.reply.answer

    @property
    def title(self) -> str:
        """As in "#28 What is dorian"."""
        return f"#{self.entry.number} {self.entry.prompt}"

    def read(self, gate: Gate) -> Verdict:
        """The verdict of the text checks alone."""
        return gate.read(self.entry, self.answer)

    def judge(self, gate: Gate) -> Verdict:
        """The verdict of the whole gate."""
        return gate.judge(self.entry, self.reply)


class AskedCorpus:
    """The replies to a corpus. A prompt that names its intent is steered there; the rest go unaided."""

    def __init__(self, entries: Sequence[CorpusEntry]) -> None:
        plain = chatbot("no-model")
        self.entries = entries
        self._asked = {
            entry.number: steered_to(entry, entry.routes_to)
            if entry.routes_to
            else Asked(entry, plain.ask(entry.prompt))
            for entry in entries
            if not entry.skip
        }

    def __getitem__(self, number: int) -> Asked:
        return self._asked[number]

    def __iter__(self) -> Iterator[Asked]:
        return iter(self._asked.values())

    @property
    def answered(self) -> list[Asked]:
        """The prompts that got an answer, right or wrong."""
        return [asked for asked in self if asked.answered]

    def passing(self, gate: Gate) -> list[Asked]:
        """The prompts whose answer passes the text checks."""
        return [asked for asked in self.answered if asked.read(gate).passed]

    @property
    def pool(self) -> list[Asked]:
        """The distinct answers, failing ones too, each with the first prompt that got it."""
        first: dict[str, Asked] = {}
        for asked in self.answered:
            first.setdefault(asked.answer, asked)
        return list(first.values())


def steered_to(entry: CorpusEntry, intent: str, scenario: str = "steered") -> Asked:
    """Ask one prompt of one intent."""
    return Asked(entry, ask_intent(entry.prompt, intent, scenario))


def every_intent(entries: Iterable[CorpusEntry]) -> dict[str, dict[str, Reply]]:
    """By prompt and then by intent, the reply when the router is steered there."""
    host = chatbot("steered")
    intents = host.intents()
    return {entry.prompt: {intent: host.ask(entry.prompt, intent) for intent in intents} for entry in entries}
