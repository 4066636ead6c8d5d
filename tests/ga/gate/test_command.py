import json
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.conftest import ROOT

CORPUS = """\
    prompts:
      - prompt: What is the capital of France?
        contains: [Paris]
        min_length: 10
      - prompt: Is the shop open on Sunday?
        contains_any: [no, closed]
        min_length: 10
      - prompt: How long do refunds take?
        contains: [5 days]
        min_length: 10
      - prompt: Who runs the shop?
        contains: [manager]
      - prompt: Where is it?
        contains: [street]
      - prompt: Later
        skip: true
    """
ANSWERS = """\
    prompt,answer
    What is the capital of France?,"Paris, in the north."
    Is the shop open on Sunday?,"No, not until Monday at noon."
    How long do refunds take?,About a week.
    Who runs the shop?,I cannot answer right now. Please try again.
    """


@pytest.fixture
def shop(write):
    return write("corpus.yaml", CORPUS), "--answers", write("answers.csv", ANSWERS)


def test_the_text_report(audit, shop):
    code, out, err = audit(*shop)
    assert (code, err) == (0, "")
    tables = [part.splitlines() for part in out.split("\n\n")[1:4]]
    assert [(table[0], [(row[0], row.split("  ")[-1].strip()) for row in table[2:]]) for table in tables] == [
        ("Failing", [("3", 'fail: missing "5 days"')]),
        ("Wrong answers accepted, weakest first", [("2", "1 of 4"), ("1", "0 of 3")]),
        ("Not ranked", [("4", "no signal: degraded backend"), ("5", "no answer"), ("6", "skipped")]),
    ]
    assert '(corpus.yaml:5)\n  check: contains_any "no", "closed"\n' in out
    assert '  accepts the answer to #1 through "no" in "north"\n' in out
    assert "6 prompts: 2 pass, 1 fail, 1 no signal, 1 without an answer, 1 skipped\n" in out
    assert "other answers accepted: 1 of 4\n" in out


def test_the_json_report(audit, shop):
    report = audit(*shop, "--format", "json").report
    summary, weakest = report["summary"], report["prompts"][0]
    assert (report["version"], report["musical"], report["whole_gate"]) == (1, False, False)
    counts = [summary[key] for key in ("passing", "failing", "no_signal", "other_answers_accepted")]
    assert counts == [2, 1, 1, 1]
    assert summary["mutants"] - summary["mutants_caught"] == sum(
        p["mutants_accepted"] for p in report["prompts"]
    )
    assert (weakest["number"], weakest["line"], weakest["other_answers_accepted"]) == (2, 5, [1])
    assert weakest["examples"][0] == {
        "answer_to": 1,
        "through": [{"string": "no", "text": "north", "line": 1}],
    }
    assert report["prompts"][2]["failure"] == {
        "check": "contains",
        "message": 'missing "5 days"',
        "string": "5 days",
    }
    assert audit(*shop, "--format", "json", "--strict").report["summary"]["other_answers_accepted"] == 0


def test_equal_answers_count_once_and_never_against_their_own_prompt(audit, write):
    entries = [{"prompt": prompt, "contains": ["x"], "min_length": 1} for prompt in "abc"]
    files = write("c.json", json.dumps({"prompts": entries})), write("a.csv", "prompt,answer\na,x\nb,x\nc,xy")
    report = audit(files[0], "--answers", files[1], "--format", "json").report
    assert {each["number"]: each["other_answers_accepted"] for each in report["prompts"]} == {
        1: [3],
        2: [3],
        3: [1],
    }


def test_a_prompt_that_leaves_its_content_to_a_judge_is_not_ranked(audit, write, shop):
    write(
        "corpus.yaml", "prompts: [{prompt: What is the capital of France?, judge: is right, min_length: 5}]"
    )
    assert audit(*shop, "--format", "json").report["prompts"][0]["verdict"] == "not_audited"


def test_musical_mutants_follow_the_corpus_unless_told(audit, write, shop):
    chord = write("chord.yaml", "prompts: [{prompt: What is a Cmaj7 chord, contains: [C], min_length: 1}]")
    music = chord, "--answers", write("chord.csv", "prompt,answer\nWhat is a Cmaj7 chord,Cmaj7 is C E G B.")
    assert audit(*music, "--format", "json").report["mutant_kinds"]["transposed"]["made"] == 11
    assert "transposed" not in audit(*music, "--format", "json", "--no-music").report["mutant_kinds"]
    assert audit(*shop, "--format", "json", "--music").report["musical"]


def test_fail_under_compares_exactly_and_still_reports(audit, shop):
    summary = audit(*shop, "--format", "json").report["summary"]
    assert 0 < summary["share_caught"] < 1
    below = int(summary["share_caught"] * 100)
    for share in (f"0.{below}", f"{below}", f"{below}%", "0"):
        assert audit(*shop, "--fail-under", share).code == 0
    for share in (f"{below + 1}%", "1"):
        code, out, err = audit(*shop, "--fail-under", share)
        assert (code, "mutants caught" in out, "under" in err) == (1, True, True)
    assert [audit(*shop, "--fail-under", share).code for share in ("101", "nan", "-1")] == [2, 2, 2]


@pytest.mark.parametrize(("answer", "code"), [("Not right now. Please try again.", 3), ("Nobody.", 1)])
def test_a_run_with_nothing_to_measure_never_meets_a_threshold(audit, write, shop, answer, code):
    write("answers.csv", f"prompt,answer\nWho runs the shop?,{answer}")
    assert audit(*shop, "--fail-under", "0").code == code


def test_stray_and_repeated_answers_are_named_with_their_lines(audit, write, shop):
    write("answers.csv", ANSWERS + "where is it?,Here.\n    How long  do refunds take? ,5 days or so\n")
    run = audit(*shop, "--format", "json")
    assert run.err.splitlines() == [
        'warning: answers.csv:6: an answer without an entry: "where is it?"',
        '  To mend: write "Where is it?", if that is meant',
        'warning: answers.csv:7: duplicate prompt "How long  do refunds take? ": '
        "the answer at answers.csv:4 counts",
    ]
    assert [each["line"] for each in run.report["warnings"]] == [6, 7]


def test_the_problems_of_both_files_come_together(audit, write, shop):
    write("corpus.yaml", CORPUS.replace("contains_any", "contain_any"))
    write("answers.csv", ANSWERS + "a,b,c\n")
    code, out, err = audit(*shop)
    assert (code, out) == (2, "")
    assert 'corpus.yaml:6: unknown key "contain_any"' in err
    assert "answers.csv:6: this row has more cells" in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("corpus.yaml", "either --answers"),
        ("corpus.yaml --answers answers.csv --url ftp://", "either --answers"),
        ("corpus.yaml --url nowhere", "not an http"),
        ("corpus.yaml --url nowhere --model m", "not an http"),
        ("corpus.yaml --url nowhere/v1/chat/completions", "needs the name of a model"),
        ("corpus.yaml --answers answers.csv --model m", "needs an address"),
        ("corpus.yaml --answers answers.csv --provider p", "no result is from"),
        ("corpus.yaml --answers absent.csv", "absent.csv: cannot be read"),
        ("corpus.yaml --answers .", "holds no recording"),
        ("corpus.yaml --answers other.csv", "none of these prompts has an answer"),
        ("corpus.yaml --answers answers.csv --output answers.csv", "would replace this input"),
        ("corpus.yaml --answers answers.csv --output corpus.yaml/report", "cannot be written"),
        ("corpus.yaml --answers answers.csv --degraded=", "empty marker"),
    ],
)
def test_mistakes_in_the_call(audit, write, shop, arguments, words):
    write("other.csv", "prompt,answer\na,b")
    code, out, err = audit(*arguments.split())
    assert (code, out, words in err) == (2, "", True), err


@pytest.mark.parametrize(("name", "megabytes"), [("corpus.yaml", 16), ("answers.csv", 64)])
def test_a_file_past_the_limit_is_refused(audit, shop, name, megabytes):
    with open(name, "ab") as file:
        file.truncate(megabytes * 1_000_000 + 1)
    assert f"{name}: larger than the limit of {megabytes} MB" in audit(*shop).err


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_text_stays_text_in_every_report(audit, write):
    odd = "<img src=x onerror=y>{{ 7*7 }}[red]\x1b[2J\ud800\n::error::"
    entries = [{"prompt": f"{n}{odd[:-11]}", "contains": ["<img"], "min_length": 1} for n in "ab"]
    lines = [json.dumps({"prompt": entry["prompt"], "answer": entry["prompt"] + odd}) for entry in entries]
    stray = json.dumps({"prompt": odd, "answer": odd})
    files = (
        write("c.json", json.dumps({"prompts": entries})),
        "--answers",
        write("a.jsonl", "\n".join([*lines, stray])),
    )
    _, out, err = audit(*files)
    assert "[red]\\x1b[2J" in out
    assert "\x1b" not in out + err
    assert not any(line.lstrip().startswith("::") for line in (out + err).splitlines())

    assert audit(*files, "--format", "html", "--output", "out/report.html")[:2] == (0, "")
    page = Page(Path("out/report.html").read_text(encoding="utf-8"))
    assert "<img src=x onerror=y>{{ 7*7 }}" in page.text
    assert "mark" in page.tags
    assert not page.tags & {"img", "script", "link"}
    assert not page.attributes & {"src", "href", "onerror"}


def test_a_recording_gives_the_whole_gate_and_other_intents_answers(audit, write):
    corpus = """\
        prompts:
          - {prompt: What is dorian, routes_to: skill.modes, contains: [a]}
          - {prompt: What is Locrian, routes_to: skill.modes, expected_grounding: elsewhere}
          - {prompt: Explain the circle of fifths, contains: [fifth]}
        """
    run = audit(write("c.yaml", corpus), "--answers", ROOT / "recordings", "--format", "json")
    verdicts = [(each["verdict"], (each["failure"] or {}).get("check")) for each in run.report["prompts"]]
    assert verdicts == [("pass", None), ("fail", "expected_grounding"), ("error", "http")]
    assert run.report["mutant_kinds"]["other intent"]["made"] > 10
    assert run.err == ""


def test_the_courses_exam_can_be_audited(audit):
    run = audit(ROOT / "lessons/exam.yaml", "--answers", ROOT / "recordings", "--format", "json")
    assert run.report["summary"]["share_caught"] > 0.9
    assert any((each["failure"] or {}).get("check") == "claims" for each in run.report["prompts"])
