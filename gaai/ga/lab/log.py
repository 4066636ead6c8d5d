"""Python's logging in the format of .NET's console, so that what reads GA's log reads the lab's."""

import logging
import sys
import traceback
from contextvars import ContextVar

from gaai.errors import printable

# The id of the request being served. The warm-up has none, so its entries can't be taken for a request's.
trace_id: ContextVar[str | None] = ContextVar("trace_id", default=None)

_LEVELS = {logging.INFO: "info", logging.WARNING: "warn", logging.ERROR: "fail", logging.CRITICAL: "crit"}


class ConsoleFormat(logging.Formatter):
    """A header, then indented lines: the scope, the message, and any exception."""

    def format(self, record: logging.LogRecord) -> str:
        lines = [f"=> TraceId:{trace_id.get()}"] if trace_id.get() else []
        lines.append(" ".join(record.getMessage().split()))
        if record.exc_info:
            lines += "".join(traceback.format_exception(*record.exc_info)).splitlines()
        header = f"{_LEVELS.get(record.levelno, 'dbug')}: {record.name}[0]"
        return printable("\n      ".join([header, *lines]))


def log_to_console() -> None:
    """Send the lab's entries, and uvicorn's warnings, to standard output."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(ConsoleFormat())
    for name, level in (("gaai.lab", logging.INFO), ("uvicorn", logging.WARNING)):
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).setLevel(level)
