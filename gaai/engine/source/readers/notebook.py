"""Reading a Jupyter notebook, which gaai never writes to. A MyST page or a script has the same tags."""

import json
import re
import warnings
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from gaai.documents import Table
from gaai.engine.source import references
from gaai.engine.source.readers.reader import Document, Listing, Part, Prose, Reader, SourceFile
from gaai.errors import Mistake
from gaai.runtime.events import Rules
from gaai.runtime.job import Cell
from gaai.runtime.languages.language import Language
from gaai.runtime.languages.table import kernel_language
from gaai.runtime.outputs.widgets import add_saved_state

_JSON_TOKEN = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")(\s*:)?|[][{}]')
_TIMED = re.compile(r"(?m)^[ \t]*+(?:[\w, ]+=\s*)?%%?(?:time|timeit|prun|memit|lprun)\b")
_SAVE_AGAIN = "open it in Jupyter and save it again, or restore it from git"


def _read(file: SourceFile) -> Document:
    notebook = _parsed(file.text, file.page)
    try:
        return Document.of_parts(
            Table(file.page, 1), notebook_parts(notebook, list(_source_lines(file.text)), file.page)
        )
    except (AttributeError, TypeError) as error:  # nbformat's validation refuses much that Jupyter opens
        message = f"this is no notebook: a field is missing or of the wrong kind ({error})"
        raise Mistake(message, file=file.page, mend=_SAVE_AGAIN) from None


def notebook_parts(notebook: Any, lines: list[int], page: str) -> list[Part]:
    """The parts of a notebook as nbformat has it. Each cell's text starts under one of `lines`."""
    kernel = notebook.metadata.get("kernelspec", {})
    name = (
        kernel.get("language")
        or notebook.metadata.get("language_info", {}).get("name")
        or kernel.get("name", "python")
    )
    language = kernel_language(name)
    for output in (each for cell in notebook.cells for each in cell.get("outputs", ())):
        add_saved_state(output, notebook.metadata)
    lines = lines if len(lines) == len(notebook.cells) else [1] * len(notebook.cells)
    parts = (_part(cell, page, line, language) for cell, line in zip(notebook.cells, lines, strict=True))
    named = str(kernel.get("name", "")).lower()
    return [replace(part, kernel=named) if isinstance(part, Cell) else part for part in parts if part]


def as_tags(written: Iterable[object]) -> set[str]:
    """Tags in one spelling."""
    return {str(tag).lower().replace("_", "-") for tag in written}


def code_part(
    code: str, line: int, language: Language, tags: set[str], raised: str = ""
) -> Cell | Listing | None:
    """The part for a cell of code. `raised` is the exception that its stored output shows."""
    hide = _hidden("remove", tags)
    if tags & {"skip-execution", "nbval-skip"}:
        return None if hide in ("code", "all") else Listing(code, language.lexer(code))
    varies = bool(tags & {"varies", "nbval-ignore-output"})
    timed = bool(_TIMED.search(code)) and not varies
    return Cell(
        "",
        language.name,
        code,
        line,
        raises="Exception" if tags & {"raises-exception", "nbval-raises-exception"} else raised,
        may_raise=True,
        rules=Rules(varies=varies or timed, timed=timed),
        hide=hide,
        fold=_hidden("hide", tags),
    )


def with_figure(cell: Cell, metadata: Mapping[str, Any]) -> Cell:
    """A cell with the label and the caption of its metadata. MyST-NB has them under a key of its own."""
    own = metadata.get("mystnb")
    figure = own["figure"] if isinstance(own, dict) and isinstance(own.get("figure"), dict) else {}
    label, caption = figure.get("name", metadata.get("label")), figure.get("caption", metadata.get("caption"))
    return replace(cell, label=str(label or ""), caption=str(caption or ""))


def _hidden(verb: str, tags: set[str]) -> str:
    code, output = (f"{verb}-{part}" in tags or f"{verb}-cell" in tags for part in ("input", "output"))
    return "all" if code and output else "code" if code else "output" if output else ""


def _source_lines(text: str) -> Iterator[int]:
    """The line of each cell's source, in whatever order its keys stand."""
    depth, section, line, position = 0, "", 1, 0
    for token in _JSON_TOKEN.finditer(text):
        if not token[1]:
            depth += 1 if token[0] in "[{" else -1
        elif token[2] and depth == 1:
            section = token[1]
        elif token[2] and (section, depth, token[1]) == ('"cells"', 3, '"source"'):
            line, position = line + text.count("\n", position, token.end()), token.end()
            yield line


def _parsed(text: str, page: str) -> Any:
    try:
        import nbformat
    except ImportError:
        mend = 'install gaai with its extra: `pip install ".[notebooks]"` in its folder'
        raise Mistake("a notebook needs IPython and nbformat", file=page, mend=mend) from None
    try:
        with warnings.catch_warnings(action="ignore"):  # nbformat warns of older minor versions
            return nbformat.convert(nbformat.reader.reads(text), 4)
    except Exception as error:
        cause = error.__cause__ if isinstance(error.__cause__, json.JSONDecodeError) else None
        why = cause.msg if cause else str(error)[:200]
        raise Mistake(
            f"this is no notebook: {why}", file=page, line=cause.lineno if cause else None, mend=_SAVE_AGAIN
        ) from None


def _part(cell: Any, page: str, line: int, language: Language) -> Part | None:
    tags = as_tags(cell.metadata.get("tags", ()))
    if not cell.source.strip() or cell.cell_type == "raw":
        return None
    if cell.cell_type == "markdown":
        return None if "remove-cell" in tags else Prose(_with_attachments(cell, page, line), page, line + 1)
    shown = cell.metadata.get("jupyter", {})
    tags |= {
        tag
        for key, tag in (("source_hidden", "hide-input"), ("outputs_hidden", "hide-output"))
        if shown.get(key)
    }
    errors = [output.ename for output in cell.get("outputs", ()) if output.output_type == "error"]
    part = code_part(cell.source, line, language, tags, "".join(errors[:1]))
    stored = json.dumps(cell.outputs) if cell.get("outputs") else ""
    return with_figure(replace(part, stored=stored), cell.metadata) if isinstance(part, Cell) else part


def _with_attachments(cell: Any, page: str, line: int) -> str:
    urls = {}
    for name, forms in cell.get("attachments", {}).items():
        if forms:
            media_type = min(forms, key=lambda each: not each.startswith("image/"))
            content = forms[media_type]
            is_text = content.lstrip().startswith("<")
            encoded = b64encode(content.encode()).decode() if is_text else "".join(content.split())
            for written in (name, quote(name)):
                urls[f"attachment:{written}"] = f"data:{media_type};base64,{encoded}"
    names = re.compile("|".join(map(re.escape, sorted(urls, reverse=True))) or "(?!)")
    if "attachment:" in (rest := names.sub("", cell.source)):
        for address in references.in_markdown(rest):
            if address.startswith("attachment:"):
                mend = "paste the picture into this cell again, or link to a file"
                raise Mistake(f"this cell has no {address}", file=page, line=line, mend=mend)
    return names.sub(lambda found: urls[found[0]], cell.source)


NOTEBOOK = Reader(suffix=".ipynb", read=_read)
