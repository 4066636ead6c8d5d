"""Starting any HTTP program, recording it, and replaying it."""

from gaai.errors import CannotRun


class ServiceFailed(CannotRun):
    """The program misbehaved, and is asked nothing more."""

    status = 0  # of the reply that was refused, if one came
