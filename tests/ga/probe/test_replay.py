import json
import re
import socket

import pytest

from gaai.errors import CannotRun, Mistake
from gaai.ga.probe import chatbot, in_process, read_recording, timeline
from gaai.runtime.session import current
from tests.ga.probe.hosts import ALGEBRA, COMMITTED, DORIAN, PIN, RELATIVE


def lesson():
    chatbot("no-model").ask(ALGEBRA)
    chatbot("no-model").ask(RELATIVE)
    chatbot("no-model").get("/api/chatbot/status")
    chatbot("steered").intents()
    for intent in ("skill.modes", "tab.analyze", "skill.theorycomparison"):
        chatbot("steered").ask(DORIAN, intent)


@pytest.fixture
def recorded(course):
    course.record(lesson)
    return course.folder / "no-model.json"


def test_a_reply_has_gas_fields_and_needs_no_socket(recorded, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    reply = chatbot("no-model").ask(ALGEBRA)
    assert (reply.status, reply.agent, reply.routing_method, reply.confidence) == (
        200,
        "algebra",
        "ix-algebra",
        1,
    )
    assert reply.answer.startswith("[0,1,4,6] and [0,1,3,7] are Z-related")
    assert (reply.grounding.query_type, reply.grounding.facts["zRelated"]) == ("z-relation", "True")
    assert (reply.trace[0].name, reply.trace[0].status, reply.trace[0].elapsed_ms) == (
        "chat.request",
        "completed",
        None,
    )
    assert reply.log == ()


def test_a_failure_has_a_log_and_no_answer(recorded):
    reply = chatbot("no-model").ask(RELATIVE)
    assert (reply.status, reply.answer, reply.confidence, reply.grounding, reply.trace) == (
        500,
        "",
        None,
        None,
        (),
    )
    assert [entry.level for entry in reply.log] == ["Warning"] * 3 + ["Error"] * 2


def test_changing_a_reply_does_not_change_the_next(recorded):
    chatbot("no-model").ask(ALGEBRA).body.clear()
    assert chatbot("no-model").ask(ALGEBRA).agent == "algebra"


def test_the_intent_is_part_of_the_request(recorded):
    host = chatbot("steered")
    assert [host.ask(DORIAN, intent).status for intent in ("skill.modes", "tab.analyze")] == [200, 500]
    assert (len(host.intents()), host.intents()[32]) == (35, "tab.optimize")


@pytest.mark.parametrize(
    ("scenario", "asked", "nearest"),
    [
        ("no-model", ("Are 0146 and 0138 Z-related?",), f'"{ALGEBRA}"'),
        ("steered", (DORIAN, "skill.mode"), f'"{DORIAN}" steered to skill.modes'),
    ],
)
def test_a_request_never_recorded_names_the_nearest(recorded, scenario, asked, nearest):
    with pytest.raises(CannotRun) as caught:
        chatbot(scenario).ask(*asked)
    assert caught.value.message.endswith(f"was never recorded; the nearest is {nearest}")
    assert caught.value.file == f"recordings/{scenario}.json"


def test_each_use_declares_its_provenance(recorded):
    chatbot("no-model").ask(ALGEBRA)
    chatbot("race").ask(ALGEBRA)
    in_process()
    assert [(each.file, each.commit, each.date, each.historical) for each in current.replays] == [
        ("recordings/no-model.json", PIN, "2026-12-25", False),
        ("recordings/race.json", PIN, "2026-12-25", True),
        ("recordings/in-process.json", PIN, "2026-12-25", True),
    ]


def test_the_warm_ups_warnings_surround_the_first_requests_entry(recorded):
    first = timeline("race")[:4]
    assert [each.is_problem for each in first] == [True, False, True, False]
    assert first[1].source == "MemoryHook"
    assert first[3].message.endswith("cache warmed in <duration>")


def test_what_was_read_in_the_process(recorded):
    assert [each.id for each in in_process().intents if not each.examples] == ["skill.fretspan"]
    assert in_process().can_handle(RELATIVE) == ("ScaleInfo",)
    with pytest.raises(CannotRun, match="the nearest is 'What is the relative minor of C major"):
        in_process().can_handle("What is the relative minor of D major?")


def test_an_edited_answer_is_replayed_as_edited(recorded):
    chatbot("no-model").ask(ALGEBRA)
    recorded.write_bytes(recorded.read_bytes().replace(b"are Z-related", b"are strangers!!"))
    assert "are strangers" in chatbot("no-model").ask(ALGEBRA).answer


def test_a_file_lists_its_messages_and_stores_each_reply_once(recorded):
    path = recorded.with_name("steered.json")
    listed = [(message, intent, reply.status) for message, intent, reply in read_recording(path).exchanges()]
    assert listed == [
        (DORIAN, "skill.modes", 200),
        (DORIAN, "skill.theorycomparison", 500),
        (DORIAN, "tab.analyze", 500),
    ]
    assert len(json.loads(path.read_bytes())["replies"]) == 2


def test_a_file_as_windows_saves_it_reads_the_same(recorded):
    before = read_recording(recorded)
    recorded.write_bytes(b"\xef\xbb\xbf" + recorded.read_bytes().replace(b"\n", b"\r\n"))
    assert read_recording(recorded) == before


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2.*upgrade gaai"),
        (lambda text: text.replace("\n", "\n<<<<<<< HEAD\n", 1), r"no-model.json:2: .* not valid JSON"),
        (lambda text: text.replace('"reply": "', '"reply": "x', 1), "no reply or log entry named 'x"),
        (lambda text: text.replace('"commit"', '"comit"'), '"provenance.commit" is missing'),
        (lambda text: text.replace(ALGEBRA, RELATIVE), "holds .* twice"),
        (lambda text: "[" * 100_000, "can't be read"),
    ],
)
def test_a_damaged_file_is_named(recorded, damage, said):
    recorded.write_bytes(damage(recorded.read_bytes().decode()).encode())
    with pytest.raises(Mistake, match=f"(?s){said}"):
        chatbot("no-model").ask(ALGEBRA)


def test_a_missing_recording_and_an_unknown_scenario(course):
    with pytest.raises(CannotRun, match="recording is missing"):
        chatbot("no-model").ask(ALGEBRA)
    with pytest.raises(Mistake, match="use one of no-model, steered, race"):
        chatbot("nomodel")


def test_the_committed_recordings_are_small_and_hold_nothing_of_a_run():
    files = list(COMMITTED.glob("*.json"))
    assert 0 < sum(path.stat().st_size for path in files) < 3_000_000
    for path in files:
        text = path.read_bytes().decode()
        assert not re.search(r"elapsedMs|traceId|runId|\b[0-9a-f]{32}\b|127\.0\.0\.1:\d|/src/|\dms\b", text)
        assert "MIT" in json.loads(text)["provenance"]["notice"]
        assert path.stem == "in-process" or read_recording(path).text() == text
