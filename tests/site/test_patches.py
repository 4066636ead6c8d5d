"""Each patch against the package that it patches. After an upgrade, a failure here names the one to mend."""

import copy
import inspect
import json
import re
import subprocess
import sys
import threading
from contextlib import contextmanager, nullcontext
from pathlib import Path
from wsgiref.util import setup_testing_defaults

import mkdocs_macros.plugin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown import Markdown
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.livereload import LiveReloadServer
from mkdocs.structure.files import File, Files, get_files
from mkdocs.structure.nav import get_navigation
from mkdocs.structure.pages import Page

from gaai.pages.stash import Stash
from gaai.render.page import Finishing, finish_page
from gaai.site.building import patches
from gaai.site.setup import LessonFile
from tests.throwaway import eventually, execute

LANGUAGES = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}]
I18N = {"i18n": {"languages": LANGUAGES}}
TEXT = '# The *first*\n\n## Part\n\n<a name="raw"></a> [home](index.md#home), [here](#part)\n'


class Site:
    """MkDocs without gaai's plugin, up to where it reads the pages."""

    def __init__(self, course, *plugins, **site):
        self.config = config = configuration(course, *plugins, **site)
        config.plugins.on_config(config)
        config.plugins.on_pre_build(config=config)
        self.files = config.plugins.on_files(get_files(config), config=config)
        self.nav = get_navigation(self.files, config)
        self.page = self.files.src_uris["a.md"].page

    def populate(self):
        patches.populate_page(self.page, self.config, self.files)
        return self.page

    def write(self):
        env = self.config.theme.get_env()
        patches.write_page(self.page, self.config, self.files.documentation_pages(), self.nav, env)


def configuration(course, *plugins, **site):
    course.configure({"plugins": list(plugins), **site})
    return load_config(str(course.root / "mkdocs.yml"))


@pytest.fixture
def course(course, monkeypatch):
    course.write("docs/a.md", TEXT)
    monkeypatch.chdir(course.root)
    return course


@pytest.fixture
def server(course):
    server = LiveReloadServer(lambda: None, "127.0.0.1", 0, str(course.root / "docs"))
    yield server
    server.server_close()


def get(server, path):
    environ = {"PATH_INFO": path}
    setup_testing_defaults(environ)
    answer = server.serve_request(environ, lambda *_: None)
    body = b"".join(answer)
    getattr(answer, "close", lambda: None)()
    return body


def test_a_forgotten_hook_is_loaded_again(course):
    course.write("hook.py", "")
    course.configure({"hooks": ["hook.py"], "plugins": []})

    def hook():
        return load_config(str(course.root / "mkdocs.yml"))["hooks"]["hook.py"]

    first = hook()
    assert hook() is first
    patches.forget_hooks()
    assert hook() is not first


def test_every_patch_is_tried_here():
    public = [
        name
        for name, each in inspect.getmembers(patches)
        if getattr(each, "__module__", "") == patches.__name__ and not name.startswith("_")
    ]
    source = Path(__file__).read_text("utf-8")
    assert public and [name for name in public if f"patches.{name}(" not in source] == []


@pytest.mark.slow
def test_properdocs_has_the_same_names():
    line = [sys.executable, "-m", "pytest", "-p", "properdocs.replacement", "-m", "not slow", __file__]
    finished = execute(line, Path(__file__).parents[2])
    assert finished.code == 0, finished.text


PIECES = [
    *"[]()!`\\*_<>&\n^~=+|:$\"' ", "a", "  \n", "\n\n", "[a]", "[a](b)", "![a](b 'c')", "[a [b] c](d)",
    "`a`", "``", "**", "==", "++", "<b>", "</b>", "&amp;", "<http://a.b>", "http://a.b", "{: .c}", "--", "A",
    "[^n]", "\n    ", "\n\n    ", "\n> ", "\n- ", "\n\n??? note\n", '\n\n=== "T"\n', "\n\na | b\n--|--\n",
]  # fmt: skip
DEFINITIONS = "\n\n[a]: http://c.d\n\n[^n]: A *note*\n\n*[A]: An abbreviation\n"
OF_PYMDOWNX = (
    "arithmatex betterem caret details escapeall inlinehilite keys magiclink mark quotes tabbed tilde"
)


@pytest.mark.parametrize(
    "extensions",
    [[], ["extra", "nl2br", "smarty", "wikilinks"], [f"pymdownx.{name}" for name in OF_PYMDOWNX.split()]],
)
@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_quick_markdown_gives_what_markdown_gives(extensions, text):
    quick = Markdown(extensions=[*extensions, patches.QuickMarkdown()])
    assert quick.convert(text + DEFINITIONS) == Markdown(extensions=extensions).convert(text + DEFINITIONS)


def test_markdown_goes_through_the_quick_inlines():
    parser, tried = Markdown(extensions=[patches.QuickMarkdown()]), set()
    inlines = parser.treeprocessors["inline"]
    apply = inlines._InlineProcessor__applyPattern
    inlines._InlineProcessor__applyPattern = lambda each, *rest: tried.add(each) or apply(each, *rest)
    assert parser.convert("a `b`") == "<p>a <code>b</code></p>"
    assert tried == {parser.inlinePatterns["backtick"]}


def test_one_page_is_read_and_written(course):
    site = Site(course)
    assert '<a href="../#home">home</a>' in site.populate().content
    site.write()
    assert [path.name for path in (course.root / "site/a").iterdir()] == ["index.html"]
    assert '<h2 id="part">Part</h2>' in course.read("site/a/index.html")


def test_a_theme_gives_the_same_files_without_a_look_at_its_hidden_ones(course, monkeypatch):
    for name in ("own/a.css", "own/deep/b.js", "own/deep/.c/d.js", "own/.e", "own/main.html", "outside/f.js"):
        course.write(name, "")
    (course.root / "own/linked").symlink_to(course.root / "outside")
    course.configure({"theme": {"name": "material", "custom_dir": "own"}, "plugins": []})
    config = load_config(str(course.root / "mkdocs.yml"))

    def listed():
        (files := Files([])).add_files_from_theme(config.theme.get_env(), config)
        return [file.abs_src_path for file in files]

    monkeypatch.setattr(Files, "add_files_from_theme", patches._ADD_FILES_FROM_THEME)
    by_mkdocs = listed()
    patches.skip_hidden_theme_files()
    assert listed() == by_mkdocs and str(course.root / "own/deep/b.js") in by_mkdocs


def test_a_themed_page_is_what_mkdocs_writes(course):
    site = Site(course, "search")
    site.populate()
    env, documents = site.config.theme.get_env(), site.files.documentation_pages()
    html = patches.themed_page(site.page, site.config, documents, site.nav, env)
    assert not site.page.active and not (course.root / "site").exists()
    site.write()
    assert html == course.read("site/a/index.html")


@pytest.mark.parametrize("features", ["", "prune indexes", "tabs sections expand path"])
def test_remembered_links_give_the_navigation_that_material_gives(course, features):
    for name in ("b/index", "b/c", "b/d/e", "b/d/f", "g/c"):
        course.write(f"docs/{name}.md", "---\nicon: material/cat\nstatus: new\n---\n# Same\n")
    nav = ["a.md", {"B": ["b/index.md", "b/c.md", {"D": ["b/d/e.md", "b/d/f.md", "a.md"]}]}, "g/c.md"]
    theme = {"name": "material", "features": [f"navigation.{each}" for each in features.split()]}
    site = Site(course, nav=[*nav, {"Away": "https://example.invalid"}], theme=theme)
    documents, plain, quick = site.files.documentation_pages(), *(site.config.theme.get_env() for _ in "12")
    patches.remember_nav_links(quick)
    for file in documents:
        patches.populate_page(file.page or Page(None, file, site.config), site.config, site.files)

    def themed(env):
        return [patches.themed_page(each.page, site.config, documents, site.nav, env) for each in documents]

    assert themed(quick) == themed(plain)
    site.page.title, site.files.src_uris["g/c.md"].page.meta["subtitle"] = "As in a preview", "Changed"
    assert themed(quick) == themed(plain)
    assert quick.get_template("partials/nav-item.html").module.render.__module__ == patches.__name__


def test_every_environment_of_a_theme_takes_compiled_templates(course, tmp_path, monkeypatch):
    theme = configuration(course).theme
    patches.keep_templates_compiled(theme, tmp_path)
    theme.get_env().get_template("main.html")
    monkeypatch.delattr("jinja2.Environment.compile")
    assert theme.get_env().get_template("main.html")


def test_a_page_is_written_beside_its_file_first(course):
    site, places = Site(course), []
    site.populate()
    site.config.plugins.events["post_page"].append(
        lambda _, page, **__: places.append(page.file.abs_dest_path)
    )
    site.write()
    assert places == [f"{site.page.file.abs_dest_path}.next"]


def test_mkdocs_calls_the_replaced_render(course):
    site = Site(course)
    patches.replace_render(site.page, lambda: setattr(site.page, "content", "ours"))
    assert site.populate().content == "ours"


def test_a_plugins_own_render_is_found(course):
    class Slides(Page):
        def render(self, config, files): ...

    site = Site(course)
    assert patches.class_render(site.page) is None
    assert patches.class_render(Slides(None, site.page.file, site.config)) is Slides.render


def test_the_reader_leaves_a_page_just_as_mkdocss_own_render_does(course):
    def state(page):
        return {name: str(value) if name == "toc" else value for name, value in vars(page).items()}

    site = Site(course)
    site.page.read_source(site.config)
    theirs, ours = copy.copy(site.page), copy.copy(site.page)
    theirs.render(site.config, site.files)
    reader = patches.PageReader(ours, site.files, site.config)
    extensions = [*site.config.markdown_extensions, reader]
    reader.fill_page(finish_page(ours.markdown, Finishing(Stash(), maths=False), extensions, {}))
    assert state(ours) == state(theirs)
    assert (ours.title, ours.present_anchor_ids) == ("The first", {"the-first", "part", "raw"})


def test_an_assigned_title_is_told_from_the_pages_own(course):
    site = Site(course)
    page = site.populate()
    assert (page.title, patches.assigned_title(page)) == ("The first", None)
    patches.assign_title(page, "Other")
    assert page.title == "Other"
    assert patches.assigned_title(Page("From the nav", page.file, site.config)) == "From the nav"


def test_the_stored_state_is_all_that_rendering_sets(course):
    site = Site(course)
    fresh = copy.copy(site.page)
    page = site.populate()
    patches.restore_rendered_state(fresh, patches.rendered_state(page))
    fresh.markdown, fresh.links_to_anchors = page.markdown, page.links_to_anchors
    assert vars(fresh) == vars(page) and fresh.title == "The first"


@pytest.mark.parametrize(("nav_title", "title"), [(None, "Second"), ("From the nav", "From the nav")])
def test_a_page_forgets_its_title(course, nav_title, title):
    page = Site(course).populate()
    patches.assign_title(page, "Assigned")
    patches.forget_rendering(page, nav_title)
    page.markdown = "# Second\n"
    assert page.title == title


def test_a_released_page_leads_to_no_other(course):
    page = Site(course).page
    assert page.previous_page
    patches.release_page(page)
    assert getattr(page, "previous_page", None) is None


def test_a_dirty_build_renders_a_file_that_is_marked(course):
    config, rendered = configuration(course), []
    build(config)
    events = config.plugins.events
    events["files"].append(lambda files, **_: patches.mark_as_modified(files.src_uris["a.md"]))
    events["page_content"].append(lambda _, page, **__: rendered.append(page.file.src_uri))
    build(config, dirty=True)
    assert rendered == ["a.md"]


def test_the_state_holders_are_the_settings_and_the_plugins_themselves(course):
    config = Site(course, I18N).config
    settings, plugin = patches.state_holders(config)
    settings["site_name"], plugin["current_language"] = "Renamed", "fr"
    assert (config.site_name, config.plugins["i18n"].is_default_language_build) == ("Renamed", False)


def test_the_server_calls_our_builder_and_our_error_page(course, server):
    config, built = configuration(course), threading.Event()
    server.watch(config.docs_dir)
    patches.take_over_server(server, config, built.set, lambda code: b"ours %d" % code)
    assert not server.observer.emitters
    assert get(server, "/missing") == b"ours 404"
    server.watch(str(course.root / "docs"))
    thread = threading.Thread(target=server.serve, daemon=True)
    thread.start()
    try:
        eventually(lambda: course.write("docs/a.md", "saved") and built.is_set(), "the builder")
    finally:
        server.shutdown()
        thread.join()


def test_the_server_turns_to_another_folder(course, server):
    patches.serve_folder(server, str(course.write("next/a.txt", "new").parent))
    assert get(server, "/a.txt") == b"new"


def test_a_page_with_the_script_hears_of_a_reload(course, server):
    def epoch():
        return int(re.search(rb"livereload\((\d+), \d+\)", patches.with_reload_script(server, b""))[1])

    server.poll_response_timeout, before = 0, epoch()
    assert int(get(server, f"/livereload/{before}/1")) == before
    patches.reload_browsers(server)
    assert int(get(server, f"/livereload/{before}/1")) == epoch() > before
    assert get(server, "/a.md") == TEXT.encode()  # and no request waits for a build


def test_a_pages_search_entries_are_those_that_the_plugin_makes(course):
    site = Site(course, "search")
    index = patches.search_index(site.config)
    entries = patches.search_entries(index, site.populate())
    assert [each["location"] for each in entries] == ["a/", "a/#part"] and index.entries == []
    site.write()
    assert index.entries == entries and patches.empty_search_index(index).entries == []


def test_tags_that_mean_nothing_to_search_change_no_word_of_it(course):
    code = '```python linenums="1"\nif a < b:\n    print("c &amp; d")\n```'
    apart = '<a data-search-exclude="" href="x">out</a> <span title="a>b">in</span> H<sub><a>2</a></sub>O'
    course.write("docs/a.md", f"{TEXT}\n{code}\n\n{apart}\n\n| One | Two |\n|-|-|\n| 1 | `2` |\n")
    extensions = ["pymdownx.highlight", "pymdownx.superfences", {"toc": {"permalink": True}}]
    site = Site(course, "search", markdown_extensions=extensions)
    index = patches.search_index(site.config)
    entries = patches.search_entries(index, site.populate())
    site.write()
    assert json.dumps(entries).split() == json.dumps(index.entries).split()
    assert 'if a &lt; b:\n    print("c' in entries[1]["text"] and "out" not in entries[1]["text"]


def test_the_search_plugin_calls_the_replaced_indexing(course):
    site, indexed = Site(course, "search"), []
    patches.replace_indexing(patches.search_index(site.config), indexed.append)
    site.populate()
    site.write()
    assert indexed == [site.page]


def test_the_search_index_is_written_with_each_languages_entries_and_can_be_freed(course):
    config = configuration(course, "search", I18N)
    build(config)
    index, i18n = patches.search_index(config), config.plugins["i18n"]
    entries = [{"location": place, "title": "A", "text": "Same"} for place in ("a/", "fr/a/")]
    assert hasattr(type(i18n), "reconfigure_search_duplicates")
    patches.keep_search_entries(i18n)
    i18n.reconfigure_search_duplicates(entries)
    written = json.loads(patches.search_index_text(index, entries))
    assert [each["location"] for each in written["docs"]] == ["a/", "fr/a/"]
    assert index.entries and i18n.search_entries
    patches.release_search_entries(config, index)
    assert index.entries == i18n.search_entries == []


def test_a_copy_becomes_the_lessons_file_again(course):
    site = Site(course, I18N)
    course.write("lessons/b.md", "The lesson")
    original = LessonFile("lessons/b.md", str(course.root), site.config.site_dir, True)
    original.edit_uri = "../lessons/b.md"
    made = site.files.src_uris["a.md"]
    assert (type(made), made.name, made.edit_uri) == (File, "a", "a.md")
    patches.restore_source(made, original, is_renamed=True)
    assert (type(made), made.name, made.edit_uri) == (LessonFile, "b", "../lessons/b.md")
    assert made.content_string == "The lesson"


def test_links_go_through_the_replaced_lookup(course):
    site = Site(course, I18N)
    other = File("other.md", site.config.docs_dir, site.config.site_dir, True)
    patches.replace_file_lookup(site.files, lambda path: other)
    assert 'href="../other/#home"' in site.populate().content


def test_the_next_configuration_is_in_the_other_language(course):
    config = Site(course, I18N).config
    patches.switch_language(config.plugins["i18n"], "fr")
    assert config.plugins.on_config(config).theme["language"] == "fr"


def test_the_macros_plugin_renders_through_us_and_then_calls_the_authors_hook(course):
    course.write("docs/a.md", "{{ name }}")
    course.write("main.py", "def on_post_page_macros(env):\n    env.markdown += ' author'\n")
    site = Site(course, "macros")
    plugin = site.config.plugins["macros"]
    plugin.variables["name"] = "value"
    patches.replace_macros_templates(plugin, lambda _, names: names["name"], lambda text: f"{text} gaai")
    assert site.populate().content == "<p>value gaai author</p>"


@pytest.mark.parametrize("main", ["import not_there\n", "def define_env(env):\n    import not_there\n"])
def test_an_import_error_in_the_macros_module_reaches_the_guard(course, monkeypatch, main):
    @contextmanager
    def guard():
        try:
            yield
        except ImportError as error:
            raise LookupError(error.name) from None

    # This fails if the name is gone, and undoes the patch afterwards.
    monkeypatch.setattr(mkdocs_macros.plugin, "import_local_module", mkdocs_macros.util.import_local_module)
    course.write("main.py", main)
    config = configuration(course, "macros")
    patches.guard_macros_module(config.plugins["macros"], nullcontext, lambda *_: True)
    config.plugins.on_config(config)  # by itself, the plugin passes over the error
    config = configuration(course, "macros")
    patches.guard_macros_module(config.plugins["macros"], guard, lambda *_: True)
    with pytest.raises(LookupError, match="not_there"):
        config.plugins.on_config(config)


def test_the_macros_plugin_gets_requests_only_once_it_uses_it():
    code = (
        "import sys\nfrom gaai.site.building import patches\npatches.import_macros_quickly()\n"
        "from mkdocs_macros.util import requests as postponed\nassert 'urllib3' not in sys.modules\n"
        "assert postponed.get is sys.modules['requests'].get"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_mermaid2_gets_only_the_pages_that_it_would_change(course):
    course.write("docs/mermaid.js", "")
    site = Site(course, {"mermaid2": {"javascript": "mermaid.js"}})

    def after_plugins(html):
        return site.config.plugins.on_post_page(html, page=site.page, config=site.config)

    prose, diagram = "<body><p>mermaid<br></p></body>", '<body><div class="mermaid">graph LR</div></body>'
    with_script = after_plugins(diagram)
    assert "<script" in with_script and "<br/>" in after_plugins(prose)  # it has parsed both
    patches.skip_needless_mermaid2(site.config)
    assert (after_plugins(prose), after_plugins(diagram)) == (prose, with_script)


def test_every_place_where_a_snippet_is_sought_is_noted(course):
    course.write("second/part.md", "Included")
    (course.root / "first").mkdir()
    watcher, noted = patches.SnippetWatcher(), []
    watcher.note = noted.append
    options = {"pymdownx.snippets": {"base_path": ["first", "second"]}}
    parser = Markdown(extensions=["pymdownx.snippets", watcher], extension_configs=options)
    assert parser.convert('--8<-- "part.md"') == "<p>Included</p>"
    assert list(map(Path, noted)) == [course.root / "first/part.md", course.root / "second/part.md"]
