"""A lesson's side of its states: leaving one behind between two cells, and going on from one."""

import ctypes
import os
import pickle
import socket
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gaai.runtime import services
from gaai.runtime.events import Paused, Reached
from gaai.runtime.executor import Journal
from gaai.runtime.job import NOT_RESUMED, SLOW_SECONDS, Job, Order
from gaai.runtime.libraries import is_library
from gaai.runtime.observing.observer import Observer
from gaai.runtime.overlay import lay_over_again, uncovered
from gaai.runtime.session import current
from gaai.runtime.states import obstacles
from gaai.runtime.states.obstacles import Obstacle
from gaai.runtime.states.saved_files import SavedFiles, written_in

_NO_FORK = "this system can't copy a process safely"


class Pauser:
    """Make it before any of the lesson's code runs. Each state goes to the worker through `control`.

    `number` is the journal's descriptor.
    """

    _began: float
    _step_began: float

    def __init__(
        self, order: Order, control: socket.socket | None, journal: Journal, number: int, observer: Observer
    ) -> None:
        self._control, self._observer = control, observer
        self._journal, self._journal_number = journal, number
        self._own = obstacles.descriptors() if control else set()
        self._begin(order)

    def report(self) -> None:
        """Tell a preview that a step has ended, with what the privacy gate needs to show it."""
        if self._order.plan.is_watched:
            self._tell_reached()

    def pause(self, done: int) -> Job:
        """Call this after `done` cells. It gives the job to go on with, which is new in a resumed run."""
        order, has_run = self._order, bool(done or self._order.job.runner)
        is_slow = time.monotonic() - self._step_began >= SLOW_SECONDS
        if has_run and (done == order.plan.shared or (is_slow and order.plan.after_slow)):
            self._tell_reached()
            paused = Paused(done, is_slow, time.monotonic() - self._began)
            with self._observer.unobserved():
                try:
                    self._keep(paused)
                except Exception as error:  # the lesson may have replaced any function that this needs
                    reason = str(error) if isinstance(error, Obstacle) else f"copying it failed ({error})"
                    self._journal.tell(replace(paused, obstacle=reason))
        else:
            self.report()
        if self._order.plan.seconds and done == self._order.plan.shared:
            with self._observer.unobserved():
                Path(uncovered(self._order.attempt_began)).touch()
        self._step_began = time.monotonic()
        return self._order.job

    def _begin(self, order: Order) -> None:
        self._order, self._states, self._room = order, set(order.plan.held), order.plan.room
        self._began = self._step_began = time.monotonic()
        self._began_for_files = os.fstat(self._journal_number).st_ctime_ns

    def _tell_reached(self) -> None:
        observed = self._observer.report()
        inputs = {each: was for each, was in observed.inputs.items() if not is_library(each.path)}
        self._journal.tell(Reached(self._journal.mark(), replace(observed, inputs=inputs)))

    def _keep(self, paused: Paused) -> None:
        """Leave a state behind. This returns once in this process, and once in each run that is resumed."""
        job, observer = self._order.job, self._observer
        if sys.platform != "linux" or self._control is None:
            raise Obstacle(_NO_FORK)
        if observer.knows_a_service():
            raise Obstacle("the lesson has used a service, which starts anew for each run")
        obstacles.prepare_for_fork(self._states)
        files = list(obstacles.open_files(obstacles.descriptors() - self._own))
        memory = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        if memory > self._room:
            raise Obstacle("it would pass the limit of memory")
        written = written_in(job.workspace, self._began_for_files)
        folder = job.workspace.states / os.urandom(8).hex()
        paths, cwd = [*written, *map(Path, observer.temporary_outside())], os.getcwd()
        saved = SavedFiles(paths, Path(uncovered(folder)), self._room - memory)
        held, waiting = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with held, waiting:
            for end in (held, waiting):
                end.settimeout(None)  # the lesson may have set a default
            if pid := _fork_to_worker():
                obstacles.refuse_native_threads()
                socket.send_fds(self._control, [b"%d" % pid], [held.fileno()])
                self._states.add(pid)
                self._room -= memory + saved.size
                inputs, left = observer.conditions()
                kept = replace(paused, pid=pid, size=memory + saved.size, folder=folder)
                self._journal.tell(replace(kept, inputs=inputs, left=left, settings=current.settings_read))
                return
            try:
                held.close()
                self._resume(self._wait(waiting), saved)
                os.chdir(cwd)
                for file in files:
                    file.reopen()
            except BaseException:
                os._exit(NOT_RESUMED)

    def _wait(self, waiting: socket.socket) -> Order:
        """Be a state until the worker lets go of it or dies. Each order returns in a new copy."""
        if sys.platform != "linux" or self._control is None:
            raise Obstacle(_NO_FORK)
        channels = 1, 2, self._control.fileno(), self._journal_number
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for number in channels:  # or their readers would wait for more
            os.dup2(nowhere, number)
        os.close(nowhere)
        while True:
            path, given, _, _ = socket.recv_fds(waiting, 4096, 2)
            if not path:
                os._exit(0)
            if (pid := _fork_to_worker()) == 0:
                break
            for number in given:
                os.close(number)
            waiting.send(b"%d" % pid)
        order: Order = pickle.loads(Path(uncovered(os.fsdecode(path))).read_bytes())
        journal = os.open(uncovered(order.journal), os.O_WRONLY)
        for new, number in zip((given[0], *given, journal), channels, strict=True):
            os.dup2(new, number, inheritable=number <= 2)
        for number in (*given, journal):
            os.close(number)
        return order

    def _resume(self, order: Order, saved: SavedFiles) -> None:
        job = replace(order.job, checkout=current.checkout)  # which knows what has been used of it
        self._begin(replace(order, job=job))
        saved.restore()
        if not job.workspace.copied_at:
            lay_over_again(job.workspace)
        self._observer.job = job
        services.connect(job)
        # The lesson may have changed a value that it has read.
        current.values = job.values | {
            name: value for name, value in current.values.items() if name in current.settings_read
        }


def _fork_to_worker() -> int:
    """Fork, so that the copy is the worker's child and not the lesson's. Return its id, or 0 in the copy."""
    # Python's own fork would run hooks that make the copy differ: one seeds `random` again.
    fork: Callable[[], int] = ctypes.PyDLL(None).fork
    source, sink = os.pipe()
    if middle := fork():
        os.close(sink)
        with open(source, "rb") as pipe:
            if middle < 0:
                raise Obstacle("the system refused one more process")
            os.waitpid(middle, 0)
            return int(pipe.read())
    if fork():
        os._exit(0)
    if sys.platform == "linux":
        os.setsid()
    os.write(sink, b"%d" % os.getpid())
    for number in (source, sink):
        os.close(number)
    return 0
