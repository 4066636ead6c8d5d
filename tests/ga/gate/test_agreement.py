"""Our gate beside GA's own test code, and beside the figures first published for lesson 8."""

import json
import re

import pytest

from gaai.ga.gate import CORPUS_PATH, Gate, Reply, load_corpus
from gaai.ga.gate.signatures import FOLDER, folder_signatures
from gaai.ga.probe import read_recording
from tests.conftest import ROOT
from tests.ga.gate.oracle import FILE

RECORDINGS = ROOT / "recordings"


@pytest.fixture(scope="module")
def corpus(ga_checkout):
    return load_corpus((ga_checkout / CORPUS_PATH).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def recorded():
    return {
        (name, message, intent): Reply(reply.status, reply.body)
        for name in ("no-model", "steered")
        for message, intent, reply in read_recording(RECORDINGS / f"{name}.json").exchanges()
    }


def in_short(verdict):
    """The check, and what GA's message names too."""
    named = {
        "http": r"HTTP (\d+)",
        "min_length": r"\((\d+)",
        "routes_to": r"to (\S+),",
        "signature": r"(\S+)$",
    }
    if verdict.passed:
        return "pass"
    form = named.get(verdict.check)
    detail = re.search(form, str(verdict))[1] if form else verdict.failure.string or ""
    return f"{verdict.check} {detail}".strip()


def test_every_verdict_is_gas(corpus, recorded, ga_checkout):
    gate = Gate(signatures=folder_signatures(ga_checkout / FOLDER))
    ours, theirs = {}, {}
    for run, rows in json.loads(FILE.read_text()).items():
        intent = run.partition(" ")[2] or None
        for number, verdict, source in rows:
            entry = corpus.entry(number)
            reply = Reply(source, {}) if isinstance(source, int) else recorded[source, entry.prompt, intent]
            ours[run, number], theirs[run, number] = in_short(gate.judge(entry, reply)), verdict
    assert len(theirs) == 2346
    assert ours == theirs


def test_the_corpus_in_figures(corpus):
    strings = [string for entry in corpus.entries for string in entry.expected]
    assert (len(corpus.entries), len(strings), sum(len(string) == 1 for string in strings)) == (68, 224, 84)
    assert corpus.warnings == ()


@pytest.mark.parametrize(("options", "figures"), [([], (35, 169)), (["--strict"], (34, 69))])
def test_the_published_figures(audit, write, corpus, recorded, ga_checkout, options, figures):
    lines = []
    for entry in corpus.entries:
        reply = recorded.get(("steered" if entry.routes_to else "no-model", entry.prompt, entry.routes_to))
        if reply and reply.status == 200:
            lines.append(json.dumps({"prompt": entry.prompt, "answer": reply.answer}))
    for answers in (write("answers.jsonl", "\n".join(lines)), RECORDINGS):
        run = audit(ga_checkout / CORPUS_PATH, "--answers", answers, "--format", "json", *options)
        summary = run.report["summary"]
        assert (summary["passing"], summary["other_answers_accepted"]) == figures
        assert summary["distinct_answers"] == 32


def test_a_further_marker_turns_six_failures_and_a_pass_into_no_signal(audit, ga_checkout):
    marker = ["--degraded", "I encountered an error processing your request"]
    run = audit(ga_checkout / CORPUS_PATH, "--answers", RECORDINGS, "--format", "json", *marker)
    assert [run.report["summary"][key] for key in ("passing", "failing", "no_signal")] == [34, 0, 7]
