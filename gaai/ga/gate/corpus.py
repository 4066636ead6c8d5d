"""A corpus of prompts."""

from dataclasses import dataclass

from gaai.errors import GaaiError, Mistake
from gaai.ga.gate.entry import CorpusEntry

PATH = "Tests/Apps/GaChatbot.Api.Tests/Corpus/prompts.yaml"


@dataclass(frozen=True)
class Corpus:
    """A file's entries, skipped ones included, and what is doubtful in it without being wrong."""

    name: str
    entries: tuple[CorpusEntry, ...]
    warnings: tuple[GaaiError, ...] = ()
    format: str = "ga"
    # Sources of tests that only promptfoo can read, such as a script.
    unread: tuple[str, ...] = ()

    def entry(self, number: int) -> CorpusEntry:
        """The entry with this number, counted from 1."""
        if not 1 <= number <= len(self.entries):
            raise Mistake(f"there is no prompt #{number}", file=self.name)
        return self.entries[number - 1]


def load_corpus(text: str, name: str = "prompts.yaml") -> Corpus:
    """Read a corpus in GA's format, and raise all of its mistakes together.

    An unquoted `no`, `010` or `1.10` in a list is that very string, as it is for GA.
    """
    # The reader needs YAML and pydantic, which a browser lacks.
    from gaai.ga.gate.ga_format import corpus_of, parse_strings

    return corpus_of(parse_strings(text, name), name)
