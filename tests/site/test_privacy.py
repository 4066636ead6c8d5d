"""Which files a site and an export have, and what stops them."""

import errno
from pathlib import Path

import pytest

from gaai.engine import load_course
from gaai.engine.publication import Publication
from gaai.errors import GaaiError, flatten
from gaai.site.export import export
from tests.site.serving import serving
from tests.throwaway import eventually, execute, published

KEY = "Zq8vN3xT7mB2kL9pW4rD"
TOKEN = "ghp_" + "a1B2c3" * 6
LANGUAGES = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "French"}]


def built(course):
    """The site's files, and the notices."""
    publication, site = published(course.root)
    names = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    return names, "\n".join(publication.notices())


def refusals(course):
    with pytest.raises(GaaiError) as raised:
        built(course)
    assert TOKEN not in repr([vars(each) for each in flatten(raised.value)])
    return [each.headline for each in flatten(raised.value) if not each.message.startswith("MkDocs")]


def exported(course, target):
    export(Publication.of(load_course(course.root), None), target)


def test_media_are_published_however_they_are_named_and_only_then(course, tmp_path):
    named = ["link.pdf", "home.png", "wide.png", "style.png", "sheet.png", "logo.png", "nav.pdf", "a b.png"]
    for name in [*named, "answers.pdf", "comment.png", "../marks.csv"]:
        course.write(f"lessons/{name}", "x")
    course.configure(
        {
            "theme": {"name": "material", "font": False, "logo": "lessons/logo.png"},
            "nav": ["index.md", {"Slides": "lessons/nav.pdf"}],
        }
    )
    course.write("docs/index.md", "# Home\n![](lessons/home.png)\n")
    course.write("docs/css/own.css", "a { background: url(../lessons/sheet.png) }")
    course.cells("""
        [Read](link.pdf), but not answers.pdf or `<a href="answers.pdf">`. ![](a%20b.png)

        <img srcset="../wide.png 2x" alt="answers.pdf" style="background: url('../style.png')">

        <!-- <img src="comment.png"> [The marks](../marks.csv) -->
    """)
    names, notices = built(course)
    assert {name.removeprefix("lessons/") for name in names if name.startswith("lessons/")} == {
        *named,
        "a/index.html",
    }
    assert "lessons/answers.pdf (nothing links to it)" in notices
    exported(course, tmp_path / "plain")
    assert {path.name for path in (tmp_path / "plain/docs/lessons").glob("*.p*")} == set(named)
    assert "marks.csv" not in names and not (tmp_path / "plain/docs/marks.csv").exists()


def test_what_is_generated_and_ignored_is_published_if_it_is_named(course, tmp_path):
    course.write(".gitignore", "/docs/made/\n/docs/api/\n*.built.*\n")
    course.write("docs/index.md", "# Home\n[Linked](made/linked.md) [API](api/index.html)\n")
    course.write("docs/made/linked.md", "# Linked\n[Further](further.md) ![](plot.png)\n")
    course.write("theme/main.html", '{% extends "base.html" %}{# #}{% set a = "js/t.built.js" | url %}')
    for name in ("further.md", "listed.md", "plot.png", "answers.md", "marks.csv"):
        course.write(f"docs/made/{name}", "# Title\n")
    for name in ("docs/api/index.html", "docs/api/loaded/late.js", "docs/a.built.css", "theme/js/t.built.js"):
        course.write(name, "x")
    for name in ("theme/notes.built.txt", "views/try.built.js", "lessons/exam.built.md"):
        course.write(name, "# Title\n")
    theme = {"name": "material", "font": False, "custom_dir": "theme"}
    course.configure({"theme": theme, "nav": ["index.md", "made/listed.md"], "extra_css": ["a.built.css"]})
    names, _ = built(course)
    assert {name for name in names if name.startswith(("made/", "api/")) or "built" in name} == {
        *(f"made/{name}/index.html" for name in ("linked", "further", "listed")),
        *("made/plot.png", "api/index.html", "api/loaded/late.js", "a.built.css", "js/t.built.js"),
    }
    assert "exam" not in course.read("site/index.html")
    exported(course, tmp_path / "plain")
    assert {path.name for path in (tmp_path / "plain").rglob("*.built.*")} == {"a.built.css", "t.built.js"}
    assert "exam" not in (tmp_path / "plain/mkdocs.yml").read_text()


def test_a_docs_folder_that_is_generated_as_a_whole_is_published(course):
    course.write(".gitignore", "/docs/\n")
    course.write("docs/other.md", "# Other\n")
    assert "other/index.html" in built(course)[0]


@pytest.mark.parametrize("name", ["marks.csv", "lessons/key.pdf"])
def test_a_link_to_an_ignored_file_is_refused_at_its_line(course, name):
    course.write(name, "x")
    course.cells(f"# A\n\n[It](../{name})\n")
    assert name in built(course)[0]  # and so the page is in the cache
    course.write(".gitignore", "marks.csv\nkey.pdf\n")
    assert refusals(course) == [
        f"lessons/a.md:3: {name} is linked to, and can't be published: git ignores it"
    ]


@pytest.mark.parametrize("quoting", ['--8<-- "{}"', '{{% include "{}" %}}'])
@pytest.mark.parametrize("name", ["marks.txt", "../marks.txt"])
def test_an_ignored_file_is_not_quoted(course, quoting, name):
    folder = str((course.root / name).resolve().parent)
    plugins = [{"macros": {"include_dir": folder}}, "gaai"]
    course.configure(
        {"plugins": plugins, "markdown_extensions": [{"pymdownx.snippets": {"base_path": folder}}]}
    )
    assert execute(["git", "init", ".."], course.root).code == 0
    marks = course.write(name, "Ada has 31.")
    course.cells(f"# A\n\n{quoting.format('marks.txt')}\n")
    built(course)
    assert "Ada has 31." in course.page()
    course.write("../.gitignore", "marks.txt\n")
    marks.touch()
    assert refusals(course) == [f"lessons/a.md:3: {name} can't be shown: git ignores it"]


def test_a_symbolic_link_out_of_the_course_is_not_followed(course, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/marks.csv").write_text("x")
    (course.root / "docs/shared").symlink_to(tmp_path / "elsewhere")
    (course.root / "docs/about.md").symlink_to(course.write("README.md", "# About\n"))
    assert built(course)[0] & {"shared/marks.csv", "about/index.html"} == {"about/index.html"}
    course.write("docs/index.md", "[Marks](shared/marks.csv)\n")
    assert refusals(course)[0].endswith("it is a link that leads out of the course")


@pytest.mark.parametrize(
    ("page", "name", "text", "place"),
    [
        (f'# A\n\n~~~python\napi_key = "{KEY}"\n~~~\n', "other", "", "lessons/a.md:4"),
        (f"---\ndescription: {TOKEN}\n---\n# A\n", "other", "", "lessons/a.md:2"),
        ("[It](../shop.yml)", "shop.yml", "a: 1\npassword: CorrectHorseBattery\n", "shop.yml:2"),
        ('--8<-- "part.txt"', "part.txt", f"\n\n{TOKEN}\n", "part.txt:3"),
        ("# A", "docs/settings.js", f"// x\nconst a = '{TOKEN}'", "docs/settings.js:2"),
        ("# A", "docs/wide.txt", TOKEN.encode("utf-16"), "docs/wide.txt:1"),
    ],
)
def test_a_secret_is_refused_where_it_was_written_unless_it_is_an_example(course, page, name, text, place):
    site = {"markdown_extensions": ["pymdownx.snippets"]}
    course.configure(site)
    course.cells(page)
    course.write(name, text if isinstance(text, bytes) else text.encode())
    assert [each.partition(": this holds a secret")[0] for each in refusals(course)] == [place]
    assert not (course.root / "site").exists()
    course.configure(site, not_secret=[place.partition(":")[0]])
    assert "index.html" in built(course)[0]


def test_a_lesson_on_tokens_may_show_those_that_it_computes(course):
    course.configure(not_secret=["lessons/a.md"])
    course.cells('~~~python run\nprint("ghp_" + "a1B2c3" * 6)\n~~~\n')
    course.accept()
    built(course)
    assert TOKEN in course.page() and TOKEN in course.read("expected/a.txt")


def test_a_cached_page_is_refused_once_its_text_is_known_to_be_a_secret(course, monkeypatch):
    course.cells(f"# A\n\n{KEY}\n")
    built(course)
    monkeypatch.setenv("SHOP_TOKEN", KEY)
    assert refusals(course) == [
        "lessons/a.md:3: this holds a secret, and can't be published: the value of SHOP_TOKEN"
    ]


def test_a_runners_source_is_screened_and_an_ignored_one_is_not_shown(course):
    course.step(f'key = "{TOKEN}"\nprint(1)')
    course.accept()
    assert refusals(course)[0].startswith("lessons/a.py:4: this holds a secret")
    course.write(".gitignore", "a.py\n")
    assert not any(name.startswith("assets/sources") for name in built(course)[0])


def test_mkdocs_itself_writes_no_secret_that_the_theme_would_show(course, monkeypatch):
    monkeypatch.setenv("REPO", f"https://ci:{KEY}@example.invalid/r")
    course.write("mkdocs.yml", course.read("mkdocs.yml") + "repo_url: !ENV REPO\n")
    finished = course.mkdocs("build")
    assert finished.code and "the value of REPO" in finished.err
    assert not any(KEY.encode() in data for data in course.files().values())


def test_the_courses_folder_leaves_no_trace_unless_the_author_typed_it(course):
    course.cells("In {{ config.docs_dir }}.")
    built(course)
    assert "In ./docs." in course.page().replace("\\", "/")
    course.cells('<a href="file://{{ config.docs_dir | safe }}">Here</a>')
    assert "a folder of this machine" in refusals(course)[0]


@pytest.mark.parametrize("address", ["../pic.png", "pic.png"])
def test_a_picture_in_html_is_found_from_a_translation(course, address):
    course.configure({"plugins": ["gaai", {"i18n": {"languages": LANGUAGES}}]})
    course.write("lessons/pic.png", "x")
    course.write("lessons/french.png", "x")
    course.cells(f'<img src="{address}">')
    course.cells(f'<img src="{address}"> ![](french.png)', name="a.fr")
    names, notices = built(course)
    assert 'src="../../../lessons/pic.png"' in course.read("site/fr/lessons/a/index.html")
    assert {"lessons/pic.png", "lessons/french.png"} <= names and "Not published" not in notices


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize("target", ["empty", "new/deeper"])
def test_a_failed_export_leaves_nothing(course, tmp_path, monkeypatch, failure, target):
    (tmp_path / "empty").mkdir()
    write = Path.write_bytes

    def fail_at_the_last(path, data):
        if path.name == "mkdocs.yml":
            raise failure
        return write(path, data)

    with monkeypatch.context() as patched, pytest.raises(type(failure)):
        patched.setattr(Path, "write_bytes", fail_at_the_last)
        exported(course, tmp_path / target)
    assert set(tmp_path.iterdir()) == {course.root, tmp_path / "empty"}
    assert list((tmp_path / "empty").iterdir()) == []
    exported(course, tmp_path / target)
    assert {path.name for path in (tmp_path / target).iterdir()} == {"docs", "mkdocs.yml"}


@pytest.mark.slow
def test_a_preview_serves_what_is_named_and_no_secret(course):
    course.write("lessons/pic.png", "picture")
    course.write("shop.yml", "a: 1\n")
    course.cells("# A\n\n[Shop](../shop.yml)\n")
    with serving(course) as server:
        assert (server.file("lessons/pic.png"), server.file("shop.yml")) == (None, b"a: 1\n")
        course.cells(f"# A\n\n[Shop](../shop.yml) ![](pic.png) {TOKEN}\n")
        assert TOKEN not in server.shows("this holds a secret")
        assert server.file("lessons/pic.png") == b"picture"
        course.cells("# A\n\n[Shop](../shop.yml)\n")
        eventually(lambda: server.file("lessons/pic.png") is None, "the picture to go")
        course.write("shop.yml", f"a: {TOKEN}\n")
        server.shows("shop.yml:1: this holds a secret")
        assert server.file("shop.yml") is None
        course.write("shop.yml", "a: 2\n")
        eventually(lambda: server.file("shop.yml") == b"a: 2\n", "the mended file")
