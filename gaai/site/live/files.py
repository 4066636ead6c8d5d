"""What a site carries for its live cells: the scripts, Pyodide, gaai's runtime, and each lesson's files."""

import importlib.util
import io
import json
import pickle
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from gaai.engine import Course, Result
from gaai.engine.running.runs import lesson_job
from gaai.engine.running.seal import sealed
from gaai.files import PACKAGE, read_text, shown_path
from gaai.render.addresses import LIVE_FOLDER, archive_address
from gaai.runtime.attempts import editable, for_browser
from gaai.runtime.libraries import is_library
from gaai.site import npm
from gaai.site.links import beside
from gaai.site.live import LESSON

SCRIPTS = Path(__file__).parent / "scripts"
_PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
_EDITOR_FILES = (
    "index.js",
    "layout.css",
    "extensions/commands/index.js",
    "languages/python.js",
    "prism/languages/python.js",
    "languages/sql.js",
    "prism/languages/sql.js",
)
# The pure-Python libraries that draw views and terminal colours in the browser.
_LIBRARIES = ("jinja2", "markupsafe", "markdown_it", "mdurl", "pyte", "wcwidth")
_JOB_FIELDS = ("page", "line", "command", "timeout", "max_output", "seed")
_IMPORT = re.compile(r'(?m)^import (?:.* from )?"(\.[^"]+)"')
_LIST_MODULES = (
    "import sys, gaai.site.live.reader, gaai.render.views, gaai.runtime.languages.sql.interpreter\n"
    "print(*(each.__file__ for name, each in sys.modules.items() if name.split('.')[0] == 'gaai'), sep='\\n')"
)


def files_for(config: MkDocsConfig, course: Course, result: Result, published: Files) -> Iterator[File]:
    """For a lesson with editable cells: its archive, and the shared files unless the site has them."""
    if any(editable(result.lesson.cells)):
        yield File.generated(config, archive_address(result.lesson), content=lesson_archive(course, result))
        if f"{LIVE_FOLDER}/gaai.zip" not in published.src_uris:
            yield File.generated(config, f"{LIVE_FOLDER}/gaai.zip", content=runtime_archive())
            script = f"export default {json.dumps(settings(course.root))};\n"
            yield File.generated(config, f"{LIVE_FOLDER}/settings.js", content=script)
            for name, path in _scripts(course.root):
                yield File.generated(config, f"{LIVE_FOLDER}/{name}", abs_src_path=str(path))


def lesson_archive(course: Course, result: Result) -> bytes:
    """A lesson's cells and files, with the same bytes wherever the course lies."""
    lesson, root = result.lesson, course.root
    job = lesson_job(course, lesson)
    # No Path objects: a pickled WindowsPath would not load in Pyodide, so reader.py adds the paths.
    job_fields = {name: getattr(job, name) for name in _JOB_FIELDS}
    job_fields["cells"] = tuple(for_browser(lesson.cells))
    installed = (Path(each) for each in sys.path if each and not is_library(f"{each}/"))
    folders = [(root / lesson.page).parent, root, *(each for each in installed if root in each.parents)]
    pickler = pickle.Pickler(buffer := io.BytesIO(), protocol=5)
    pickler.fast = True  # no memo, so that equal cells give equal bytes
    pickler.dump((job_fields, [shown_path(each, root) for each in folders if each.is_relative_to(root)]))
    files = {name: path.read_bytes() for name, path in result.live_files.items() if path.is_file()}
    return _zipped(files | {LESSON: buffer.getvalue()})


@cache
def runtime_archive() -> bytes:
    """The modules of gaai that run a cell and draw its output, and the pure libraries that they use."""
    listed = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", "-c", _LIST_MODULES], capture_output=True, check=True
    )
    own = [*map(Path, listed.stdout.decode().splitlines()), *(PACKAGE / "render/templates").iterdir()]
    own += (PACKAGE / "runtime/outputs").glob("plot_*.py")  # to import these takes Matplotlib
    files = {f"own/{shown_path(path, PACKAGE.parent)}": path for path in own}
    for name in _LIBRARIES:
        spec = importlib.util.find_spec(name)
        assert spec and spec.origin
        parent = Path(spec.origin).parent.parent
        licences = parent.glob(f"{name}*.dist-info/**/LICEN[SC]E*")
        for path in (*(parent / name).rglob("*.py"), *licences):
            files[f"libraries/{shown_path(path, parent)}"] = path
    return _zipped({name: path.read_bytes() for name, path in files.items()})


def settings(root: Path) -> dict[str, object]:
    """Where the scripts find Pyodide, its packages and the editor, and the environment of a run."""
    local, version = pyodide_folder(root), npm.VERSIONS[npm.PYODIDE]
    if local:
        version = json.loads(read_text(local / "package.json"))["version"]
    cdn = f"{npm.CDN}/pyodide/v{version}/full/"
    editor = "./editor/" if _editor_folder(root) else f"{npm.CDN}/npm/{npm.pinned(npm.EDITOR)}/dist/"
    return {
        "pyodide": "./pyodide/" if local else cdn,
        "packages": cdn,
        "editor": editor,
        "environment": sealed({}, secrets=()),
    }


def pyodide_folder(root: Path) -> Path | None:
    """The folder in which npm has installed Pyodide, if it has."""
    folder = root / "node_modules/pyodide"
    return folder if all((folder / name).is_file() for name in _PYODIDE_FILES) else None


def _editor_folder(root: Path) -> Path | None:
    folder = root / "node_modules/prism-code-editor/dist"
    return folder if all((folder / name).is_file() for name in _EDITOR_FILES) else None


def _scripts(root: Path) -> Iterator[tuple[str, Path]]:
    yield from ((path.name, path) for path in sorted(SCRIPTS.glob("*.js")))
    if folder := pyodide_folder(root):
        yield from ((f"pyodide/{name}", folder / name) for name in _PYODIDE_FILES)
    if folder := _editor_folder(root):
        names = list(_EDITOR_FILES)
        for name in names:
            yield f"editor/{name}", folder / name
            imported = _IMPORT.findall(read_text(folder / name))
            names += sorted({beside(name, each) for each in imported} - set(names))


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
