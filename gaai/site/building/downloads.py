"""The notebook that a lesson's page offers, and an archive of it with the files that it reads."""

import io
import json
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urljoin

from mkdocs.structure.files import File, Files

from gaai.engine import Lesson
from gaai.engine.checking.privacy import privacy_of
from gaai.engine.source.readers.reader import SHOWN
from gaai.files import PACKAGE, shown_path
from gaai.pages.handout import Handout
from gaai.pages.literals import pieces
from gaai.pages.markup import escaped
from gaai.pages.words import gettext_for
from gaai.render.maths.macros import macros_with
from gaai.runtime.libraries import is_library
from gaai.runtime.observing.fingerprints import opened_files
from gaai.site.building.build import SiteBuild
from gaai.site.building.linking import Linking
from gaai.site.building.site_page import SitePage
from gaai.site.links import beside

_FOLDER = "assets/gaai/downloads"
_BREAK = "\n\n\ufdd6\n\n"
_ADDRESS = re.compile(r"""(\]\(|\s(?:src|href)=")(?![\w+.-]+:|/)([^\s)"#]*)(?=[\s)"#])""")
_NOT_FOR_JUPYTER = re.compile(r"<span[^<>]*></span>|(?<=\))\{[:.#][^{}\n]*\}| \{[:.#][^{}\n]*\}(?=\n|\Z)")


def add_downloads(build: SiteBuild, entries: Iterable[SitePage], files: Files) -> list[File]:
    """Publish the notebooks of these pages, and end each page with its offer."""
    publication, linking, added = build.publication, Linking(build), []
    for entry in entries:
        lesson, sheet, offer = publication.lesson_of(entry.name), entry.rendered.handout, ""
        if lesson and sheet and sheet.code:
            contents, offer = _downloads(build, linking, entry, lesson, sheet)
            for name, content in contents.items():
                address = beside(entry.page.file.dest_uri, name)
                # In docs/, the lesson's own notebook may have this address as its name.
                added.append(file := File.generated(build.config, f"{_FOLDER}/{address}", content=content))
                file.dest_uri = address
                if old := files.src_uris.get(file.src_uri):
                    files.remove(old)
                files.append(file)
        if offer != entry.rendered.offer:
            entry.rendered.offer, entry.rendered.html = offer, None
            entry.needs_storing |= entry.reused
        entry.page.content = (entry.page.content or "") + offer
    return added


def _downloads(
    build: SiteBuild, linking: Linking, entry: SitePage, lesson: Lesson, sheet: Handout
) -> tuple[dict[str, bytes], str]:
    """Each file by its name, and the HTML that offers them."""
    publication, course, gettext = build.publication, build.publication.course, gettext_for(entry.labels)
    needed, unnamed = _needed(build, entry, lesson, sheet)
    folder = posixpath.dirname(lesson.page)
    if not lesson.reader.runs_in_own_folder and any(
        re.fullmatch(rf"{re.escape(folder)}/.*\.py", each) for each in needed
    ):
        sheet = replace(sheet, setup=[*sheet.setup, f"import sys\n\nsys.path.insert(0, {folder!r})"])
    prose = _prose(build, linking, entry, lesson, sheet.prose)
    prose[0] = _definitions(course.settings.tex_macros, "".join(prose)) + prose[0]
    text = _as_json(sheet, prose)
    text, problems = build.screening.screened(text, entry.name, entry.rendered.uses.files)
    publication.add(entry.name, [] if publication.problems_of(entry.name) else problems)
    for line in sheet.hidden:
        note = (
            "the notebook to download needs the code of this hidden cell, and has it; `local` keeps it back"
        )
        publication.notes.append(f"{lesson.page}:{line}: {note}")
    if unnamed:
        note = f"the notebook to download lacks {', '.join(unnamed)}; a link from the page publishes a file"
        publication.notes.append(f"{lesson.page}: {note}")
    stem = Path(lesson.page).stem
    while any(_is_taken(entry, f"{stem}{ending}") for ending in (".ipynb", ".zip")):
        stem += "-notebook"
    contents = {f"{stem}.ipynb": text.encode(errors="replace")}
    links = [(f"{stem}.ipynb", gettext("Download this lesson as a notebook"))]
    if needed:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            start = folder if lesson.reader.runs_in_own_folder else ""
            archive.writestr(zipfile.ZipInfo(posixpath.join(start, links[0][0])), contents[links[0][0]])
            for name, path in needed.items():
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes())
        contents[f"{stem}.zip"] = buffer.getvalue()
        links.append((f"{stem}.zip", gettext("Download it with the files that it needs")))
    offers = [
        f'<a href="{quote(name)}" download="{escape(name)}">{escape(words)}</a>' for name, words in links
    ]
    offers += [escape(gettext("It reads files that are not published."))] if unnamed else []
    return contents, f'\n<p class="gaai-download" data-search-exclude>{" · ".join(offers)}</p>'


def _is_taken(entry: SitePage, name: str) -> bool:
    file = entry.links.src_uris.get(beside(entry.page.file.dest_uri, name))
    return bool(file and not file.is_documentation_page())


def _needed(
    build: SiteBuild, entry: SitePage, lesson: Lesson, sheet: Handout
) -> tuple[dict[str, Path], list[str]]:
    """The files that the lesson read and the site publishes anyway; and the others that its code mentions."""
    course, result = build.publication.course, build.publication.comparison(lesson).result
    read = {*opened_files(result.observed.inputs), *map(str, result.live_files.values())}
    code, needed, unnamed = "\n".join(text for text, _ in sheet.code), {}, []
    for file in sorted(read.difference(result.observed.written)):
        if not file.startswith(str(course.root)) or is_library(file):
            continue
        name = shown_path(path := Path(file), course.root)
        if path.is_relative_to(PACKAGE) or name in (lesson.page, *lesson.included) or not path.is_file():
            continue
        copies = (entry.links.src_uris.get(shown_path(path, each)) for each in (course.root, course.docs))
        is_copied = any(
            each
            and each.abs_src_path == file
            and each.inclusion.is_included()
            and not each.is_documentation_page()
            for each in copies
        )
        if name in result.live_files or (is_copied and not privacy_of(course).why_private(path)):
            needed[name] = path
        elif re.search(
            rf"import.*\b{re.escape(path.stem)}\b|\b{re.escape(path.stem)} import"
            if path.suffix == ".py"
            else re.escape(path.name),
            code,
        ):
            unnamed.append(name)
    return needed, unnamed


def _prose(
    build: SiteBuild, linking: Linking, entry: SitePage, lesson: Lesson, prose: list[str]
) -> list[str]:
    """Markdown with its references written out, and with addresses that lead to the published site."""
    own, site = entry.page.file, build.config.site_url
    outputs = {step.name: step.output.text.strip() for step in build.publication.steps_of(lesson.id)}

    def relinked(found: re.Match[str]) -> str:
        path = beside(own.src_uri, unquote(found[2])) if found[2] else own.src_uri
        file = entry.links.src_uris.get(path)
        address = file.url_relative_to(own) if file else found[2]
        return found[1] + (urljoin(entry.page.canonical_url or "", address) if site else address)

    text = build.marked(_BREAK.join(prose))
    if "<gaai-" in text:
        text = linking.writer(entry, lambda file: file.src_uri).whole(text)
    text = SHOWN.sub(lambda mark: escaped(outputs.get(mark[1], "…")), text)
    written = ""
    for kind, piece in pieces(text):
        if kind != "id":
            written += _ADDRESS.sub(relinked, _NOT_FOR_JUPYTER.sub("", piece)) if kind == "prose" else piece
    return written.split(_BREAK.strip())


def _definitions(settings: Mapping[str, Any], prose: str) -> str:
    """`tex_macros` as a formula that shows nothing, if the prose uses any."""
    written = {}
    for name, given in settings.items():
        body, *rest = [given] if isinstance(given, str) else given
        name = "\\" + name.removeprefix("\\")
        options = "".join(f"[{each}]" for each in (macros_with({name: given})[name].arguments, *rest[1:]))
        written[name] = f"\\newcommand{{{name}}}{options}{{{' '.join(body.split())}}}"
    return f"${''.join(written.values())}$\n\n" if any(name in prose for name in written) else ""


def _as_json(sheet: Handout, prose: list[str]) -> str:
    def code_cell(code: str, **metadata: object) -> dict[str, object]:
        unrun: dict[str, object] = {"execution_count": None, "outputs": []}
        return {"cell_type": "code", "metadata": metadata, "source": code, **unrun}

    def cells() -> Iterator[dict[str, object]]:
        yield from (code_cell(code, jupyter={"source_hidden": True}) for code in sheet.setup if code)
        for text, (code, may_raise) in zip(prose, [*sheet.code, ("", False)], strict=True):
            if text.strip():
                yield {
                    "cell_type": "markdown",
                    "metadata": {},
                    "source": re.sub(r"\n{3,}", "\n\n", text).strip(),
                }
            if code:
                yield code_cell(code, tags=["raises-exception"]) if may_raise else code_cell(code)

    numbered = [{"id": f"cell-{number}", **cell} for number, cell in enumerate(cells(), 1)]
    notebook = {
        "cells": numbered,
        "metadata": {"kernelspec": sheet.kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"
