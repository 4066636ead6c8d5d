"""What a page can call, through cog and through Jinja alike."""

import inspect
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from jinja2 import StrictUndefined, UndefinedError
from markupsafe import Markup

from gaai.engine import Lesson, StepResult
from gaai.engine.publication import Publication
from gaai.errors import GaaiError, Mistake, choose_from
from gaai.pages.markup import as_text
from gaai.upstream.citations import Citation
from gaai.upstream.lock import Anchor

_PREFIX = f"gaai{os.urandom(8).hex()}x"  # no text can hold it by chance or by design
TOKEN = re.compile(rf"{_PREFIX}(\d+)x")


class Renderer(Protocol):
    """Gives blocks their final form: HTML for the site, Markdown for an export."""

    def step(self, lesson: Lesson, step: StepResult) -> str: ...

    def excerpt(self, citation: Citation, address: str, label: str) -> str: ...


class _NoFigure(UndefinedError):
    pass


@dataclass(frozen=True)
class Figures:
    """A lesson's figures, as attributes or items. It has no methods that a figure's name could meet."""

    _values: Mapping[str, Any]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, name: str) -> Any:
        if name in self._values:
            return self._values[name]
        return StrictUndefined(
            f"no step returns a figure named {name}; {choose_from(name, self._values)}", exc=_NoFigure
        )

    def __contains__(self, name: str) -> bool:
        return name in self._values


class PageMacros:
    """The macros of one page. They gather problems and go on, so that one build shows them all.

    A block enters the Markdown as a token, and its text replaces that after Markdown has been read: so
    neither cog, Jinja nor Markdown ever sees what a runner printed.
    """

    def __init__(self, publication: Publication, renderer: Renderer, page: str) -> None:
        lesson = publication.lessons.get(page)
        result = publication.comparison(lesson).result if lesson else None
        self.page, self.figures = page, Figures(result.figures if result else {})
        self._publication, self._renderer, self._result = publication, renderer, result
        self._failed = (
            result.problems if result else [each for each in publication.course.problems if each.file == page]
        )
        self._blocks: list[str] = []

    def names(self) -> dict[str, Any]:
        """The names that a page can use."""
        macros = self.show, self.cite, self.excerpt, self.figures_of
        return {"figures": self.figures, "text": as_text} | {
            each.__name__: self._gathering(each) for each in macros
        }

    def block(self, token: re.Match[str]) -> str:
        """The text that a token stands for."""
        return self._blocks[int(token[1])]

    def report(
        self, problem: GaaiError, line: int | None = None, *, cause: BaseException | None = None
    ) -> None:
        """Note a problem, by default at the page's line that is running now."""
        if not (
            self._failed and isinstance(cause, _NoFigure)
        ):  # a failed lesson's lack of figures is no news
            self._publication.add(self.page, problem.at(self.page, line or _running_line()))

    def show(self, name: str) -> Markup:
        """A step's output."""
        steps = {step.name: step for step in self._result.steps} if self._result else {}
        if self._result and name in steps:
            return self.stash(self._renderer.step(self._result.lesson, steps[name]))
        if self._failed:
            return Markup()
        if self._result is None:
            raise Mistake("show() needs a lesson", mend="add runner: to the page's front matter")
        raise Mistake(f"the runner has no step {name}", mend=choose_from(str(name), steps))

    def figures_of(self, lesson: str) -> Figures:
        """Another lesson's figures."""
        return Figures(self._publication.figures(lesson))

    def cite(
        self,
        file: str,
        text: str = "",
        *,
        symbol: str = "",
        through: str = "",
        label: str = "",
        quote: str = "",
    ) -> Markup:
        """A permalink to a text, a definition or a whole file. A `quote` is a label that the source backs."""
        citation, address = self._resolve(Anchor(file, text, symbol, through))
        if quote and not re.search(rf"(?<![\w.]){re.escape(str(quote))}(?!\.?\d)", text):
            raise Mistake(f"{quote!r} is not part of the cited text", mend="cite a text that holds the quote")
        name = symbol or citation.place.path.rpartition("/")[2]
        words = as_text(quote) if quote else label or f"<code>{as_text(name)}</code>"
        return Markup(f'[{words}]({address} "{as_text(_describe(citation))}")')

    def excerpt(self, file: str, text: str = "", *, symbol: str = "", through: str = "") -> Markup:
        """The cited lines themselves, or their link where the file is not at hand."""
        citation, address = self._resolve(Anchor(file, text, symbol, through))
        return self.stash(self._renderer.excerpt(citation, address, _describe(citation)))

    def stash(self, block: str) -> Markup:
        """Keep a finished block aside, and return its token."""
        self._blocks.append(block)
        return Markup(f"{_PREFIX}{len(self._blocks) - 1}x")

    def _resolve(self, anchor: Anchor) -> tuple[Citation, str]:
        if not all(isinstance(part, str) for part in vars(anchor).values()):
            raise Mistake("a citation takes texts, never line numbers", mend="quote a text from those lines")
        if (anchor.text and anchor.symbol) or (anchor.through and not (anchor.text or anchor.symbol)):
            raise Mistake("a citation starts at one text or one symbol", mend="give exactly one of the two")
        citation = self._publication.citations.resolve(Anchor(*map(str.__str__, vars(anchor).values())))
        place = citation.place
        return citation, self._publication.permalink(place.path, place.first, place.last)

    def _gathering(self, macro: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            try:
                return macro(*arguments, **options)
            except GaaiError as problem:
                self.report(problem)
                return Markup()

        return call


def _describe(citation: Citation) -> str:
    place = citation.place
    if place.last > place.first:
        return f"{place.path}, lines {place.first}–{place.last}"
    return f"{place.path}, line {place.first}" if place.first else place.path


def cog_line(filename: str, line: int) -> int | None:
    """The page's line for a line of a cog block's code, which starts with one line of cog's own."""
    found = re.fullmatch(r"<cog (single|block):(\d+)>", filename)
    return int(found[2]) + (line - 1 if found[1] == "block" else 0) if found else None


def _running_line() -> int | None:
    frame = inspect.currentframe()
    while frame:
        template = frame.f_globals.get("__jinja_template__")
        if template is not None and template.name is None:
            return int(template.get_corresponding_lineno(frame.f_lineno))
        if line := cog_line(frame.f_code.co_filename, frame.f_lineno):
            return line
        frame = frame.f_back
    return None
