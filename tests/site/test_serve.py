import os
import random
import re
import subprocess
import sys
import time

import httpx
import pytest

from tests.throwaway import eventually, free_port, outputs


class Server:
    def __init__(self, port, log):
        self.port, self.log = port, log

    def shows(self, text, name="a"):
        def look():
            try:
                page = httpx.get(f"http://127.0.0.1:{self.port}/lessons/{name}/", trust_env=False).text
            except httpx.TransportError:
                return None
            return text in page and page

        return eventually(look, f"{text!r} on the page")

    def runs(self):
        return re.findall(r"gaai: (\w+) has run", self.log.read_text("utf-8"))


@pytest.fixture(params=["mkdocs", "gaai"])
def server(request, course, tmp_path):
    course.write("lessons/helper.py", "WORD = 'alpha'")
    course.write("data.txt", "one")
    course.step('import helper\nprint(helper.WORD, open("data.txt").read())')
    # It writes into watched folders on every run.
    noisy = "import os\nfor d in ('docs', 'lessons'): open(d + '/out.svg', 'w').write(os.urandom(4).hex())"
    course.step(noisy if request.param == "gaai" else "print('b')", name="b")
    course.ok("accept")
    port, log = free_port(), tmp_path / "log"
    line = [sys.executable, "-m", request.param, "serve", "-a", f"127.0.0.1:{port}"]
    environment = os.environ | {"PYTHONUTF8": "1", "TMPDIR": str(tmp_path)}
    with (
        log.open("w") as file,
        subprocess.Popen(line, cwd=course.root, stderr=file, env=environment) as process,
    ):
        yield Server(port, log)
        process.terminate()


def test_an_author_edits_breaks_mends_and_accepts_while_the_server_runs(course, server, request):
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
    course.edit("lessons/a.md", "{{", "New prose. {{ typo }} {{")
    assert "+delta two" not in server.shows("&#39;typo&#39; is undefined")
    course.write("lessons/new.md", "# Fresh page")
    server.shows("Fresh page", "new")
    if request.node.callspec.id == "mkdocs":
        assert set(server.runs()) == {"a"}

    def is_quiet():
        before = server.log.read_bytes()
        time.sleep(2)
        return server.log.read_bytes() == before

    eventually(is_quiet, "the server to stop rebuilding")


only_mkdocs = pytest.mark.parametrize("server", ["mkdocs"], indirect=True)


@only_mkdocs
def test_a_cell_that_never_ends_holds_up_no_other_page_and_the_next_save_ends_it(course, server):
    server.shows("alpha one")
    course.write("lessons/c.md", "# C\n\nSlow prose.\n\n```python run\nwhile True: pass\n```\n")
    server.shows("Slow prose", "c")
    course.write("data.txt", "two")
    server.shows("+alpha two")
    course.edit("lessons/c.md", "while True: pass", "print(6 * 7007)")
    server.shows("42042", "c")


@only_mkdocs
def test_prose_runs_nothing(course, server):
    server.shows("alpha one")
    course.edit("lessons/a.md", "{{", "New prose.\n\n{{")
    assert outputs(server.shows("New prose")) == ["alpha one\n"]
    assert server.runs() == []


@only_mkdocs
def test_a_broken_set_up_is_shown_and_its_mend_too(course, server):
    server.shows("alpha one")
    good = course.read("mkdocs.yml")
    course.write("mkdocs.yml", good + "\nnav: [")
    assert "mkdocs.yml" in server.shows("could not be built")
    course.write("mkdocs.yml", good)
    server.shows("alpha one")
    course.write("main.py", "def define_env(env):\n    1 / 0")
    server.shows("ZeroDivisionError")
    course.write("main.py", "def define_env(env):\n    env.variables['who'] = 'Mended'")
    course.edit("lessons/a.md", "{{", "{{ who }}\n\n{{")
    server.shows("Mended")


@only_mkdocs
def test_a_runner_may_come_after_its_page(course, server):
    server.shows("alpha one")
    course.write("lessons/c.md", '---\nrunner: c.py\n---\n# C\n\n{{ show("late") }}\n')
    server.shows("c.py", "c")
    course.write("lessons/c.py", "from gaai import step\n@step\ndef late():\n    print(6 * 7007)\n")
    server.shows("42042", "c")


@only_mkdocs
def test_after_any_saves_the_preview_has_what_a_clean_build_has(course, server):
    server.shows("alpha one")
    chance, text = random.Random(1), {name: course.read(f"lessons/{name}.md") for name in "ab"}
    for number in range(8):
        name = chance.choice("ab")
        piece = chance.choice(["## Part", "[other](b.md)", "[home](../index.md)", "{{ 6 * 7 }}", "- item"])
        text[name] += f"\n\n{piece} save{number}\n"
        course.write(f"lessons/{name}.md", text[name])
        server.shows(f"save{number}", name)
    served = {name: server.shows("</article>", name) for name in "ab"}
    course.ok("build", "--no-cache")
    for name, page in served.items():
        built = course.read(f"site/lessons/{name}/index.html")
        assert (
            page.split("<article")[1].split("</article>")[0]
            == built.split("<article")[1].split("</article>")[0]
        )
