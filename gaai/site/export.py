"""A way out: the course as plain Markdown, with a configuration that needs no plugin."""

import base64
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from gaai import terminal
from gaai.documents import Items, Table, Tagged, parse_config
from gaai.engine import Course, Lesson, StepResult
from gaai.engine.chunks import whole_lines
from gaai.engine.config import read_config
from gaai.engine.lessons import Options
from gaai.engine.publication import Publication
from gaai.engine.settings import FILE
from gaai.errors import GaaiError, Mistake, raise_any
from gaai.files import shown_path, write_if_changed
from gaai.pages.markup import escaped, fenced, inert_html
from gaai.pages.stash import Stash
from gaai.runtime.events import Picture, View
from gaai.runtime.job import Cell
from gaai.site import rich, setup
from gaai.site.commands import read_for_export
from gaai.site.parts import origin, parts, reproduction

_DROPPED = {"plugins", "hooks", "watch", "docs_dir", "site_dir", "nav", "markdown_extensions"}
_MERMAID_FENCE = (
    "{name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format }"
)


class MarkdownRenderer:
    """Tables, pictures and diagrams keep their form; a course's own views become their plain text."""

    def __init__(self) -> None:
        self.pictures: dict[tuple[str, str], bytes] = {}  # by their page and their name

    def step(self, lesson: Lesson, step: StepResult) -> str:
        blocks = [
            self._part(text, view, lesson, f"{lesson.id}-{step.name}-{number}")
            for number, (text, view) in enumerate(parts(step.output), 1)
            if text or view
        ]
        word, more = origin(step)
        if step.skipped or (blocks and (step.file != lesson.page or step.replays or step.rules.varies)):
            blocks.append(
                f"<small>{word}: {escaped(more)}. <code>{escaped(reproduction(lesson, step))}</code></small>"
            )
        return "\n\n".join(blocks)

    def problems(self, problems: Sequence[GaaiError]) -> str:
        return ""  # nothing is written if there are any

    def notice(self, sentence: str, title: str) -> str:
        return f"**{escaped(title)}** {escaped(sentence)}"

    def listing(self, code: str | None, path: str, address: str = "", label: str = "") -> str:
        language = re.sub(r"\W", "", PurePosixPath(path).suffix) or "text"
        words = f"[{escaped(label)}]({address})" if address else escaped(label)
        return "\n\n".join(
            filter(
                None, [code and fenced(textwrap.dedent(code), language), label and f"<small>{words}</small>"]
            )
        )

    def fence(self, code: str, header: str, stash: Stash) -> str:
        return stash.block(fenced(code, header))

    def live(self, lesson: Lesson, cell: Cell, output: str | None) -> str:
        fields = cell.live.fields if cell.live and cell.hide == "code" else ()
        given = "".join(f"{field.name} = {field.value!r}\n" for field in fields)
        return "\n\n".join(filter(None, [given and fenced(given, "python"), output]))

    def session_lines(self, printed: str, stash: Stash) -> list[str]:
        return whole_lines(terminal.plain(printed))

    def prose(self, markdown: str, stash: Stash) -> str:
        return stash.block(re.sub(r"(\]\([^():]*)\.ipynb(?=[#)])", r"\1.md", markdown))

    def _part(self, text: str, view: View | None, lesson: Lesson, stem: str) -> str:
        match view:
            case View("table", data):
                head, *rows = [
                    [escaped(terminal.plain(cell)) for cell in row]
                    for row in [data["columns"], *data["rows"]]
                ]
                lines = [f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]]
                return "\n".join(
                    [f"**{escaped(data['caption'])}**", "", *lines] if data["caption"] else lines
                )
            case View("diagram", data):
                return fenced(data["source"], "mermaid")
            case View(_, Picture() as data):
                name = re.sub(r"[^\w-]", "_", stem) + f".{data.format}"
                self.pictures[lesson.page, name] = base64.b64decode(data.content)
                return f"![{escaped(data.alt)}]({name})"
            case View(kind, data) if kind in rich.RICH_VIEWS:
                return inert_html(str.__str__(rich.RICH_VIEWS[kind](data)))
        return fenced(terminal.plain(text))


def export(publication: Publication, target: Path) -> int:
    """Write docs/ and mkdocs.yml into a new folder, unless there are problems. Count the pages."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Mistake(
            "this is not an empty folder, and an export never overwrites", file=target, mend="name a new one"
        )
    course, renderer = publication.course, MarkdownRenderer()
    pages, copies = read_for_export(publication, renderer)
    raise_any(publication.problems)
    files = {name: path.read_bytes() for name, path in copies.items()}
    for (page, name), content in renderer.pictures.items():
        folder = (course.root / page).parent
        files[
            shown_path(folder / name, course.docs if folder.is_relative_to(course.docs) else course.root)
        ] = content
    for each in pages:
        kept = {
            key: value
            for key, value in each.meta.items()
            if key not in ("id", "render_macros", *Options.model_fields)
        }
        front = f"---\n{yaml.safe_dump(kept, allow_unicode=True)}---\n" if kept else ""
        files[_as_page(each.file.src_uri)] = f"{front}{each.markdown}".encode()
    for name, content in files.items():
        write_if_changed(target / "docs" / name, content)
    write_if_changed(target / FILE, _configuration(read_config(course.config_file), course))
    return len(pages)


def _as_page(name: str) -> str:
    return re.sub(r"(?m)\.ipynb$", ".md", name)


def _configuration(settings: Table, course: Course) -> str:
    """The course's mkdocs.yml, less its plugins, with all that they added to it."""
    kept = {key: value for key, value in settings.items() if key not in _DROPPED}
    if nav := settings.get("nav"):
        kept["nav"] = setup.with_lessons(nav, course)
    extensions: dict[str, Any] = dict.fromkeys((*setup.EXTENSIONS, "tables"))
    for entry, _ in settings.listed("markdown_extensions"):
        extensions |= entry if isinstance(entry, Table) else {entry: None}
    if not extensions["pymdownx.superfences"]:
        extensions["pymdownx.superfences"] = {"custom_fences": [parse_config(_MERMAID_FENCE, FILE)]}
    kept["markdown_extensions"] = [
        {name: options} if options else name for name, options in extensions.items()
    ]
    return _as_page(yaml.dump(kept, Dumper=_Dumper, allow_unicode=True, sort_keys=False))


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, Table | Items):
            data = data.copy()  # a plain dict or list
        if not isinstance(data, Tagged):
            return super().represent_data(data)
        node = self.represent_data(data.value)
        node.tag = data.tag
        return node
