"""GA's trace signatures: the steps, and their agents, that a prompt's reply must go through."""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gaai.errors import Mistake
from gaai.files import read_text
from gaai.ga.gate import dotnet
from gaai.ga.reply import TraceStep

FOLDER = "state/quality/chatbot-qa/golden-traces"
SCHEMA_VERSION = 1

# GA's reader allows comments and trailing commas. A string is matched first, to be left as it is.
_STRING = r'("(?:[^"\\]|\\.)*+")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])")


@dataclass(frozen=True)
class Signature:
    """Each step's name, and its agent where that matters."""

    steps: tuple[tuple[str, str | None], ...]

    @property
    def agent(self) -> str | None:
        """The first agent named: the one that should answer."""
        return next((agent for _, agent in self.steps if agent is not None), None)

    def mismatch(self, trace: Sequence[TraceStep]) -> str | None:
        """Say where a trace first departs from the signature. It may go on beyond it."""
        for position, (name, agent) in enumerate(self.steps):
            if position >= len(trace):
                return f"the trace ends before {name}"
            step = trace[position]
            if not dotnet.same(step.name, name):
                return f"step {position + 1} is {step.name}, not {name}"
            if agent is not None and not dotnet.same(step.agent, agent):
                return f"{name} names {step.agent or 'no agent'}, not {agent}"
        return None


Signatures = Callable[[str], Signature | None]
"""Given a prompt, its signature, if it has one."""


def no_signatures(prompt: str) -> None:
    """The look-up of a corpus without signatures."""


def slug(prompt: str) -> str:
    """Name a prompt's folder.

    >>> slug("What is C7b9?")
    'what-is-c7b9'
    """
    # .NET leaves the dotted capital I alone, where Python makes an i of it.
    return re.sub("[^a-z0-9]+", "-", prompt.replace("İ", "-").lower()).strip("-")[:64].rstrip("-")


def signature_path(prompt: str, folder: str = FOLDER) -> str:
    """Where GA's repository keeps this prompt's signature, if it has one."""
    return f"{folder}/{slug(prompt)}/_signature.json"


def parse_signature(text: str, name: str = "_signature.json") -> Signature:
    """Read the text of a signature file."""
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    mend = "take the file again from GA's repository"
    try:
        data = json.loads(text)
        if data.get("schemaVersion", SCHEMA_VERSION) > SCHEMA_VERSION:
            raise Mistake("this signature is of a newer version", file=name, mend="upgrade gaai")
        steps = tuple((step["name"], step.get("agentId")) for step in data["steps"])
        if not all(isinstance(step, str) and isinstance(agent, str | None) for step, agent in steps):
            raise TypeError
    except json.JSONDecodeError as error:
        raise Mistake(f"this is not JSON: {error.msg}", file=name, line=error.lineno, mend=mend) from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise Mistake("a signature needs steps, each with a name", file=name, mend=mend) from None
    return Signature(steps)


def repository_signatures(
    exists: Callable[[str], bool], read: Callable[[str], str], folder: str = FOLDER
) -> Signatures:
    """Look signatures up by their paths in GA's repository.

    Gate(signatures=repository_signatures(pinned.exists, pinned.read))
    """

    def look_up(prompt: str) -> Signature | None:
        path = signature_path(prompt, folder)
        return parse_signature(read(path), path) if exists(path) else None

    return look_up


def folder_signatures(folder: Path) -> Signatures:
    """Look signatures up in a folder that holds SLUG/_signature.json for some prompts."""
    return repository_signatures(os.path.isfile, lambda path: read_text(Path(path)), folder.as_posix())


def folder_near(corpus: Path) -> Path | None:
    """Find the signatures of the repository that a corpus lies in."""
    for parent in corpus.resolve().parents:
        if (parent / FOLDER).is_dir():
            return parent / FOLDER
        if (parent / ".git").exists():
            break
    return None
