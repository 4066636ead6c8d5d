"""Running a page's cells of one language in its kernel."""

import difflib
import json
import re
from pathlib import Path
from typing import Any

from gaai import terminal
from gaai.errors import CannotRun, Mistake
from gaai.runtime.executor import raised_nothing
from gaai.runtime.job import Cell, Job
from gaai.runtime.languages.kernels.connection import Kernel, find_kernel
from gaai.runtime.languages.kernels.entry import DIALECTS, Dialect
from gaai.runtime.languages.kernels.plots import described
from gaai.runtime.outputs.receiver import receive

_LINE = "application/x-gaai-line"  # setup.R tells where an error was
# As R's parser, Deno's parser, IPython, Julia and .NET give it.
_PLAIN = re.compile(r"(?m)(?:<text>:|/repl\.tsx?:|^-*> +|top-level scope\s+@ In\[\d+\]:|^\((?=\d+,))(\d+)")
_TRANSPILED = re.compile(r"(?m)^\s*at (?:async )?<anonymous>:(\d+):\d+")
_IMPORT = re.compile(r"""(?m)^import\b(?!\s*[(.])[^"']*["'].*""")


class KernelCells:
    """What the kernel displays takes the same path as what Python does."""

    def __init__(self, job: Job, language: str) -> None:
        self._job, self._language = job, language
        dialect, given = DIALECTS.get(language, Dialect()), job.kernels.get(language, {})
        self._json, self._go_on = given.get("json") or dialect.json, dialect.go_on
        preferred = next((cell.kernel for cell in job.cells if cell.kernel), "")
        self._kernel = Kernel(find_kernel(language, dialect, given.get("name", ""), preferred))
        setup = Path(__file__).with_name(dialect.setup).read_text("utf-8") if dialect.setup else ""
        for code in filter(None, [setup, dialect.seeding(job)]):
            if error := self._quietly(code)[1]:
                message = f"the kernel for {language} could not be set up"
                raise CannotRun(message, detail=error, mend="update it")

    def run(self, cell: Cell) -> dict[str, object]:
        """Run a cell, and return its figures."""
        error: dict[str, Any] = {}
        line = 0
        if self._go_on and cell.raises and cell.may_raise and not cell.kernel:  # in a notebook, it stops
            self._quietly(self._go_on)
        for kind, content in self._kernel.execute(cell.code, is_cell=True):
            if _is_error(kind, content):
                error = error or content
            elif _LINE in content.get("data", ()):
                line = int(content["data"][_LINE])
            else:
                receive(kind, described(content))
        names = ("exception", "error", str(error.get("ename")).partition(":")[0].lower())
        if error and cell.raises and cell.raises.lower() in names:
            print(_summary(error))
        elif error:
            raise self._failure(cell, error, line)
        elif cell.raises and not cell.may_raise:
            raise raised_nothing(cell.raises)
        return {name: self._figure(name) for name in cell.figures}

    def _failure(self, cell: Cell, error: dict[str, Any], line: int) -> CannotRun:
        detail, name = _summary(error), re.split("[:\n]", error.get("ename") or "")[0]
        if not line:  # R tells its line, and its traceback is mostly the kernel's own calls
            traceback = terminal.plain("\n".join(error.get("traceback") or ()))
            detail = traceback if detail in traceback else f"{detail}\n{traceback}"
            line = self._error_line(cell.code, detail)
        return CannotRun(
            f"the lesson raised {'an error' if name.lower() in ('', 'error') else name}",
            file=cell.file or self._job.page,
            line=cell.line + line,
            detail=detail,
            mend=f"correct the code, then try `{self._job.command}`",
        )

    def _error_line(self, code: str, traceback: str) -> int:
        """The line of a cell at which a traceback ends, counted from 1; 0 if it can't be told."""
        if found := _TRANSPILED.search(traceback):
            return self._before_transpiling(code, int(found[1]))
        found = _PLAIN.search(traceback)
        return int(found[1]) if found and int(found[1]) <= code.count("\n") + 1 else 0

    def _before_transpiling(self, code: str, line: int) -> int:
        """Deno counts the lines of its own layout of the code, which a function around that code reveals."""
        body = _IMPORT.sub(lambda found: "imported;" + "\n" * found[0].count("\n"), code)
        body = re.sub(r"(?m)^export ", "", body)
        laid_out, _ = self._quietly(f"console.log(String(async () => {{\n{body}\n}}))")
        their_words, their_lines = _words_and_lines(laid_out.partition("\n")[2])
        our_words, our_lines = _words_and_lines(body)
        matcher = difflib.SequenceMatcher(None, their_words, our_words, autojunk=False)
        pairs = ((a + n, b + n) for a, b, size in matcher.get_matching_blocks() for n in range(size))
        return next((our_lines[b] for a, b in pairs if their_lines[a] == line), 0)

    def _figure(self, name: str) -> object:
        setting = f'kernels: {{{self._language}: {{json: "CODE"}}}}'
        mend = f"write `{setting}` under the gaai plugin, where CODE prints {{name}} as JSON"
        if not self._json:
            raise Mistake(f"gaai doesn't know how a variable of {self._language} becomes JSON", mend=mend)
        printed, error = self._quietly(self._json.replace("{name}", name))
        try:
            return json.loads("" if error else printed)
        except ValueError:
            message = f"the figure {name} is no variable, or can't become JSON"
            raise Mistake(message, detail=error or printed[:500], mend=f"correct it; or, {mend}") from None

    def _quietly(self, code: str) -> tuple[str, str]:
        """What some code of gaai's prints, and its error."""
        messages = list(self._kernel.execute(code, is_cell=False))
        printed = (each["text"] for kind, each in messages if kind == "stream" and each["name"] == "stdout")
        errors = (_summary(each) for kind, each in messages if _is_error(kind, each))
        return "".join(printed), next(errors, "")


def _words_and_lines(code: str) -> tuple[list[str], list[int]]:
    words = list(re.finditer(r"\w+", code))
    return [each[0] for each in words], [code.count("\n", 0, each.start()) + 1 for each in words]


def _is_error(kind: str, content: dict[str, Any]) -> bool:
    return kind == "error" or (kind == "execute_reply" and content["status"] != "ok")


def _summary(error: dict[str, Any]) -> str:
    """Without the traceback, which names the kernel's own files. R's message has its own heading."""
    name, text = error.get("ename") or "Error", terminal.plain(error.get("evalue") or "").strip()
    return text if text.lower().startswith(name.lower()) else f"{name}: {text}".removesuffix(": ")
