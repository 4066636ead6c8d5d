"""Build times of gaai, beside plain Material and markdown-exec in the same run. Linux and macOS.

python benchmarks/build.py [--lessons 20 200 2000] [--runs 3]
"""

import argparse
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

STEPS, PROSE_LINES, LESSONS_IN_A_PART = 5, 150, 50
VOCABULARY = "a lesson shows what the runner prints and each figure in its prose comes from that same run"
# In CI gaai would reuse nothing.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("CI", "GITHUB_ACTIONS")}
ENVIRONMENT["NO_MKDOCS_2_WARNING"] = "1"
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
    if sys.platform == "win32":
        sys.exit("the benchmark runs on Linux and macOS")
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log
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
    costs: dict[str, list[Cost]] = {name: [] for name in ("plain", "exec", "cold", "unchanged")}
    for _ in range(runs):
        for name in ("plain", "exec"):
            costs[name].append(measure(folder / name, "-m", "mkdocs", "build", "--strict"))
        shutil.rmtree(folder / "gaai/.gaai")
        for name in ("cold", "unchanged"):
            costs[name].append(measure(folder / "gaai", "-m", "gaai", "build"))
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
    (folder / "gaai/work.py").write_text(WORK, encoding="utf-8")
    measure(folder / "gaai", "-m", "gaai", "build")
    return {
        name: Cost(
            statistics.median(each.seconds for each in found),
            statistics.median(each.megabytes for each in found),
        )
        for name, found in costs.items()
    }


def save(folder: Path, lessons: str, runs: int) -> float:
    """The median time from saving a page's prose until `mkdocs serve` answers with it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    line = [sys.executable, "-m", "mkdocs", "serve", "--livereload", "-a", address]
    with subprocess.Popen(line, cwd=folder, env=ENVIRONMENT, stderr=subprocess.DEVNULL) as server:

        def wait_for(text: str) -> None:
            while server.poll() is None:
                with suppress(OSError), opener.open(f"http://{address}/lessons/part0/l1/") as answer:
                    if text.encode() in answer.read():
                        return
                time.sleep(0.01)
            sys.exit(f"the server of {folder.name} has ended")

        try:
            wait_for("result 14")
            times = []
            for run in range(runs):
                time.sleep(1)
                with (folder / lessons / "part0/l1.md").open("a", encoding="utf-8") as file:
                    file.write(f"\nSave number {run}.\n")
                start = time.perf_counter()
                wait_for(f"Save number {run}.")
                times.append(time.perf_counter() - start)
        finally:
            server.terminate()
    return statistics.median(times)


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, nargs="+", default=[20, 200, 2000])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    columns = ["Lessons", "Plain Material", "markdown-exec", "gaai, cold", "gaai, unchanged"]
    columns += ["Cold ÷ markdown-exec", "Unchanged ÷ plain", "A save, plain", "A save, gaai", "Save ÷ plain"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for count in options.lessons:
        with tempfile.TemporaryDirectory(prefix="gaai-benchmark-") as folder:
            costs = compare(Path(folder), count, options.runs)
            plain = save(Path(folder, "plain"), "docs/lessons", options.runs)
            own = save(Path(folder, "gaai"), "lessons", options.runs)
        builds = [f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in costs.values()]
        saves = [f"{plain:.2f} s", f"{own:.2f} s", f"{own / plain:.2f}"]
        ratios = [
            costs[one].seconds / costs[other].seconds
            for one, other in (("cold", "exec"), ("unchanged", "plain"))
        ]
        print(
            f"| {count} | {' | '.join([*builds, *(f'{ratio:.2f}' for ratio in ratios), *saves])} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
