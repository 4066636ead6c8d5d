"""Applying a run's updates and waiting clears, so that each step has what Jupyter would leave in its cell."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gaai.runtime.events import Event, Finished, Form, Redraws, View


def settled(events: Sequence[Event], segments: Sequence[str]) -> tuple[list[Event], list[str]]:
    """The events and segments without redraws, and without the views that only hold a text's place."""
    ends = [event for event in events if isinstance(event, Finished)]
    updates = {segment: form for end in ends for segment, form in end.redraws.updates.items()}
    # A process that was stopped at a limit has told of segments that were never read.
    texts = [*segments, *[""] * (max((end.span[1] for end in ends), default=0) - len(segments))]
    return [_step(each, texts, updates) if isinstance(each, Finished) else each for each in events], texts


def _step(end: Finished, texts: list[str], updates: Mapping[int, Form]) -> Finished:
    (first, after), waits = end.span, end.redraws.waits
    views = {view.span[0]: view for view in end.views}
    last_output = max((each for each in range(first, after) if texts[each] or each in views), default=first)
    first = max((each for each in waits if each <= last_output), default=first)
    is_new = end.redraws.is_new or any(each > first for each in waits)
    shown, is_mid_line = [], False
    for number in range(first, after):
        if view := views.get(number):
            if form := updates.get(number):
                texts[number], view, is_new = form.printed, View(form.kind, form.data, view.span), True
            if view.kind:
                shown.append(view)
            elif is_mid_line and texts[number]:
                texts[number], is_new = f"\n{texts[number]}", True
        is_mid_line = not texts[number].endswith("\n") if texts[number] else is_mid_line
    return replace(end, span=(first, after), views=shown, redraws=Redraws(is_new=is_new))
