"""The .NET console log: its entries, their scopes, exceptions and stack frames."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

LEVELS = {
    "trce": "Trace",
    "dbug": "Debug",
    "info": "Information",
    "warn": "Warning",
    "fail": "Error",
    "crit": "Critical",
}
OWN_NAMESPACES = ("GA.", "GaChatbot.")

_INDENT = " " * 6
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_HEADER = re.compile(rf"({'|'.join(LEVELS)}): (\S+)\[-?\d+\]")
_TRACE_ID = re.compile(r"\bTraceId:([0-9a-f]{32})")
_EXCEPTION = re.compile(r"((?:\w+\.)+[\w+`]*(?:Exception|Error))(?: \([^)]*\))?(?:: (.*))?")
_FRAME = re.compile(r"\s+at ([^(]+)\(.*?\)\S*(?: in (.+):line (\d+))?")
# Whatever comes before GA's own top folders is the place where somebody built it.
_REPOSITORY_PATH = re.compile(r"(?:.*/)?((?:Apps|Common)/(?:GA\.|GaChatbot).*)")


@dataclass(frozen=True)
class Frame:
    """A call in GA's own code. `path` starts at the repository's root; `line` is 0 when unknown."""

    method: str
    path: str
    line: int

    @property
    def name(self) -> str:
        """The class and the method, as in `SemanticRouter.RouteAsync`."""
        parts = re.split(r"\.(?![^<]*>)", self.method)
        generated = next((at for at, part in enumerate(parts) if part.startswith("<")), len(parts) - 1)
        return ".".join(parts[max(generated - 1, 0) :])

    @property
    def file(self) -> str:
        """The file's name without its folder."""
        return self.path.rpartition("/")[2]

    def __str__(self) -> str:
        return f"{self.name}, {self.file}:{self.line}" if self.path else self.name


@dataclass(frozen=True)
class LogEntry:
    """One entry. `exception` is the outermost type, `reason` its message; frames go innermost first."""

    level: str
    category: str
    message: str
    exception: str = ""
    reason: str = ""
    frames: tuple[Frame, ...] = ()

    @property
    def source(self) -> str:
        """The category without its namespace."""
        return self.category.rpartition(".")[2]

    @property
    def exception_name(self) -> str:
        """The exception's type without its namespace."""
        return self.exception.rpartition(".")[2]

    @property
    def is_problem(self) -> bool:
        """Whether this is a warning or worse."""
        return self.level in ("Warning", "Error", "Critical")

    def __str__(self) -> str:
        place = f" at {self.frames[0]}" if self.frames else ""
        cause = f" [{self.exception_name}{place}]" if self.exception else ""
        return f"{self.level} {self.source}: {self.message}{cause}"


@dataclass(frozen=True)
class Traced:
    """An entry, with the trace id of the request that caused it, if its scopes name one."""

    entry: LogEntry
    trace_id: str | None


class LogParser:
    """Takes a log line by line. An entry is whole only once the next one starts."""

    def __init__(self) -> None:
        self._header: re.Match[str] | None = None
        self._lines: list[str] = []

    def feed(self, line: str) -> Traced | None:
        """Take a line, and return the entry that it ends. Lines of no entry are passed over."""
        line = _COLOUR.sub("", line).rstrip("\r\n").removeprefix("\ufeff")
        if header := _HEADER.fullmatch(line):
            ended = self.pending()
            self._header, self._lines = header, []
            return ended
        if line.startswith(_INDENT):
            self._lines.append(line.removeprefix(_INDENT))
        return None

    def pending(self) -> Traced | None:
        """The last entry, as far as it has come."""
        if self._header is None:
            return None
        lines, trace_id = self._lines, None
        if lines and lines[0].startswith("=> "):
            found = _TRACE_ID.search(lines[0])
            lines, trace_id = lines[1:], found[1] if found else None
        return Traced(_entry(LEVELS[self._header[1]], self._header[2], lines), trace_id)


def parse_log(lines: Iterable[str]) -> Iterator[Traced]:
    """Yield the entries of a whole log."""
    parser = LogParser()
    yield from filter(None, map(parser.feed, lines))
    if last := parser.pending():
        yield last


def _entry(level: str, category: str, lines: list[str]) -> LogEntry:
    for at, line in enumerate(lines):
        if thrown := _EXCEPTION.fullmatch(line):
            frames = tuple(filter(None, map(_frame, lines[at + 1 :])))
            return LogEntry(
                level, category, "\n".join(lines[:at]).strip(), thrown[1], thrown[2] or "", frames
            )
    return LogEntry(level, category, "\n".join(lines).strip())


def _frame(line: str) -> Frame | None:
    found = _FRAME.fullmatch(line)
    if not found or not found[1].startswith(OWN_NAMESPACES):
        return None
    path = (found[2] or "").replace("\\", "/")
    inside = _REPOSITORY_PATH.fullmatch(path)
    return Frame(found[1], inside[1] if inside else path.rpartition("/")[2], int(found[3] or 0))
