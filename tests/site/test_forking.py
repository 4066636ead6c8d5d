"""Pages that other processes put into the theme come out as they do in one."""

import os
import sys

import psutil
import pytest

from gaai.site.building import forking, theming
from gaai.site.building.forking import WorkAhead
from tests.throwaway import published

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares the work"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]
LANGUAGES = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}]


@pytest.fixture(autouse=True)
def three_processors(monkeypatch):
    monkeypatch.setattr(forking, "processors", lambda: 3)


@pytest.mark.parametrize("order", ["abcdef", "fedcba"])
def test_the_first_share_and_the_rest_of_a_failed_process_are_left_to_the_caller(order):
    ahead = WorkAhead(dict.fromkeys("abcde", os.getpid) | {"f": lambda: 1 / 0}, least=2)
    done = {name: process for name in order if (process := ahead.result(name))}
    assert done.keys() == set("bce") and done["b"] == done["e"] != done["c"] != os.getpid()
    assert not any(map(psutil.pid_exists, done.values()))


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_process_ends_when_its_build_has_stopped():
    ahead = WorkAhead({name: lambda: (os.getpid(), bytes(2**20)) for name in "abcdef"}, least=2)
    processes = [psutil.Process(ahead.result(name)[0]) for name in "bc"]
    del ahead
    assert psutil.wait_procs(processes, timeout=30)[1] == []


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_caller_does_it_all_where_no_process_can_start(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    ahead = WorkAhead(dict.fromkeys("abcd", os.getpid), least=2)
    assert list(map(ahead.result, "abcd")) == [None] * 4


def test_a_few_tasks_start_no_process():
    ahead = WorkAhead(dict.fromkeys("abc", os.getpid), least=2)
    assert list(map(ahead.result, "abc")) == [None] * 3


@pytest.mark.slow
def test_the_site_and_its_cached_pages_are_those_of_one_process(course, monkeypatch):
    course.configure({"plugins": ["search", {"i18n": {"languages": LANGUAGES}}, "macros", "gaai"]})
    for number in range(6):
        course.write(
            f"docs/p{number}.md", f"# Page {number}\n\n## Part {{#part{number}}}\n\n[](p0.md#page-0)\n"
        )
    course.write("docs/p4.fr.md", "# Quatre\n")
    course.cells("# Sums\n\n~~~python run\nprint(6 * 7)\n~~~\n")
    course.accept()

    def built(reuse):
        site = published(course.root, reuse=reuse)[1]
        return {path: path.read_bytes() for path in site.rglob("*") if path.suffix in (".html", ".json")}

    alone, shared = built(reuse=False), []
    result = WorkAhead.result
    monkeypatch.setattr(WorkAhead, "result", lambda *given: shared.append(result(*given)) or shared[-1])
    monkeypatch.setattr(theming, "_PAGES_WORTH_A_PROCESS", 2)
    assert built(reuse=True) == alone
    assert any(shared)
    shared.clear()
    assert built(reuse=True) == alone
    assert not any(shared)
