"""A notebook's prose, written so that MkDocs's Markdown shows what Jupyter's does."""

import re
import textwrap
from collections.abc import Iterable
from html import unescape

from markdown.util import BLOCK_LEVEL_ELEMENTS
from markdown_it.tree import SyntaxTreeNode as Node

from gaai.pages.markup import escaped, fenced
from gaai.render.prose import ATTRIBUTES, RAW, balanced, notebook_parser
from gaai.site.export.links import places

IN_HTML = ' markdown="block"'
# What Python-Markdown or a usual extension would read. A reference's text may have a blank, such as {name}.
_SPECIAL = re.compile(r"[\\`*_\[\]<&$|~^]|\{(?!\w+\})|==|\+\+|--8|:(?=[\w+-]+:)|#$")
_OPENS_A_BLOCK = re.compile(r"(?m)^(\d+(?=\. )|)([.#>+:=-]|!(?=!!)|\?(?=\?\?))")
_TAG = re.compile(rf"(?is){RAW}|<(?P<end>/?)(?P<tag>[a-z][\w-]*+){ATTRIBUTES}>")
_WRAPPING = {"em": "*{}*", "strong": "**{}**", "s": "<s>{}</s>", "hardbreak": "<br>\n", "softbreak": "\n"}
_RUNS_ON = ("bullet_list", "ordered_list", "blockquote")
_APART = "<!-- -->\n\n"  # or one of those would join the one before it


def for_mkdocs(markdown: str) -> str:
    """As on the site, a cell ends the HTML that it has left open."""
    tokens = notebook_parser().parse(markdown)
    html = "".join(each.content for each in tokens if each.type == "html_block")
    ends = balanced(html).removeprefix(html) if balanced(html).startswith(html) else ""
    start = _APART if tokens and tokens[0].type.removesuffix("_open") in _RUNS_ON else ""
    return f"{start}{_blocks(Node(tokens))}\n\n{ends}".strip()


def table(rows: Iterable[Iterable[str]]) -> str:
    """The second row is the rule."""
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _blocks(parent: Node) -> str:
    text = ""
    for node in parent.children:
        if before := node.previous_sibling:
            is_tight = before.type == "paragraph" and before.hidden and node.type.endswith("list")
            text += "\n" if is_tight else "\n\n"
            text += _APART if before.type in _RUNS_ON and node.type in _RUNS_ON else ""
        text += _block(node)
    return text


def _block(node: Node) -> str:
    match node.type:
        case "paragraph":
            return _OPENS_A_BLOCK.sub(lambda found: f"{found[1]}&#{ord(found[2])};", _inline(node))
        case "heading":
            words = _inline(node).replace("\n", " ")
            name = unescape(re.sub(r"<[^>]*>|[*`]", "", words)).strip().replace(" ", "-")  # as in Jupyter
            return "#" * int(node.tag[1]) + " " + places(f'<a id="{name}"') + words
        case "fence" | "code_block":
            return fenced(node.content, re.sub(r"[^\w+#-]", "", (node.info.split() or ["text"])[0]))
        case "blockquote":
            return textwrap.indent(_blocks(node), "> ", lambda _: True)
        case "alert":
            return f"!!! {node.info.lower()}\n\n{textwrap.indent(_blocks(node).strip(), '    ')}"
        case "bullet_list" | "ordered_list":
            return _list(node)
        case "table":
            head, *rows = [row.children for part in node.children for row in part.children]
            sides = [str(cell.attrs.get("style", "")).partition(":")[2] for cell in head]
            rule = [{"left": ":--", "center": ":-:", "right": "--:"}.get(side, "---") for side in sides]
            return table([map(_inline, head), rule, *(map(_inline, row) for row in rows)])
        case "html_block":
            return _TAG.sub(_opened, node.content).rstrip()
    return "---" if node.type == "hr" else ""


def _list(node: Node) -> str:
    boxes = {True: "☑ ", False: "☐ ", None: ""}
    items = [boxes[each.meta.get("checked")] + _blocks(each) for each in node.children]
    if "start" in node.attrs:  # Python-Markdown starts each list at 1
        inside = "".join(f"<li{IN_HTML}>\n{item}\n</li>\n" for item in items)
        return f'<ol start="{node.attrs["start"]}"{IN_HTML}>\n{inside}</ol>'
    marker = "1. " if node.type == "ordered_list" else "- "
    is_tight = all(
        each.hidden for item in node.children for each in item.children if each.type == "paragraph"
    )
    gap = "\n" if is_tight and not any("\n\n" in item for item in items) else "\n\n"
    return gap.join(marker + textwrap.indent(item, "    ").lstrip(" ") for item in items)


def _opened(tag: re.Match[str]) -> str:
    """In Jupyter, Markdown goes on after a blank line, even within an element."""
    name = (tag["tag"] or "").lower()
    is_open = name in BLOCK_LEVEL_ELEMENTS and f"</{name}" not in tag.string[tag.end() :].lower()
    return f"{tag[0][:-1]}{IN_HTML}>" if is_open and not tag["end"] and name != "hr" else tag[0]


def _inline(node: Node) -> str:
    if node.type in ("text", "text_special"):
        return _SPECIAL.sub(lambda found: "".join(f"&#{ord(each)};" for each in found[0]), node.content)
    if node.type == "html_inline":
        return node.content
    if node.type == "code_inline":
        is_plain = not re.search(r"`|--8<--|^#!|^:::", node.content)
        return f"`{node.content}`" if is_plain else f"<code>{escaped(node.content)}</code>"
    inside = "".join(map(_inline, node.children))
    if node.type in ("link", "image"):
        address = str(node.attrs.get("href") or node.attrs.get("src", ""))
        title = f' "{escaped(str(node.attrs["title"]))}"' if "title" in node.attrs else ""
        address = address.replace("(", "%28").replace(")", "%29")
        return f"{'!' if node.type == 'image' else ''}[{inside}]({address}{title})"
    return _WRAPPING.get(node.type, "{}").format(inside)
