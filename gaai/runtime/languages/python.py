"""Plain Python, in which the value of a last expression is shown."""

import __future__

import ast
import inspect
import linecache
from functools import partial
from types import ModuleType
from typing import Any

from gaai.errors import Mistake, choose_from
from gaai.runtime.blame import cell_file
from gaai.runtime.commands import Printed
from gaai.runtime.executor import awaited, raising
from gaai.runtime.job import Cell, Job
from gaai.runtime.languages.checks import watched
from gaai.runtime.languages.language import Language
from gaai.runtime.outputs.display import display
from gaai.runtime.outputs.plots import show_open_figures

KERNELSPEC = {"name": "python3", "language": "python", "display_name": "Python 3"}


class Python:
    """Runs cells in the page's `__main__`. The other forms of Python replace `run_code`."""

    def __init__(self, job: Job, main: ModuleType) -> None:
        self._page, self._names = job.page, vars(main)

    def run(self, cell: Cell) -> dict[str, object]:
        """Run a cell, show the plots that it left open, and return its figures."""
        lines = cell.code.splitlines(keepends=True)
        linecache.cache[cell_file(cell)] = (len(cell.code), None, lines, cell_file(cell))
        # A session goes on after the error, and so catches it itself.
        raising(partial(self.run_code, cell), "" if cell.prompts else cell.raises, optional=cell.may_raise)
        show_open_figures()
        for name in cell.figures:
            if name not in self._names:
                mend = choose_from(name, (each for each in self._names if not each.startswith("_")))
                raise Mistake(f"the figure {name} is no variable", file=self._page, line=cell.line, mend=mend)
        return {name: self._names[name] for name in cell.figures}

    def run_code(self, cell: Cell) -> None:
        """Run the code alone, and raise what it raises."""
        tree = ast.parse(cell.code, cell_file(cell))
        tree = watched(tree) if cell.role == "check" else tree
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            self._execute(tree, "exec", cell)
            return
        self._execute(ast.Module(tree.body[:-1], []), "exec", cell)
        value = self._execute(ast.Expression(last.value), "eval", cell)
        after = cell.code.split("\n")[(last.end_lineno or 1) - 1].encode()[last.end_col_offset :]
        if value is not None and not after.lstrip().startswith(b";"):
            self._names["_"] = value
            if not isinstance(value, Printed):
                display(value)

    def _execute(self, tree: Any, mode: str, cell: Cell) -> object:
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | self._names.get("__future_flags__", 0)
        code = compile(tree, cell_file(cell), mode, flags, dont_inherit=True)
        if future := code.co_flags & __future__.annotations.compiler_flag:
            self._names["__future_flags__"] = future  # it lasts for the page, as at Python's prompt
        value = eval(code, self._names)
        return awaited(value) if code.co_flags & inspect.CO_COROUTINE else value


PYTHON = Language(
    name="python",
    program="Python",
    start=Python,
    lexer=lambda code: "python",
    fences=("python", "py", "python3", "py3"),
    options=("figures", "raises", "stdin"),
    in_notebook=lambda cell: [cell.code],
    in_browser=True,
    has_exercises=True,
    is_plain_python=True,
)
