"""Steps, listings and problems as HTML."""

import json
import re
import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from gaai import terminal
from gaai.engine import Lesson, StepResult
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.publication import Publication
from gaai.engine.source.formulas import placed
from gaai.errors import GaaiError, Mistake
from gaai.files import PACKAGE, read_text
from gaai.pages.markup import fence_around
from gaai.pages.stash import Stash
from gaai.render import rich
from gaai.render.addresses import LIVE_FOLDER, archive_address, link_to, source_address
from gaai.render.anchors import output_anchor, unique
from gaai.render.blocks import with_row_links
from gaai.render.displayed import RICH_VIEWS, output_widget
from gaai.render.output_files import refusals
from gaai.render.parts import origin, parts, reproduction
from gaai.render.prose import draw_prose
from gaai.render.views import render_view, templates
from gaai.runtime.events import View
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import language_of
from gaai.runtime.libraries import is_library
from gaai.runtime.outputs import widgets
from gaai.runtime.outputs.forms import UNSHOWN

_BETWEEN_CELLS = re.compile(r"(?<=</t[dhr]>)(?=<t[dhr]\b)")


def report_page(root: Path, title: str, problems: Sequence[GaaiError]) -> str:
    """Problems as a page that needs no other file."""
    return templates(root).get_template("_report.html").render(title=title, problems=problems)


class HtmlRenderer:
    """Renders through the templates. Call `start_page` for each page."""

    def __init__(self, publication: Publication) -> None:
        self._publication = publication
        self._root = publication.course.root
        self.labels: Mapping[str, str] = {}  # from English to the current page's language
        self._templates = templates(self._root)
        self.start_page("", str, {})

    def start_page(self, url: str, relink: Callable[[str], str], labels: Mapping[str, str]) -> None:
        """Begin another page. `relink` mends the addresses in HTML that the author wrote."""
        if labels != self.labels:
            self.labels, self._templates = labels, templates(self._root, labels)
        self._url, self._relink, self._ids = url, relink, set[str]()
        self.sources: dict[str, str] = {}  # the address in the site of each file that a step's link leads to

    def step(self, lesson: Lesson, step: StepResult) -> str:
        anchor = unique(output_anchor(step.name), self._ids)
        pieces = parts(step.output)
        shown = [(text, view and self._view(view, text, lesson, step, anchor)) for text, view in pieces]
        has_output = any(view is not None or terminal.plain(text).strip() for text, view in shown)
        is_varying_session = step.rules.varies and any(step.breaks)
        if not (has_output or (step.skipped and not step.frozen) or step.replays or is_varying_session):
            # A session's output stands among its prompts.
            return self._render("_link.html", anchor=anchor) if any(step.breaks) else ""
        source = None
        is_elsewhere = step.file not in (lesson.page, *lesson.included)
        if is_elsewhere and (step.file in self.sources or self._may_show(step.file, lesson)):
            address = self.sources[step.file] = source_address(step.file, lesson)
            source = f"{link_to(address, self._url)}#L{step.line}"
        is_cell = any(cell.name == step.name for cell in lesson.cells)
        return self._render(
            "_step.html",
            step=step,
            anchor=anchor,
            is_cell=is_cell,
            parts=shown,
            origin=origin(step, self.labels),
            command=reproduction(lesson, step),
            source=source,
        )

    def listing(self, code: str | None, path: str, address: str = "", label: str = "") -> str:
        drawn = code and rich.highlighted(textwrap.dedent(code), path=path)
        return self._render("_excerpt.html", code=drawn, address=address, label=label)

    def problems(self, problems: Sequence[GaaiError]) -> str:
        return self._render("_problems.html", problems=problems) if problems else ""

    def notice(self, sentence: str, title: str) -> str:
        words = f"<strong>{escape(title)}</strong> {escape(sentence)}"
        return f'<p class="gaai-notice" data-search-exclude>{words}</p>'

    def running(self, since: float) -> str:
        return self._render("_running.html", since=since, seconds=max(0, int(time.time() - since)))

    def banner(self, problems: Sequence[GaaiError], total: int, *, running: bool, has_mark: bool) -> str:
        """What a page starts with in a preview. `total` also counts the problems at its steps."""
        if not (total or running):
            return ""
        state = {"total": total, "running": running, "has_mark": has_mark}
        return self._render("_banner.html", problems=problems, **state)

    def fence(self, code: str, header: str, stash: Stash) -> str:
        return fence_around(code, header)

    def live(self, lesson: Lesson, cell: Cell, output: str | None) -> str:
        return self._render(
            "_live.html",
            cell=cell,
            program=language_of(cell).program,
            output=output and Markup(output),
            labels=json.dumps(dict(self.labels), ensure_ascii=False),
            literal=_python_literal,
            archive=link_to(archive_address(lesson), self._url),
            script=link_to(f"{LIVE_FOLDER}/cell.js", self._url),
        )

    def progress(self) -> str:
        return self._render("_progress.html")

    def controls(self, html: str) -> str:
        return html

    def session_lines(self, printed: str, stash: Stash) -> list[str]:
        return [f"{stash.inline(line)}\n" if line else "\n" for line in rich.verbatim_lines(printed)]

    def prose(self, markdown: str, stash: Stash) -> str:
        return draw_prose(markdown, stash, self._relink)

    def source(self, file: str, page: str) -> str:
        """A page of a runner's source, with an anchor on each line. A secret in it is a problem of `page`."""
        path = self._root / file
        try:
            text = read_text(path, path.name)
        except GaaiError as error:  # Python may read an encoding that gaai doesn't
            text = error.message
        privacy = privacy_of(self._publication.course)
        self._publication.add(page, privacy.in_text(text, file, kind="prose"))
        text = privacy.secrets.hide(text)  # for a preview, which goes on
        return self._render("_source.html", name=path.name, lines=text.removesuffix("\n").split("\n"))

    def _may_show(self, file: str, lesson: Lesson) -> bool:
        """The page names its runner, wherever that lies, but not a private module whose steps it imports."""
        path, privacy = self._root / file, privacy_of(self._publication.course)
        if is_library(str(path)) or path.is_relative_to(PACKAGE) or not privacy.why_private(path):
            return True
        module = lesson.options.runner.replace(".", "/")
        is_runner = (
            path.resolve() == lesson.runner_file.resolve()
            if lesson.runner_file
            else path.as_posix().endswith((f"/{module}.py", f"/{module}/__init__.py"))
        )
        return is_runner and path not in privacy.ignored and path.resolve() not in privacy.ignored

    def _view(self, view: View, text: str, lesson: Lesson, step: StepResult, anchor: str) -> Markup:
        if view.kind == UNSHOWN:
            mend = "show it as HTML, an image or text, or hide this output"
            problem = Mistake(f"{step.title} displays {view.data}, which gaai can't show", mend=mend)
            self._publication.add(lesson.page, [problem.at(step.file, step.line)])
            return Markup()

        def relink(html: str) -> str:
            problems = list(refusals(html, self._publication.course, lesson, step))
            self._publication.add(lesson.page, [each.at(step.file, step.line) for each in problems])
            return html if problems else self._relink(html)

        if view.kind == widgets.KIND:
            return Markup(placed(output_widget(self._templates, view.data, relink), step.file, step.line))
        if view.kind in RICH_VIEWS:
            drawn = self._render("_rich.html", html=RICH_VIEWS[view.kind](view.data, relink))
            label = self.labels.get("Link to row {number}", "Link to row {number}")
            drawn = with_row_links(drawn, f"{anchor}-table", self._ids, label)
            return Markup(placed(drawn, step.file, step.line))
        commits = {replay.commit for replay in step.replays if replay.commit}
        commit = commits.pop() if len(commits) == 1 else None
        html = render_view(
            self._templates,
            self._root,
            view,
            step.name,
            id=unique(f"{anchor}-view", self._ids),
            text=text,
            permalink=lambda path, line=0: self._publication.permalink(path, line, commit=commit),
        )
        return Markup(_BETWEEN_CELLS.sub(" ", html))  # or search would read a row as one word

    def _render(self, template: str, **variables: Any) -> str:
        return self._templates.get_template(template).render(variables)


def _python_literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
