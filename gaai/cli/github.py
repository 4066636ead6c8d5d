"""Problems as GitHub Actions shows them: annotations on their lines, and a summary of the job."""

import html
import os
from collections.abc import Sequence
from pathlib import Path

from gaai.errors import GaaiError, printable
from gaai.files import shown_path

_SUMMARY_LIMIT = 500_000  # GitHub drops a summary of more than 1 MiB


def report(problems: Sequence[GaaiError], verdict: str, root: Path) -> None:
    """Annotate and summarise, if this is a job on GitHub Actions."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        workspace = Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()
        for problem in problems:
            print(_annotation(problem, root, workspace))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        parts, size = [f"### gaai check\n\n<p>{html.escape(verdict)}</p>\n"], 0
        for problem in problems:
            part = f"\n<pre>{html.escape(str(problem))}</pre>\n"
            if (size := size + len(part.encode())) > _SUMMARY_LIMIT:
                parts.append("\nThe job's log has the rest.\n")
                break
            parts.append(part)
        with open(summary, "a", encoding="utf-8") as file:
            file.writelines(parts)


def _annotation(problem: GaaiError, root: Path, workspace: Path) -> str:
    place = {
        "file": problem.file and shown_path(root / problem.file, workspace),
        "line": problem.line,
        "title": "gaai",
    }
    properties = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in place.items()
        if value
    )
    body = "\n".join(
        filter(None, [problem.message, problem.detail, problem.mend and f"To mend: {problem.mend}"])
    )
    return f"::error {properties}::{_escaped(body)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
