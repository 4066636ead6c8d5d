"""What the site and the export have in common in showing a step."""

import shlex
from collections.abc import Iterator, Mapping

from gaai.engine import Lesson, Output, StepResult
from gaai.engine.source.chunks import whole_lines
from gaai.pages.words import gettext_for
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


def origin(step: StepResult, labels: Mapping[str, str]) -> tuple[str, str]:
    """Where an output comes from: a word, and what there is to add."""
    gettext = gettext_for(labels)
    if step.frozen:
        return gettext("Not verified"), gettext("an output of an earlier run")
    if step.skipped:
        return gettext("Not run again"), gettext("the accepted output")
    if not step.replays:
        if step.rules.varies:
            return gettext("Varies"), gettext("this output differs from run to run")
        return gettext("Live"), gettext("computed by the lesson's code")
    recordings = dict.fromkeys(
        (gettext("a historical recording") if each.historical else gettext("a recording"))
        + (" " + gettext("of commit {commit}").format(commit=each.commit[:7]) if each.commit else "")
        + (", " + gettext("made on {date}").format(date=each.date))
        + (f" ({each.note.rstrip('.')})" if each.note else "")
        for each in step.replays
    )
    source = gettext("from {recordings}").format(recordings=gettext(" and ").join(recordings))
    return gettext("Replayed"), source + (gettext("; it varies from run to run") if step.rules.varies else "")


def reproduction(lesson: Lesson, step: StepResult) -> str:
    """The command that prints this step's output."""
    return f"{lesson.command('run')} --step {shlex.quote(step.name)}"
