"""One formula as MathML. It is first rewritten in the TeX that math-core reads rightly."""

import html
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, fromstring, tostring

from gaai.engine.source import marks
from gaai.engine.source.formulas import Formula
from gaai.render.maths.macros import BadTex, Tokens
from gaai.render.maths.mathml import linear, mend, number_rows

_FONTS = {"\\bf": "\\textbf", "\\it": "\\textit", "\\tt": "\\texttt", "\\sf": "\\textsf", "\\rm": "\\text"}
_STYLES = ("\\color", "\\@style", "\\@background")
_HOLES = ("\\ref", "\\eqref", "\\unicode")
_NO_LETTERS = {"{", "$", "\\(", *_STYLES, *_FONTS, *_FONTS.values()}
_IN_TEXT = {"^": "\\textasciicircum ", "\\\\": "~", " ": "~", "&": "\\&", "_": "\\_"}
_ALONE = {"\\^": "\\textasciicircum ", "\\~": "\\textasciitilde "}
_LIGATURES = {"``": "“", "''": "”", "---": "—", "--": "–"}
_ACCENT = re.compile(r"""\\["'`^~=.uvcrH]""")
_SIZED = re.compile(r"\\(left|right|middle|[bB]igg?[lrm]?)")
_NUMBERED = {"align": "aligned", "eqnarray": "aligned", "gather": "gathered"}
_GAP = re.compile(r" ?\[ ?-?[\d.]+ ?(pt|em|ex|mm|cm|in|px|mu|pc|\\[a-z]+) ?\]")
_HEX = re.compile(r"(?i)#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_CARRIER = re.compile(r"color:#01([0-9A-F]{4});")
_AROUND_OPERATOR = ' style="padding-inline:.17em"'
_FIRST_HOLE, _DEEPEST, _MOST_COMMANDS = 0xF0000, 60, 3000
_LONG = 24  # symbols in a line, beyond which a phone may be too narrow


class Conversion:
    """What math-core can't be told goes through it in disguise.

    Text and HTML go as a hole, a character for private use. CSS goes as a colour whose digits number it.
    """

    def __init__(self, formula: Formula) -> None:
        self._display = formula.display
        self._place: dict[str, Any] = {"file": formula.file, "line": formula.line}
        self._holes: dict[int, str] = {}
        self._styles: list[str] = []
        self._operators: dict[str, str] = {}
        self._open: list[str] = []  # the groups and environments around the token that is being read
        self._row = self._column = 0  # of the outermost environment
        self._loose: set[str] = set()  # the & and \\ that stand in no environment
        self._numbers: dict[int | None, list[tuple[str, Tokens]]] = defaultdict(list)  # \label, \tag by row

    def as_html(self, tokens: Tokens) -> tuple[str, str]:
        """A further class for the formula, and what stands in it."""
        tex = self._rewritten(tokens)
        if not self._numbers and (alone := re.fullmatch(r"|\\text\{([\U000f0000])\}", tex)):
            return "", (alone[1] or "").translate(self._holes)
        display = self._display or bool(self._numbers)
        tree = self._tree(tex, display=display)
        numbers = {row: self._number(commands) for row, commands in list(self._numbers.items())}
        # Rows have numbers of their own if the formula is nothing but one environment of them.
        rows = len(tree[0]) if [each.tag for each in tree] == ["mtable"] and not self._loose else 0
        if in_rows := {row: self._hole(numbers.pop(row)) for row in range(rows) if row in numbers}:
            number_rows(tree[0], in_rows)
        mathml = tostring(tree, encoding="unicode", short_empty_elements=False).translate(self._holes)
        if display:
            beside = "".join(f'<span class="gaai-tag">{each}</span>' for each in numbers.values())
            return " gaai-displayed", mathml + beside
        return " gaai-long" if len("".join(tree.itertext())) > _LONG else "", mathml

    def as_text(self, tokens: Tokens) -> str:
        """One line of escaped text, without references."""
        text = html.escape(linear(self._tree(self._rewritten(tokens))))
        return marks.MARK.sub("", text.translate(self._holes))

    def _number(self, commands: list[tuple[str, Tokens]]) -> str:
        """The mark for a row's number. A second label leads to the same place."""
        label, *others = ["".join(each).strip("{} ") for name, each in commands if name == "\\label"] or [""]
        tags = [linear(self._tree(self._text(each))) for name, each in commands if "tag" in name]
        number = html.unescape(", ".join(tags).translate(self._holes))
        if marks.MARK.search(number):
            raise BadTex("a \\tag can't hold a reference", "\\tag")
        is_starred = "\\tag*" in dict(commands)
        bare = html.escape(number) if is_starred else ""
        if is_starred and not label:  # such as the sign that ends a proof
            return bare
        further = "".join(marks.target(each, **self._place) for each in others if each != label)
        return further + marks.target(label, "equation", bare, number=number or None, **self._place)

    def _hole(self, finished: str) -> str:
        """A character that stands for some HTML."""
        self._holes[code := _FIRST_HOLE + len(self._holes)] = finished
        return chr(code)

    def _rewritten(self, tokens: Tokens) -> str:
        tex = re.sub(r"^ +|(?<!\\) +$", "", self._maths(tokens))
        if self._open:
            raise BadTex(f"{self._open[-1]} is never closed", self._open[-1])
        name = "aligned" if "&" in self._loose else "gathered"
        return f"\\begin{{{name}}}{tex}\\end{{{name}}}" if self._loose else tex

    def _tree(self, tex: str, *, display: bool = False) -> Element:
        """The MathML for rewritten TeX."""
        mathml = _converted(tex, display)
        for hole, operator in reversed(self._operators.items()):
            for tag, style in (("mo", _AROUND_OPERATOR), ("mi", "")):
                around = re.split(f"<{tag}[^>]*>{hole}</{tag}>", mathml)
                mathml = f"<mrow{style}>{operator}</mrow>".join(around)
            if hole in mathml:
                raise BadTex("an operator's name can't be drawn in this place", "\\operatorname")
        root = fromstring(re.sub(r"&(?!lt|gt|amp)\w+;", lambda entity: html.unescape(entity[0]), mathml))
        for element in list(root.iter()):
            carrier = _CARRIER.fullmatch(element.get("style", ""))
            if carrier and (number := int(carrier[1], 16)) < len(self._styles):
                _set_style(element, self._styles[number])
            mend(element)
        return root

    def _text(self, tokens: Tokens, fonts: tuple[str, ...] = ()) -> str:
        """What stands in \\text, where math-core takes neither formulas nor colours."""
        parts = []
        while tokens:
            if tokens[0] not in _NO_LETTERS:
                commands = [font for font in fonts if font != "\\text"] or ["\\text"]
                parts.append("{".join([*commands, self._letters(tokens)]) + "}" * len(commands))
            elif (token := tokens.popleft()) in ("$", "\\("):
                parts.append(self._group(tokens.until("$" if token == "$" else "\\)", token)))
            elif token == "{":
                parts.append(self._text(tokens.until("}", token), fonts))
            elif token in _STYLES:
                parts.append(self._style(token, tokens))
            elif token in _FONTS:
                fonts = () if token == "\\rm" else (*fonts, _FONTS[token])
            else:
                parts.append(self._text(tokens.argument(token), (*fonts, token)))
        return parts[0] if len(parts) == 1 and parts[0].startswith("\\text") else f"{{{''.join(parts)}}}"

    def _letters(self, tokens: Tokens) -> str:
        """Text, as far as it keeps its font and its style."""
        run = ""
        while tokens and tokens[0] not in _NO_LETTERS:
            if (token := tokens.popleft()) in _HOLES:
                run += self._as_hole(token, tokens)
            elif _ACCENT.fullmatch(token):
                letter = tokens.word(token).rstrip("\\")  # over a space, an accent stands alone
                run += f"{token}{{{letter}}}" if letter else _ALONE.get(token, f"{token}{{}}")
            else:
                run += _IN_TEXT.get(token) or _spelt(re.sub("^#", r"\\#", token))
        for typed, joined in _LIGATURES.items():
            run = run.replace(typed, joined)
        return run

    def _group(self, tokens: Tokens) -> str:
        return self._maths(Tokens(["{", *tokens, "}"]))

    def _maths(self, tokens: Tokens) -> str:
        parts = []
        while tokens:
            parts.append(self._command(tokens.popleft(), tokens))
            if len(self._open) > _DEEPEST:
                raise BadTex(f"it has more than {_DEEPEST} groups within each other")
        return "".join(parts)

    def _command(self, token: str, tokens: Tokens) -> str:
        if token in ("{", "}") or token.startswith(("\\begin{", "\\end{")):
            return self._edge(token, tokens)
        if token in ("&", "\\\\"):
            return self._separator(token, tokens)
        if token in _FONTS.values():
            return self._text(tokens.argument(token), (token,))
        if token in _STYLES:
            return self._style(token, tokens)
        if token in _HOLES:
            return f"\\text{{{self._as_hole(token, tokens)}}}"
        if token in ("\\label", "\\tag"):
            token += "*" if tokens.take("*") else ""
            is_in_row = any(each[7:-1] in _NUMBERED for each in self._open[:1])
            self._numbers[self._row if is_in_row else None].append((token, tokens.argument(token)))
            return ""
        if token in ("\\operatorname", "\\mathop"):
            return self._operator(token, tokens)
        if token == "\\hspace":
            tokens.take("*")
            return f"\\hspace{{{tokens.word(token).replace('px', 'pt')}}}"
        if _SIZED.fullmatch(token):
            bracket = tokens.word(token)
            return f"{token} " + _spelt({"<": "\\langle", ">": "\\rangle"}.get(bracket, bracket))
        if token == "$":
            raise BadTex("a $ in it is not closed, or belongs to no formula", token)
        return _spelt(token)

    def _edge(self, token: str, tokens: Tokens) -> str:
        name = token.partition("{")[2][:-1]
        if token == "{" or token.startswith("\\begin"):
            self._open.append(token)
        elif not self._open or self._open.pop() != ("{" if token == "}" else f"\\begin{{{name}}}"):
            raise BadTex(f"{token} closes nothing that is open", token)
        if token.startswith("\\begin") and re.fullmatch(r"aligned|gathered|\w*array", name):
            if re.match(r"\[[tbc]\]", "".join(islice(tokens, 3))):
                tokens.option(token)
            if name in ("array", "darray", "subarray"):
                return f"{token}{{{_columns(''.join(tokens.argument(token)))}}}"
        return token.replace(name, _NUMBERED.get(name, name))

    def _separator(self, token: str, tokens: Tokens) -> str:
        if token == "\\\\":
            tokens.take("*")
            if _GAP.match("".join(islice(tokens, 16))):  # math-core would draw it
                tokens.option(token)
        if len(self._open) > 1 or self._open == ["{"]:
            return token
        if not self._open:
            if all(each == " " for each in tokens):
                return ""
            self._loose.add(token)
        self._row, self._column = (self._row, self._column + 1) if token == "&" else (self._row + 1, 0)
        is_spare = self._column == 2 and self._open == ["\\begin{eqnarray}"]  # it has an & after its sign too
        return "" if is_spare else token

    def _operator(self, token: str, tokens: Tokens) -> str:
        star = "*" if tokens.take("*") or token == "\\mathop" else ""
        name = self._group(tokens.argument(token))
        if token == "\\operatorname" and re.fullmatch(r"\{([a-zA-Z ]|\\,)+\}", name):
            return f"{token}{star}{name}"
        if token == "\\operatorname":
            name = "\\mathrm" + re.sub("(?<=[a-zA-Z])-(?=[a-zA-Z])", r"\\text{-}", name)
        hole = self._hole("")
        self._operators[hole] = re.sub("</?math>", "", _converted(name, display=False))
        return f"\\operatorname{star if self._display else ''}{{{hole}}}"

    def _style(self, token: str, tokens: Tokens) -> str:
        model, css = "".join(tokens.option(token) or ""), tokens.word(token)
        if model:
            return f"\\color[{model}]{{{css}}}"
        if token == "\\color":
            css = f"color:{_colour(css)}"
        elif token == "\\@background":
            css = f"background:{_colour(css)};color:black;padding:.2em"
        self._styles.append(css)
        return f"\\color[HTML]{{01{len(self._styles) - 1:04X}}}"

    def _as_hole(self, token: str, tokens: Tokens) -> str:
        word = tokens.word(token)
        if token != "\\unicode":
            pattern = "%s" if token == "\\ref" else ""
            return self._hole(marks.reference(word, pattern, pattern=bool(pattern), **self._place))
        if not re.fullmatch("x[0-9a-fA-F]{1,5}|[0-9]{1,6}", word):
            raise BadTex(f"{word} is no character's number", token)
        return self._hole(html.escape(html.unescape(f"&#{word};")))


def _spelt(token: str) -> str:
    return token.replace("\\@", "\\") + " " if re.fullmatch(r"\\@?[a-zA-Z]+", token) else token


def _columns(given: str) -> str:
    given = re.sub(r"\*\{(\d\d?)\}\{([^{}]*)\}", lambda found: found[2] * int(found[1]), given)
    return re.sub(r"[pmb]\{[^{}]*\}", "l", re.sub(r"[@!]\{[^{}]*\}", "", given)).strip() or "c"


@cache
def _converter() -> Any:
    from math_core import LatexToMathML

    return LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def _converted(tex: str, display: bool) -> str:
    from math_core import LatexError

    if tex.count("\\") > _MOST_COMMANDS:  # math-core would run out of stack if they were all nested
        raise BadTex(f"it has more than {_MOST_COMMANDS:,} commands")
    try:
        return str(_converter().convert_with_local_state(tex, displaystyle=display))
    except LatexError as error:
        position, _, reason = str(error).rstrip(".").partition(": ")
        named = re.search(r'"(\\?[\w*]+)"', reason)
        token = named[1] if named else next(iter(Tokens.of(tex[int(position) :])), "")
        reason = reason[0].lower() + reason[1:]
        raise BadTex(reason if named or not token else f"{reason}, at {token}", token) from None


def _colour(name: str) -> str:
    """As CSS. A browser would pass over one that it doesn't know, without a word."""
    from PIL.ImageColor import colormap

    if mix := re.fullmatch("([a-zA-Z]+)!(100|[0-9]{1,2})(?:!([a-zA-Z]+))?", name):
        return f"color-mix(in srgb,{_colour(mix[1])} {mix[2]}%,{_colour(mix[3] or 'white')})"
    if name.isalpha() and not name.islower():  # xcolor's ForestGreen is not CSS's forestgreen
        with suppress(BadTex):
            return str(re.findall(r"#\w+", _converted(f"\\color{{{name}}}x", display=False))[0])
    if name.lower() in (*colormap, "transparent", "currentcolor", "canvastext") or _HEX.fullmatch(name):
        return name
    raise BadTex(f"{name} is no colour", name)


def _set_style(carrier: Element, css: str) -> None:
    """Most letters have bold forms of their own, and the browser thickens only the others."""
    if css != "font-weight:bold":
        return carrier.set("style", css)
    del carrier.attrib["style"]
    for leaf in carrier.iter():
        if leaf.text and not any("BOLD" in unicodedata.name(each, "") for each in leaf.text):
            leaf.set("style", css)
    return None
