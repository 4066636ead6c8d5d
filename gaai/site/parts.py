"""What the site and the export have in common in showing a step."""

import shlex
from collections.abc import Iterator

from gaai.engine import Lesson, Output, StepResult
from gaai.pages.markup import whole_lines
from gaai.runtime.events import View


def parts(output: Output) -> Iterator[tuple[str, View | None]]:
    """An output's text in pieces, each with the view that stands for it, if one does."""
    lines, position = whole_lines(output.text), 0
    if not output.views:
        yield output.text, None
        return
    for view in [*output.views, None]:
        first, end = view.span if view else (len(lines), len(lines))
        # Blank lines next to a view only set it apart in the transcript.
        if (between := "".join(lines[position:first])).strip():
            yield between.strip("\n"), None
        if view:
            yield "".join(lines[first:end]), view
        position = end


def origin(step: StepResult) -> tuple[str, str]:
    """Where an output comes from: a word, and what there is to add."""
    if step.skipped:
        return "Not run again", "the accepted output"
    if not step.replays:
        return "Live", "computed by the lesson's runner"
    recordings = dict.fromkeys(
        ("a historical" if each.historical else "a")
        + f" recording of commit {each.commit[:7]}, made on {each.date}"
        + (f" ({each.note.rstrip('.')})" if each.note else "")
        for each in step.replays
    )
    return "Replayed", "from " + " and ".join(recordings)


def reproduction(lesson: Lesson, step: StepResult) -> str:
    """The command that prints this step's output."""
    return f"{lesson.command('run')} --step {shlex.quote(step.name)}"
