"""The main program of a lesson's process.

Everything printed goes down one pipe, cut into segments by a mark. The journal, a file of pickled events,
says which segments belong to which step, and outlives a crash.
"""

import atexit
import io
import itertools
import os
import pickle
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from gaai.runtime import pinned, services
from gaai.runtime.blame import Blame
from gaai.runtime.events import Ended, Event, Warned
from gaai.runtime.executor import Step, execute
from gaai.runtime.job import Order
from gaai.runtime.observer import Observer
from gaai.runtime.runner import runner_steps
from gaai.runtime.session import current
from gaai.upstream.lock import Lock


class _FileJournal:
    def __init__(self, order: Order) -> None:
        self._file, self._mark = order.journal.open("wb"), order.mark.encode()
        self._segments = itertools.count(1)

    def tell(self, event: Event) -> None:
        self._file.write(pickle.dumps(event))
        self._file.flush()

    def mark(self) -> int:
        with suppress(ValueError, AttributeError):
            sys.stdout.flush()
        os.write(1, self._mark)
        return next(self._segments)


def main(order: Order) -> NoReturn:
    """Run a lesson, with its output on descriptors 1 and 2, and exit."""
    job, journal, observer = order.job, _FileJournal(order), Observer(order.job.services.values())
    os.chdir(job.root)
    sys.argv = [job.runner]
    sys.path[:0] = [str((job.runner_file or job.root / job.page).parent), str(job.root)]
    # Unbuffered, so that these and the child processes' output keep their order.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(number, "w", False), "utf-8", "backslashreplace", "\n", write_through=True)
        for number in (1, 2)
    )
    # Warnings name this machine's paths, so they go to the author and not to the page.
    warnings.showwarning = lambda *warning, **_: journal.tell(Warned(warnings.formatwarning(*warning[:4])))
    current.values, current.checkout, current.live = job.values, job.checkout, job.live
    services.connect(job)
    for pattern in job.inputs:
        observer.note("matches", pattern)
    observer.start()
    blame = Blame(job)

    def steps() -> list[Step]:
        pinned.add_to_import_path(job.python_path)
        return runner_steps(job, blame)

    execute(steps, journal, blame, job.until)
    journal.tell(Ended(observer.report(), job.checkout.used if job.checkout else Lock("")))
    atexit._run_exitfuncs()
    os._exit(0)


if __name__ == "__main__":
    main(pickle.loads(Path(sys.argv[1]).read_bytes()))
