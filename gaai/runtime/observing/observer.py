"""Watching what a lesson's process touches, so that the cache needs no list from the author."""

import functools
import glob
import os
import re
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import urlsplit

from gaai.errors import Mistake
from gaai.runtime.events import Observed
from gaai.runtime.job import Job
from gaai.runtime.libraries import GENERATOR, INSTALLED, STANDARD, compile_from_source, is_library
from gaai.runtime.observing.command_lines import named_inputs
from gaai.runtime.observing.fingerprints import Input, Kind, fingerprint, last_change
from gaai.runtime.overlay import uncovered
from gaai.services import variable_of

_MACHINE_STATE = ("/proc/", "/sys/")  # libraries read these on import, and they always change
_PASS_COMMANDS_ON = (subprocess.__file__, *GENERATOR)
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_ESCAPES = {
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.spawn",
    "os.startfile",
    "_winapi.CreateProcess",
}
HARMLESS_PACKAGES = re.compile(
    r"(numpy|pandas|matplotlib|contourpy|kiwisolver|fontTools|PIL|yaml|markupsafe|pydantic_core|regex|psutil"
    r"|charset_normalizer|brotli|_brotli|zstandard|rpds)\b"
)
# Which of an event's arguments are the paths that it changes.
_CHANGES = {
    **dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "shutil.rmtree"), slice(1)),
    **dict.fromkeys(("os.chmod", "os.truncate", "os.utime"), slice(1)),
    **dict.fromkeys(("os.symlink", "os.link"), slice(1, 2)),
    "os.rename": slice(2),
}


class Observer:
    """Gathers each input with the fingerprint that the author's file had just before its first use."""

    job: Job  # a resumed run brings a new one

    def __init__(self) -> None:
        self._inputs: dict[Input, str] = {}
        self._written: set[str] = set()
        self._variables: set[str] = set()  # "*" stands for all
        self._escaped = False  # a process or a connection, whose inputs can't be seen
        self._temporary: list[str] = []
        self._made: set[str] = set()
        self._opened: dict[str | None, bool] = {}  # whether each file was only ever appended to
        self._has_connected = False
        self._state = threading.local()
        self._state.busy = True  # until the start
        self._add_hooks()

    def start(self, job: Job) -> None:
        """Observe this process from now on."""
        self.job, self._state.busy = job, False
        self._variables.clear()
        for pattern in job.inputs or ():
            self.note("matches", pattern)

    def report(self) -> Observed:
        """What was observed so far."""
        written, variables = sorted(self._written), sorted(self._variables)
        return Observed(dict(self._inputs), written, variables, self._escaped, list(self._temporary))

    def knows_a_service(self) -> bool:
        """Whether the lesson may hold the address of one."""
        names = set(map(variable_of, self.job.services))
        return bool(names) and (self._has_connected or not names.isdisjoint(self._variables))

    def temporary_outside(self) -> list[str]:
        """The temporary files and folders that lie outside the workspace, and outside one another."""
        workspace = self.job.workspace
        paths = {each for each in self._temporary if os.path.isabs(each) and not workspace.holds(each)}
        return [each for each in paths if paths.isdisjoint(map(str, Path(each).parents))]

    def conditions(self) -> tuple[dict[Input, str], dict[Input, str]]:
        """What a new run must find to get this far in the same way: the inputs, and what it wrote elsewhere.

        A log that is only appended to counts as neither.
        """
        temporary = {*self._temporary, *map(os.path.realpath, self._temporary)}
        elsewhere = {each for each in self._written if not self.job.workspace.holds(each)}
        left = [
            Input("names" if os.path.isdir(path) else "content", path)
            for path in elsewhere
            if not self._opened.get(path) and "__pycache__" not in path
            if temporary.isdisjoint((path, *map(str, Path(path).parents)))
        ]
        inputs = {each: was for each, was in self._inputs.items() if each.path not in elsewhere}
        return inputs, {each: each.fingerprint() for each in left}

    def note(self, kind: Kind, path: object) -> None:
        """Record an input, unless it is Python's own, whose version is in the cache's key."""
        if getattr(self._state, "busy", False) or (full := _absolute(path)) is None:
            return
        if full.startswith(INSTALLED):
            kind = "status" if kind == "content" else kind  # large libraries are too slow to hash
            if kind == "module" or "__pycache__" in full:
                return
        elif f"{full}/".startswith((STANDARD, *_MACHINE_STATE)):
            return
        if (used := Input(kind, self.job.workspace.public(full))) not in self._inputs:
            with self.unobserved():
                if not self._is_own_work(full):
                    self._inputs[used] = self._fingerprint(used)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """As an import finder, find nothing, but note each place where the module could appear."""
        for folder in path or sys.path:
            if not is_library(os.path.join(folder, "")):
                self.note("module", os.path.join(folder, name.rpartition(".")[2]))

    def _add_hooks(self) -> None:
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)
        for name in ("stat", "lstat", "access", "readlink"):
            self._wrap(os, name, self._looked_for)
        for name in ("exists", "lexists", "isfile", "isdir", "islink"):  # these bypass os.stat on Windows
            self._wrap(os.path, name, self._looked_for)
        # From 3.13, pathlib's glob holds some of these from before they were wrapped.
        for holder in (each for each in vars(glob).values() if isinstance(each, type)):
            for name, wrapped in (("lstat", os.lstat), ("lexists", os.path.lexists)):
                if isinstance(vars(holder).get(name), staticmethod):
                    setattr(holder, name, staticmethod(wrapped))
        environment = type(os.environ)
        self._wrap(environment, "__getitem__", lambda _, name: self._variables.add(os.fsdecode(name)))
        self._wrap(environment, "__iter__", lambda _: self._variables.add("*"))
        if spawner := sys.modules.get("_posixsubprocess"):  # multiprocessing calls it with no audit event
            self._wrap(spawner, "fork_exec", lambda *_: setattr(self, "_escaped", True))
        compile_from_source()

    def _fingerprint(self, used: Input) -> str:
        copied_at = self.job.workspace.copied_at
        if copied_at and self.job.workspace.holds(used.path) and last_change(used) > copied_at:
            return "saved since it was copied"
        return fingerprint(used.kind, uncovered(used.path))

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if getattr(self._state, "busy", False):
            return
        if event == "open":
            path, _, flags = arguments
            if isinstance(path, str) and path.endswith(".pyc") and "__pycache__" in path:
                folder, name = os.path.split(path)
                path = os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py")
            self.note("content", path)
            full = _absolute(path)
            self._opened[full] = self._opened.get(full, True) and bool(flags & os.O_APPEND)
            if flags & _WRITING:
                self._changed(arguments[0])
        elif event in ("os.listdir", "os.scandir"):
            self._listed(event, arguments[0] or ".", sys._getframe(1))
        elif event == "import":  # native code is loaded without an open
            self._loaded(arguments[1])
        elif event == "ctypes.dlopen":
            self._loaded(arguments[0])
        elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            self._temporary.append(os.fsdecode(arguments[0]))
        elif event in _CHANGES:
            for path in arguments[_CHANGES[event]]:
                self.note("status", path)
                self._changed(path)
        elif event == "sqlite3.connect" and _absolute(arguments[0]):
            database = os.fsdecode(arguments[0]).removeprefix("file:").partition("?")[0]
            self.note("content", database)
            self.note("content", f"{database}-wal")
            self.note("data", self.job.root)  # a query can attach any other
        elif event in ("subprocess.Popen", "os.posix_spawn") and _asks_of_machine(arguments[0]):
            pass
        elif event == "subprocess.Popen":
            self._started(*arguments[1:])
        elif event in ("os.system", "gaai.command"):
            self._started(*arguments)
        elif event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
            self._has_connected = True
            self._escaped |= arguments[1] is not None and not self._is_replayed(arguments[1])
        elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
            self._escaped |= arguments[0] not in ("127.0.0.1", b"127.0.0.1")
        elif event in _ESCAPES:
            self._escaped = True

    def _listed(self, event: str, folder: object, caller: FrameType) -> None:
        file = caller.f_code.co_filename
        if file.startswith("<frozen importlib"):  # find_spec notes just the names that imports ask for
            return
        if file.startswith(os.path.join(STANDARD, "importlib", "metadata")):  # it looks for packages alone
            self.note("matches", os.path.join(glob.escape(_absolute(folder) or ""), "*-info"))
            return
        keeps_names_only = event == "os.listdir" or (is_library(file) and not file.startswith(INSTALLED))
        self.note("names" if keeps_names_only else "entries", folder)

    def _started(self, line: Any, folder: Any = None, variables: Any = None) -> None:
        """Note the programs and files that a command line names, to spare the author declaring them."""
        self._escaped = True
        words = [line] if isinstance(line, str | bytes | os.PathLike) else line
        with self.unobserved():
            where, given = _absolute(folder or ".") or "", variables or os.environ
            found = list(named_inputs([os.fsdecode(word) for word in words], where, given))
        for kind, path in found:
            if kind != "folder":
                self.note(kind, path)
            elif self.job.inputs is not None and self.job.private(self.job.root) in Path(path).parents:
                self.note("matches", glob.escape(path))

    def _loaded(self, file: object) -> None:
        """Native code opens files unseen, unless it is known to leave that to Python."""
        self.note("content", file)
        if isinstance(file, str | bytes | os.PathLike) and not _leaves_files_to_python(os.fsdecode(file)):
            self.note("data", self.job.root)

    def _is_replayed(self, address: Any) -> bool:
        """What these answer comes from recordings, which the engine counts among the inputs."""
        return any(address[:2] == ("127.0.0.1", urlsplit(each).port) for each in self.job.services.values())

    def _looked_for(self, path: object = None, *_: object) -> None:
        self.note("status", path)

    def _changed(self, path: object) -> None:
        if full := _absolute(path):
            with self.unobserved():
                real = os.path.realpath(full)
                self._refuse_if_authors(real)
                if not os.path.lexists(full):
                    self._made.add(real)
            self._written |= {self.job.workspace.public(os.path.normpath(each)) for each in (full, real)}

    def _refuse_if_authors(self, path: str) -> None:
        """A lesson that works in a copy can still reach the original by its full path."""
        workspace = self.job.workspace
        is_original = workspace.copied_at and workspace.holds(path) and workspace.public(path) == path
        if is_original and not is_library(path) and {"__pycache__", ".gaai"}.isdisjoint(Path(path).parts):
            raise Mistake(
                f"the lesson would change your own {self.job.shown(path)}",
                mend="write that path from the current folder, and the lesson changes its own copy",
            )

    def _is_own_work(self, path: str) -> bool:
        """Whether the lesson itself made this path, such as a temporary folder, which is then no input."""
        real = Path(os.path.realpath(path)) if self._made else None
        return real is not None and not self._made.isdisjoint(map(str, (real, *real.parents)))

    @contextmanager
    def unobserved(self) -> Iterator[None]:
        """What this thread does meanwhile is not the lesson's doing."""
        before, self._state.busy = getattr(self._state, "busy", False), True
        try:
            yield
        finally:
            self._state.busy = before

    @staticmethod
    def _wrap(owner: object, name: str, before: Callable[..., None]) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            before(*(arguments or [options.get("path")]))
            return original(*arguments, **options)

        setattr(owner, name, wrapper)
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in supported:
                supported.add(wrapper)


def _asks_of_machine(program: Any) -> bool:
    """Whether a library, and not the lesson, counts the processors or looks for a system library."""
    if os.path.basename(os.fsdecode(program or "")) not in ("lscpu", "ldconfig"):
        return False
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
    return is_library(next((each for each in files if not each.startswith(_PASS_COMMANDS_ON)), ""))


def _leaves_files_to_python(file: str) -> bool:
    if installed := next((folder for folder in INSTALLED if file.startswith(folder)), None):
        return HARMLESS_PACKAGES.match(file.removeprefix(installed)) is not None
    is_pythons = os.path.basename(os.path.dirname(file)) in ("lib-dynload", "DLLs")
    return is_pythons and not re.match("_g?dbm", os.path.basename(file))


def _absolute(path: object) -> str | None:
    """The path from the root. `..` is kept, since a symbolic link may stand before it."""
    if not isinstance(path, str | bytes | os.PathLike):
        return None
    text = os.fsdecode(path)
    return os.path.join(os.getcwd(), text) if ".." in text else os.path.abspath(text)
