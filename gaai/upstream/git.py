"""Calling git on one repository."""

import os
import subprocess
from pathlib import Path

from gaai.errors import CannotRun

_TIME_LIMIT = 900
# Git hooks export these, and they would turn every call on the course's own repository.
_REPOSITORY_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run git in a folder and return what it prints."""
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    environment["GIT_TERMINAL_PROMPT"] = "0"
    line = ["git", "-C", str(folder), "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=30", *arguments]
    try:
        done = subprocess.run(line, input=stdin, capture_output=True, env=environment, timeout=_TIME_LIMIT)
    except FileNotFoundError:
        raise CannotRun("git is not installed", mend="install git") from None
    except subprocess.TimeoutExpired:
        raise CannotRun(f"git {arguments[0]} gave no answer in {_TIME_LIMIT} s", mend="try again") from None
    if done.returncode:
        raise CannotRun(f"git {arguments[0]} failed", detail=done.stderr.decode(errors="replace"))
    return done.stdout


def resolve(folder: Path, revision: str) -> str | None:
    """The commit that a revision names in this very folder's repository, if any."""
    if not (folder / ".git").exists():
        return None
    try:
        return git(folder, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()
    except CannotRun:
        return None


def tree(folder: Path, commit: str) -> dict[str, str]:
    """The blob id of each file in a commit. A blobless clone answers this without the network."""
    files = {}
    for entry in git(folder, "ls-tree", "-r", "-z", commit).decode(errors="replace").split("\0")[:-1]:
        head, path = entry.split("\t", 1)
        _, kind, blob = head.split()
        if kind == "blob":
            files[path] = blob
    return files
