"""Prompts' numbers, and answers drawn with their marks."""

import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("lesson", "number", "question"),
    [("l8", 31, "DIATONIC CHORDS IN G MAJOR"), ("exam", 23, "Show me some easy beginner chords")],
)
def test_a_number_gives_its_question_and_leads_to_its_row(visit, lesson, number, question):
    page = visit(f"lessons/{lesson}/", width=390)
    link, tip = page.get_by_role("link", name=f"#{number}", exact=True).first, page.get_by_role("tooltip")
    for reach in (link.hover, link.focus):
        reach()
        expect(tip).to_have_text(question)
        assert 0 <= tip.bounding_box()["x"] <= 390 - tip.bounding_box()["width"]
        page.keyboard.press("Escape")
        expect(tip).to_have_count(0)
    link.press("Enter")
    expect(page.locator(f"#prompt-{number}")).to_be_in_viewport()


def test_an_answer_is_drawn_with_its_marks_and_its_exact_text_is_a_click_away(visit, course, publish):
    course.write("views/marked.html", (ROOT / "views/marked.html").read_bytes())
    text = "1. **C major** <img src=x> [a](javascript:hit=1) \ue000"
    course.step(f"""
        from gaai.ga.gate import locate
        from gaai.ga.studies.gate_study.evidence import show_answer
        show_answer("Title", {text!r}, [locate("c major", {text!r})])
    """)
    course.ok("accept")
    address = publish(course)
    page = visit(address + "lessons/a/")
    expect(page.locator(".marked-answer li strong mark")).to_have_text("C major")
    expect(page.locator(".marked-answer mark")).to_have_count(1)
    expect(page.locator(".marked :is(img, a)")).to_have_count(0)
    page.get_by_text("The exact text").click()
    expect(page.locator(".marked-text")).to_have_text(text, use_inner_text=True)
