"""Reading in the log where the router sent a message."""

import re
from collections.abc import Iterable

from gaai.errors import CannotRun
from gaai.probe.exchange import Request
from gaai.probe.log import Entry

# No guard answers this, so it always reaches the router.
PROBE_MESSAGE = "hello there"

# The message comes first in the entry and may itself hold " top=", hence the last match.
_CHOICE = re.compile(r".*\bquery=.* top=([\w.-]+)=", re.DOTALL)


def chosen_intent(entries: Iterable[Entry]) -> str | None:
    """The intent that the router ranked first, or None if it ranked none."""
    return next((found[1] for entry in entries if (found := _CHOICE.match(entry.message))), None)


def check_choice(request: Request, entries: Iterable[Entry]) -> None:
    """Fail if the router chose another intent. What the host did before or after choosing is its outcome."""
    chosen = chosen_intent(entries)
    if request.intent and chosen not in (None, request.intent):
        raise CannotRun(
            f"steering failed for {request}: the router chose {chosen}",
            mend="check that the host's router still picks the nearest embedding",
        )
