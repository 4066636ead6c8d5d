"""Expanding one page: cog first, then Jinja, with neither reading what the other wrote."""

import functools
import re
import traceback
from collections.abc import Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from gaai.errors import GaaiError, Mistake
from gaai.site.cog_blocks import CogBlocks
from gaai.site.macros import TOKEN, PageMacros
from gaai.site.markup import as_text, chunks, hide, hide_literals, reveal

_PADDING = "\ufdd1\n"  # holds a line's number for Jinja's errors, and is then dropped
_PLAIN = re.compile(r"""\{(?<!\{\{)\{ *(?:show\("(\w+)"\)|figures\.(\w+)) *\}\}""")
_JINJA_GLOBALS = set(jinja2.Environment().globals)
_MEND = "correct the macro; to show braces as they are, use a code fence or {% raw %}…{% endraw %}"


class Expander:
    """Expands pages in a stricter copy of the macros plugin's environment, where values stay text."""

    def __init__(self, environment: jinja2.Environment) -> None:
        self._environment = environment.overlay(
            undefined=jinja2.StrictUndefined, autoescape=True, finalize=_finalize, keep_trailing_newline=True
        )
        own = {
            name: _trusted(each) for name, each in environment.globals.items() if name not in _JINJA_GLOBALS
        }
        self._environment.globals = {**environment.globals, **own}
        self._starts = (
            environment.variable_start_string,
            environment.block_start_string,
            environment.comment_start_string,
        )

    def expand(
        self, markdown: str, first_line: int, macros: PageMacros, variables: Mapping[str, Any] | None
    ) -> str:
        """The page's Markdown, with a token for each block. Without `variables`, Jinja is left out."""
        cog = CogBlocks(macros) if "[[[cog" in markdown else None
        parts = [_PADDING * (first_line - 1)]
        written: list[str] = []
        for chunk in chunks(markdown, first_line):
            if chunk.kind == "cog" and cog:
                parts.append(f"\ufdd2{len(written)}\ufdd2" + _PADDING * chunk.text.count("\n"))
                written.append(cog.run(chunk))
            elif variables is None:
                parts.append(chunk.text)
            else:
                parts.append(hide(chunk.text) if chunk.kind == "fence" else hide_literals(chunk.text))
        text = "".join(parts)
        if variables is not None and any(start in text for start in self._starts):
            text = self._render(text, macros, variables)
        text = re.sub(
            "\ufdd2(\\d+)\ufdd2", lambda found: written[int(found[1])], reveal(text).replace(_PADDING, "")
        )
        return _set_apart(text)

    def _render(self, text: str, macros: PageMacros, variables: Mapping[str, Any]) -> str:
        if self._starts == ("{{", "{%", "{#") and (plain := _render_plainly(text, macros)) is not None:
            return plain
        try:
            return self._environment.from_string(text).render(
                {**variables, **macros.names(), "_gaai": macros}
            )
        except jinja2.TemplateSyntaxError as error:
            macros.report(
                Mistake(error.message or "bad syntax", file=error.filename, line=error.lineno, mend=_MEND),
                error.lineno,
            )
        except Exception as error:
            lines = [
                each.lineno
                for each in traceback.extract_tb(error.__traceback__)
                if each.filename == "<template>"
            ]
            kind = "" if isinstance(error, jinja2.UndefinedError) else f"{type(error).__name__}: "
            macros.report(Mistake(f"{kind}{error}", mend=_MEND), lines[-1] if lines else 1)
        return text


def _render_plainly(text: str, macros: PageMacros) -> str | None:
    """Expand a page that has only outputs and figures, since compiling it would be most of gaai's work.

    None leaves the page to Jinja, which also names the line of any mistake.
    """
    if any(start in _PLAIN.sub(" ", text) for start in ("{{", "{%", "{#")):
        return None
    try:
        return _PLAIN.sub(
            lambda found: macros.show(found[1]) if found[1] else as_text(macros.figures[found[2]]), text
        )
    except (GaaiError, jinja2.UndefinedError):
        return None


@jinja2.pass_context
def _finalize(context: jinja2.runtime.Context, value: Any) -> Markup:
    if isinstance(value, Markup):
        return value
    try:
        if callable(value) and not isinstance(value, jinja2.Undefined):
            raise jinja2.UndefinedError("this is a function, which must be called")
        return as_text(value)
    except jinja2.UndefinedError as error:
        if "_gaai" not in context:
            raise
        context["_gaai"].report(Mistake(str(error), mend=_MEND))
        return Markup()


def _trusted(macro: Any) -> Any:
    """The author's own macros return Markdown."""
    if not callable(macro):
        return macro

    @functools.wraps(macro)
    def call(*arguments: Any, **options: Any) -> Any:
        result = macro(*arguments, **options)
        return Markup(result) if isinstance(result, str) else result

    return call


def _set_apart(text: str) -> str:
    """Make a paragraph of each token that has a line to itself."""
    alone = rf"\n([ \t>]*){TOKEN.pattern}[ \t]*(?=\n|\Z)"
    return re.sub(alone, r"\n\1\g<0>\n\1", f"\n{text}")[1:]


def fill(text: str, macros: PageMacros, *, indent: bool = False) -> str:
    """Replace the tokens in finished HTML, or with `indent` in Markdown, in one pass."""
    if not indent:
        return TOKEN.sub(macros.block, re.sub(f"<p>({TOKEN.pattern})</p>", r"\1", text))

    def indented(found: re.Match[str]) -> str:
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        margin = re.sub(r"[^\s>]", " ", before) if re.fullmatch(r"[\s>*+\d.-]*", before) else None
        block = macros.block(found)
        return f"\n\n{block}\n\n" if margin is None else block.replace("\n", f"\n{margin}")

    return TOKEN.sub(indented, text)
