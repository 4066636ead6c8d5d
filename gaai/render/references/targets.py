"""What a rendered page has that a reference can lead to, numbered within that page."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from html import unescape
from string import ascii_lowercase

from markdown.extensions.toc import slugify

from gaai.engine.source.marks import MARK, Mark
from gaai.render.anchors import ids_in, unique, without_tags

_HEADING = re.compile(r'(?s)<(h[1-6](?! hidden)|summary|p(?= class="admonition-title"))\b([^>]*)>(.*?)</\1>')
_GAP = re.compile(r"(?:\s|</?p>|</?gaai-target[^>]*>)*")
_NOT_WORDS = re.compile(r'(?s)<a class="headerlink".*?</a>|<sup id="fnref.*?</sup>|</?a\b[^>]*>| id="[^"]*"')


@dataclass
class Target:
    """Its `caption` or heading is HTML. A part of a figure has a `letter`, which also ends its `number`."""

    anchor: str
    caption: str = ""
    kind: str = ""
    number: str = ""
    letter: str = ""

    def name(self, gettext: Callable[[str], str]) -> str:
        """Such as "Figure 1" or "(3)". A course can translate any kind under `labels`."""
        if self.kind == "equation":
            return f"({self.number})"
        return f"{gettext(self.kind.capitalize())} {self.number}".strip()


@dataclass
class Targets:
    """`marks` are all of a page's, and `skeleton` is their HTML alone. `placed` has each one's targets."""

    headings: dict[str, Target] = field(default_factory=dict)
    skeleton: str = ""
    marks: list[Mark] = field(default_factory=list)
    labels: dict[str, Target] = field(default_factory=dict)
    placed: dict[Mark, list[Target]] = field(default_factory=dict)
    doubled: list[Mark] = field(default_factory=list)

    def add(self, mark: Mark, target: Target) -> None:
        """The first target keeps a label."""
        if self.labels.setdefault(mark.label, target) is not target:
            self.doubled.append(mark)

    def get(self, label: str) -> Target | None:
        """Jupyter keeps the capitals in a heading's id, and MkDocs doesn't."""
        return self.labels.get(label) or self.headings.get(label) or self.headings.get(label.lower())


def targets_in(html: str) -> Targets:
    """Read a page's finished HTML."""
    found = Targets(headings_in(html), "".join(each[0] for each in MARK.finditer(html)))
    taken = ids_in(html) if found.skeleton else set()
    counts, figures = Counter[str](), list[Target]()
    for label in _chosen_ids(html):
        found.add(Mark("target", label=label), replace(found.headings[label]))
    for match in _all_marks(html, 0, len(html)) if found.skeleton else ():
        found.marks.append(mark := Mark.of(match))
        if mark.role == "caption" and figures:
            figures.pop().caption = mark.text
        if mark.role not in ("target", "figure", "term"):
            continue
        target = Target("", mark.text, mark.kind.replace("picture", "figure"), mark.number or "")
        whole = figures[-1] if figures and mark.role == "figure" else None
        if whole and whole.number and mark.number is None:
            target.letter = ascii_lowercase[counts[whole.anchor + " "] % len(ascii_lowercase)]
            target.kind, target.number = whole.kind, whole.number + target.letter
            counts[whole.anchor + " "] += 1
        elif mark.kind and mark.number is None and (mark.label or mark.role == "target"):
            counts[target.kind] += 1
            target.number = str(counts[target.kind])
        elif not mark.kind and not mark.text:
            target.caption = _heading_at(html, match)
        name = "index" if mark.role == "term" else re.sub(r"[^\w:.-]", "-", mark.label)
        # A picture has its id already. Any other label gives way, so that a heading keeps its address.
        is_its_heading = not mark.kind and found.headings.get(name) == Target(name, as_words(target.caption))
        target.anchor = name if mark.kind == "picture" or is_its_heading or not name else unique(name, taken)
        found.placed.setdefault(replace(mark, text=""), []).append(target)
        if mark.role == "figure":
            figures.append(target)
        if mark.label and mark.role != "term":
            found.add(mark, target)
    return found


def headings_in(html: str) -> dict[str, Target]:
    """The headings and the titles of boxes, by each of their ids."""
    return {
        name: Target(name, as_words(heading[3]))
        for heading in _HEADING.finditer(html)
        for name in sorted(ids_in(heading[0]))
    }


def as_words(html: str) -> str:
    """A title as it can stand in a link: without links, footnotes or ids of its own."""
    return _NOT_WORDS.sub("", html).strip()


def _chosen_ids(html: str) -> Iterator[str]:
    """An id that isn't made of its heading's words is the author's, and so a label."""
    for heading in _HEADING.finditer(html):
        for name in ids_in(heading[2]) if heading[1].startswith("h") else ():
            words = unescape(without_tags(as_words(heading[3])))
            if slugify(re.sub(r"_\d+$", "", name), "-") != slugify(words, "-"):
                yield name


def _all_marks(html: str, start: int, end: int) -> Iterator[re.Match[str]]:
    for match in MARK.finditer(html, start, end):
        yield match
        yield from _all_marks(html, *match.span("text"))


def _heading_at(html: str, mark: re.Match[str]) -> str:
    """The words of the heading that a mark stands in, or just before."""
    gap = _GAP.match(html, mark.end())
    around = (each for each in _HEADING.finditer(html) if gap and each.start() <= gap.end() <= each.end())
    return next((each[3] for each in around if each.end() > mark.start()), "")
