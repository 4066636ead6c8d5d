"""The Python side of a reader's Run or Check. It runs under Pyodide, in a browser's worker or in Node."""

import importlib
import itertools
import json
import os
import pickle
import shutil
import sys
import traceback
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from markupsafe import Markup

from gaai.errors import GaaiError, Unavailable
from gaai.runtime.attempts import attempt
from gaai.runtime.blame import Blame, Place
from gaai.runtime.blocking_loop import use_blocking_loops
from gaai.runtime.display import adapt_libraries
from gaai.runtime.events import Finished, Started, View
from gaai.runtime.in_process import MemoryJournal, TooMuchOutput, run_here
from gaai.runtime.job import Job
from gaai.site import rich

ROOT = Path("/course")
LESSON = ".lesson"  # in a lesson's archive: its job, and the folders on its import path
_PACKAGE = Path(__file__).parent.parent
_STREAMED = 20_000
_view_numbers = itertools.count(1)


@dataclass
class Reply:
    """`outcome` is "passed", "failed", "unmet" (a check's assertion), "earlier" (cell) or "flooded".

    `missing` is the module that was sought last, if an import failed: Pyodide may have a package for it.
    """

    journal: MemoryJournal
    outcome: str = "passed"
    message: str = ""
    html: str = ""
    missing: str = ""
    undrawn: list[GaaiError] = field(default_factory=list)

    def for_page(self) -> str:
        """What the page shows, as JSON."""
        return json.dumps({"outcome": self.outcome, "message": self.message, "html": self.html})

    def write_log(self, file: str) -> None:
        """Leave what `gaai check --browser` compares."""
        Path(file).write_bytes(pickle.dumps((self.journal.events, self.journal.segments, self.undrawn)))


@dataclass
class _Witness(Blame):
    """It keeps the exception that ended a run, and as an import finder, the last module that none found."""

    own: Sequence[str] = ()
    error: BaseException | None = None
    sought: str = ""

    def problems(self, error: BaseException, step: Place | None) -> list[GaaiError]:
        if not isinstance(error, Unavailable) or getattr(step, "name", "") in self.own:
            self.error = error
        return super().problems(error, step)

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        self.sought = name.partition(".")[0]


def answer(archive: str, request: str, send: Callable[[str], None]) -> Reply:
    """Run the cell that a request names, with its edits. `send` gets the start of its output as it comes."""
    asked = json.loads(request)
    whole = _unpack(archive)
    job = replace(whole, cells=attempt(whole.cells, asked["name"], asked["edits"]))
    own = [cell.name for cell in itertools.dropwhile(lambda cell: cell.name != asked["name"], job.cells)]
    sent = 0

    def heard(step: str, text: str) -> None:
        nonlocal sent
        if step in own and sent < _STREAMED:
            send(text[:_STREAMED])
            sent += len(text)

    reply, witness = Reply(MemoryJournal(job.max_output, heard)), _Witness(job, own=own)
    sys.meta_path.append(witness)
    try:
        run_here(job, reply.journal, witness)
    finally:
        sys.meta_path.remove(witness)
    reply.html = "".join(_drawn(reply, own, asked["labels"]))
    if error := witness.error:
        reply.missing = witness.sought if isinstance(error, ImportError) else ""
        reply.outcome, reply.message = _failure(error, job, own, reply.journal.step)
    return reply


def _unpack(archive: str) -> Job:
    """Each run starts from the lesson's files as they were published, with none of its modules imported."""
    os.chdir("/")
    shutil.rmtree(ROOT, ignore_errors=True)
    ROOT.mkdir()
    with zipfile.ZipFile(archive) as files:
        job, folders = pickle.loads(files.read(LESSON))
        paths = {
            files.extract(name, _PACKAGE.parent if name.startswith("gaai/") else ROOT)
            for name in files.namelist()
            if name != LESSON
        }
    for path in paths:
        os.utime(path, (0, 0))  # so that its bytecode is good for the next run too
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") or "" if hasattr(module, "__dict__") else ""
        if file in paths or file.startswith(f"{ROOT}/"):
            del sys.modules[name]
            parent, _, child = name.rpartition(".")
            getattr(sys.modules.get(parent), "__dict__", {}).pop(child, None)
    sys.path[:] = [
        *(str(ROOT / each) for each in folders),
        *(each for each in sys.path if not each.startswith(str(ROOT))),
    ]
    importlib.invalidate_caches()
    os.chdir(ROOT)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    return Job(root=ROOT, folder=ROOT, **job)


def _drawn(reply: Reply, own: list[str], labels: dict[str, str]) -> Iterator[str]:
    """The output of the reader's cells, as far as they got."""
    segments, events = reply.journal.segments, reply.journal.events
    for start, end in itertools.pairwise(events):
        if isinstance(start, Started) and start.name in own:
            position, last = end.span if isinstance(end, Finished) else (start.segment, len(segments))
            for view in [*(end.views if isinstance(end, Finished) else ()), None]:
                first, after = view.span if view else (last, last)
                yield _text("".join(segments[position:first]))
                if view:
                    yield _view(view, start.name, labels, reply) or _text("".join(segments[first:after]))
                position = after


def _text(text: str) -> str:
    drawn = Markup('<pre class="gaai-output"><code tabindex="0">{}</code></pre>')
    return drawn.format(rich.verbatim(text.strip("\n"))) if text.strip() else ""


def _view(view: View, step: str, labels: dict[str, str], reply: Reply) -> str:
    """A browser has no sanitiser at hand, so HTML gets a frame, Markdown has none, and LaTeX stays text."""
    from gaai.site.views import render_view, templates

    match view.kind:
        case "text.latex":
            return ""
        case "text.html":
            html = rich.framed(view.data)
        case "text.markdown":
            html = rich.safe_markdown(view.data)
        case _:
            try:
                html = render_view(
                    templates(ROOT, labels), ROOT, view, step, id=f"gaai-live-view-{next(_view_numbers)}"
                )
            except GaaiError as error:
                reply.undrawn.append(error.plain())
                return ""
    return Markup('<div class="gaai-view">{}</div>').format(html)


def _failure(error: BaseException, job: Job, own: list[str], step: str) -> tuple[str, str]:
    if isinstance(error, TooMuchOutput):
        return "flooded", ""
    summary = traceback.TracebackException.from_exception(error)
    frames = [each for each in summary.stack if each.filename.startswith(("<", str(ROOT))) and each.line]
    check = job.cells[-1] if len(own) > 1 else None
    if isinstance(error, AssertionError) and frames and check and frames[-1].filename == f"<{check.name}>":
        return "unmet", str(error) or frames[-1].line or ""
    summary.stack = traceback.StackSummary.from_list(frames)
    text = "".join(summary.format(chain=False))
    for cell in job.cells:
        shown = "check" if cell is check else "cell" if cell.name in own else "earlier cell"
        text = text.replace(f'"<{cell.name}>"', f'"<{shown}>"')
    return "failed" if step in own else "earlier", text.replace(f'"{ROOT}/', '"').rstrip()


def prepare() -> None:
    """Set the interpreter up, once."""
    sys.dont_write_bytecode, sys.pycache_prefix = False, "/tmp/bytecode"
    use_blocking_loops()
    adapt_libraries(in_ipython=False)
