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
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from gaai.runtime import pinned, services
from gaai.runtime.blame import Blame
from gaai.runtime.cells import Cells
from gaai.runtime.display import adapt_libraries
from gaai.runtime.events import Ended, Event, Warned
from gaai.runtime.executor import Step, execute
from gaai.runtime.job import JOURNAL_FULL, Order
from gaai.runtime.observer import Observer
from gaai.runtime.runner import runner_steps
from gaai.runtime.session import current
from gaai.upstream.lock import Lock


class _FileJournal:
    def __init__(self, order: Order) -> None:
        self._file, self._mark = order.journal.open("wb"), order.mark.encode()
        self._segments = itertools.count(1)

    def tell(self, event: Event) -> None:
        try:
            self._file.write(pickle.dumps(event))
            self._file.flush()
        except OSError:
            os._exit(JOURNAL_FULL)

    def mark(self) -> int:
        with suppress(ValueError, AttributeError):
            sys.stdout.flush()
        os.write(1, self._mark)
        return next(self._segments)


def main(order: Order) -> NoReturn:
    """Run a lesson, with its output on descriptors 1 and 2, and exit."""
    job, journal, observer = order.job, _FileJournal(order), Observer(order.job)
    os.chdir(job.folder)
    sys.argv = [job.runner or job.page]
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
    observer.start()
    blame = Blame(job)

    def steps() -> Iterator[Step]:
        pinned.add_to_import_path(job.python_path)
        adapt_libraries(in_ipython=any(cell.language == "ipython" for cell in job.cells))
        yield from runner_steps(job, blame) if job.runner else ()
        yield from Cells(job).steps() if job.cells else ()

    execute(steps(), journal, blame, job.until)
    journal.tell(
        Ended(observer.report(), job.checkout.used if job.checkout else Lock(""), observer.temporary)
    )
    atexit._run_exitfuncs()
    os._exit(0)


if __name__ == "__main__":
    main(pickle.loads(Path(sys.argv[1]).read_bytes()))
