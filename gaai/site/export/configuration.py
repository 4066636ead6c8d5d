"""An export's mkdocs.yml, and the theme's overrides that it names."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from gaai.documents import Items, Table, Tagged, parse_config
from gaai.engine import Course
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.source.config import read_config, with_variables
from gaai.engine.source.lessons import visible_files
from gaai.engine.source.readers.table import is_markdown, markdown_name
from gaai.errors import raise_any
from gaai.files import shown_path
from gaai.render.page import EXTENSIONS
from gaai.site import books, charts, diagrams, setup
from gaai.site.export.prose import IN_HTML

FILE = "mkdocs.yml"
MATHS, SNIPPETS = "pymdownx.arithmatex", "pymdownx.snippets"
STYLES, FORMULAS = "assets/gaai/gaai.css", "assets/gaai/formulas.js"
FRAMES = "assets/gaai/gaai.js"  # it gives a frame its height
_DROPPED = {"plugins", "hooks", "watch", "docs_dir", "site_dir", "nav", "markdown_extensions"}
_KNOWN_PLUGINS = ("gaai", "i18n", "macros", "mermaid2", "search", "material/search")
_MERMAID_FENCE = (
    "{name: mermaid, class: mermaid, format: !!python/name:pymdownx.superfences.fence_code_format }"
)


def configuration(course: Course, docs: Mapping[str, bytes], translations: Mapping[str, list[str]]) -> str:
    """The course's mkdocs.yml, less its plugins, with all that they added to it."""
    settings = read_config(course.config_file)
    kept = {key: value for key, value in settings.items() if key not in _DROPPED}
    if custom := _custom_dir(course):
        kept["theme"]["custom_dir"] = custom[1]
    if nav := settings.get("nav"):
        kept["nav"] = setup.with_lessons(nav, course)
        lessons = {shown_path(path, course.root) for path in course.pages} - {course.home}
        setup.remove_from_nav(kept["nav"], {each for each in lessons if markdown_name(each) not in docs})
        order = repr(kept["nav"])
        for language, names in translations.items():
            kept["nav"].append({language: sorted(names, key=lambda name: order.find(name.partition("/")[2]))})
    scripts = [name for name in (diagrams.LOADER, FRAMES, charts.LOADER, FORMULAS) if name in docs]
    kept["extra_css"] = [STYLES, *(settings.get("extra_css") or ())]
    kept["extra_javascript"] = [*scripts, *(settings.get("extra_javascript") or ())]
    kept["markdown_extensions"] = _extensions(settings, course, docs)
    text = yaml.dump(kept, Dumper=_Dumper, allow_unicode=True, sort_keys=False)
    if course.home:
        moved = {page: name for page in course.by_page if (name := books.set_aside(page)) in docs}
        moved[course.home] = books.HOME
        text = re.sub(
            rf"(?m)(?<=[-:] )({'|'.join(map(re.escape, moved))})$", lambda page: moved[page[0]], text
        )
    return re.sub(
        r"(?m)\S+$", lambda word: name if (name := markdown_name(word[0])) in docs else word[0], text
    )


def overrides(course: Course, published: Collection[str], place: str = "") -> dict[str, bytes]:
    """The files of the theme's custom_dir, by their new names; a private one only if it is `published`."""
    if not (custom := _custom_dir(course)):
        return {}
    folder, name = custom
    privacy = privacy_of(course)
    # Material looks for a course's own icons in .icons/.
    paths = [
        path
        for path in (*visible_files(folder), *visible_files(folder / ".icons"))
        if str(path) in published or not privacy.why_held_back(str(path), folder)
    ]
    raise_any(problem for path in paths for problem in privacy.in_file(path))
    return {f"{place or name}/{shown_path(path, folder)}": path.read_bytes() for path in paths}


def other_plugins(course: Course) -> str:
    """The names of the plugins and hooks that an export knows nothing of."""
    settings = read_config(course.config_file)
    listed = [entry for key in ("plugins", "hooks") for entry, _ in settings.listed(key)]
    names = [name for entry in listed for name in (entry if isinstance(entry, Table) else [entry])]
    return ", ".join(str(name) for name in names if name not in _KNOWN_PLUGINS)


def _custom_dir(course: Course) -> tuple[Path, str] | None:
    """Where it is, and where it goes. It keeps its place if it can, since other settings may name it."""
    theme = with_variables(read_config(course.config_file)).get("theme")
    if not (isinstance(theme, Table) and theme.get("custom_dir")):
        return None
    folder = (course.config_file.parent / theme["custom_dir"]).resolve()
    return folder, shown_path(folder, course.root) if course.root in folder.parents else "overrides"


def _extensions(settings: Table, course: Course, docs: Mapping[str, bytes]) -> list[Any]:
    listed = [entry for entry, _ in settings.listed("markdown_extensions")]
    extensions: dict[str, Any] = dict.fromkeys((*EXTENSIONS, "tables"))
    for entry in listed:
        extensions |= entry if isinstance(entry, Table) else {entry: None}
    extensions.pop(SNIPPETS, None)  # the pages hold them now
    if setup.has_tabs(course):
        extensions[setup.TABS] = {**(extensions.get(setup.TABS) or {}), "alternate_style": True}
    if any(IN_HTML.encode() in content for name, content in docs.items() if is_markdown(name)):
        extensions.setdefault("md_in_html")
    if FORMULAS in docs:
        extensions[MATHS] = {**(extensions.get(MATHS) or {}), "generic": True}
    superfences = extensions["pymdownx.superfences"] = dict(extensions["pymdownx.superfences"] or {})
    others = [fence for fence in superfences.get("custom_fences", []) if fence["name"] != "mermaid"]
    superfences["custom_fences"] = [*others, parse_config(_MERMAID_FENCE, FILE)]
    return [{name: options} if options else name for name, options in extensions.items()]


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, Table | Items):
            data = data.copy()  # a plain dict or list
        if not isinstance(data, Tagged):
            return super().represent_data(data)
        node = self.represent_data(data.value)
        node.tag = data.tag
        return node
