import html
import re
import sys

from tests.throwaway import execute

OUTPUT = "```\n{{ x }} <b>\n  indented"


def test_zensical_builds_the_export(course):
    runner = f"""
        @step
        def one():
            print({OUTPUT!r})
            table(["a|b"], [["<i>"]])
            picture('<svg viewBox="0 0 1 1"></svg>', alt="A dot")
            diagram("flowchart LR; a --> b")
            view("card", {{}}, text="the card's text")
            return {{"n": "*36*"}}
    """
    page = '# T\n\nIt is {{ figures.n }}.\n\n??? solution\n    {{ show("one") }}\n'
    course.configure(site={"nav": ["index.md"]})
    course.lesson(runner, page=page)
    assert course.gaai("export", "out").code == 1
    assert not (course.root / "out").exists()
    course.ok("accept")
    course.ok("export", "out")
    assert "runner" not in course.read("out/docs/lessons/a.md").split("Live")[0]
    finished = execute([sys.executable, "-m", "zensical", "build"], course.root / "out")
    assert finished.code == 0, finished.text
    built = re.search("<details.*</details>", course.read("out/site/lessons/a/index.html"), re.DOTALL)[0]
    text = html.unescape(re.sub("<[^>]*>", "", built))
    assert all(part in text for part in (OUTPUT, "a|b", "<i>", "the card's text"))
    assert "<table" in built and 'class="mermaid"' in built and "a-one-3.svg" in built
    assert (course.root / "out/site/lessons/a-one-3.svg").is_file()
    assert "It is *36*." in html.unescape(course.read("out/site/lessons/a/index.html"))
    assert "never overwrites" in course.gaai("export", "out").err
