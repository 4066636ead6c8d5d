"""Expanding one page: cells and cog first, then Jinja, with none reading what another wrote."""

import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import jinja2

from gaai.engine.source.chunks import MARGIN, Chunk, chunks, continued, whole_lines, without_commented_fences
from gaai.engine.source.fences import read_fence
from gaai.errors import Mistake
from gaai.pages.cells import by_role, cell_markdown, last_caption, with_label
from gaai.pages.cog_blocks import CogBlocks
from gaai.pages.foreign import with_foreign_cells_as_code
from gaai.pages.lines import calling_line
from gaai.pages.literals import hide_literals, reveal, with_formulas_as
from gaai.pages.macros import PageMacros
from gaai.pages.parts import PartsPage
from gaai.pages.quizzes import Quizzes
from gaai.pages.stash import BLOCK, TOKEN
from gaai.pages.templates import MEND, current_page, delimiters, render
from gaai.pages.values import as_text, has_values, with_tokens, with_values_as_tex

_PADDING = "\ufdd1\n"  # holds a line's number for Jinja's errors, and is then dropped
_PADDED = re.compile("\ufdd1\n?")  # a plugin may have taken the page's last line end
_HELD = re.compile("\ufdd2(\\d+)\ufdd2")
_BLOCK_LINE = re.compile(rf"({MARGIN})({BLOCK.pattern}[ \t]*)")
_MARGIN = re.compile(MARGIN)
_ASSIGNED = re.compile(r"\{%[-+]?\s*(?:for|set|with|macro)\s+([\w\s,(]+?)\s*(?:\bin\b|=|\)|-?%\})")
_HEADING = re.compile(r"(?m)^(?:# .*?(?=(?: +#+| +\{[:#. ][^{}]*\})? *$)|.+(?=\n=+ *$))")
_TITLE = re.compile(r"\s*(?:# .*|.+\n=+)(?:\n|\Z)|")


class Expansion:
    """One page on its way through cog and Jinja. Its text starts on `first_line`."""

    def __init__(self, environment: jinja2.Environment, macros: PageMacros, first_line: int) -> None:
        self.macros = macros
        self._environment, self._first_line = environment, first_line
        self._held_blocks: list[str] = []
        self._held_cells: dict[int, str] = {}  # the name of each one that is shown, by its block
        self._quizzes = Quizzes(macros)
        self._around_cells = ""  # the expanded page, while its cells are still held

    def run_blocks(self, markdown: str) -> str:
        """Show the cells and run the cog blocks. What they give is out of Jinja's sight until `finish`."""
        lesson = self.macros.lesson
        self._quizzes.read(markdown, self._first_line)
        if lesson and not lesson.reader.is_template:
            return PartsPage(self.macros).markdown()
        markdown = with_foreign_cells_as_code(markdown, self._first_line, self.macros)
        markdown = without_commented_fences(markdown, _PADDING)
        cells = by_role(lesson.cells) if lesson else []
        if not cells and "[[[cog" not in markdown:
            return markdown
        cog, parts = None, list[str]()
        for chunk in chunks(markdown, self._first_line):
            fence = read_fence(chunk) if chunk.kind == "fence" else None
            caption = ""
            if chunk.kind == "cog":
                self._held_blocks.append(_run_cog(cog := cog or CogBlocks(self.macros), chunk))
            elif fence and (
                cell := next(
                    (each for role, each in cells if (role, each.code) == (fence.role, fence.code)), None
                )
            ):
                cells.remove((fence.role, cell))
                number = len(self._held_blocks)
                self._held_cells[number] = "" if fence.role == "check" else f"\ufdd6{cell.name}\ufdd6"
                cell = self._quizzes.as_shown(cell, chunk.line, f"\ufdd2{number}\ufdd2")
                opening, margin = _split_marker(fence.margin)
                shown = cell_markdown(replace(fence, margin=margin), cell, self.macros)
                if fence.role == "starter" and "name" in fence.options:
                    words = self.macros.gettext("Exercise")
                    before, shown = with_label("".join(parts), shown, cell.name, margin, words)
                    parts = [before]
                shown = opening + shown
                caption = last_caption(shown)  # it is the author's prose, so Jinja reads it
                self._held_blocks.append(shown.removesuffix(caption))
            else:
                parts.append(chunk.text)
                continue
            margin = chunk.text[: len(chunk.text) - len(chunk.text.lstrip(" \t>"))]
            padding = _PADDING * (chunk.text.count("\n") - caption.count("\n"))
            parts.append(f"{margin}\ufdd2{len(self._held_blocks) - 1}\ufdd2{caption}{padding}")
        return "".join(parts)

    def run_jinja(self, markdown: str, variables: Mapping[str, Any], *, first_line: int | None = None) -> str:
        """Expand the macros outside code. A mistake is reported, and leaves the text as it was."""
        environment, macros = self._environment, self.macros
        if not any(start in markdown for start in delimiters(environment)):
            return markdown
        # An author's own `source` or `progress` comes before gaai's.
        names = {**variables, **macros.names}
        for name in ("source", "progress"):
            if name in variables or name in environment.globals:
                names[name] = variables.get(name, environment.globals.get(name))
        assigned = {"loop", *re.findall(r"\w+", " ".join(_ASSIGNED.findall(markdown)))}

        def is_known(name: str) -> bool:
            macros.uses.variables.add(bare := name.removesuffix("("))
            value = names.get(bare, environment.globals.get(bare))
            return bare in assigned or (
                value is not None and bare not in macros.unexpected and callable(value) == (name != bare)
            )

        before, written = current_page.set(macros), markdown
        macros.stale_lines.clear()
        try:
            source = _PADDING * ((first_line or self._first_line) - 1) + hide_literals(markdown, is_known)
            markdown = render(environment, source, names)
        except jinja2.TemplateSyntaxError as error:
            macros.break_off(
                Mistake(error.message or "bad syntax", file=error.filename, line=error.lineno, mend=MEND),
                error.lineno,
            )
        except Exception as error:
            lines = [
                each.lineno
                for each in traceback.extract_tb(error.__traceback__)
                if each.filename == "<template>"
            ]
            line = calling_line.get() or (lines[-1] if lines else 1)
            kind = "" if isinstance(error, jinja2.UndefinedError) else f"{type(error).__name__}: "
            macros.break_off(Mistake(f"{kind}{error}", mend=MEND), line, cause=error)
        finally:
            calling_line.set(None)
            current_page.reset(before)
        markdown = _PADDED.sub("", reveal(markdown))
        return self._with_marked_title(markdown, written, is_title=first_line is not None)

    def _with_marked_title(self, markdown: str, written: str, *, is_title: bool) -> str:
        """Mark a title that has a skipped step's figure: other pages show it without this page's notice."""
        if not (lines := self.macros.stale_lines):
            return markdown
        mark = as_text(self.macros.gettext("(not run again)"))
        if is_title:
            return f"{markdown} {mark}"
        if heading := _HEADING.search(written):
            line = self._first_line + written.count("\n", 0, heading.start())
            # A figure that is used above the heading may reach it through a variable.
            if self._environment.variable_start_string in heading[0] and any(
                (each or 0) <= line for each in lines
            ):
                return _HEADING.sub(lambda found: f"{found[0]} {mark}", markdown, count=1)
        return markdown

    def finish(self, markdown: str) -> str:
        """Put in what was held back, with a token for each value, and each block as a paragraph."""
        text = _put_in(self._unless_cell, _PADDED.sub("", markdown))
        if self.macros.has_maths and has_values(text):
            text = with_formulas_as(lambda formula: with_values_as_tex(formula[0]), text)
        text = with_tokens(text, self.macros.stash.value)
        if _HELD.search(text):
            self._around_cells = text
        text = self._quizzes.written(text)
        text = _put_in(lambda number, _: self._held_blocks[number].removesuffix("\n"), text)
        return _with_blank_lines(text)

    def for_notebook(self) -> str:
        """The finished page, with each cell's name in its place and no token."""
        named = _HELD.sub(lambda found: self._held_cells[int(found[1])], self._around_cells)
        return TOKEN.sub(self._in_notebook, _with_blank_lines(named))

    def _unless_cell(self, number: int, place: str) -> str:
        """A cell stays held, on a line of its own, until the quizzes are written."""
        block = self._held_blocks[number]
        if number not in self._held_cells:
            return block
        return f"{place}\n" if block.endswith("\n") else place

    def _in_notebook(self, token: re.Match[str]) -> str:
        if token[1] == "b":
            return f"*[{self.macros.gettext('See the page for this.')}]()*"
        held = self.macros.stash.held(token)
        return held.finished if held.text is None else held.text

    def with_notice(self, markdown: str) -> str:
        """Say under the title if the page has used results that are not from this run."""
        if not (notice := self.macros.notice()):
            return markdown
        return _TITLE.sub(lambda title: f"{title[0]}\n{notice}\n\n", markdown, count=1)


def _put_in(block: Callable[[int, str], str], text: str) -> str:
    """Fill the places of held blocks. `block` gets each one's number, and its place with the margin."""
    written, position = "", 0
    for found in _HELD.finditer(text):
        before = text[position : found.start()].rstrip(" \t>")
        written += before + block(int(found[1]), text[position + len(before) : found.end()])
        position = found.end()
    return written + text[position:]


def _split_marker(margin: str) -> tuple[str, str]:
    """A line for the marker in a margin, if it has one, and the margin of a block below that line.

    Markdown reads no fence on a marker's own line, and wants an item's blocks four columns in.
    """
    marker = margin.lstrip(" \t>")
    return (f"{margin}\n", margin.removesuffix(marker) + "    ") if marker else ("", margin)


def _run_cog(cog: CogBlocks, chunk: Chunk) -> str:
    """Cog itself keeps an indent, but knows no quotation, item or footnote."""
    margin: str = _MARGIN.findall(chunk.text)[0]
    if not margin.strip():
        return cog.run(chunk)
    first, *rest = whole_lines(chunk.text)
    below = continued(margin)
    text = first.removeprefix(margin) + "".join(
        line.removeprefix(below) if line.strip(" \t>\n") else "\n" for line in rest
    )
    return margin + below.join(whole_lines(cog.run(replace(chunk, text=text))) or ["\n"])


def _with_blank_lines(markdown: str) -> str:
    """Give each block one blank line on either side. A second one would end a footnote or a definition."""
    lines: list[str] = []
    below = None  # the margin of a block on the line before
    for line in markdown.split("\n"):
        if below is not None and line.strip(" \t>"):
            lines.append(below)
        below = None
        if BLOCK.search(line) and (block := _BLOCK_LINE.fullmatch(line)):
            opening, below = _split_marker(block[1])
            lines += opening.splitlines()
            if lines and lines[-1].strip(" \t>"):
                lines.append(below)
            line = below + block[2]
        lines.append(line)
    return "\n".join(lines)
