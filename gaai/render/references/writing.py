"""Putting numbers, names, links and lists in the place of one page's marks."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from string import ascii_lowercase
from typing import Any
from urllib.parse import quote

from gaai.engine.source.marks import MARK, Mark
from gaai.errors import GaaiError, Mistake, choose_from
from gaai.pages.markup import inert_html
from gaai.render.anchors import without_tags
from gaai.render.references.targets import Target, Targets, as_words
from gaai.render.references.works import Library, Work

_PARAGRAPH = re.compile(rf"(?s)(?P<before><p>)?{MARK.pattern.removeprefix('(?s)')}(?P<after></p>\n?)?")
_BLOCKS = ("figure", "caption", "bibliography", "index")
_END = re.compile(r'<div class="footnote">|\Z')
_ENDS_WITH_HEADING = re.compile(r"(?:</h[2-6]>|(?:^|\n)##+ .*)\s*\Z")


@dataclass(frozen=True)
class Sheet:
    """A page as references see it. `title` is HTML, and `file` is the site builder's."""

    name: str
    title: str
    targets: Targets
    ids: set[str]
    file: Any


@dataclass
class Writer:
    """It writes one text of `page`: its HTML, or with `is_markdown` what an export has of it.

    `find` gives the page that a link names, and `address` the way to one of `pages`.
    """

    page: Sheet
    pages: Sequence[Sheet]
    find: Callable[[str], Sheet | None]
    address: Callable[[Sheet], str]
    library: Library
    gettext: Callable[[str], str]
    is_markdown: bool = False
    is_quoting: bool = False  # it writes a title for a link, so it follows no further title
    problems: list[tuple[Mark, GaaiError]] = field(default_factory=list, init=False)
    _seen: Counter[Mark] = field(default_factory=Counter, init=False)
    _figures: list[Target] = field(default_factory=list, init=False)

    def whole(self, text: str) -> str:
        """A page that cites, and has no place for its list, gets that at its end."""
        self.problems += [
            (mark, Mistake(f"a second label is named {mark.label}", mend="rename one"))
            for mark in self.page.targets.doubled
            if mark.kind == "equation" or self._uses_labels
        ]
        text, marks = self.written(text), self.page.targets.marks
        if any(each.role == "bibliography" for each in marks) or not self._years:
            return text
        end = next(_END.finditer(text)).start()
        title = self._text(self.gettext("References"))
        heading = f"## {title}" if self.is_markdown else f'<h2 id="gaai-works">{title}</h2>'
        heading = "" if _ENDS_WITH_HEADING.search(text[:end]) else f"{heading}\n\n"
        return f"{text[:end].rstrip()}\n\n{heading}{self._list()}\n{text[end:]}"

    def written(self, text: str) -> str:
        return _PARAGRAPH.sub(self._replacement, text)

    def _replacement(self, found: re.Match[str]) -> str:
        mark = Mark.of(found)
        text = self.written(mark.text)
        try:
            text = self._for_mark(mark, text)
        except GaaiError as problem:
            self.problems.append((mark, problem))
            name = self._text(mark.label or mark.page)  # a preview and a lenient book still show the page
            if mark.role == "work" and mark.kind != "mention":
                text = name + text
            elif not text or mark.kind == "pattern":
                text = name
        if mark.role in _BLOCKS and found["before"] and found["after"]:
            return text
        return f"{found['before'] or ''}{text}{found['after'] or ''}"

    def _for_mark(self, mark: Mark, text: str) -> str:
        match mark.role:
            case "reference":
                return self._reference(mark, text)
            case "work":
                return self._work(mark, text)
            case _ if self.is_quoting:
                return text
            case "figure":
                return self._figure(mark)
            case "caption":
                return self._caption(text)
            case "bibliography":
                return self._list()
            case "index":
                return self._index()
        target = self._target_of(mark)
        if not target.kind and target.anchor in self.page.targets.headings:
            return ""
        if not target.kind or (text and not target.number):
            return _place(target.anchor) + (text if target.kind else "")
        opening = f'<span class="gaai-number"{_id(target.anchor)}>'
        if target.kind == "equation" and text:  # a \tag*, which only a reference puts in parentheses
            return f"{opening}{text}</span>"
        name = f"{opening}{self._text(target.name(self.gettext))}</span>"
        return f"{name} ({text})" if text else name

    def _target_of(self, mark: Mark) -> Target:
        """Marks that are alike take their targets in turn."""
        mark = replace(mark, text="")
        self._seen[mark] += 1
        alike = self.page.targets.placed.get(mark, [])
        return alike[self._seen[mark] - 1] if self._seen[mark] <= len(alike) else Target("")

    @cached_property
    def _uses_labels(self) -> bool:
        """On any other page, an id on a picture or a heading is only there for a style or a link."""
        own = [mark for mark in self.page.targets.marks if mark.role in ("reference", "figure", "target")]
        pictures = {mark.label for mark in own if mark.kind == "picture"}
        return any(mark.kind not in ("picture", "equation") for mark in own) or any(
            mark.page or not page.targets.get(mark.label)
            for page in (self.pages if pictures else ())
            for mark in page.targets.marks
            if mark.role == "reference" and mark.label in pictures
        )

    def _figure(self, mark: Mark) -> str:
        is_shown = mark.kind != "picture" or self._uses_labels
        self._figures.append(target := self._target_of(mark) if is_shown else Target(""))
        # Material names each block of code after the nearest id above it, so the figure itself has none.
        anchor = _place(target.anchor) if target.anchor and mark.kind != "picture" else ""
        if self.is_markdown or not is_shown:
            return anchor
        return f'<figure class="gaai-figure" data-kind="{escape(target.kind)}">{anchor}'

    def _caption(self, text: str) -> str:
        if not self._figures or not (target := self._figures.pop()).kind:
            return ""
        name = f"({target.letter})" if target.letter else target.name(self.gettext) + ("." if text else "")
        if target.number:
            text = f'<span class="gaai-number">{self._text(name)}</span> {text}'.strip()
        return text if self.is_markdown else (text and f"<figcaption>{text}</figcaption>") + "</figure>\n"

    def _reference(self, mark: Mark, text: str) -> str:
        page, target = self._sought(mark)
        title = MARK.sub(r"\g<text>", target.caption) if self.is_quoting else target.caption
        quoting = replace(self, page=page, is_markdown=False, is_quoting=True)
        title, name = as_words(quoting.written(title)), escape(target.name(self.gettext))
        if mark.kind == "named" and target.kind == "equation":
            name = escape(f"{self.gettext('Equation')} {target.number}")
        if mark.kind == "pattern":
            number, title = escape(target.number) or title, title or name or escape(mark.label)
            blanks = r"%s|\{number\}|\{name\}"
            text = re.sub(blanks, lambda blank: self._html(title if "name" in blank[0] else number), text)
        elif not text:
            if not (name := name if target.number else title or name):
                raise Mistake(
                    f"{mark.label} has no number and no title", mend="write the link's text yourself"
                )
            if page.name != self.page.name and without_tags(name) != without_tags(page.title):
                name = self.gettext("{name} in “{page}”").format(name=name, page=page.title)
            text = self._html(name)
        return self._link(text, page, target.anchor) if mark.is_link else text

    def _sought(self, mark: Mark) -> tuple[Sheet, Target]:
        label, named = mark.label, self.find(mark.page) if mark.page else self.page
        if named is None:
            mend = _nearest(mark.page, [each.name for each in self.pages])
            raise Mistake(f"there is no page {mark.page}", mend=mend)
        if not label:
            return named, Target("", named.title)
        pages = [named] if mark.page else self.pages
        # In another tool's book, a role means a label, wherever that is, before a heading of this page.
        gives_way = mark.lenient and mark.kind == "pattern" and label not in named.targets.labels
        target = named.targets.get(label)
        if target and not (gives_way and any(label in each.targets.labels for each in pages)):
            return named, target
        having = (
            [each for each in pages if label in each.targets.labels]
            or ([named] if label in named.ids else [])
            or [each for each in pages if each.targets.get(label)]
        )
        if len(having) > 1:
            message = f"{label} is on several pages: " + ", ".join(each.name for each in having[:5])
            raise Mistake(message, mend=f"name the page's file before #{label}")
        if not having:
            targets = [each.targets for each in (named, *pages)]
            known = [name for each in targets for name in (*each.labels, *each.headings)]
            message = f"{named.name} has no label {label}" if mark.page else f"no page has the label {label}"
            raise Mistake(message, mend=_nearest(label, known))
        return having[0], having[0].targets.get(label) or Target(label)

    def _work(self, mark: Mark, text: str) -> str:
        """A bare @word that is no key may be anybody's name, and stays as it is."""
        if mark.kind == "mention" and mark.label not in self.library.known:
            label = mark.label.lower()  # for mystmd, it may be a label
            is_label = mark.lenient and any(label in each.targets.labels for each in self.pages)
            return self._reference(Mark("reference", label=label), "") if is_label else text
        work = self.library.work(mark.label)
        authors, year = self._text(work.authors(self.gettext)), self._text(self._years[work.key][1])
        words, rest = {
            "": (f"{authors} {year}", text),
            "textual": (f"{authors} ({year}{text})", ""),
            "mention": (f"{authors} ({year})", ""),
            "author": (authors, text),
            "year": (year, text),
            "unseen": ("", ""),
        }[mark.kind]
        return words and self._link(words, self.page, work.anchor) + rest

    @cached_property
    def _years(self) -> dict[str, tuple[Work, str]]:
        """The works of this page's list, in order, each with its year and a letter if that is needed."""
        scopes = {mark.kind for mark in self.page.targets.marks if mark.role == "bibliography"}
        pages = self.pages if "book" in scopes else [self.page]
        cited = {mark.label: mark for each in pages for mark in each.targets.marks if mark.role == "work"}
        works: dict[str, Work] = {}
        for key in self.library.known if "all" in scopes else cited:
            try:
                work = self.library.work(key)
                works[work.key] = work
            except GaaiError as problem:
                if problem.file:  # an unknown key is told of where it is cited
                    self.problems.append((Mark("work", label=key), problem))
        ordered = sorted(works.values(), key=lambda work: (work.order, work.key))
        names = [(work.authors(self.gettext), work.year or self.gettext("n.d.")) for work in ordered]
        years = {}
        for at, (work, name) in enumerate(zip(ordered, names, strict=True)):
            letter = ascii_lowercase[names[:at].count(name) % 26] if names.count(name) > 1 else ""
            years[work.key] = work, name[1] + letter
        return years

    def _list(self) -> str:
        entries = [(work, work.entry(year, self.gettext)) for work, year in self._years.values()]
        return self._items("gaai-works", [_place(work.anchor) + self._html(html) for work, html in entries])

    def _index(self) -> str:
        links: dict[str, dict[str, str]] = {}
        for page in self.pages:
            for mark, (first, *_) in page.targets.placed.items():
                if mark.role == "term":
                    link = self._link(self._html(page.title), page, first.anchor)
                    links.setdefault(mark.label, {})[page.name] = link
        terms = sorted(links, key=str.casefold)
        items = [f"{self._text(term)}: {', '.join(links[term].values())}" for term in terms]
        return self._items("gaai-index", items)

    def _items(self, kind: str, items: list[str]) -> str:
        if self.is_markdown:
            return "\n".join(f"- {item}" for item in items)
        return f'<ul class="{kind}">' + "\n".join(f"<li>{item}</li>" for item in items) + "</ul>\n"

    def _link(self, text: str, page: Sheet, anchor: str) -> str:
        address = "" if page.name == self.page.name and anchor else self.address(page)
        address += f"#{quote(anchor, safe=':')}" if anchor else ""
        if self.is_markdown:
            return f"[{text}]({address})"
        return f'<a class="gaai-ref" href="{escape(address)}">{text}</a>'

    def _text(self, words: str) -> str:
        return self._html(escape(words))

    def _html(self, html: str) -> str:
        return inert_html(html) if self.is_markdown else html


def _id(anchor: str) -> str:
    return f' id="{escape(anchor)}"' if anchor else ""


def _place(anchor: str) -> str:
    return f"<span{_id(anchor)}></span>"


def _nearest(name: str, known: list[str]) -> str:
    """A book has too many pages and labels to list."""
    names = list(dict.fromkeys(known))
    return choose_from(name, difflib.get_close_matches(name, names, 3, 0.5) if len(names) > 10 else names)
