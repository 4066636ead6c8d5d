"""Linux's overlays: this process and its children see the author's folders, and write beside them."""

import ctypes
import importlib.machinery
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from gaai.runtime.workspace import Workspace

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_RECURSIVE, _RECEIVE_ONLY = 0x4000, 0x80000
_CAPABILITIES_VERSION = 0x20080522
_DETACH = 2
_bare_root = ""  # once overlays are laid, a way to the file system as it is without them


def uncovered(path: str | Path) -> str:
    """The name by which this process reaches a file past its overlays, if it has any."""
    return f"{_bare_root}{path}"


def lay_over(workspace: Workspace) -> None:
    """Cover the folders, or raise OSError."""
    global _bare_root
    if sys.platform != "linux":
        raise OSError("only Linux has overlays")
    _bare_root = f"/proc/self/fd/{os.open('/', os.O_PATH)}"
    user, group = os.geteuid(), os.getegid()
    _call("unshare", _NEW_MOUNTS | (_NEW_USERS if user else 0))
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _call("mount", None, b"/", None, ctypes.c_ulong(_RECURSIVE | _RECEIVE_ONLY), None)
    _cover_all(workspace)
    _keep_bytecode()


def lay_over_again(workspace: Workspace) -> None:
    """Give a copy of such a process overlays of its own. The old ones miss what was saved since."""
    _use_capabilities(True)
    _call("unshare", _NEW_MOUNTS)
    for folder in (workspace.scratch.parents[1], *workspace.folders):
        _call("umount2", bytes(folder), _DETACH)
    _cover_all(workspace)


def _cover_all(workspace: Workspace) -> None:
    os.chdir(workspace.scratch)  # the old folder may get covered, and mount options can't hold a comma
    option = "userxattr" if sys.platform == "linux" and os.geteuid() else "redirect_dir=on"
    for number, folder in enumerate(workspace.folders):
        os.symlink(folder, f"lower{number}")
        os.mkdir(f"work{number}")
        if not os.path.exists(f"upper{number}"):  # a resumed run starts with its state's
            os.mkdir(f"upper{number}")
            os.chmod(f"upper{number}", folder.stat().st_mode)
        options = f"lowerdir=lower{number},upperdir=upper{number},workdir=work{number},volatile,{option}"
        _call("mount", b"overlay", bytes(folder), b"overlay", ctypes.c_ulong(0), options.encode())
    # An overlay refuses to show its own layers, which would stop a `find` or a `grep -r`.
    _call("mount", b"none", bytes(workspace.scratch.parents[1]), b"tmpfs", ctypes.c_ulong(0), None)
    _use_capabilities(False)


def _use_capabilities(wanted: bool) -> None:
    """With those of its namespace in effect, a user's lesson could ignore file permissions."""
    if sys.platform == "linux" and os.geteuid():
        header, sets = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()
        _call("capget", header, sets)
        sets[0], sets[3] = (sets[1], sets[4]) if wanted else (0, 0)  # the effective ones, from the permitted
        _call("capset", header, sets)


def _keep_bytecode() -> None:
    """Packages that are installed inside the course would otherwise be compiled in every run."""
    loader: Any = importlib.machinery.SourceFileLoader
    write = loader.set_data

    def set_data(self: Any, path: str, data: bytes, **options: Any) -> None:
        is_installed = path.startswith(sys.prefix) and os.path.exists(uncovered(self.path))
        write(self, uncovered(path) if is_installed else path, data, **options)

    loader.set_data = set_data


@cache
def libc() -> ctypes.CDLL:
    """The system's C library."""
    return ctypes.CDLL(None, use_errno=True)


def _call(name: str, *arguments: object) -> None:
    if getattr(libc(), name)(*arguments):
        raise OSError(ctypes.get_errno(), name)
