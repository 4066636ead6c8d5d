from dataclasses import replace

import pytest

from gaai.errors import Mistake
from gaai.ga.gate import DEGRADED_MARKERS, CorpusEntry, Gate, Reply, Signature, strict, text_checks
from gaai.ga.gate.signatures import FOLDER, folder_near, folder_signatures, parse_signature, slug

ENTRY = CorpusEntry(
    prompt="What is Dorian?",
    checks=text_checks(
        min_length=5, not_contains=("sorry",), contains=("Dorian",), contains_any=("b3", "b7")
    ),
    routes_to="skill.modes",
    routing_method="semantic",
    expected_grounding="ga.dsl",
    must_not_fallback=True,
    forbidden_agent_ids=("skill.tab",),
    min_routing_confidence=0.5,
    max_elapsed_ms=100,
    retry=2,
)
GATE = Gate(signatures={ENTRY.prompt: Signature((("request", None), ("route", "skill.modes")))}.get)


def step(name, agent=None, confidence=None):
    return {"name": name, "attributes": {"agent.id": agent, "routing.confidence": confidence}}


def reply(*, text="Dorian, b7", agent="SKILL.modes", method="Semantic", source="GA.dsl", steps=(), ms=None):
    trace = {"steps": [step("Request", "anyone"), {"name": ""}, *(steps or [step("route", "skill.modes")])]}
    body = {"naturalLanguageAnswer": text, "agentId": agent, "routingMethod": method, "trace": trace}
    return Reply(200, body | {"grounding": source and {"source": source}}, elapsed_ms=ms)


def test_the_first_failure_wins_in_gas_order():
    """Each change adds a fault that outranks all those before it."""
    weak, tab = step("orchestration.answer", confidence=0.25), step("x", "skill.tab")
    changes = [
        ({}, "pass"),
        ({"steps": [step("route", "skill.keys")]}, "signature: route names skill.keys, not skill.modes"),
        ({"steps": [weak]}, "routing confidence 0.250 < 0.500"),
        ({"steps": [weak, tab]}, "x names the forbidden skill.tab"),
        (
            {"steps": [weak, tab, step("gen_ai.chat.fallback")]},
            "fell back in gen_ai.chat.fallback (no reason given)",
        ),
        ({"source": None}, "grounding none, not ga.dsl"),
        ({"method": "keyword"}, "routing method keyword, not semantic"),
        ({"agent": "skill.keys"}, "routed to skill.keys, not skill.modes"),
        ({"text": "Dorian"}, "none of contains_any"),
        ({"text": "Lydian"}, 'missing "Dorian"'),
        ({"text": "Sorry!"}, 'contains "sorry"'),
        ({"text": "Sorry, NOT yet implemented"}, 'banned phrase "not yet implemented"'),
        ({"text": "B𝄫"}, "too short (3 < 5 chars)"),
        ({"text": "Not yet implemented right now. Please try again."}, "degraded backend"),
        ({"text": " \n"}, "empty response"),
    ]
    faults = {}
    for change, verdict in changes:
        faults |= change
        assert str(GATE.judge(ENTRY, reply(**faults))) == verdict
    assert str(GATE.judge(ENTRY, replace(reply(), status=503))) == "HTTP 503"


@pytest.mark.parametrize("body", [None, [], "text", {"naturalLanguageAnswer": 3, "trace": {"steps": 4}}])
def test_a_body_of_another_shape_is_empty(body):
    assert GATE.judge(ENTRY, Reply(200, body)).check == "empty"


def test_a_trace_may_outlast_its_signature_but_not_differ_or_end_early():
    signature = Signature((("request", None), ("route", None)))
    steps = [each for each in reply(steps=[step("route"), step("emit")]).trace if each.name]
    assert signature.mismatch(steps) is None
    assert signature.mismatch(steps[:1]) == "the trace ends before route"
    assert signature.mismatch(steps[::2]) == "step 2 is emit, not route"


def test_the_time_limit_only_warns():
    assert GATE.judge(ENTRY, reply(ms=100.9)).warning is None
    slow = GATE.judge(ENTRY, reply(ms=101))
    assert (slow.passed, slow.warning) == (True, "took 101 ms, over the soft limit of 100 ms")


@pytest.mark.parametrize(
    ("script", "verdict", "attempts"),
    [
        ([reply(), None], "pass", 1),
        ([None, Reply(500, {}), reply()], "pass", 3),
        ([None, None, Reply(500, {}), reply()], "HTTP 500", 3),
        ([Reply(500, {}), None, None], "no reply: hung up", 3),
    ],
)
def test_retries_end_at_a_pass_and_the_last_attempt_counts(script, verdict, attempts):
    replies = iter(script)

    def ask(prompt):
        if (given := next(replies)) is None:
            raise ConnectionError("hung up")
        return given

    found, last = GATE.examine(ENTRY, ask)
    assert (str(found), found.attempts, last) == (verdict, attempts, script[attempts - 1])


def test_markers_can_be_added_and_are_never_read_strictly():
    gate = Gate(matcher=strict, degraded=(*DEGRADED_MARKERS, "oop"))
    assert gate.read(ENTRY, "Whoops: Dorian, b7").degraded
    assert gate.read(ENTRY, "Dorian, b7, and no sorrynotsorry").passed


def test_of_contains_any_only_the_first_string_that_matches_is_shown():
    assert [match.string for match in GATE.matches(ENTRY, "b7 b3 Dorian")] == ["Dorian", "b3"]


def test_signatures_are_found_above_the_corpus(write, tmp_path):
    text = (
        '\ufeff{"steps": [{"name": "a//b", "agentId": null}, /* c */ {"name": "d", "agentId": "e"},],} // f'
    )
    write(f"{FOLDER}/what-s-c7b9/_signature.json", text)
    look_up = folder_signatures(folder_near(tmp_path / write("Tests/Corpus/prompts.yaml", "")))
    assert look_up("What's C7b9?") == Signature((("a//b", None), ("d", "e")))
    assert (look_up("What's C7b9?").agent, look_up("Another")) == ("e", None)
    write("Tests/.git/HEAD", "")
    assert folder_near(tmp_path / "Tests/Corpus/prompts.yaml") is None
    assert slug("a" * 63 + " b") == "a" * 63


@pytest.mark.parametrize(
    ("text", "words"), [("{", "not JSON"), ("[]", "needs steps"), ('{"schemaVersion": 2}', "newer version")]
)
def test_a_damaged_signature_is_named(text, words):
    with pytest.raises(Mistake, match=words):
        parse_signature(text)
