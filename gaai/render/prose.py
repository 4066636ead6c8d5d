"""Markdown as Jupyter reads it: a notebook's prose, and the Markdown that a lesson displays."""

import re
from collections.abc import Callable
from functools import cache
from html import unescape
from typing import Any

from markupsafe import escape

from gaai.engine.source.formulas import maths_plugin
from gaai.pages.stash import Stash
from gaai.render.anchors import without_tags
from gaai.render.rich import highlighted

# Comments, and the elements in which a browser reads no tags.
RAW = r"<!--.*?(?:-->|\Z)|<(?P<raw>script|style|textarea)\b.*?(?:</(?P=raw)\s*>|\Z)"
ATTRIBUTES = r"""(?:"[^"]*"|'[^']*'|[^'"<>])*+"""
_MARKUP = re.compile(rf"(?is){RAW}|<(?P<end>/?)(?P<tag>[a-z][\w-]*+){ATTRIBUTES}>")
_NEED_NO_END = """
    area base br col embed hr img input link meta source track wbr
    body dd dt head html li option p tbody td tfoot th thead tr
""".split()
_LEVELS = ("h1", "h2", "h3", "h4", "h5", "h6")
_HEADING = re.compile(rf"(?is){RAW}|<h(?P<level>[1-6])\b(?P<attributes>{ATTRIBUTES})>(?P<words>.*?)</h[1-6]>")


@cache
def notebook_parser() -> Any:
    """GitHub's Markdown, with HTML and formulas."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

    def fence(_: Any, tokens: Any, index: int, *__: Any) -> str:
        language = (tokens[index].info.split() or ["text"])[0]
        if language == "mermaid":
            return f'<pre class="mermaid"><code>{escape(tokens[index].content)}</code></pre>\n'
        code = highlighted(tokens[index].content, language=language)
        return f'<div class="highlight"><pre><code>{code}</code></pre></div>\n'

    def item(renderer: Any, tokens: Any, index: int, *more: Any) -> str:
        opening: str = renderer.renderToken(tokens, index, *more)
        if "checked" not in tokens[index].meta:
            return opening
        words = "".join(each.content for each in tokens[index + 1 : index + 3])
        state = "checked disabled" if tokens[index].meta["checked"] else "disabled"
        return f'{opening}<input class="gaai-task" type="checkbox" {state} aria-label="{escape(words)}">'

    options = dict.fromkeys(("tasklists", "alerts", "strikethrough_single_tilde"), True)
    parser: Any = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.use(gfm_autolink_plugin).add_render_rule("list_item_open", item)
    parser.use(maths_plugin)
    parser.add_render_rule("fence", fence)
    parser.validateLink = lambda _: True  # an attachment may be an SVG
    return parser


def draw_prose(markdown: str, stash: Stash, relink: Callable[[str], str]) -> str:
    """MkDocs's Markdown for a notebook's. Its headings stay Markdown, for the table of contents."""
    html = stash.as_html(relink(balanced(notebook_parser().render(markdown))))
    blocks, start = [], 0
    for found in _HEADING.finditer(html):
        if inside := found["words"]:
            words = unescape(without_tags(inside)).strip()
            anchor = f'<span id="{escape(words.replace(" ", "-"))}"></span>'  # as Jupyter names it
            if attributes := found["attributes"].rstrip():
                box = "div" if re.search("align|style|class", attributes, re.I) else "span"
                inside = f"<{box}{attributes}>{inside}</{box}>"
            heading = f"{'#' * int(found['level'])} {stash.inline(anchor + inside)}"
            blocks += [html[start : found.start()].strip(), heading]
            start = found.end()
    blocks.append(html[start:].strip())
    return "\n\n".join(
        block if number % 2 else stash.block(block) for number, block in enumerate(blocks) if block
    )


def balanced(html: str) -> str:
    """HTML that closes all that it opens, and nothing else. In Jupyter too, a cell keeps to itself."""
    unclosed: list[str] = []

    def close(depth: int) -> str:
        return "".join(f"</{unclosed.pop()}>" for _ in unclosed[depth:])

    def mended(found: re.Match[str]) -> str:
        if not (tag := (found["tag"] or "").lower()):
            end = f"</{found['raw']}>" if found["raw"] else "-->"
            return found[0] if found.end() < len(html) or found[0].endswith(end) else found[0] + end
        if tag in _NEED_NO_END:
            return found[0]
        is_heading = tag in _LEVELS  # any heading's tag ends another, as in <h1>Title<h1>
        same = [n for n, each in enumerate(unclosed) if each == tag or (is_heading and each in _LEVELS)]
        ends = close(same[-1]) if same and (found["end"] or is_heading) else ""
        if found["end"] or (ends and found[0][1:-1].lower() == tag and ends.endswith(f"</{tag}>")):
            return ends
        unclosed.append(tag)
        return ends + found[0]

    return _MARKUP.sub(mended, html) + close(0)


def whole_contents(headings: list[Any]) -> list[Any]:
    """Material lists only what is under a first `#` heading, so several of them get one more above them."""
    if len(headings) > 1 and headings[0]["level"] == 1:
        return [{**headings[0], "children": headings}]
    return headings
