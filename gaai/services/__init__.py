"""Starting any HTTP program, recording it, and replaying it. Lessons import this file alone."""

from gaai.errors import CannotRun

# A lesson asks for this path to have a service started, or its recording read.
OPEN = "/.gaai/open"


def variable_of(service: str) -> str:
    """The variable in which a lesson has a service's address."""
    return f"{service.upper().replace('-', '_')}_URL"


class ServiceFailed(CannotRun):
    """The program misbehaved, and is asked nothing more."""

    status = 0  # of the reply that was refused, if one came
