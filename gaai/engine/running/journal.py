"""Turning what a lesson's process left behind into a result."""

import re
import tempfile
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, pairwise, takewhile
from typing import Any

from gaai import terminal
from gaai.diffs import diff
from gaai.engine.checking.masking import masking, rewritten, without_folders, without_random_names
from gaai.engine.checking.tolerance import within
from gaai.engine.checking.typed_output import hides_failure, is_as_typed
from gaai.engine.results import Output, Result, StepResult
from gaai.engine.source.chunks import whole_lines
from gaai.engine.source.lessons import Lesson
from gaai.engine.source.settings import Mask
from gaai.errors import CannotRun, Drift, GaaiError, Mistake
from gaai.runtime.blame import Blame
from gaai.runtime.events import GROUP, Ended, Event, Failed, Finished, Reached, Skipped, Started, View, Warned
from gaai.runtime.job import JOURNAL_FULL, Cell, Exit, Job, Prompt
from gaai.runtime.redrawing import settled
from gaai.runtime.workspace import Workspace

Clean = Callable[[Any], Any]
_without_folders = lru_cache(without_folders)  # most lessons ask for the same


@dataclass(frozen=True)
class RunLog:
    """A run's events, the segments of what it printed, how it ended, and where it worked."""

    events: list[Event]
    segments: list[str]
    exit: Exit
    workspace: Workspace = field(default_factory=Workspace)

    @property
    def ended(self) -> Ended | None:
        """None if the process was stopped, or died."""
        return next((event for event in reversed(self.events) if isinstance(event, Ended)), None)


def to_result(lesson: Lesson, job: Job, log: RunLog, masks: Sequence[Mask]) -> Result:
    """Assemble the steps, with the masks applied."""
    clean, cells = _cleaner(job, log, masks), {cell.name: cell for cell in job.cells}
    events, segments = settled(_within_limit(job, log), log.segments)
    segments = [clean(re.sub(r"(?<!\r)\r+\n", "\n", segment)) for segment in segments]
    segments = [
        re.sub(r"<(cell-[\w-]+)>", lambda found: "<cell>" if found[1] in cells else found[0], segment)
        for segment in segments
    ]
    steps: list[StepResult] = []
    problems: list[GaaiError] = []
    mistyped: list[GaaiError] = []
    notes, blocked, started = [], None, None
    for event in events:
        match event:
            case Started():
                started = event
            case Finished() | Skipped() if started:
                step, started = _step(started, event, segments, clean), None
                if isinstance(event, Finished) and step.breaks:
                    step = _as_typed(step, cells[step.name], event.statuses, mistyped)
                steps.append(step)
            case Skipped():
                blocked = event.reason
            case Failed(problem):
                problems.append(problem)
                problem.step = started.name if started else None
                if started and not lesson.reader.is_template and problem.mend.endswith(f"`{job.command}`"):
                    problem.mend += (
                        f"; if the cell may raise, write {lesson.setting('raises', f'[{started.name}]')}; "
                        "if the lesson can't run here, list it under frozen:"
                    )
            case Warned():
                notes.append(_at_page_lines(event.text.rstrip(), job))
    if log.exit.limit or log.ended is None:
        problems = [_stopped_early(lesson, job, started, log.exit)]
    if problems and (printed := "".join(segments[started.segment if started else -1 :]).rstrip()):
        problems[0].detail = f"{_last_lines(printed)}\n\n{problems[0].detail}"
    if segments[0].strip() and not problems:
        notes.append(f"{lesson.page}: printed outside any step, and so not published: {segments[0][:200]!r}")
    problems += [*mistyped, *_repeated_figures(steps)]
    if log.ended is None:
        return Result(lesson, steps, problems)
    return Result(lesson, steps, problems, blocked, notes, log.ended.observed, log.ended.pinned)


def so_far(lesson: Lesson, job: Job, log: RunLog, masks: Sequence[Mask]) -> Result:
    """The steps that have ended, and the one that runs. Its output may end in half a secret, and waits."""
    end, ended = 0, Ended()
    for number, event in enumerate(log.events):
        if isinstance(event, Reached) and event.segment < len(log.segments):
            end, ended = number, Ended(event.observed)
    steps = to_result(lesson, job, replace(log, events=[*log.events[:end], ended]), masks).steps
    started = next((event for event in log.events[end:] if isinstance(event, Started)), None)
    return Result(lesson, steps, observed=ended.observed, running=True, running_step=started)


def _within_limit(job: Job, log: RunLog) -> list[Event]:
    """A run goes on for a moment after it has printed too much. Its events end in the step that did."""
    if log.exit.limit != "max_output":
        return log.events
    sizes = list(accumulate(len(segment.encode()) for segment in log.segments))
    last = min(bisect(sizes, job.max_output), len(sizes) - 1)
    return list(takewhile(lambda event: not isinstance(event, Finished) or event.span[1] <= last, log.events))


def _cleaner(job: Job, log: RunLog, masks: Sequence[Mask]) -> Clean:
    """It puts the author's paths in the place of a copy's, masks, and hides what is this machine's own."""
    copies = [
        Mask(pattern=re.escape(str(log.workspace.private(folder))), replace=str(folder).replace("\\", r"\\"))
        for folder in log.workspace.folders
        if log.workspace.copied_at
    ]
    masked, observed = masking([*copies, *masks]), log.ended and log.ended.observed
    temporary = tuple(observed.temporary) if observed else ()
    placeless = _without_folders(job.root, job.checkout.folder if job.checkout else None, temporary)
    code = "\n".join(cell.source for cell in job.cells)
    if job.runner_file and job.runner_file.is_file():
        code += "\n" + job.runner_file.read_text("utf-8", errors="replace")
    # The temporary files of this process are known by name, but for those of tempfile.mktemp.
    has_unseen_files = "mktemp" in code or not observed or observed.escaped

    def portable(text: str) -> str:
        return without_random_names(placeless(text), code) if has_unseen_files else placeless(text)

    def clean(value: Any) -> Any:
        return rewritten(rewritten(value, masked) if copies or masks else value, portable, keys=True)

    return clean


def _step(start: Started, end: Finished | Skipped, segments: list[str], clean: Clean) -> StepResult:
    step = StepResult(start.name, start.file, start.line, rules=start.rules, started=start.at)
    if isinstance(end, Skipped):
        end.reason.message = f"{step.title} did not run: {end.reason.message}"
        return replace(step, skipped=end.reason)
    firsts = {view.span[0] for view in end.views} | set(end.breaks)
    text, lines, line = "", {}, 0
    for number in range(*end.span):
        if number in firsts and text and not text.endswith("\n"):  # each starts on a line of its own
            text, line = text.rstrip("\r") + "\n", line + 1
        lines[number] = line
        text, line = text + segments[number], line + segments[number].count("\n")
    placed = (replace(view, span=(lines[view.span[0]], lines[view.span[1]])) for view in end.views)
    views = [replace(view, data=clean(view.data)) for each in placed for view in _ungrouped(each, clean)]
    # A file can't keep a carriage return before a line end, and a terminal shows none.
    output = Output(re.sub(r"\r+(\n|\Z)", r"\1", text) if "\r" in text else text, clean(end.figures), views)
    breaks = tuple(lines[number] for number in end.breaks)
    replays = tuple(dict.fromkeys(replace(each, note=clean(each.note)) for each in end.replays))
    return replace(step, output=output, replays=replays, breaks=breaks, is_new=end.redraws.is_new)


def _ungrouped(view: View, clean: Clean) -> list[View]:
    if view.kind != GROUP:
        return [view]
    starts = accumulate((clean(form.printed).count("\n") for form in view.data), initial=view.span[0])
    spans = zip(view.data, pairwise(starts), strict=True)
    return [View(form.kind, form.data, span) for form, span in spans if form.kind]


def _at_page_lines(warning: str, job: Job) -> str:
    if place := re.match(r"(<.*?>):(\d+)", warning):
        file, line = Blame(job).shown(place[1], int(place[2]))
        return f"{file}:{line}{warning[place.end() :]}"
    return warning


def _last_lines(printed: str) -> str:
    return "\n".join(["It had printed:", *printed.rstrip()[-1500:].split("\n")[-15:]])


def _as_typed(step: StepResult, cell: Cell, statuses: list[int], problems: list[GaaiError]) -> StepResult:
    """Check the output that is typed on the page. If it matches, it is stored instead of the real output.

    In a cell that varies, the real output is kept where the typed one doesn't match.
    """
    lines, parts = whole_lines(step.output.text), []
    for number, (prompt, (first, end)) in enumerate(zip(cell.prompts, pairwise(step.breaks), strict=False)):
        printed = "".join(lines[first:end])
        if prompt.typed:
            shown = terminal.plain(printed)
            matches = is_as_typed(prompt.typed, shown) or within(prompt.typed, shown, cell.rules.tolerance)
            problem = _hidden_failure(cell, prompt, shown, statuses[number] if statuses else 0)
            if not (matches or cell.rules.varies):
                problem = Drift(
                    "changed: this is not the output that is typed on the page",
                    detail=diff(prompt.typed, shown, ("typed", "now")),
                    mend="correct the page; write ... for any text, or type no output and let gaai show it",
                )
            if problem:
                problem.step = step.name
                problems.append(problem.at(step.file, step.line + 1 + prompt.offset))
            printed = prompt.typed if matches else printed
        parts.append(printed)
    breaks = tuple(accumulate((part.count("\n") for part in parts), initial=0))
    was, now, views = step.breaks[-1], breaks[-1], []
    for view in step.output.views:  # those of the prompts go below the last one, and stand for no text
        first, end = view.span if view.span[0] >= was else (was, was)
        views.append(replace(view, span=(first - was + now, end - was + now)))
    text = "".join([*parts, *lines[was:]])
    return replace(step, output=replace(step.output, text=text, views=views), breaks=breaks)


def _hidden_failure(cell: Cell, prompt: Prompt, shown: str, status: int) -> GaaiError | None:
    is_declared = bool(cell.raises) or (cell.status is not None and status in (0, cell.status))
    if is_declared or not hides_failure(prompt, shown, failed=status != 0):
        return None
    what = f"exited with status {status}" if status else "printed a traceback"
    option = f', or add status="{status}" to the cell' if status else ""
    return CannotRun(
        f"`{prompt.code.strip()}` {what}, and the output that is typed on the page doesn't show that failure",
        detail=_last_lines(shown),
        mend=f"correct it; if the lesson shows this failure, type its message{option}",
    )


def _stopped_early(lesson: Lesson, job: Job, step: Started | None, ending: Exit) -> CannotRun:
    if ending.limit == "timeout":
        what = f"was stopped at the lesson's time limit of {job.timeout:g} s"
        mend = "shorten the lesson, or raise its limit: " + lesson.setting("timeout", f"{job.timeout * 5:g}")
    elif ending.limit == "max_output":
        what = f"was stopped at the lesson's output limit of {job.max_output} bytes"
        mend = "print less, or raise the gaai plugin's max_output:"
    elif ending.status == JOURNAL_FULL:
        mend = "free some space there"
        return CannotRun("the run could not be written down", file=tempfile.gettempdir(), mend=mend)
    else:
        status = ending.status or 0
        what = f"died of signal {-status}" if status < 0 else f"ended the process, with status {status}"
        mend = f"correct the code, then try `{job.command}`"
    if step:
        title = StepResult(step.name, step.file, step.line).title
        return CannotRun(f"{title} {what}", file=step.file, line=step.line, mend=mend)
    return CannotRun(f"the lesson {what}", file=job.page, line=job.line, mend=mend)


def _repeated_figures(steps: list[StepResult]) -> Iterator[Mistake]:
    owners: dict[str, StepResult] = {}
    for step in steps:
        for name in step.output.figures:
            if (owner := owners.setdefault(name, step)) is not step:
                message = f"{step.title} and the step on line {owner.line} both return the figure {name}"
                yield Mistake(message, file=step.file, line=step.line, mend="rename one of the figures")
