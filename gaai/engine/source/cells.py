"""Making cells of a Markdown page's fences, and naming them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from gaai.engine.source.chunks import chunks
from gaai.engine.source.digests import name_after
from gaai.engine.source.exercises import Written, with_exercises
from gaai.engine.source.fences import Fence, has_fences, read_fence, refuse_misspelt_role, refuse_unclosed
from gaai.engine.source.fields import read_fields
from gaai.errors import GaaiError, Mistake, choose_from, gathering, raise_any
from gaai.runtime.events import Rules
from gaai.runtime.job import Cell, Live
from gaai.runtime.languages.language import Language
from gaai.runtime.languages.table import LANGUAGES, fence_language, meant_language
from gaai.validation import validate

_ROLE_OPTIONS = {"starter": {"hide", "fields", "files", "name", "stdin", "database"}, "check": set[str]()}
_LANGUAGE_OPTIONS = {option for language in LANGUAGES for option in language.options}
_UNNAMED = re.compile(r"cell-([0-9a-f]{6})(?:-\d+)?")


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(default="", pattern=r"^\w[\w.-]*$")
    hide: Literal["code", "output", "all"] | None = None
    label: str = Field(default="", pattern=r"^[\w:.-]+$")
    caption: str = ""
    figures: str = ""
    raises: str = Field(default="", pattern=r"^[A-Za-z_][\w.]*$")
    status: int | None = None
    database: str = ""
    tolerance: float = Field(default=0, ge=0, lt=1)
    varies: bool = False
    live: bool = False
    local: bool = False
    fields: str = ""
    files: str = ""
    stdin: str | None = None


def read_cells(text: str, page: str) -> tuple[Cell, ...]:
    """The cells of a page's whole text."""
    if not has_fences(text):
        return ()
    written: list[Written] = []
    names, seen = set[str](), Counter[str]()
    problems: list[GaaiError] = []
    for chunk in (each for each in chunks(text) if has_fences(each.text)):
        with gathering(problems, page, chunk.line):
            if chunk.kind == "fence" and (fence := read_fence(chunk)):
                cell = _cell(fence, page, chunk.line, seen)
                if "name" in fence.options and cell.name in names:
                    raise Mistake(f"a second cell is named {cell.name}", mend="rename one")
                names.add(cell.name)
                written.append(Written(fence.role, cell, len(fence.margin.expandtabs(4))))
            elif chunk.kind == "fence":
                refuse_misspelt_role(chunk)
            elif chunk.kind == "prose":
                refuse_unclosed(chunk, page)
    raise_any(problems)
    return tuple(with_exercises(written, text, page))


def named(cells: Iterable[Cell]) -> Iterator[Cell]:
    """Name the cells that have no name after their code, so that adding one renames no other."""
    seen = Counter[str]()
    for cell in cells:
        yield cell if cell.name else replace(cell, name=name_after(cell.code, "cell", seen))


def code_of(name: str) -> str | None:
    """The part of a cell's name that stands for its code; None for a name that the author gave."""
    found = _UNNAMED.fullmatch(name)
    return found[1] if found else None


def _cell(fence: Fence, page: str, line: int, seen: Counter[str]) -> Cell:
    """A starter and a check get their names with their exercise."""
    language, options = _checked(fence.language, fence.role, tuple(fence.options.items()))
    live = None
    if options.live or fence.role == "starter":
        fields = read_fields(fence.code, options.fields.replace(",", " ").split(), page, line)
        live = Live(tuple(fields), tuple(options.files.split()))
    prompts = tuple(language.prompts.read(fence.code)) if language.prompts else ()
    if language.prompts and not prompts:
        raise Mistake("this cell has nothing to run", mend=f"start a line with `{language.prompts.sign} `")
    return Cell(
        options.name or (name_after(fence.code, "cell", seen) if fence.role == "run" else ""),
        language.name,
        fence.code,
        line,
        prompts,
        figures=tuple(options.figures.replace(",", " ").split()),
        raises=options.raises,
        status=options.status,
        database=options.database,
        rules=Rules(options.tolerance, options.varies),
        hide=options.hide or "",
        label=options.label,
        caption=options.caption,
        live=live,
        local=options.local,
        stdin="" if options.stdin is None else _lines(options.stdin),
    )


def _lines(written: str) -> str:
    """An option stands on one line, so it has escapes."""
    text = re.sub(r"\\([nt\\])", lambda found: {"n": "\n", "t": "\t"}.get(found[1], "\\"), written)
    return text.removesuffix("\n") + "\n"


@lru_cache(maxsize=1024)  # most cells of a course open alike
def _checked(name: str, role: str, written: tuple[tuple[str, str], ...]) -> tuple[Language, _Options]:
    """The language that a fence names, and its options."""
    if (language := fence_language(name)) is None:
        near = meant_language(name)
        mend = f"did you mean {near}?" if near else "start it with the name of its language"
        raise Mistake(f"a {name} fence can't run", mend=mend)
    given = dict(written)
    known = [*_Options.model_fields, "title", "hl_lines", "linenums"]
    unknown = (key for key in given if key not in known)
    raise_any(Mistake(f"a cell has no option {key}", mend=choose_from(key.lower(), known)) for key in unknown)
    options = validate(_Options, given, lambda _: (None, None), between="=")
    _refuse_misfits(name, language, role, set(given))
    if options.live or role == "starter":
        _refuse_unusable_live(options, language)
    elif stray := given.keys() & {"fields", "files"}:
        raise Mistake(f"{min(stray)} is an option of a live cell", mend="add live, or take it away")
    return language, options


def _refuse_misfits(name: str, language: Language, role: str, given: set[str]) -> None:
    """Refuse an option or a role that doesn't go with the rest of the fence's header."""
    if stray := given & _LANGUAGE_OPTIONS.difference(language.options):
        takers = " and ".join(each.name for each in LANGUAGES if each.fences and min(stray) in each.options)
        raise Mistake(f"a {language.name} cell has no option {min(stray)}", mend=f"it is for {takers} cells")
    if role == "live":
        raise Mistake("a live cell runs at build time too", mend=f"write `{name} run live`")
    if stray := given - _ROLE_OPTIONS.get(role, given):
        raise Mistake(f"a {role} has no option {min(stray)}", mend="take it away")
    if role != "run" and not language.has_exercises:
        raise Mistake(f"a {role} is plain Python", mend=f"write `python {role}`, with no prompts")
    if role == "check" and language.compares_with_solution:
        message = f"an exercise in {language.program} is checked against its solution"
        raise Mistake(message, mend="take this check away")


def _refuse_unusable_live(options: _Options, language: Language) -> None:
    if not language.in_browser:
        mend = "take live away, or write the cell in Python"
        raise Mistake(f"a browser has no {language.program}", mend=mend)
    if options.local:
        raise Mistake("a live cell can't be local", mend="take one of the two away")
    if options.fields and not language.is_plain_python:
        raise Mistake(f"a {language.name} cell has no fields", mend="write it as `python run live`")
    if options.hide == "all" or (options.hide == "code" and not options.fields):
        mend = 'show the code, or name fields="…" and hide the code alone'
        raise Mistake("the reader would have nothing to edit", mend=mend)
