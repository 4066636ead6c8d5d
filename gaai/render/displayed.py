"""The HTML, Markdown and LaTeX that a lesson displayed."""

import re
from collections.abc import Callable
from functools import partial

from jinja2 import Environment
from markupsafe import Markup

from gaai.engine.source.formulas import mark, marked_html
from gaai.render.maths.page import Formulas
from gaai.render.prose import notebook_parser
from gaai.render.rich import STYLES, framed, sanitised
from gaai.runtime.outputs.forms import ISOLATED

_NEEDS_A_FRAME = re.compile(
    r"<(script|object|embed|svg|canvas|input|button|select|textarea|link|style(?! scoped))\b"
    rf"|<iframe[^>]*\ssrcdoc=|^{ISOLATED}",
    re.I,
)
_STYLE = re.compile(r"""(?i)<\w[^<>]*?\sstyle\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_EMPTY_HEADER = re.compile(r"<th\b([^<>]*)>((?:\s|&nbsp;)*)</th>")
_TASK = re.compile(r'<input class="gaai-task" type="checkbox" (checked)?[^>]*>')


def output_markdown(text: str, relink: Callable[[str], str] = str) -> Markup:
    """Markdown that a lesson displayed, with its formulas."""
    html = _TASK.sub(lambda box: "☑ " if box[1] else "☐ ", relink(notebook_parser().render(text)))
    return _framed(html) if re.search(r"(?i)<(svg|object|embed)\b", html) else sanitised(html)


def output_latex(text: str, relink: Callable[[str], str] = str) -> Markup:
    """LaTeX that a lesson displayed: one formula, or text with formulas in it."""
    text = re.sub(r"\\[()]", "$", re.sub(r"(?<!\\)\\[\[\]]", "$$", text.strip()))
    return output_markdown(text, relink) if "$" in text else Markup(mark(text, display=True))


def output_html(html: str, relink: Callable[[str], str] = str) -> Markup:
    """HTML that a lesson displayed. What needs its scripts or styles gets a frame with no origin."""
    html = relink(re.sub(r"<style[^<>]*>\s*</style>", "", html))  # pandas gives each Styler one
    html = _EMPTY_HEADER.sub(r"<td\1>\2</td>", html)  # a screen reader would announce it for its column
    styles = ";".join(map("".join, _STYLE.findall(html))).lower()
    loses_style = not STYLES.issuperset(re.findall(r"(?:^|;)\s*([\w-]+)\s*:", styles))
    # pandas can ask for no formulas.
    marked = str if re.search("(?i)<script|jax_ignore", html) else marked_html
    if loses_style or _NEEDS_A_FRAME.search(html):
        return _framed(marked(html))
    return Markup(marked(str.__str__(sanitised(html))))


def output_widget(environment: Environment, controls: object, relink: Callable[[str], str] = str) -> str:
    """A widget's controls, whose labels may hold formulas and HTML."""
    return environment.get_template("_widget.html").render(
        data=controls, latex=partial(output_latex, relink=relink), html=partial(output_html, relink=relink)
    )


def _framed(html: str) -> Markup:
    """The page can't see into a frame. It gets the formulas that fail there, and reports them."""
    formulas = Formulas()
    return framed(formulas.drawn(html)) + Markup("".join(mark(*each[:2]) for each in formulas.refused))


RICH_VIEWS = {"text.html": output_html, "text.markdown": output_markdown, "text.latex": output_latex}
