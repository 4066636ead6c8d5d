"""From an expanded page to its finished HTML, with Python-Markdown alone."""

import re
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from html import unescape
from types import SimpleNamespace
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.util import HTML_PLACEHOLDER_RE
from pymdownx.superfences import fence_code_format

from gaai.engine.source.chunks import without_commented_fences
from gaai.engine.source.fences import Fence, first_cell
from gaai.engine.source.formulas import hidden, hidden_to_marks, mark
from gaai.pages.quiz_syntax import read_quizzes
from gaai.pages.stash import BLOCK, TOKEN, Stash
from gaai.pages.words import gettext_for
from gaai.render import blocks
from gaai.render.maths.page import Formulas

EXTENSIONS = ("admonition", "pymdownx.details", "pymdownx.superfences")
# A course's own fences may still give these.
_ARITHMATEX = re.compile(r'(?s)<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>')
_ANNOTATION = re.compile(r"\(\d+\)")
_RUNS_CODE = re.compile(r"(?i)(javascript|vbscript|data):")


@dataclass(frozen=True)
class FinishedPage:
    """`headings` are the toc extension's tokens. A `stray_cell` has reached Markdown, and so has not run."""

    html: str
    headings: list[Any]
    stray_cell: Fence | None


class Finishing(Extension):
    """Ends a page's expansion. Set `relink`, `labels` and `formulas` for each page.

    The marks of formulas are always drawn. With `maths`, the page's own dollars and backslashes are read too.
    """

    def __init__(self, stash: Stash, *, maths: bool) -> None:
        super().__init__()
        self.stash, self.maths = stash, maths
        self.relink: Callable[[str], str] = str
        self.marked: Callable[[str], str] = str  # makes marks of labels and references
        self.stray_cell: Fence | None = None
        self.has_stray_quiz = False
        self.labels: Mapping[str, str] = {}
        self.formulas = Formulas()

    def extendMarkdown(self, md: Markdown) -> None:
        passes = _Passes(md, self)
        for registry, run, priority in (
            (md.preprocessors, passes.read_source, 31),  # after the snippets, before the fences
            (md.preprocessors, passes.hide_formulas, 22),  # after the fences, before HTML
            (md.treeprocessors, passes.mend_tree, 6),  # before a site builder reads ids and links
            (md.treeprocessors, passes.link_exercises, 4),  # after the headings have ids
            (md.treeprocessors, passes.end_tree, -100),
            (md.postprocessors, passes.finish_html, -100),
        ):
            registry.register(SimpleNamespace(run=run), f"gaai{priority}", priority)  # type: ignore[arg-type]
        if self.maths:
            md.ESCAPED_CHARS = [*md.ESCAPED_CHARS, "$"]


@dataclass
class _Passes:
    """The extension's work in one parser. Other plugins make parsers of their own with it."""

    md: Markdown
    page: Finishing
    is_whole: bool = False  # until the tree is finished, Markdown asks only for the text of a heading

    def read_source(self, lines: list[str]) -> list[str]:
        page, self.is_whole = self.page, False
        text = without_commented_fences("\n".join(lines))  # a snippet or an include may bring some
        page.stray_cell = page.stray_cell or first_cell(text)
        page.has_stray_quiz |= any(quiz.choices for quiz in read_quizzes(text))
        return page.marked(text).split("\n")

    def hide_formulas(self, lines: list[str]) -> list[str]:
        text = "\n".join(lines)
        text = hidden(text, spaces=False) if self.page.maths else text
        self.page.formulas.learn(self.page.stash.as_html(hidden_to_marks(text)))
        return text.split("\n")

    def mend_tree(self, root: Element) -> None:
        raw = self.md.htmlStash.rawHtmlBlocks
        raw[:] = [self.page.relink(each) if isinstance(each, str) else each for each in raw]
        for element in root.iter():
            for name, value in element.items():
                if name in ("href", "src", "id") and TOKEN.search(value):
                    text = self.page.stash.as_plain(value)
                    runs_code = name == "href" and _RUNS_CODE.match(re.sub(r"[\0- ]", "", text))
                    element.set(name, "#" if runs_code else text)
            if element.find("ol") is not None:
                self._annotations_first(element)

    def link_exercises(self, root: Element) -> None:
        blocks.finish_exercises(root, self.page.stash.as_plain, gettext_for(self.page.labels))

    def end_tree(self, _: Element) -> None:
        self.is_whole = True

    def finish_html(self, html: str) -> str:
        page = self.page
        if page.maths:
            html = hidden_to_marks(html)
            html = _ARITHMATEX.sub(lambda found: mark(unescape(found[2]), found[1] == "div"), html)
        html = blocks.with_commands_to_copy(blocks.with_diagrams_as_fences(html), page.stash.as_plain)
        html = blocks.with_list_starts(blocks.with_descriptions(page.stash.as_html(html)))
        html = blocks.with_own_words(html, gettext_for(page.labels)) if page.labels else html
        return page.formulas.drawn(html) if self.is_whole else page.formulas.as_text(html)

    def _annotations_first(self, parent: Element) -> None:
        """Material looks for a fence's annotations right after it, so a cell's output goes below them."""
        for index in range(1, len(parent) - 1):
            is_figure = "<gaai-figure " in self._html_in(parent[index])
            end = min(index + (3 if is_figure else 1), len(parent) - 1)  # a figure: mark, output and caption
            code, output, notes = self._html_in(parent[index - 1]), parent[(index + end) // 2], parent[end]
            if notes.tag == "ol" and BLOCK.fullmatch(output.text or "") and _ANNOTATION.search(code):
                parent[index : end + 1] = notes, *parent[index:end]

    def _html_in(self, paragraph: Element) -> str:
        """The fence or the tag that Markdown has set aside from it."""
        found = HTML_PLACEHOLDER_RE.search(paragraph.text or "")
        return str(self.md.htmlStash.rawHtmlBlocks[int(found[1])]) if found else ""


def add_extensions(
    extensions: list[str], options: MutableMapping[str, dict[str, Any]], *, maths: bool
) -> None:
    """Add what exercises, cells, diagrams and formulas need to a site's extensions and their options."""
    extensions += [name for name in EXTENSIONS if name not in extensions]
    if maths and "pymdownx.arithmatex" in extensions:  # it would find formulas in what gaai left as prices
        options["pymdownx.arithmatex"] = {"generic": True, "inline_syntax": [], "block_syntax": []}
    superfences = options.setdefault("pymdownx.superfences", {})
    others = [fence for fence in superfences.get("custom_fences", []) if fence["name"] != "mermaid"]
    mermaid = {"name": "mermaid", "class": "mermaid", "format": fence_code_format}
    superfences["custom_fences"] = [*others, mermaid]


def finish_page(
    expanded: str,
    finishing: Finishing,
    extensions: Sequence[str | Extension],
    options: Mapping[str, Mapping[str, Any]],
) -> FinishedPage:
    """Convert a page, and put in what its tokens stand for. A site builder only adds its theme."""
    if finishing not in extensions:
        extensions = [*extensions, finishing]
    finishing.stray_cell = None
    parser = Markdown(extensions=extensions, extension_configs=options)
    html = parser.convert(expanded)
    return FinishedPage(html, getattr(parser, "toc_tokens", []), finishing.stray_cell)
