"""One prompt of a corpus, with all that it demands of a reply."""

from dataclasses import dataclass

from gaai.ga.gate.checks import (
    Check,
    Contains,
    ContainsAny,
    Holds,
    MinLength,
    NotBanned,
    NotContains,
    NotDegraded,
    NotEmpty,
)
from gaai.ga.gate.claims import Claim

DEFAULT_MIN_LENGTH = 50


@dataclass(frozen=True, kw_only=True)
class CorpusEntry:
    """A prompt, its checks of the text in their order, and what it asks of the route and the trace."""

    prompt: str
    checks: tuple[Check, ...]
    number: int = 0
    file: str = ""
    line: int = 0
    category: str = ""
    skip: bool = False
    skip_reason: str = ""
    judge: str = ""
    # Other texts under which a file of answers may hold this prompt.
    aliases: tuple[str, ...] = ()
    # The checks that need a model or the user's code; the entry is not auditable if it has no others.
    not_audited: tuple[str, ...] = ()
    auditable: bool = True
    routes_to: str | None = None
    routing_method: str | None = None
    expected_grounding: str | None = None
    must_not_fallback: bool = False
    forbidden_agent_ids: tuple[str, ...] = ()
    min_routing_confidence: float | None = None
    max_elapsed_ms: int | None = None
    retry: int = 0

    @property
    def expected(self) -> tuple[str, ...]:
        """The strings of `contains`, then those of `contains_any`."""
        lists = (check.strings for check in self.checks if isinstance(check, Contains | ContainsAny))
        return tuple(string for strings in lists for string in strings)

    @property
    def claims(self) -> tuple[Claim, ...]:
        """What the checks that parse the answer look for."""
        return tuple(check.claim for check in self.checks if isinstance(check, Holds))


def text_checks(
    *,
    min_length: int = DEFAULT_MIN_LENGTH,
    not_contains: tuple[str, ...] = (),
    contains: tuple[str, ...] = (),
    contains_any: tuple[str, ...] = (),
) -> tuple[Check, ...]:
    """GA's checks of the text, in GA's order.

    mended = dataclasses.replace(entry, checks=text_checks(min_length=80, contains=("Altered",)))
    """
    checks = [NotEmpty(), NotDegraded(), MinLength(min_length), NotBanned()]
    if not_contains:
        checks.append(NotContains(not_contains))
    if contains:
        checks.append(Contains(contains))
    if contains_any:
        checks.append(ContainsAny(contains_any))
    return tuple(checks)
