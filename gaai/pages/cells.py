"""Cells as Markdown: the code stays a fence for Material to draw, with its output below."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, pairwise, zip_longest

from gaai.engine.results import Output, StepResult
from gaai.engine.source import marks
from gaai.engine.source.chunks import whole_lines
from gaai.engine.source.fences import Fence
from gaai.pages.macros import PageMacros
from gaai.runtime.events import Picture
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import language_of

_PREFIXES = {"figure": "fig|figure", "table": "tbl|tab|table", "listing": "lst"}  # of labels
# The last exercise that is still open at the text's end. U+FDD1 pads the lines of a cell.
_OPEN_BOX = re.compile(
    r"(?m)^(?P<start>(?P<margin>[ \t>]*)(?:!!!|\?\?\?\+?) ?exercise(?: +[\w-]+)*)"
    r'(?: +"(?P<title>.*)")? *(?:\{:? *#(?P<label>[\w:.-]+) *\})?[ \t]*'
    r"(?P<body>\n(?:(?P=margin)[ \t].*\n|[ \t>\ufdd1]*\n)*+)\Z"
)


def by_role(cells: Sequence[Cell]) -> list[tuple[str, Cell]]:
    """The role and the cell of each fence on a page."""
    exercises = [cell.exercise for cell in cells if cell.exercise]
    return [
        *(("run", cell) for cell in cells),
        *(pair for each in exercises for pair in (("starter", each.starter), ("check", each.check))),
    ]


def cell_markdown(fence: Fence, cell: Cell, macros: PageMacros) -> str:
    """What stands in the place of a cell's fence. A check would give the answer away, and isn't shown."""
    step, code = macros.step(cell.name), ""
    if cell.hide not in ("code", "all") and fence.role != "check":
        code = macros.code(_session(cell, step, macros) if cell.prompts else cell.code, fence.header)
        step = step and (_after_prompts(step) if cell.prompts else step)
    cell = replace(cell, caption=fence.options.get("caption", ""))  # a translation has a caption of its own
    blocks = with_output(cell, step, code, macros, is_starter=fence.role != "run")
    text = "\n\n".join(filter(None, blocks))
    return fence.margin + text.replace("\n", "\n" + re.sub(r"[^\s>]", " ", fence.margin)) + "\n"


def with_output(
    cell: Cell, step: StepResult | None, code: str, macros: PageMacros, *, is_starter: bool = False
) -> tuple[str, str]:
    """The Markdown of a cell's code and of its output, which a label or a caption makes a figure."""
    step = _described(step, cell.alts) if step and cell.alts else step
    if cell.panels or cell.columns:
        output = _panels(cell, step, macros)
    else:
        output = macros.output(cell.name, step, hidden=cell.hide in ("output", "all"))
    if cell.live:
        output = macros.live(cell, None if is_starter else output)
    if not (cell.label or cell.caption) or cell.hide == "all":
        return code, output
    kind = _kind(cell, step)
    if kind == "listing" or cell.live:  # a live cell's controls stay next to its code
        code, output = "", f"{code}\n\n{output}".strip()
    return code, marks.figure(cell.label, kind, output, " ".join(cell.caption.split()))


def last_caption(markdown: str) -> str:
    """The caption that a cell's Markdown ends with, if it does."""
    return markdown[markdown.rfind("<gaai-caption ") :] if markdown.endswith("</gaai-caption>\n") else ""


def with_label(before: str, starter: str, name: str, margin: str, words: str) -> tuple[str, str]:
    """The Markdown `before` a starter, and its own. If no title can take the label, it is called `words`."""
    box = _OPEN_BOX.search(before)
    if box and box["label"] == name:
        return before, starter
    if box and not box["label"] and not marks.MARK.search(box["title"] or ""):
        title = marks.target(name, "exercise", box["title"] or "", number="")
        return f'{before[: box.start()]}{box["start"]} "{title}"{box["body"]}', starter
    return before, f"{margin}\n{margin}{marks.target(name, title=words)}\n{margin}\n{starter}"


def _kind(cell: Cell, step: StepResult | None) -> str:
    for kind, prefixes in _PREFIXES.items():
        if re.match(f"({prefixes})[-:]", cell.label):
            return kind
    if cell.hide == "output" or (step and not step.output.text.strip()):
        return "listing"
    views = step.output.views if step else []
    tables = [each.kind == "table" or (each.kind == "text.html" and "<table" in each.data) for each in views]
    return "table" if tables and all(tables) else "figure"


def _described(step: StepResult, alts: tuple[str, ...]) -> StepResult:
    """A step whose pictures have the author's words for those who can't see them."""
    words = cycle(alts)
    views = [
        replace(view, data=replace(view.data, alt=next(words))) if isinstance(view.data, Picture) else view
        for view in step.output.views
    ]
    return replace(step, output=replace(step.output, views=views))


def _panels(cell: Cell, step: StepResult | None, macros: PageMacros) -> str:
    """What the cell printed, then each display as a figure. One that is missing still has its caption."""
    lines = whole_lines(step.output.text) if step else []
    displays: list[Output] = []
    for view in reversed(step.output.views) if step else ():
        own = replace(view, span=(0, view.span[1] - view.span[0]))
        displays.insert(0, Output("".join(lines[slice(*view.span)]), {}, [own]))
        del lines[slice(*view.span)]
    printed = macros.output(cell.name, step and replace(step, output=Output("".join(lines))))
    blocks = []
    for display, panel in zip_longest(displays, cell.panels):
        block = ""
        if step and display and macros.lesson:
            block = macros.stash.block(macros.renderer.step(macros.lesson, replace(step, output=display)))
        kind = "table" if panel and panel[0].startswith("tbl-") else "figure"
        blocks.append(marks.figure(panel[0], kind, block, panel[1]) if panel else block)
    if cell.columns > 1:
        rows = ("\n\n".join(blocks[at : at + cell.columns]) for at in range(0, len(blocks), cell.columns))
        blocks = [f'!!! gaai-columns ""\n\n{textwrap.indent(row, "    ")}' for row in rows]
    return "\n\n".join(filter(None, [printed, *blocks]))


def _session(cell: Cell, step: StepResult | None, macros: PageMacros) -> str:
    """A session's text: each prompt with the output that the author typed, or else with what it printed."""
    lines = whole_lines(cell.code)
    printed = whole_lines(step.output.text) if step else []
    spans = list(pairwise(step.breaks)) if step else []
    for number, prompt in reversed(list(enumerate(cell.prompts))):
        end = prompt.offset + prompt.code.count("\n")
        typed = slice(end, end + prompt.typed.count("\n"))
        text = "".join(printed[slice(*spans[number])]) if spans else ""
        if cell.hide == "output":
            del lines[typed]
        elif spans and (not prompt.typed or (cell.rules.varies and text != prompt.typed)):
            lines[typed] = macros.renderer.session_lines(text, macros.stash)
    prompts = language_of(cell).prompts
    assert prompts
    return prompts.for_readers(re.sub(r"(?m)^<BLANKLINE>[ \t]*$", "", "".join(lines)))


def _after_prompts(step: StepResult) -> StepResult:
    """The output after a session's last prompt, such as a plot. For a skipped session, all its output."""
    if not step.breaks:
        return step
    end = step.breaks[-1]
    views = [replace(view, span=(view.span[0] - end, view.span[1] - end)) for view in step.output.views]
    return replace(step, output=Output("".join(whole_lines(step.output.text)[end:]), {}, views))
