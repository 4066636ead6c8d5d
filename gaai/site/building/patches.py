"""Every private name that gaai uses of MkDocs, ProperDocs and their plugins, and all that it overwrites.

A new release of theirs may break any of these, so pyproject.toml bounds their versions.
tests/site/test_patches.py tries each one, and looks for such uses in the other modules.
"""

import copy
import importlib
import os
import re
import sys
from collections.abc import Callable, MutableMapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element

import jinja2
import mkdocs.commands.build
import mkdocs.config.config_options
import mkdocs.structure.pages
from markdown import Extension, Markdown
from markdown.inlinepatterns import LinkInlineProcessor
from markdown.treeprocessors import InlineProcessor
from markdown.util import AtomicString
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import get_toc
from mkdocs.theme import Theme
from mkdocs.utils import get_relative_url

from gaai.render.page import FinishedPage

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer
    from mkdocs_static_i18n.plugin import I18n

_RENDERED_STATE = ("content", "meta", "toc", "title", "_title_from_render", "present_anchor_ids")
_ADD_FILES_FROM_THEME = Files.add_files_from_theme
_FOR_MERMAID2 = re.compile(r"<(code|div)\s[^>]*mermaid", re.IGNORECASE)
# These of Markdown's processors are slow to search a text, and need this in it. A block may also be indented.
_INLINE_SIGNS = {"backtick": "`", "reference": "[", "link": "[", "short_reference": "["}
_BLOCK_SIGNS = {"table": "|", "quote": ">", "details": "???", "tabbed": "==="}
_FLAT_LINK_TEXT = re.compile(r"([^\[\]]*+)\]")
_NAV_ITEM = "partials/nav-item.html"
# An element with text alone, to which search attaches no meaning.
_UNINDEXED_TAGS = re.compile(
    r'<(a|span|td|th)(?: (?!data-search|class="(?:headerlink|linenodiv)")[\w-]++="[^"<>]*+")*+>([^<]*+)</\1>'
)


# Python-Markdown


class QuickMarkdown(Extension):
    """The same result in less time, with Markdown's and PyMdown's extensions.

    Markdown takes each text through several calls for every pattern, and reads a whole paragraph letter by
    letter for each link in it.
    """

    def extendMarkdown(self, md: Markdown) -> None:
        if type(md.treeprocessors["inline"]) is InlineProcessor:
            md.treeprocessors.register(_Inlines(md), "inline", 20)
        for pattern in md.inlinePatterns:
            if isinstance(pattern, LinkInlineProcessor):
                vars(pattern)["getText"] = partial(_link_text, pattern.getText)
        for name, sign in _BLOCK_SIGNS.items():
            if name in (blocks := md.parser.blockprocessors):
                vars(blocks[name])["test"] = partial(_is_block, blocks[name].test, sign)


class _Inlines(InlineProcessor):
    _InlineProcessor__applyPattern: Callable[[Any, str, int, int], tuple[str, bool, int]]

    def run(self, tree: Element, ancestors: list[str] | None = None) -> Element:
        listed = self.md.inlinePatterns
        signs = {
            listed.get_index_for_name(name): sign for name, sign in _INLINE_SIGNS.items() if name in listed
        }
        self._patterns = [(index, each, signs.get(index, "")) for index, each in enumerate(listed)]
        return super().run(tree, ancestors)

    def _InlineProcessor__handleInline(self, text: str, first: int = 0) -> str:
        for index, pattern, sign in () if isinstance(text, AtomicString) else self._patterns[first:]:
            start, goes_on = 0, sign in text and bool(pattern.getCompiledRegExp().search(text))
            while goes_on:
                text, goes_on, start = self._InlineProcessor__applyPattern(pattern, text, index, start)
        return text


def _is_block(test: Callable[[Element, str], bool], sign: str, parent: Element, block: str) -> bool:
    return (sign in block or block.startswith(" ")) and test(parent, block)


def _link_text(otherwise: Callable[[str, int], Any], text: str, start: int) -> Any:
    flat = _FLAT_LINK_TEXT.match(text, start)
    return (flat[1], flat.end(), True) if flat else otherwise(text, start)


# MkDocs's pages


def replace_render(page: Page, render: Callable[[], None]) -> None:
    """No event stands in for rendering, which gaai does itself or takes from its cache."""
    vars(page)["render"] = lambda *_: render()


def class_render(page: Page) -> Callable[[Page, MkDocsConfig, Files], None] | None:
    """The `render` of a plugin's own kind of page, which `replace_render` hides. None if it has none."""
    render = type(page).render
    return None if render is Page.render else render


class PageReader(Extension):
    """The processors of `Page.render`, which resolve a page's links and find its anchors and its title.

    MkDocs offers them only within a conversion of its own.
    """

    def __init__(self, page: Page, files: Files, config: MkDocsConfig) -> None:
        super().__init__()
        self._page, pages = page, mkdocs.structure.pages
        self._html_anchors = pages._RawHTMLPreprocessor()
        self._anchors = pages._ExtractAnchorsTreeprocessor(page.file, files, config)
        self._links = pages._RelativePathTreeprocessor(page.file, files, config)
        self._title = pages._ExtractTitleTreeprocessor()

    def extendMarkdown(self, md: Markdown) -> None:
        for processor in (self._html_anchors, self._anchors, self._links, self._title):
            processor._register(md)

    def fill_page(self, finished: FinishedPage) -> None:
        """Leave the page as `Page.render` would."""
        page = self._page
        page.content, page.toc = finished.html, get_toc(finished.headings)
        page._title_from_render = self._title.title
        page.present_anchor_ids = self._anchors.present_anchor_ids | self._html_anchors.present_anchor_ids
        page.links_to_anchors = self._links.links_to_anchors


def assigned_title(page: Page) -> str | None:
    """The title that the nav or a plugin gave. `page.title` would fall back on the page's own text."""
    return vars(page).get("title")


def assign_title(page: object, title: str | None) -> None:
    """`Page.title` has no setter, but gives way to an attribute of that name."""
    vars(page)["title"] = title


def rendered_state(page: Page) -> dict[str, Any]:
    """What rendering has set on a page, for the cache. The title of its heading has no public name."""
    return {name: value for name, value in vars(page).items() if name in _RENDERED_STATE}


def restore_rendered_state(page: Page, state: dict[str, Any]) -> None:
    """Put back what `rendered_state` gave."""
    vars(page).update(state)


def forget_rendering(page: Page, nav_title: str | None) -> None:
    """MkDocs renders a page once, so it would keep the old title after a save."""
    vars(page).pop("title", None)
    if nav_title is not None:
        assign_title(page, nav_title)
    page.content = page._title_from_render = None


def release_page(page: Page) -> None:
    """Free an old build's memory: plugins keep their last page, which refers to all the others."""
    vars(page).clear()


def populate_page(page: Page, config: MkDocsConfig, files: Files) -> None:
    """Read and render one page, with the plugins' events. The public `build` only does whole sites."""
    mkdocs.commands.build._populate_page(page, config, files)


def themed_page(
    page: Page, config: MkDocsConfig, documents: Sequence[File], nav: Navigation, env: jinja2.Environment
) -> str:
    """What the theme makes of a page. MkDocs offers that only together with writing the file."""
    config._current_page, page.active = page, True
    context = mkdocs.commands.build.get_context(nav, documents, config, page)
    template = env.get_template(page.meta.get("template", "main.html"))
    html = template.render(config.plugins.on_page_context(context, page=page, config=config, nav=nav))
    config._current_page, page.active = None, False
    return html


def write_page(
    page: Page, config: MkDocsConfig, documents: Sequence[File], nav: Navigation, env: jinja2.Environment
) -> None:
    """Put one page into the theme, and replace its file in one move, since a browser may be reading it."""
    file, final = page.file, page.file.abs_dest_path
    file.abs_dest_path = f"{final}.next"
    try:
        is_draft = file.inclusion.is_excluded()
        mkdocs.commands.build._build_page(page, config, documents, nav, env, excluded=is_draft)
        os.replace(file.abs_dest_path, final)
    finally:
        file.abs_dest_path = final


# MkDocs's files and configuration


def forget_hooks() -> None:
    """MkDocs loads a hook once in a process, and would go on running it as it was before a save."""
    mkdocs.config.config_options.Hooks._load_hook.cache_clear()


def mark_as_modified(file: File) -> None:
    """--dirty goes by the time of a page's own file, and would miss a change in what its lesson prints."""
    vars(file)["is_modified"] = lambda: True


def skip_hidden_theme_files() -> None:
    """MkDocs lists all of a theme at each build, with Material's 14,000 icons, and drops what is hidden."""

    def add_files_from_theme(files: Files, env: jinja2.Environment, config: MkDocsConfig) -> None:
        names = []
        for top in config.theme.dirs:
            for folder, inner, found in os.walk(top):
                inner[:] = [name for name in inner if not name.startswith(".")]
                names += [Path(folder, name).relative_to(top).as_posix() for name in found]
        listing = env.overlay(loader=jinja2.DictLoader(dict.fromkeys(names, "")))
        _ADD_FILES_FROM_THEME(files, listing, config)

    setattr(Files, "add_files_from_theme", add_files_from_theme)  # noqa: B010 (mypy refuses the assignment)


def keep_templates_compiled(theme: Theme, folder: Path) -> None:
    """Each caller gets an environment of its own, which compiles the templates again: search makes three."""

    def get_env() -> jinja2.Environment:
        env = Theme.get_env(theme)
        env.bytecode_cache = jinja2.FileSystemBytecodeCache(str(folder))
        return env

    vars(theme)["get_env"] = get_env


def state_holders(config: MkDocsConfig) -> list[MutableMapping[str, Any]]:
    """The attributes of the configuration and of each plugin, which the next language's build overwrites."""
    return [config.data, *(vars(plugin) for plugin in config.plugins.values())]


# MkDocs's server


def take_over_server(
    server: "LiveReloadServer",
    config: MkDocsConfig,
    rebuild: Callable[[], None],
    error_page: Callable[[int], bytes | None],
) -> None:
    """The server would build the whole site at each save, and hold every request back meanwhile."""
    for path in (config.docs_dir, config.config_file_path):
        with suppress(KeyError):
            server.unwatch(path)
    server.builder, server.error_handler = rebuild, error_page


def serve_folder(server: "LiveReloadServer", folder: str) -> None:
    """The server has one folder for good, but a preview builds into a new one while it shows the old."""
    server.root = folder


def reload_browsers(server: "LiveReloadServer") -> None:
    """The server tells its browsers only of builds that it has started itself."""
    from mkdocs.livereload import _timestamp

    with server._epoch_cond:
        server._visible_epoch = server._wanted_epoch = max(_timestamp(), server._visible_epoch + 1)
        server._epoch_cond.notify_all()


def with_reload_script(server: "LiveReloadServer", html: bytes) -> bytes:
    """The server adds its script only to the site's files, and an error page has to reload too."""
    return bytes(server._inject_js_into_html(html, server._visible_epoch))


# Material's navigation


def remember_nav_links(env: jinja2.Environment) -> None:
    """Material draws each link of the navigation again for every page, which is most of its work.

    Its own macro makes a link to another page from the address, the title and the front matter alone.
    """
    loader, links = env.loader, dict[object, str]()
    assert loader

    def source(name: str) -> Any:
        text, *rest = loader.get_source(env, name)
        return text + "{% set render = _remembered(render, page) %}" if name == _NAV_ITEM else text, *rest

    def remembered(macro: Callable[..., str], page: Page | None) -> Callable[..., str]:
        def render(item: Any, *place: Any) -> str:
            if page is None or type(item) is not Page or item.active or item == page:
                return macro(item, *place)
            if (key := (get_relative_url(item.url, page.url), item.title, repr(item.meta))) not in links:
                links[key] = macro(item, *place)
            return links[key]

        return render

    env.loader, env.globals["_remembered"] = jinja2.FunctionLoader(source), remembered


# Material's search


def search_index(config: MkDocsConfig) -> Any:
    """The index that the plugin is filling, or None. It has no interface for indexing a single page."""
    return getattr(config.plugins.get("material/search"), "search_index", None)


def empty_search_index(index: Any) -> Any:
    """Another index with the same settings."""
    return type(index)(**index.config)


def search_entries(index: Any, page: Page) -> list[Any]:
    """What an index would make of one page, for the cache. Its parser is slow, and code is mostly spans."""
    own, plainer = empty_search_index(index), copy.copy(page)
    plainer.content = _UNINDEXED_TAGS.sub(r"\2", page.content or "")
    own.add_entry_from_context(plainer)
    return list(own.entries)


def replace_indexing(index: Any, add_page: Callable[[Page], None]) -> None:
    """The plugin would parse every page again, although the cache has its entries."""
    index.add_entry_from_context = add_page


def release_search_entries(config: MkDocsConfig, index: Any) -> None:
    """Free the plugins' lists of all entries, since a preview keeps each page's own."""
    index.entries.clear()
    getattr(config.plugins.get("i18n"), "search_entries", []).clear()


def search_index_text(index: Any, entries: list[Any]) -> str:
    """search_index.json with these entries. The plugins write it only at the end of a whole build."""
    whole = empty_search_index(index)
    whole.entries = entries
    return str(whole.generate_search_index(None))


# mkdocs-static-i18n


def keep_search_entries(plugin: Any) -> None:
    """The plugin would drop the sections that two languages share, but a reader searches one language."""
    plugin.reconfigure_search_duplicates = lambda entries: None


def restore_source(copy: File, original: File, *, is_renamed: bool) -> None:
    """The plugin replaces each page's File by a plain one in docs/, where a lesson is not."""
    copy.__class__, copy.src_uri = type(original), original.src_uri
    copy.abs_src_path, copy.src_dir = original.abs_src_path, original.src_dir
    vars(copy)["edit_uri"] = original.edit_uri
    if is_renamed:
        vars(copy)["name"] = original.name


def replace_file_lookup(files: Files, find: Callable[[str], File | None]) -> None:
    """The plugin's lookup finds no page of another language, and the plugin needs its own class of Files."""
    vars(files)["get_file_from_path"] = find


def switch_language(i18n: "I18n", language: str) -> None:
    """The plugin goes on to the next language only after a build has written its files."""
    i18n.current_language = language


# mkdocs-macros-plugin


def import_macros_quickly() -> None:
    """The plugin imports Requests, which takes longer than MkDocs itself, only to look a pluglet up."""
    if "requests" in sys.modules:
        return
    sys.modules["requests"] = postponed = ModuleType("requests")
    try:
        import mkdocs_macros.plugin  # noqa: F401
    finally:
        del sys.modules["requests"]
    vars(postponed)["__getattr__"] = lambda name: getattr(importlib.import_module("requests"), name)


def replace_macros_templates(
    plugin: Any, render: Callable[[str, dict[str, Any]], str], afterwards: Callable[[str], str]
) -> None:
    """The plugin's templates read code fences, and either hide an error or stop the server.

    `afterwards` gets a page's Markdown before the author's on_post_page_macros does.
    """

    def template(source: str) -> SimpleNamespace:
        return SimpleNamespace(render=lambda *given, **variables: render(source, dict(*given, **variables)))

    def after_macros(_: Any) -> None:
        plugin.markdown = afterwards(plugin.markdown)

    plugin.env.from_string = template
    plugin.post_macro_functions.insert(0, after_macros)


def guard_macros_module(
    plugin: Any, guard: Callable[[], AbstractContextManager[None]], is_for_macros: Callable[[str, str], bool]
) -> None:
    """Load main.py within `guard`: the plugin takes any ImportError there to mean that it is missing.

    `is_for_macros` gets the folder and the name of the module.
    """
    import mkdocs_macros.plugin
    import mkdocs_macros.util

    plugin_module: Any = mkdocs_macros.plugin
    import_local_module: Any = mkdocs_macros.util.import_local_module

    def import_module(folder: str, name: str) -> Any:
        if not is_for_macros(folder, name):
            return import_local_module(folder, name)
        with guard():
            return import_local_module(folder, name)

    def define_macros(module: Any, name: str) -> None:
        with guard():
            type(plugin)._load_module(plugin, module, name)

    plugin_module.import_local_module, plugin._load_module = import_module, define_macros


# mkdocs-mermaid2-plugin


def skip_needless_mermaid2(config: MkDocsConfig) -> None:
    """The plugin parses any page that names Mermaid, but changes only a <code> or <div> of that class."""
    plugin: Any = config.plugins.get("mermaid2")
    events = config.plugins.events["post_page"]

    def if_needed(html: str, **others: Any) -> Any:
        return plugin.on_post_page(html, **others) if _FOR_MERMAID2.search(html) else html

    if plugin and plugin.on_post_page in events:
        events[events.index(plugin.on_post_page)] = if_needed


# pymdownx.snippets


class SnippetWatcher(Extension):
    """Calls `note` with each path where a snippet is sought. The extension doesn't tell what it reads."""

    def __init__(self) -> None:
        super().__init__()
        self.note: Callable[[str], None] = lambda path: None

    def extendMarkdown(self, md: Markdown) -> None:
        if "snippet" not in md.preprocessors:
            return
        snippets: Any = md.preprocessors["snippet"]
        find = snippets.get_snippet_path

        def note_and_find(path: str) -> Any:
            for base in snippets.base_path:
                self.note(os.path.join(base if os.path.isdir(base) else os.path.dirname(base), path))
            return find(path)

        snippets.get_snippet_path = note_and_find
