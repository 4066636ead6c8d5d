"""The line of a page that cog or Jinja is running."""

import inspect
import re
from contextvars import ContextVar

# That of a call which runs without having been compiled, and so has no frame of its own.
calling_line: ContextVar[int | None] = ContextVar("calling_line", default=None)


def cog_line(filename: str, line: int) -> int | None:
    """The page's line for a line of a cog block's code, which starts with one line of cog's own."""
    found = re.fullmatch(r"<cog (single|block):(\d+)>", filename)
    return int(found[2]) + (line - 1 if found[1] == "block" else 0) if found else None


def running_line() -> int | None:
    """None if neither of them has called."""
    if line := calling_line.get():
        return line
    frame = inspect.currentframe()
    while frame:
        template = frame.f_globals.get("__jinja_template__")
        if template is not None and template.name is None:
            return int(template.get_corresponding_lineno(frame.f_lineno))
        if line := cog_line(frame.f_code.co_filename, frame.f_lineno):
            return line
        frame = frame.f_back
    return None
