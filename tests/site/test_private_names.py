"""Only patches.py uses a private name of MkDocs or its plugins, or overwrites a part of them."""

import ast
import inspect
from pathlib import Path

import pytest
from material.plugins.search.plugin import SearchIndex, SearchPlugin
from mermaid2.plugin import MarkdownMermaidPlugin
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import PluginCollection
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from mkdocs_macros.plugin import MacrosPlugin
from mkdocs_static_i18n.plugin import I18n
from pymdownx.snippets import SnippetPreprocessor

PACKAGE = Path(__file__).parents[2] / "gaai"
THEIR_CLASSES = [
    File, Files, I18n, LiveReloadServer, MacrosPlugin, MarkdownMermaidPlugin, Page, PluginCollection,
    SearchIndex, SearchPlugin, SnippetPreprocessor,
]  # fmt: skip
NOT_TO_BE_ASSIGNED = {
    *(name for each in THEIR_CLASSES for name, _ in inspect.getmembers(each, inspect.isfunction)),
    *("builder", "error_handler", "current_language", "from_string", "import_local_module", "title"),
}
NOT_TO_BE_TOUCHED = {"__class__", "__dict__", "search_index"}
PUBLIC = {"_replace", "_asdict", "_getframe", "_exit"}  # the standard library documents these


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in PUBLIC


def is_patch(node):
    match node:
        case ast.Attribute(value=ast.Name(id="self")) | ast.Attribute(value=ast.Name(id="patches")):
            return False
        case ast.Attribute(value=ast.Call(func=ast.Name(id="type")), attr=name):
            return not name.startswith("__")
        case ast.Attribute(value=ast.Attribute(attr="plugins"), attr="events"):
            return True
        case ast.Attribute(attr=name, ctx=ast.Store() | ast.Del()) if name in NOT_TO_BE_ASSIGNED:
            return True
        case ast.Attribute(attr=name):
            return is_private(name) or name in NOT_TO_BE_TOUCHED
        case ast.Name(id="vars" | "setattr" | "delattr"):
            return True
        case ast.Call(func=ast.Name(id="getattr" | "hasattr"), args=[_, ast.Constant(value=name), *_]):
            return is_private(name) or name in NOT_TO_BE_TOUCHED
        case ast.Import(names=names):
            return any(is_private(part) for each in names for part in each.name.split("."))
        case ast.ImportFrom(module=module, names=names):
            return any(map(is_private, [*(module or "").split("."), *(each.name for each in names)]))
    return False


def patching_lines(source):
    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if is_patch(node)})


def test_no_other_module_has_one():
    """An import contract keeps MkDocs out of the other packages."""
    files = [path for part in ("site", "render", "pages") for path in (PACKAGE / part).rglob("*.py")]
    found = {
        path.relative_to(PACKAGE).as_posix(): lines
        for path in files
        if (lines := patching_lines(path.read_text("utf-8")))
    }
    assert found.pop("site/building/patches.py")
    assert found == {}


@pytest.mark.parametrize(
    "line",
    [
        "server._visible_epoch",
        "self._server._epoch_cond.notify_all()",
        "from mkdocs.commands.build import _build_page",
        "import mkdocs._private",
        "vars(page)['render'] = render",
        "map(vars, plugins)",
        "page.__dict__.clear()",
        "file.__class__ = LessonFile",
        "type(page).render(page)",
        "setattr(page, name, render)",
        "getattr(page, '_title_from_render', None)",
        "self._search.add_entry_from_context = index",
        "a, snippets.get_snippet_path = 1, find",
        "config.plugins.events['post_page'].clear()",
    ],
)
def test_each_way_of_patching_is_found(line):
    assert patching_lines(f"self._own = type(error).__name__\n{line}\npage.content = ''") == [2]
