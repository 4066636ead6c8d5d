"""Finding a kernel, starting its process, and the messages that it sends."""

import atexit
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from queue import Empty
from typing import Any

import psutil
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.connect import write_connection_file
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager

from gaai.errors import CannotRun, Mistake, Unavailable
from gaai.runtime.languages.kernels.entry import Dialect, usual_name

# No kernel calls home, and R reads neither the author's variables nor a profile from outside the course.
_SEALED = {
    "DENO_NO_UPDATE_CHECK": "1",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_INTERACTIVE_CLI_TELEMETRY_OPTOUT": "1",
    "R_ENVIRON_USER": os.devnull,
    "R_PROFILE_USER": ".Rprofile",
}


def find_kernel(language: str, dialect: Dialect, chosen: str, preferred: str) -> KernelSpec:
    """The kernel that the course has `chosen`, else the one that a notebook prefers, else the only one."""
    manager = KernelSpecManager(ensure_native_kernel=False)
    # A conda environment on the PATH keeps its kernels to itself, unless gaai is installed in it.
    manager.kernel_dirs += [str(Path(each).parent / "share/jupyter/kernels") for each in os.get_exec_path()]
    specs = {
        name: KernelSpec(**found["spec"], resource_dir=found["resource_dir"])
        for name, found in manager.get_all_specs().items()
    }
    own, others = (
        sorted(name for name, spec in specs.items() if wanted and usual_name(spec.language) == wanted)
        for wanted in (language, dialect.also_run_by)
    )
    names = [chosen.lower()] if chosen else [preferred] if preferred in (*own, *others) else own or others
    if len(names) > 1:
        mend = f"choose one, as with `kernels: {{{language}: {names[0]}}}` under the gaai plugin"
        raise Mistake(f"several kernels run {language}: {', '.join(names)}", mend=mend)
    if not names or names[0] not in specs:
        mend = dialect.install + (
            f"; or name one of {', '.join(sorted(specs))} under kernels:" if specs else ""
        )
        which = f"named {chosen}" if chosen else f"for {language}"
        raise Unavailable(f"no Jupyter kernel {which} is installed", mend=mend)
    spec = specs[names[0]]
    spec.argv = [word.replace("{resource_dir}", spec.resource_dir) for word in spec.argv]
    if re.fullmatch(r"python3?", spec.argv[0]):  # as Jupyter does
        spec.argv[0] = sys.executable
    if not shutil.which(spec.argv[0], path=os.path.expandvars(spec.env.get("PATH", "")) or None):
        message = f"the kernel {names[0]} needs {Path(spec.argv[0]).name}, which is not installed"
        raise Unavailable(message, mend=f"put it on the PATH, or {dialect.install}")
    return spec


class KernelDied(CannotRun):
    """Its process has ended."""


class Kernel:
    """Jupyter's manager would give it a session of its own. In the lesson's, it ends with the lesson."""

    def __init__(self, spec: KernelSpec) -> None:
        self._name, self._log = spec.display_name, deque[bytes](maxlen=60)
        try:
            self._start(spec)
        except KernelDied:  # another program may have taken one of its ports
            self._start(spec)
        for address in _listening_at(psutil.Process(self._process.pid)):
            if not ip_address(address.removeprefix("::ffff:")).is_loopback:
                message = f"the kernel {self._name} listens on {address}, and so to other machines"
                raise CannotRun(message, mend="make it listen on 127.0.0.1 alone, in its kernel.json")

    def execute(self, code: str, *, is_cell: bool) -> Iterator[tuple[str, dict[str, Any]]]:
        """Run code. Give the type and the content of each message that it causes, and last of its reply."""
        request = self._client.execute(code, store_history=is_cell, allow_stdin=False, stop_on_error=False)
        for receive in (self._client.get_iopub_msg, self._client.get_shell_msg):
            while True:
                message = self._next(receive)
                if message and message["parent_header"].get("msg_id") == request:
                    kind, content = message["msg_type"], message["content"]
                    yield kind, content
                    if kind == "execute_reply" or content.get("execution_state") == "idle":
                        break

    def _start(self, spec: KernelSpec) -> None:
        own = {name: os.path.expandvars(value) for name, value in spec.env.items()}
        with tempfile.TemporaryDirectory(prefix="gaai-") as folder:
            key = os.urandom(16).hex().encode()
            file, _ = write_connection_file(f"{folder}/kernel.json", ip="127.0.0.1", key=key)
            self._client = BlockingKernelClient()
            self._client.load_connection_file(file)
            self._process = subprocess.Popen(
                [word.replace("{connection_file}", file) for word in spec.argv],
                env=os.environ | _SEALED | own,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            atexit.register(self._process.kill)
            self._logger = threading.Thread(target=self._keep_log, daemon=True)
            self._logger.start()
            self._client.start_channels(hb=False, control=False)
            # What it publishes is lost until the subscription has reached it, so ask until that is heard.
            self._client.kernel_info()
            while not self._next(self._client.get_shell_msg):
                pass
            while not self._next(self._client.get_iopub_msg):
                self._client.kernel_info()

    def _keep_log(self) -> None:
        assert self._process.stdout
        while line := self._process.stdout.readline(500):
            self._log.append(line)

    def _next(self, receive: Any) -> Any:
        with suppress(Empty):
            return receive(timeout=0.1)
        if (status := self._process.poll()) is not None:
            self._logger.join(1)
            how = f"died of signal {-status}" if status < 0 else f"ended, with status {status}"
            detail = b"".join(list(self._log)).decode(errors="replace")
            mend = "correct the code; if the kernel doesn't start in Jupyter either, install it again"
            raise KernelDied(f"the kernel {self._name} {how}", detail=detail, mend=mend)
        if self._client.stdin_channel.msg_ready():
            mend = "assign the value instead"
            raise CannotRun("this cell waits for input, and a lesson has none", mend=mend)
        return None


def _listening_at(kernel: psutil.Process) -> Iterator[str]:
    for process in (kernel, *kernel.children(recursive=True)):
        with suppress(psutil.Error):
            sockets = process.net_connections("tcp")
            yield from (each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN)
