"""Steps, excerpts and problems as HTML."""

import itertools
import re
import textwrap
import traceback
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape
from mkdocs.utils import get_relative_url

from gaai.engine import Lesson, StepResult
from gaai.engine.publication import Publication
from gaai.errors import GaaiError, Mistake, printable
from gaai.files import read_text, shown_path
from gaai.runtime.events import View
from gaai.site.parts import origin, parts, reproduction
from gaai.upstream.citations import Citation

VIEWS = "views"
_TEMPLATES = Path(__file__).parent / "templates"


class HtmlRenderer:
    """Renders through the templates here, and the course's own in views/. Set `url` for each page."""

    def __init__(self, publication: Publication) -> None:
        self.url = ""
        self.sources: dict[str, str] = {}  # the address in the site of each file that a step's link leads to
        self._publication = publication
        self._root = publication.course.root
        self._ids = itertools.count(1)
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader([self._root / VIEWS, _TEMPLATES], encoding="utf-8-sig"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.filters |= {"markdown": safe_markdown, "verbatim": verbatim}

    def start_page(self, url: str) -> None:
        """Begin another page."""
        self.url, self._ids = url, itertools.count(1)

    def step(self, lesson: Lesson, step: StepResult) -> str:
        shown = [(text, view and self._view(view, step)) for text, view in parts(step.output)]
        if step.file not in self.sources:
            self.sources[step.file] = _source_address(step.file, lesson)
        return self._render(
            "_step.html",
            step=step,
            parts=shown,
            origin=origin(step),
            command=reproduction(lesson, step),
            source=f"{get_relative_url(quote(self.sources[step.file]), self.url)}#L{step.line}",
        )

    def excerpt(self, citation: Citation, address: str, label: str) -> str:
        code = citation.text and _highlighted(textwrap.dedent(citation.text), citation.place.path)
        return self._render("_excerpt.html", code=code, address=address, label=label)

    def problems(self, problems: Sequence[GaaiError]) -> str:
        """The banner that a page under `serve` starts with."""
        shown = [
            (printable(each.headline), printable(each.detail).rstrip("\n"), each.mend) for each in problems
        ]
        return self._render("_problems.html", problems=shown) if problems else ""

    def source(self, file: str) -> str:
        """A page of a runner's source, with an anchor on each line."""
        path = self._root / file
        try:
            text = read_text(path)
        except GaaiError as error:  # Python may read an encoding that gaai doesn't
            text = error.message
        return self._render("_source.html", name=path.name, lines=text.removesuffix("\n").split("\n"))

    def _view(self, view: View, step: StepResult) -> Markup:
        commits = {replay.commit for replay in step.replays}
        commit = commits.pop() if len(commits) == 1 else None
        name = f"{view.kind}.html"
        try:
            return Markup(
                self._render(
                    name,
                    data=view.data,
                    id=f"gaai-view-{next(self._ids)}",
                    permalink=lambda path, line=0: self._publication.permalink(path, line, commit=commit),
                )
            )
        except jinja2.TemplateNotFound as error:
            message = f"step {step.name} has a view whose template {VIEWS}/{error.name} does not exist"
            raise Mistake(message, mend="create it, or correct the name given to view()") from None
        except GaaiError:
            raise
        except Exception as error:
            frames = [
                each for each in traceback.extract_tb(error.__traceback__) if each.filename.endswith(".html")
            ]
            raise Mistake(
                f"{type(error).__name__}: {error}",
                file=shown_path(frames[-1].filename, self._root) if frames else f"{VIEWS}/{name}",
                line=frames[-1].lineno if frames else None,
                mend=f"correct the template, or the data that step {step.name} gives it",
            ) from None

    def _render(self, template: str, **variables: Any) -> str:
        return self._templates.get_template(template).render(variables)


def verbatim(text: str) -> Markup:
    """Text for a pre element. HTML would drop a NUL and rewrite a carriage return."""
    return Markup(str(escape(text)).replace("\r", "&#13;").replace("\0", "␀"))


def safe_markdown(text: str) -> Markup:
    """Markdown from a stranger: no HTML, links or images, and no headings to disturb the page's outline."""
    html = re.sub(
        r"<(/?)h[1-6]>", lambda found: "</strong></p>" if found[1] else "<p><strong>", _parser().render(text)
    )
    return Markup(html)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "langPrefix": "gaai-language-"})
    return parser.enable("table").disable(["link", "image", "autolink", "reference", "entity"])


def _highlighted(code: str, path: str) -> Markup:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_for_filename
    from pygments.util import ClassNotFound

    try:
        return Markup(highlight(code, get_lexer_for_filename(path), HtmlFormatter(nowrap=True)))
    except ClassNotFound:
        return verbatim(code)


def _source_address(file: str, lesson: Lesson) -> str:
    """A runner outside the course goes by its name alone, which keeps local paths out of the site."""
    outside = Path(file).is_absolute() or ".." in PurePosixPath(file).parts or file.startswith(".")
    return f"assets/sources/{f'{lesson.id}/{Path(file).name}' if outside else file}.html"
