"""Problems as GitHub Actions shows them: annotations on their lines, and a summary of the job."""

import html
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gaai import github_log
from gaai.errors import GaaiError, flatten, printable
from gaai.files import shown_path

_MOST_ANNOTATIONS = 9  # GitHub shows ten errors a step, and one tells of the exit code
_SUMMARY_LIMIT = 1_000_000  # bytes. GitHub drops a step's summary of more than 1 MiB
_CUT = "\n… The job's log has the rest."
_WRAPPING = len(f"\n<pre>{_CUT}</pre>\n".encode())


def report(problems: Sequence[GaaiError], verdict: str, root: Path, *, title: str = "gaai check") -> None:
    """Annotate and summarise, if this is a job on GitHub Actions."""
    if github_log.is_job():
        _annotate(problems, root)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "ab") as file:  # an earlier command of the step may have written there
            file.write(f"### {title}\n\n<p>{html.escape(verdict)}</p>\n".encode())
            file.writelines(_summary(problems, _SUMMARY_LIMIT - file.tell()))


@contextmanager
def reporting(root: Path) -> Iterator[None]:
    """Report the problems that stop a build or an export."""
    try:
        yield
    except GaaiError as error:
        report(flatten(error), "Nothing was published.", root, title="gaai")
        raise


def _annotate(problems: Sequence[GaaiError], root: Path) -> None:
    """Each file gets an annotation before any gets a second."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or root).resolve()
    first = {problem.file: problem for problem in reversed(problems)}
    ranked = sorted(problems, key=lambda problem: first[problem.file] is not problem)
    for problem in ranked[:_MOST_ANNOTATIONS]:
        github_log.send_command(_annotation(problem, root, workspace))
    if rest := ranked[_MOST_ANNOTATIONS:]:
        words = f"The job's summary has {len(rest)} more, and {len(problems)} in all."
        github_log.send_command(f"::warning title=gaai::{words}")


def _summary(problems: Sequence[GaaiError], room: int) -> Iterator[bytes]:
    """All problems in `room` bytes. The longest are cut, so that none crowds another out."""
    texts = [html.escape(str(problem), quote=False).encode() for problem in problems]
    longest = room
    for done, size in enumerate(sorted(map(len, texts))):
        if size > (longest := room // (len(texts) - done) - _WRAPPING):
            break
        room -= size + _WRAPPING
    for text in texts if longest > 0 else ():
        shown = text.decode() if len(text) <= longest else text[:longest].decode(errors="ignore") + _CUT
        yield f"\n<pre>{shown}</pre>\n".encode()


def _annotation(problem: GaaiError, root: Path, workspace: Path) -> str:
    place = ""
    if problem.file:
        name = _escaped(shown_path(root / problem.file, workspace))
        place += f"file={name.replace(':', '%3A').replace(',', '%2C')},"
    if problem.line:
        place += f"line={problem.line},"
    parts = problem.message, problem.detail, problem.mend and f"To mend: {problem.mend}"
    return f"::error {place}title=gaai::" + _escaped("\n".join(filter(None, parts)))


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
