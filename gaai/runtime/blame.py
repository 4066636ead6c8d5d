"""Turning what a lesson raised into problems that point at the author's own line."""

import os
import re
import traceback
from dataclasses import dataclass

from gaai.errors import CannotRun, GaaiError, flatten, out_of_space
from gaai.runtime.events import Started
from gaai.runtime.job import Cell, Job
from gaai.runtime.libraries import is_authors


def cell_file(cell: Cell) -> str:
    """What Python calls a cell's code. Its lines count from the cell's first, so prose can move it freely."""
    return f"<{cell.name}>"


def traceback_text(error: BaseException) -> str:
    """A traceback for readers: the author's frames alone, in a form that all Python versions share."""
    lines = ["Traceback (most recent call last):"]
    for frame in _authors_frames(error):
        name = "<cell>" if frame.filename.startswith("<") else os.path.basename(frame.filename)
        lines += [f'  File "{name}", in {frame.name}', f"    {frame.line}"]
    kind = type(error)
    module = "" if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}."
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return "\n".join([*lines, f"{module}{kind.__qualname__}" + (f": {message}" if message else "")])


@dataclass
class Blame:
    """A line of a cell or of `runner_file` is preferred to one of a module that they use."""

    job: Job
    runner_file: str | None = None

    def problems(self, error: BaseException, step: Started | None) -> list[GaaiError]:
        """The problems that an exception stands for, each with its place."""
        found = error if isinstance(error, GaaiError) else out_of_space(error) or self._crash(error)
        place = self._place(error) or ((step.file, step.line) if step else (self.job.page, self.job.line))
        return [problem.plain().at(*place) for problem in flatten(found)]

    def shown(self, file: str, line: int) -> tuple[str, int]:
        """A place that Python names, as the author knows it."""
        for cell in self.job.cells:
            if cell_file(cell) == file:
                return cell.file or self.job.page, cell.line + line
        return self.job.shown(file), line

    def _place(self, error: BaseException) -> tuple[str, int] | None:
        own = {self.runner_file, *map(cell_file, self.job.cells)}
        if isinstance(error, SyntaxError):
            file = error.filename or ""
            if file in own or os.path.exists(file):
                return self.shown(file, error.lineno or 1)
        frames = _authors_frames(error)
        frames = [frame for frame in frames if frame.filename in own] or frames
        return self.shown(frames[-1].filename, frames[-1].lineno or 1) if frames else None

    def _crash(self, error: BaseException) -> CannotRun:
        summary = traceback.TracebackException.from_exception(error)
        summary.stack = traceback.StackSummary.from_list(_authors_frames(error))
        detail = re.sub(
            r'File "(.*?)", line (\d+)',
            lambda found: 'File "{}", line {}'.format(*self.shown(found[1], int(found[2]))),
            "".join(summary.format()),
        )
        what = "the runner" if self.job.runner and not self.job.cells else "the code"
        mend = f"correct {what}, then try `{self.job.command}`"
        if isinstance(error, EOFError) and "reading a line" in str(error) and self.job.cells:
            mend = 'give the cell every line that input() reads, as in stdin="Ada\\n36"'
        return CannotRun(f"the lesson raised {type(error).__name__}", detail=detail, mend=mend)


def _authors_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    # Compiled libraries name their sources by relative paths, and generated code has none.
    known = (
        each for each in frames if os.path.isabs(each.filename) or (each.filename[0] == "<" and each.line)
    )
    return [each for each in known if is_authors(each.filename)]
