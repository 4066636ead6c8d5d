"""Expanding one page: cog first, then Jinja, with neither reading what the other wrote."""

import functools
import re
import traceback
from collections.abc import Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from gaai.errors import Mistake
from gaai.pages.cog_blocks import CogBlocks
from gaai.pages.macros import TOKEN, PageMacros
from gaai.pages.markup import as_text, chunks, hide, hide_literals, reveal

_PADDING = "\ufdd1\n"  # holds a line's number for Jinja's errors, and is then dropped
_JINJA_GLOBALS = set(jinja2.Environment().globals)
_MEND = "correct the macro; to show braces as they are, use a code fence or {% raw %}…{% endraw %}"


def with_values_as_text(
    environment: jinja2.Environment, undefined: type[jinja2.Undefined]
) -> jinja2.Environment:
    """A copy of an environment in which a value is text, and only the author's macros give Markdown."""
    copy = environment.overlay(
        undefined=undefined, autoescape=True, finalize=_finalize, keep_trailing_newline=True
    )
    copy.globals = {
        name: each if name in _JINJA_GLOBALS else _trusted(each) for name, each in copy.globals.items()
    }
    return copy


class Expansion:
    """One page on its way through cog and Jinja. Its text starts on `first_line`."""

    def __init__(self, environment: jinja2.Environment, macros: PageMacros, first_line: int) -> None:
        self.macros = macros
        self._environment, self._first_line = environment, first_line
        self._written: list[str] = []

    def run_cog(self, markdown: str) -> str:
        """Run the cog blocks. What they write is kept out of Jinja's sight until `finish`."""
        if "[[[cog" not in markdown:
            return markdown
        cog, parts = CogBlocks(self.macros), []
        for chunk in chunks(markdown, self._first_line):
            if chunk.kind == "cog":
                parts.append(f"\ufdd2{len(self._written)}\ufdd2" + _PADDING * chunk.text.count("\n"))
                self._written.append(cog.run(chunk))
            else:
                parts.append(chunk.text)
        return "".join(parts)

    def run_jinja(self, markdown: str, variables: Mapping[str, Any]) -> str:
        """Expand the macros outside code. A mistake is reported, and leaves the text as it was."""
        hidden = (
            hide(each.text) if each.kind == "fence" else hide_literals(each.text)
            for each in chunks(markdown, 1)
        )
        try:
            template = self._environment.from_string(_PADDING * (self._first_line - 1) + "".join(hidden))
            markdown = template.render({**variables, **self.macros.names(), "_gaai": self.macros})
        except jinja2.TemplateSyntaxError as error:
            mistake = Mistake(
                error.message or "bad syntax", file=error.filename, line=error.lineno, mend=_MEND
            )
            self.macros.report(mistake, error.lineno)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [each.lineno for each in frames if each.filename == "<template>"]
            kind = "" if isinstance(error, jinja2.UndefinedError) else f"{type(error).__name__}: "
            self.macros.report(Mistake(f"{kind}{error}", mend=_MEND), lines[-1] if lines else 1, cause=error)
        return reveal(markdown).replace(_PADDING, "")

    def finish(self, markdown: str) -> str:
        """Put in what cog wrote, and make a paragraph of each block's token that has a line to itself."""
        text = re.sub(
            "\ufdd2(\\d+)\ufdd2", lambda found: self._written[int(found[1])], markdown.replace(_PADDING, "")
        )
        return re.sub(rf"\n([ \t>]*){TOKEN.pattern}[ \t]*(?=\n|\Z)", r"\n\1\g<0>\n\1", f"\n{text}")[1:]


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
        context["_gaai"].report(Mistake(str(error), mend=_MEND), cause=error)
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
