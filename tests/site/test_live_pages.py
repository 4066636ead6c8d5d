"""Live cells and exercises as a reader meets them: offline, under a sub-path, with the real Pyodide."""

import hashlib
import io
import json
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browsing import AXE, published
from tests.conftest import ROOT
from tests.throwaway import Throwaway

pytestmark = pytest.mark.slow

PATIENT = 240_000  # for the start of Python on a busy machine
PAGE = """
# Live

~~~python run
import gaai, tools
rows = open("lessons/rows.csv").read().split()
~~~

~~~python run live name="first" files="lessons/tools.py lessons/rows.csv"
start = 20
print(tools.double(start), rows)
~~~

~~~python run live name="form" fields="word loud times" hide="code"
word = "la"
loud = False
times = 2  # from 1 to 5
gaai.view("chant", (word.upper() if loud else word) * times, text=f"{start}")
~~~

!!! exercise "Doubles"
    ~~~python starter
    def doubles(): ...
    ~~~
    ~~~python check
    assert doubles() == 6, "Count the <pairs>."
    ~~~
    ??? solution
        ~~~python run
        def doubles(): return 6
        ~~~

[Other](b.md)
"""


def with_pyodide(course):
    if not (shutil.which("node") and (ROOT / "node_modules/pyodide").is_dir()):
        pytest.skip("needs Node.js and the npm packages (make scripts)")
    for name in ("pyodide", "prism-code-editor"):
        unused = shutil.ignore_patterns("*.map", "*.ts")
        shutil.copytree(ROOT / "node_modules" / name, course.root / "node_modules" / name, ignore=unused)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    course = Throwaway(tmp_path_factory.mktemp("live") / "course")
    with_pyodide(course)
    course.edit(
        "mkdocs.yml",
        "  font: false\n",
        "  font: false\n  features: [navigation.instant]\nsite_url: !ENV [SITE_URL, 'http://a/']\n",
    )
    course.write("lessons/tools.py", "def double(n): return 2 * n\n")
    course.write("lessons/rows.csv", "a\nb\n")
    course.write("views/chant.html", '<em class="chant">{{ data }}</em>')
    course.cells(PAGE)
    course.cells("# Other\n\n~~~pycon run live\n>>> 6 * 7\n~~~\n", name="b")
    course.ok("accept")
    with published(course.root, tmp_path_factory.mktemp("site")) as address:
        yield address


def parts(page):
    """Each element with its editor, which stands in the fence before it."""
    cells = page.locator("gaai-live:defined")
    expect(cells).to_have_count(3)
    return cells.all(), page.get_by_role("textbox", name="Python code"), page.get_by_label("Your answer")


def press(cell, button, state):
    cell.get_by_role("button", name=button).click()
    passing = "loading" if state == "running" else "loading|running"
    expect(cell).not_to_have_attribute("data-state", re.compile(passing), timeout=PATIENT)
    assert cell.get_attribute("data-state") == state, cell.inner_text()
    return cell.locator(".gaai-live-output")


def downloads(page):
    page.context.on("request", lambda request: found.append(request.url))
    found = []
    return found


def test_a_reader_edits_runs_and_solves(visit):
    page = visit("lessons/a/")
    (first, form, exercise), code, answer = parts(page)
    expect(first).to_contain_text("40 ['a', 'b']")
    assert not [url for url in page.requested if "pyodide" in url or ".zip" in url or "/editor/" in url]

    code.fill('start = 5\nprint("<img src=x onerror=alert(1)>", tools.double(start), rows)')
    expect(page.locator(".gaai-editor .token.string")).to_be_visible()
    expect(press(first, "Run", "passed")).to_have_text("<img src=x onerror=alert(1)> 10 ['a', 'b']")
    expect(first.get_by_text("40 [")).to_be_hidden()

    later = downloads(page)
    form.get_by_label("word").fill('"<b>')
    form.get_by_label("loud").check()
    expect(form.locator(".gaai-live-output .chant")).to_have_text('"<B>"<B>', timeout=PATIENT)
    form.get_by_label("times").press("ArrowLeft")
    expect(form.locator(".gaai-live-output .chant")).to_have_text('"<B>')

    press(exercise, "Check", "unmet")
    expect(exercise.locator(".gaai-live-message")).to_have_text("Count the <pairs>.")
    answer.fill("def doubles():\n    return start + 1")  # of the cell above, as it was edited
    answer.press("Control+Enter")
    expect(exercise.get_by_role("status")).to_have_text("Solved.")

    code.fill("tools.double = None\nopen('lessons/rows.csv', 'w').close()\n1 / 0")
    press(first, "Run", "failed")
    expect(first).to_contain_text('File "<cell>", line 3')
    press(form, "Run", "earlier")
    expect(form.get_by_role("link")).to_have_text(re.compile("^first tools.double"))
    code.fill("while True:\n    print('x' * 1000)")
    press(first, "Run", "flooded")
    code.fill("import asyncio\nprint(await asyncio.sleep(0.01, rows), asyncio.run.__name__, tools.double(1))")
    expect(press(first, "Run", "passed")).to_have_text("['a', 'b'] run 2")
    code.fill("import sys\nsys.stdout.buffer.write('é'.encode())\nsys.exit(3)")
    expect(press(first, "Run", "failed")).to_have_text("é")
    expect(first).to_contain_text("SystemExit: 3")
    assert [url for url in later if not url.endswith("/progress.json")] == []

    page.get_by_role("article").get_by_role("link", name="Other").click()
    expect(page.locator("h1")).to_contain_text("Other")
    expect(press(page.locator("gaai-live"), "Run", "passed")).to_have_text("42")
    assert not [url for url in later if "pyodide" in url]

    page.go_back()
    expect(page.locator("h1")).to_contain_text("Live")
    page.reload()
    (first, form, exercise), code, answer = parts(page)
    expect(exercise.get_by_role("status")).to_have_text("Solved.")
    expect(answer).to_have_value("def doubles():\n    return start + 1")
    expect(form.get_by_label("word")).to_have_value('"<b>')
    for cell in (first, form, exercise):
        press(cell, "Reset", "fresh")
    page.reload()
    expect(code).to_have_value("start = 20\nprint(tools.double(start), rows)")
    expect(form.get_by_label("word")).to_have_value("la")
    expect(exercise).to_have_attribute("data-state", "fresh")


SPOILER = """
import builtins, decimal, logging, os, pathlib, random, string, sys, warnings
print(decimal.Decimal(1) / 8, string.digits, hasattr(builtins, "mine"), os.environ.get("MINE"))
print(logging.root.handlers, sys.getrecursionlimit() > 200, os.path.exists("/tmp/mine"), sum([1, 2]))
print("colorsys" in sys.modules, os.path.exists(os.path.expanduser("~/mine")), random.random())
import colorsys
decimal.getcontext().prec = 1
string.digits += "x"
builtins.mine, builtins.sum, os.environ["MINE"] = 1, max, "1"
logging.basicConfig()
sys.setrecursionlimit(200)
pathlib.Path("/tmp/mine").touch()
pathlib.Path("~/mine").expanduser().touch()
random.seed(1)
"""


def test_nothing_that_a_run_does_reaches_the_next(visit):
    page = visit("lessons/a/")
    (first, *_), code, _ = parts(page)
    code.fill(SPOILER)
    shown = [press(first, "Run", "passed").inner_text().split() for _ in range(3)]
    clean = "0.125 0123456789 False None [] True False 3 False False".split()
    assert [each[:-1] for each in shown] == [clean] * 3
    assert len({each[-1] for each in shown}) == 3


REFUSED = (
    "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('', 'SecurityError') }})"
)
FILL = """() => {
    for (let size = 2 ** 23, key = 0; size >= 1; ) {
        try { localStorage.setItem(key++, "x".repeat(size)) } catch { size /= 2 }
    }
}"""


def test_a_reader_is_told_while_the_storage_is_full(visit):
    page = visit("lessons/a/")
    (first, form, _), code, _ = parts(page)
    page.evaluate(FILL)
    code.fill("start = 1")
    expect(first.get_by_role("alert")).to_contain_text("can't save this work")
    expect(first.get_by_role("alert")).to_be_visible()
    expect(form.get_by_role("alert")).to_be_empty()
    page.evaluate("localStorage.clear()")
    code.fill("start = 2")
    expect(first.get_by_role("alert")).to_be_empty()
    page.reload()
    expect(code).to_have_value("start = 2")


def test_a_reader_is_told_of_refused_storage_once_there_is_work_to_lose(visit):
    page = visit("lessons/a/")
    (_, form, _), _, _ = parts(page)
    page.evaluate(REFUSED)
    press(form, "Reset", "fresh")
    expect(form.get_by_role("alert")).to_be_empty()
    form.get_by_label("word").fill("do")
    expect(form.get_by_role("alert")).to_contain_text("can't save this work")
    press(form, "Reset", "fresh")
    expect(form.get_by_role("alert")).to_be_empty()


def test_an_endless_loop_is_stopped_and_python_starts_again(visit):
    page = visit("lessons/a/")
    (first, form, _), code, _ = parts(page)
    found = downloads(page)
    first.get_by_role("button", name="Run").click()
    expect(press(form, "Run", "passed")).to_have_text("lala")  # while the first still loads Python
    expect(first).to_have_attribute("data-state", "passed")
    assert sum(url.endswith(".wasm") for url in found) == 1
    code.fill("print('so far')\nwhile True: pass")
    expect(press(first, "Run", "running")).to_have_text("so far")
    press(first, "Stop", "stopped")
    press(first, "Reset", "fresh")
    expect(press(first, "Run", "passed")).to_have_text("40 ['a', 'b']")


def test_a_package_comes_from_the_cdn_when_the_code_asks_for_it(browser, site):
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as files:
        files.writestr("six.py", "NUMBER = 6")
        files.writestr("six-1.dist-info/METADATA", "Name: six\nVersion: 1\n")
    lock = json.loads((ROOT / "node_modules/pyodide/pyodide-lock.json").read_text())
    lock["packages"]["six"]["sha256"] = hashlib.sha256(wheel.getvalue()).hexdigest()
    asked = []

    def cdn(route):
        asked.append(route.request.url.rpartition("/")[2].partition("-")[0])
        headers = {"Access-Control-Allow-Origin": "*"}
        route.fulfill(status=200 if asked[-1] == "six" else 404, body=wheel.getvalue(), headers=headers)

    with browser.new_context() as context:
        context.route(lambda url: not url.startswith(site), cdn)
        context.route("**/pyodide-lock.json", lambda route: route.fulfill(json=lock))
        page = context.new_page()
        page.goto(f"{site}lessons/a/")
        (first, *_), code, _ = parts(page)
        code.fill("import logging, six\nlogging.warning(six.NUMBER)")
        for _ in range(2):
            expect(press(first, "Run", "passed")).to_have_text("WARNING:root:6")
        code.fill("import no_such_package")
        press(first, "Run", "failed")
        assert asked == ["six"]
        code.fill("try:\n    import yaml\nexcept ImportError:\n    print('without')")
        for _ in range(2):
            expect(press(first, "Run", "passed")).to_have_text("without")
        assert asked == ["six", "pyyaml"]
        code.fill("import numpy")
        press(first, "Run", "broken")
        expect(first.locator(".gaai-live-message")).to_contain_text("numpy")


@pytest.mark.parametrize("lost", ["pyodide.mjs", "pyodide.asm.wasm", "a.zip"])
def test_a_failed_download_is_told_and_the_plain_box_still_edits(browser, site, lost):
    with browser.new_context() as context:
        context.route(lambda url: url.endswith(lost) or "/editor/" in url, lambda route: route.abort())
        page = context.new_page()
        page.goto(f"{site}lessons/a/")
        (first, *_), code, _ = parts(page)
        code.fill("1 + 1")
        expect(page.get_by_text("start = 20").first).to_be_hidden()
        press(first, "Run", "broken")
        expect(first).to_contain_text("could not be loaded")
        expect(first.locator(".gaai-live-message")).to_contain_text(lost)


def test_the_keyboard_and_a_screen_reader_get_through_on_a_phone(visit):
    page = visit("lessons/a/", width=360, scheme="dark")
    (first, *_), code, _ = parts(page)
    code.focus()
    expect(page.locator(".pce-textarea")).to_be_focused()
    page.keyboard.press("Control+End")
    page.keyboard.type("\nif rows:\npass")
    assert code.input_value().endswith("if rows:\n    pass")
    page.keyboard.press("Tab")
    expect(first.get_by_role("button", name="Run")).to_be_focused()
    page.add_script_tag(path=AXE)
    assert page.evaluate("axe.run('article').then(found => found.violations.map(each => each.id))") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_paper_and_a_browser_without_scripts_show_the_code_and_the_accepted_output(visit):
    plain, printed = visit("lessons/a/", javascript=False), visit("lessons/a/")
    parts(printed)[1].fill("edited")
    printed.emulate_media(media="print")
    for page in (plain, printed):
        text = page.get_by_role("article").inner_text()
        assert all(each in text for each in ("start = 20", "40 ['a', 'b']", "lala", "def doubles(): ..."))
        assert not any(each in text for each in ("Run", "Reset", "edited"))


def test_check_browser_compares_with_what_was_accepted(course):
    with_pyodide(course)
    course.write("lessons/tools.py", "def double(n): return 2 * n\n")
    course.write("lessons/rows.csv", "a\nb\n")
    course.write("views/chant.html", "{{ data }}")
    course.cells(PAGE.replace("b.md", "a.md"))
    course.ok("accept")
    assert "and 3 under Pyodide: all match" in course.ok("check", "--browser").out
    course.cells(
        """
        ~~~python run live
        import sys
        sys.maxsize > 2**32
        ~~~
        ~~~python run live varies
        sys.platform
        ~~~
        ~~~python starter
        x = sys.platform == "emscripten"
        ~~~
        ~~~python check
        assert x
        ~~~
        ~~~python run
        x = True
        ~~~
        ~~~python run live
        import mkdocs
        ~~~
        """
    )
    course.ok("accept")
    said = course.gaai("check", "--browser").err
    assert [
        line.partition(" under Pyodide")[0] for line in said.split("\n") if line.startswith("lessons/")
    ] == [
        "lessons/a.md:1: changed",
        "lessons/a.md:8: the starter passes the check as it is",
        "lessons/a.md:18: the live cell on line 17 fails",
    ]
