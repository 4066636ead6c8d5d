import os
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

    def builds(self):
        return [
            line.split("gaai: ")[1] for line in self.log.read_text("utf-8").splitlines() if " reused" in line
        ]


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
        assert server.builds()[1:3] == ["1 lessons run (a), 1 reused"] * 2
        assert server.builds()[-1] == "0 lessons run, 2 reused"

    def is_quiet():
        before = server.builds()
        time.sleep(3)
        return server.builds() == before

    eventually(is_quiet, "the server to stop rebuilding")
