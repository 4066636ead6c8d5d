"""What was read inside GA's process, and can't be had over HTTP."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass

from gaai.errors import CannotRun
from gaai.ga.probe import stored

NAME = "in-process"


@dataclass(frozen=True)
class Intent:
    """A registered intent. The router never sees one without examples."""

    id: str
    examples: int


@dataclass(frozen=True)
class InProcess:
    """The registered intents, and what the skills' `CanHandle` said of some messages."""

    intents: tuple[Intent, ...]
    accepted: Mapping[str, tuple[str, ...]]

    def can_handle(self, message: str) -> tuple[str, ...]:
        """The skills that accept the message, in the order of their registration."""
        if message not in self.accepted:
            nearest = difflib.get_close_matches(message, self.accepted, 1, 0)
            raise CannotRun(
                f"{message!r} was never recorded" + "".join(f"; the nearest is {near!r}" for near in nearest),
                file=stored.file_of(NAME),
                mend="ask what this historical recording holds",
            )
        return self.accepted[message]


def in_process() -> InProcess:
    """Read the historical recording of what GA's process held. Call it in each step that uses it.

    in_process().can_handle("Show me Cmaj7 voicings")
    """
    file = stored.file_of(NAME)
    document = stored.load(stored.require(file), _FactsFile)
    stored.declare(file, document.provenance)
    return InProcess(document.intents, document.can_handle)


class _FactsFile(stored.Document):
    intents: tuple[Intent, ...]
    can_handle: dict[str, tuple[str, ...]]
