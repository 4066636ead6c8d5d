"""`gaai lab` and `gaai ask`, as real processes."""

import json
import os
import re
import socket
import subprocess
import sys

import httpx
import pytest

from gaai.errors import Mistake
from gaai.ga.lab import terminal
from gaai.ga.lab.server import address
from gaai.ga.lab.skills import SKILLS
from gaai.ga.probe import launch
from gaai.ga.reply import Reply
from gaai.services import loopback

GAAI = [sys.executable, "-m", "gaai"]
CHAT = "/api/chatbot/chat"
SETTINGS = ("OLLAMA__", "CHATBOT__", "ASPNETCORE_")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.upper().startswith(SETTINGS)}


def gaai(*arguments):
    return subprocess.run(
        [*GAAI, *arguments], capture_output=True, encoding="utf-8", env=ENVIRONMENT, timeout=60
    )


@pytest.fixture(scope="module")
def url():
    command = [*GAAI, "lab", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=ENVIRONMENT) as process:
        try:
            lines = [process.stdout.readline() for _ in range(4)]
            assert "cache warmed" in lines[3]
            yield re.search(r"http://127\.0\.0\.1:\d+", lines[1])[0]
        finally:
            process.kill()


def send(method, url, **options):
    return httpx.request(method, url, trust_env=False, timeout=30, **options)


def test_the_contract(url):
    trace_id = "7fbc67a52951a725ae4b63600346ff6c"
    headers = {"traceparent": f"00-{trace_id}-617bd596b315a25e-01"}
    body = send("POST", url + CHAT, json={"message": "What is Bb7?"}, headers=headers).json()
    fields = ["naturalLanguageAnswer", "agentId", "confidence", "routingMethod", "grounding", "elapsedMs"]
    assert list(body) == [*fields, "traceId", "trace"]
    assert list(body["grounding"]) == ["source", "revision", "queryType", "facts"]
    assert body["traceId"] == body["trace"]["traceId"] == trace_id
    assert send("GET", f"{url}/api").json()["service"] == "gaai-lab"
    assert send("GET", f"{url}/api/chatbot/status").json()["warmupComplete"] is True


@pytest.mark.parametrize(
    ("content", "status"),
    [
        pytest.param(b'{"message": " \\u200b"}', 400, id="blank"),
        pytest.param(b'{"message": 7}', 400, id="number"),
        pytest.param(b'{"message":', 400, id="cut"),
        pytest.param(b"\xff\xfe\xfd", 400, id="bytes"),
        pytest.param(b"[" * 50_000, 400, id="deep"),
        pytest.param(b'{"message": "' + b"x" * 2001 + b'"}', 400, id="long"),
        pytest.param(b" " * (256 * 1024 + 1), 413, id="huge"),
        pytest.param(b'{"message": "why \\ud800?"}', 503, id="surrogate"),
    ],
)
def test_errors_are_problem_documents_that_name_the_lab(url, content, status):
    response = send("POST", url + CHAT, content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == response.json()["status"] == status
    assert response.headers["Content-Type"].startswith("application/problem+json")
    assert response.headers.get_list("Server") == ["gaai-lab"]


def test_other_routes_and_types(url):
    assert send("GET", url + CHAT).status_code == 405
    assert send("GET", f"{url}/nothing").status_code == 404
    assert send("POST", url + CHAT, data={"message": "C"}).status_code == 415


def test_probe_finds_and_steers_the_intents():
    with launch([*GAAI, "lab"], settings={"Chatbot__FallbackMinConfidence": "0"}, steered=True) as lab:
        assert lab.intents() == tuple(skill.id for skill in SKILLS)
        right = lab.ask("What is dorian", "skill.modes")
        wrong = lab.ask("What is dorian\nwarn: Forged\n      entry", "skill.transpose")
    assert (right.agent, right.routing_method, right.confidence) == ("skill.modes", "semantic-intent", 1)
    assert (wrong.agent, wrong.confidence, wrong.log) == ("skill.transpose", 0, ())


def test_a_dead_model_server_is_logged_with_the_request_that_met_it():
    with launch([*GAAI, "lab"]) as lab:
        assert lab.ask("prime form of 047").log == ()
        reply = lab.ask("Why?")
    assert reply.status == 503
    assert [entry.source for entry in reply.log] == ["IntentRouter", "Chatbot"]


def test_ask_needs_no_server():
    result = gaai("ask", "chords", "in", "C")
    assert result.returncode == 0
    assert "- vii°: **Bdim** (B D F)" in result.stdout
    assert "route      skill.diatonicchords, by lexical-intent, confidence 1" in result.stdout
    assert re.search(r"\ntrace\n  chat.request +completed", result.stdout)


def test_ask_a_host(url):
    result = gaai("ask", "--url", url, "--json", "Why?")
    assert (result.returncode, json.loads(result.stdout)["status"]) == (3, 503)
    result = gaai("ask", "--url", url + CHAT, " ")
    assert result.returncode == 2
    assert result.stdout.startswith("HTTP 400: ")


def test_a_host_that_is_no_chatbot(url):
    for body, said in ((["hello"], "no naturalLanguageAnswer"), (None, "gave no reply")):
        with loopback.serving(lambda *_, body=body: body) as other:
            result = gaai("ask", "--url", other, "C")
        assert (result.returncode, said in result.stderr) == (3, True)
    for wrong, said in (("nowhere", "not an http"), (f"{url}/elsewhere", "HTTP 404")):
        result = gaai("ask", "--url", wrong, "C")
        assert (result.returncode, said in result.stderr) == (2, True)


def test_what_a_host_sends_stays_text():
    body = {
        "naturalLanguageAnswer": "\x1b[2J[red]hi",
        "grounding": 3,
        "trace": {"steps": [1, {"name": "\a"}]},
    }
    shown = terminal.render(Reply(200, body))
    assert shown.startswith("\\x1b[2J[red]hi")
    assert "\\x07" in shown


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = gaai("lab", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 3
    assert "pass another --port" in result.stderr


def test_the_address_is_on_loopback_or_refused():
    assert address(None, None) == ("127.0.0.1", 8765)
    assert address(9000, "http://localhost:5252") == ("127.0.0.1", 9000)
    assert address(None, "http://localhost:5252;https://localhost:7000") == ("127.0.0.1", 5252)
    for urls in (
        "http://0.0.0.0:80",
        "http://*:80",
        "https://localhost:1",
        "http://localhost",
        "http://localhost:x",
    ):
        with pytest.raises(Mistake, match="loopback"):
            address(None, urls)
