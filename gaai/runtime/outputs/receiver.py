"""The one receiver of Jupyter's output messages, whether Python's `display`, IPython or a kernel sends them.

Printed text can't be taken back. So updates and waiting clears are only noted here, and `redrawing` applies
them once the lesson has run.
"""

import io
import sys
from typing import Any, Protocol

from gaai.runtime.events import Form, View
from gaai.runtime.outputs.forms import Bundle, form_of
from gaai.runtime.session import count_rich_output, current


class Diversion(Protocol):
    """Takes displays in the place of the step, as an Output widget does."""

    def show(self, form: Form) -> None: ...

    def clear(self, *, wait: bool) -> None: ...


diversions: list[Diversion] = []  # the last one applies
_glued: dict[str, Form] = {}


def paste(name: str) -> None:
    """Show what MyST-NB's `glue` has given this name, if anything."""
    if name in _glued:
        show(_glued[name])


def receive(message_type: str, content: Bundle) -> None:
    """Take a message from the IOPub channel, or an output of a notebook. Other messages are ignored."""
    match message_type:
        case "stream":
            print(content["text"], end="", file=sys.stderr if content.get("name") == "stderr" else None)
        case "error":
            show(Form("\n".join(content["traceback"]) or f"{content['ename']}: {content['evalue']}"))
        case "clear_output":
            clear(wait=bool(content.get("wait")))
        case "display_data" | "execute_result" | "update_display_data":
            metadata = content.get("metadata") or {}
            if (note := metadata.get("scrapbook")) and "mime_prefix" in note:
                prefix = note["mime_prefix"]  # it keeps Jupyter from showing the value here
                data = {kind.removeprefix(prefix): form for kind, form in content["data"].items()}
                _glued[note["name"]] = form_of(data, metadata)
                if prefix:
                    return
            form = form_of(content["data"], metadata)
            if display_id := (content.get("transient") or {}).get("display_id"):
                update(display_id, form)
            if message_type != "update_display_data":
                show(form, display_id)
            current.redraws.is_new |= message_type == "update_display_data"


def publish(
    data: Bundle, metadata: Any = None, *_: Any, transient: Any = None, update: bool = False, **__: Any
) -> None:
    """Take what IPython's `publish_display_data` does."""
    content = {"data": data, "metadata": metadata, "transient": transient}
    receive("update_display_data" if update else "display_data", content)


def show_bundle(data: dict[str, Any]) -> None:
    """Show a value's forms. Where IPython runs, they go through its publisher, for %%capture to take."""
    (current.publish or publish)(data)


def show(form: Form, display_id: str | None = None) -> None:
    """Add a display to the step's output. As in Jupyter, redirecting `sys.stdout` doesn't catch it."""
    if diversions:
        diversions[-1].show(form)
        return
    if form.kind:
        count_rich_output(form.data)
    segment = current.mark()
    current.write(form.printed.encode(errors="backslashreplace"))
    current.views.append(View(form.kind, form.data, (segment, current.mark())))
    current.redraws.is_new |= form.is_new or isinstance(sys.stdout, io.StringIO)
    if display_id:
        current.displays.setdefault(display_id, []).append(segment)


def update(display_id: str, form: Form) -> None:
    """Replace each display that has this id, also in earlier steps."""
    current.redraws.updates |= dict.fromkeys(current.displays.get(display_id, ()), form)


def clear(*, wait: bool) -> None:
    """Clear the step's output, with `wait` only once there is more. A session keeps that of its prompts."""
    current.redraws.is_new |= bool(current.shown_figures)
    current.shown_figures.clear()  # so that one which is still open is shown at the cell's end
    if diversions:
        diversions[-1].clear(wait=wait)
    elif current.breaks:
        return
    elif wait:
        current.redraws.waits.append(current.mark())
    else:
        current.views, current.redraws.waits, current.cleared = [], [], current.mark()
