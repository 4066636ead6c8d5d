"""A way out: the course as plain Markdown, with a configuration that needs no plugin."""

import base64
import re
import textwrap
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from gaai.course import Course, Lesson, Step
from gaai.course.documents import child, compose, construct
from gaai.course.lessons import Options, visible_files
from gaai.course.results import View
from gaai.course.settings import FILE
from gaai.errors import Mistake, raise_any
from gaai.files import read_text, shown_path, write_if_changed
from gaai.site import setup
from gaai.site.commands import expand_pages
from gaai.site.markup import as_text, fenced
from gaai.site.parts import origin, parts, reproduction
from gaai.site.publication import Publication
from gaai.upstream.citations import Citation

_DROPPED = {"plugins", "hooks", "watch", "docs_dir", "site_dir", "nav", "markdown_extensions"}
_MERMAID_FENCE = """
pymdownx.superfences:
  custom_fences:
    - name: mermaid
      class: mermaid
      format: !!python/name:pymdownx.superfences.fence_code_format
"""


class MarkdownRenderer:
    """Tables, pictures and diagrams keep their form; a course's own views become their plain text."""

    def __init__(self) -> None:
        self.pictures: dict[str, bytes] = {}

    def step(self, lesson: Lesson, step: Step) -> str:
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
            case {"kind": "table", "data": data}:
                head, *rows = [
                    [str(as_text(cell)) for cell in row] for row in [data["columns"], *data["rows"]]
                ]
                lines = [f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]]
                return "\n".join(
                    [f"**{as_text(data['caption'])}**", "", *lines] if data["caption"] else lines
                )
            case {"kind": "diagram", "data": data}:
                return fenced(data["source"], "mermaid")
            case {"kind": "picture", "data": data}:
                name = re.sub(r"[^\w-]", "_", stem) + f".{data['format']}"
                self.pictures[PurePosixPath(lesson.page).with_name(name).as_posix()] = base64.b64decode(
                    data["content"]
                )
                return f"![{as_text(data['alt'])}]({name})"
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
    settings = compose(read_text(course.root / FILE, FILE), FILE)
    assert isinstance(settings, yaml.MappingNode)
    docs = course.root / (_value(settings, "docs_dir") or "docs")
    files = {
        shown_path(path, docs): path.read_bytes() for path in visible_files(docs) if path.suffix != ".md"
    }
    files |= {shown_path(path, course.root): path.read_bytes() for path in setup.media(course.root)}
    files |= renderer.pictures
    for page in pages:
        kept = {
            key: value for key, value in page.meta.items() if key != "id" and key not in Options.model_fields
        }
        front = f"---\n{yaml.safe_dump(kept, allow_unicode=True)}---\n" if kept else ""
        files[page.file.src_uri] = f"{front}{page.markdown}".encode()
    for name, content in files.items():
        write_if_changed(target / "docs" / name, content)
    write_if_changed(target / FILE, _configuration(settings, course))
    return len(pages)


def _configuration(settings: yaml.MappingNode, course: Course) -> str:
    """The course's mkdocs.yml, less its plugins, with all that they added to it."""
    nav = _value(settings, "nav")
    added = _nodes({"nav": setup.with_lessons(nav, course)} if nav else {})
    extensions = _extensions(child(settings, "markdown_extensions"))
    pairs = [(key, value) for key, value in settings.value if key.value not in _DROPPED]
    pairs += [*added.value, (_nodes("markdown_extensions"), extensions)]
    return str(yaml.serialize(yaml.MappingNode(settings.tag, pairs), allow_unicode=True))


def _extensions(given: yaml.Node | None) -> yaml.Node:
    if isinstance(given, yaml.MappingNode):
        entries = [yaml.MappingNode(given.tag, [pair]) for pair in given.value]
    else:
        entries = given.value if isinstance(given, yaml.SequenceNode) else []
    named: dict[str, Any] = {
        entry.value if isinstance(entry.value, str) else entry.value[0][0].value: entry for entry in entries
    }
    named = {name: _nodes(name) for name in (*setup.EXTENSIONS, "tables")} | named
    if isinstance(named["pymdownx.superfences"], yaml.ScalarNode):
        named["pymdownx.superfences"] = yaml.compose(_MERMAID_FENCE, yaml.SafeLoader)
    return yaml.SequenceNode("tag:yaml.org,2002:seq", list(named.values()))


def _value(settings: yaml.Node, key: str) -> Any:
    node = child(settings, key)
    return construct(node, FILE) if node else None


def _nodes(value: Any) -> Any:
    return yaml.compose(yaml.safe_dump(value, allow_unicode=True), yaml.SafeLoader)
