import httpx
import pytest

from gaai.errors import CannotRun
from gaai.ga.log import LogEntry
from gaai.ga.probe import launch
from gaai.ga.probe.embedder import SteeringEmbedder
from gaai.ga.probe.exchange import Request
from gaai.ga.probe.steering import check_choice, chosen_intent
from gaai.services import loopback
from tests.ga.probe.hosts import DORIAN, GUARDED, host_words


def steered(*options):
    return launch(host_words(*options), settings={"Chatbot__FallbackMinConfidence": "0"}, steered=True)


@pytest.fixture(scope="module")
def host():
    with steered() as running:
        yield running


def test_probing_finds_every_intent_even_those_that_end_in_a_500(host):
    assert len(set(host.intents())) == 35
    assert host.intents()[-4:] == ("algebra", "tab.optimize", "tab.analyze", "voicing")


def test_a_message_reaches_the_intent_wanted(host):
    intents = ["skill.modes", "voicing", "skill.diatonicchords"]
    assert [host.ask(DORIAN, intent).agent for intent in intents] == intents


def test_a_guards_reply_and_a_500_are_outcomes(host):
    assert host.ask(GUARDED, "skill.modes").agent == "algebra"
    assert host.ask(DORIAN, "tab.analyze").status == 500


def test_an_unknown_intent_names_the_nearest(host):
    with pytest.raises(CannotRun, match=r"the nearest is skill\.modes"):
        host.ask(DORIAN, "skill.mode")


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("loses-batch", "lost a batch: 34 reached the embedder"),
        ("logs-lost-batch", "lost a batch.*example embedding failed"),
        ("late-batch", "lost a batch: it sent more with"),
        ("misroutes", "steered to skill.modes: the router chose "),
        ("one-intent", "on axis 1: the router chose skill.chordinfo again"),
    ],
)
def test_steering_that_fails_is_reported(fault, said):
    with pytest.raises(CannotRun, match=f"(?s){said}"), steered("--fault", fault) as host:
        host.ask(DORIAN, "skill.modes")


def test_a_message_cannot_pose_as_the_routers_choice():
    entry = LogEntry(
        "Information", "Router", "Router: query=a top=voicing=1 top=algebra=1.000 | voicing=0.000"
    )
    assert chosen_intent([entry]) == "algebra"


@pytest.mark.parametrize(
    ("entries", "embedded", "said"),
    [
        ([LogEntry("Warning", "R", "query embedding failed")], False, "did not get"),
        ([], True, "logged no `top=`"),
    ],
)
def test_a_router_that_was_reached_but_chose_nothing_is_not_a_guard(entries, embedded, said):
    with pytest.raises(CannotRun, match=said):
        check_choice(Request.chat(DORIAN, "voicing"), entries, embedded=embedded)


def test_the_embedder_on_the_wire():
    embedder = SteeringEmbedder("bge-large")
    with loopback.serving(embedder.answer) as url, httpx.Client(base_url=url, trust_env=False) as client:

        def axes(*texts, model="bge-large", path="/api/embed"):
            reply = client.post(path, json={"model": model, "input": texts})
            return [vector.index(1) for vector in reply.json()["embeddings"]]

        assert [axes("a", "b"), axes("c", "d", "e"), axes("a", "b")] == [[0, 0], [1, 1, 1], [0, 0]]
        assert axes("warmup")[0] > 1
        embedder.aim(1)
        assert axes("warmup") == [1]
        for call in (
            lambda: axes("a", model="other"),
            lambda: axes("a", path="/api/chat"),
            lambda: client.get("/"),
        ):
            with pytest.raises(httpx.RemoteProtocolError, match="without sending a response"):
                call()
