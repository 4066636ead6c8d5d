"""The benchmark's own loop is an independent reading of GA's rules. No time is measured here."""

import json

from benchmarks.audit import nested_loop, workload
from gaai.ga.gate import Gate, load_corpus
from gaai.ga.gate.pool import Pool, members


def test_the_pool_gives_the_result_of_the_benchmarks_loop():
    entries, answers = workload(200)
    pool, corpus = Pool(answers), load_corpus(json.dumps({"prompts": entries}))
    accepted = [list(members(Gate().accepted(entry, pool))) for entry in corpus.entries]
    assert accepted == nested_loop(entries, answers)
    assert 200 < sum(map(len, accepted)) < 200 * 199
