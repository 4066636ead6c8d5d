"""Single points of RFC 9110, 9112 and 6265."""

import gzip
import itertools
import shutil
import socket
import threading
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
import requests

from gaai.errors import GaaiError
from gaai.services.protocol import SetCookie
from tests.services import released_requests
from tests.services.plain_server import Answer


def raw(url, request):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as connection:
        connection.sendall(request)
        with connection.makefile("rb") as stream:
            return stream.read()


RELEASED = Path(__file__).parent / "version_1_requests/shop"


def test_requests_that_version_1_stored_in_its_own_way_still_replay(bench, capsys):
    shutil.copy(RELEASED / "a.json", bench.folder)
    bench.replay(released_requests.ask)
    assert capsys.readouterr().out.split()[1:] == ["200"] * 9
    shutil.copy(RELEASED / "b.json", bench.folder / "a.json")
    typed = "GET //health?q=café HTTP/1.0\r\n\r\n".encode()
    assert bench.replay(lambda url: raw(url, typed)).endswith(b"ok")


def test_a_compressed_request_is_matched_by_its_content(bench_of):
    bench = bench_of(lambda request: Answer(gzip.decompress(request.body)))

    def lesson(moment, coding):
        body = gzip.compress(b"tea", mtime=moment)
        return lambda url: requests.post(url, body, headers={"Content-Encoding": coding}).text

    assert bench.record(lesson(1, "gzip")) == bench.replay(lesson(2, "X-Gzip")) == "tea"


@pytest.mark.parametrize(
    ("accepts", "coding"),
    [
        ("gzip;q=0", None),
        ("*;q=0.5", "x-gzip"),
        ("*, gzip; q=0.000", None),
        ("br, GZIP", "x-gzip"),
        ("", None),
    ],
)
def test_a_reply_is_packed_only_for_a_client_that_accepts_it(bench_of, accepts, coding):
    bench = bench_of(lambda _: Answer(gzip.compress(b"tea"), [("Content-Encoding", "x-gzip")]))
    bench.record(requests.get)
    reply = bench.replay(lambda url: requests.get(url, headers={"Accept-Encoding": accepts}))
    assert (reply.text, reply.headers.get("content-encoding")) == ("tea", coding)


def test_headers_of_one_connection_go_no_further(bench_of):
    hop = [("Connection", "X-Hop"), ("X-Hop", "1")]
    bench = bench_of(lambda request: Answer(repr(request.headers["x-hop"]).encode(), hop))
    reply = bench.record(lambda url: requests.get(url, headers=dict(hop)))
    assert reply.text == "None" and "x-hop" not in bench.text.lower()


@pytest.mark.parametrize("closes", [False, True])
@pytest.mark.parametrize("piece", [b'{"n": 1}\n', b'{"n": 1}', b"tick", b"\xff\x00"])
def test_an_endless_reply_of_any_type_comes_as_it_is_sent(bench_of, piece, closes):
    left = threading.Event()

    def pieces():
        yield piece
        left.wait(30)

    def lesson(url):
        with httpx.stream("GET", url) as reply:
            first = next(reply.iter_bytes())
        left.set()
        return first

    bench = bench_of(lambda _: Answer(pieces(), [("Content-Type", "application/json")], closes=closes))
    assert bench.both(lesson) == piece


def test_a_streams_pieces_are_replayed_as_they_came(bench_of):
    words = [b"Once", b" upon", " a café".encode()[:-1], b"\xa9"]
    bench = bench_of(lambda _: Answer(words))
    seen = bench.both(lambda url: list(requests.get(url, stream=True).iter_content(None)))
    assert seen == [b"Once", b" upon", b" a caf", "é".encode()]


def test_what_unusual_clients_send(bench_of):
    bench = bench_of(lambda request: Answer([request.path.encode(), request.body]))
    head = "POST /?q=café HTTP/1.1\r\nHost: a\r\nConnection: close\r\n".encode()
    chunks = b"Transfer-Encoding: Chunked\r\n\r\n1;x=y\r\nt\r\n2\r\nea\r\n0\r\nX-Sum: 1\r\n\r\n"

    def lesson(url):
        waiting = raw(url, head + b"Expect: 100-continue\r\nContent-Length: 0\r\n\r\n")
        return raw(url, b"GET /old HTTP/1.0\r\n\r\n"), raw(url, head + chunks), waiting

    old, chunked, waiting = bench.both(lesson)
    assert old.endswith(b"\r\n\r\n/old") and b"chunked" not in old
    assert chunked.endswith(b"/?q=caf%C3%A9\r\n3\r\ntea\r\n0\r\n\r\n")
    assert waiting.startswith(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK")
    assert bench.replay(lambda url: raw(url, head + b"Content-Length: -1\r\n\r\n")).startswith(
        b"HTTP/1.1 400"
    )


@pytest.mark.parametrize(
    ("attributes", "deletes"),
    [
        ("Expires=Thu, 01 Jan 2015 00:00:00 GMT", True),
        ("expires = Thursday, 01-Jan-15 00:00:00 GMT", True),
        ("Expires=Thu Jan  1 00:00:00 2015", True),
        ("Expires=Mon, 01 Jan 1900 00:00:00 GMT", True),
        ("Expires=Fri, 31 Dec 9999 23:59:59 GMT", False),
        ("Expires=Sun, 17 Aug 292278994 07:12:55 GMT", False),
        ("Expires=never", False),
        ("Max-Age=00", True),
        ("Max-Age=-1; Expires=Fri, 31 Dec 9999 23:59:59 GMT", True),
        ("Max-Age=600; Expires=Thu, 01 Jan 1970 00:00:00 GMT", False),
        ("Max-Age=0; Max-Age=600", False),
        ("Max-Age=0.5", False),
        ("Path=/max-age=0", False),
    ],
)
def test_which_cookies_are_deleted(attributes, deletes):
    assert SetCookie(f"a=b; {attributes}").deletes == deletes


def shop_with_sessions(request):
    cookies = {
        "/v1/in": ['id="a b"; Path=/v1', "cart=3; Path=/v1/cart; Max-Age=5", "other=1; Path=/v2"],
        "/v1/out": ["id=; Path=/v1; Expires=Thu, 01 Jan 2015 00:00:00 GMT"],
    }
    headers = [("Set-Cookie", each) for each in cookies.get(request.path, [])]
    return Answer(request.headers.get("Cookie", "").encode(), headers)


def test_a_client_sends_the_cookies_that_it_would_send_to_the_service(bench_of):
    def lesson(url):
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        for path in ("/in", "/me", "/cart", "/out", "/me"):
            opener.open(url + path).close()

    received = []
    bench = bench_of(
        lambda request: received.append(request.headers["Cookie"]) or shop_with_sessions(request)
    )
    bench.url += "/v1"
    lesson(bench.url)
    bench.both(lesson)
    assert received[:5] == received[5:] == [None, 'id="a b"', 'cart=3; id="a b"', 'id="a b"', None]
    assert "Max-Age=5" in bench.text


def test_a_request_that_loses_its_session_gets_no_reply(bench):
    def lesson(keeps_cookies):
        def run(url):
            cookies = requests.post(f"{url}/login").cookies
            return requests.get(f"{url}/me", cookies=cookies if keeps_cookies else None).status_code

        return run

    assert bench.both(lesson(True)) == 200
    with pytest.raises(GaaiError, match=r"GET /me was never recorded.*cookie: session=gaai-stand-in-1"):
        bench.replay(lesson(False))


def test_a_redirect_takes_no_credentials_to_another_host(bench_of):
    received, numbers = [], itertools.count()

    def answer(request):
        received.append((request.headers["Authorization"], request.headers["Cookie"]))
        there = f"http://localhost:{request.server.server_address[1]}/"
        number = next(numbers)
        return Answer(
            b"", [("Location", there), ("Set-Cookie", f"c{number}=v; Path=/")], 302 if number < 2 else 200
        )

    bench_of(answer).both(lambda url: requests.get(url, headers={"Authorization": "Bearer own"}).status_code)
    assert received == [("Bearer own", None), (None, None), (None, "c1=v")]
