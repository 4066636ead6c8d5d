"""What gaai adds to a site: extensions, styles, scripts, the lessons' files and their place in nav."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from gaai.engine import Course
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.source.lessons import FOLDER, visible_files
from gaai.engine.source.readers.reader import Box, all_parts
from gaai.engine.source.readers.table import is_markdown
from gaai.engine.source.translations import language_of
from gaai.errors import GaaiError, Mistake
from gaai.files import PACKAGE, read_text, shown_path
from gaai.render.page import add_extensions
from gaai.runtime.outputs.views import VIEWS
from gaai.site import books, diagrams
from gaai.site.building import patches

TABS = "pymdownx.tabbed"
_ASSETS = PACKAGE / "render/assets"
_SCRIPTS = (
    "gaai",
    "progress",
    "tables",
    "charts",
    "arrival",
    "search",
    "ranking",
    "access",
    "scrolling",
    "languages",
    "references",
    "quizzes",
)
_MEDIA = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".pdf", ".mp3", ".ogg", ".mp4", ".webm"}


class LessonFile(File):
    """A page that is read as gaai reads it. A notebook's text comes later, from its lesson."""

    def is_documentation_page(self) -> bool:
        return True

    @property
    def content_string(self) -> str:
        try:
            return read_text(Path(self.abs_src_path or "")) if is_markdown(self.src_uri) else ""
        except GaaiError:  # the course has this among its problems
            return ""

    @content_string.setter
    def content_string(self, value: str) -> None:
        raise AttributeError("gaai runs a lesson as its file has it")


def configure(config: MkDocsConfig, course: Course) -> None:
    """Add what lessons need to the configuration. A plugin may build twice with the same one."""
    add_extensions(config.markdown_extensions, config.mdx_configs, maths=course.settings.maths)
    if has_tabs(course):
        config.markdown_extensions += [] if TABS in config.markdown_extensions else [TABS]
        config.mdx_configs.setdefault(TABS, {})["alternate_style"] = True
    diagrams.configure(config)
    with suppress(OSError):  # the course may be read-only
        patches.keep_templates_compiled(config.theme, course.scratch("templates"))
    views = [
        f"assets/{shown_path(path, course.root)}"
        for path in _view_assets(course)
        if not privacy_of(course).why_held_back(str(path), course.root / VIEWS)
    ]
    if "assets/gaai/gaai.css" not in config.extra_css:
        config.extra_css[:0] = ["assets/gaai/gaai.css", *(name for name in views if name.endswith(".css"))]
        config.extra_javascript[:0] = [
            diagrams.LOADER,
            "assets/gaai/gaai.js",
            *(name for name in views if name.endswith(".js")),
        ]
    if config.nav:
        config.nav = with_lessons(config.nav, course)


def has_tabs(course: Course) -> bool:
    """Whether a file of another tool's needs the extension that draws tabs."""
    parts = (part for lesson in course.lessons.values() for part in all_parts(lesson.parts))
    return any(isinstance(part, Box) and part.kind == "tab" for part in parts)


def add_files(files: Files, config: MkDocsConfig, course: Course) -> None:
    """Add the files that gaai publishes besides those of docs/, and make pages of the notebooks there."""
    root, place = course.root, (config.site_dir, config.use_directory_urls)
    for lesson in course.lessons.values():
        if (path := root / lesson.page) in course.notebooks and path.is_relative_to(course.docs):
            if copied := files.get_file_from_path(name := shown_path(path, course.docs)):
                files.remove(copied)
            files.append(LessonFile(name, str(course.docs), *place))
    added: list[File] = [LessonFile(shown_path(path, root), str(root), *place) for path in course.pages]
    if course.settings.book:
        books.place_pages(added, config, course.home)
    added += [
        File(shown_path(path, root), str(root), *place)
        for path in (books.theme_files(config, root) if course.settings.book else media(root))
        if not path.is_relative_to(course.docs)
    ]
    for file in added:
        file.edit_uri = Path(os.path.relpath(root / file.src_uri, course.docs)).as_posix()  # type: ignore[assignment,unused-ignore]
    copies = {f"assets/{shown_path(path, root)}": path for path in _view_assets(course)}
    added.append(File.generated(config, "assets/gaai/gaai.js", content=scripts()))
    added.append(File.generated(config, "assets/gaai/gaai.css", content=styles()))
    added += [File.generated(config, name, abs_src_path=str(path)) for name, path in copies.items()]
    for file in (*added, *diagrams.files(config, root)):
        if file.src_uri in files.src_uris:
            raise Mistake(f"{file.src_uri} is in docs/ as well", mend="rename one of the two")
        files.append(file)


def styles() -> str:
    """All of gaai's style sheets as one: gaai.css first, so that the others can override it."""
    sheets = sorted(_ASSETS.glob("*.css"), key=lambda path: (path.name != "gaai.css", path.name))
    return "\n".join(map(read_text, sheets))


def maths_font() -> dict[str, Path]:
    """The font that the style sheet names, and its licence, by their names in a site."""
    return {f"assets/gaai/fonts/{path.name}": path for path in (_ASSETS / "fonts").glob("maths*")}


def scripts() -> str:
    """The scripts that every page runs, as one."""
    return "\n".join(read_text(_ASSETS / f"{name}.js") for name in _SCRIPTS)


def media(root: Path) -> list[Path]:
    """The pictures and the like that lie among the lessons. The site keeps those that something names."""
    return [path for path in visible_files(root / FOLDER) if is_media(path)]


def is_media(path: Path) -> bool:
    """Whether a file is a picture, a sound, a film or a PDF."""
    return path.suffix.lower() in _MEDIA


def with_lessons(nav: list[Any], course: Course) -> list[Any]:
    """Add the pages that nav doesn't list to the section of the last one that it does."""
    if course.settings.book:  # its own tool has left them out of the menu too
        return nav
    listed, pages = dict(_entries(nav)), dict.fromkeys(shown_path(path, course.root) for path in course.pages)
    if default := course.default_language:  # one entry stands for a page in all its languages
        pages = {
            name.replace(f".{default}.md", ".md"): None
            for name in pages
            if language_of(name) in (None, default)
        }
    missing = [name for name in pages if name not in listed]
    sections = [section for name, section in listed.items() if name in pages]
    if sections:
        sections[-1].extend(missing)
    elif missing:
        nav.append({"Lessons": missing})
    return nav


def remove_from_nav(nav: list[Any], names: Collection[str]) -> None:
    """Take out these pages where `with_lessons` has added them."""
    for name, section in list(_entries(nav)):
        if name in names and name in section:
            section.remove(name)
    if {"Lessons": []} in nav:
        nav.remove({"Lessons": []})


def _entries(section: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    for entry in section:
        for target in entry.values() if isinstance(entry, dict) else [entry]:
            if isinstance(target, list):
                yield from _entries(target)
            elif isinstance(target, str):
                yield target.removeprefix("./"), section


def _view_assets(course: Course) -> list[Path]:
    paths = [] if course.settings.book else visible_files(course.root / VIEWS)
    return sorted(path for path in paths if path.suffix in (".css", ".js"))
