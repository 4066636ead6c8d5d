"""The places on a page that a link can lead to, besides its headings."""

import re
from collections.abc import Iterable

from markdown.extensions.toc import slugify


class Anchors(set[str]):
    """The ids that MkDocs has found on a page. It never sees those of the outputs, which come in later."""

    def __init__(self, found: Iterable[str] = (), html: str = "") -> None:
        super().__init__(found)
        self._html = html

    def __contains__(self, anchor: object) -> bool:
        return super().__contains__(anchor) or f' id="{anchor}"' in self._html


def output_anchor(step: str) -> str:
    """No heading's id looks like this, unless the heading has an underscore."""
    return "output_" + re.sub(r"[^\w-]", "-", step)


def exercise_anchor(title: str) -> str:
    return "-".join(filter(None, ["exercise", slugify(title, "-")]))


def unique(anchor: str, taken: set[str]) -> str:
    """Take an id, with a number if it is taken already."""
    name, number = anchor, 1
    while name in taken:
        name = f"{anchor}_{(number := number + 1)}"
    taken.add(name)
    return name
