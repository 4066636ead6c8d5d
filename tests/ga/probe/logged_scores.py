"""Compare the course's embedders with the scores in GA's logs, asking them over HTTP as GA did.

python -m tests.ga.probe.logged_scores CAPTURES
"""

import json
import sys
from pathlib import Path

import httpx
import numpy

from gaai.engine import load_course
from gaai.ga.probe.captures import Captures
from gaai.ga.probe.sentences import sentence_embedder
from gaai.ga.probe.settings import Hosts
from gaai.services import loopback

TOLERANCE = 0.001


def differences(folder, hosts, scenario):
    """For each logged candidate: how far our base score is from GA's, the message and the intent."""
    lines = (folder / "steered/embedder.jsonl").read_text("utf-8").splitlines()
    inputs = [json.loads(line)["body"].get("input", []) for line in lines]
    batches = [texts for texts in inputs if len(texts) > 1]
    intents = Captures(folder, hosts, "steered").intents()
    embedder = sentence_embedder(hosts.embedding_model, hosts.scenario(scenario).embedder)
    with loopback.serving(embedder.answer) as url, httpx.Client(trust_env=False, timeout=60) as client:

        def embed(texts):
            reply = client.post(f"{url}/api/embed", json={"model": hosts.embedding_model, "input": texts})
            return numpy.array(reply.json()["embeddings"])

        vectors = dict(zip(intents, map(embed, batches[: len(intents)]), strict=True))
        for message, _, reply in Captures(folder, hosts, scenario).whole("").exchanges():
            [query] = embed([message.strip().lower()])
            for each in reply.candidates:
                # GA caps the score at 1, and logs the base as that less the hint.
                base = min((vectors[each.intent] @ query).max(), 1 - each.hint)
                yield abs(base - each.base), message, each.intent


def main(folder):
    hosts = Hosts.read(load_course(Path.cwd()).settings.values["hosts"])
    scenarios = [name for name, scenario in hosts.scenarios.items() if scenario.embedder]
    if not scenarios:
        sys.exit("No scenario has an embedder.")
    for scenario in scenarios:
        found = list(differences(folder, hosts, scenario))
        worst, message, intent = max(found)
        print(f"{scenario}: {len(found)} logged scores, and the largest difference is {worst:.5f}")
        if not worst <= TOLERANCE:
            sys.exit(f"That is over {TOLERANCE}, for {intent} and {message!r}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
