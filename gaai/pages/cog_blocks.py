"""Running a page's cog blocks, in memory."""

import builtins
import io
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cogapp import Cog
from cogapp.cogapp import CogError, CogUserException
from markupsafe import Markup

from gaai.engine.source.chunks import Chunk
from gaai.errors import Mistake
from gaai.pages.figures import Figures
from gaai.pages.lines import cog_line
from gaai.pages.macros import PageMacros
from gaai.pages.values import Text, as_text, protected, with_strings_as
from gaai.runtime.libraries import is_authors


class _CogText(Text):
    """A figure's string in a cog block: it compares as itself, and is written out as text, not markup."""

    def __str__(self) -> str:
        return _plain_text(self)

    def __repr__(self) -> str:
        return _plain_text(str.__repr__(self))

    def __format__(self, specification: str) -> str:
        return _plain_text(str.__format__(str.__str__(self), specification))

    def __add__(self, other: str) -> str:
        return f"{self}{other}"

    def __radd__(self, other: str) -> str:
        return f"{other}{self}"

    def __getattribute__(self, name: str) -> Any:
        """What its methods make of it is a figure's text too."""
        found = super().__getattribute__(name)
        if name.startswith("_"):
            return found
        return lambda *arguments, **options: with_strings_as(_CogText, found(*arguments, **options))


def _plain_text(value: object) -> str:
    return str.__str__(as_text(value))


class CogBlocks:
    """The blocks of one page, which share their variables."""

    def __init__(self, macros: PageMacros) -> None:
        self._macros = macros
        self._cog = Cog()
        self._cog.options.delete_code = True
        self._strings_used: list[str] = []
        macros.uses.cacheable = False
        names = macros.names
        self._names = names | {
            "figures": self._with_cog_text(macros.figures),
            "figures_of": lambda lesson: self._with_cog_text(names["figures_of"](lesson)),
            **{name: self._writing(names[name]) for name in ("show", "excerpt", "source", "progress")},
            "cite": lambda *arguments, **options: str.__str__(names["cite"](*arguments, **options)),
            "text": _plain_text,
            "print": self._print,
        }

    def run(self, block: Chunk) -> str:
        """What a block writes."""
        form = "single" if "]]]" in block.text.partition("\n")[0] else "block"
        search_path, modules = list(sys.path), set(sys.modules)
        try:
            written = io.StringIO()
            source = io.StringIO("\n" * (block.line - 1) + block.text)
            self._cog.process_file(source, written, form, self._names)
            return protected(written.getvalue()[block.line - 1 :], self._strings_used)
        except CogUserException as error:
            self._report_crash(error.__context__ or error, block)
        except SyntaxError as error:
            line = cog_line(error.filename or "", error.lineno or 1) or block.line
            self._macros.break_off(Mistake(f"cog: {error.msg}", mend="correct the Python"), line)
        except CogError as error:
            mend = "close the code with ]]] and the block with <!-- [[[end]]] -->"
            self._macros.break_off(Mistake(f"cog: {str(error).split('): ', 1)[-1]}", mend=mend), block.line)
        finally:
            # A server would keep the author's modules as they were when first imported.
            sys.path[:] = search_path
            for name in set(sys.modules) - modules:
                if is_authors(file := getattr(sys.modules[name], "__file__", None) or "<frozen >"):
                    self._macros.uses.note(file)
                    del sys.modules[name]
        return ""

    def _report_crash(self, error: BaseException, block: Chunk) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [cog_line(each.filename, each.lineno or 1) for each in frames]
        problem = Mistake(f"cog: {type(error).__name__}: {error}", mend="correct the block")
        self._macros.break_off(problem, next(filter(None, reversed(lines)), block.line), cause=error)

    def _writing(self, macro: Callable[..., Markup]) -> Callable[..., str]:
        def write(*arguments: Any, **options: Any) -> str:
            self._cog.cogmodule.outl(str.__str__(macro(*arguments, **options)))
            return ""

        return write

    def _print(self, *values: object, **options: Any) -> None:
        buffer = io.StringIO()
        builtins.print(*values, **{"file": buffer, **options})
        self._cog.cogmodule.out(buffer.getvalue())

    def _with_cog_text(self, figures: Any) -> Any:
        def noted(text: str) -> str:
            self._strings_used.append(text)
            return _CogText(text)

        return replace(figures, _kind=noted) if isinstance(figures, Figures) else figures
