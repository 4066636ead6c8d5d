"""What gaai adds to the blocks that Markdown has made: exercises' links, and the like."""

import re
from collections.abc import Callable
from html import escape, unescape
from xml.etree.ElementTree import Element

from gaai.render.anchors import exercise_anchor, unique, without_tags
from gaai.runtime.languages.console import console_prompts
from gaai.runtime.languages.pycon import pycon_prompts

_SESSION = re.compile(r"(?s)(<pre\b[^>]*>(?:<span></span>)?<code\b[^>]*)>(.*?)(?=</code></pre>)")
_PROMPT = re.compile(r'<span class="gp">([^<]*)</span>')
_DIAGRAM = re.compile(r'(?s)(?<!<!--described-->)<pre class="mermaid"[^>]*><code>(.*?)</code>')
_BOX_TITLE = re.compile(
    r'(?i)(class="(?:admonition |markdown-alert markdown-alert-)?(\w+)[^>]*>\s*'
    r'<(?:p class="[\w-]+-title"|summary)>)(\2)(?=</)'
)
_LINK_TITLE = re.compile(r'(<a class="(?:headerlink|footnote-backref)"[^>]* title=")([^"]*)')
_NUMBERED_ROW = re.compile(r"<tr>(\s*<th>)(?=(\d+)</th>\s*<td)")


def finish_exercises(root: Element, plain: Callable[[str], str], gettext: Callable[[str], str]) -> None:
    """Give each exercise a link, and put the titles that Markdown made up into the page's language."""
    taken = {each.get("id", "") for each in root.iter()}
    defaults = {"Exercise": gettext("Exercise"), "Solution": gettext("Solution")}
    for box in root.findall(".//*[@class]"):
        kinds = {"exercise", "solution"}.intersection(box.attrib["class"].split())
        has_title = len(box) and (box[0].tag == "summary" or box[0].get("class") == "admonition-title")
        if not (kinds and has_title):
            continue
        title = box[0]
        words = re.sub("\2[^\3]*\3", "", plain("".join(title.itertext())))
        if words in defaults:
            title.text, words = defaults[words], ""
        if "exercise" in kinds:
            # Material names each block of code after the nearest id above it, so the box itself has none.
            title.set("id", title.get("id") or unique(exercise_anchor(words), taken))
            link = {"href": f"#{title.get('id')}", "aria-label": gettext("Link to this exercise")}
            box.append(Element("a", {"class": "gaai-link", **link}))


def with_own_words(html: str, gettext: Callable[[str], str]) -> str:
    """Translate what Markdown's extensions made up: the title of a box that has none, and those of links."""

    def link(found: re.Match[str]) -> str:
        english, number = re.sub(r"\d+", "{number}", found[2]), "".join(re.findall(r"\d", found[2]))
        words = gettext(english)
        return found[0] if words == english else found[1] + escape(words.replace("{number}", number))

    return _LINK_TITLE.sub(link, _BOX_TITLE.sub(lambda found: found[1] + escape(gettext(found[3])), html))


def with_row_links(html: str, table: str, taken: set[str], label: str) -> str:
    """Name a data frame's rows by the numbers in its index."""

    def linked(row: re.Match[str]) -> str:
        anchor, words = unique(f"{table}-row-{row[2]}", taken), escape(label.format(number=row[2]))
        return f'<tr id="{anchor}">{row[1]}<a class="gaai-link" href="#{anchor}" aria-label="{words}"></a>'

    return _NUMBERED_ROW.sub(linked, html)


def with_commands_to_copy(html: str, plain: Callable[[str], str]) -> str:
    """Have the copy button of a session take its commands alone, without prompts and output."""

    def marked(block: re.Match[str]) -> str:
        prompts = [unescape(each).strip() for each in _PROMPT.findall(block[2])]
        is_python, has_dollar = ">>>" in prompts, any(each.endswith("$") for each in prompts)

        def as_dollar(prompt: re.Match[str]) -> str:
            continues_line = prompt[1].strip() == "&gt;"
            starts_comment = has_dollar and prompt[1].strip() == "#"  # and is not root's prompt
            return prompt[1] if is_python or continues_line or starts_comment else "$ "

        code = re.sub(r'<span class="(?:linenos|gp gp-VirtualEnv)"[^>]*>[^<]*</span> ?', "", block[2])
        text = unescape(without_tags(_PROMPT.sub(as_dollar, code)))
        typed = pycon_prompts(text) if is_python else console_prompts(text)
        commands = "".join(each.code for each in typed)
        copied = escape(plain(commands)).replace("\n", "&#10;")
        return f'{block[1]} data-copy="{copied}">{block[2]}' if prompts and commands else block[0]

    return _SESSION.sub(marked, html) if 'class="gp"' in html else html


def with_list_starts(html: str) -> str:
    """Start a list at the number that its first item has in a comment."""
    html = re.sub(r"<ol>(\s*<li>\s*<!-- item (?!1 )(\d+) -->)", r'<ol start="\2">\1', html)
    return re.sub(r"(<li>\s*)<!-- item \d+ -->", r"\1", html)


def with_diagrams_as_fences(html: str) -> str:
    """Give a diagram that is written as HTML, as mermaid2 allows, the markup of a fenced one."""
    return re.sub(
        r'(?s)<div class="mermaid">(.*?)</div>', r'<pre class="mermaid"><code>\1</code></pre>', html
    )


def with_descriptions(html: str) -> str:
    """Put before each diagram what its source says of it, for a reader who has no JavaScript."""

    def described(diagram: re.Match[str]) -> str:
        title = re.search(r"(?m)^\s*accTitle *:(.*)", diagram[1])
        more = re.search(r"(?m)^\s*accDescr *(?::(.*)|\{([^}]*)\})", diagram[1])
        parts = [title and title[1], more and (more[1] or more[2])]
        words = "\n".join(" ".join(part.split()) for part in parts if part).replace("<", "&lt;")
        return f'<p class="gaai-description">{words}</p>{diagram[0]}' if words else diagram[0]

    return _DIAGRAM.sub(described, html) if 'class="mermaid"' in html else html
