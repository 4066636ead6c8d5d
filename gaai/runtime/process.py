"""The main program of a lesson's process.

Everything printed goes down one pipe, cut into segments by a mark. The journal, a file of pickled events,
says which segments belong to which step, and outlives a crash.
"""

import ast
import atexit
import filecmp
import gc
import io
import itertools
import os
import pickle
import shutil
import socket
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NoReturn

from gaai.errors import Mistake
from gaai.runtime import pinned, services
from gaai.runtime.blame import Blame
from gaai.runtime.events import Ended, Event, Failed, Finished, Rules, Started, Warned
from gaai.runtime.executor import Step, awaited, execute
from gaai.runtime.job import JOURNAL_FULL, NO_OVERLAY, Job, Order
from gaai.runtime.languages.cells import Cells
from gaai.runtime.languages.table import language_of
from gaai.runtime.observing.fingerprints import fingerprint
from gaai.runtime.observing.observer import Observer
from gaai.runtime.outputs.display import adapt_libraries
from gaai.runtime.outputs.links import files_named
from gaai.runtime.overlay import lay_over, uncovered
from gaai.runtime.plain import to_json
from gaai.runtime.runner import runner_steps
from gaai.runtime.seeding import seed_generators
from gaai.runtime.session import current
from gaai.runtime.states.pausing import Pauser
from gaai.upstream.lock import Lock

_MOST_WARNINGS, _LONGEST_WARNING = 100, 5000


class _FileJournal:
    def __init__(self, order: Order) -> None:
        self._file, self._mark = order.journal.open("wb"), order.mark.encode()
        self._segments, self._warnings = itertools.count(1), itertools.count(1)
        self.number = self._file.fileno()

    def tell(self, event: Event) -> None:
        try:
            self._file.write(pickle.dumps(event))
            self._file.flush()
        except OSError:
            os._exit(JOURNAL_FULL)

    def warn(self, text: str) -> None:
        if next(self._warnings) <= _MOST_WARNINGS:
            self.tell(Warned(text[:_LONGEST_WARNING]))

    def mark(self) -> int:
        with suppress(ValueError, AttributeError):
            sys.stdout.flush()
        os.write(1, self._mark)
        return next(self._segments)

    def write(self, data: bytes) -> None:
        with open(1, "wb", closefd=False) as output:
            output.write(data)


@cache
def prepare() -> Observer:
    """Do what is the same for all lessons. A worker calls this before it forks, to spare each of them."""
    observer = Observer()
    # The first use of each of these sets up what later ones share.
    compile(ast.parse("a = 1"), "", "exec")
    fingerprint("content", __file__)
    to_json({"": [awaited(None)]}, "")
    pickle.dumps([Started("", "", 0, 0, Rules()), Finished((0, 0), {}, [], [], [], []), Ended()])
    # What survives is old, and a short lesson's collections won't touch it, which in a fork would copy it.
    # Freezing it would hide it from `gc.get_objects`, by which outputs lose their addresses.
    gc.collect()
    return observer


def main(order: Order, control: socket.socket | None = None) -> NoReturn:
    """Run a lesson, with its output on descriptors 1 and 2, and exit."""
    job, journal, observer = order.job, _FileJournal(order), prepare()
    try:
        if not job.workspace.copied_at:
            lay_over(job.workspace)
    except OSError:
        os._exit(NO_OVERLAY)
    os.chdir(job.private(job.folder))
    sys.argv = [job.runner or job.page]
    beside = (job.runner_file or job.root / job.page).parent
    sys.path[:0] = [str(job.private(beside)), str(job.private(job.root))]
    # Unbuffered, so that these and the child processes' output keep their order.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(number, "w", False), "utf-8", "backslashreplace", "\n", write_through=True)
        for number in (1, 2)
    )
    # Warnings name this machine's paths, so they go to the author and not to the page.
    warnings.showwarning = lambda *warning, **_: journal.warn(warnings.formatwarning(*warning[:4]))
    current.values, current.checkout, current.real_hosts = job.values, job.checkout, job.real_hosts
    current.rich_bytes_left = job.max_rich_output
    services.connect(job)
    if job.seed is not None:
        seed_generators(job.seed)
    pauser = Pauser(order, control, journal, journal.number, observer)
    observer.start(job)
    blame = Blame(job)

    def pause(done: int) -> Job:
        blame.job = pauser.pause(done)
        return blame.job

    def steps() -> Iterator[Step]:
        pinned.add_to_import_path(job.python_path)
        adapt_libraries(in_ipython=any(language_of(cell).has_display for cell in job.cells))
        for step in runner_steps(job, blame) if job.runner else ():
            yield step
            pauser.report()
        yield from Cells(job).steps(pause) if job.cells else ()

    execute(steps(), journal, blame, job.until)
    observed = observer.report()
    for problem in _outdated_links(blame.job):
        journal.tell(Failed(problem))
    journal.tell(Ended(observed, job.checkout.used if job.checkout else Lock("")))
    atexit._run_exitfuncs()
    os._exit(0)


def _outdated_links(job: Job) -> Iterator[Mistake]:
    """Refuse a link to a file that the lesson rewrote in its workspace: the site would get the old one."""
    places: dict[str, tuple[str, int | None]] = dict.fromkeys(job.linked, (job.page, None))
    places |= {name: (file, n) for html, file, n in current.html for name, _ in files_named(html, job.page)}
    for name, (file, line) in places.items():
        written, stored = job.private(job.root / name), uncovered(job.root / name)
        if os.path.isfile(written) and not (os.path.isfile(stored) and filecmp.cmp(written, stored)):
            kept = Path(".gaai/written", Path(name).name)
            with suppress(OSError):  # the course may be read-only
                os.makedirs(uncovered(job.root / kept.parent), exist_ok=True)
                shutil.copyfile(written, uncovered(job.root / kept))
            yield Mistake(
                f"the page links to {name}, which the lesson writes, but only for itself",
                file=file,
                line=line,
                mend=f"to publish what it wrote, copy {kept.as_posix()} to {name}; "
                f'show a picture with picture("{name}", alt="…") instead',
            )


if __name__ == "__main__":
    main(pickle.loads(Path(sys.argv[1]).read_bytes()))
