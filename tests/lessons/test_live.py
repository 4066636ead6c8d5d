"""The course's forms and exercises, used as a reader uses them: offline, and under a sub-path."""

import json

import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT

pytestmark = pytest.mark.slow


def figures(lesson):
    steps = json.loads((ROOT / f"expected/{lesson}.json").read_bytes())["steps"]
    return {name: value for step in steps.values() for name, value in step.get("figures", {}).items()}


def cell(page, name):
    return page.locator(f"gaai-live[data-name={name}]")


def run(live, **fields):
    """Fill the form in, press Run or Check, and return the place of the output."""
    for name, value in fields.items():
        control = live.locator(f"[name={name}]")
        is_choice = control.evaluate("control => control.tagName") == "SELECT"
        control.select_option(label=value) if is_choice else control.fill(value)
    live.locator(".gaai-live-run").click()
    expect(live.locator(".gaai-live-stop")).to_be_disabled(timeout=120_000)  # the first run loads Python
    return live.locator(".gaai-live-output")


class Exercise:
    def __init__(self, page, title):
        self.box = page.locator(".exercise", has=page.locator(".admonition-title", has_text=title))
        self.live = self.box.locator("gaai-live")

    def edit(self, old, new):
        self.write(self._editor().input_value().replace(old, new))

    def paste_the_solution(self):
        self.box.locator("details.solution > summary").click()
        self.write(self.box.locator("details.solution pre > code").first.text_content())

    def write(self, code):
        self._editor().fill(code)

    def fails(self, message, **fields):
        run(self.live, **fields)
        expect(self.live.locator(".gaai-live-message")).to_contain_text(message)
        expect(self.live.get_by_role("status").first).to_contain_text("Not yet")

    def is_solved(self, **fields):
        run(self.live, **fields)
        expect(self.live.get_by_role("status").first).to_contain_text("Solved")

    def _editor(self):
        self.box.locator("textarea:visible").focus()
        return self.box.locator(".prism-code-editor textarea")


def test_the_home_page_shows_a_live_cell_the_mirrored_chord_and_drift(visit):
    page = visit("", width=390)
    for notes in "C E B G", "G A A D":
        expect(page.get_by_role("img", name=f"sounds {notes}")).to_be_visible()
    expect(page.locator(".drift .gaai-removed").last).to_contain_text("-C E B G")
    expect(page.locator(".drift .gaai-added").last).to_contain_text("+G A A D")
    page.get_by_label("Python code").focus()
    editor = page.locator(".prism-code-editor textarea")
    editor.fill(editor.input_value().replace("F#m7b5", "Ebdim7"))
    expect(run(cell(page, "chord"))).to_contain_text("Ebdim7 is Eb Gb Bbb Dbb")


def test_the_lab_answers_a_readers_questions_and_loads_nothing_twice(visit):
    page = visit("lessons/lab/", width=390)
    box = cell(page, "ask")
    assert not any("pyodide" in url for url in page.requested)
    reply = run(box, question="relative minor of Eb")
    expect(reply.locator(".chat-answer")).to_contain_text("is C minor")
    expect(reply.locator(".chat-route").first).to_contain_text("skill.relativekey by lexical-intent")
    expect(reply.locator(".chat-stages li").last).to_have_text("response.emit")

    page.context.set_offline(True)
    expect(run(box, question="Why is F#m7b5 sad?")).to_contain_text("HTTP 503")
    expect(reply.locator(".chat-answer")).to_contain_text("You could ask")
    expect(run(box, question=" ")).to_contain_text("HTTP 400")
    expect(run(box, question="Cmaj7 voicings <b>x</b>")).to_contain_text("deterministic-voicing")
    expect(reply.locator("b")).to_have_count(0)


def test_the_labs_exercises(visit):
    page = visit("lessons/lab/")
    skill = Exercise(page, "Add a skill")
    skill.fails("For G7 it should name Db7")
    skill.edit("other = chords[0]", 'other = chords[0].up(Degree.parse("#4"))')
    skill.fails("Cmaj7 is no dominant seventh")
    skill.edit("or not chords[0]", 'or not chords[0] or chords[0].suffix != "7"')
    skill.is_solved()
    expect(skill.live.locator(".beside")).to_contain_text("Play C#7.")
    skill.paste_the_solution()
    skill.is_solved()

    guard = Exercise(page, "Break a guard")
    guard.fails("takes the word “037”")
    guard.edit("0146", "[0-9TEABteab]{3,12}")
    guard.fails("“What notes are in G7?” is still answered")
    guard.paste_the_solution()
    guard.is_solved()

    no_guards = Exercise(page, "Remove the guards")
    no_guards.box.get_by_role("checkbox").first.check()
    no_guards.fails("Not so")
    no_guards.box.get_by_role("checkbox").last.check()
    no_guards.is_solved()


def test_lesson_4_lights_a_path_and_flips_the_strings(visit):
    page = visit("lessons/l4/", width=390)
    live = cell(page, "lit_path")
    for message, lit, outcome in (
        ("Show me Cmaj7 voicings", 2, "200 from the voicing agent"),
        ("Why does a ii-V-I sound resolved?", 6, "HTTP 500"),
        ("What is Forte number 4-Z29", 3, "200 from the algebra service"),
    ):
        path = run(live, message=message)
        expect(path.locator(".path-lit")).to_have_count(lit)
        expect(path.locator(".path-lit").last).to_contain_text(outcome)
    for message in live.locator("option").all_text_contents():
        expect(run(live, message=message).get_by_role("list")).to_have_accessible_name(
            f"The path of: {message}"
        )

    live = cell(page, "string_order")
    expect(live.locator("figcaption:visible")).to_contain_text("G A A D: not Cmaj7")
    chord = run(live, read_from="high E")
    expect(chord.locator("figcaption")).to_contain_text("C E B G: Cmaj7")
    expect(chord.locator("tbody tr").first.locator("td")).to_have_text(["3", "1, high E", "G"])
    expect(chord.locator(".fretboard-string")).to_have_text(list("6E5A4D3G2B1E"))
    expect(run(live, read_from="low E", diagram="x32010", chord="C")).to_contain_text("C E G C E: C")
    expect(run(live, diagram="xxxxxx")).to_contain_text("not C")
    expect(run(live, diagram="x320")).to_contain_text("is not a diagram of 6 strings")


def test_lesson_8_runs_the_gate_on_a_readers_answer(visit):
    page = visit("lessons/l8/", width=390)
    live = cell(page, "try_the_gate")
    verdict = run(live, answer="I like **ham**.")
    expect(verdict.locator("figcaption")).to_have_text("It passes")
    expect(verdict.locator(".marked-answer mark")).to_have_text("am")
    expect(run(live, reading="strict")).to_contain_text("It fails: none of contains_any")
    expect(run(live, contains_any="eggs, HAM").locator(".marked-answer mark")).to_have_text("ham")

    live = cell(page, "move_the_answer")
    verdict = run(live, semitones="1")
    expect(verdict.locator(".marked-answer")).to_contain_text("C# – G# – C# – F# – A# – D#")
    expect(verdict.locator("figcaption")).to_have_text("It passes")
    expect(run(live, reading="strict")).to_contain_text('It fails: missing "C"')
    expect(run(live, semitones="0")).to_contain_text("It passes")


def test_the_exercises_of_lesson_8(visit):
    page = visit("lessons/l8/")
    marker = Exercise(page, "Teach the gate")
    marker.fails("also flags a fair answer")
    marker.fails("also flags a fair answer", marker="")
    marker.fails("still takes this for an answer", marker="I met an error")
    marker.is_solved(marker="encountered an error")

    entry = Exercise(page, "Mend a loose entry")
    entry.fails("“modes of melodi minor” still passes")
    entry.fails('The right answer now fails: missing "Phrygian"', contains="Phrygian")
    entry.is_solved(contains="Lydian Augmented")

    formulas = Exercise(page, "Spell the formulas")
    formulas.fails("place 6 means A#, but GA lists Bb")
    formulas.fails("place 4 means Fb, but GA lists E", whole_tone="1 2 3 #4 #5 b7")
    formulas.fails("has 8 notes", diminished="1 b2 b3")
    formulas.is_solved(diminished="1 b2 b3 3 #4 5 6 b7")


def test_the_slider_moves_the_routers_threshold(visit):
    page = visit("lessons/routing/", width=390)
    expect(run(cell(page, "declined"), message="What is dorian")).to_contain_text("Routed to skill.modes")
    live = cell(page, "thresholds")  # Python is loaded by now, so the slider runs it
    plot = live.locator(".gaai-live-output")
    for threshold, counts in ("0.64", figures("routing")["ours"]), ("0.4", figures("routing")["lower"]):
        live.get_by_role("slider").fill(threshold)
        expect(plot.locator(".thresholds-yours")).to_have_attribute("x1", f"{float(threshold):.1%}")
        column = plot.locator(".gaai-table-box").first.locator("td:nth-child(2)")
        lines = "right", "misrouted", "declined", "let in"
        expect(column).to_have_text([str(counts.get(name, 0)) for name in lines])
    live.get_by_role("slider").fill("0")
    expect(plot.locator(".gaai-table-box").last.get_by_role("cell", name="let in").first).to_be_visible()


@pytest.mark.parametrize(
    ("lesson", "exercises"),
    [
        (
            "routing",
            {
                "Put a price": "Another costs only",
                "Find the seen": "which the log gives as",
                "Keep the sharp": "should find [('C', 'F#')]",
                "Catch the opposite": "It accepts what GA said",
            },
        ),
        ("exam", {"Write a claim": "Your claims accept “G7 contains G, B, D, and F#.”"}),
    ],
)
def test_a_starter_is_told_what_it_lacks_and_the_solution_can_be_pasted(visit, lesson, exercises):
    page = visit(f"lessons/{lesson}/")
    for title, message in exercises.items():
        exercise = Exercise(page, title)
        exercise.fails(message)
        exercise.paste_the_solution()
        exercise.is_solved()


def test_the_exam_can_be_fooled(visit):
    exercise = Exercise(visit("lessons/exam/"), "Fool the exam")
    exercise.fails("we find no wrong formula or diagram")
    exercise.fails("we find no wrong", answer="B minor contains B, D, and F#. Play x-2-4-4-3-2.")
    exercise.fails("The claim is not fooled", answer="B minor contains B, D#, and F#.")
    exercise.is_solved(answer="B minor contains B, D, and F#. Its formula is 1 3 5.")
