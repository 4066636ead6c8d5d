"""Running a notebook's cells in IPython, inside the lesson's own process."""

import atexit
import os
import shutil
import sys
import tempfile
from types import ModuleType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from gaai.runtime.blame import cell_file, traceback_text
from gaai.runtime.events import Form
from gaai.runtime.executor import is_of
from gaai.runtime.job import Cell, Job
from gaai.runtime.languages.installs import guard_installs
from gaai.runtime.languages.python import Python
from gaai.runtime.outputs.plots import figure_bundle, show_open_figures
from gaai.runtime.outputs.receiver import clear, publish, show, update
from gaai.runtime.session import current


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        publish(format_dict, md_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    def publish(self, *arguments: Any, **options: Any) -> None:
        publish(*arguments, **options)

    def clear_output(self, wait: bool = False) -> None:
        clear(wait=wait)


class _Compiler(CachingCompiler):
    file = ""

    def get_code_name(self, *_: Any, **__: Any) -> str:
        return self.file


class _Shell(InteractiveShell):
    system = InteractiveShell.system_raw  # the other way takes a terminal, and so prints colours
    errors: dict[str, BaseException]  # of the cell that runs, by the id of the display that is kept for each

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        """Plots are always inline."""
        current.has_live_figures = gui in ("ipympl", "widget", "notebook")
        return "inline", "inline"

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Keep the error for the cell's end. IPython goes on after one in a repr, a script or %%capture."""
        if error := (exc_tuple or sys.exc_info())[1]:
            self.errors[display_id := os.urandom(16).hex()] = error
            show(Form(""), display_id)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = show_usage_error = showsyntaxerror


def _page(shell: object, data: Any, **_: object) -> None:
    publish(data if isinstance(data, dict) else {"text/plain": data})


class IPythonShell(Python):
    """An IPython with no profile, start-up files or history of the author's."""

    def __init__(self, job: Job, main: ModuleType) -> None:
        super().__init__(job, main)
        folder = os.environ["IPYTHONDIR"] = tempfile.mkdtemp()
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        del vars(main)["display"]  # IPython has its own
        shell: Any = _Shell.instance(
            config=Config(HistoryManager={"enabled": False}),
            user_module=main,
            ipython_dir=folder,
            displayhook_class=_Results,
            display_pub_class=_Displays,
            compiler_class=_Compiler,
            display_page=True,
        )
        self._shell: Any = shell
        guard_installs(shell)
        shell.set_hook("show_in_pager", _page, 0)
        # Plots go through IPython's publisher, where %%capture takes them, also those that it leaves open.
        shell.display_formatter.mimebundle_formatter.for_type("matplotlib.figure.Figure", figure_bundle)
        current.publish = lambda bundle: shell.display_pub.publish(bundle)
        shell.events.register("post_execute", self._capture_open_figures)

    def _capture_open_figures(self) -> None:
        if not isinstance(self._shell.display_pub, _Displays):
            show_open_figures()

    def run_code(self, cell: Cell) -> None:
        """Run a cell, and raise what it raised. An error that IPython only showed counts too."""
        self._shell.compile.file = cell_file(cell)
        errors = self._shell.errors = dict[str, BaseException]()
        result = self._shell.run_cell(cell.code, store_history=True)
        for display_id, error in errors.items():
            if error not in (result.error_before_exec, result.error_in_exec):
                if not (cell.may_raise and is_of(error, cell.raises)):
                    raise error
                update(display_id, Form(traceback_text(error)))
        result.raise_error()
