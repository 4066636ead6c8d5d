"""Drawing the marks of one page in their order, so that what one defines holds for the others."""

import html
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from gaai.engine.source.formulas import MARK, Formula, formula_of
from gaai.errors import Mistake
from gaai.files import read_text
from gaai.render.maths.conversion import Conversion
from gaai.render.maths.macros import DEFINES, BadTex, Macros, Tokens, macros_with

_MEND = r"correct it, or define the command with \newcommand or in tex_macros; for a dollar sign, write \$"


class Formulas:
    """The formulas of one page."""

    def __init__(self, tex_macros: Mapping[str, Any] | None = None) -> None:
        self._settings = tex_macros or {}
        self.refused: dict[Formula, BadTex] = {}

    def learn(self, page: str) -> None:
        """Read the definitions ahead: headings are drawn first, and a page may define at its end."""
        defining = [each for each in map(formula_of, MARK.finditer(page)) if DEFINES.search(each.tex)]
        for formula in defining:
            with suppress(BadTex):  # drawing it will tell
                self._expanded(formula)
        if defining:
            self._macros.so_far = macros_with(self._settings)

    def drawn(self, page: str) -> str:
        """HTML with MathML in the place of each mark. The TeX stays in an attribute, for the export."""

        def draw(found: re.Match[str]) -> str:
            drawn = self._drawn(formula_of(found))
            if page.startswith("</th>", found.end()):  # it names each cell below it, where MathML isn't read
                return drawn.replace("<math", f'<math aria-label="{self.as_text(found[0])}"', 1)
            return drawn

        return MARK.sub(draw, page)

    def as_text(self, heading: str) -> str:
        """For the contents, the navigation and the window's title, which can hold no MathML."""

        def text(found: re.Match[str]) -> str:
            with suppress(BadTex, RecursionError):
                formula = formula_of(found)._replace(display=False)
                return Conversion(formula).as_text(self._expanded(formula))
            return ""

        return MARK.sub(text, heading)

    def mistakes(self, page: str, path: str | None) -> list[Mistake]:
        """What could not be drawn on a page, whose file lies at `path`."""
        source = read_text(Path(path)) if path and self.refused else ""
        return [
            Mistake(
                f"this formula can't be drawn: {why}",
                file=formula.file or page,
                line=formula.line or _line_of(formula.tex, why.token, source),
                detail=formula.tex.strip()[:600],
                mend=_MEND,
            )
            for formula, why in self.refused.items()
        ]

    @cached_property
    def _macros(self) -> Macros:
        return Macros(macros_with(self._settings))

    def _expanded(self, formula: Formula) -> Tokens:
        return self._macros.expanded(Tokens.of(formula.tex))

    def _drawn(self, formula: Formula) -> str:
        try:
            if not formula.display and re.search(r"(?<!\\)%[^\n}]*\Z", formula.tex):
                raise BadTex(r"% would hide the rest of it; a per cent sign is \%", "%")
            kind, content = Conversion(formula).as_html(self._expanded(formula))
        except (BadTex, RecursionError) as why:
            self.refused[formula] = why if isinstance(why, BadTex) else BadTex("it is nested too deeply")
            return f"<code>{html.escape(formula.tex)}</code>"
        tex = html.escape(rf"\[{formula.tex}\]" if formula.display else rf"\({formula.tex}\)")
        return f'<span class="gaai-maths{kind}" data-tex="{tex}">{content}</span>'


def _line_of(tex: str, token: str, source: str) -> int | None:
    """Macros have moved the lines and filled in figures, and a notebook's file is JSON. So search for it."""
    lines = [line.strip() for line in tex.split("\n") if line.strip()]
    faulty = next((at for at, line in enumerate(lines) if token in line), 0)
    spellings: list[Callable[[str], str]] = [str, lambda text: json.dumps(text, ensure_ascii=False)[1:-1]]
    for spell in sorted(spellings, key=lambda spell: not all(spell(line) in source for line in lines)):
        before = "".join(re.escape(spell(line)) + r'(?:[\s>",]|\\n)*' for line in lines[:faulty])
        own = re.escape(spell("".join(lines[faulty : faulty + 1])))
        for pattern in (
            rf"[$(\[]\s*{before}({own})",
            f"{before}({own})",
            f"({re.escape(spell(token))})(?![a-z])",
        ):
            if (found := re.search(pattern, source)) and found[1]:
                return source.count("\n", 0, found.start(1)) + 1
    return None
