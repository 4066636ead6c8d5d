"""Reading one MyST page, be it a file of Markdown or the prose of a notebook."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins import colon_fence, myst_blocks, substitution

from gaai.engine.source import formulas, marks
from gaai.engine.source.front_matter import front_matter
from gaai.engine.source.readers.markup import anchor, placed, under, without_front_matter
from gaai.engine.source.readers.myst.code import OPENING, Directive, labelled
from gaai.engine.source.readers.myst.directives import DIRECTIVES, LOOKS, unknown
from gaai.engine.source.readers.myst.inline import Inlines, as_label, glue_step
from gaai.engine.source.readers.reader import (
    SHOWN,
    Box,
    Document,
    Part,
    Prose,
    Reader,
    Shown,
    SourceFile,
    all_parts,
    changed,
)
from gaai.errors import Mistake
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import kernel_language, language_of

_OWN = ("colon_fence", "myst_target", "myst_line_comment", "myst_block_break", "substitution_block")
_HELD_DOLLAR = "\ufdea"
_HEADING = re.compile(r"\s*(?:#{1,6} .*?(?=(?: +#+)? *$)|.+(?=\n(?:=+|-+) *$))", re.MULTILINE)
_UNNAMED_FORMULA = re.compile(r"(?s)(\s*\$\$(?:(?!\$\$).)+\$\$ \{#)unnamed-\d+")


def read(file: SourceFile) -> Document:
    """A file of MyST Markdown."""
    return Page(file).read([Prose(file.text, file.page)])


def read_cells(reader: Reader, file: SourceFile) -> Document:
    """What another reader makes of a file, with its prose read as MyST."""
    plain, page = reader.read(file), Page(file)
    assert plain
    page.kernel = language_of(plain.cells[0]) if plain.cells else None
    own = page.read(plain.parts)
    return replace(own, front_matter=plain.front_matter or own.front_matter)


class Page(Inlines):
    """Until the page's end, it has boxes that no other reader knows: start, end, break, hidden and unseen."""

    def __init__(self, file: SourceFile) -> None:
        parser = MarkdownIt("commonmark").enable("table").use(formulas.maths_plugin)
        parser.use(colon_fence.colon_fence_plugin).use(myst_blocks.myst_block_plugin)
        parser.core.ruler.before("hide_formulas", "hold_dollars", _hold_dollars)
        super().__init__(file, parser.use(substitution.substitution_plugin))

    def read(self, given: Iterable[Part]) -> Document:
        """The document of these parts, of which the first may have front matter."""
        parts: list[Part] = []
        for number, part in enumerate(given):
            if isinstance(part, Prose):
                parts += self.parts(part) if number else self._from_the_top(part)
            else:
                parts += [*labelled(self, part), *self.values()] if isinstance(part, Cell) else [part]
        # What is glued may be pasted above its cell, or on another page.
        for key, place in self.glue.items():
            code = f"from gaai.runtime.outputs.receiver import paste\npaste({key!r})"
            python = kernel_language("python").name
            parts.append(Cell(glue_step(key), python, code, place.line - 1, hide="all"))
        named = Document.of_parts(self.front, self.with_notes(parts, self._joined))
        return self.document(self.front, self._with_embeds(named))

    def is_own(self, node: Node) -> bool:
        return node.type in _OWN or (node.type == "fence" and bool(OPENING.match(node.info)))

    def block(self, node: Node, prose: Prose) -> list[Part]:
        match node.type:
            case "myst_line_comment":
                return []
            case "myst_target":
                return [prose.box("unseen", label=as_label(node.content))]
            case "myst_block_break":
                return [Box("break", fold="closed" if re.search("remove.cell", node.content) else "")]
            case "substitution_block":
                value = self.substitution(node.content, prose)
                return self.parts(value) if value else [prose]
        header = re.sub(r"^\s*\{\s*\.callout-", "{", node.info)  # mystmd takes Quarto's callouts
        opening = OPENING.match(header) or OPENING.match("{div}")
        assert opening
        directive = Directive(opening, node.content.replace(_HELD_DOLLAR, "$"), prose)
        parts = DIRECTIVES.get(directive.name, unknown)(self, directive)
        parts = anchor(directive.label(), prose) + parts
        for option in (each for each in directive if not LOOKS.fullmatch(each)):
            self.warn(f"gaai doesn't know the option :{option}: of {{{directive.name}}}", prose)
        return parts

    def _from_the_top(self, prose: Prose) -> list[Part]:
        """Take the front matter. Give the parts that it stands for, and those of the text below it."""
        try:
            front = front_matter(prose.markdown, prose.file)
        except Mistake as error:  # it may be text between two rules
            self.warn(f"this is shown as text, and is no front matter: {error.message}", prose, error.mend)
            return self.parts(prose)
        self.front, rest = front, without_front_matter(prose) if front else prose
        has_title = re.match(r"\s*(?:\(.*\)=\s*)*# ", rest.markdown)
        lines = [f"# {front['title']}"] if front.get("title") and not has_title else []
        lines += [str(front[key]) for key in ("subtitle", "abstract") if front.get(key)]
        for name, macro in macros.items() if isinstance(macros := front.get("math"), dict) else ():
            tex = str(under(macro, "macro") or macro)
            arguments = max(re.findall(r"#([1-9])", tex), default=0)
            lines.append(formulas.mark(rf"\newcommand{{{name}}}[{arguments}]{{{tex}}}"))
        return self.parts(prose.saying("\n\n".join(lines))) + self.parts(rest)

    def _joined(self, parts: Iterable[Part]) -> list[Part]:
        """Put what lies between a start and its end into one box, and leave out what a break removes."""
        done: list[Part] = []
        starts: list[tuple[Box, int]] = []  # each with the number of parts before it
        is_removed = False

        def close() -> None:
            start, first = starts.pop()
            (box,) = start.parts
            assert isinstance(box, Box)
            done[first:] = [replace(box, parts=(*box.parts, *done[first:]))]

        for part in parts:
            is_removed = is_removed and not isinstance(part, Cell)
            match part:
                case Box(kind="break"):
                    is_removed = bool(part.fold)
                case Box(kind="start"):
                    starts.append((part, len(done)))
                case Box(kind="end") if starts:
                    close()
                case Box(kind="end"):
                    self.warn(f"this {part.title} ends, but has not started", part, "take it away")
                case _ if not is_removed:
                    done.append(part)
        for start, _ in starts[::-1]:
            self.warn(f"this {start.title} never ends", start, f"add {{{start.title}-end}}")
            close()
        for at, part in enumerate(done):
            if isinstance(part, Box):
                done[at] = replace(part, parts=tuple(self._joined(part.parts)))
        return list(_with_targets(done))

    def _with_embeds(self, document: Document) -> list[Part]:
        """Give what shows a labelled cell's output the name of that cell. Any other label becomes a link."""
        cells = {f"#{cell.label}": Shown(cell.name) for cell in document.cells if cell.label}
        links: dict[str, str] = {}
        for step, place in (each for each in self.embeds if each[0] not in cells):
            message = f"{step} is no cell of this page, so it is linked to and not repeated"
            self.warn(message, place, "write it out here")
            links[step] = marks.reference(step[1:], **placed(place))
        texts = links | {step: shown.mark for step, shown in cells.items()}

        def resolved(part: Part) -> Part:
            match part:
                case Prose():
                    return part.saying(SHOWN.sub(lambda mark: texts.get(mark[1], mark[0]), part.markdown))
                case Shown():
                    return Prose(links[part.step]) if part.step in links else cells.get(part.step, part)
                case Cell(caption=""):  # its label has an anchor, and makes no figure of it
                    return replace(part, label="")
            return part

        return list(changed(document.parts, resolved))


def _hold_dollars(state: Any) -> None:
    """A dollar in a comment opens no formula."""
    state.src = re.sub(r"(?m)^ *%.*", lambda line: line[0].replace("$", _HELD_DOLLAR), state.src)


def _with_targets(parts: Iterable[Part]) -> Iterator[Part]:
    """Put targets and the index's terms into the heading that follows, or give a label to the next figure."""
    unseen: list[Box] = []
    for part in (*parts, Prose("")):
        match part:
            case Box(kind="unseen"):
                unseen.append(part)
                continue
            case Box(kind="hidden"):
                yield from (
                    replace(each, hide="all") for each in all_parts(part.parts) if isinstance(each, Cell)
                )
                continue
            case Box():
                if own := marks.MARK.match(part.title):
                    unseen = [each for each in unseen if each.title or each.label != marks.Mark.of(own).label]
                if unseen and unseen[-1].label and _takes_label(part):
                    part = replace(part, label=unseen.pop().label)
            case Prose() if unseen and re.fullmatch(r"[\w:.-]+", unseen[-1].label):
                if formula := _UNNAMED_FORMULA.match(part.markdown):
                    part = part.saying(formula[1] + unseen.pop().label + part.markdown[formula.end() :])
        text = "".join(
            each.title + (each.label and marks.target(each.label, **placed(each))) for each in unseen
        )
        unseen.clear()
        if isinstance(part, Prose) and (heading := _HEADING.match(part.markdown)):
            part = part.saying(heading[0] + text + part.markdown[heading.end() :])
        elif text:
            yield Prose(text)
        if part != Prose(""):
            yield part


def _takes_label(box: Box) -> bool:
    is_free = not box.label or box.label.startswith("unnamed-")
    return is_free and box.kind not in ("item", "tab", "blockquote") and "<gaai-target" not in box.title
