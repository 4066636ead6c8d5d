"""What a lesson gave, as HTML that can do no harm: coloured text, Markdown and HTML."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from markupsafe import Markup, escape

from gaai import terminal

STYLES = frozenset(
    """
    color background background-color border-collapse border-radius float display width min-width max-width
    height max-height overflow overflow-x overflow-y text-align text-decoration vertical-align white-space
    font-family font-size font-style font-weight line-height
    """.split()
) | {
    box + side
    for box in ("border", "margin", "padding")
    for side in ("", "-top", "-right", "-bottom", "-left")
}
_MORE_TAGS = {
    "gaai-tex": "data-formula",
    "audio": "src controls loop",
    "font": "color face size",
    "iframe": "src width height allowfullscreen",
    "progress": "value max",
    "source": "src type",
    "tfoot": "",
    "video": "src poster width height controls loop muted",
}
_BOXES = "alert alert-success alert-warning alert-danger markdown-alert markdown-alert-title".split()
# Tables in a frame look as they do in Jupyter. A library's own rules win, since :where() has no weight.
_FRAME_STYLE = (
    "<style>:where(body){font:14px/1.4 sans-serif}"
    ":where(table){border:0;border-collapse:collapse;font-variant-numeric:tabular-nums}"
    ":where(th,td){padding:.4em .7em;border:0}:where(thead){border-bottom:1px solid #888}"
    ":where(table:has(>thead) :is(th,td)){text-align:right}"
    ":where(thead~tbody>tr:nth-child(odd)){background:#f5f5f5}</style>"
)
_MATH_TAGS = """
    math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mspace msqrt
    mstyle msub msubsup msup mtable mtd mtext mtr munder munderover
""".split()
_MATH_ATTRIBUTES = """
    accent columnalign columnspacing depth display displaystyle fence form height largeop linethickness lspace
    mathcolor mathsize mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy width
""".split()
# A sandboxed frame can't be measured from outside. The page asks too, as it may start to listen late.
_REPORT_HEIGHT = (
    "<script>{"
    "const tell = () => parent.postMessage({gaaiHeight: document.documentElement.offsetHeight}, '*');"
    "addEventListener('message', tell); addEventListener('load', tell);"
    "new ResizeObserver(tell).observe(document.documentElement)}</script>"
)


def verbatim(text: str) -> Markup:
    """Text for a pre element, as a terminal would show it."""
    return Markup("".join(map(_styled, terminal.runs(text))).replace("\0", "␀"))


def verbatim_lines(text: str) -> list[str]:
    """Each whole line of a text, as `verbatim` gives it."""
    return str(verbatim(text)).removesuffix("\n").split("\n") if text else []


def _styled(run: terminal.Run) -> str:
    classes, styles = [f"gaai-{mark}" for mark in run.marks], []
    for colour, prefix, name in ((run.colour, "fg", "color"), (run.background, "bg", "background-color")):
        if re.fullmatch("[0-9a-f]{6}", colour):
            styles.append(f"{name}:#{colour}")
        elif colour != "default":
            classes.append(f"gaai-{prefix}-{colour.removeprefix('bright').removeprefix('bfight')}")
    if not classes and not styles:
        return escape(run.text)
    return (
        f'<span class="{" ".join(classes)}"'
        + (f' style="{";".join(styles)}"' if styles else "")
        + f">{escape(run.text)}</span>"
    )


def safe_markdown(text: str) -> Markup:
    """Untrusted Markdown: no HTML, links or images, and no headings to disturb the page's outline."""
    return _without_headings(_untrusted_parser().render(text))


def framed(html: str) -> Markup:
    """HTML in a frame with no origin, from which it can't reach the page."""
    document = f"<!doctype html><meta charset=utf-8>{_FRAME_STYLE}<body>{html}{_REPORT_HEIGHT}"
    return Markup(
        '<iframe class="gaai-frame" title="Output" sandbox="allow-scripts" srcdoc="{}"></iframe>'
    ).format(document)


def sanitised(html: str) -> Markup:
    """Text, tables, links, media, formulas and sandboxed frames alone."""
    import nh3

    attributes = {
        **nh3.ALLOWED_ATTRIBUTES,
        "*": {"style", "title"},
        **{tag: set(names.split()) for tag, names in _MORE_TAGS.items()},
        **{tag: set(_MATH_ATTRIBUTES) for tag in _MATH_TAGS},
    }
    cleaned = nh3.clean(
        html,
        tags=nh3.ALLOWED_TAGS | {*_MORE_TAGS, *_MATH_TAGS},
        attributes=attributes,
        url_schemes={"http", "https", "mailto", "data"},
        attribute_filter=lambda tag, name, value: (
            None if name == "href" and "data:" in "".join(value.lower().split()) else value
        ),
        filter_style_properties=set(STYLES),
        allowed_classes={"div": set(_BOXES), "p": set(_BOXES)},
    )
    return _without_headings(re.sub(r'<iframe((?: [\w-]+="[^"]*")*)>', _sandboxed, cleaned))


def _sandboxed(frame: re.Match[str]) -> str:
    """Another host's player needs its own origin, and a browser draws no PDF in a sandbox."""
    title = "" if ' title="' in frame[1] else ' title="Output"'
    if re.search(r' src="[^":#?]*\.pdf["#?]', frame[1]) and not re.search(r' src="\s*[/\\]', frame[1]):
        return f"<iframe{title}{frame[1]}>"
    more = " allow-same-origin allow-popups" if re.search(r' src="https?://', frame[1]) else ""
    return f'<iframe{title} sandbox="allow-scripts{more}"{frame[1]}>'


def highlighted(code: str, *, path: str = "", language: str = "") -> Markup:
    """Code in the colours of its file's kind, or of a language."""
    from pygments import highlight
    from pygments.util import ClassNotFound

    try:
        return Markup(highlight(code, _lexer(path.rpartition("/")[2], language), _formatter()))
    except ClassNotFound:
        return escape(code)


@cache
def _formatter() -> Any:
    from pygments.formatters import HtmlFormatter

    return HtmlFormatter(nowrap=True)


@cache
def _lexer(name: str, language: str) -> Any:
    """Pygments' search by file name compiles every pattern and loads every plugin, so it comes last."""
    from pygments import lexers

    if not name:
        return lexers.get_lexer_by_name(language)
    ranked = []
    for title, _, patterns, _ in lexers.get_all_lexers(plugins=False):
        for pattern in patterns:
            plain_end = re.split(r"[*?\]]", pattern)[-1]
            if name.endswith(plain_end) and fnmatchcase(name, pattern):
                lexer = lexers.find_lexer_class(title)
                ranked.append((lexer.priority + (0 if "*" in pattern else 0.5), lexer.__name__, lexer))
    return max(ranked)[-1]() if ranked else lexers.get_lexer_for_filename(name)


@cache
def _untrusted_parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "langPrefix": "gaai-language-"})
    return parser.enable("table").disable(["link", "image", "autolink", "reference", "entity"])


def _without_headings(html: str) -> Markup:
    return Markup(
        re.sub(r"<(/?)h[1-6]\b[^>]*>", lambda found: "</strong></p>" if found[1] else "<p><strong>", html)
    )
