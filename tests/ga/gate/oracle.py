"""Copies what GA's own test code said of each captured reply into ga_verdicts.json.

python -m tests.gate.oracle CAPTURES CHECKOUT

Each capture is a folder with exchanges.jsonl, perhaps gzipped, and verdicts.jsonl.
"""

import gzip
import json
import re
import sys
from pathlib import Path

from gaai.ga.gate import CORPUS_PATH, Reply, load_corpus

FILE = Path(__file__).with_name("ga_verdicts.json")
# The start of GA's message for each check; a group takes the string or number that the message names.
CHECKS = {
    "http": r"HTTP (\d+)",
    "min_length": r"too short \((\d+)",
    "not_contains": r'contained banned phrase: "(.*)"',
    "contains": r'missing required substring: "(.*)"',
    "contains_any": r"none of contains_any()",
    "routes_to": r"routed to '(.*?)'",
    "expected_grounding": r"grounding '.*' but expected '(.*)'",
    "signature": r"canonical signature mismatch: .* expects agent.id '(.*?)'",
}


def verdict_of(failure):
    if failure is None:
        return "pass"
    message = failure.split(" → ", 1)[1]
    (verdict,) = [
        f"{check} {found[1]}" for check, form in CHECKS.items() if (found := re.match(form, message))
    ]
    return verdict.strip()


def replies_in(capture):
    plain = capture / "exchanges.jsonl"
    data = plain.read_bytes() if plain.exists() else gzip.decompress(Path(f"{plain}.gz").read_bytes())
    replies = {}
    for exchange in map(json.loads, data.splitlines()):
        if exchange["response"]["status"] in (200, 500) and exchange["request"]["method"] == "POST":
            key = json.loads(exchange["request"]["body"])["message"], exchange.get("steered_to")
            replies[key] = Reply(exchange["response"]["status"], json.loads(exchange["response"]["body"]))
    return replies


def seen_by_the_gate(reply):
    steps = [(step.name, step.agent, step.text("routing.confidence")) for step in reply.trace]
    return reply.status, reply.answer, reply.agent, reply.routing_method, reply.grounding, steps


def main(captures, checkout):
    """A row is a prompt's number, its verdict, and its reply: an error's status, or the recording with it."""
    corpus = load_corpus((checkout / CORPUS_PATH).read_text(encoding="utf-8"))
    steered = replies_in(captures / "every-intent")
    rows = {}
    for capture in sorted(path.parent for path in captures.glob("*/verdicts.jsonl")):
        replies = replies_in(capture)
        for said in map(json.loads, (capture / "verdicts.jsonl").read_bytes().splitlines()):
            key = corpus.entry(said["n"]).prompt, said["steered_to"]
            if replies[key].status != 200:
                reply = replies[key].status
            elif said["steered_to"]:
                assert seen_by_the_gate(replies[key]) == seen_by_the_gate(steered[key])
                reply = "steered"
            else:
                reply = "no-model"
            name = f"{capture.name} {said['steered_to'] or ''}".strip()
            rows.setdefault(name, []).append([said["n"], verdict_of(said["failure"]), reply])
    lines = (f"{json.dumps(name)}:{json.dumps(each, separators=',:')}" for name, each in rows.items())
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
