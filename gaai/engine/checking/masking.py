"""Replacing the text that must vary, and the folders of this machine, in all that a step gave."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gaai.engine.results import Output
from gaai.engine.source.settings import Mask
from gaai.runtime.events import Picture
from gaai.runtime.libraries import INSTALLED, STANDARD

Rewrite = Callable[[str], str]
# Python's names for temporary files, and those of mktemp.
RANDOM_NAME = re.compile(r"(?<=/tmp/)tmp(?:[a-z0-9_]{8}|\.[A-Za-z0-9]{10})(?![\w-])")


def masking(masks: Sequence[Mask]) -> Rewrite:
    """Apply the author's masks, in order."""

    def rewrite(text: str) -> str:
        for mask in masks:
            text = re.sub(mask.pattern, mask.replace, text, flags=re.MULTILINE)
        return text

    return rewrite


def without_folders(root: Path, checkout: Path | None = None, temporary: Iterable[str] = ()) -> Rewrite:
    """Write paths as they would be on any machine. `temporary` are the files and folders that a run made."""
    scratch = tempfile.gettempdir()
    places = {scratch: "/tmp", os.path.realpath(scratch): "/tmp", STANDARD: "…/python"}
    places |= dict.fromkeys(INSTALLED, "…/site-packages") | {str(root): "."}
    if checkout:
        places[str(checkout)] = "…/pin"
    forms = {
        form: shown
        for folder, shown in places.items()
        if len(path := folder.rstrip(os.sep)) > 3
        for form in (path, path.replace("\\", "\\\\"), quote(Path(path).as_posix()))
    }
    folders = re.compile(
        rf"(?<![\w.-])({'|'.join(map(re.escape, sorted(forms, key=len, reverse=True)))})(?![\w-]|\.\w)"
    )
    made = re.compile("|".join(re.escape(os.path.basename(path)) for path in temporary) or "(?!)")

    def rewrite(text: str) -> str:
        return made.sub("…", folders.sub(lambda found: forms[found[1]], text))

    return rewrite


def without_random_names(text: str, code: str) -> str:
    """Hide what looks like another program's temporary file, unless the lesson's code spells its name."""
    return RANDOM_NAME.sub(lambda found: found[0] if found[0] in code else "…", text)


def rewritten(value: Any, rewrite: Rewrite, *, keys: bool = False) -> Any:
    """A JSON value or a picture, with each text in it rewritten."""
    if isinstance(value, str):
        return rewrite(value)
    if isinstance(value, list):
        return [rewritten(item, rewrite, keys=keys) for item in value]
    if isinstance(value, dict):
        return {
            rewrite(key) if keys else key: rewritten(item, rewrite, keys=keys) for key, item in value.items()
        }
    if isinstance(value, Picture) and keys:
        plot, style = (lines and tuple(map(rewrite, lines)) for lines in (value.plot, value.style))
        return replace(value, alt=rewrite(value.alt), plot=plot, style=style)
    return value


def rewritten_output(output: Output, rewrite: Rewrite) -> Output:
    """An output, with each text in it rewritten."""
    views = [replace(view, data=rewritten(view.data, rewrite, keys=True)) for view in output.views]
    return Output(rewrite(output.text), rewritten(output.figures, rewrite, keys=True), views)
