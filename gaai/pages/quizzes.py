"""Quizzes: proving their answers, and writing them as a list of choices above a fold with the answer."""

import json
import re
import textwrap
from collections import Counter
from dataclasses import replace
from html import escape

from gaai import terminal
from gaai.engine import StepResult
from gaai.engine.source.digests import short_digest
from gaai.engine.source.fences import first_cell
from gaai.engine.source.readers.reader import Prose, all_parts
from gaai.errors import Mistake
from gaai.pages.macros import PageMacros
from gaai.pages.quiz_syntax import Choice, Quiz, read_quizzes
from gaai.runtime.events import Picture
from gaai.runtime.job import Cell

_CODE_SPAN = re.compile(r"(`+)(?!`)(.*?[^`])\1")
_TRACEBACK = re.compile(r"(?s)Traceback \(most recent call last\):\n(?:  [^\n]*\n)*(([\w.]+).*)")


class Quizzes:
    """Those of one page. They are read as the author wrote them, for their lines, and again once expanded."""

    def __init__(self, macros: PageMacros) -> None:
        self._macros = macros
        self._in_source: list[Quiz] = []
        self._cells: dict[str, tuple[Cell, int]] = {}  # by what stands for each, with its quiz's line

    def read(self, markdown: str, first_line: int) -> None:
        """Report what is wrong with the form of the page's quizzes."""
        self._in_source = list(read_quizzes(markdown, first_line))
        for quiz in self._in_source:
            for fault in quiz.faults:
                self._macros.report(fault, fault.line)
            question, page = "\n".join(quiz.question), self._macros.page
            if not (quiz.choices or quiz.faults or first_cell(question) or "{" in question):
                message = "this quiz has no choices and no cell, and so is a plain box"
                warning = Mistake(message, file=page, line=quiz.line, mend="add `- [x] text`")
                self._macros.publication.warn(page, [warning])
        for part in all_parts(self._macros.lesson.parts if self._macros.lesson else ()):
            for quiz in read_quizzes(part.markdown, part.line) if isinstance(part, Prose) else ():
                if quiz.choices:
                    mend = "move it to a Markdown page of gaai's own"
                    self._refuse("this kind of file can't have a quiz", mend, quiz.line)

    def as_shown(self, cell: Cell, line: int, stand_in: str) -> Cell:
        """The cell on this line, with its output hidden if a quiz asks for that output."""
        quiz = next((each for each in self._in_source if each.line < line < each.end), None)
        if quiz is None:
            return cell
        is_second = any(other == quiz.line for _, other in self._cells.values())
        if is_second or line > quiz.line + len(quiz.question):
            self._refuse("a quiz has one cell, above its choices", "move this one out of the quiz", line)
        elif cell.live or cell.exercise:
            self._refuse("a quiz's cell can't be live, or an exercise's", "make it a plain `run` cell", line)
        elif cell.rules.varies:
            self._refuse("an output that varies can't be a quiz's answer", "ask for one that doesn't", line)
        else:
            self._cells[stand_in] = cell, quiz.line
        return replace(cell, hide="all" if cell.hide in ("code", "all") else "output")

    def written(self, expanded: str) -> str:
        """The page with each quiz in its final form."""
        quizzes = list(read_quizzes(expanded))
        if not quizzes:
            return expanded
        lines, names = expanded.split("\n"), [self._names(quiz) for quiz in quizzes]
        uses = Counter(name for each in names for name in each)
        for number, quiz in reversed(list(enumerate(quizzes))):
            for fault in () if self._macros.publication.problems_of(self._macros.page) else quiz.faults:
                self._refuse(f"in a quiz that a macro writes, {fault.message}", fault.mend, 1)
            if quiz.choices or self._cell_of(quiz):
                task = " ".join(f"quiz-{name}" for name in names[number] if uses[name] == 1)
                lines[quiz.line - 1 : quiz.end - 1] = self._lines(quiz, task or f"quiz-{number + 1}")
        return "\n".join(lines)

    def _cell_of(self, quiz: Quiz) -> tuple[Cell, int] | None:
        return next((each for mark, each in self._cells.items() if mark in "".join(quiz.question)), None)

    def _names(self, quiz: Quiz) -> list[str]:
        """A reader's answer is found again for as long as one of these stays: label, cell, words, choices."""
        cell, label = self._cell_of(quiz), re.search(r"#([\w:.-]+) *\}\s*$", quiz.opening["rest"])
        words = re.sub(r"\ufdd2\d+\ufdd2|\{[: ]*#.*\}|\s", "", quiz.opening["rest"] + "".join(quiz.question))
        texts = map(self._macros.stash.as_plain, (words, "\n".join(each.text for each in quiz.choices)))
        digests = (short_digest(text) for text in texts if text)
        names = label and label[1].replace(":", "."), cell and cell[0].name, *digests
        return list(dict.fromkeys(filter(None, names)))

    def _lines(self, quiz: Quiz, task: str) -> list[str]:
        macros, gettext = self._macros, self._macros.gettext
        ticked = sum(choice.is_ticked for choice in quiz.choices)
        answers, output = self._proved(quiz, *found) if (found := self._cell_of(quiz)) else ([], "")

        def block(html: str) -> str:
            return macros.stash.block(macros.renderer.controls(html))

        def inline(html: str) -> str:
            return macros.stash.inline(macros.renderer.controls(html))

        asked, told = [], []
        for choice in quiz.choices:
            kind, right = "checkbox" if ticked > 1 else "radio", " data-right" if choice.is_ticked else ""
            code = f'<code class="gaai-lines">{escape(self._as_output(choice))}</code>'
            text = macros.stash.inline(code) if choice.is_code else choice.text
            box = inline(f'<label><input type="{kind}" name="choice"{right}><span>')
            asked.append(f"- {box} {text} {inline('</span></label>')}")
            verdict = gettext("Right:") if choice.is_ticked else gettext("Wrong:")
            told.append(f"- **{verdict}** {text}\n\n{textwrap.indent(choice.feedback, '    ')}".rstrip())
        hint = gettext("Choose all that apply.") if ticked > 1 else gettext("Choose one.")
        if not quiz.choices:
            hint, rows = gettext("Type the output."), answers and "\n" in answers[-1]
            typing = f'aria-label="{escape(hint)}" data-right="{escape(json.dumps(answers))}"'
            typing += ' name="typed" autocapitalize="off" autocorrect="off" spellcheck="false"'
            asked = [block(f'<textarea rows="3" {typing}></textarea>' if rows else f"<input {typing}>")]
        words = gettext("Right."), gettext("Not yet."), gettext("Answer first."), gettext("Answers")
        # The theme's search ends an exclusion at the first end tag of its kind, and no form lies in this one.
        form = f'<form method="dialog" autocomplete="off" data-gaai-task="{task}" data-search-exclude>'
        fold = "\n\n".join(filter(None, [output, "\n\n".join(told), quiz.explanation.strip("\n")]))
        blocks = [
            block(f'<gaai-quiz data-words="{escape(json.dumps(words))}">{form}<fieldset>'),
            f"*{hint}*",
            "\n".join(asked),
            block(f'</fieldset><button>{escape(gettext("Check"))}</button><div role="status"></div>'),
            f'??? gaai-answer "{gettext("Answer")}"\n\n{textwrap.indent(fold, "    ")}',
            block("</form></gaai-quiz>"),
        ]
        opening = quiz.opening[0] + ("" if quiz.opening["rest"].strip() else f' "{gettext("Quiz")}"')
        below = "\n".join(f"\n{each}" for each in blocks).split("\n")
        return [opening, *quiz.question, *(f"{quiz.margin}{each}".rstrip() for each in (*below, ""))]

    def _proved(self, quiz: Quiz, cell: Cell, line: int) -> tuple[list[str], str]:
        """The ways to write a cell's output, and the token of that output."""
        macros, step = self._macros, self._macros.step(cell.name)
        if step is None or macros.lesson is None:
            return [], ""  # the lesson's failure has been reported
        answers = _forms(step)
        ticked = [choice for choice in quiz.choices if choice.is_ticked]
        fitting = [choice for choice in quiz.choices if self._as_output(choice) in answers]
        if step.skipped and not answers and quiz.choices:
            pass  # the page says that its lesson was not run
        elif not answers or any(isinstance(view.data, Picture) for view in step.output.views):
            mend = "print the answer as text, or move the cell above the quiz"
            self._refuse("this quiz's cell has no output that a reader could write", mend, line)
        elif len(ticked) > 1:
            self._refuse("a quiz with a cell has one right choice", "tick only the cell's output", line)
        elif ticked and fitting != ticked:
            others = [choice.text for choice in fitting if not choice.is_ticked]
            message = f"the ticked choice, {ticked[0].text}, is not the output of this quiz's cell"
            if others:
                message = f"the choice {others[0]} is this quiz's output, but is not ticked"
            mend = "tick the one choice that is this output, or correct the cell"
            self._refuse(macros.stash.as_plain(message), mend, line, answers[0])
        shown = "" if cell.hide in ("output", "all") else macros.renderer.step(macros.lesson, step)
        return answers, shown and macros.stash.block(shown)

    def _as_output(self, choice: Choice) -> str:
        lines = [each.strip() for each in re.split("<br ?/?>(?= *`)", choice.text)]
        spans = [span[2].strip() if (span := _CODE_SPAN.fullmatch(each)) else each for each in lines]
        return _tidy(self._macros.stash.as_plain(choice.text if choice.is_code else "\n".join(spans)))

    def _refuse(self, message: str, mend: str, line: int, detail: str = "") -> None:
        self._macros.report(Mistake(message, mend=mend, detail=detail), line)


def _forms(step: StepResult) -> list[str]:
    """An output's text, and then its shorter forms: an error without its traceback, a table's rows alone."""
    forms = [text := _tidy(terminal.plain(step.output.text))]
    if error := _TRACEBACK.search(text):
        forms += [text[: error.start()] + each for each in error.groups()]
    for view in step.output.views:
        if view.kind == "table" and view.span == (0, step.output.text.count("\n")):
            forms.append(_tidy("\n".join(" ".join(row) for row in view.data["rows"])))
    return list(filter(None, forms))


def _tidy(text: str) -> str:
    """Without the spaces that a reader can't see. quizzes.js does the same to what is typed."""
    return "\n".join(line.rstrip() for line in text.expandtabs(4).strip().split("\n"))
