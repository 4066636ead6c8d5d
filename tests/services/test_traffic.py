"""What crosses a service's address, live and replayed."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import requests

from gaai.errors import GaaiError
from gaai.services.comparing import Comparison
from tests.services.shop import PICTURE


def asking(*lines):
    """A lesson that sends lines such as "POST /cart tea", and gives the replies' texts."""

    def lesson(url):
        sent = [(*line.split(" ", 2), None) for line in lines]
        return [requests.request(method, url + path, data=body).text for method, path, body, *_ in sent]

    return lesson


@pytest.mark.parametrize(
    ("method", "body"),
    [("PUT", PICTURE), ("PATCH", "é\r\n".encode()), ("PURGE", b""), ("POST", b"x" * 200_000)],
    ids=["binary", "text", "unusual", "long"],
)
def test_any_method_and_body(bench, method, body):
    seen = bench.record(lambda url: requests.request(method, f"{url}/echo", data=iter([body])).content)
    assert seen == method.encode() + body[::-1]
    assert bench.replay(lambda url: requests.request(method, f"{url}/echo", data=body).content) == seen
    with pytest.raises(GaaiError, match="never recorded"):
        bench.replay(lambda url: requests.request(method, f"{url}/echo", data=body + b"!"))


def test_clients_are_matched_alike(bench):
    def lesson(client, order):
        return lambda url: [
            client.post(f"{url}/health", params=dict(order), json=dict(order)).text,
            client.post(f"{url}/health", files={"file": ("a.png", PICTURE, "image/png")}).text,
        ]

    bench.record(lesson(httpx, [("a", "é"), ("b", 2)]))
    assert bench.replay(lesson(requests, [("b", 2), ("a", "é")])) == ["ok", "ok"]


def test_a_header_of_the_lessons_own_is_matched(bench):
    bench.record(lambda url: requests.get(f"{url}/cart", headers={"X-User": "ann"}))
    with pytest.raises(GaaiError, match=r"\(x-user: bob\) was never .* nearest is GET /cart \(x-user: ann\)"):
        bench.replay(lambda url: requests.get(f"{url}/cart", headers={"X-User": "bob"}))


def test_binary_empty_and_compressed_replies(bench):
    def lesson(url):
        with requests.Session() as one:
            long = one.get(f"{url}/long?times=900")
            head, deleted = one.head(f"{url}/picture"), one.delete(f"{url}/cart")
            picture = one.get(f"{url}/picture").content
        return (
            long.text,
            long.headers["content-encoding"],
            head.headers["content-length"],
            deleted.status_code,
            picture,
        )

    assert bench.both(lesson) == ("la " * 900, "gzip", "256", 204, PICTURE)
    assert "la la la" in bench.text
    plain = bench.replay(lambda url: requests.get(f"{url}/long?times=900", headers={"Accept-Encoding": None}))
    assert (plain.text, plain.headers.get("content-encoding")) == ("la " * 900, None)


def test_a_request_gets_its_replies_in_order(bench):
    lesson = asking("GET /cart", "POST /cart tea", "DELETE /cart", "GET /cart", "POST /cart jam")
    assert bench.both(lesson) == ["[]", '["tea"]', "", "[]", '["jam"]']


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["GET /carts"], "GET /carts was never recorded; the nearest is GET /cart$"),
        (["POST /echo two"], "the nearest is POST /echo too"),
        (["GET /health", "GET /health"], "GET /health is sent more often than it was recorded"),
        (["GET /cart"], "GET /cart was recorded only after POST /echo too"),
        (["POST /echo too", "GET /health"], "GET /health was recorded only before POST /echo too"),
    ],
)
def test_replay_gives_no_reply_that_the_service_might_not(bench, lines, said):
    bench.record(asking("GET /health", "POST /echo too", "GET /cart"))
    with pytest.raises(GaaiError, match=f"(?m){said}"):
        bench.replay(asking(*lines))


def test_requests_sent_at_once_replay_in_any_order(bench):
    def at_once(url):
        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(lambda body: requests.post(f"{url}/slow?seconds=0.5", body).text, "abc"))

    bench.record(at_once)
    assert [each.request.body for each in bench.recording.exchanges] == ["a", "b", "c"]
    assert bench.replay(asking(*(f"POST /slow?seconds=0.5 {body}" for body in "cab"))) == ["at last"] * 3


@pytest.mark.parametrize("base", ["", "/v1"])
def test_redirects_and_links_lead_through_the_lessons_address(bench, start_shop, base, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "hunter22")
    port, other = bench.url.rpartition(":")[2], start_shop()
    bench.settings = {"url": bench.url + base, "headers": {"Authorization": "$SHOP_KEY"}}

    def lesson(url):
        targets = [f"{base}/seen", "seen", "/seen", f"{other}/seen"]
        replies = [requests.get(f"{url}/go", {"to": target}) for target in targets]
        assert all(reply.url.startswith(url) for reply in replies)
        assert replies[0].json()["url"] == replies[1].json()["url"] == f"{url}/seen"
        return [reply.json()["by"] for reply in replies]

    assert bench.both(lesson) == ["<secret>", "<secret>", "<secret>", None]
    assert base or not any(port in each.model_dump_json() for each in bench.recording.exchanges)


def test_a_stream_comes_as_it_is_sent_and_may_be_left(bench):
    def lesson(url):
        whole = requests.get(f"{url}/events?n=3").text
        with httpx.stream("GET", f"{url}/events") as endless:
            events = itertools.islice(filter(None, endless.iter_lines()), 2)
            return whole.count("\n\n"), [json.loads(event[5:])["n"] for event in events]

    assert bench.both(lesson) == (3, [0, 1])
    first = bench.recording
    assert [each.reply.unfinished for each in first.exchanges] == [False, True]
    bench.record(lesson)
    assert Comparison(first, bench.recording, []).is_same()


def test_a_lesson_that_gives_up_on_a_slow_reply_does_so_on_replay(bench):
    def lesson(url):
        with pytest.raises(requests.Timeout):
            requests.get(f"{url}/slow?seconds=1", timeout=0.2)
        return requests.get(f"{url}/health").text

    assert bench.both(lesson) == "ok"


def test_credentials_are_added_outside_and_hidden_wherever_they_are_echoed(bench, monkeypatch):
    monkeypatch.setenv("APP_ID", "hunter/22\n")
    monkeypatch.setenv("QUERY", "hunter33")
    bench.settings = {
        "url": f"{bench.url}?appid=$QUERY&format=geojson",
        "headers": {"Authorization": "Key ${APP_ID}"},
    }

    def lesson(url):
        seen = requests.get(f"{url}/seen?a=1", headers={"Authorization": "Bearer unused"}).json()
        return seen["by"], seen["url"].removeprefix(url), requests.get(f"{url}/events?n=1").text

    assert bench.both(lesson) == (
        "Key <secret>",
        "/seen?a=1&appid=<secret>&format=geojson",
        'data: {"n": 0, "by": "Key <secret>"}\n\n',
    )
    assert "hunter" not in bench.text


def test_what_a_lesson_sends_itself_is_not_recorded_either(bench):
    def lesson(url):
        own = {"headers": {"Authorization": "Bearer hunter22"}, "cookies": {"id": "hunter33"}}
        return requests.post(f"{url}/seen?api_key=hunter44&key=C", json={"password": "hunter55"}, **own).ok

    assert bench.both(lesson)
    assert "hunter" not in bench.text and "key=C" in bench.text


def test_a_session_works_through_stand_ins(bench):
    def lesson(url):
        with requests.Session() as session:
            token = session.post(f"{url}/login").json()["access_token"]
            by_token = requests.get(f"{url}/me", headers={"Authorization": f"Bearer {token}"})
            replies = session.get(f"{url}/me"), by_token, requests.get(f"{url}/me")
            return [each.status_code for each in replies], session.get(f"{url}/seen").json()["cookies"]

    assert bench.both(lesson) == ([200, 200, 401], {"session": "gaai-stand-in-1"})
    before = bench.text
    bench.record(lesson)
    assert bench.text == before and "real" not in before


def test_fields_that_vary_are_neither_matched_nor_compared(bench):
    numbers = itertools.count()

    def lesson(url):
        made = requests.post(
            f"{url}/orders?at={next(numbers)}",
            json={"nonce": next(numbers), "id": 1},
            headers={"X-Sent": str(next(numbers))},
        )
        known = requests.get(url + made.headers["location"]).json()
        return known, requests.get(f"{url}/health/{next(numbers)}").status_code

    bench.settings = {"varies": (varies := ["at", "nonce", "order.id", "X-Sent", "/health/*"])}
    assert bench.both(lesson) == ({"known": True}, 404)
    first = bench.recording
    bench.record(lesson)
    assert Comparison(first, bench.recording, varies).is_same()
    assert Comparison(first, bench.recording, varies).changes() == []
    for name in varies:
        assert Comparison(first, bench.recording, [each for each in varies if each != name]).changes()


@pytest.mark.parametrize(
    ("settings", "path", "said"),
    [
        ({"limits": {"reply_bytes": 2000}}, "/long?times=900", "is over 2,000 bytes"),
        ({"limits": {"reply_seconds": 0.2}}, "/events", r"did not answer GET /events within 0\.2 s"),
        ({"headers": {"A": "$NOT_SET"}}, "/cart", r"needs \$NOT_SET, which is not set"),
        ({"headers": {"A": "é"}}, "/cart", "the header A of the service shop holds"),
        ({"url": "http://"}, "/cart", "has no http or https address"),
        ({"ready": "/nothing"}, "/cart", "is not ready: it answered /nothing with HTTP 404"),
    ],
)
def test_what_cannot_be_recorded(bench, settings, path, said):
    bench.settings = settings
    with pytest.raises(GaaiError, match=said):
        bench.record(asking(f"GET {path}"))


def test_a_service_that_hangs_fails_even_if_the_lesson_goes_on(bench):
    def lesson(url):
        with pytest.raises(requests.Timeout):
            requests.get(f"{url}/slow?seconds=1.5", timeout=0.1)

    bench.settings = {"limits": {"reply_seconds": 0.7}}
    with pytest.raises(GaaiError, match="did not answer GET /slow"):
        bench.record(lesson)
