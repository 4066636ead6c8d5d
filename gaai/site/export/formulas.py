"""An export's formulas. They keep their TeX wherever arithmatex reads it, and a script puts MathML there."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from bs4 import BeautifulSoup

from gaai.engine.source.formulas import MARK, formula_of, mark_for
from gaai.files import read_text
from gaai.pages.literals import pieces, with_formulas_as
from gaai.pages.markup import inert_html
from gaai.site.export.configuration import FORMULAS
from gaai.site.setup import maths_font


class ExportedFormulas:
    """For pages whose formulas are marks by now."""

    def __init__(self, pages: Iterable[str]) -> None:
        self._are_any = any(map(MARK.search, pages))
        self._drawn: dict[str, str] = {}  # the HTML that the script needs, by its TeX without white space

    def written(self, markdown: str, html: str) -> str:
        """Replace the marks of a page, which the site has rendered as `html`."""
        if not self._are_any:
            return markdown
        on_site = defaultdict(list)
        for each in BeautifulSoup(html, "html.parser").select(".gaai-maths[data-tex]"):
            on_site[re.sub(r"\s", "", str(each["data-tex"]))].append(str(each))

        def replaced(found: re.Match[str]) -> str:
            formula, typed = formula_of(found), _as_typed(found)
            key = re.sub(r"\s", "", rf"\[{formula.tex}\]" if formula.display else rf"\({formula.tex}\)")
            if not on_site[key]:  # it stands in a comment or an attribute
                return f"${formula.tex}$"
            finished = on_site[key].pop(0)
            # The script knows no page, so it can't give a number or a link, nor one TeX two meanings.
            is_plain = not re.search("<a |gaai-tag", finished)
            if typed and is_plain and self._drawn.setdefault(key, finished) == finished:
                return typed
            return inert_html(finished).replace("|", "&#124;")  # it may stand in a table

        return MARK.sub(replaced, _without_false_formulas(markdown))

    def files(self) -> dict[str, bytes]:
        """The script and the font, if any page needs them. Call this last."""
        if not self._are_any:
            return {}
        script = read_text(Path(__file__).with_name("formulas.js"))
        fonts = {name: path.read_bytes() for name, path in maths_font().items()}
        return fonts | {FORMULAS: script.replace("FORMULAS", json.dumps(self._drawn, indent=2)).encode()}


def as_marks(markdown: str, *, spaces: bool = False) -> str:
    """A page or a notebook's prose with a mark for each formula."""
    return with_formulas_as(mark_for, markdown, spaces=spaces)


def _without_false_formulas(markdown: str) -> str:
    """Escape the dollars that are no mark by now, where arithmatex would take them for a formula's."""
    return "".join(
        re.sub(r"(?<!\\)\$", r"\\$", text) if kind == "formula" else text for kind, text in pieces(markdown)
    )


def _as_typed(found: re.Match[str]) -> str:
    """Nothing for an output's formula, one in a block of HTML, or a displayed one within a paragraph."""
    formula, page = formula_of(found), found.string
    before = re.split(r"\n[ >]*\n", page[max(found.start() - 2000, 0) : found.start()])[-1]
    if formula.line or re.match(r"\s*<(?!gaai-|span)", before) or re.search(r"(?<!\\)\$|`", formula.tex):
        return ""
    if not formula.display:
        if "\n" in formula.tex or ("|" in formula.tex and "|" in before):  # a line or a table would cut it
            return ""
        return f"${formula.tex}$" if formula.tex == formula.tex.strip() else rf"\({formula.tex}\)"
    if before.strip(" >\n") or not re.match(r" *(\n[ >]*\n|\s*\Z)", page[found.end() :]):
        return ""
    return "$$" + re.sub(r"\n\s*", "\n" + before.lstrip("\n"), formula.tex) + "$$"
