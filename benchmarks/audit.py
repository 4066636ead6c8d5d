"""The audit of 2,000 prompts against 2,000 answers, beside a plain nested loop.

    python benchmarks/audit.py [--size N]

It exits 1 if the two disagree, if trying the other answers takes more than a fifth of the loop's time, or
if the whole command takes five times the loop's time or needs 500 MB.
"""

import argparse
import json
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import psutil

from gaai.ga.gate import BANNED_PHRASES, DEGRADED_MARKERS, Gate, load_corpus
from gaai.ga.gate.pool import Pool, members

MOST_TIME = 1 / 5
MOST_COMMAND_TIME = 5
MOST_MEGABYTES = 500
ROUNDS = 3
NOTES = ["C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]

_Result = TypeVar("_Result")


def workload(size: int) -> tuple[list[dict[str, Any]], list[str]]:
    """Answers of 15 to 150 words with Zipf's frequencies, and checks as loose as GA's.

    One entry in four asks only for notes, one for any of three words, one for words, one for a phrase.
    """
    rng = random.Random(8)
    vocabulary = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 10))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    entries, answers = [], []
    for number in range(size):
        words = rng.choices(vocabulary, cum_weights=weights, k=rng.randint(15, 150))
        notes = rng.sample(NOTES, 4)
        answers.append(f"**{notes[0]} major**: {' '.join(words).capitalize()}.\n\nNotes: {' '.join(notes)}.")
        start = rng.randrange(len(words) - 1)
        checks = [
            {"contains": notes[:3]},
            {"contains_any": rng.sample(words, 3)},
            {"contains": rng.sample(words, 2), "not_contains": [rng.choice(vocabulary[2000:])]},
            {"contains": [" ".join(words[start : start + 2]).title()]},
        ][number % 4]
        prompt = f"Question {number}: which notes are in the {notes[0]} major chord?"
        entries.append({"prompt": prompt, "min_length": rng.choice([30, 60, 100]), **checks})
    return entries, answers


def nested_loop(entries: list[dict[str, Any]], answers: list[str]) -> list[list[int]]:
    """What one would write first, given every fair saving short of an index.

    It changes each text's case once, tests each answer once for the phrases banned everywhere, and leaves
    a pair at its first failure.
    """
    everywhere = [phrase.upper() for phrase in (*DEGRADED_MARKERS, *BANNED_PHRASES)]
    texts = [(index, answer.upper()) for index, answer in enumerate(answers) if answer.strip()]
    texts = [(index, text) for index, text in texts if not any(phrase in text for phrase in everywhere)]
    accepted = []
    for entry in entries:
        least = entry["min_length"]
        banned, required, one_of = (
            [each.upper() for each in entry.get(key, [])]
            for key in ("not_contains", "contains", "contains_any")
        )
        passing = []
        for index, text in texts:
            if len(text) >= least and passes(text, required, one_of, banned):
                passing.append(index)
        accepted.append(passing)
    return accepted


def passes(text: str, required: list[str], one_of: list[str], banned: list[str]) -> bool:
    """Written out, because any() and all() would make the loop slower than it need be."""
    for each in required:
        if each not in text:
            return False
    for each in banned:
        if each in text:
            return False
    for each in one_of:
        if each in text:
            return True
    return not one_of


def timed(work: Callable[[], _Result]) -> tuple[_Result, float]:
    """The result, and the processor time that it took."""
    start = time.process_time()
    return work(), time.process_time() - start


def whole_command(entries: list[dict[str, Any]], answers: list[str]) -> tuple[dict[str, Any], float, float]:
    """The JSON report of `gaai audit`, its processor time in seconds, and its peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        pairs = (
            {"prompt": entry["prompt"], "answer": text} for entry, text in zip(entries, answers, strict=True)
        )
        Path(folder, "corpus.yaml").write_text(json.dumps({"prompts": entries}, indent=1))
        Path(folder, "answers.jsonl").write_text("\n".join(map(json.dumps, pairs)))
        arguments = [
            "corpus.yaml",
            "--answers",
            "answers.jsonl",
            "--format",
            "json",
            "--output",
            "report.json",
        ]
        child = subprocess.Popen([sys.executable, "-m", "gaai", "audit", *arguments], cwd=folder)
        process, peak, seconds = psutil.Process(child.pid), 0, 0.0
        while child.poll() is None:
            with suppress(psutil.Error):
                # On Windows, the python of a virtual environment only starts the real one.
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                seconds = sum(sum(each.cpu_times()[:2]) for each in family)
            time.sleep(0.01)
        return json.loads(Path(folder, "report.json").read_text()), seconds, peak / 1e6


def main() -> None:
    """Measure, print, and exit 1 on a miss."""
    parser = argparse.ArgumentParser(description="Time the audit beside a plain nested loop.")
    parser.add_argument("--size", type=int, default=2000)
    size = parser.parse_args().size
    entries, answers = workload(size)
    corpus = load_corpus(json.dumps({"prompts": entries}))

    def indexed() -> list[int]:
        pool, gate = Pool(answers), Gate()
        return [gate.accepted(entry, pool) for entry in corpus.entries]

    loop_times, audit_times = [], []
    for _ in range(ROUNDS):
        plain, seconds = timed(lambda: nested_loop(entries, answers))
        loop_times.append(seconds)
        sets, seconds = timed(indexed)
        audit_times.append(seconds)
    loop_time, audit_time = statistics.median(loop_times), statistics.median(audit_times)
    report, command_time, megabytes = whole_command(entries, answers)

    reported = {each["number"] - 1: each["other_answers_accepted"] for each in report["prompts"]}
    wanted = {
        own: [index + 1 for index in accepted if index != own] if own in accepted else []
        for own, accepted in enumerate(plain)
    }
    same = [list(members(each)) for each in sets] == plain and reported == wanted
    print(f"{size} prompts × {size} answers, {sum(map(len, plain)):,} pairs accepted")
    print(f"nested loop    {loop_time:6.2f} s")
    print(f"other answers  {audit_time:6.2f} s   {audit_time / loop_time:.2f} of the loop's time")
    print(f"same result    {'yes' if same else 'NO'}")
    proposals = sum(each["proposal"] is not None for each in report["prompts"])
    print(f"whole command  {command_time:6.2f} s   {command_time / loop_time:.1f} times the loop's time")
    print(f"  {megabytes:.0f} MB, {report['summary']['mutants']:,} mutants, {proposals:,} proposals")
    slow = audit_time > MOST_TIME * loop_time or command_time > MOST_COMMAND_TIME * loop_time
    sys.exit(not same or slow or megabytes >= MOST_MEGABYTES)


if __name__ == "__main__":
    main()
