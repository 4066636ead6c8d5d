"""A way out: the course as plain Markdown, with a configuration that needs no plugin."""

import base64
import re
import textwrap
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from gaai.documents import Items, Table, Tagged, parse_config
from gaai.engine import Course, Lesson, StepResult
from gaai.engine.lessons import Options, visible_files
from gaai.engine.publication import Publication
from gaai.engine.settings import FILE, read_config
from gaai.errors import Mistake, raise_any
from gaai.files import shown_path, write_if_changed
from gaai.pages.markup import as_text, fenced
from gaai.runtime.events import Picture, View
from gaai.site import setup
from gaai.site.commands import expand_pages
from gaai.site.parts import origin, parts, reproduction
from gaai.upstream.citations import Citation

_DROPPED = {"plugins", "hooks", "watch", "docs_dir", "site_dir", "nav", "markdown_extensions"}
_MERMAID_FENCE = (
    "{name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format }"
)


class MarkdownRenderer:
    """Tables, pictures and diagrams keep their form; a course's own views become their plain text."""

    def __init__(self) -> None:
        self.pictures: dict[str, bytes] = {}

    def step(self, lesson: Lesson, step: StepResult) -> str:
        blocks = [
            self._part(text, view, lesson, f"{lesson.id}-{step.name}-{number}")
            for number, (text, view) in enumerate(parts(step.output), 1)
            if text or view
        ]
        word, more = origin(step)
        return "\n\n".join(
            [*blocks, f"<small>{word}: {as_text(more)}. `{reproduction(lesson, step)}`</small>"]
        )

    def excerpt(self, citation: Citation, address: str, label: str) -> str:
        language = re.sub(r"\W", "", PurePosixPath(citation.place.path).suffix) or "text"
        code = [fenced(textwrap.dedent(citation.text), language)] if citation.text else []
        return "\n\n".join([*code, f"<small>[{as_text(label)}]({address})</small>"])

    def _part(self, text: str, view: View | None, lesson: Lesson, stem: str) -> str:
        match view:
            case View("table", data):
                head, *rows = [
                    [str(as_text(cell)) for cell in row] for row in [data["columns"], *data["rows"]]
                ]
                lines = [f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]]
                return "\n".join(
                    [f"**{as_text(data['caption'])}**", "", *lines] if data["caption"] else lines
                )
            case View("diagram", data):
                return fenced(data["source"], "mermaid")
            case View(_, Picture() as data):
                name = re.sub(r"[^\w-]", "_", stem) + f".{data.format}"
                self.pictures[PurePosixPath(lesson.page).with_name(name).as_posix()] = base64.b64decode(
                    data.content
                )
                return f"![{as_text(data.alt)}]({name})"
        return fenced(text)


def export(publication: Publication, target: Path) -> int:
    """Write docs/ and mkdocs.yml into a new folder, unless there are problems. Count the pages."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Mistake(
            "this is not an empty folder, and an export never overwrites", file=target, mend="name a new one"
        )
    course, renderer = publication.course, MarkdownRenderer()
    pages = expand_pages(publication, renderer)
    raise_any(publication.problems)
    settings = read_config(course.root)
    docs = course.root / settings.get("docs_dir", "docs")
    files = {
        shown_path(path, docs): path.read_bytes() for path in visible_files(docs) if path.suffix != ".md"
    }
    files |= {shown_path(path, course.root): path.read_bytes() for path in setup.media(course.root)}
    files |= renderer.pictures
    for page in pages:
        kept = {
            key: value
            for key, value in page.meta.items()
            if key not in ("id", "render_macros") and key not in Options.model_fields
        }
        front = f"---\n{yaml.safe_dump(kept, allow_unicode=True)}---\n" if kept else ""
        files[page.file.src_uri] = f"{front}{page.markdown}".encode()
    for name, content in files.items():
        write_if_changed(target / "docs" / name, content)
    write_if_changed(target / FILE, _configuration(settings, course))
    return len(pages)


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
    return yaml.dump(kept, Dumper=_Dumper, allow_unicode=True, sort_keys=False)


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, Table | Items):
            data = data.copy()  # a plain dict or list
        if not isinstance(data, Tagged):
            return super().represent_data(data)
        node = self.represent_data(data.value)
        node.tag = data.tag
        return node
