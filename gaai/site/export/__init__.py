"""A way out: the course as plain Markdown, with a configuration that needs no plugin."""

from pathlib import Path

from gaai.engine.publication import Publication
from gaai.engine.settings import FILE
from gaai.errors import Mistake, raise_any
from gaai.files import write_if_changed
from gaai.site.commands import read_for_export
from gaai.site.export.configuration import configuration, overrides
from gaai.site.export.gathering import Gathering
from gaai.site.export.renderer import MarkdownRenderer as MarkdownRenderer


def export(publication: Publication, target: Path) -> int:
    """Write docs/ and mkdocs.yml into a new folder, unless there are problems. Count the pages."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Mistake(
            "this is not an empty folder, and an export never overwrites", file=target, mend="name a new one"
        )
    gathering = Gathering(publication)
    read_for_export(publication, gathering.renderer, gathering)
    raise_any(publication.problems)
    docs = gathering.docs()
    files = {f"docs/{name}": content for name, content in docs.items()} | overrides(publication.course)
    files[FILE] = configuration(publication.course, docs, gathering.translations).encode()
    for name, content in files.items():
        write_if_changed(target / name, content)
    return len(gathering.pages)
