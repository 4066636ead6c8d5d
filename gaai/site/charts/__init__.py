"""The libraries that draw charts. A site carries each once, and only if one of its pages asks for it."""

import importlib.util
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from gaai.engine import StepResult
from gaai.engine.publication import Publication
from gaai.errors import Mistake
from gaai.files import PACKAGE
from gaai.render.charts import files_named_in
from gaai.runtime.outputs.charts import BOKEH_PARTS, KIND
from gaai.site import node, npm

FOLDER, LOADER = "assets/gaai/charts", "assets/gaai/charts.js"
_LIST = f"{FOLDER}/addresses.json"
_OWN = sorted(Path(__file__).parent.glob("*.js"))
_PARSER = Path(__file__).with_name("parse_charts.mjs")
_BOKEH = ("bokeh", *(f"bokeh-{part}" for part in BOKEH_PARTS))
# Not in a course's package.json: Python's packages have the first two, and few charts need the last.
_VERSIONS = {"plotly.js-dist-min": "4.3.1", "@bokeh/bokehjs": "3.9.2", "mathjax": "3.2.2", **npm.VERSIONS}


def files_for(config: MkDocsConfig, root: Path, html: str, published: Files) -> Iterator[File]:
    """What a page's charts need and the site still lacks. In a live cell, a reader may draw any chart."""
    if names := files_named_in(html) | {path.name for path in _OWN if "<gaai-live" in html}:
        paths, addresses = _sources(root, names)
        yield File.generated(config, _LIST, content=addresses)
        for name in sorted(paths.keys() - published.src_uris.keys()):
            yield File.generated(config, name, abs_src_path=str(paths[name]))


def for_export(root: Path, pages: Iterable[str]) -> dict[str, bytes]:
    """The same for all pages, with the script that a site has among gaai's others."""
    if not (names := {name for html in pages for name in files_named_in(html)}):
        return {}
    paths, addresses = _sources(root, names)
    paths[LOADER] = PACKAGE / "render/assets/charts.js"
    return {name: path.read_bytes() for name, path in paths.items()} | {_LIST: addresses.encode()}


def check_charts(publication: Publication, pages: Mapping[str, Page]) -> None:
    """Add to the publication what Vega refuses in these rendered pages, or a note that it wasn't asked."""
    found = [
        (name, step, source)
        for name, page in pages.items()
        if "data-src=vega.js" in (page.content or "")
        for step, source in _vega_charts(publication, name)
    ]
    if not found:
        return
    course, sources = publication.course, {source for _, _, source in found}
    vega, lite = (course.root / f"node_modules/{name}/build/{name}.min.js" for name in ("vega", "vega-lite"))
    verdicts = {}
    if lite.is_file():
        settings = {"lite": str(lite), "stamp": lite.stat().st_mtime}
        verdicts = node.verdicts(_PARSER, vega, sources, course.scratch("charts"), **settings)
    for name, step, source in found:
        if verdict := verdicts.get(source):
            problem = Mistake("Vega can't read this chart", detail=verdict, mend="correct the chart")
            publication.add(name, [problem.at(step.file, step.line)])
    packages = " ".join(map(npm.pinned, npm.VEGA))
    note = f"Vega's charts were not checked: install Node.js, then run `npm install {packages}`"
    if sources - verdicts.keys() and note not in publication.notes:
        publication.notes.append(note)


def _vega_charts(publication: Publication, page: str) -> Iterator[tuple[StepResult, str]]:
    """Each as JSON, with the step that shows it."""
    lesson = publication.lesson_of(page)
    for step in publication.comparison(lesson).result.steps if lesson else ():
        for view in step.output.views:
            if view.kind == KIND and view.data["library"].startswith("vega"):
                yield step, json.dumps(view.data)


def _sources(root: Path, names: set[str]) -> tuple[dict[str, Path], str]:
    """Those of the named files that this machine has, and the list of where a page looks for any file."""
    own = {path.name: path for path in _OWN}
    plotly, bokeh = _installed("plotly", "package_data"), _installed("bokeh", "server/static/js")
    own |= {f"plotly-{path.name}": path for each in plotly for path in sorted(each.glob("templates/*.json"))}
    addresses = {name: [name] for name in own}
    libraries = {
        "plotly.js": ("plotly.js-dist-min", "plotly.min.js", plotly),
        "mathjax.js": ("mathjax", "es5/tex-svg-full.js", []),
        **{f"{name}.js": (name, f"build/{name}.min.js", []) for name in npm.VEGA},
        **{f"{name}.js": ("@bokeh/bokehjs", f"build/js/{name}.min.js", bokeh) for name in _BOKEH},
    }
    for name, (package, file, folders) in libraries.items():
        addresses[name] = [f"{npm.CDN}/npm/{package}@{_VERSIONS[package]}/{file}"]
        places = [*(folder / Path(file).name for folder in folders), root / "node_modules" / package / file]
        if path := next(filter(Path.is_file, places), None):
            own[name], addresses[name] = path, [name, *addresses[name]]
    return {f"{FOLDER}/{name}": own[name] for name in names & own.keys()}, json.dumps(addresses, indent=1)


def _installed(package: str, folder: str) -> list[Path]:
    spec = importlib.util.find_spec(package)
    return [Path(spec.origin).parent / folder] if spec and spec.origin else []
