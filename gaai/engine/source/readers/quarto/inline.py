"""What stands within a paragraph of Quarto's, rewritten as a notebook's Markdown."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from html import escape
from typing import Any
from urllib.parse import unquote

from gaai.engine.source import marks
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
from gaai.engine.source.readers.quarto.project import profiles
from gaai.engine.source.readers.quarto.syntax import OPTIONS, block_parser
from gaai.engine.source.readers.reader import Prose, SourceFile
from gaai.engine.source.readers.splitter import Splitter, without_notes
from gaai.engine.source.readers.table import QUARTO
from gaai.runtime.languages.table import kernel_language

FLOATS = {"fig": "figure", "tbl": "table", "lst": "listing"}
STATEMENTS = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "def": "definition",
    "exm": "example",
    "exr": "exercise",
    "sol": "solution",
    "rem": "remark",
    "alg": "algorithm",
}
CALLOUTS = {"nte": "note", "tip": "tip", "wrn": "warning", "imp": "important", "cau": "caution"}
DEFINITION = r"\s*\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b"
_SUFFIXES = (".qmd", ".Rmd", ".md", ".ipynb")
_LABEL = rf"(?i:{'|'.join([*FLOATS, *STATEMENTS, *CALLOUTS, 'sec', 'eq'])})-{marks.KEY}"
_REFERENCE = re.compile(rf"(?s)\s*(?P<prefix>[^@]*?)\s*(?P<dash>-?)@(?P<label>{_LABEL})(?P<rest>[^@]*)")
_SHORTCODE = re.compile(r"\{\{(\{)?<\s*(.*?)\s*>\}\}(?(1)\})")
_VALUE = any_of(value=r"(?<!`)`(?:\{(?P<language>python|r|julia)\}|r)\s+(?P<code>[^`]+)`(?!`|\{=)")
_INLINE = any_of(
    code=rf"{CODE}(?P<of_code>{OPTIONS})?",
    comment=r"\n[ \t]*<!--(?:(?!-->).)*-->[ \t]*(?=\n|\Z)|<!--.*?-->",
    kept=r"</?[a-zA-Z][^<>]*>|https?://[^\s<>\]]+|~~",
    brackets=rf"(?P<bang>!?)\[(?P<text>{BRACKETED})\](?:{ADDRESS})?(?P<options>{OPTIONS})?",
    mention=rf"(?<![\w.])-?@(?P<key>{marks.KEY})(?: \[(?P<locator>[^\[\]@]+)\](?![(\[{{]))?",
    tex=r"\\(?P<command>[a-zA-Z]+)\*?(?:\{(?:[^{}]|\{[^{}]*\})*\})*",
    script=r"(?P<way>[~^])(?:\\.|[^\s~^\\])+(?P=way)",
    colons=r"(?<!\S):::",
    quote="[\"']",
    sign=r"---?|\.\.\.|~|\\ ",
)
_SIGNS = {"--": "–", "---": "—", "...": "…", "~": "\\~", "\\ ": "\xa0"}
_QUOTES = {'"': "“”", "'": "‘’"}
_FOR_PRINT = "index newpage pagebreak clearpage noindent vspace centering mainmatter backmatter".split()
_BLOCK_TAGS = re.compile(r"(?m)^(</?(?:div|center|details|summary|aside|section|p)\b.*>)[ \t]*\n(?![<\s])")
_LONE_TAG = re.compile(r"\A([ >*+\d.-]*</?(?:img|a|span|br|font)\b[^<>]*>)(?= *\n)")
_STYLES = {".underline": "text-decoration:underline", ".smallcaps": "font-variant:small-caps"}
# What only decides how Quarto's own theme or its PDF lays a thing out.
_COSMETIC = re.compile(
    r"""(?x)unnumbered|unlisted|lightbox|border|striped|hover|sm|responsive|(?:column|text|table|callout|g-col)-.*
    |(?:fig|out|code|tbl|toc|number|page|layout|cache|html|link|embed|title-block|self|highlight)-(?!alt).*
    |(?:cap|reference|citation)-location|appearance|icon|group|toc|theme|editor(?:_options)?|lang|cache|freeze
    |comment|collapse|dependson|dev|dpi|tidy|pagetitle|.*-meta|image|order|smooth-scroll|keywords|categories"""
)


class Inlines(Splitter):
    """`settings` are all that Quarto would apply to the page. Its paths start there, even in an include."""

    def __init__(self, file: SourceFile, settings: dict[str, Any]) -> None:
        super().__init__(file, block_parser(), file.find_above([QUARTO]))
        self.settings = settings

    def inline(self, prose: Prose) -> str:
        prose = self._with_values(prose.saying(self.with_shortcodes(prose)))
        if re.match(DEFINITION, prose.markdown):
            return f"$${prose.markdown}$$"
        # CommonMark would take the lines under a tag for HTML, where Pandoc goes on reading Markdown.
        return _LONE_TAG.sub(r"\1<wbr>", _BLOCK_TAGS.sub(r"\1\n\n", self._rewritten(prose.markdown, prose)))

    def with_shortcodes(self, prose: Prose, *, in_code: bool = False) -> str:
        """Quarto expands them everywhere, in code and in addresses too."""

        def expanded(found: re.Match[str]) -> str:
            place = prose.cut(*found.span())
            text = None if found[1] else self._shortcode(*words_of(found[2]), place=place, in_code=in_code)
            return f"{{{{< {found[2]} >}}}}" if text is None else text

        return _SHORTCODE.sub(expanded, prose.markdown)

    def is_shown(self, options: Options) -> bool:
        """Whether conditional content is part of an HTML page. This uses up the conditions."""
        holds = True
        for key in [key for key in options if re.match("(when|unless)-", key)]:
            value, (verb, _, subject) = options.pop(key), key.partition("-")
            known = ["html", "html5", "html:js"] if subject == "format" else profiles(self.settings)
            is_met = bool(under(self.settings, *value.split("."))) if subject == "meta" else value in known
            holds = holds and is_met == (verb == "when")
        is_hidden = options.flag(".hidden", ".content-hidden" if holds else ".content-visible")
        options.take(".content-hidden", ".content-visible")
        return not is_hidden

    def tell_of(self, names: Iterable[str], what: str, place: Prose) -> None:
        """Name what is left of a thing's classes and options."""
        for name in names:
            if not _COSMETIC.fullmatch(name.removeprefix(".")):
                self.warn(f"gaai doesn't follow {name} in {what}", place, "do without it")

    def picture(self, address: str, text: str, options: Options, place: Prose) -> str:
        """The HTML of an image."""
        address = address.strip("<>")
        if not re.match(r"\w+:|//", address):
            suffix = "" if posixpath.splitext(address)[1] else ".png"
            address = self.way_to(self.from_root(address)) + suffix
        alt = options.take("fig-alt", "alt") or re.sub(r"[`*$\\]|\]\(.*?\)|\[", "", without_notes(text))
        tag = picture_tag(address, alt, options)
        self.tell_of(options, "a picture", place)
        return tag

    def _with_values(self, prose: Prose) -> Prose:
        """Quarto runs inline code before it reads the Markdown, so a formula may hold some too."""

        def marked(found: re.Match[str]) -> str:
            runs = found["code"] and (found["language"] or self.settings.get("engine") == "knitr")
            if not (runs and self.settings.get("eval", True)):
                return found[0]
            name, code = found["language"] or "r", found["code"].strip()
            as_text = f'cat(format({{{code}}}, trim = TRUE, justify = "none"), sep = ", ")'
            place = prose.cut(*found.span())
            return self.value(as_text if name == "r" else code, kernel_language(name), place)

        return prose.saying(_VALUE.sub(marked, prose.markdown))

    def _rewritten(self, text: str, place: Prose) -> str:
        return rewritten(place.saying(text), _INLINE, self._changed)

    def _changed(self, found: re.Match[str], place: Prose) -> str:
        match found.lastgroup:
            case "code" if raw := Options(found["of_code"]).take("="):
                return found["content"] if raw.startswith("html") else ""
            case "code":
                return found["ticks"] + re.sub(r"^\{(\{\w+\})\}", r"\1", found["content"]) + found["ticks"]
            case "brackets":
                return self._bracketed(found, place)
            case "mention" if re.fullmatch(_LABEL, found["key"]):
                return self._references(found[0], place)
            case "mention" if self.settings.get("bibliography"):
                locator = f", {found['locator']}" if found["locator"] else ""
                return marks.work(found["key"], "textual", locator, **placed(place))
            case "tex" if found["command"] not in _FOR_PRINT:
                self.warn(f"\\{found['command']} is TeX, and is shown as text", place, "write it in Markdown")
            case "tex" | "comment":
                return ""
            case "colons":
                mend = "write them with its attributes, on a line of their own"
                self.warn("these colons open no div", place, mend)
            case "script":
                tag = "sup" if found["way"] == "^" else "sub"
                return f"<{tag}>{self._rewritten(found[0][1:-1], place)}</{tag}>"
            case "quote":
                at = found.start()
                before, after = found.string[at - 1 : at], found.string[at + 1 : at + 2]
                opens = before in "([{-—" or before.isspace() or (before in "*_" and after.isalnum())
                return _QUOTES[found[0]][0 if opens and after.strip() else 1]
        return _SIGNS.get(found[0], found[0])

    def _bracketed(self, found: re.Match[str], place: Prose) -> str:
        bang, text, address = found.group("bang", "text", "address")
        options = Options(found["options"])
        if not self.is_shown(options):
            return ""
        label = options.take("label")
        anchor = label and marks.target(label, **placed(place))
        if address is not None and bang:
            return anchor + self.picture(address, text, options, place)
        if address is not None:
            return anchor + self._link(self._rewritten(text, place), address.strip("<>"), found["tip"], place)
        if not found["options"]:
            marked = self._references(text, place) or marks.cited(text, **placed(place))
            return bang + (marked or f"[{self._rewritten(text, place)}]")
        styles = [options.take("style"), *(style for name, style in _STYLES.items() if options.flag(name))]
        tag = "mark" if options.flag(".mark") else "small" if options.flag(".aside") else "span"
        self.tell_of(options, "a span", place)
        style = escape(";".join(filter(None, styles)))
        return f'{bang}{anchor}<{tag} style="{style}">{self._rewritten(text, place)}</{tag}>'

    def _link(self, text: str, address: str, tip: str | None, place: Prose) -> str:
        """A link to a page may name its source or its HTML. A book's labels need no page at all."""
        path, _, label = unquote(address).partition("#")
        if label and not path:
            return marks.reference(label, text, **placed(place))
        if path and not re.match(r"[\w+.-]+:|//", path):
            name = self.from_root(path)
            stem, suffix = posixpath.splitext(name)
            stems = [stem, f"{name}/index"] if suffix in (".html", "") else [f"{name}/index"]
            page = self.first_file(each + ending for each in stems for ending in _SUFFIXES)
            if page or suffix in _SUFFIXES[:-1]:
                return marks.reference(label, text, page=page or self.way_to(name), **placed(place))
            address = self.way_to(name) + "".join(address.partition("#")[1:])
        return f"[{text}](<{address}> {tip})" if tip else f"[{text}](<{address}>)"

    def _references(self, inside: str, place: Prose) -> str:
        """For `@fig-a; Picture @fig-b; -@fig-c`. Nothing, if it has any other key."""
        links = []
        for each in inside.split(";"):
            if not (found := _REFERENCE.fullmatch(each)):
                return ""
            label = found["label"][0].lower() + found["label"][1:]
            pattern = f"{found['prefix']} %s".strip() if found["prefix"] or found["dash"] else ""
            link = marks.reference(label, pattern, pattern=bool(pattern), named=True, **placed(place))
            links.append(link + self._rewritten(found["rest"], place))
        return ", ".join(links)

    def _shortcode(self, name: str, *words: str, place: Prose, in_code: bool) -> str | None:
        first = words[0] if words else ""
        match name:
            case "include" if in_code:
                included = self.include(first, place)
                return included.markdown.rstrip("\n") if included else None
            case "meta" | "var":
                table = self.settings if name == "meta" else self.book_file("_variables.yml")
                if (value := under(table, *first.split("."))) is not None:
                    return str(value)
                self.warn(f"{first} has no value for the shortcode {name}", place, "define it")
            case "kbd":
                keys = (re.sub(r"^(\w+)=(.*)", r"\2 (\1)", each) for each in words)
                return ", ".join(f"<kbd>{escape(each)}</kbd>" for each in keys)
            case "video":
                return f"<{first}>" if "://" in first else f"![]({first})"
            case "pagebreak":
                return ""
            case _:
                self.warn(f"gaai doesn't follow the shortcode {name}", place, "write what it stands for")
        return None


def words_of(shortcode: str) -> list[str]:
    """A shortcode's name and arguments."""
    try:
        return shlex.split(shortcode) or [""]
    except ValueError:
        return shortcode.split()
