"""The files that a text refers to. Its prose and its code may mention others, which that doesn't publish."""

import html
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import unquote

from gaai.engine.source.chunks import chunks

_NOT_SHOWN = re.compile(r"(?s)<!--.*?-->|\{#\s.*?#\}")
_INLINE_CODE = re.compile(r"(`+).+?\1")
_LINK = re.compile(r"(?m)(?:\]\(\s*|^[ >]*\[[^\]^]+\]: +)(?:<([^>\n]+)>|((?:[^\s()]++|\([^\s()]*\))+))")
_TAG = re.compile(r'(?s)<(script|style)\b.*?</\1>|<(?!span class="[\w ]*">)[a-zA-Z][\w-]*\s[^<>]*>')
_QUOTED = re.compile(r"""(?="([^"\n]{1,1000})"|'([^'\n]{1,1000})'|(?:url\(|=)([^\s"'<>()]{1,1000}))""")
_NOT_AN_ADDRESS = re.compile(r"""\s(?:alt|title|download|aria-label)=(?:"[^"]*"|'[^']*')""")


def in_html(text: str) -> Iterator[str]:
    """What may be an address in the attributes, scripts and styles of a page."""
    for tag in _TAG.finditer(_NOT_SHOWN.sub("", text)):
        yield from map(html.unescape, in_script(_NOT_AN_ADDRESS.sub("", tag[0])))


def in_markdown(text: str, in_tags: Callable[[str], Iterable[str]] = in_html) -> Iterator[str]:
    """The addresses in a page's links, pictures and HTML."""
    prose = "".join(chunk.text for chunk in chunks(text) if chunk.kind == "prose")
    prose = _NOT_SHOWN.sub("", _INLINE_CODE.sub("", prose))
    yield from (found[1] or found[2] for found in _LINK.finditer(prose))
    yield from in_tags(prose)


def in_script(text: str) -> Iterator[str]:
    """What may be an address in a script, a style sheet or a template."""
    for found in _QUOTED.finditer(text):
        yield (value := found[1] or found[2] or found[3])
        if re.search(r" \d[\d.]*[wx]\b|,", value):  # a srcset
            yield from (part.split()[0] for part in value.split(",") if part.strip())


def resolved(addresses: Iterable[str], *folders: str) -> set[str]:
    """Where these addresses lead, from any of these folders. Those on other hosts are left out."""
    paths = {unquote(re.split("[?#]", each)[0]) for each in addresses if not re.match(r"[\w+.-]+:|//", each)}
    return {
        posixpath.normpath(posixpath.join(folder, path)).lstrip("/")
        for path in paths - {""}
        for folder in folders
    }
