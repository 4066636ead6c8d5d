"""Build times of gaai, beside plain Material and markdown-exec in the same run. Linux and macOS.

python benchmarks/build.py [--lessons 20 200 2000] [--runs 3]
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

STEPS, PROSE_LINES, LESSONS_IN_A_PART = 5, 150, 50
VOCABULARY = "a lesson shows what the runner prints and each figure in its prose comes from that same run"
CONFIG = """\
site_name: Benchmark
theme: {name: material, font: false, features: [navigation.prune]}
markdown_extensions: [admonition, pymdownx.details, pymdownx.superfences]
plugins: [search%s]
"""
WORK = """\
import time

def work(lesson, step):
    end = time.thread_time() + 0.020
    while time.thread_time() < end:
        sum(range(1000))
    return f"result {lesson * 10 + step}"
"""
# What gaai adds to MkDocs: reading the course, checking the cache, comparing, and expanding the pages.
OWN_SHARE = """\
from pathlib import Path
from gaai.engine import load_course, run_lessons
from gaai.site.commands import expand_pages
from gaai.engine.publication import Publication

course = load_course(Path.cwd())
results = {result.lesson.id: result for result in run_lessons(course, course.select(), reuse=True)}
publication = Publication.of(course, lambda lesson: results[lesson.id])
expand_pages(publication)
assert all(result.cached for result in results.values()) and not publication.problems
"""


@dataclass(frozen=True)
class Cost:
    """Wall time, and the peak memory of the largest process."""

    seconds: float
    megabytes: float


def page(number: int, blocks: list[str]) -> str:
    """A section for each block, each with its share of the prose."""
    words, lines = random.Random(number), [f"# Lesson {number}", ""]
    for step, block in enumerate(blocks):
        lines += [f"## Step {step}", ""]
        for line in range(PROSE_LINES // STEPS):
            lines.append("" if line % 6 == 5 else " ".join(words.choices(VOCABULARY.split(), k=14)) + ".")
        lines += [block, ""]
    return "\n".join(lines)


def write_courses(folder: Path, count: int) -> None:
    """The same course three times: with its outputs pasted in, for markdown-exec, and for gaai."""
    files = {"exec/work.py": WORK, "gaai/work.py": WORK}
    for name, plugins in (("plain", ""), ("exec", ", markdown-exec"), ("gaai", ", macros, gaai")):
        files |= {f"{name}/mkdocs.yml": CONFIG % plugins, f"{name}/docs/index.md": "# Home\n"}
    for number in range(count):
        stem, steps = f"lessons/part{number // LESSONS_IN_A_PART}/l{number}", range(STEPS)
        calls = [f"print(work({number}, {step}))" for step in steps]
        pasted = [f"```text\nresult {number * 10 + step}\n```" for step in steps]
        executed = [
            f'```python exec="on" result="text"\nfrom work import work\n{call}\n```' for call in calls
        ]
        shown = [f'{{{{ show("s{step}") }}}}' for step in steps]
        functions = [f"\n@step\ndef s{step}():\n    {calls[step]}\n" for step in steps]
        files[f"plain/docs/{stem}.md"] = page(number, pasted)
        files[f"exec/docs/{stem}.md"] = page(number, executed)
        files[f"gaai/{stem}.md"] = f"---\nrunner: l{number}.py\n---\n" + page(number, shown)
        files[f"gaai/{stem}.py"] = "from gaai import step\nfrom work import work\n" + "".join(functions)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def measure(folder: Path, *arguments: str, status: int = 0) -> Cost:
    """Run Python as a whole process."""
    environment = os.environ | {"NO_MKDOCS_2_WARNING": "1"}
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=environment, stdout=log, stderr=log
        )
        _, ended, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(ended)
        if process.returncode != status:
            log.seek(0)
            sys.exit(f"{arguments} exited with {process.returncode}:\n{log.read().decode()[-3000:]}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def compare(folder: Path, count: int, runs: int) -> dict[str, Cost]:
    """Medians of rounds in which each build takes its turn."""
    write_courses(folder, count)
    measure(folder / "gaai", "-m", "gaai", "accept")
    costs: dict[str, list[Cost]] = {name: [] for name in ("plain", "exec", "cold", "unchanged", "own")}
    for _ in range(runs):
        for name in ("plain", "exec"):
            costs[name].append(measure(folder / name, "-m", "mkdocs", "build", "--strict"))
        shutil.rmtree(folder / "gaai/.gaai")
        for name in ("cold", "unchanged"):
            costs[name].append(measure(folder / "gaai", "-m", "gaai", "build"))
        costs["own"].append(measure(folder / "gaai", "-c", OWN_SHARE))
    for name in ("plain", "exec", "gaai"):
        if "result 14" not in (folder / name / "site/lessons/part0/l1/index.html").read_text(
            encoding="utf-8"
        ):
            sys.exit(f"the {name} site lacks its outputs")
    # A fast build counts only if it is never stale: a changed helper must show as drift.
    (folder / "gaai/work.py").write_text(
        WORK.replace("result", "RESULT").replace("0.020", "0"), encoding="utf-8"
    )
    measure(folder / "gaai", "-m", "gaai", "build", status=1)
    return {
        name: Cost(
            statistics.median(each.seconds for each in found),
            statistics.median(each.megabytes for each in found),
        )
        for name, found in costs.items()
    }


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, nargs="+", default=[20, 200, 2000])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    columns = ["Lessons", "Plain Material", "markdown-exec", "gaai, cold", "gaai, unchanged"]
    columns += ["Cold ÷ markdown-exec", "Unchanged ÷ plain", "gaai's own share"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for count in options.lessons:
        with tempfile.TemporaryDirectory(prefix="gaai-benchmark-") as folder:
            costs = compare(Path(folder), count, options.runs)
        *builds, own = (f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in costs.values())
        ratios = [
            costs[one].seconds / costs[other].seconds
            for one, other in (("cold", "exec"), ("unchanged", "plain"))
        ]
        print(
            f"| {count} | {' | '.join([*builds, *(f'{ratio:.2f}' for ratio in ratios), own])} |", flush=True
        )


if __name__ == "__main__":
    main()
