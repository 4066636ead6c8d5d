"""What gaai adds to a site: extensions, styles, scripts, the lessons' files and their place in nav."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from pymdownx.superfences import fence_code_format

from gaai.course import Course
from gaai.course.lessons import FOLDER, visible_files
from gaai.errors import GaaiError
from gaai.files import read_text, shown_path
from gaai.site.html import VIEWS

MERMAID_VERSION = "11.17.2"  # 13 draws nearly invisible arrows in dark mode
EXTENSIONS = ("admonition", "pymdownx.details", "pymdownx.superfences")
_MERMAID = "@mermaid-js/tiny{version}/dist/mermaid.tiny.js"
_ASSETS = Path(__file__).parent / "assets"
_MEDIA = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".pdf", ".mp3", ".ogg", ".mp4", ".webm"}
# With "mermaid" in a script's name, the mermaid2 plugin would parse every page again.
_LOADER = "assets/gaai/diagrams.js"


def configure(config: MkDocsConfig, course: Course) -> None:
    """Add what lessons need to the configuration."""
    config.markdown_extensions += [name for name in EXTENSIONS if name not in config.markdown_extensions]
    fences = config.mdx_configs.setdefault("pymdownx.superfences", {}).setdefault("custom_fences", [])
    if not any(fence["name"] == "mermaid" for fence in fences):
        fences.append({"name": "mermaid", "class": "mermaid", "format": fence_code_format})
    if (mermaid2 := config.plugins.get("mermaid2")) and not mermaid2.config["javascript"]:
        mermaid2.config["javascript"] = _LOADER  # left unset, it asks a CDN during the build
    views = [f"assets/{shown_path(path, course.root)}" for path in _view_assets(course.root)]
    config.extra_css[:0] = ["assets/gaai/gaai.css", *(name for name in views if name.endswith(".css"))]
    config.extra_javascript[:0] = [
        _LOADER,
        "assets/gaai/gaai.js",
        *(name for name in views if name.endswith(".js")),
    ]
    if config.nav:
        config.nav = with_lessons(config.nav, course)


def files(config: MkDocsConfig, course: Course) -> Iterator[File]:
    """The files that gaai publishes besides those of docs/."""
    root = course.root
    for path in course.pages:
        try:
            text = read_text(path)
        except GaaiError:  # the course has this among its problems
            text = ""
        yield File.generated(config, shown_path(path, root), content=text)
    copies = {shown_path(path, root): path for path in media(root)}
    copies |= {f"assets/{shown_path(path, root)}": path for path in _view_assets(root)}
    copies |= {f"assets/gaai/{name}": _ASSETS / name for name in ("gaai.css", "gaai.js")}
    library = f"https://cdn.jsdelivr.net/npm/{_MERMAID.format(version=f'@{MERMAID_VERSION}')}"
    if (installed := root / "node_modules" / _MERMAID.format(version="")).is_file():
        copies["assets/gaai/mermaid.tiny.js"], library = installed, "mermaid.tiny.js"
    for name, path in copies.items():
        yield File.generated(config, name, abs_src_path=str(path))
    loader = read_text(_ASSETS / "diagrams.js").replace("LIBRARY", json.dumps(library))
    yield File.generated(config, _LOADER, content=loader)


def media(root: Path) -> list[Path]:
    """The pictures and the like that lie among the lessons. Runners and their data are not copied."""
    return [path for path in visible_files(root / FOLDER) if path.suffix.lower() in _MEDIA]


def with_lessons(nav: list[Any], course: Course) -> list[Any]:
    """Add the pages that nav doesn't list to the section of the last one that it does."""
    listed = dict(_entries(nav))
    missing = [name for path in course.pages if (name := shown_path(path, course.root)) not in listed]
    sections = [section for name, section in listed.items() if name.startswith(f"{FOLDER}/")]
    if sections:
        sections[-1].extend(missing)
    elif missing:
        nav.append({"Lessons": missing})
    return nav


def _entries(section: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    for entry in section:
        for target in entry.values() if isinstance(entry, dict) else [entry]:
            if isinstance(target, list):
                yield from _entries(target)
            elif isinstance(target, str):
                yield target.removeprefix("./"), section


def _view_assets(root: Path) -> list[Path]:
    return sorted(path for path in visible_files(root / VIEWS) if path.suffix in (".css", ".js"))
