"""The page that `gaai lab` serves, in Chromium."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from gaai.services import loopback
from tests.browsing import AXE

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="document.title=1"> **<b>bold</b>** `<script>x</script>` [a](javascript:x)'


@contextmanager
def running(model_server=""):
    command = [sys.executable, "-m", "gaai", "lab", "--port", "0", "--ollama", model_server]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            process.stdout.readline()
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def site(browser):
    with running() as url:
        yield url


def ask(page, message):
    page.get_by_label("Your question").fill(message)
    page.keyboard.press("Enter")
    return page.get_by_role("status")


def test_by_keyboard_from_a_refusal_to_an_answer(visit):
    page = visit("/")
    expect(page.get_by_label("Your question")).to_be_focused()
    expect(ask(page, "Bm voicings on ukulele")).to_contain_text("I don't recognise “ukulele”")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("x-2-4-4-3-2")
    expect(page.get_by_label("Your question")).to_have_value("How do I play Bm?")
    expect(page.get_by_label("Your question")).to_be_focused()
    expect(page.locator("#route")).to_have_text("voicing, by lexical-intent, confidence 1")
    expect(page.get_by_role("list", name="Trace")).to_contain_text("agent.id: voicing")
    expect(page.get_by_role("button")).to_have_count(1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_accessible_on_a_phone(visit, scheme):
    page = visit("/", width=320, scheme=scheme)
    expect(ask(page, "C7 " + "w" * 300)).to_contain_text("You could ask")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    white = page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert white == (scheme == "light")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    assert page.evaluate("axe.run().then(found => found.violations.map(each => each.id))") == []


def test_what_a_model_says_stays_text(visit):
    with loopback.serving(lambda *_: {"message": {"content": MARKUP}}) as model, running(model) as url:
        answer = ask(visit(url), "Why?")
        expect(answer).to_have_text(re.sub("[*`]", "", MARKUP))
        assert answer.locator("*").evaluate_all("all => all.map(each => each.tagName)") == ["STRONG", "CODE"]


def test_errors_are_shown(browser):
    with browser.new_context() as context:
        page = context.new_page()
        with running() as url:
            page.goto(url)
            expect(ask(page, "Why is D dorian sad?")).to_contain_text("no language model")
            expect(page.locator("#route")).to_have_text("HTTP 503, Service Unavailable")
            expect(page.get_by_role("button", name="D Dorian")).to_be_visible()
        expect(ask(page, "C7")).to_contain_text("The lab did not reply")
