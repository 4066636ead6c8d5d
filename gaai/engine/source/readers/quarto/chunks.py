"""Quarto's fences: chunks with their options, listings and raw blocks."""

import re
import textwrap
from collections import Counter
from dataclasses import replace
from typing import Any

from gaai.documents import Table, Tagged, config_scalar, parse_config
from gaai.engine.source.readers.markup import QUOTED, Options, anchor, as_list
from gaai.engine.source.readers.notebook import code_part
from gaai.engine.source.readers.quarto.inline import FLOATS, Inlines
from gaai.engine.source.readers.quarto.project import SWITCHES
from gaai.engine.source.readers.reader import Listing, Part, Prose, SourceFile
from gaai.errors import Mistake
from gaai.runtime.job import Cell
from gaai.runtime.languages.table import kernel_language, language_of

CHUNK = re.compile(r"\{ *(?P<language>[a-zA-Z]\w*)(?P<header>[ ,].*)?\}")
_OPTIONS = re.compile(r"(?:(?:#|//|--|%%) ?\|.*(?:\n|\Z))*\n*")
_ARGUMENT = re.compile(rf"(?:{QUOTED}|\((?:[^()]|\([^()]*\))*\)|[^,])+")
_PICTURES = re.compile(
    rf"\s*(?:knitr::)?include_graphics\((?:c\()?((?:\s*(?:{QUOTED}),?)++)[^()]*+\)?[^()]*\)\s*"
)
_SWITCHES = (*SWITCHES, "message", "results")
_TAKEN = ("label", "file", "layout", "lst-label", "lst-cap", "fig-alt")
_KERNELS = ("python", "r", "julia")


class Chunks(Inlines):
    """`given` has a notebook's cells, by the lines of the fences that stand for them."""

    def __init__(self, file: SourceFile, settings: dict[str, Any], given: dict[int, Cell | Listing]) -> None:
        super().__init__(file, settings)
        self.given = given
        self.anchors = Counter[str]()  # how often headings have had each
        self.refused: list[Mistake] = []

    def fence(self, info: str, body: Prose) -> list[Part]:
        """The parts for a fence, whose first line is the one above `body`."""
        place = body.saying("", -1)
        if chunk := CHUNK.fullmatch(info):
            return self._chunk(chunk["language"].lower(), chunk["header"] or "", body, place)
        if escaped := re.fullmatch(r"\{(\{.*\})\}", info):
            return [Listing(f"```{escaped[1]}\n{body.markdown}\n```", "markdown", is_cell=False)]
        word, _, rest = info.partition("{")
        options = Options(rest)
        if raw := options.take("="):  # a blank line would hand the rest of it to Markdown
            html = re.sub(r"\n\s*\n", "\n", self.with_shortcodes(body).strip())
            return [body.saying(f"<div>{html}</div>")] if raw.startswith("html") else []
        if not self.is_shown(options):
            return []
        classes = [name for name in options if name.startswith(".")]
        is_literal = options.take("shortcodes") == "false"
        code = body.markdown if is_literal else self.with_shortcodes(body, in_code=True)
        listing = Listing(
            re.sub(r"(?m)^( *```+ *)\{(\{.*\})\}", r"\1\2", code),
            re.sub(r"[^\w+#-]", "", [*word.split(), *classes, ""][0]),
            options.take("filename"),
            is_cell=False,
            first_line=1 if options.flag("code-line-numbers") else None,
        )
        parts = self.floating([listing], options.take("label"), options.take("lst-cap"), place, "listing")
        self.tell_of((name for name in options if name not in classes), "a listing", place)
        return parts

    def floating(self, parts: list[Part], label: str, words: object, place: Prose, kind: str) -> list[Part]:
        """Parts with these words for their caption. Only a label such as `fig-a` gives a number."""
        caption = self.title(words, place)
        if numbered := FLOATS.get(label.partition("-")[0]):
            return [place.box(numbered, parts, caption, label)]
        return anchor(label, place) + ([place.box(kind, parts, caption)] if caption else parts)

    def _chunk(self, name: str, header: str, body: Prose, place: Prose) -> list[Part]:
        code = body.cut(_OPTIONS.match(body.markdown).end())  # type: ignore[union-attr]
        own = self._options(header, body.markdown.removesuffix(code.markdown), place)
        options = {key: self.settings[key] for key in _SWITCHES if key in self.settings} | own
        if "file" in options:
            code = self.include(str(options["file"]), place) or code
        for call in re.finditer(r"(?ms)opts_chunk\$set\((.*?)\)\s*$", code.markdown):
            self.settings |= _arguments(call[1])
        if not (shows := options.get("include", True)):
            options |= {"echo": False, "output": False}
        label, runs = str(options.get("label", "")), options.get("eval", True)
        if name == "mermaid":
            diagram = place.saying(f"````mermaid\n{code.markdown}\n````")
            return self.floating([diagram], label, options.get("fig-cap"), place, "figure") if shows else []
        if name == "r" and options.get("echo") is False and (found := _PICTURES.fullmatch(code.markdown)):
            return self._pictures(found[1], options, place) if runs and shows else []

        self.tell_of((key for key in own if key not in _SWITCHES + _TAKEN), "a chunk", place)
        given = self.given.get(place.line)
        if not code.markdown.strip():
            return []
        if not (given or self._has_kernel(name)):
            return self._not_run(name, code.markdown.rstrip(), options, place)
        if isinstance(given, Listing) or not runs:
            return [] if options.get("echo") is False else [Listing(code.markdown.rstrip(), name)]
        cell = self._cell(name, code, options, given)
        if cell.hide not in ("output", "all"):
            cell = self._captioned(cell, options, place)
        label = str(options.get("lst-label", ""))
        return self.floating([cell], label, options.get("lst-cap"), place, "listing")

    def _has_kernel(self, name: str) -> bool:
        return name in _KERNELS or bool(re.search(rf"\b{name}\b", str(self.settings.get("jupyter"))))

    def _not_run(self, name: str, code: str, options: dict[str, Any], place: Prose) -> list[Part]:
        """Jupyter's engine runs one language, and takes a chunk of most others for a mere listing."""
        is_cell = self.settings.get("engine") == "knitr" or name in ("ojs", "dot", "sql")
        is_hidden, mend = options.get("echo") is False, "do its work in Python, R or Julia"
        if is_cell and options.get("eval", True):
            if is_hidden and options.get("output") is not False:
                message = f"a chunk of {name} can't run, and hides its code, so the page would have a gap"
                mend += "; or give it `echo: true` to show its code, or `eval: false` to leave it out"
                self.refused.append(Mistake(message, file=place.file, line=place.line, mend=mend))
            else:
                self.warn(f"a chunk of {name} is {'' if is_hidden else 'shown and '}not run", place, mend)
        return [] if is_hidden else [Listing(code, name, is_cell=is_cell)]

    def _cell(self, name: str, code: Prose, options: dict[str, Any], given: Cell | None) -> Cell:
        figures = options.get("fig-show")
        draws = any(key.startswith("fig-") for key in options) and figures is not False
        is_silent = figures == "hide" or (options.get("results") in ("hide", False) and not draws)
        hide = given.hide if given else ""
        tags = {
            "remove-input": options.get("echo") is False or hide in ("code", "all"),
            "remove-output": options.get("output") is False or hide in ("output", "all") or is_silent,
            "hide-input": options.get("code-fold") is True,
            "raises-exception": options.get("error") is True,
        }
        language = language_of(given) if given else kernel_language(name)
        cell = code_part(code.markdown.rstrip(), code.line - 1, language, {tag for tag in tags if tags[tag]})
        assert isinstance(cell, Cell)
        if given:
            cell = replace(cell, raises=cell.raises or given.raises, rules=given.rules, stored=given.stored)
        return replace(
            cell,
            file=self.other_file(code),
            warnings="dropped" if False in (options.get("warning"), options.get("message")) else "shown",
            prints_markdown="asis" in (options.get("output"), options.get("results")),
        )

    def _options(self, header: str, lines: str, place: Prose) -> dict[str, Any]:
        text = textwrap.dedent(re.sub(r"(?m)^[^|]*\|", "", lines))
        options = _arguments(header.strip(" ,"))
        if re.match(r"[\w.-]+ *=", text):
            options |= _arguments(text.replace("\n", " "))
        elif isinstance(table := parse_config("\n" * place.line + text, place.file), Table):
            options |= {key.replace(".", "-"): value for key, value in table.items()}
        for key, value in list(options.items()):
            if isinstance(value, Tagged) or (key in _SWITCHES and isinstance(value, list)):
                self.warn(f"the option {key} is computed, and is not followed", place, "write its value")
                del options[key]
        return options

    def _captioned(self, cell: Cell, options: dict[str, Any], place: Prose) -> Cell:
        """A list of captions makes several figures, and one of subcaptions the parts of one."""
        label = str(options.get("label", ""))
        label = label if label.partition("-")[0] in FLOATS else ""
        captions = as_list(options.get("fig-cap") or options.get("tbl-cap"))
        if len(captions) < 2:
            cell = replace(cell, label=label, caption=self.title("".join(map(str, captions)), place))
            below = options.get("fig-subcap") or options.get("tbl-subcap")
            captions = below if isinstance(below, list) else []
        panels = tuple(
            (label and f"{label}-{number}", self.title(text, place))
            for number, text in enumerate(captions, 1)
        )
        alts = tuple(" ".join(str(each).split()) for each in as_list(options.get("fig-alt")))
        return replace(cell, panels=panels, alts=alts, columns=columns_of(options, len(panels)))

    def _pictures(self, names: str, options: dict[str, Any], place: Prose) -> list[Part]:
        """knitr's way to show a file, which means nothing to a kernel."""
        parts: list[Part] = []
        for name in re.findall(QUOTED, names):
            own = Options()
            own.update(width=str(options.get("out-width", "auto")), alt=str(options.get("fig-alt", "")))
            parts.append(place.saying(self.picture(name[1:-1], "", own, place)))
        label = str(options.get("label", ""))
        label = label if label.startswith("fig-") else ""
        return self.floating(parts, label, options.get("fig-cap"), place, "figure")


def columns_of(options: dict[str, Any], count: int) -> int:
    """How many of `count` things stand in a row; 0 without a layout."""
    across, down = (str(options.get(key, "")) for key in ("layout-ncol", "layout-nrow"))
    if layout := options.get("layout"):
        return len(re.findall(r"(?<![-\d.])[\d.]+", str(layout).partition("]")[0]))
    if down.isdecimal() and int(down):
        return -(-(count or 2) // int(down))
    return int(across) if across.isdecimal() else 0


def _arguments(text: str) -> dict[str, Any]:
    """knitr's `name, echo=FALSE, fig.cap="…"`. What R would have to compute comes back tagged."""
    options: dict[str, Any] = {}
    text = re.sub(r"^([\w-]+) +(?=[\w.]+ *=)", r"\1,", text)
    for argument in _ARGUMENT.findall(text):
        key, sign, value = (each.strip() for each in argument.partition("="))
        if key.startswith("."):
            options[key.split()[0]] = True
        elif not sign and key:
            options["label"] = key.strip("\"'")
        elif re.fullmatch(r"""(?s)(["']).*\1""", value):
            options[key.replace(".", "-")] = re.sub(r"""\\(["'\\])""", r"\1", value[1:-1])
        elif key:
            plain = config_scalar({"T": "true", "F": "false"}.get(value, value))
            is_needed = isinstance(plain, str) and key.replace(".", "-") in (*_SWITCHES, "fig-cap", "file")
            options[key.replace(".", "-")] = Tagged("!expr", value) if is_needed else plain
    return options
