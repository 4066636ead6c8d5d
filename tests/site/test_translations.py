"""NAME.fr.md beside NAME.md, and gaai's labels in each language."""

import ast
import re

import pytest
import yaml
from playwright.sync_api import expect

from gaai.engine import load_course
from gaai.engine.source.translations import NOTES
from gaai.render.labels import LOCALES, labels
from gaai.runtime.languages.table import LANGUAGES
from gaai.site.languages import UNTRANSLATED
from tests.conftest import ROOT
from tests.site.serving import serving
from tests.site.test_live_pages import press, with_pyodide
from tests.throwaway import outputs, words

RUNNER = """
    @step
    def one():
        with open(LOG, "a") as log:
            log.write("ran")
        print("same")
        return {"n": 36}
"""
CELL = '```python run hide="code"\n6 * 7\n```\n'


def with_i18n(course, site=None, **options):
    languages = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}]
    i18n = {"i18n": {"languages": languages, **options}}
    course.configure({"plugins": ["search", "macros", "gaai", i18n], **(site or {})})


@pytest.fixture
def translated(course):
    with_i18n(course)
    runner = RUNNER.replace("LOG", repr(str(course.root.parent / "runs.log")))
    course.lesson(runner, f'# Dice\n\n{{{{ show("one") }}}}\n\nIt is {{{{ figures.n }}}}.\n\n{CELL}')
    course.write("lessons/a.fr.md", f'# Dés\n\n{{{{ show("one") }}}}\n\nVoici {{{{ figures.n }}}}.\n\n{CELL}')
    return course


@pytest.mark.slow
def test_a_translation_shows_its_originals_one_run(translated):
    course = translated
    course.write("docs/guide.md", f"# Guide\n\n{CELL}")
    course.write("docs/guide.fr.md", f"# Manuel\n\n{CELL}")
    assert "lessons/a.fr.md: accepted as a translation of lessons/a.md" in course.ok("accept").out
    stored = {path.name for path in course.root.glob("expected/*")}
    assert stored == {"a.txt", "a.json", "guide.txt", "guide.json", "translations.lock"}
    (course.root.parent / "runs.log").unlink()
    finished = course.mkdocs("build", "--strict")
    assert finished.code == 0, finished.text
    english, french = course.page(), course.read("site/fr/lessons/a/index.html")
    assert outputs(english) == outputs(french) == ["same\n", "42\n"] and course.read("../runs.log") == "ran"
    assert "Voici 36." in french and "Source de cette étape" in french and "Source of this step" in english
    assert outputs(course.read("site/fr/guide/index.html")) == ["42\n"]
    assert '<html lang="en"' in course.read("site/404.html")


@pytest.mark.slow
def test_check_names_an_outdated_translation_and_its_page_warns_the_reader(translated):
    course = translated
    course.ok("accept")
    course.write("lessons/a.md", b"\xef\xbb\xbf" + course.read("lessons/a.md").replace("\n", "\r\n").encode())
    course.ok("check")
    course.ok("build")
    course.edit("lessons/a.md", "It is", "It is not")
    checked = course.gaai("check", "a")
    assert checked.code == 1 and "lessons/a.fr.md:1: outdated: lessons/a.md has changed" in checked.err
    course.ok("build")
    assert "L'original a changé" in words(course.read("site/fr/lessons/a/index.html"))
    assert "lessons/a.fr.md: still outdated" in course.ok("accept", "a").out
    course.ok("accept", "lessons/a.fr.md")
    course.ok("check")
    course.ok("build")
    assert "L'original a changé" not in words(course.read("site/fr/lessons/a/index.html"))
    (course.root / "lessons/a.fr.md").unlink()
    course.ok("accept")
    assert not (course.root / NOTES).exists()


@pytest.mark.slow
def test_check_names_a_cell_that_differs_and_a_mistake_in_a_translation(translated):
    course = translated
    course.edit("lessons/a.fr.md", "6 * 7", "6 * 8")
    course.edit("lessons/a.fr.md", '"one"', '"un"')
    assert course.gaai("accept").code == 1 and not (course.root / NOTES).exists()
    told = course.gaai("check").err
    assert "lessons/a.fr.md:7: this cell differs from the one at lessons/a.md:10" in told
    assert "| +6 * 8" in told and "lessons/a.fr.md:3: the runner has no step un" in told


@pytest.mark.parametrize(
    ("name", "front", "accepted", "is_translation"),
    [
        ("a.fr", "", "", True),
        ("a.pt-BR", "runner: a.py", "", True),
        ("a.fr", "id: a\nrunner: a.py", "", True),
        ("a.v2", "runner: a.py", "", False),
        ("a.js", "runner: a.py", "", False),
        ("b.fr", "runner: a.py", "", False),
        ("a.fr", "runner: other.py", "", False),
        ("a.fr", "id: mine\nrunner: a.py", "", False),
        ("a.fr", "runner: a.py", "a.fr", False),
    ],
)
def test_which_pages_are_translations(course, name, front, accepted, is_translation):
    course.step("pass")
    course.write("lessons/other.py", "")
    course.write(f"lessons/{name}.md", f"---\n{front}\n---\nText")
    if accepted:
        course.write(f"expected/{accepted}.txt", "== one\n")
    loaded = load_course(course.root)
    assert loaded.problems == []
    assert (len(loaded.translations), len(loaded.lessons)) == ((1, 1) if is_translation else (0, 2))


def test_a_page_that_was_never_accepted_as_a_translation_fails_no_check(course):
    course.write("docs/index.fr.md", "# Accueil")
    assert "docs/index.fr.md is a new translation" in course.ok("check").out


def test_without_a_fallback_links_and_nav_lead_to_the_originals(translated):
    course = translated
    with_i18n(course, {"nav": ["index.md", "lessons/a.md"]}, fallback_to_default=False)
    course.write("lessons/b.md", "# Only in English")
    course.edit("lessons/a.fr.md", "Voici", "[suite](b.md#only-in-english)")
    course.built()
    built = [path.relative_to(course.root).as_posix() for path in course.root.glob("site/fr/**/*.html")]
    assert built == ["site/fr/lessons/a/index.html"]
    french = course.read(built[0])
    assert '<a href="../../../lessons/b/#only-in-english">suite' in french and "Only in English" in french
    assert 'href="#untranslated-fr" hreflang="fr"' in course.read("site/lessons/b/index.html")


@pytest.mark.slow
def test_a_language_needs_no_home_page_of_its_own(translated):
    with_i18n(translated, fallback_to_default=False)
    translated.built()
    logo = re.search('<a href="([^"]*)"[^>]*md-logo', translated.read("site/fr/lessons/a/index.html"))
    assert logo[1] == "../../.."


@pytest.mark.slow
def test_a_preview_follows_a_translation_its_original_and_their_run(translated):
    course, french = translated, "fr/lessons/a/"
    with_i18n(course, fallback_to_default=False)
    course.ok("accept")
    with serving(course) as server:
        course.edit("lessons/a.fr.md", "Voici", "Voilà")
        assert "Source de cette étape" in server.shows("Voilà 36.", french)
        course.edit("lessons/a.md", "It is", "It was")
        assert "Source of this step" in server.shows("It was 36.")
        server.shows("Traduction à revoir", french)
        course.edit("lessons/a.py", ": 36", ": 37")
        server.shows("Voilà 37.", french)
        course.edit("lessons/a.md", "6 * 7", "7 * 7")
        server.shows("this cell differs", french)
        assert server.log.read_text("utf-8").count("Building 'en'") == 1


@pytest.mark.slow
def test_live_cells_and_exercises_work_on_a_translated_page(course, visit, publish):
    page = """
        ~~~python run live fields="size"
        size = 9
        import gaai
        gaai.table(["n"], [[n] for n in range(size)])
        ~~~

        !!! exercise
            ~~~python starter
            six = 5
            ~~~
            ~~~python check
            assert six == 6
            ~~~
            ??? solution
                ~~~python run
                six = 6
                ~~~
    """
    with_pyodide(course)
    with_i18n(course, fallback_to_default=False)
    course.edit("mkdocs.yml", "- gaai\n", "- gaai: {labels: {fr: {size: taille}}}\n")
    course.cells(page)
    course.cells(page, name="a.fr")
    course.ok("accept")
    address = publish(course)
    french = visit(f"{address}fr/lessons/a/")
    cell, exercise = (french.locator("gaai-live:defined").nth(number) for number in range(2))
    cell.get_by_label("taille").fill("12")
    press(cell, "Exécuter", "passed").get_by_label("Filtrer les lignes").fill("#11")
    expect(cell.locator(".gaai-live-output .gaai-filter")).to_contain_text("1 sur 12")
    press(exercise, "Vérifier", "unmet")
    french.get_by_label("Votre réponse").fill("six = 6")
    exercise.get_by_role("button", name="Vérifier").click()
    expect(exercise.get_by_role("status")).to_have_text("Résolu.")


@pytest.mark.slow
def test_a_notebook_has_a_page_in_each_language(course):
    cell = '{"cell_type": "markdown", "metadata": {}, "source": "# Notes"}'
    course.write(
        "books/n.ipynb", f'{{"nbformat": 4, "nbformat_minor": 4, "metadata": {{}}, "cells": [{cell}]}}'
    )
    with_i18n(course)
    course.edit("mkdocs.yml", "- gaai\n", "- gaai: {notebooks: [books]}\n")
    course.ok("accept")
    course.ok("build")
    for folder, language in (("site", "en"), ("site/fr", "fr")):
        page = course.read(f"{folder}/books/n/index.html")
        assert f'<html lang="{language}"' in page and "Notes</h1>" in page


def test_labels_follow_the_theme_and_the_course_overrides_them(course):
    own = {"es": {"Source of this step": "<Ver>", "Mine": "Mío"}}
    course.configure({"theme": {"name": "material", "font": False, "language": "es"}}, labels=own)
    course.write("views/card.html", '{{ gettext("Mine") }}')
    page = '!!! exercise\n    Text\n\n    ??? solution\n        {{ show("one") }}\n'
    course.step("view('card', 1, text='card')", page=page)
    page = course.built()
    assert all(each in page for each in ("Calculado", "&lt;Ver&gt;", "Mío", ">Ejercicio<", ">Solución<"))


def test_a_region_takes_its_languages_labels(course):
    course.configure(labels={"fr_CA": {"Table": "Grille"}, "de": {"Table": "Tabelle"}})
    loaded = load_course(course.root)
    assert [labels("fr-CA", loaded)[each] for each in ("Table", "Output")] == ["Grille", "Sortie"]
    assert labels("de", loaded) == {"Table": "Tabelle"}


def test_a_label_with_a_wrong_blank_is_refused_at_its_line(course):
    course.configure(labels={"fr": {"made on {date}": "fait le {jour}"}})
    assert re.search(r"mkdocs.yml:\d+: .*\{jour\} is not a blank", course.gaai("check").err)


def test_the_words_of_materials_templates_follow_the_language(course):
    course.configure({"theme": {"name": "material", "font": False, "language": "fr"}})
    course.write("docs/index.md", "# Home\n\nMade with love.\n")
    course.ok("build")
    home = course.read("site/index.html")
    assert "Créé avec" in home and "Made with love." in home
    assert "<h1>404 - Page introuvable</h1>" in course.read("site/404.html")


# What Markdown's extensions, the menu and the starter say. test_new_course_pages.py looks for them on a page.
OTHERS_WORDS = {
    *"Note Abstract Info Tip Success Question Warning Failure Danger Bug Quote Home Lessons".split(),
    *("Permanent link", "Jump back to footnote {number} in the text", "Switch to dark", "Switch to light"),
    *("Made with", "404 - Not found", UNTRANSLATED),
}

NUMBERED_KINDS = {
    *"Figure Listing Theorem Lemma Corollary Proposition Conjecture Definition Axiom Assumption".split(),
    *"Algorithm Example Remark Proof".split(),
}

EDITORS_WORDS = {
    words.format(language.program)
    for language in LANGUAGES
    if language.in_browser
    for words in ("Loading {}…", "{} code", "Your answer, in {}")
}


def words_in_use():
    files = [
        path
        for part in ("site", "render", "pages", "engine/source/readers")
        for path in (ROOT / "gaai" / part).rglob("*")
    ]
    texts = (path.read_text("utf-8") for path in files if path.suffix in (".py", ".html"))
    call = re.compile(r"""gettext\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*\)""")
    spelt = {ast.literal_eval(literal) for text in texts for literal in call.findall(text)}
    return spelt | OTHERS_WORDS | NUMBERED_KINDS | EDITORS_WORDS | sql_feedback()


def sql_feedback():
    """The titles and sentences that a page translates for the check of an exercise in SQL."""
    folder = ROOT / "gaai/runtime/languages/sql"
    texts = "".join((folder / name).read_text("utf-8") for name in ("comparing.py", "rows.py"))
    limit = re.search('"(This result has over.*?)"', (folder / "interpreter.py").read_text("utf-8"))[1]
    return {*re.findall(r'(?<![\w"])"([A-Z][a-z]+ [^"\n]+)"(?!")', texts), limit}


@pytest.mark.parametrize("language", ["fr", "es"])
def test_a_shipped_language_has_every_label_and_no_other(language):
    text = (LOCALES / f"{language}.yml").read_text("utf-8")
    shipped = yaml.safe_load(text)
    assert shipped.keys() == words_in_use() and "Model-translated" in text
    for english, translation in shipped.items():
        assert sorted(re.findall(r"\{.*?\}", english)) == sorted(re.findall(r"\{.*?\}", translation))


@pytest.mark.parametrize(
    "template", sorted(ROOT.glob("gaai/render/templates/*.html")), ids=lambda path: path.name
)
def test_no_template_has_words_outside_gettext(template):
    jinja = r"(?s)\{% set \w+ %\}.*?endset %\}|\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}"
    text = re.sub(jinja, "", template.read_text("utf-8"))
    text = re.sub(r"(?s)<(style|script)\b.*?</\1>", "", text)
    spoken = re.findall(r'\b(?:aria-label|title|alt|placeholder)="([^"]*)"', text)
    assert not re.findall("[A-Za-z]{2,}", " ".join([words(text), *spoken]))
