import pytest

from gaai.engine import load_course
from gaai.errors import GaaiError


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("---\ntitle: T\nruner: a.py\n---\n", "lessons/b.md:3: there is no key runer"),
        ("---\nrunner: gone.py\n---\n", "lessons/b.md:2: there is no runner gone.py"),
        ("---\nrunner: a.py\ntimeout: soon\n---\n", 'lessons/b.md:3: "timeout" must be a number'),
        ("---\nrunner: a.py\nmasks: [{pattern: '('}]\n---\n", 'lessons/b.md:3: "masks": not a regular'),
        ("---\nrunner: a.py\n\tid: x\n---\n", "lessons/b.md:3: this is not YAML"),
        ("---\nrunner: a.py\nid: ../x\n---\n", "lessons/b.md:3: the lesson's id can't"),
        ("---\nrunner: a.py\nid: A\n---\n", "lessons/b.md:1: the id 'A' is also that of lessons/a.md"),
        ("\n---\nrunner: a.py\n---\n", "lessons/b.md:1: the front matter is not closed, or not first"),
        ("# T\ncafé\n", "lessons/b.md:2: this is not UTF-8"),
    ],
)
def test_a_bad_page_is_named_with_its_line_and_leaves_the_others_usable(course, page, expected):
    course.step("pass")
    course.write("lessons/b.md", page.encode("cp1252"))
    loaded = load_course(course.root)
    (problem,) = loaded.problems
    assert (problem.headline[: len(expected)], bool(problem.mend), list(loaded.lessons)) == (
        expected,
        True,
        ["a"],
    )


def test_ids_are_taken_as_typed_and_pages_come_in_natural_order(course):
    course.write("lessons/r.py", "")
    for name, front in (("l10", ""), ("l2", "id: 010\n"), ("part/l1", "")):
        course.write(f"lessons/{name}.md", f"---\nrunner: {'../' * name.count('/')}r.py\n{front}---\n")
    course.write("lessons/prose.md", "# Prose\n")
    course.write("lessons/.#l2.md", b"\xff")
    loaded = load_course(course.root / "lessons")
    assert (list(loaded.lessons), loaded.problems) == (["010", "l10", "l1"], [])


def test_all_mistakes_in_the_settings_come_together(course):
    settings = "  - gaai:\n      timout: 3\n      upstream:\n        repository: r\n        commit: [a]\n"
    course.write("mkdocs.yml", f"site_name: !ENV [NAME, x]\nplugins:\n{settings}")
    with pytest.raises(GaaiError) as raised:
        load_course(course.root)
    assert 'mkdocs.yml:7: "upstream.commit" takes text' in str(raised.value)
    assert "mkdocs.yml:4: there is no setting timout\n  To mend: did you mean timeout?" in str(raised.value)


@pytest.mark.parametrize("commit", ["!ENV PIN", "!ENV [PIN, main]"])
def test_the_pin_may_come_from_a_variable(course, monkeypatch, commit):
    monkeypatch.setenv("PIN", "a" * 40)
    pin = f"      upstream:\n        repository: r\n        commit: {commit}\n"
    course.write("mkdocs.yml", f"site_name: T\nplugins:\n  - gaai:\n{pin}")
    assert load_course(course.root).upstream.commit == "a" * 40


@pytest.mark.parametrize(
    ("prose", "linked"),
    [
        ("![A plot][plot]\n\n[plot]: plot.png", ["lessons/plot.png"]),
        ("![](<my plot.png>) ![](plot(1).png?v=2)", ["lessons/my plot.png", "lessons/plot(1).png"]),
        ('<img class="wide" src="../a%20b.png">', ["a b.png"]),
        ("`![](a.png)` [B](b.md) [C](/c.png) [D](https://example.invalid/d.png) [E](#e)", []),
    ],
)
def test_a_lesson_knows_the_files_that_its_page_links_to(course, prose, linked):
    course.cells(f"~~~python run\npass\n~~~\n\n{prose}\n")
    assert list(load_course(course.root).lessons["a"].linked) == linked
