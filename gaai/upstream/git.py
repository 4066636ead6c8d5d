"""Calling git on one repository."""

import errno
import io
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from gaai.errors import CannotRun

PLAIN, EXECUTABLE, LINK, SUBMODULE, FOLDER = "100644", "100755", "120000", "160000", "40000"
NO_BLOBS = FOLDER, SUBMODULE
_TIME_LIMIT = 900
_unattended_limit: ContextVar[float | None] = ContextVar("unattended_limit", default=None)
# Git hooks export these, and they would turn every call on the course's own repository.
_REPOSITORY_VARIABLES = re.compile("GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|CONFIG)")


class TreeEntry(NamedTuple):
    """What a commit has at a path."""

    mode: str
    id: str


def git(folder: Path, *arguments: str, stdin: bytes = b"", search_above: bool = False) -> bytes:
    """Run git in a folder, with the user's credentials, and return what it prints.

    The folder must be a repository's root, unless git may `search_above` it.
    """
    environment = {
        name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(name)
    }
    environment["GIT_TERMINAL_PROMPT"] = "0"
    environment["LANGUAGE"] = "en"  # some failures are told apart by their words
    if not search_above:  # git would pass over a half-made repository, and find the course's
        environment["GIT_CEILING_DIRECTORIES"] = str(folder.resolve().parent)
    line = ["git", "-C", str(folder), "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=30", *arguments]
    try:
        done = _run(line, stdin, environment)
    except FileNotFoundError:
        raise CannotRun("git is not installed", mend="install git") from None
    except subprocess.TimeoutExpired as error:
        raise CannotRun(f"git got no answer in {error.timeout:g} s", mend="try again") from None
    if done.returncode:
        detail = without_user(done.stderr.decode(errors="replace"))
        if re.search("No space left|quota exceeded|Out of diskspace", detail):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
        raise CannotRun(f"git {arguments[0]} failed", detail=detail)
    return done.stdout


def ask(folder: Path, *arguments: str, search_above: bool = False) -> str:
    """The same, as text."""
    return git(folder, *arguments, search_above=search_above).decode(errors="surrogateescape")


@contextmanager
def unattended(seconds: float) -> Iterator[None]:
    """Give each call this long, and no terminal on which SSH could ask a question."""
    before = _unattended_limit.set(seconds)
    try:
        yield
    finally:
        _unattended_limit.reset(before)


def _run(line: list[str], stdin: bytes, environment: dict[str, str]) -> subprocess.CompletedProcess[bytes]:
    if (limit := _unattended_limit.get()) is None:
        return subprocess.run(line, input=stdin, capture_output=True, env=environment, timeout=_TIME_LIMIT)
    pipe = subprocess.PIPE
    with subprocess.Popen(
        line, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
    ) as process:
        try:
            out, error = process.communicate(stdin, limit)
        except BaseException:
            # It is git's helper that waits for the network, and it would outlive git.
            if sys.platform == "win32":
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
            else:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(line, process.returncode, out, error)


def is_full_id(revision: str) -> bool:
    """Whether this is a commit's whole id, and no tag, branch or short id."""
    return re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", revision) is not None


def hash_of(id: str) -> str:
    """The algorithm that gave an object's id, and so gives all those of its repository."""
    return "sha256" if len(id) == 64 else "sha1"


def without_user(text: str) -> str:
    """A text whose addresses have lost their users and passwords."""
    return re.sub(r"//[^/\s]+@", "//", text)


def resolve(folder: Path, revision: str) -> str | None:
    """The commit that a revision names in this very folder's repository, if any."""
    if not (folder / ".git").exists():
        return None
    try:
        return ask(folder, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").strip()
    except CannotRun:
        return None


def entries(folder: Path, commit: str) -> dict[str, TreeEntry]:
    """All that a commit has, by path. A blobless clone answers this without the network."""
    found = {}
    for entry in ask(folder, "ls-tree", "-rtz", commit).split("\0")[:-1]:
        head, path = entry.split("\t", 1)
        mode, _, name = head.split()
        found[path] = TreeEntry(mode.lstrip("0"), name)
    return found


def tree(folder: Path, commit: str) -> dict[str, str]:
    """The blob id of each file in a commit."""
    return {path: id for path, (mode, id) in entries(folder, commit).items() if mode not in NO_BLOBS}


def blobs(folder: Path, ids: Sequence[str]) -> list[bytes]:
    """The content of each of these blobs."""
    stream = io.BytesIO(git(folder, "cat-file", "--batch", stdin="\n".join(ids).encode()))
    contents = []
    for each in ids:
        if not (size := stream.readline().split()[-1]).isdigit():
            raise CannotRun(f"{folder} lacks the object {each}", mend="delete that checkout, and try again")
        contents.append(stream.read(int(size) + 1)[:-1])
    return contents
