"""Finding the quizzes in a page's Markdown, and what is wrong with their form."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from gaai.errors import Mistake
from gaai.pages.markup import blanked

OPENING = re.compile(r"(?m)^(?P<margin>[ \t>]*)(?:!!!|\?\?\?\+?) ?(?i:quiz)(?![\w-])(?P<rest>.*)")
_ITEM = r"(?:[-*+]|\d+[.)])"
_CHOICE = re.compile(rf" {{0,3}}{_ITEM} +\[([ xX])\](?: +(.*))?")
_NEARLY_A_CHOICE = re.compile(rf"\s*(?:{_ITEM} *(?:\[[ xX*✓]*\](?![(\[])|\([ xX]\))|\[[ xX]\] )")
_COMMENT = re.compile(r"(?ms)^[ \t>]*<!--.*?-->[^\n]*")
_FENCED = re.compile(r"(?s)\s*(`{3,}|~{3,})[^\n]*\n(.*?)\n\1\s*?(?:\n|\Z)(.*)")
_FORM = "write each choice as `- [ ] text` or `- [x] text`, four spaces in from the `!!!`"


@dataclass
class Choice:
    """If `is_code`, its text is that of a fence."""

    line: int
    is_ticked: bool
    text: str
    feedback: str = ""
    is_code: bool = False


@dataclass
class Quiz:
    """It stands on the lines from `line` up to `end`. Its `question` has the lines under the opening one."""

    line: int
    end: int
    opening: re.Match[str]
    question: list[str] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    explanation: str = ""
    faults: list[Mistake] = field(default_factory=list)

    @property
    def margin(self) -> str:
        return self.opening["margin"].expandtabs(4) + "    "

    def refuse(self, message: str, mend: str, line: int = 0) -> None:
        """Note a fault, by default at the opening line."""
        self.faults.append(Mistake(message, line=line or self.line, mend=mend))


def read_quizzes(markdown: str, first_line: int = 1) -> Iterator[Quiz]:
    """The boxes of the kind `quiz`, outside code and comments."""
    if ("!!!" not in markdown and "???" not in markdown) or not OPENING.search(markdown):
        return
    lines, end = markdown.split("\n"), 0
    prose, unfenced = _visible(markdown, "fence", "indented"), _visible(markdown, "fence")
    for start, line in enumerate(lines):
        if start < end or not prose[start] or not (opening := OPENING.match(line)):
            continue
        quiz, body = Quiz(first_line + start, 0, opening), []
        for text in (each.expandtabs(4) for each in lines[start + 1 :]):
            if not text.startswith(quiz.margin) and text.rstrip() != quiz.margin.rstrip():
                break
            body.append(text[len(quiz.margin) :].rstrip())
        end = start + 1 + len(body)
        quiz.end = first_line + end
        asked = _read_choices(quiz, body, unfenced[start + 1 :])
        quiz.question = lines[start + 1 : start + 1 + asked]
        if not quiz.choices and end < len(lines) and _NEARLY_A_CHOICE.match(lines[end].lstrip(" \t>")):
            quiz.refuse("this choice stands outside its quiz", _FORM, quiz.end)
        if quiz.choices and not quiz.faults:
            _refuse_unanswerable(quiz)
        yield quiz


def _visible(markdown: str, *code: str) -> list[bool]:
    """For each line, whether it has text outside comments and these kinds of code."""
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), blanked(markdown, *code))
    return [bool(line.strip()) for line in text.split("\n")]


def _read_choices(quiz: Quiz, body: list[str], unfenced: list[bool]) -> int:
    """Give the number of lines above the first choice."""
    for line, (text, is_read) in enumerate(zip(body, unfenced, strict=False), quiz.line + 1):
        is_item = quiz.choices and not quiz.explanation and re.match(rf"{_ITEM} ", text)
        if is_read and not quiz.explanation and (found := _CHOICE.fullmatch(text)):
            quiz.choices.append(Choice(line, found[1] != " ", found[2] or ""))
        elif is_read and (is_item or _NEARLY_A_CHOICE.match(text)):
            quiz.refuse("this is not written as one of the quiz's choices", _FORM, line)
        elif quiz.choices and (quiz.explanation or text[:1].strip()):
            quiz.explanation += f"{text}\n"
        elif quiz.choices:
            quiz.choices[-1].feedback += f"{text}\n"
    for choice in quiz.choices:
        choice.feedback = textwrap.dedent(choice.feedback).strip("\n")
        if not choice.text and (fence := _FENCED.fullmatch(choice.feedback)):
            choice.text, choice.feedback, choice.is_code = fence[2], fence[3].strip("\n"), True
    return quiz.choices[0].line - quiz.line - 1 if quiz.choices else len(body)


def _refuse_unanswerable(quiz: Quiz) -> None:
    if len(quiz.choices) == 1:
        quiz.refuse("this quiz has only one choice", "add a wrong one, as `- [ ] text`")
    if not any(choice.is_ticked for choice in quiz.choices):
        quiz.refuse("no choice of this quiz is ticked", "write the right one as `- [x] text`")
    first: dict[str, Choice] = {}
    for choice in quiz.choices:
        if not choice.text.strip():
            quiz.refuse("this choice is empty", "write it after the box, or in a fence under it", choice.line)
        elif first.setdefault(choice.text, choice) is not choice:
            quiz.refuse("the quiz has this choice already", "change it, or take it away", choice.line)
