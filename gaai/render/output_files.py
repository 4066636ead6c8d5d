"""Which of the files that an output names can be published with its page."""

import mimetypes
import os
import posixpath
import re
from collections.abc import Iterator

from gaai.engine import Course, Lesson, StepResult
from gaai.engine.source.readers.table import is_markdown
from gaai.errors import Mistake
from gaai.runtime.outputs.links import files_named


def refusals(html: str, course: Course, lesson: Lesson, step: StepResult) -> Iterator[Mistake]:
    """An output may quote a host or a model, so by itself it publishes only pictures, films and sounds."""
    for name, is_shown in dict(sorted(files_named(html, lesson.page))).items():  # to show outranks to link
        is_media = (mimetypes.guess_type(name)[0] or "").startswith(("image/", "video/", "audio/"))
        if not os.path.isfile(course.root / name):
            # One that leads out of the page's folder may count from the page's address.
            if is_shown and name.startswith(posixpath.dirname(lesson.page)):
                mend = "put it there, or embed its content in the output"
                yield Mistake(f"{step.title} shows {name}, which doesn't exist", mend=mend)
        elif not (is_media or name in course.by_page or is_markdown(name) or _is_named(name, lesson)):
            mend = "to publish it, spell its name in the lesson's code, or link to it from the prose"
            yield Mistake(f"only the output of {step.title} names {name}", mend=mend)


def _is_named(name: str, lesson: Lesson) -> bool:
    code = [cell.source for cell in lesson.cells]
    if lesson.runner_file and lesson.runner_file.is_file():
        code.append(lesson.runner_file.read_text("utf-8", "replace"))
    whole = re.compile(rf"(?<![\w.-]){re.escape(posixpath.basename(name))}(?![\w-]|\.\w)")
    return name in lesson.linked or any(map(whole.search, code))
