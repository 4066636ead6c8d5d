"""What a lesson's runner imports. It needs the standard library alone, since every lesson pays for it."""

from gaai.errors import CannotRun, Unavailable
from gaai.runtime import pinned
from gaai.runtime.commands import command
from gaai.runtime.outputs.display import display
from gaai.runtime.outputs.plots import picture
from gaai.runtime.outputs.views import diagram, table, view
from gaai.runtime.services import service
from gaai.runtime.session import replayed, setting, shared, step

__all__ = [
    "CannotRun",
    "Unavailable",
    "command",
    "diagram",
    "display",
    "picture",
    "pinned",
    "replayed",
    "service",
    "setting",
    "shared",
    "step",
    "table",
    "view",
]
