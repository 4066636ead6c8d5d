"""What MyST has within a line: roles, links to labels and pages, formulas and substitutions."""

import re
from functools import cached_property
from html import escape
from itertools import count
from typing import Any
from urllib.parse import quote, unquote

from gaai.documents import Table
from gaai.engine.source import formulas, marks
from gaai.engine.source.readers.markup import (
    ADDRESS,
    BRACKETED,
    CODE,
    Options,
    any_of,
    picture_tag,
    placed,
    rewritten,
    under,
)
from gaai.engine.source.readers.reader import Prose, Shown, SourceFile
from gaai.engine.source.readers.splitter import MAX_DEPTH, Splitter, without_notes
from gaai.engine.source.readers.table import MYSTMD, TOC
from gaai.errors import Mistake
from gaai.runtime.languages.language import Language
from gaai.runtime.languages.table import kernel_language

_DOI = r"(?:https?://doi\.org/|doi:)?(?P<doi>10\.\d{4,}/[^\s;,\]]*[^\s;,\].)])"
_INLINE = any_of(
    role=rf"\{{(?P<name>[a-zA-Z][\w:+-]*)(?: [^{{}}`\n]*)?\}}{CODE}",
    link=rf"(?P<bang>!?)\[(?P<text>{BRACKETED})\]{ADDRESS}(?P<options>\{{ *(?:[.#]|\w+=)[^{{}}]*\}})?",
    autolink=r"<(?:project|path|doi|wiki|xref|inv):[^\s<>]+>",
    kept=r"https?://[^\s<>{`]+|<[a-z][^<>]*>",
    dash=r"(?<=[\w ])-{2,3}(?=[\w ])",
    substitution=r"\{\{ *(?P<key>[^{}\n]+?) *\}\}",
    cited=r"\[[^\[\]@]*@[^\[\]]*\]",
    mention=rf"(?<![^\s(])@(?:{_DOI}|{marks.KEY})",
)
_NUMBERS_ITSELF = r"\\(?:label|tag|nonumber|notag|begin\{(?:align|equation|gather|multline|eqnarray)\*?\})"
_EQUATION_LABEL = re.compile(r"(\\(?:label|eqref|ref)\{|\$ *\()([^(){}]*)(?=\}|\)\Z)")
_SITES = {"doi": "https://doi.org/", "wiki": "https://en.wikipedia.org/wiki/"}
_ELEMENTS = {
    "sub": ("sub", "subscript"),
    "sup": ("sup", "superscript"),
    "kbd": ("kbd", "keyboard"),
    "u": ("u", "underline"),
    "del": ("del", "delete", "strike"),
    "em": ("emphasis", "dfn"),
    "strong": ("strong", "guilabel", "menuselection", "bdg", "badge"),
    "code": ("code", "literal", "file", "samp", "command", "program"),
    "span": ("span", "sc", "smallcaps"),
}
_CITED: dict[str, marks.Form] = {"t": "textual", "ct": "textual", "author": "author", "year": "year"}


class Inlines(Splitter):
    """A page that lies in no book is read as mystmd reads it."""

    def __init__(self, file: SourceFile, parser: Any) -> None:
        config = file.find_above([MYSTMD, TOC])  # mystmd leaves the older files when it takes a book over
        super().__init__(file, parser, config)
        self.is_sphinx = config.endswith(TOC)
        self.front = Table(file.page, 1)
        self.kernel: Language | None = None
        self.glue: dict[str, Prose] = {}  # the names that this page glues or pastes
        self.embeds: list[tuple[str, Prose]] = []
        self.made_up = (f"unnamed-{number}" for number in count(1))  # labels, for what needs a number
        self._depth = 0

    def inline(self, prose: Prose) -> str:
        if self._depth > MAX_DEPTH:
            raise Mistake("a substitution holds itself", file=prose.file, line=prose.line, mend="take it out")
        self._depth += 1
        text = rewritten(prose, _INLINE, self._changed)
        self._depth -= 1
        return self.equations(text, self.numbers_equations)

    @cached_property
    def numbers_equations(self) -> bool:
        """Whether a displayed formula has a number even without a label."""
        numbering = under(self.book_file(MYSTMD), "project", "numbering")
        given = [numbering, *(under(numbering, key) for key in ("equation", "equations", "math"))]
        return not self.is_sphinx and not any(False in (each, under(each, "enabled")) for each in given)

    def equations(self, text: str, numbers_all: bool) -> str:
        """Spell the labels in formulas as other labels are."""
        for found in reversed(list(formulas.found_in(text))):
            tex = _EQUATION_LABEL.sub(lambda it: it[1] + self._equation_label(it[2]), found[0])
            is_plain = re.fullmatch(r"(?s)\$\$.+\$\$", tex) and not re.search(_NUMBERS_ITSELF, tex)
            if is_plain and numbers_all and not tex.strip("$ \n").startswith(r"\newcommand"):
                tex += f" {{#{next(self.made_up)}}}"
            text = text[: found.start()] + tex + text[found.end() :]
        return text

    def language(self, named: str = "") -> Language:
        """The page's kernel runs all its cells. Without one, the first cell names it."""
        if self.kernel is None:
            spec = self.front.get("kernelspec")
            name = under(spec, "language") or named or under(spec, "name") or "python"
            self.kernel = kernel_language(str(name).replace("ipython", "python"))
        return self.kernel

    def substitution(self, key: str, place: Prose) -> Prose | None:
        """What `{{ key }}` stands for."""
        config = self.book_file("_config.yml")
        for values in (
            self.front.get("substitutions"),
            under(self.front, "myst", "substitutions"),
            under(config, "parse", "myst_substitutions"),
            under(config, "sphinx", "config", "myst_substitutions"),
        ):
            if (value := under(values, key)) is not None:
                return place.saying(str(value))
        if self.is_sphinx:
            self.warn(f"there is no substitution {key}", place, "define it, or write its text here")
        return None

    def find(self, path: str, place: Prose) -> str:
        """The way from the page to a file, which may lack its suffix; or nothing, if there is none.

        In an included file, Sphinx reads a path from the page, and mystmd from that file.
        """
        names: list[str] = []
        for name in (self.from_root(path), self.from_root(path, place.file)):
            if name.endswith(".*"):  # a picture, in whichever form suits
                names += [name[:-1] + suffix for suffix in ("svg", "png", "gif", "jpg", "jpeg", "webp")]
            names += [name, *(name.removesuffix(".html") + suffix for suffix in (".md", ".ipynb", ".py"))]
        return self.first_file(names)

    def link(self, text: str, to: str, place: Prose, tip: str = "") -> str:
        """A link to an address, a file, a page or a label. Without a text, it gets its target's name."""
        to, tip = re.sub(r"^(?:project|path):", "", to), tip and f" {tip}"
        scheme, _, rest = to.partition(":")
        if scheme in ("xref", "inv"):
            self.warn(f"a link to {scheme}: needs another site's list of labels", place, "write its address")
            return text or rest
        if scheme in _SITES:
            return f"[{text or rest}](<{_SITES[scheme]}{rest}>)"
        if re.match(r"(?:[\w+.-]+:)?//|(?:mailto|tel|data):|#?\Z", to):
            return f"[{text or to}](<{to}>{tip})"
        path, _, label = map(unquote, to.partition("#"))
        file = path and self.find(path, place)
        if file and text and not label:
            return f"[{text}]({quote(file)}{tip})"
        if path and not file and not label and not re.search(r"^[./]|\.[a-zA-Z]\w*$", path):
            path, label = "", path
        if not path and re.search(rf"""(?:id|name)=\\?["']?{re.escape(label)}\\?["' >]""", self.file.text):
            return f"[{text or label}](<#{label}>)"  # an anchor that is written in HTML
        is_pattern = bool(re.search(r"%s|\{number\}|\{name\}", text))
        return marks.reference(as_label(label), text, page=file or path, pattern=is_pattern, **placed(place))

    def picture(self, path: str, alt: str, options: Options, place: Prose) -> str:
        """A picture or a film."""
        if not re.match(r"[\w+.-]+:|//", path):
            path = quote(self.find(unquote(path), place)) or path
        styles = [f"zoom:{scale}%"] if (scale := options.take("scale").rstrip("% ")) else []
        if options.get("align") == "center":
            styles.append("display:block;margin-inline:auto")
        options.update(width=options.take("width", "w"), style=";".join(styles))
        alt = " ".join((options.take("alt") or without_notes(alt)).split())
        tag = picture_tag(path, alt, options)
        return tag if " style=" in tag else f"![{alt}](<{path}>)"

    def embedded(self, written: str, place: Prose) -> Shown:
        """Read `#label`. Whether a cell has that label is known at the page's end."""
        self.embeds.append((step := as_label(written), place))
        return Shown(step)

    def pasted(self, written: str, place: Prose, *, has_format: bool = False) -> Shown:
        """Read `other.md::name:.2f`."""
        other, _, key = written.strip().rpartition("::")
        key, spec = key.rsplit(":", 1) if has_format and ":" in key else (key, "")
        if not other:
            self.glue.setdefault(key, place)
        return Shown(glue_step(key), other and self.from_root(self.find(other, place) or other), spec)

    def _changed(self, found: re.Match[str], place: Prose) -> str:
        match found.lastgroup:
            case "role":
                return self._role(found["name"].lower(), re.sub(r"\s*\n[\s>]*", " ", found["content"]), place)
            case "link":
                to = found["address"].strip("<>")
                if not found["bang"]:
                    return self.link(self.inline(place.saying(found["text"])), to, place, found["tip"] or "")
                if to.startswith("#"):
                    return self.embedded(to, place).mark
                return self.picture(to, found["text"], Options(found["options"]), place)
            case "autolink":
                return self.link("", found[0][1:-1], place)
            case "dash" if self.is_sphinx:
                return "–" if found[0] == "--" else "—"
            case "substitution" if value := self.substitution(found["key"], place):
                return self.inline(value)
            case "cited" | "mention" if self.is_sphinx:
                return found[0].replace("@", "&#64;")  # it cites by roles alone
            case "cited" if re.search(f"@{_DOI}", found[0]):
                return f"({self.inline(place.cut(1, -1))})"
            case "cited":
                return marks.cited(found[0][1:-1], **placed(place)) or found[0]
            case "mention" if found["doi"]:
                return self.link("", f"doi:{found['doi']}", place)
            case "mention":
                return marks.work(found[0][1:], "mention", found[0], **placed(place))
        return found[0]

    def _role(self, name: str, content: str, place: Prose) -> str:
        titled = re.fullmatch(r"(.*?)\s*<([^<>]+)>\s*", content)
        text, to = (titled[1].replace("<", "&lt;"), titled[2]) if titled else ("", content.strip())
        family, _, variant = name.partition(":")
        match name:
            case "ref":
                return marks.reference(as_label(to), text or "{name}", pattern=True, **placed(place))
            case "numref" | "prf:ref":
                return marks.reference(as_label(to), text, pattern=bool(text), **placed(place))
            case "eq" | "math:numref":
                return marks.reference(self._equation_label(to), text, pattern=bool(text), **placed(place))
            case "term":
                return marks.reference(as_label(f"term-{to}"), text or to, **placed(place))
            case "doc":
                return marks.reference(text=text, page=self.find(to, place) or to, **placed(place))
            case "any" | "download":
                return self.link(text or (f"`{to}`" if name == "download" else ""), to, place)
            case "index":
                return (text or _as_text(to)) + terms(to if titled else f"single: {to}")
            case "math" | "m":
                return f"${content.strip()}$"
            case "eval":
                return self.value(content.strip(), self.language(), place)
            case "abbr" | "abbreviation":
                short, _, long = content.partition("(")
                return f'<abbr title="{escape(long.removesuffix(")"))}">{_as_text(short.strip())}</abbr>'
            case _ if family == "glue":
                return self.pasted(content, place, has_format=variant == "text").mark
            case _ if family == "cite" and not self.is_sphinx and (found := re.fullmatch(_DOI, to)):
                return self.link("", f"doi:{found['doi']}", place)
            case _ if family in ("cite", "footcite"):
                return _cited(variant, content, place)
        for element, roles in _ELEMENTS.items():
            if name.partition("-")[0] in roles:
                return f"<{element}>{_as_text(content)}</{element}>"
        self.warn(f"gaai doesn't know the role {{{name}}}, and shows its text", place)
        return f"<code>{_as_text(text or to)}</code>"

    def _equation_label(self, written: str) -> str:
        """In Sphinx, an equation may have the label of a section."""
        label = as_label(written)
        return f"equation-{label}" if f"({label})=" in self.file.text.lower() else label


def as_label(name: str) -> str:
    """Labels are compared without regard to case."""
    return " ".join(name.lower().split())


def glue_step(key: str) -> str:
    """The name of the cell that pastes what was glued to a key."""
    return "glue-" + re.sub(r"[^\w-]", lambda sign: f".{ord(sign[0]):x}", key)


def terms(entry: str) -> str:
    """The marks for the lines of an index entry, such as `pair: lists; sorting`."""
    found = []
    for line in filter(None, map(str.strip, entry.split("\n"))):
        kind, _, rest = line.lstrip("! ").partition(":")
        names = [each.strip() for each in rest.split(";") if each.strip()]
        if kind == "single":
            found.append(names)
        elif kind in ("pair", "triple", "see", "seealso"):
            found += [names[first:] + names[:first] for first in range(len(names))]
        else:
            found += [[part.strip("! ") for part in each.split(";")] for each in line.split(",")]
    return "".join(marks.term(", ".join(names)) for names in found if any(names))


def _cited(variant: str, content: str, place: Prose) -> str:
    """Read `{see}one{p. 4},other`."""
    form = _CITED.get(variant.removesuffix("par").removesuffix("s"), "")
    works = [
        f"{before} ".lstrip() + marks.work(key, form, after and f", {after}", **placed(place))
        for before, key, after in re.findall(r"(?:\{([^}]*)\})?\s*([^\s,;{}]+)(?:\{([^}]*)\})?", content)
    ]
    is_bare = (form or variant.startswith("alp")) and not variant.endswith("par")
    return "; ".join(works) if is_bare else f"({'; '.join(works)})"


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&$|~@]", lambda sign: f"&#{ord(sign[0])};", text)
