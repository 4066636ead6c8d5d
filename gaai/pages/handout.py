"""A lesson as a reader may take it away: its prose and code, without solutions, checks or answers."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gaai.engine import Course, Lesson
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.running.runs import lesson_job
from gaai.engine.running.trials import solution_cells
from gaai.engine.source.chunks import chunks, whole_lines
from gaai.engine.source.hidden_cells import bound_names, may_be_needed
from gaai.engine.source.readers.reader import Box, Listing, Part, Prose, Shown, all_parts
from gaai.pages.markup import fenced
from gaai.pages.quiz_syntax import read_quizzes
from gaai.runtime.attempts import for_browser
from gaai.runtime.job import Cell
from gaai.runtime.languages.notebook_code import seeding_of, typing_of
from gaai.runtime.languages.python import KERNELSPEC
from gaai.runtime.languages.table import language_of

_CELL = re.compile("\ufdd6(.+)\ufdd6")  # a cell's name, where the cell stands in an expanded page
_OPENING = re.compile(r'(?P<sign>!!!|\?\?\?|===)[+!]* ?(?P<kind>[\w -]*)(?:"(?P<title>.*)")? *(?:\{.*\})?\s*')
_ANSWERS = re.compile(r"(?i)\b(solution|answer)s?\b")
# What a notebook that runs unattended, and outside a build, can't have.
_MAY_RAISE = re.compile(r"\b(?:input|service|setting)\(|\bpinned\.|(?m:^Traceback )")


@dataclass
class Handout:
    """`prose` is the Markdown around the pieces of `code`, each of which comes with whether it may raise.

    `hidden` has the lines of the hidden cells whose code nothing else publishes. `setup` runs first.
    """

    kernel: dict[str, str]
    prose: list[str] = field(default_factory=lambda: [""])
    code: list[tuple[str, bool]] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)


def handout(lesson: Lesson, expanded: str, course: Course) -> Handout:
    """`expanded` is the page's Markdown, unless the lesson is made of parts."""
    starters = [cell.exercise.starter for cell in lesson.cells if cell.exercise]
    withheld = {each.name for cell in lesson.cells for each in solution_cells(lesson.cells, cell)}
    parts = lesson.parts or _parts_of(expanded, [*lesson.cells, *starters])
    flat = list(_unboxed(parts, withheld))
    own = next((cell for cell in lesson.cells if language_of(cell).kernelspec), None)
    own = None if any(language_of(cell).is_plain_python for cell in lesson.cells) else own
    kernelspec = language_of(own).kernelspec if own else ""
    sheet = Handout(_kernel(own, course) if own else KERNELSPEC)
    job, languages = lesson_job(course, lesson), {each.language: language_of(each) for each in lesson.cells}
    sheet.setup = [each.notebook_setup(job) for each in languages.values() if each.kernelspec == kernelspec]
    sheet.setup += [] if kernelspec else [seeding_of(job)]
    later: list[str] = []
    for cell in reversed([each for each in flat if isinstance(each, Cell) and each.name not in withheld]):
        if cell.hide in ("code", "all") and not cell.live:
            is_private = cell.local or privacy_of(course).in_text(cell.code, lesson.page)
            if is_private or not (later and may_be_needed(cell.source, "\n".join(later))):
                withheld.add(cell.name)
                continue
            sheet.hidden[:0] = [] if cell in for_browser(lesson.cells) else [cell.line]
        later.append(cell.source)
    unsure = {name for cell in lesson.cells if cell not in flat for name in bound_names(cell.source)}
    for part in flat:
        if isinstance(part, str):
            sheet.prose[-1] += f"\n\n{part}"
            continue
        language = language_of(part)
        pieces = language.in_notebook(part) if language.kernelspec == kernelspec else []
        is_partial = part.name in withheld or part.role or part.local or _MAY_RAISE.search(part.code)
        shared = {"the database"} if "database" in language.options else set()
        if is_unsure := is_partial or not unsure.isdisjoint([*shared, *re.findall(r"\w+", part.source)]):
            unsure |= shared | bound_names(part.source)
        if part.name in withheld:
            continue
        if not pieces and part.hide not in ("code", "all"):
            sheet.prose[-1] += f"\n\n{fenced(part.source, language.lexer(part.source))}"
        pieces[:0] = [typing_of(part.stdin)] if pieces and part.stdin and not part.role else []
        may_raise = bool(is_unsure or part.raises or part.may_raise or part.status)
        sheet.code += [(piece.strip("\n"), may_raise) for piece in pieces]
        sheet.prose += [""] * len(pieces)
    return sheet


def _kernel(cell: Cell, course: Course) -> dict[str, str]:
    chosen = course.settings.kernels.get(cell.language)
    name = (chosen.name if chosen else "") or cell.kernel or language_of(cell).kernelspec
    return {"name": name, "language": cell.language, "display_name": cell.language}


def _parts_of(markdown: str, cells: Sequence[Cell]) -> list[Part]:
    """The parts of an expanded page. A quiz keeps its question and its choices."""
    lines = markdown.split("\n")
    for quiz in reversed(list(read_quizzes(markdown))):
        choices = (f"\n{fenced(each.text)}" if each.is_code else each.text for each in quiz.choices)
        asked = "".join("\n- " + each.replace("\n", "\n  ") for each in choices).split("\n")
        lines[quiz.line + len(quiz.question) : quiz.end - 1] = [quiz.margin + each for each in (*asked, "")]
    return list(_parts("\n".join(lines), {cell.name: cell for cell in cells}))


def _parts(markdown: str, cells: dict[str, Cell]) -> Iterator[Part]:
    lines = [(line, chunk.kind == "prose") for chunk in chunks(markdown) for line in whole_lines(chunk.text)]
    prose, end = "", 0
    for index, (line, is_prose) in enumerate(lines):
        if index < end:
            continue
        text = line.lstrip(" \t>")
        box, cell = _OPENING.fullmatch(text) if is_prose else None, _CELL.search(line)
        if not (box or cell):
            prose += line
            continue
        yield Prose(textwrap.dedent(prose))
        prose, margin = "", line.removesuffix(text).expandtabs(4) + "    "
        if cell:
            yield cells[cell[1]]
        elif box:
            below = [each.expandtabs(4) for each, _ in lines[index + 1 :]]
            outside = (
                at for at, each in enumerate(below) if each.strip(" >\n") and not each.startswith(margin)
            )
            body = below[: next(outside, len(below))]
            end, inner = index + 1 + len(body), "".join(each[len(margin) :] or "\n" for each in body)
            title = box["kind"].strip().capitalize() if box["title"] is None else box["title"]
            yield Box(
                box["kind"], tuple(_parts(inner, cells)), title, fold="closed" if box["sign"] == "???" else ""
            )
    yield Prose(textwrap.dedent(prose))


def _unboxed(parts: Sequence[Part], withheld: set[str], *, in_task: bool = False) -> Iterator[str | Cell]:
    """Of a solution or an answer only the cells are left, and their names are added to `withheld`."""
    for part in parts:
        match part:
            case Box():
                cells = [each for each in all_parts(part.parts) if isinstance(each, Cell)]
                names = {cell.name for cell in cells}
                is_answer = (
                    _ANSWERS.search(part.kind) or _ANSWERS.fullmatch(part.title) or (part.fold and in_task)
                )
                if (is_answer or names & withheld) and not any(cell.role for cell in cells):
                    withheld |= names
                    yield from cells
                    continue
                is_task = in_task or bool(re.search("exercise|quiz|question", part.kind))
                yield f"**{part.title}**" if part.title and part.kind != "item" else ""
                yield from _unboxed(part.parts, withheld, in_task=is_task)
            case Prose():
                yield part.markdown
            case Listing():
                yield fenced(part.code, part.lexer)
            case Shown():
                yield part.mark
            case _:
                yield part
