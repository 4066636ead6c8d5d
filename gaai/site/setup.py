"""What gaai adds to a site: extensions, styles, scripts, the lessons' files and their place in nav."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File

from gaai.engine import Course
from gaai.engine.lessons import FOLDER, visible_files
from gaai.errors import GaaiError
from gaai.files import read_text, shown_path
from gaai.site import diagrams
from gaai.site.html import VIEWS

EXTENSIONS = ("admonition", "pymdownx.details", "pymdownx.superfences")
_ASSETS = Path(__file__).parent / "assets"
_MEDIA = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".pdf", ".mp3", ".ogg", ".mp4", ".webm"}


def configure(config: MkDocsConfig, course: Course) -> None:
    """Add what lessons need to the configuration."""
    config.markdown_extensions += [name for name in EXTENSIONS if name not in config.markdown_extensions]
    diagrams.configure(config)
    views = [f"assets/{shown_path(path, course.root)}" for path in _view_assets(course.root)]
    config.extra_css[:0] = ["assets/gaai/gaai.css", *(name for name in views if name.endswith(".css"))]
    config.extra_javascript[:0] = [
        diagrams.LOADER,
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
    for name, path in copies.items():
        yield File.generated(config, name, abs_src_path=str(path))
    yield from diagrams.files(config, root)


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
