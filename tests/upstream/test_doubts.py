"""A citation whose code has changed stays in doubt until a person edits its text or names it."""

import json
from contextlib import suppress

import pytest

from gaai.engine import doubts, load_course, pinning
from gaai.engine.publication import Publication
from gaai.errors import CannotRun, GaaiError
from gaai.site.commands import expand_pages
from gaai.upstream.remote import Remote
from tests.throwaway import execute

PAGE = """
    # Shapes

    The limit, {{ cite("shapes.py", "LIMIT") }},
    is three.

    - {{ cite("shapes.py", "OLD") }} is one.
    - Another item.

    The area needs pi:

    {{ excerpt("shapes.py", symbol="area") }}
"""


def shapes(upstream, limit="LIMIT = 3", old=1, area="math.pi * r * r"):
    return upstream.commit({"src/shapes.py": f"def area(r):\n    return {area}\n\n{limit}\nOLD = {old}\n"})


def pin(course, revision=None):
    return pinning.pin(load_course(course.root, any_revision=True), revision, expand_pages, dry_run=False)


def in_doubt(course):
    """The places for which the site would not be built."""
    publication = Publication.of(load_course(course.root), None)
    with suppress(GaaiError):
        expand_pages(publication)
    assert all("in doubt" in each.message for each in publication.problems), publication.problems
    return [f"{each.file}:{each.line}" for each in publication.problems]


@pytest.fixture
def cited(course, upstream):
    course.configure(upstream={"repository": upstream.url, "commit": upstream.pin})
    course.write("lessons/a.md", PAGE)
    assert pin(course).problems == []
    return course


@pytest.mark.slow
def test_no_command_clears_a_doubt_but_naming_it(cited, upstream):
    (problem,) = pin(cited, shapes(upstream, "LIMIT = 0")).problems
    assert "`gaai accept lessons/a.md:3`" in str(problem)
    assert len(pin(cited).problems) == 1
    pin(cited, shapes(upstream, "LIMIT = 0", old=2))
    cited.ok("accept")
    built = cited.gaai("build")
    assert built.code == 1 and "lessons/a.md:3: in doubt" in built.err and not (cited.root / "site").exists()
    assert "accepted what it says of 'LIMIT' in shapes.py" in cited.ok("accept", "lessons/a.md:3").out
    assert in_doubt(cited) == ["lessons/a.md:6"]
    assert doubts.accept(cited.root, "lessons/a.md", 3) == []
    assert [each.text for each in doubts.accept(cited.root, "lessons/a.md", None)] == ["OLD"]
    assert pin(cited).problems == [] and json.loads(cited.read("gaai.lock"))["version"] == 1


def test_only_an_edit_of_the_text_that_cites_clears_it(cited, upstream):
    pin(cited, shapes(upstream, "LIMIT = 0", old=2, area="0"))
    cited.edit("lessons/a.md", "# Shapes", "# Forms")
    cited.edit("lessons/a.md", "Another", "A second")
    cited.edit("lessons/a.md", ",\nis three", ", is\nthree")
    cited.write("lessons/b.md", (cited.read("lessons/a.md") + "\nMore.\n").replace("\n", "\r\n").encode())
    (cited.root / "lessons/a.md").unlink()
    pin(cited)
    assert in_doubt(cited) == ["lessons/b.md:3", "lessons/b.md:6", "lessons/b.md:11"]
    cited.edit("lessons/b.md", "three", "zero")
    cited.edit("lessons/b.md", "needs pi", "is nil")
    assert in_doubt(cited) == ["lessons/b.md:6"]
    pin(cited, shapes(upstream, "LIMIT = 9", old=2, area="0"))
    assert in_doubt(cited) == ["lessons/b.md:3", "lessons/b.md:6"]


def test_each_page_answers_for_its_own_text(cited, upstream):
    cited.write("lessons/a.fr.md", 'Voici {{ cite("shapes.py", "LIMIT") }}.')
    cited.write(
        "docs/index.md", '# H\n\n<!-- [[[cog print(cite("shapes.py", "LIMIT")) ]]] -->\n<!-- [[[end]]] -->'
    )
    pin(cited, shapes(upstream, "LIMIT = 0"))
    cited.edit("lessons/a.md", "three", "zero")
    assert sorted(in_doubt(cited)) == ["docs/index.md:3", "lessons/a.fr.md:1"]


@pytest.mark.slow
def test_code_that_is_back_as_the_text_knew_it_is_in_no_doubt(cited, upstream):
    pin(cited, shapes(upstream, "LIMIT = 0"))
    assert pin(cited, upstream.pin).problems == []


def test_a_citation_that_vanished_is_in_doubt_when_it_comes_back_changed(cited, upstream):
    assert [each.text for each in pin(cited, shapes(upstream, "")).vanished] == ["LIMIT"]
    pin(cited, shapes(upstream, "LIMIT = 0"))
    assert in_doubt(cited) == ["lessons/a.md:3"]


def test_a_page_that_was_broken_while_the_pin_moved_escapes_nothing(cited, upstream):
    cited.edit("lessons/a.md", "# Shapes", "# {% if %}")
    pin(cited, shapes(upstream, "LIMIT = 0"))
    cited.edit("lessons/a.md", "{% if %}", "Shapes")
    pin(cited)
    assert in_doubt(cited) == ["lessons/a.md:3"]


@pytest.mark.slow
@pytest.mark.parametrize("lock", ["kept", "deleted", "never noted it"])
def test_a_pin_that_is_moved_by_hand_raises_the_same_doubt(cited, upstream, lock):
    if lock == "deleted":
        (cited.root / "gaai.lock").unlink()
    elif lock == "never noted it":
        cited.write("lessons/a.md", "# Shapes")
        pin(cited)
        cited.write("lessons/a.md", PAGE)
    cited.edit("mkdocs.yml", upstream.pin, shapes(upstream, "LIMIT = 0"))
    assert list(pin(cited).diffs.values()) == [["-LIMIT = 3", "+LIMIT = 0"]]
    assert in_doubt(cited) == ["lessons/a.md:3"]


def test_a_lock_that_is_deleted_and_made_again_keeps_its_committed_doubts(cited, upstream):
    pin(cited, shapes(upstream, "LIMIT = 0"))
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for line in (["init"], ["add", "gaai.lock"], ["commit", "--no-gpg-sign", "-m", "Move the pin"]):
        assert execute(["git", *identity, *line], cited.root).code == 0
    (cited.root / "gaai.lock").unlink()
    pin(cited)
    assert in_doubt(cited) == ["lessons/a.md:3"]


def test_a_citation_whose_file_is_out_of_reach_has_not_vanished(cited, upstream, monkeypatch):
    def refuse(*_):
        raise CannotRun("git fetch failed")

    monkeypatch.setattr(Remote, "blobs", refuse)
    moved = pinning.pin(load_course(cited.root), shapes(upstream, old=2), expand_pages, dry_run=True)
    assert "could not be fetched" in moved.problems[0].message
    assert moved.vanished == []


def test_the_diff_of_a_file_in_lfs_is_that_of_its_pointer(cited, upstream):
    pointer = "version https://git-lfs.github.com/spec/v1\nsize {}\n"
    cited.write("lessons/a.md", '{{ cite("big.csv") }}')
    pin(cited, upstream.commit({"big.csv": pointer.format(8)}))
    (lines,) = pin(cited, upstream.commit({"big.csv": pointer.format(9)})).diffs.values()
    assert lines[1:3] == ["-size 8", "+size 9"]
