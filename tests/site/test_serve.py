import io
import re
import zipfile

import psutil
import pytest
from playwright.sync_api import expect

from tests.site.serving import serving
from tests.throwaway import eventually, is_gone, outputs, words

pytestmark = pytest.mark.slow
WHOLE_BUILD = "Building documentation..."


@pytest.fixture
def course(course):
    course.write("lessons/helper.py", "WORD = 'alpha'")
    course.write("data.txt", "one")
    course.step('import helper\nprint(helper.WORD, open("data.txt").read())')
    course.accept()
    return course


def whole_builds(server):
    server.settle()
    return server.log.read_text("utf-8").count(WHOLE_BUILD)


@pytest.mark.parametrize("program", ["mkdocs", "gaai"])
def test_an_author_edits_breaks_mends_and_accepts_while_the_server_runs(course, program):
    with serving(course, program) as server:
        assert outputs(server.shows("alpha one")) == ["alpha one\n"]
        course.write("lessons/helper.py", "WORD = 'gamma'")
        page = server.shows("+gamma one")
        assert "-alpha one" in page and "<code>gaai accept a</code>" in page
        course.write("data.txt", "two")
        server.shows("+gamma two")
        course.write("lessons/helper.py", "WORD = 1 / 0")
        assert "helper.py&#34;, line 1" in server.shows("ZeroDivisionError")
        course.write("lessons/helper.py", "WORD = 'delta'")
        server.shows("+delta two")
        course.ok("accept", "a")
        server.shows("delta two", without="gaai-badge")
        course.edit("lessons/a.md", "{{", "New prose. {{ typo }} {{")
        server.shows("&#39;typo&#39; is undefined")
        assert whole_builds(server) == 1
        course.write("lessons/new.md", "# Fresh page")
        server.shows("Fresh page", "new")
        assert set(server.runs()) == {"a"}


def test_an_idle_server_does_nothing_whatever_its_lessons_list_or_write(course):
    noisy = "import os\nfor d in ('docs', 'lessons'): open(d + '/out.svg', 'w').write(os.urandom(4).hex())"
    course.step(noisy, name="b")
    course.step("import os, psutil\npsutil.pids(), os.listdir('.'), os.listdir('lessons')", name="c")
    course.step("open('count.txt', 'a').write('x')", name="d")
    with serving(course) as server:
        eventually(lambda: set(server.runs()) >= set("bcd"), "the first runs")
        server.settle()
        log = server.log.read_text("utf-8")
        for name in "abcd":
            server.shows("</html>", name)
        server.settle()
        assert server.log.read_text("utf-8") == log


def test_prose_runs_nothing_and_builds_no_other_page(course):
    with serving(course) as server:
        course.edit("lessons/a.md", "{{", "## New heading\n\n[Home](../index.md)\n\n{{")
        assert outputs(server.shows("New heading")) == ["alpha one\n"]
        saved = course.write("lessons/a.md-new", course.read("lessons/a.md").replace("[Home]", "Replaced"))
        saved.replace(course.root / "lessons/a.md")
        server.shows("Replaced")
        assert (whole_builds(server), server.runs()) == (1, [])


def test_a_lesson_that_is_never_cached_runs_again_only_for_its_own_files(course):
    course.write("own.txt", "first")
    course.step("print(open('own.txt').read())", name="b", front="cache: false\n")
    course.step("import os\nos.system('exit 0')\nprint(open('own.txt').read())", name="c")
    with serving(course) as server:
        server.settle()
        assert sorted(server.runs()) == ["b", "c"]
        course.edit("lessons/b.md", "{{", "Prose.\n\n{{")
        course.write("lessons/helper.py", "WORD = 'gamma'")
        server.shows("+gamma one")
        course.write("lessons/new.md", "# Fresh page")
        server.shows("Fresh page", "new")
        server.settle()
        assert sorted(server.runs()) == ["a", "b", "c"]
        course.write("own.txt", "second")
        server.shows("second", "b")
        server.shows("second", "c")


def test_a_lesson_follows_a_folder_that_it_lists_and_a_package_that_it_sought(course):
    course.write("data/first.txt", "")
    course.write("lessons/tools/notes.txt", "")
    course.step("import os, tools\nprint(sorted(os.listdir('data')), getattr(tools, 'WORD', 'none'))")
    with serving(course) as server:
        server.shows("] none")
        course.write("data/second.txt", "")
        server.shows("second.txt")
        course.write("lessons/tools/__init__.py", "WORD = 'found'")
        server.shows("] found")


def test_a_cell_that_never_ends_holds_up_no_other_page_and_the_next_save_ends_it(course):
    endless = "import os\nwith open('../pid', 'w') as file: file.write(str(os.getpid()))\nwhile True: pass"
    pid = course.root.parent / "pid"
    with serving(course) as server:
        course.write("lessons/c.md", f"# C\n\nSlow prose.\n\n```python run\n{endless}\n```\n")
        assert "gaai-running" in server.shows("Slow prose", "c")
        looping = int(eventually(lambda: pid.exists() and pid.read_text(), "the loop"))
        course.write("data.txt", "two")
        server.shows("+alpha two")
        course.edit("lessons/c.md", endless, "print(6 * 7007)")
        server.shows("42042", "c")
        eventually(lambda: is_gone(looping), "the old run to end")


def test_a_broken_set_up_is_shown_at_its_line_and_its_mend_too(course):
    with serving(course, "mkdocs") as server:
        good = course.read("mkdocs.yml")
        course.write("mkdocs.yml", "site_name: a: b\n" + good)
        assert "mkdocs.yml:1" in words(server.shows("could not be built"))
        course.write("mkdocs.yml", good + "markdown_extensions: [nowhere]\n")
        assert f"mkdocs.yml:{len(good.splitlines()) + 1}" in words(server.shows("nowhere"))
        course.write("mkdocs.yml", good)
        server.shows("alpha one")
        course.write("main.py", "def define_env(env):\n    1 / 0")
        assert "main.py:2" in words(server.shows("ZeroDivisionError"))
        course.write("main.py", "a = 1\n\ndef define_env(env:\n")
        assert "main.py:3" in words(server.shows("SyntaxError"))
        course.write("main.py", "def define_env(env):\n    env.variables['who'] = 'Mended'")
        course.edit("lessons/a.md", "{{", "{{ who }}\n\n{{")
        server.shows("Mended")


def test_a_runner_a_snippet_and_an_include_may_come_after_their_page(course):
    course.configure({"markdown_extensions": [{"pymdownx.snippets": {"check_paths": True}}]})
    with serving(course, "mkdocs") as server:
        course.write("lessons/c.md", '---\nrunner: c.py\n---\n# C\n\n{{ show("late") }}\n')
        server.shows("c.py", "c")
        course.write("lessons/c.py", "from gaai import step\n@step\ndef late():\n    print(6 * 7007)\n")
        server.shows("42042", "c")
        for name, call in (
            (".parts/deep/late.txt", '--8<-- ".parts/deep/late.txt"'),
            ("parts/deep/late.txt", '--8<-- "parts/deep/late.txt"'),
            ("docs/more/late.txt", '{% include "more/late.txt" %}'),
            ("code/late.c", '{{ source("code/late.c") }}'),
        ):
            course.write("lessons/c.md", f"---\nrunner: c.py\n---\n# C\n\n{call}\n")
            assert "lessons/c.md:6" in words(server.shows(name.removeprefix("docs/"), "c"))
            server.shows("alpha one")
            for word in ("created", "edited"):
                course.write(name, f"{word}{len(name)}")
                server.shows(f"{word}{len(name)}", "c")


def test_broken_links_show_on_their_page_until_they_are_mended_elsewhere(course):
    course.configure({"validation": {"anchors": "warn"}})
    course.write("docs/index.md", "# Home\n\n[gone](gone.md) [part](lessons/a.md#part)")
    with serving(course) as server:
        page, checked = words(server.shows("2 problems", "/")), course.gaai("check")
        complaints = re.findall("MkDocs: (.*)", checked.err)
        assert checked.code == 2 and len(complaints) == 2 and all(each in page for each in complaints)
        course.edit("lessons/a.md", "{{", "## Part\n\n{{")
        server.shows("1 problem", "/")
        course.write("docs/gone.md", "# Here")
        server.shows("Home", "/", without="gaai-badge")
        course.edit("lessons/a.md", "## Part", "## Piece")
        assert "#part" in server.shows("1 problem", "/")


def test_the_files_of_live_cells_stay_fresh_and_reload_their_page(course):
    course.write("extra/words.txt", "first")
    course.write("views/v.html", "<p>{{ data }}</p>")
    cell = 'import helper\nfrom gaai import view\nview("v", 1, text="1")'
    course.cells(f'~~~python run live files="extra lessons/helper.py"\n{cell}\n~~~', name="c")
    course.accept("c")

    def published():
        return zipfile.ZipFile(io.BytesIO(server.file("assets/gaai/live/lessons/c.zip")))

    with serving(course) as server:
        server.shows("c.zip", "c", without="gaai-badge")
        server.settle()
        loaded = re.search(r"livereload\((\d+)", server.client.get("lessons/c/").text)[1]
        course.write("extra/words.txt", "second")
        assert int(server.file(f"livereload/{loaded}/1")) > int(loaded)
        for name in ("lessons/helper.py", "extra/new.txt", "views/part.html"):
            course.write(name, "# new")
        course.write("views/v.html", '{% include "part.html" %}')
        server.shows("# new", "c", without="gaai-badge")
        server.settle()
        assert published().read("extra/words.txt") == b"second"
        for name in ("lessons/helper.py", "extra/new.txt", "views/part.html"):
            assert published().read(name) == b"# new"


def test_each_language_is_refreshed_in_its_own_words(course):
    languages = [
        {"locale": "en", "name": "English", "default": True},
        {"locale": "fr", "name": "Français", "site_name": "Essai"},
        {"locale": "es", "name": "Español"},
    ]
    plugins = ["search", "macros", "gaai", {"i18n": {"languages": languages}}]
    course.configure({"plugins": plugins})
    with serving(course) as server:
        course.edit("lessons/a.md", "{{", "Prose.\n\n{{")
        for language, folder, name in (("fr", "fr/", "Essai"), ("en", "", "Test"), ("es", "es/", "Test")):
            page = server.shows("Prose.", f"{folder}lessons/a/")
            assert f'<html lang="{language}"' in page and f"<title>A - {name}</title>" in page
        assert whole_builds(server) == 1


def test_beside_an_unknown_plugin_every_page_is_rendered_afresh(course):
    hook = """
        from pathlib import Path
        def on_page_markdown(markdown, **_):
            return f"{markdown}\\n\\n{Path('lessons/a.md').read_text().count('Again')} times"
    """
    course.write("hook.py", hook)
    course.configure({"hooks": ["hook.py"]})
    with serving(course, "mkdocs") as server:
        server.shows("0 times", "/")
        course.edit("lessons/a.md", "{{", "Again.\n\n{{")
        server.shows("1 times", "/")


def test_a_browser_follows_saves_runs_drift_and_a_broken_set_up(course, browser):
    course.edit("lessons/a.md", "{{", "Filler.\n\n" * 80 + "{{")
    course.edit("lessons/a.md", "}}", "}}\n\n" + "More filler.\n\n" * 80)
    waiting = "import os, time\nwhile not os.path.exists('../go'): time.sleep(0.05)\nWORD = 'gamma'"
    with serving(course) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.address}lessons/a/")
        badge, output = page.locator(".gaai-badge"), page.locator(".gaai-output")
        course.edit("lessons/a.md", "---\nFiller", "---\nA new sentence.\n\nFiller")
        expect(page.locator("article")).to_contain_text("A new sentence.")

        course.write("lessons/helper.py", waiting)
        expect(badge).to_contain_text("Running")
        expect(output).to_have_text("alpha one")
        course.write("../go", "")
        expect(badge).to_have_text("1 problem")
        drift = page.locator(".gaai-problems")
        expect(drift).to_contain_text("+gamma one")
        expect(drift).not_to_be_in_viewport()
        assert drift.evaluate("box => box.nextElementSibling.dataset.step") == "one"
        page.keyboard.press("End")
        expect(page.get_by_text("More filler.").last).to_be_in_viewport()
        expect(badge).to_be_in_viewport()
        badge.click()
        expect(drift).to_be_in_viewport()

        course.ok("accept")
        expect(badge).to_have_count(0)
        expect(output).to_have_text("gamma one")
        good = course.read("mkdocs.yml")
        course.write("mkdocs.yml", "site_name: a: b\n")
        expect(page.locator("body")).to_contain_text("mkdocs.yml:1")
        course.write("mkdocs.yml", good)
        expect(output).to_have_text("gamma one")


def test_a_link_to_an_output_breaks_when_its_page_stops_showing_it(course):
    course.configure({"validation": {"anchors": "warn"}})
    course.write("docs/index.md", "# Home\n\n[output](lessons/a.md#output_one)")
    with serving(course) as server:
        server.shows('id="output_one"')
        server.shows("Home", "/", without="gaai-badge")
        course.edit("lessons/a.md", '{{ show("one") }}', "Nothing.")
        assert "#output_one" in server.shows("1 problem", "/")


def test_the_server_keeps_no_pages_of_earlier_builds(course):
    course.write(
        "main.py",
        """
        import gc

        def define_env(env):
            @env.macro
            def kept():
                gc.collect()
                pages = (each for each in gc.get_objects() if type(each).__name__ == "Page")
                return sum(vars(each).get("_title_from_render") == "Other" for each in pages)
        """,
    )
    course.write("docs/other.md", "# Other")
    with serving(course) as server:
        for number in range(3):
            course.write(f"docs/new{number}.md", "# New")
            server.shows("New", f"new{number}/")
        server.settle()
        course.edit("docs/index.md", "\n", "\n\nKept: {{ kept() }}.\n")
        assert re.findall(r"Kept: (\d+)", server.shows("Kept", "/")) == ["1"]


def test_outputs_come_cell_by_cell_and_a_kill_leaves_no_state(course, browser):
    waiting = "while not os.path.exists('../go'): time.sleep(0.05)"
    page_text = (
        "~~~python run\nimport os, time; time.sleep(0.6); print('fir' + 'st')\n~~~\n\n~~~python run\n%s\n~~~"
    )
    course.cells(page_text % waiting, "b")
    with serving(course) as server, browser.new_context() as context:
        assert outputs(server.shows("gaai-running-step", "b") and server.shows(">first", "b")) == ["first\n"]
        page = context.new_page()
        page.goto(f"{server.address}lessons/b/")
        expect(page.locator(".gaai-badge")).to_have_text("Running…")
        seconds = page.locator(".gaai-running-step gaai-seconds")
        expect(seconds).not_to_have_text(seconds.inner_text())
        course.cells(page_text % "print('sec' + 'ond')", "b")
        server.shows("second", "b", without="gaai-running")
        eventually(lambda: "gaai: b has run from line 5" in server.log.read_text("utf-8"), "the log")
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert any(each.ppid() != server.process.pid for each in family)
        server.process.kill()
        eventually(lambda: all(is_gone(each.pid) for each in family), "the states to end")


def test_the_files_and_folders_that_macros_and_cog_read_are_followed(course):
    course.write(
        "main.py",
        """
        import functools, os
        def define_env(env):
            env.variables["early"] = open("early.txt").read()
            env.macro(functools.cache(lambda: open("docs/kept.txt").read()), "kept")
            env.macro(lambda: " ".join(sorted(os.listdir("data"))), "listed")
            env.macro(lambda: open("log.txt", "a").write(open("log.txt").read() + "x") and "", "logged")
        """,
    )
    cog = '<!-- [[[cog print(open("../outside.txt").read()) ]]] -->\n<!-- [[[end]]] -->\n'
    course.write(
        "docs/index.md", "# Home\n\n{{ early }} {{ kept() }} {{ listed() }} {{ logged() }}\n\n" + cog
    )
    names = ("early.txt", "docs/kept.txt", "../outside.txt")
    for name in (*names, "data/one"):
        course.write(name, "old")
    with serving(course) as server:
        for number, name in enumerate(names):
            course.write(name, f"fresh{number}")
            server.shows(f"fresh{number}", "/")
        course.write("data/two", "")
        server.shows("one two", "/")
        server.settle()


def test_an_edited_hook_is_loaded_and_started_again(course):
    hook = """
        def on_startup(command, dirty):
            global started
            started = command
        def on_page_markdown(markdown, **_):
            return f"{markdown}First {started}"
    """
    course.write("docs/hook.py", hook)
    course.configure({"hooks": ["docs/hook.py"]})
    with serving(course) as server:
        server.shows("First serve", "/")
        course.edit("docs/hook.py", "First", "Second")
        server.shows("Second serve", "/")


def test_a_secret_that_is_saved_in_env_is_hidden_from_then_on(course):
    secret = "k7Qw2Zr9Lm4Xv8Tb"
    course.write(".gitignore", ".env*\n")
    course.write("docs/index.md", f"# Home\n\nThe key is {secret}.\n")
    with serving(course) as server:
        server.shows(secret, "/")
        course.write(".env.local", f"API_KEY={secret}\n")
        server.shows("The key is", "/", without=secret)
