"""Steps and listings as plain Markdown."""

import base64
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from gaai import terminal
from gaai.engine import Lesson, StepResult
from gaai.engine.publication import Publication
from gaai.engine.source.chunks import whole_lines
from gaai.engine.source.formulas import placed
from gaai.errors import GaaiError, Mistake
from gaai.files import shown_path
from gaai.pages.markup import as_markdown, escaped, fenced, inert_html
from gaai.pages.stash import Stash
from gaai.render.displayed import RICH_VIEWS, output_widget
from gaai.render.html import HtmlRenderer
from gaai.render.parts import origin, parts, reproduction
from gaai.render.views import render_view, templates
from gaai.runtime.events import Picture, View
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import language_of
from gaai.runtime.outputs import charts, widgets
from gaai.site.export.formulas import as_marks
from gaai.site.export.links import places
from gaai.site.export.prose import for_mkdocs, table


class MarkdownRenderer:
    """Tables, pictures, charts and diagrams keep their form; a course's own views become their plain text."""

    def __init__(self, publication: Publication) -> None:
        self._site, self._course = HtmlRenderer(publication), publication.course
        self.pictures: dict[str, bytes] = {}  # by their names in the export
        self.dropped: set[str] = set()

    def start_page(self, labels: Mapping[str, str], relink: Callable[[str], str]) -> None:
        """Begin another page. `relink` mends the addresses in HTML as for the site."""
        self._relink = relink
        self._site.start_page("", str, labels)

    def step(self, lesson: Lesson, step: StepResult) -> str:
        blocks = [
            self._part(text, view, lesson, f"{lesson.id}-{step.name}-{number}")
            for number, (text, view) in enumerate(parts(step.output), 1)
            if text or view
        ]
        word, more = origin(step, self._site.labels)
        is_runners = step.file not in (lesson.page, *lesson.included)
        has_origin = step.frozen or is_runners or step.replays or step.rules.varies
        if (step.skipped and not step.frozen) or (blocks and has_origin):
            blocks.append(
                f"<small>{word}: {escaped(more)}. <code>{escaped(reproduction(lesson, step))}</code></small>"
            )
        with suppress(Mistake):  # an export needs no view's template, but for the ids in it
            blocks.insert(0, places(self._site.step(lesson, step)))
        return "\n\n".join(filter(None, blocks))

    def problems(self, problems: Sequence[GaaiError]) -> str:
        return ""  # nothing is written if there are any

    def notice(self, sentence: str, title: str) -> str:
        return f"**{escaped(title)}** {escaped(sentence)}"

    def running(self, since: float) -> str:
        return ""

    def listing(self, code: str | None, path: str, address: str = "", label: str = "") -> str:
        language = re.sub(r"\W", "", PurePosixPath(path).suffix) or "text"
        words = f"[{escaped(label)}]({address})" if address else escaped(label)
        blocks = code and fenced(textwrap.dedent(code), language), label and f"<small>{words}</small>"
        return "\n\n".join(filter(None, blocks))

    def fence(self, code: str, header: str, stash: Stash) -> str:
        return stash.block(fenced(code, header))

    def live(self, lesson: Lesson, cell: Cell, output: str | None) -> str:
        self.dropped.add("running cells and checking exercises in the browser")
        fields = cell.live.fields if cell.live and cell.hide == "code" else ()
        given = "".join(f"{field.name} = {field.value!r}\n" for field in fields)
        return "\n\n".join(filter(None, [given and fenced(given, language_of(cell).lexer(given)), output]))

    def progress(self) -> str:
        self.dropped.add("the reader's progress")
        return ""

    def controls(self, html: str) -> str:
        self.dropped.add("checking a quiz's answer")
        return ""

    def session_lines(self, printed: str, stash: Stash) -> list[str]:
        return whole_lines(terminal.plain(printed))

    def prose(self, markdown: str, stash: Stash) -> str:
        return stash.block(as_markdown(for_mkdocs(as_marks(markdown, spaces=True)), stash))

    def _part(self, text: str, view: View | None, lesson: Lesson, stem: str) -> str:
        root = self._course.root
        match view:
            case View("table", data):
                self.dropped.add("sorting and filtering tables")
                rows = [data["columns"], *data["rows"]]
                head, *body = [[escaped(terminal.plain(cell)) for cell in row] for row in rows]
                caption = f"**{escaped(data['caption'])}**\n\n" if data["caption"] else ""
                return caption + table([head, ["---"] * len(head), *body])
            case View("diagram", data):
                return fenced(data["source"], "mermaid")
            case View(_, Picture() as data):
                name = self._store(data, (root / lesson.page).parent, stem)
                style = f' style="{data.css}"' if data.css else ""
                return f'<span class="gaai-picture"{style}>![{escaped(data.alt)}]({name})</span>'
            case View(charts.KIND):
                environment = templates(root, self._site.labels)
                return inert_html(str.__str__(render_view(environment, root, view, stem)))
            case View(widgets.KIND, data):
                drawn = output_widget(templates(root, self._site.labels), data)
                return inert_html(placed(drawn, lesson.page, 1))
            case View(kind, data) if kind in RICH_VIEWS:
                if " srcdoc=" in (shown := RICH_VIEWS[kind](data)):  # no site builder looks into a frame
                    shown = RICH_VIEWS[kind](data, self._relink)
                html = inert_html(placed(str.__str__(shown), lesson.page, 1))
                # An address must stay readable, since it is mended once the page has moved.
                return re.sub(r' (?:src|href|poster)="[^"]*"', lambda to: to[0].replace("&#95;", "_"), html)
            case View(kind, _):
                self.dropped.add(f"the view {kind}, but for its text")
        return fenced(terminal.plain(text))

    def _store(self, picture: Picture, folder: Path, stem: str) -> str:
        """Put a picture beside its page, and give its name."""
        top = self._course.docs if folder.is_relative_to(self._course.docs) else self._course.root
        name, content = re.sub(r"[^\w-]", "_", stem) + f".{picture.format}", base64.b64decode(picture.content)
        while self.pictures.setdefault(shown_path(folder / name, top), content) != content:
            name = name.replace(".", "-.")  # a step that is shown in pieces
        return name
