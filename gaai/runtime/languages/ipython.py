"""A notebook's Python, with IPython's magics and shell escapes."""

import re
from types import ModuleType

from gaai.runtime.job import Job
from gaai.runtime.languages.language import Interpreter, Language


def _start(job: Job, main: ModuleType) -> Interpreter:
    from gaai.runtime.languages.ipython_shell import IPythonShell  # IPython is an extra, and slow to load

    return IPythonShell(job, main)


def _lexer(code: str) -> str:
    return "ipython3" if re.search(r"(?m)^[ \t]*[%!]|\?$", code) else "python"


IPYTHON = Language(
    name="ipython",
    program="IPython",
    start=_start,
    lexer=_lexer,
    kernel="python",
    options=("raises",),
    in_notebook=lambda cell: [cell.code],
    has_display=True,
)
