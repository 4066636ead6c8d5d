"""The block to paste in "Start here"."""

import html
import re
import shlex
import shutil

import pytest

from tests.conftest import ROOT
from tests.throwaway import gaai


@pytest.mark.slow
@pytest.mark.parametrize("address", ["", "https://example.org/some_one/a-course"])
def test_the_block_goes_from_the_repositorys_address_to_the_answer_on_the_page(course, address):
    page = (ROOT / "lessons/start.md").read_text("utf-8")
    section = re.search(r"(?ms)^## From clone.*?(?=^## )", page)[0]
    course.write("lessons/a.md", section.replace("(lab.md)", "(a.md)"))
    shutil.copytree(ROOT / "views", course.root / "views")
    setting = re.search(r"(?m)^repo_url:.*\n", (ROOT / "mkdocs.yml").read_text("utf-8"))[0]
    course.write("mkdocs.yml", setting + course.read("mkdocs.yml"))
    course.ok("accept")
    course.ok("build", **({"REPO_URL": address} if address else {}))

    blocks = re.findall(r"(?s)<pre>.*?</pre>", course.page("a"))
    [block] = [html.unescape(re.sub("<[^>]*>", "", each)) for each in blocks if "make" in each]
    *before, last = block.strip().splitlines()
    assert before == [f"git clone {address} gaai", "cd gaai"] * bool(address) + ["make setup"]
    answer = gaai(ROOT, *shlex.split(last)[1:]).out.partition("\n")[0]
    assert "F# A C E" in answer and answer in course.read("expected/a.txt")
