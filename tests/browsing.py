"""A site, served under a sub-path as GitHub Pages serves it, in real Chromium."""

import functools
import os
import re
import shutil
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import CHECKOUT, ROOT
from tests.throwaway import execute, gaai

AXE = ROOT / "node_modules/axe-core/axe.min.js"
NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM = os.environ.get("GAAI_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
expect.set_options(timeout=30_000)


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # a page asks for more files at once than the default of 5

    def handle_error(self, *_):
        """A browser drops connections when a page closes."""


@contextmanager
def served(folder):
    """Serve a folder, and yield its address."""
    with Server(("127.0.0.1", 0), functools.partial(Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def published(course, folder, builder="gaai"):
    """Build a course, by itself or through a finished export, serve it, and yield its address."""
    with served(folder) as top:
        address, site, project = f"{top}sub/path/", folder / "sub/path", folder / "project"
        line = ["build", "--site-dir", site] if builder == "gaai" else ["export", "--finished", project]
        finished = gaai(course, *line, SITE_URL=address, GAAI_CHECKOUT=str(CHECKOUT))
        assert finished.code == 0, finished.text
        if builder == "zensical":
            zensical(project)
            shutil.copytree(project / "site", site, dirs_exist_ok=True)
        yield address


def zensical(project):
    finished = execute([sys.executable, "-m", "zensical", "build", "--strict"], project)
    assert finished.code == 0, finished.text


@pytest.fixture(scope="session")
def browser():
    if not (CHROMIUM and AXE.is_file()):
        reason = "needs Chromium (on PATH, or named by GAAI_CHROMIUM) and the npm packages (make scripts)"
        (pytest.fail if os.environ.get("GAAI_REQUIRE_BROWSER") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def site():
    """The address that `visit` takes a path from."""
    return ""


@pytest.fixture
def servers():
    """A test's servers. `visit` needs this, so its pages close first: they load files even after `load`."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def publish(servers, tmp_path):
    """Build a course into tmp_path/www, and serve it."""
    return lambda course: servers.enter_context(published(course.root, tmp_path / "www"))


@pytest.fixture
def visit(browser, site, servers):
    """Open a page. Any console error, failed request or request to another host fails the test."""
    contexts, faults = [], []

    def note(message):
        if message.type == "error":
            faults.append(f"{message.text} ({message.location['url']})")

    def open_page(path, *, width=1280, scheme="light", javascript=True):
        context = browser.new_context(
            viewport={"width": width, "height": 900}, color_scheme=scheme, java_script_enabled=javascript
        )
        contexts.append(context)
        page = context.new_page()
        page.requested = []
        context.route(
            lambda url: not url.startswith("http://127.0.0.1:"),
            lambda route: (faults.append(f"outside request: {route.request.url}"), route.abort()),
        )
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("console", note)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda reply: faults.append(reply.url) if reply.status >= 400 else None)
        page.goto(path if path.startswith("http") else site + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def findings(page):
    """All that axe-core finds, with every fold open."""
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    page.add_script_tag(path=AXE)
    found = page.evaluate(
        "axe.run({resultTypes: ['violations'], iframes: false}).then(all => all.violations)"
    )
    return [
        (each["id"], node["html"], node["failureSummary"]) for each in found for node in each["nodes"][:3]
    ]


def search(page, query):
    """The address of each page's best result, in order. Zensical's theme gives those of all results."""
    if page.locator(".md-search__button").count():
        page.locator(".md-search__button").click()
        page.locator("input[role=combobox]").press_sequentially(query, delay=50)
        links = page.locator("body > div[style] ol a[href]")
        expect(links.first.locator("mark").first).to_have_text(re.compile(query.split()[0], re.IGNORECASE))
        return links.evaluate_all("all => all.map(link => link.href)")
    page.locator(".md-search__input").click()
    page.locator(".md-search__input").fill(query)
    page.keyboard.press("End")  # Material reads the field when a key comes up
    expect(page.locator(".md-search-result__item").first).to_be_visible()
    best = "all => all.map(item => [...item.querySelectorAll(':scope > a')].at(-1).href)"
    return page.locator(".md-search-result__item").evaluate_all(best)
