"""What the site and the export have in common in showing a step."""

import shlex
from collections.abc import Iterator

from gaai.engine import Lesson, Output, StepResult
from gaai.engine.chunks import whole_lines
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
    varies = "; it varies from run to run" if step.rules.varies else ""
    if not step.replays:
        return (
            ("Varies", "this output differs from run to run")
            if varies
            else ("Live", "computed by the lesson's code")
        )
    recordings = dict.fromkeys(
        ("a historical recording" if each.historical else "a recording")
        + (f" of commit {each.commit[:7]}" if each.commit else "")
        + f", made on {each.date}"
        + (f" ({each.note.rstrip('.')})" if each.note else "")
        for each in step.replays
    )
    return "Replayed", "from " + " and ".join(recordings) + varies


def reproduction(lesson: Lesson, step: StepResult) -> str:
    """The command that prints this step's output."""
    return f"{lesson.command('run')} --step {shlex.quote(step.name)}"
