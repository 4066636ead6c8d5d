"""What a page can call, through cog and through Jinja alike."""

import ast
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from gaai.engine import StepResult, skips
from gaai.engine.publication import Publication
from gaai.engine.results import NeverAccepted
from gaai.engine.source.translations import NOTES
from gaai.errors import GaaiError, Mistake, choose_from
from gaai.files import read_text
from gaai.pages.citing import Citing
from gaai.pages.figures import Figures, NoFigure
from gaai.pages.lines import running_line
from gaai.pages.renderer import Renderer
from gaai.pages.stash import Stash
from gaai.pages.uses import Uses
from gaai.pages.values import Markdown, as_text
from gaai.pages.words import gettext_for
from gaai.runtime.job import Cell
from gaai.runtime.plain import require


class PageMacros:
    """The macros of one page. They gather problems and go on, so that one build shows them all.

    A block enters the Markdown as a token, and its text replaces that after Markdown has been read: so
    neither cog, Jinja nor Markdown ever sees what a lesson printed.
    """

    def __init__(
        self, publication: Publication, renderer: Renderer, stash: Stash, page: str, labels: Mapping[str, str]
    ) -> None:
        self.page, self.renderer, self.stash, self.uses = page, renderer, stash, Uses()
        self.lesson = publication.lesson_of(page)
        self.gettext, self.has_maths = gettext_for(labels), publication.course.settings.maths
        self.unexpected: set[str] = set()  # variables that don't make {{ name }} in indented code a macro
        self.problems_at_steps: list[GaaiError] = []  # the page shows these itself
        self._publication = publication
        self._comparison = publication.comparison(self.lesson) if self.lesson else None
        self._steps = {step.name: step for step in self._comparison.result.steps} if self._comparison else {}
        self._frozen = (
            self._comparison.result.blocked if self._comparison and self._comparison.result.frozen else None
        )
        self._failed = publication.has_failed(page)
        self._not_run: dict[tuple[str, str], GaaiError] = {}  # the skipped steps in use, by lesson and name
        self.stale_lines: list[int | None] = []  # the page's lines that use a skipped step's figure
        self.figures = self._figures(self.lesson.id if self.lesson else "", list(self._steps.values()))
        if translation := publication.course.translations.get(page):
            for name in (translation.original, NOTES):
                self.uses.note(publication.course.root / name)

    @cached_property
    def names(self) -> dict[str, Any]:
        """The names that a page can use."""
        citing = Citing(self._publication, self.renderer, self.stash, self.page, self.uses, self.gettext)
        macros = self.show, citing.cite, citing.excerpt, citing.source, self.figures_of, self.progress
        return {"figures": self.figures, "text": as_text} | {
            each.__name__: self._reporting_errors(each) for each in macros
        }

    def report(
        self, problem: GaaiError, line: int | None = None, *, cause: BaseException | None = None
    ) -> None:
        """Note a problem, by default at the page's line that is running now."""
        if self._failed and isinstance(cause, NoFigure):
            return  # the lesson's failure has been reported, and explains this
        if self._frozen and isinstance(cause, NoFigure):
            problem.mend = f"{self._frozen.message}, and has only its accepted figures: {self._frozen.mend}"
        self._publication.add(self.page, [problem.at(self.page, line or running_line())])

    def break_off(self, problem: GaaiError, line: int | None, *, cause: BaseException | None = None) -> None:
        """Note a problem that has kept the macros after it from running."""
        self._publication.broke_off = True
        self.report(problem, line, cause=cause)

    @property
    def publication(self) -> Publication:
        return self._publication

    def step(self, name: str) -> StepResult | None:
        """A step of the page's lesson, if it got that far."""
        return self._steps.get(name)

    def code(self, code: str, header: str) -> str:
        """A cell's fence."""
        return self.renderer.fence(code, header, self.stash)

    def output(self, name: str, step: StepResult | None, *, hidden: bool = False) -> str:
        """The token of a step's output, under whatever is wrong with it; or nothing, if there is neither."""
        problems = (
            [each for each in self._comparison.problems if each.step == name] if self._comparison else []
        )
        self.problems_at_steps += problems
        if self.lesson and step and step.skipped:
            self._not_run[self.lesson.id, name] = step.skipped
        shown = self.renderer.step(self.lesson, step) if self.lesson and step and not hidden else ""
        if self._comparison and (running := self._comparison.result.running_step) and running.name == name:
            shown = self.renderer.running(running.at) + shown
        return self.stash.block(block) if (block := self.renderer.problems(problems) + shown) else ""

    def live(self, cell: Cell, output: str | None) -> str:
        """The token of a live cell's controls, given that of its output."""
        assert self.lesson
        block = self.renderer.live(self.lesson, cell, output and self.stash.as_html(output))
        return block and self.stash.block(block)

    def notice(self) -> str:
        """The tokens of the notices on an outdated translation, and on the skipped steps in use."""
        gettext, notices = self.gettext, []
        if self.page in self._publication.course.translations and self._publication.is_outdated(self.page):
            sentence = gettext("The original has changed since this page was translated.")
            notices.append(self.renderer.notice(sentence, gettext("Out of date.")))
        if self._frozen:
            if not isinstance(self._frozen, NeverAccepted):
                sentence = gettext(
                    "This lesson was not run for this page, which shows the outputs accepted earlier."
                )
            elif any(step.output.text for step in self._steps.values()):
                sentence = gettext(
                    "This lesson was not run for this page, which shows the outputs stored in its notebook."
                )
            else:
                sentence = gettext("This lesson was not run for this page, which shows its code alone.")
            notices.append(self.renderer.notice(sentence, gettext("Not verified.")))
        if reasons := [each for each in self._not_run.values() if each is not self._frozen]:
            sentence = (
                gettext("This page uses the accepted results of {count} steps, since {reason}.")
                if len(reasons) > 1
                else gettext("This page uses the accepted result of one step, since {reason}.")
            )
            reason = gettext("; and ").join(skips.reasons(reasons))
            sentence = sentence.format(count=len(reasons), reason=reason)
            notices.append(self.renderer.notice(sentence, gettext("Not run again.")))
        return "\n\n".join(map(self.stash.block, notices))

    def show(self, name: str, code: bool = False) -> Markdown:
        """A step's output, and with `code` its function above that."""
        require(name, str, "a step's name", 'write show("name")')
        require(code, bool, "code", 'write show("name", code=true)')
        step = self.step(name)
        if step is None and isinstance(self._frozen, NeverAccepted):
            return Markdown(
                self.stash.block(self.renderer.listing(self._unrun(name, self._frozen), "step.py"))
            )
        if step is None and not self._failed:
            if self.lesson is None:
                raise Mistake("show() needs a lesson", mend="add runner: to the page's front matter")
            raise Mistake(f"the runner has no step {name}", mend=choose_from(name, self._steps))
        listing = (
            self.stash.block(self.renderer.listing(self._code_of(step), "step.py")) if code and step else ""
        )
        output = self.output(name, step)
        return Markdown(self.stash.block(self.stash.as_html(f"{listing}\n\n{output}")) if listing else output)

    def progress(self) -> Markdown:
        """What the reader has solved, lesson by lesson."""
        return Markdown((block := self.renderer.progress()) and self.stash.block(block))

    def figures_of(self, lesson: str) -> Figures:
        """Another lesson's figures."""
        require(lesson, str, "a lesson's id", 'write figures_of("ID")')
        self.uses.lessons.add(lesson)
        return self._figures(lesson, self._publication.steps_of(lesson))

    def _figures(self, lesson: str, steps: Sequence[StepResult]) -> Figures:
        owners = {name: step for step in steps for name in step.output.figures}

        def used(name: str) -> None:
            if reason := owners[name].skipped:
                self._not_run[lesson, owners[name].name] = reason
                self.stale_lines.append(running_line())

        return Figures({name: step.output.figures[name] for name, step in owners.items()}, used)

    def _code_of(self, step: StepResult) -> str:
        """A step's function, without its decorators."""
        for cell in self.lesson.cells if self.lesson else ():
            if cell.name == step.name:
                return cell.code
        self.uses.note(path := self._publication.course.root / step.file)
        if path.suffix != ".py":
            return ""  # the runner was not loaded
        return _function_at(read_text(path, step.file), step.line)

    def _unrun(self, name: str, why: GaaiError) -> str:
        """The function of a step that has never run, which only its name can tell."""
        if self.lesson and (path := self.lesson.runner_file):
            self.uses.note(path)
            source = read_text(path, path.name)
            if found := re.search(rf"(?m)^(async )?def {re.escape(name)}\(", source):
                with suppress(SyntaxError):
                    return _function_at(source, source.count("\n", 0, found.start()) + 1)
        message = f"{why.message}, and no function {name} can be read from its runner"
        raise Mistake(message, mend=f"correct the name or the runner; or {why.mend}")

    def _reporting_errors(self, macro: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            try:
                return macro(*arguments, **options)
            except GaaiError as problem:
                self.report(problem)
                return Markdown()

        return call


def _function_at(source: str, line: int) -> str:
    """The first function that is defined on this line or below it."""
    functions = [
        each
        for each in ast.walk(ast.parse(source))
        if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef) and each.lineno >= line
    ]
    if not functions:
        return ""
    first = min(functions, key=lambda each: each.lineno)
    return textwrap.dedent(ast.get_source_segment(source, first, padded=True) or "")
