"""Making marks of the labels, empty links and cited keys that an author writes in Markdown."""

import re
import textwrap
from collections.abc import Callable
from html import escape
from urllib.parse import unquote

from gaai.engine.source import marks
from gaai.engine.source.readers.table import may_be_page
from gaai.pages.literals import pieces
from gaai.pages.markup import blanked

_MAY_HAVE_LABELS = re.compile(r"\[\]\(|\{[^{}\n]*#")
_HELD = re.compile("\ufdd5(\\d+)\ufdd5")
_LITERAL = re.compile(
    r"""(?s)\\[$`]|(?P<ticks>`++)(?:(?!\n\s*\n).)+?(?<!`)(?P=ticks)(?!`)|<!--.*?-->
      | <(?P<tag>pre|code|script|style|textarea)\b.*?</(?P=tag)>
      | \$\$.+?\$\$|\$(?![\s$])[^$\n]+(?<!\s)\$(?!\d)|\\begin\{(?P<name>\w+\*?)\}.+?\\end\{(?P=name)\}""",
    re.VERBOSE,
)
_LABEL = r"\{:? *\#(?P<label>[\w:.-]+) *\}"
_BRACKETS = r"\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*+)\]\((?P<address>(?:[^()]|\([^()]*\))*+)\)"
_BOX = re.compile(
    rf"(?m)^(?P<start>[ \t>]*(?:!!!|\?\?\?\+?) ?(?P<kind>[\w-]+)(?: +[\w-]+)*)"
    rf'(?: +"(?P<title>.*)")? *{_LABEL}[ \t]*$'
)
_HEADING = re.compile(rf"(?m)^(?P<start>[ \t>]*#+ .*?) +{_LABEL}[ \t]*$")
_OPENINGS = re.compile(r"(?:[ \t>]*(?:!!!|\?\?\?|===|#+ ).*\n)*")
_PICTURE = re.compile(
    rf"(?P<margin>[ \t>]*)(?P<picture>!{_BRACKETS})"
    r"\{:?(?P<before>(?:[^{}\n]* )?)#(?P<label>[\w:.-]+)(?P<after>(?: [^{}\n]*)?)\}\s*"
)
_CAPTION = re.compile(
    rf"(?ms)^(?P<margin>[ \t>]*)(?P<kind>Figure|Table|Listing|):(?P<caption>(?: .*?)?) +{_LABEL}\s*\Z"
)
_EMPTY_LINK = r"(?<!!)\[\]\((?P<page>(?![\w+.-]+:|//)[^\s()#]*)(?:#(?P<label>[^\s()]+))?\)(?!\{)"
_INLINE = re.compile(
    rf"\\.|{_EMPTY_LINK}|{_BRACKETS}|</?[a-zA-Z][^<>]*>"
    rf"|\[(?P<cited>[^\[\]@]*@[^\[\]]*)\]|(?<![^\s(])@(?P<key>{marks.KEY})"
)
_INDENTED = re.compile(r"(?:\n(?:    |\t).*|\n[ \t]*$)*", re.MULTILINE)


def with_marks(markdown: str, *, cites: bool, attributes: bool = False, file: str = "") -> str:
    """With `attributes`, the parser itself reads the braces after a heading or a picture."""
    if not (_MAY_HAVE_LABELS.search(markdown) or (cites and "@" in markdown)):
        return markdown
    held: list[str] = []

    def hold(literal: str) -> str:
        code = literal.lstrip(" \t>\n").rstrip()
        held.append(code)
        return literal.replace(code, f"\ufdd5{len(held) - 1}\ufdd5", 1) if code else literal

    def restored(text: str) -> str:
        return _HELD.sub(lambda found: restored(held[int(found[1])]), text)

    text = "".join(hold(text) if kind in ("fence", "indented") else text for kind, text in pieces(markdown))
    text = _LITERAL.sub(lambda found: hold(found[0]), text)
    text = _BOX.sub(lambda box: _box(box, file), text)
    if not attributes:
        text = _HEADING.sub(lambda found: found["start"] + marks.target(found["label"], file=file), text)
    text = _with_figures(text, attributes, file)
    return restored(_INLINE.sub(lambda found: _inline(found, cites, file), text))


def notebook_prose(markdown: str, draw: Callable[[str], str], *, cites: bool, file: str = "") -> str:
    """MkDocs's Markdown for a notebook's, which `draw` gives. Jupyter's Markdown has no boxes of its own."""
    box = next((each for each in _BOX.finditer(blanked(markdown, "fence")) if each[0][0] in "!?"), None)
    if not box or not (body := _INDENTED.match(markdown, box.end())):
        return draw(with_marks(markdown, cites=cites, file=file)) if markdown.strip() else ""
    before, inside, after = (
        notebook_prose(text, draw, cites=cites, file=file)
        for text in (markdown[: box.start()], textwrap.dedent(body[0]), markdown[body.end() :])
    )
    return f"{before}\n\n{box[0]}\n\n{textwrap.indent(inside, '    ')}\n\n{after}"


def _captioned(body: str, label: str, kind: str, caption: str, margin: str = "", file: str = "") -> str:
    """A figure within a list, a box or a quotation, whose `body` has that margin already."""
    opening, closing = marks.figure(label, kind, "\0", caption, file=file).split("\n\n\0\n\n", 1)
    return f"\n{margin.rstrip()}\n".join([margin + opening, body, margin + closing])


def _box(box: re.Match[str], file: str) -> str:
    kind = box["kind"].lower()
    number = "" if kind in ("proof", "solution") else None
    title = marks.target(box["label"], kind, box["title"] or "", number=number, file=file)
    return f'{box["start"]} "{title}"'


def _with_figures(text: str, attributes: bool, file: str) -> str:
    blocks = re.split(r"(\n(?:[ \t>]*\n)+)", text)  # the gaps between them have the odd places
    for at in range(0, len(blocks), 2):
        opening, block = _opening(blocks[at])
        ending = block[len(block.rstrip()) :]
        if picture := _PICTURE.fullmatch(block):
            figure = _picture(picture, attributes, file)
            if figure.partition("\n")[0] not in text:  # an export reads a page twice
                blocks[at] = opening + figure + ending
        elif caption := _CAPTION.search(block):
            first = at if caption.start() or not at else at - 2  # the block that the caption is for
            opening, body = _opening("".join(blocks[first:at]) + opening + block[: caption.start()])
            body = body.rstrip(" \t>\n") if ">" in caption["margin"] else body.rstrip()
            if caption["kind"] or "|" in body.rpartition("\n")[2]:
                kind = caption["kind"].lower() or "table"
                figure = _captioned(body, caption["label"], kind, caption["caption"], caption["margin"], file)
                blocks[first : at + 1] = [""] * (at - first) + [opening + figure + ending]
    return "".join(blocks)


def _opening(block: str) -> tuple[str, str]:
    """The lines of headings and boxes that a block starts with, and the rest."""
    rest = _OPENINGS.sub("", block, count=1)
    return block.removesuffix(rest), rest


def _picture(found: re.Match[str], attributes: bool, file: str) -> str:
    margin, picture = found["margin"], found["picture"]
    if attributes:
        picture = found[0].removeprefix(margin).rstrip()
    elif others := f"{found['before']}{found['after']}".strip():
        picture = f'<img src="{escape(found["address"])}" alt="{escape(found["text"])}" {others}>'
    kind = "picture" if attributes else "figure"
    return _captioned(margin + picture, found["label"], kind, found["text"], margin, file)


def _inline(found: re.Match[str], cites: bool, file: str) -> str:
    page, label = unquote(found["page"] or ""), unquote(found["label"] or "")
    if may_be_page(page) if page else label:
        return marks.reference(label, page=page, file=file)
    if cites and found["cited"]:
        return marks.cited(found["cited"], file=file) or found[0]
    return marks.work(found["key"], "mention", found[0], file=file) if cites and found["key"] else found[0]
