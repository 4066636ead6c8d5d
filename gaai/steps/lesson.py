"""The main program of a lesson's process: load the runner, run its steps, and keep a journal.

Everything printed goes down one pipe, cut into segments by a mark. The journal, a line of JSON for each
event, says which segments belong to which step, and outlives a crash.
"""

import atexit
import importlib
import importlib.util
import io
import itertools
import json
import os
import sys
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, TextIO

from gaai.errors import CannotRun, GaaiError, Mistake, Unavailable, flatten, pack
from gaai.files import shown_path
from gaai.steps.observer import Observer, is_library
from gaai.steps.plain import to_json
from gaai.steps.session import StepFunction, current
from gaai.upstream.checkout import Checkout, Repository
from gaai.upstream.lock import Lock

_ENGINE = os.path.dirname(__file__)


class _Run:
    def __init__(self, job: dict[str, Any], journal: TextIO) -> None:
        self.job = job
        self.root = Path(job["root"])
        self.journal = journal
        self.marks = itertools.count(1)
        self.runner_file = job["runner_file"]

    def tell(self, event: str, **facts: Any) -> None:
        self.journal.write(json.dumps({"event": event, **facts}) + "\n")
        self.journal.flush()

    def mark(self) -> int:
        """Start a new segment of output, and return its number."""
        with suppress(ValueError, AttributeError):
            sys.stdout.flush()
        os.write(1, self.job["mark"].encode())
        return next(self.marks)

    def lesson(self) -> None:
        try:
            for function in self.steps(self.load()):
                self.step(function)
                if function.__name__ == self.job["until"]:
                    break
        except Unavailable as lack:
            self.tell("blocked", reason=pack(self.placed(lack, lack)))
        except GaaiError as error:
            self.tell("failed", problems=[pack(self.placed(each, error)) for each in flatten(error)])
        except BaseException as error:
            self.tell("failed", problems=[pack(self.placed(self.crash(error), error))])

    def load(self) -> ModuleType:
        name, file = self.job["runner"], self.runner_file
        sys.path[:0] = [str(Path(file or self.job["page"]).parent), str(self.root)]
        if file:
            name = Path(file).stem if Path(file).stem not in sys.modules else "__runner__"
            spec = importlib.util.spec_from_file_location(name, file)
            assert spec and spec.loader
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
        try:
            module = importlib.import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            mend = "name a module that Python can import, or a .py file beside the page"
            raise Mistake(f"there is no module {name}", mend=mend) from None
        self.runner_file = module.__file__
        return module

    def steps(self, module: ModuleType) -> list[StepFunction]:
        """The steps that the runner defines or imports by name, and no others of the modules it uses."""
        named = {id(value) for value in vars(module).values()}
        steps = [each for each in current.steps if each.__module__ == module.__name__ or id(each) in named]
        if not steps:
            raise Mistake("the runner has no steps", mend="put @step above a function")
        names = [each.__name__ for each in steps]
        for index, each in enumerate(steps):
            if each.__name__ in names[:index]:
                error = Mistake(f"a second step is named {each.__name__}", mend="rename one of them")
                raise error.at(*self.source(each))
        return steps

    def step(self, function: StepFunction) -> None:
        name, (file, line) = function.__name__, self.source(function)
        current.views, current.replays = [], []
        self.tell("started", name=name, file=file, line=line, segment=self.mark())
        try:
            returned = function()
        except Unavailable as lack:
            self.tell("skipped", reason=pack(self.placed(lack, lack)))
            return
        try:
            if not isinstance(returned, Mapping | None):
                mend = 'write a plain function that returns a dict, as in {"total": 36}, or nothing'
                raise Mistake(f"step {name} returned a {type(returned).__name__}", mend=mend)
            figures = {str(key): to_json(value, f"figure {key}") for key, value in (returned or {}).items()}
        except Mistake as error:
            raise error.at(file, line) from None
        self.tell("done", segment=self.mark(), figures=figures, views=current.views, replays=current.replays)

    def source(self, function: Any) -> tuple[str, int]:
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__
        return shown_path(function.__code__.co_filename, self.root), function.__code__.co_firstlineno

    def placed(self, problem: GaaiError, raised: BaseException) -> GaaiError:
        """Point a problem at the runner's line, or else at the page's."""
        if isinstance(raised, SyntaxError) and raised.filename and os.path.exists(raised.filename):
            problem.at(shown_path(raised.filename, self.root), raised.lineno)
        frames = _authors_frames(raised)
        for frame in [each for each in frames if each.filename == self.runner_file][-1:] or frames[-1:]:
            problem.at(shown_path(frame.filename, self.root), frame.lineno)
        return problem.at(shown_path(self.job["page"], self.root), self.job["runner_line"])

    def crash(self, error: BaseException) -> CannotRun:
        summary = traceback.TracebackException.from_exception(error)
        summary.stack = traceback.StackSummary.from_list(_authors_frames(error))
        detail = "".join(summary.format()).replace(f'File "{self.root}{os.sep}', 'File "')
        mend = f"correct the runner, then try `{self.job['command']}`"
        return CannotRun(f"the lesson raised {type(error).__name__}", detail=detail, mend=mend)


def _authors_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [each for each in frames if not (is_library(each.filename) or each.filename.startswith(_ENGINE))]


def _checkout(pin: dict[str, Any]) -> Checkout:
    kind = Repository if pin["locking"] else Checkout
    return kind(Path(pin["folder"]), Lock(pin["commit"], pin["files"], set(pin["absent"])))


def main(job: dict[str, Any]) -> NoReturn:
    """Run the lesson that a job describes, with its output on descriptors 1 and 2, and exit."""
    os.chdir(job["root"])
    sys.argv = [job["runner"]]
    # Unbuffered, so that these and the child processes' output keep their order.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(number, "w", False), "utf-8", "backslashreplace", "\n", write_through=True)
        for number in (1, 2)
    )
    with open(job["journal"], "w", encoding="utf-8") as journal:
        run, observer = _Run(job, journal), Observer()
        # Warnings name this machine's paths, so they go to the author and not to the page.
        warnings.showwarning = lambda *warning, **_: run.tell(
            "warned", text=warnings.formatwarning(*warning[:4])
        )
        current.values, current.printed = job["values"], run.mark
        current.checkout = _checkout(job["pin"]) if job["pin"] else None
        for pattern in job["inputs"] or ():
            observer.note("matches", pattern)
        observer.start()
        run.lesson()
        used = current.checkout.used if current.checkout else Lock("")
        run.tell("ended", files=used.files, absent=sorted(used.absent), **observer.report())
        atexit._run_exitfuncs()
    os._exit(0)


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_bytes()))
