"""version_1/ is a course as the first release stored it. Never make it again: it must open as it is."""

import shutil
from pathlib import Path

from tests.throwaway import outputs


def test_the_first_formats_open_whole(course):
    shutil.copytree(Path(__file__).with_name("version_1"), course.root, dirs_exist_ok=True)
    course.ok("build")
    page = course.page()
    assert "2 words" in page and "words.txt#L2" in page and ">beta</td>" in page and 'alt="Nothing"' in page
    assert outputs(page)[-1] == "== words"
    course.write("checkout/words.txt", "alpha\nbeta\n")
    course.ok("check", "--require-citations", GAAI_CHECKOUT="checkout")
