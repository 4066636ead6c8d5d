"""Running live cells and exercises under Pyodide in Node, from the very files that a site publishes."""

import json
import os
import pickle
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from gaai.engine import Course, Result
from gaai.engine.checking.differences import differences
from gaai.engine.running.journal import RunLog, to_result
from gaai.engine.running.runs import lesson_job, processors
from gaai.engine.running.seal import sealed
from gaai.engine.running.trials import Trial, each_once, trials
from gaai.errors import CannotRun, Drift, GaaiError
from gaai.runtime.job import Exit
from gaai.site import npm
from gaai.site.live import files as live
from gaai.site.live.reader import ROOT

_WHERE = " under Pyodide"
_TIMEOUT_FACTOR = 3  # a lesson's time limit is for native Python, and Pyodide is slower


def check_in_browser(
    course: Course, results: Sequence[Result], jobs: int | None
) -> tuple[int, list[GaaiError]]:
    """Count the live cells and exercises, and list their problems. `results` must match expected/."""
    plans = [(result, plan) for result in results if (plan := list(trials(result.lesson.cells)))]
    if plans and not (shutil.which("node") and live.pyodide_folder(course.root)):
        mend = f"install Node.js, then run `npm install {npm.pinned(npm.PYODIDE)}` in the course's folder"
        return 0, [CannotRun("--browser needs Node.js and Pyodide", mend=mend)]
    with ThreadPoolExecutor(jobs or processors()) as pool:
        found = list(pool.map(lambda each: _check(course, *each), plans))
    total = sum(not trial.must_fail for _, plan in plans for trial in plan)
    return total, each_once(each for problems in found for each in problems)


def _check(course: Course, result: Result, plan: list[Trial]) -> list[GaaiError]:
    lesson, problems = result.lesson, list[GaaiError]()
    full_job = replace(lesson_job(course, lesson), root=ROOT)
    logs, reason = _run(course, result, plan, full_job.timeout * _TIMEOUT_FACTOR)
    masks = [*course.settings.masks, *lesson.options.masks]
    for trial, log in zip(plan, logs, strict=False):
        events, segments, undrawn = pickle.loads(log)
        job = trial.job(full_job)
        outcome = to_result(lesson, job, RunLog(events, segments, Exit(0)), masks)
        found = trial.problems(job, outcome, _WHERE) or _drift(trial, result, outcome)
        for error in undrawn:
            error.message = f"{trial.title} has a view that can't be drawn{_WHERE}: {error.message}"
        problems += [each.at(lesson.page, trial.cell.line) for each in (*found, *undrawn)]
    if len(logs) < len(plan):
        trial = plan[len(logs)]
        mend = "make it lighter, or let it use only packages that Pyodide can load here"
        message = f"{trial.title} did not end{_WHERE}"
        problems.append(CannotRun(message, file=lesson.page, line=trial.cell.line, detail=reason, mend=mend))
    return problems


def _drift(trial: Trial, accepted: Result, outcome: Result) -> list[GaaiError]:
    """Compare the output under Pyodide with the accepted one, if the trial ran that cell's own code."""
    step = next((each for each in accepted.steps if each.name == trial.beside.name), None)
    code = trial.edits.get(trial.cell.name, trial.beside.code)
    if not step or step.rules.varies or trial.must_fail or code != trial.beside.code:
        return []
    if trial.edits:
        output = replace(outcome.outputs[trial.cell.name], figures=step.output.figures)
    else:
        output = outcome.outputs[step.name]
    found = differences(step.output, output, ("expected", "Pyodide"), tolerance=step.rules.tolerance)
    mend = "leave out what depends on Python's version or word size, or give the cell a tolerance or varies"
    return [
        Drift(f"changed{_WHERE}: the {what} of {trial.title}", detail=detail, mend=mend)
        for what, detail in found
    ]


def _run(course: Course, result: Result, plan: list[Trial], seconds: float) -> tuple[list[bytes], str]:
    """Run the trials in Node. Return the log of each one that finished, and why the next did not."""
    with tempfile.TemporaryDirectory(prefix="gaai-") as name:
        folder = Path(name)
        order = {
            "pyodide": f"{live.pyodide_folder(course.root)}/pyodide.mjs",
            "environment": sealed({}, secrets=()),
            "requests": [{"name": trial.cell.name, "edits": trial.edits, "labels": {}} for trial in plan],
        }
        (folder / "order.json").write_text(json.dumps(order))
        (folder / "gaai.zip").write_bytes(live.runtime_archive())
        (folder / "lesson.zip").write_bytes(live.lesson_archive(course, result))
        (folder / "package.json").write_text('{"type": "module"}')  # or Node reads .js files as scripts
        for script in ("check.mjs", "python.js", "interpreters.js"):
            shutil.copy(live.SCRIPTS / script, folder)
        try:
            environment = sealed(os.environ, secrets=())
            reason = subprocess.run(
                ["node", "check.mjs"], cwd=folder, env=environment, capture_output=True, timeout=seconds
            ).stderr.decode(errors="replace")[-2000:]
        except subprocess.TimeoutExpired:
            reason = f"It was stopped after {seconds:g} s."
        logs = (folder / f"{number}.log" for number in range(len(plan)))
        return [path.read_bytes() for path in logs if path.exists()], reason
