"""What a lesson's runner imports. It needs the standard library alone, since every lesson pays for it."""

from gaai.errors import CannotRun, Unavailable
from gaai.steps import pinned
from gaai.steps.commands import command
from gaai.steps.session import replayed, setting, shared, step
from gaai.steps.views import diagram, picture, table, view

__all__ = [
    "CannotRun",
    "Unavailable",
    "command",
    "diagram",
    "picture",
    "pinned",
    "replayed",
    "setting",
    "shared",
    "step",
    "table",
    "view",
]
