"""The Python side of a reader's Run or Check. It runs under Pyodide, in a browser's worker or in Node.

An interpreter serves one run. After the snapshot's `prepare`, it gets `resume`, `open_lesson`, perhaps
`run_ahead`, and `answer`.
"""

import itertools
import json
import os
import pickle
import sys
import traceback
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup

from gaai.errors import GaaiError
from gaai.files import PACKAGE
from gaai.pages.words import gettext_for
from gaai.render import rich
from gaai.render.views import render_view, templates
from gaai.runtime import browser
from gaai.runtime.attempts import own_cells
from gaai.runtime.blame import cell_file
from gaai.runtime.events import Ended, Failed, Finished, Started, View
from gaai.runtime.job import Job
from gaai.runtime.languages import checks
from gaai.runtime.outputs.display import adapt_libraries
from gaai.runtime.redrawing import settled
from gaai.runtime.session import current
from gaai.site.live import LESSON
from gaai.site.live.imports import MissingModules, is_caused_by_import
from gaai.site.live.mistakes import Gettext, hint, values_seen
from gaai.site.live.run import Run

ROOT = Path("/course")
_view_numbers = itertools.count(1)
_missing = MissingModules()
_run: Run


@dataclass
class Reply:
    """`outcome` is "passed", "failed", "unmet" (a check), "earlier" (cell), "flooded" or "asking".

    `cells` are those that an error passed through. Pyodide may have packages for the `missing` modules.
    """

    journal: browser.MemoryJournal
    outcome: str = "passed"
    message: str = ""
    hint: str = ""
    html: str = ""
    cells: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    import_failed: bool = False
    undrawn: list[GaaiError] = field(default_factory=list)

    def for_page(self) -> str:
        """What the scripts need, as JSON."""
        names = "outcome", "message", "hint", "html", "cells", "missing", "import_failed"
        return json.dumps({name: getattr(self, name) for name in names})

    def log(self) -> bytes:
        """What `gaai check --browser` compares."""
        return pickle.dumps((self.journal.events, self.journal.segments, self.undrawn))


def prepare() -> None:
    """Set up the interpreter of which the snapshot is taken."""
    sys.dont_write_bytecode = True
    browser.use_blocking_loops()
    browser.make_sleep_skippable()
    adapt_libraries(in_ipython=False)


def resume(load: Callable[[str], Any], store: Callable[[str, bytes], None]) -> None:
    """Set up a copy of the snapshot. The arguments are JavaScript's, and keep bytecode for all copies."""
    browser.share_bytecode(lambda key: (array := load(key)) and array.to_bytes(), store)
    sys.meta_path.append(_missing)


def open_lesson(archive: str, seed: int) -> None:
    """Put the lesson's files in place, as they were published. `seed` serves if the course sets none."""
    global _run
    ROOT.mkdir()
    with zipfile.ZipFile(archive) as files:
        job, folders = pickle.loads(files.read(LESSON))
        for name in files.namelist():
            if name != LESSON:
                files.extract(name, PACKAGE.parent if name.startswith("gaai/") else ROOT)
    sys.path[:0] = [str(ROOT / each) for each in folders]
    os.chdir(ROOT)
    job["seed"] = seed if job["seed"] is None else job["seed"]
    _run = Run(Job(root=ROOT, folder=ROOT, **job))


def is_ready_for(request: str) -> bool:
    """Whether this request would itself start by doing all that has been done ahead."""
    return _run.is_ready_for(_run.job(json.loads(request)))


def run_ahead(request: str) -> bool:
    """Do the next piece of a request's set-up, while the reader is not waiting. Say whether there is more."""
    return _run.go_ahead(_run.job(json.loads(request)))


def answer(
    request: str, send: Callable[[str], None], asks: Callable[[str], None], skip: Callable[[float], None]
) -> Reply:
    """Run the cell that a request names, with its edits. `send` gets the start of its output as it comes.

    If the code needs a line that is not among the request's answers, `asks` gets the page's reply, and Python
    exits.
    """
    asked = json.loads(request)
    job = _run.job(asked)

    def ask() -> None:
        asks(_reply(job, asked["labels"], "asking").for_page())

    is_typed = "answers" in asked and not own_cells(job)[0].stdin
    _run.finish(job, send, browser.typed_lines(asked["answers"], skip, ask) if is_typed else None)
    return _reply(job, asked["labels"], "passed")


def _reply(job: Job, labels: dict[str, str], outcome: str) -> Reply:
    reply, error = Reply(_run.journal, outcome), _run.error
    reply.journal.tell(Ended())
    reply.import_failed = is_caused_by_import(error)
    reply.missing = _missing.wanted(import_failed=reply.import_failed)
    reply.html = "".join(_output_html(reply, [cell.name for cell in own_cells(job)], labels))
    if isinstance(error, browser.TooMuchOutput):
        reply.outcome = "flooded"
    elif error is not None:
        _explain(error, job, reply, gettext_for(labels))
    return reply


def _output_html(reply: Reply, own: list[str], labels: dict[str, str]) -> Iterator[str]:
    """The output of the reader's cells, as far as they got."""
    events, segments = settled(reply.journal.events, reply.journal.segments)
    for start, end in itertools.pairwise(events):
        if isinstance(start, Started) and start.name in own:
            position, last = end.span if isinstance(end, Finished) else (start.segment, len(segments))
            told = current.views if isinstance(end, Failed) and isinstance(_run.error, GaaiError) else []
            for view in [*(end.views if isinstance(end, Finished) else told), None]:
                first, after = view.span if view else (last, last)
                yield _text("".join(segments[position:first]))
                if view:
                    yield _view(view, start.name, labels, reply) or _text("".join(segments[first:after]))
                position = after


def _text(text: str) -> str:
    drawn = Markup('<pre class="gaai-output"><code tabindex="0">{}</code></pre>')
    return drawn.format(rich.verbatim(text.strip("\n"))) if text.strip() else ""


def _view(view: View, step: str, labels: dict[str, str], reply: Reply) -> str:
    """A browser has no sanitiser, so HTML gets a frame, Markdown loses its HTML, and LaTeX stays text."""
    match view.kind:
        case "text.latex" | "text.unshown":
            return ""
        case "text.html":
            html = rich.framed(view.data)
        case "text.markdown":
            html = rich.safe_markdown(view.data)
        case _:
            try:
                unique = f"gaai-live-view-{step}-{next(_view_numbers)}"
                html = render_view(templates(ROOT, labels), ROOT, view, step, id=unique)
            except GaaiError as error:
                reply.undrawn.append(error.plain())
                return ""
    return Markup('<div class="gaai-view">{}</div>').format(html)


def _explain(error: BaseException, job: Job, reply: Reply, gettext: Gettext) -> None:
    own = own_cells(job)
    check = own[1] if len(own) > 1 else None
    summary = traceback.TracebackException.from_exception(error)
    frames = [each for each in summary.stack if each.filename.startswith(("<", str(ROOT))) and each.line]
    reply.cells = [reply.journal.step, *(each.filename[1:-1] for each in frames)]
    if isinstance(error, AssertionError) and frames and check and frames[-1].filename == cell_file(check):
        line = max((each for each in checks.seen if each <= (frames[-1].lineno or 0)), default=0)
        code = frames[-1].line or ""
        seen = {} if code.startswith("raise") else checks.seen.get(line, {})
        reply.outcome, reply.message = "unmet", str(error) or "\n".join([code, *values_seen(seen, gettext)])
        reply.hint = hint(error, own[0], check, seen, gettext)
        return
    is_own = any(cell.name == reply.journal.step for cell in own)
    reply.outcome = "failed" if is_own else "earlier"
    if isinstance(error, GaaiError) and not frames:  # from a language without tracebacks
        failed = next(cell for cell in job.cells if cell.name == reply.journal.step)
        reply.message = gettext(error.message)
        if failed is check:
            reply.outcome = "unmet"
        if line := (error.line or failed.line) - failed.line:
            reply.message = gettext("Line {line}: {words}").format(line=line, words=reply.message)
        return
    summary.stack = traceback.StackSummary.from_list(frames)
    text = "".join(summary.format(chain=False))
    for cell in job.cells:
        shown = "check" if cell is check else "cell" if cell in own else "earlier cell"
        text = text.replace(f'"{cell_file(cell)}"', f'"<{shown}>"')
    reply.message = text.replace(f'"{ROOT}/', '"').rstrip()
    reply.hint = hint(error, own[0], check, {}, gettext) if is_own else ""
