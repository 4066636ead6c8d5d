"""What can go wrong, and the exit code of each.

GaaiError
├── Drift              1  an output differs from expected/, or a threshold is missed
├── Mistake            2  in the call, or in a file that the user wrote
├── CannotRun          3  a lesson crashed, or lacks its host or recording
│   └── Unavailable    3  one step lacks an input; the other steps go on
└── Problems              several of these, reported together
"""

import difflib
import errno
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_hide_secrets: Callable[[str], str] = str


def hide_in_messages(hide: Callable[[str], str]) -> None:
    """From now on, pass all that this process tells its user through this function."""
    global _hide_secrets
    _hide_secrets = hide


def without_secrets(text: str) -> str:
    """A message or a report as it may be shown."""
    return _hide_secrets(text)


def printable(text: str) -> str:
    """Hide secrets, and spell out the characters that a terminal would obey instead of showing."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), without_secrets(text))


class GaaiError(Exception):
    """A problem, with its place and what mends it."""

    exit_code = 2
    step: str | None = None  # the step beside which a preview shows it
    pictures: Sequence[tuple[str, str]] = ()  # each a caption and a data URL

    def __init__(
        self,
        message: str,
        *,
        file: str | os.PathLike[str] | None = None,
        line: int | None = None,
        mend: str = "",
        detail: str = "",
    ) -> None:
        super().__init__(message)
        self.message = message
        self.file = None if file is None else os.fspath(file)
        self.line = line
        self.mend = mend
        self.detail = detail

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line) if part)

    @property
    def headline(self) -> str:
        """The place and the message."""
        return f"{self.place}: {self.message}" if self.place else self.message

    def at(self, file: str, line: int | None) -> Self:
        """Give the problem this place, unless it knows its own."""
        if self.file is None:
            self.file, self.line = file, line
        return self

    def plain(self) -> "GaaiError":
        """A copy of one of the classes here, which any other process can unpickle."""
        kind = next(
            each for each in (Unavailable, CannotRun, Drift, Mistake, GaaiError) if isinstance(self, each)
        )
        return kind(self.message, file=self.file, line=self.line, mend=self.mend, detail=self.detail)

    def __str__(self) -> str:
        # The bar keeps a CI runner from reading a quoted line as one of its own commands.
        first, *rest = self.headline.split("\n")
        rest += self.detail.rstrip("\n").split("\n") if self.detail else []
        lines = [first, *(f"  | {line}" for line in rest)]
        if self.mend:
            lines.append(f"  To mend: {self.mend}")
        return printable("\n".join(lines))


class Drift(GaaiError):
    """A result differs from the accepted one, or misses a threshold."""

    exit_code = 1


class Mistake(GaaiError):
    """The call, or a file that the user wrote, is wrong."""


class CannotRun(GaaiError):
    """A lesson crashed, timed out, or lacks its host or recording."""

    exit_code = 3


class Unavailable(CannotRun):
    """Raised in a step that lacks an input: it is skipped, and its page shows the accepted output.

    if not shutil.which("cargo"):
        raise Unavailable("cargo is not installed", mend="install Rust")
    """


class Problems(GaaiError):
    """All the problems of one run; the gravest gives the exit code."""

    def __init__(self, problems: Iterable[GaaiError]) -> None:
        self.problems = [each for problem in problems for each in flatten(problem)]
        self.exit_code = max(problem.exit_code for problem in self.problems)
        super().__init__("\n".join(problem.headline for problem in self.problems))

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.problems))


def flatten(error: GaaiError) -> list[GaaiError]:
    """The single problems that an error stands for."""
    return error.problems if isinstance(error, Problems) else [error]


def raise_any(problems: Iterable[GaaiError]) -> None:
    """Raise the problems together, if there are any."""
    if found := list(problems):
        raise Problems(found)


def with_places(problems: Iterable[GaaiError]) -> list[GaaiError]:
    """One problem for each message, at its first place, with the other places below it."""
    alike: dict[str, dict[str, GaaiError]] = {}
    for problem in problems:
        alike.setdefault(problem.message, {}).setdefault(problem.place, problem)
    found = []
    for places in alike.values():
        first, *others = places
        found.append(problem := places[first].plain())
        if others:
            problem.detail = textwrap.fill(f"also at {', '.join(others)}", 100, break_on_hyphens=False)
    return found


@contextmanager
def gathering(problems: list[GaaiError], file: str = "", line: int | None = None) -> Iterator[None]:
    """Add what the block raises to the problems, and go on. Those that have no place get this one."""
    try:
        yield
    except GaaiError as error:
        problems += [each.at(file, line) if file else each for each in flatten(error)]


def out_of_space(error: BaseException) -> CannotRun | None:
    """The problem to report if the system refused a write for want of room."""
    if isinstance(error, OSError) and errno.errorcode.get(error.errno or 0) in ("ENOSPC", "EDQUOT", "EFBIG"):
        mend = "free some space there, and in the temporary folder; the course is not at fault"
        return CannotRun(f"a file could not be written: {error.strerror}", file=error.filename, mend=mend)
    return None


def choose_from(name: str, known: Iterable[str]) -> str:
    """The mend for a misspelled name: the nearest known one, or else the list."""
    names = list(known)
    if near := difflib.get_close_matches(name, names, 1):
        return f"did you mean {near[0]}?"
    return "use one of " + ", ".join(names[:20]) if names else "define it first"
