"""Finding the mistakes in diagrams with the site's own Mermaid, in Node, before a reader's browser does."""

import re
import shutil
from collections.abc import Iterator, Mapping
from html import unescape
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

from gaai.engine.publication import Publication
from gaai.errors import Mistake
from gaai.site import diagrams, node, npm

_SCRIPT = Path(__file__).parent / "parse_diagrams.mjs"
_COMMENT_OR_DIAGRAM = re.compile(
    r'(?s)<!--.*?-->|<pre\b[^>]* class="(?:[^"]* )?mermaid(?: [^"]*)?"[^>]*>(?P<source>.*?)</pre>'
)
_UNKNOWN_KIND = "No diagram type detected"


def check_diagrams(config: MkDocsConfig, publication: Publication, pages: Mapping[str, Page]) -> None:
    """Add to the publication what Mermaid refuses in these rendered pages, or a note that it wasn't asked."""
    found = [(name, source) for name, page in pages.items() for source in _sources(page.content or "")]
    if not found:
        return
    library = diagrams.local_library(config, publication.course.root)
    sources = {source for _, source in found}
    settings = {name: value for name, value in diagrams.arguments(config).items() if name == "maxEdges"}
    cache = publication.course.scratch("diagrams")
    verdicts = node.verdicts(_SCRIPT, library, sources, cache, **settings) if library else {}
    for name, source in dict.fromkeys(found):
        if verdict := verdicts.get(source):
            publication.add(name, [_mistake(verdict, *_place(publication, name, pages[name], source))])
    if unchecked := list(dict.fromkeys(name for name, source in found if source not in verdicts)):
        others = f" and {len(unchecked) - 3} more" if len(unchecked) > 3 else ""
        note = f"The diagrams of {', '.join(unchecked[:3])}{others} were not checked: {_why(config, library)}"
        if note not in publication.notes:
            publication.notes.append(note)


def _sources(html: str) -> Iterator[str]:
    """As the theme reads them: the text of each element, without its tags."""
    for each in _COMMENT_OR_DIAGRAM.finditer(html) if "mermaid" in html else ():
        if each["source"] is not None:
            yield unescape(re.sub("</?[A-Za-z][^>]*>", "", each["source"]))


def _why(config: MkDocsConfig, library: Path | None) -> str:
    if library and shutil.which("node"):
        return f"{library.name} can't read them in this Node.js"
    if library:
        return "install Node.js"
    if diagrams.chosen_library(config):
        return "mermaid2 names a library that is not in the course"
    return f"install Node.js, then run `npm install {npm.pinned(npm.MERMAID)}`"


def _place(publication: Publication, name: str, page: Page, source: str) -> tuple[str, int | None]:
    """The step that drew a diagram, or else the line of the page at which it starts."""
    lesson = publication.lesson_of(name)
    for step in publication.comparison(lesson).result.steps if lesson else ():
        drawn = (view.data["source"] for view in step.output.views if view.kind == "diagram")
        if source.split() in map(str.split, drawn):
            return step.file, step.line
    text = page.file.content_string
    words = r"[\s>]+".join(map(re.escape, source.split()))  # a fence may stand in a list or a quotation
    written = re.search(rf"{words}[\s>]*(```|~~~|</)", text) if words else None
    return name, text.count("\n", 0, written.start()) + 1 if written else None


def _mistake(verdict: str, file: str, line: int | None) -> Mistake:
    mend = "correct the diagram"
    if verdict.startswith(_UNKNOWN_KIND):
        mend = (
            "start it with its kind, as in `flowchart LR`; "
            "for a mind map or an architecture diagram, have mermaid2 name the whole Mermaid"
        )
    return Mistake("Mermaid can't read this diagram", file=file, line=line, detail=verdict, mend=mend)
