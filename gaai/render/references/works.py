"""The works of a course's BibTeX files, as a sentence cites them and as a list shows them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from gaai.errors import Mistake, choose_from
from gaai.files import read_text

_ENTRY = re.compile(r"(?ms)^[ \t]*@(?P<type>\w+)\s*[{(]\s*(?P<key>[^\s,]*).*?(?=^[ \t]*@\w+\s*[{(]|\Z)")
# BibTeX itself knows no comments, nor the "sept" that Zotero writes.
_UNREAD = re.compile(r"(?im)^[ \t]*%.*|\bmonth *= *[a-z]+ *(?:,|$)")
_OTHERS = ("others", "et al.")
_WHOLES = ("journal", "journaltitle", "booktitle")
_PUBLISHERS = ("publisher", "school", "institution", "organization", "howpublished")
_SHOWN = ("title", "subtitle", "year", "date", "volume", "number", "pages", *_WHOLES, *_PUBLISHERS)
_RAISED = re.compile(r"\$(?P<sign>[_^])(?:\{|\\textrm)*(?P<digits>\d+)\}*\$")  # as Zotero writes CO₂
_DIGITS = {"_": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"), "^": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")}
_COMMANDS = {
    **dict.fromkeys("em it bf sc rm tt sf relax protect url mbox mkbibemph mkbibquote".split(), ""),
    **dict.fromkeys("textsubscript textsuperscript texttt textsf".split(), ""),
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textquotesingle": "'",
    "textunderscore": "_",
    "TeX": "TeX",
    "LaTeX": "LaTeX",
    "BibTeX": "BibTeX",
}


@dataclass(frozen=True)
class Work:
    """All in plain text. `names` are its authors or else its editors, each as family name and given names."""

    key: str
    names: tuple[tuple[str, str], ...]
    fields: dict[str, str]
    address: str

    @property
    def year(self) -> str:
        return self.fields.get("year") or self.fields.get("date", "")[:4]

    @property
    def anchor(self) -> str:
        return "work_" + re.sub(r"[^\w:.-]", "-", self.key)

    @property
    def order(self) -> tuple[str, ...]:
        """Accents and capitals don't count."""
        title = self.fields.get("title", "")
        words = " ".join(map(" ".join, self.names)) or title, self.year, title
        return tuple(re.sub(r"[^\w ]", "", unicodedata.normalize("NFKD", each)).casefold() for each in words)

    def authors(self, gettext: Callable[[str], str]) -> str:
        """As a sentence names them."""
        families = [family for family, _ in self.names] or [self.fields.get("title", self.key)]
        is_many = len(families) > 2 or families[-1] in _OTHERS
        return f"{families[0]} et al." if is_many else gettext(" and ").join(families)

    def entry(self, year: str, gettext: Callable[[str], str]) -> str:
        """Its HTML in a list."""
        fields = {name: escape(text) for name, text in self.fields.items()}
        *first, last = [escape(", ".join(filter(None, name))) for name in self.names] or [""]
        ending = " et al." if last in _OTHERS else gettext(" and ") + last
        names = "; ".join(first) + ending if first else last
        title = ": ".join(filter(None, map(fields.get, ("title", "subtitle"))))
        issue = fields.get("volume", "") + (f"({fields['number']})" if "number" in fields else "")
        whole = next((f"<em>{fields[name]}</em>" for name in _WHOLES if name in fields), "")
        pages = re.sub(" ?-+ ?", "–", fields.get("pages", ""))
        parts = [f"{names or title} ({escape(year)})"]
        if names and title:
            parts.append(title if whole else f"<em>{title}</em>")
        parts.append(", ".join(filter(None, [f"{whole} {issue}".strip(), pages])))
        parts.append(next((fields[name] for name in _PUBLISHERS if name in fields), ""))
        sentences = [part if re.search(r"[.?!](</em>)?$", part) else f"{part}." for part in parts if part]
        link = f'<a href="{escape(self.address)}">{escape(unquote(self.address))}</a>'
        return " ".join([*sentences, link] if self.address else sentences)


class Library:
    """An entry is parsed only when it is cited, so a fault in another one of a large file does no harm."""

    def __init__(self, root: Path, files: Iterable[str]) -> None:
        self._root, self._files = root, list(files)
        self._strings = ""  # the @string blocks, once the files are read

    @cached_property
    def known(self) -> list[str]:
        """All keys."""
        return [found[0][1]["key"] for found in self._entries.values()]

    def work(self, key: str) -> Work:
        """BibTeX ignores a key's case."""
        if key.lower() not in self._entries:
            mend = choose_from(key, self.known) if self._files else "name its file under `bibliography`"
            raise Mistake(f"the bibliography has no key {key}", mend=mend)
        (file, entry), *others = self._entries[key.lower()]
        if other := next((each for each in others if each[1][0].split() != entry[0].split()), None):
            raise Mistake(f"a second work has the key {key}", **_place(*other), mend="rename one")
        parent = re.search(r'(?i)\bcrossref\s*=\s*[{"]([^}"]+)', entry[0])
        inherited = self._entries.get(parent[1].lower(), []) if parent else []
        try:
            return _read(self._strings, entry[0], *(each[0] for _, each in inherited[:1]))
        except Mistake as problem:
            raise problem.at(**_place(file, entry)) from None

    @cached_property
    def _entries(self) -> dict[str, list[tuple[str, re.Match[str]]]]:
        entries: dict[str, list[tuple[str, re.Match[str]]]] = {}
        for file in self._files:
            for block in _ENTRY.finditer(_UNREAD.sub("", read_text(self._root / file, file))):
                if block["type"].lower() == "string":
                    self._strings += block[0]
                elif block["type"].lower() not in ("comment", "preamble"):
                    entries.setdefault(block["key"].lower(), []).append((file, block))
        return entries


def _place(file: str, entry: re.Match[str]) -> dict[str, Any]:
    return {"file": file, "line": entry.string.count("\n", 0, entry.start()) + 1}


@lru_cache(4096)
def _read(strings: str, *texts: str) -> Work:
    """The first entry, with the fields that it lacks from the one that its crossref names."""
    from pybtex import errors
    from pybtex.database import parse_string
    from pybtex.database.input.bibtex import DuplicateField

    with errors.capture() as faults:
        entries = list(parse_string("\n".join([strings, *texts]), "bibtex").entries.values())
    if fault := next((each for each in faults if not isinstance(each, DuplicateField)), None):
        reason = re.sub(r" in line \d+", "", str(fault))
        raise Mistake(f"this entry can't be read: {reason}", mend="check its commas, braces and names")
    given = {name.lower(): text for each in reversed(entries) for name, text in each.fields.items() if text}
    published = re.search(r"https?://[^\s}]+", given.get("howpublished", ""))
    if published:
        del given["howpublished"]
    doi, url = (re.sub(r"[\\{}]", "", given.get(name, "")) for name in ("doi", "url"))
    found = re.search(r"10\.\d+/\S+", unquote(doi))
    address = f"https://doi.org/{quote(found[0], safe='/():;')}" if found else url or (published or [""])[0]
    people = entries[0].persons.get("author") or entries[0].persons.get("editor", ())
    families = [_plain(" ".join(each.prelast_names + each.last_names)) for each in people]
    firsts = [_plain(" ".join(each.bibtex_first_names + each.lineage_names)) for each in people]
    names = tuple(zip(families, firsts, strict=True))
    fields = {name: _plain(given[name]) for name in _SHOWN if name in given}
    return Work(entries[0].key, names, fields, address if re.match("https?://", address) else "")


def _plain(tex: str) -> str:
    """The converter would drop a command that it doesn't know, and all that follows a bare % sign."""
    converter = _converter()
    for command in re.findall(r"\\([a-zA-Z]+)", tex):
        if converter.latex_context.get_macro_spec(command) is None:
            raise Mistake(f"this entry has the unknown command \\{command}", mend="write what it stands for")
    tex = _RAISED.sub(lambda found: found["digits"].translate(_DIGITS[found["sign"]]), tex)
    text = converter.latex_to_text(re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", tex))
    return unicodedata.normalize("NFC", " ".join(text.split()))


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    known = get_default_latex_context_db()
    macros = [MacroTextSpec(name, text, discard=False) for name, text in _COMMANDS.items()]
    known.add_context_category("bibliographies", macros=macros, prepend=True)
    return LatexNodes2Text(known)
