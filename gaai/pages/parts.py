"""The page of a notebook, or of another tool's file: its parts, written as gaai's own Markdown."""

import re
import textwrap
from collections.abc import Sequence

from gaai.engine import StepResult
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.source import marks
from gaai.engine.source.readers.reader import SHOWN, Box, Listing, Part, Prose, Shown
from gaai.errors import GaaiError, Mistake, gathering
from gaai.pages.cells import with_output
from gaai.pages.literals import with_formulas_as
from gaai.pages.macros import PageMacros
from gaai.pages.marking import notebook_prose
from gaai.pages.markup import fenced
from gaai.pages.values import as_text, with_values_as_tex
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import language_of

_FRAMELESS = ("plain", "columns", "margin", "card", "entry", "footnotes")
_FIGURES = ("figure", "table", "listing")
_OPENINGS = {"": "!!!", "closed": "???", "open": "???+"}
# How Python shows a text, and NumPy one of its values.
_WRAPPED = re.compile(r"""(?s)(?:np\.\w+\((?P<value>.*)\))|(?P<quote>["'])(?P<text>.*)(?P=quote)""")


class PartsPage:
    """Writes the page of a lesson that is made of parts."""

    def __init__(self, macros: PageMacros) -> None:
        assert macros.lesson
        self._macros, self._lesson = macros, macros.lesson
        self._publication = macros.publication

    def markdown(self) -> str:
        """The whole page."""
        course, problems = self._publication.course, list[GaaiError]()
        for name in self._lesson.included:
            self._macros.uses.note(course.root / name)
            with gathering(problems):
                privacy_of(course).check_listing(name, "", 1)
        self._publication.add(self._macros.page, [each.at(self._macros.page, None) for each in problems])
        return self._parts(self._lesson.parts) + "\n"

    def _parts(self, parts: Sequence[Part]) -> str:
        return "\n\n".join(filter(None, map(self._part, parts)))

    def _part(self, part: Part) -> str:
        macros = self._macros
        match part:
            case Prose():
                return notebook_prose(
                    self._with_values(part.markdown),
                    lambda markdown: macros.renderer.prose(markdown, macros.stash),
                    cites=bool(self._publication.course.settings.bibliography),
                    file=part.file,
                )
            case Listing():
                return self._listing(part)
            case Shown():
                return self._shown(part, is_inline=False)
            case Box():
                return self._box(part)
        return self._cell(part)

    def _listing(self, listing: Listing) -> str:
        options = {
            "title": listing.title.replace('"', "'"),
            "linenums": listing.first_line,
            "hl_lines": " ".join(map(str, listing.marked)),
        }
        header = [listing.lexer or "text", *(f'{key}="{value}"' for key, value in options.items() if value)]
        code = fenced(listing.code, " ".join(header))
        remark = self._macros.stash.value(self._macros.gettext("This cell was not run."))
        return f"{code}\n\n<small>{remark}</small>" if listing.is_cell else code

    def _cell(self, cell: Cell) -> str:
        macros = self._macros
        code = "" if cell.hide in ("code", "all") else fenced(cell.code, language_of(cell).lexer(cell.code))
        code, output = with_output(cell, macros.step(cell.name), code, macros)
        if cell.fold == "all":
            return _folded(macros.gettext("Code and output"), f"{code}\n\n{output}")
        code = _folded(macros.gettext("Code"), code) if cell.fold == "code" else code
        output = _folded(macros.gettext("Output"), output) if cell.fold == "output" else output
        return f"{code}\n\n{output}".strip()

    def _box(self, box: Box) -> str:
        body = self._parts(box.parts)
        title = " ".join(self._with_values(self._macros.gettext(box.title)).split())
        if box.kind == "blockquote":
            return textwrap.indent(body, "> ", lambda _: True)
        if box.kind == "item":
            # Markdown starts each list at 1, so the finished page takes the number from this comment.
            number = title.rstrip(".)")
            start = f"{self._macros.stash.block(f'<!-- item {number} -->')}\n\n" if number.isdecimal() else ""
            return _block(f"{number}. " if start else "- ", start + body)
        if box.kind == "tab":
            return _block(f'=== "{title}"', body)
        place = {"file": box.file, "line": box.line, "lenient": self._lesson.reader.is_lenient}
        if box.kind in _FIGURES:
            return marks.figure(box.label, box.kind, body, title, number=None, **place)
        target = f"{marks.target(box.label, '', title, number=None, **place)}\n\n" if box.label else ""
        if box.kind in _FRAMELESS:
            return target + _block(f'!!! gaai-{box.kind} "{title}"', body) if body or title else target
        opening = f"{_OPENINGS[box.fold]} {box.kind}"
        return target + _block(f'{opening} "{title}"' if title else opening, body)

    def _with_values(self, markdown: str) -> str:

        def token(mark: re.Match[str]) -> str:
            return self._shown(Shown(*mark.groups()), is_inline=True)

        def as_tex(mark: re.Match[str]) -> str:
            return with_values_as_tex(as_text(self._macros.stash.as_plain(token(mark))))

        if SHOWN.search(markdown):  # in a formula, a value is one group and never TeX
            markdown = with_formulas_as(lambda formula: SHOWN.sub(as_tex, formula[0]), markdown, spaces=True)
        return SHOWN.sub(token, markdown)

    def _shown(self, shown: Shown, *, is_inline: bool) -> str:
        """Within a line, an output is its text, unless it is a picture or the like."""
        macros = self._macros
        lesson = self._publication.course.by_page.get(shown.page) if shown.page else self._lesson
        if lesson and shown.page:
            macros.uses.cacheable = False  # the cache of pages follows another lesson's figures alone
            macros.uses.lessons.add(lesson.id)
            steps = self._publication.steps_of(lesson.id)
            step: StepResult | None = next((each for each in steps if each.name == shown.step), None)
        else:
            step = macros.step(shown.step) if lesson else None
        if not (lesson and step and step.output.text):
            if not (lesson and (lesson.frozen or self._publication.has_failed(lesson.page))):
                self._warn(shown, "has no output to show", "correct the name, or give it a value")
            return "…" if is_inline else ""
        if not is_inline or (step.output.views and not shown.spec):
            return macros.stash.block(macros.renderer.step(lesson, step))
        text = step.output.text.strip()
        while wrapped := _WRAPPED.fullmatch(text):
            text = wrapped["value"] or wrapped["text"] or ""
        try:
            return macros.stash.value(format(_as_number(text), shown.spec) if shown.spec else text)
        except ValueError:
            self._warn(shown, f"can't be shown in the format {shown.spec}", "correct the format")
            return macros.stash.value(text)

    def _warn(self, shown: Shown, what: str, mend: str) -> None:
        page, cells = self._macros.page, self._lesson.cells
        places = ((cell.file or page, cell.line + 1) for cell in cells if cell.name == shown.step)
        warning = Mistake(f"{shown.step} {what}", mend=mend).at(*next(places, (page, None)))
        self._publication.warn(page, [warning])


def _as_number(text: str) -> float | str:
    try:
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    except ValueError:
        return text


def _block(opening: str, body: str) -> str:
    return f"{opening}\n\n{textwrap.indent(body.strip(), '    ')}"


def _folded(title: str, markdown: str) -> str:
    return _block(f'??? note "{title}"', markdown) if markdown.strip() else ""
