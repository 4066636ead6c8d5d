"""Writing plain Markdown, for an export, in which no stash can carry a text past the parser."""

import re

from gaai.pages.literals import pieces
from gaai.pages.stash import TOKEN, Stash

# smarty would curl any quote. Only an apostrophe as in "isn't" is left to it, to keep the Markdown readable.
_SPECIAL = re.compile(
    r"""[^\w ,./:%()?;'-]|(?<!\w\w)'|'(?!(?:s|t|d|ll|re|ve)\b(?!'))|\.{3}|_|:(?!//)|^[ -]|^ *[-]"""
    r"""|(?<=\d)[.)](?=\s|$)|--|\((?=\w+\))"""
)
_SNIPPET = "--8<--"  # pymdownx.snippets obeys this even in a fence


def escaped(text: str) -> str:
    """Markdown that shows a text and means nothing else, in a sentence, a heading or a table."""
    return _SPECIAL.sub(_entities, text)


def inert_html(html: str) -> str:
    """HTML on one line, in which Markdown finds nothing to read."""
    parts = re.split(r"(<[^>]*>|&#?\w+;)", html.strip())
    parts[::2] = map(escaped, parts[::2])
    parts[1::2] = [re.sub(r"[`*_\[\]\\$\n]|8(?=&lt;--)", _entities, tag) for tag in parts[1::2]]
    return "".join(parts)


def fenced(text: str, language: str = "text") -> str:
    """A block of code whose text no extension reads."""
    if _SNIPPET in text:
        return f"<pre><code>{escaped(text)}</code></pre>"
    return fence_around(text, language)


def fence_around(text: str, header: str) -> str:
    """A code fence longer than any run of backticks in the text."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{header}\n{text.removesuffix(chr(10))}\n{fence}"


def blanked(markdown: str, *kinds: str) -> str:
    """A page with spaces for its pieces of these kinds, so that nothing else moves."""
    return "".join(re.sub(".", " ", text) if kind in kinds else text for kind, text in pieces(markdown))


def as_markdown(page: str, stash: Stash) -> str:
    """Replace the tokens of a page, each in the way that its place needs."""
    parts = []
    for kind, text in pieces(page):
        if kind == "inline" and TOKEN.search(text):
            text = f"<code>{escaped(stash.as_plain(text.strip('`').strip()))}</code>"
        parts.append(TOKEN.sub(lambda token, kind=kind: _placed(token, kind, stash), text))  # type: ignore[misc]
    return "".join(parts)


def _placed(token: re.Match[str], kind: str, stash: Stash) -> str:
    held, text = stash.held(token), token.string
    before = text[text.rfind("\n", 0, token.start()) + 1 : token.start()]
    if token[1] == "b":
        if re.fullmatch(r"[\s>*+\d.-]*", before):
            return held.finished.replace("\n", "\n" + re.sub(r"[^\s>]", " ", before))
        return f"\n\n{held.finished}\n\n"
    if held.text is None:
        return inert_html(held.finished)
    if kind == "formula":
        return re.sub(r"\$|\\[)\]]|\\end\b|<|\n", " ", held.text)
    if kind in ("indented", "fence"):
        margin = before[: len(before) - len(before.lstrip(" \t>"))]
        return held.text.replace(_SNIPPET, "--8\u2060<--").replace("\n", f"\n{margin}")
    return f"&#{ord(held.text[0])};{held.text[1:]}" if held.text.isdecimal() else escaped(held.text)


def _entities(found: re.Match[str]) -> str:
    return "".join(each if each > "\x9f" and each.isprintable() else f"&#{ord(each)};" for each in found[0])
