"""A host that behaves as GA's does in some captures, request for request, unless told to misbehave.

    python captured_host.py CAPTURES [--warm-up SECONDS] [--lag SECONDS] [--fault NAME] [--report FILE]

Like GA, it listens before its warm-up ends, embeds each intent's texts over one kept-alive connection,
routes a message by its embedding, and logs a request's entries after the reply. It imports nothing of gaai.
It obeys the settings that the captures vary, and refuses to start with values of which they show nothing.
"""

import argparse
import gzip
import http.client
import json
import os
import random
import re
import signal
import socketserver
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("captures", type=Path)
parser.add_argument("--warm-up", type=float, default=0)
parser.add_argument("--lag", type=float, default=0)
parser.add_argument("--fault", default="")
parser.add_argument("--report", type=Path, help="where to append its processes and environment")
parser.add_argument("--server", default="Kestrel")
parser.add_argument("--replace", nargs=2, default=["", ""], help="text to change in each reply")
parser.add_argument("--api-key")
parser.add_argument("--state", type=Path, help="the folder for its telemetry")
options = parser.parse_args()
fault = options.fault

PORT = int(os.environ["ASPNETCORE_URLS"].rpartition(":")[2])
STRAY = "warn: GA.Background[0]\n      Something that no request caused\n"
printing = threading.Lock()
warm = threading.Event()


def setting(name, default=""):
    return os.environ.get(name, default)


def check_settings():
    captured = json.loads(read(options.captures / "no-model/settings.json"))
    for name in ("Chatbot__Mode", "Chatbot__PathBase", "IX__External__Enabled"):
        if setting(name, captured[name]) != captured[name]:
            sys.exit(f"No capture has {name}={setting(name)}")
    if setting("Chatbot__FallbackMinConfidence", "0") != "0":
        sys.exit("No capture has this Chatbot__FallbackMinConfidence")
    if setting("Anthropic__ApiKey", setting("ANTHROPIC_API_KEY")):
        sys.exit("GA would call Anthropic")


def keep_telemetry(switch, message):
    if options.state and setting(switch) != "1":
        with (options.state / switch).open("a", encoding="utf-8") as file:
            print(message, file=file)


def emit(text):
    """Without the two logging settings, the log is that of the `race` capture."""
    level = setting("Logging__LogLevel__Microsoft.AspNetCore.Hosting.Diagnostics")
    if text.startswith("info: Microsoft.AspNetCore.Hosting.Diagnostics") and level != "Information":
        return
    if setting("Logging__Console__FormatterOptions__IncludeScopes") != "true":
        text = re.sub(r"(?m)^ +=> .*\n", "", text)
    with printing:
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def read(path):
    packed = path.with_name(path.name + ".gz")
    return (gzip.decompress(packed.read_bytes()) if packed.exists() else path.read_bytes()).decode()


def moved(text):
    """As if built elsewhere, and with this run's model address."""
    nowhere = os.environ["Ollama__Endpoint"].removeprefix("http://")  # noqa: SIM112
    return re.sub(r"127\.0\.0\.1:9\b", nowhere, text).replace("/src/ga/", "/opt/my Apps/Common/ga/")


class Runs:
    """The captured runs of one scenario: how the first one started, and each request's reply and entries."""

    def __init__(self, names):
        self.start, self.exchanges, self.axes = [], {}, set()
        for run in filter(Path.exists, (options.captures / name for name in names)):
            log = {}
            for entry in re.split(r"(?m)^(?=\w{4}: )", moved(read(run / "host.log"))):
                traced = re.search(r"TraceId:(\w+)", entry)
                log.setdefault(traced and traced[1], []).append(entry)
            self.start = self.start or [entry for entry in log[None] if "shutting down" not in entry]
            for captured in map(json.loads, read(run / "exchanges.jsonl").splitlines()):
                sent = captured["request"]
                trace_id = sent["headers"]["traceparent"].split("-")[1]
                key = sent["path"], sent["body"] or "", captured.get("axis")
                self.exchanges.setdefault(key, (captured["response"], log[trace_id], trace_id))
                self.axes |= {captured.get("axis")} - {None}


class Router:
    def __init__(self):
        address = os.environ["Ollama__BaseUrl"].removeprefix("http://")  # noqa: SIM112
        self.connection = http.client.HTTPConnection(address)
        self.vectors = []

    def embed(self, texts, model="bge-large"):
        body = json.dumps({"model": model, "input": texts, "options": None}).encode()
        self.connection.request("POST", "/api/embed", iter([body[:9], body[9:]]))
        response = self.connection.getresponse()
        assert not response.will_close
        return json.load(response)["embeddings"]

    def learn(self, axis):
        self.vectors.append(self.embed([f"intent {axis}", f"an example of intent {axis}"])[0])

    def route(self, message):
        [query] = self.embed([message.lower()])
        keep_telemetry("GA_ROUTING_NO_TELEMETRY", message)
        keep_telemetry("GA_QUERY_EMBEDDING_NO_LOG", message)
        scores = [sum(map(float.__mul__, query, vector)) for vector in self.vectors]
        return scores.index(max(scores)) if max(scores) >= 0.64 else None

    def has_other_model(self):
        try:
            return self.embed(["an agent"], model="nomic-embed-text")
        except ConnectionError:
            self.connection.close()
            return False


def has_embedder():
    try:
        router.connection.connect()
    except ConnectionRefusedError:
        return False
    return True


def warm_up():
    time.sleep(options.warm_up)
    if steered:
        for axis in range(len(runs.axes) - (fault == "loses-batch")):
            router.learn(axis)
        assert router.route("warmup") is None
    if fault == "logs-lost-batch":
        emit(
            "warn: GA.Router[0]\n      SemanticIntentRouter: example embedding failed; router will degrade\n"
        )
    if fault == "no-index":
        emit("warn: GA.Search[0]\n      OPTK voicing index not found; falling back to CPU voicing search\n")
    for entry in runs.start:
        if "cache warmed" in entry and fault == "never-warm":
            return
        if "Voicing search warmup completed" in entry and fault == "no-index":
            time.sleep(0.3)
        if ("warmup completed" if fault == "no-index" else "cache warmed") in entry:
            warm.set()
        emit(entry)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if not warm.is_set():
            return self.send(500, '{"title": "Asked before the warm-up ended"}')
        path = self.path.partition("?")[0].removeprefix("/chatbot")
        response, entries, old_id = self.find(path, body)
        if '"agentId":"voicing"' in response["body"]:
            keep_telemetry("GA_VOICING_NO_TELEMETRY", body)
        trace_id = self.headers.get("traceparent", f"00-{os.urandom(16).hex()}").split("-")[1]
        text = moved(response["body"]).replace(old_id, trace_id).replace(*options.replace)
        text = re.sub(r'"elapsedMs":\d+', lambda _: f'"elapsedMs":{random.randrange(999)}', text)
        text = re.sub(r"run_\w+", f"run_{os.urandom(16).hex()}", text)
        if not self.misbehave(text, body):
            self.send(response["status"], text, response["headers"]["Content-Type"])
        entries = [entry.replace(old_id, trace_id) for entry in entries]
        if fault != "no-log":
            threading.Thread(target=log_late, args=([STRAY, *entries],), daemon=True).start()
        return None

    do_POST = do_GET

    def find(self, path, body):
        if not steered:
            return runs.exchanges[path, body, None]
        message = json.loads(body)["message"]
        for axis in runs.axes:
            known = runs.exchanges.get((path, body, axis))
            if known and not any(" top=" in entry for entry in known[1]):
                return known  # A guard answered.
        if fault == "late-batch":
            router.learn(len(runs.axes))
        axis = router.route(message)
        if fault == "misroutes" and message != "hello there":
            axis = next(other for other in runs.axes - {axis} if (path, body, other) in runs.exchanges)
        found = runs.exchanges[path, body, 0 if fault == "one-intent" else axis]
        assert found[0]["status"] == 200 or not router.has_other_model()
        return found

    def misbehave(self, text, body):
        match fault:
            case "dies" if "Cmaj7" in body:
                emit("Unhandled exception. Out of memory\n")
                os._exit(134)
            case "hangs":
                time.sleep(600)
            case "busy":
                response = json.loads(read(options.captures / "busy/exchanges.jsonl").split("\n")[0])[
                    "response"
                ]
                self.send(response["status"], response["body"])
            case "html":
                self.send(200, "<!DOCTYPE html><title>Sign in</title>", "text/html")
            case "malformed":
                self.send(200, text[:40])
            case "huge":
                self.send(200, json.dumps({"naturalLanguageAnswer": "la " * 400_000}))
            case "varies":
                self.send(200, json.dumps({"naturalLanguageAnswer": os.urandom(8).hex()}))
            case "echoes":
                seen = [self.path, self.headers["Authorization"], options.api_key, os.environ.get("HOME")]
                seen += [os.environ.get(name) for name in ("GIVEN_TOKEN", "VoicingSearch__OpticIndexPath")]
                self.send(200, json.dumps({"naturalLanguageAnswer": " ".join(filter(None, seen))}))
            case _:
                return False
        return True

    def send(self, status, text, kind="application/json"):
        data = text.encode()
        self.send_response_only(status)
        self.send_header("Content-Type", kind)
        self.send_header("Date", self.date_time_string())
        self.send_header("Server", options.server)
        self.send_header("Set-Cookie", "session=cookie-of-the-host")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.write(b"%x\r\n%s\r\n0\r\n\r\n" % (len(data), data))


def log_late(entries):
    for entry in entries:
        time.sleep(random.uniform(0, options.lag / len(entries)))
        emit(entry)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True


check_settings()
router = Router()
steered = has_embedder()
no_fallback = setting("Chatbot__FallbackMinConfidence") == "0"
steered_runs = ["steered", "every-intent"] if no_fallback else ["steered-with-fallback"]
runs = Runs(steered_runs if steered else ["no-model"])
if options.report:
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(120)"]
    children = [subprocess.Popen(sleeper, start_new_session=apart).pid for apart in (False, fault != "exits")]
    with options.report.open("a") as report:
        print(json.dumps({"pids": [os.getpid(), *children], "environment": dict(os.environ)}), file=report)
if fault == "exits":
    sys.exit("No such assembly")
if fault == "stubborn":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

threading.Thread(target=warm_up, daemon=True).start()
time.sleep({"listens-late": 0.3, "never-listens": 600}.get(fault, 0))
Server(("127.0.0.1", PORT), Handler).serve_forever()
