"""Recognising a cell's fence: its language is followed by a role, such as `run`."""

import difflib
import re
from dataclasses import dataclass
from functools import lru_cache

from gaai.engine.source.chunks import FENCE, Chunk, chunks, continued
from gaai.errors import Mistake
from gaai.runtime.languages.kernels.entry import DIALECTS, usual_name
from gaai.runtime.languages.table import FENCES

_FENCE_NAMES = "|".join(map(re.escape, (*FENCES, *DIALECTS)))
_WORD = re.compile(
    r"""(?P<key>[^\s={}]+)(?:=(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>[^\s}]*)))?"""
)
_THEME_OPTION = re.compile(r"[.#].*|title|hl_lines|linenums|data-.*")
_ROLES = ("run", "starter", "check")
_FLAGS = ("varies", "live", "local")
_UNCLOSED = re.compile(rf"(?m)^[ \t>]*(?:```|~~~)+ *(?:{_FENCE_NAMES}) (?:{'|'.join(_ROLES)})\b[^`\n]*$")


@dataclass(frozen=True)
class Fence:
    """A cell's fence: what stands before its lines, and its header without gaai's own options."""

    margin: str
    ticks: str
    header: str
    language: str
    role: str
    options: dict[str, str]
    code: str


def read_fence(chunk: Chunk) -> Fence | None:
    """The fence, if it is a cell's."""
    first, *lines = chunk.text.rstrip("\n").split("\n")
    if not (empty := _opened_by(first)):
        return None
    margin = continued(empty.margin)
    code = "".join([f"{_without_margin(margin, line)}\n" for line in lines[:-1]])
    return Fence(empty.margin, empty.ticks, empty.header, empty.language, empty.role, empty.options, code)


@lru_cache(maxsize=1024)  # most cells of a course open alike
def _opened_by(line: str) -> Fence | None:
    """The fence without its code, if this line opens a cell."""
    if not (opening := FENCE.match(line)):
        return None
    words = list(_WORD.finditer(opening["header"]))
    known = FENCES.get(words[0][0].removeprefix(".").lower()) if words else None
    roles = (*_ROLES, "live") if known and known.in_browser else ("run",)
    given = [word[0] for word in words[1:]]
    role = next((each for each in roles if each in given), None)
    if role is None:
        return None
    kept, options = [], {}
    for word in words[1:]:
        key, value = word["key"], word["double"] or word["single"] or word["bare"] or ""
        if _THEME_OPTION.fullmatch(key):
            kept.append(word[0] if word["bare"] is None else f'{key}="{value}"')
        elif word[0] != role:
            options[key] = "true" if word[0] in _FLAGS else value
    language = words[0][0].removeprefix(".")
    header = " ".join([language, *kept])
    header = f"{{ .{header} }}" if "{" in opening["header"].partition("=")[0] else header
    return Fence(opening["margin"], opening["ticks"], header, language, role, options, "")


def has_fences(markdown: str) -> bool:
    """A quick test that spares plain prose the search for cells."""
    return "```" in markdown or "~~~" in markdown


def first_cell(markdown: str) -> Fence | None:
    """The first fence that is written as a cell."""
    fences = (each for each in chunks(markdown) if each.kind == "fence")
    return next(filter(None, map(read_fence, fences)), None)


def refuse_misspelt_role(chunk: Chunk) -> None:
    """Refuse `python rnu`, which Markdown would not even draw as a fence unless it is in braces."""
    opening = FENCE.match(chunk.text.partition("\n")[0])
    if not opening or "{" in opening["header"].partition("=")[0]:
        return
    language, *keys = [word["key"] for word in _WORD.finditer(opening["header"])] or [""]
    if (known := FENCES.get(language.lower())) is None and usual_name(language) not in DIALECTS:
        return
    for role in _ROLES if known and known.has_exercises else ("run",):
        if typo := next((key for key in keys if _is_typo(key, role)), None):
            mend = f"did you mean `{language} {role}`?"
            raise Mistake(f"this fence has `{typo}`, and so is no cell", mend=mend)


def _is_typo(typed: str, meant: str) -> bool:
    """Whether a word is the other but for its case, punctuation, the order of its letters, or one letter."""
    letters = re.sub(r"\W", "", typed.lower())
    is_one_off = len(letters) == len(meant) and sum(map(str.__ne__, letters, meant)) <= 1
    is_near = difflib.SequenceMatcher(None, letters, meant).ratio() >= 0.8
    return is_one_off or is_near or sorted(letters) == sorted(meant)


def refuse_unclosed(prose: Chunk, page: str) -> None:
    """Refuse a cell's opening line that is in prose because nothing closes it."""
    if found := _UNCLOSED.search(prose.text):
        line = prose.line + prose.text.count("\n", 0, found.start())
        raise Mistake("this cell never ends", file=page, line=line, mend="close its fence")


def _without_margin(margin: str, line: str) -> str:
    """Editors trim the margin of a blank line, and Markdown takes a tab for four spaces."""
    if line.startswith(margin):
        return line[len(margin) :]
    lead = re.match(r"[ \t>]*" if ">" in margin else r"[ \t]*", line)[0]  # type: ignore[index]
    return lead.expandtabs(4)[len(margin.expandtabs(4)) :] + line[len(lead) :]
