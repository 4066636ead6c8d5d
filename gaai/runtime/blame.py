"""Turning what a lesson raised into problems that point at the author's own line."""

import os
import traceback
from dataclasses import dataclass

from gaai.errors import CannotRun, GaaiError, flatten
from gaai.files import shown_path
from gaai.runtime.job import Job
from gaai.runtime.observer import is_library

_RUNTIME = os.path.dirname(__file__)


@dataclass
class Blame:
    """A line of `runner_file` is preferred to one of a module that it uses."""

    job: Job
    runner_file: str | None = None

    def problems(self, error: BaseException) -> list[GaaiError]:
        """The problems that an exception stands for, each with its place."""
        found = flatten(error) if isinstance(error, GaaiError) else [self._crash(error)]
        return [self._placed(problem.plain(), error) for problem in found]

    def _placed(self, problem: GaaiError, raised: BaseException) -> GaaiError:
        if isinstance(raised, SyntaxError) and raised.filename and os.path.exists(raised.filename):
            problem.at(shown_path(raised.filename, self.job.root), raised.lineno)
        frames = _authors_frames(raised)
        for frame in [each for each in frames if each.filename == self.runner_file][-1:] or frames[-1:]:
            problem.at(shown_path(frame.filename, self.job.root), frame.lineno)
        return problem.at(self.job.page, self.job.line)

    def _crash(self, error: BaseException) -> CannotRun:
        summary = traceback.TracebackException.from_exception(error)
        summary.stack = traceback.StackSummary.from_list(_authors_frames(error))
        detail = "".join(summary.format()).replace(f'File "{self.job.root}{os.sep}', 'File "')
        mend = f"correct the runner, then try `{self.job.command}`"
        return CannotRun(f"the lesson raised {type(error).__name__}", detail=detail, mend=mend)


def _authors_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [each for each in frames if not (is_library(each.filename) or each.filename.startswith(_RUNTIME))]
