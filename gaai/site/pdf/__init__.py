"""The course as one PDF: its pages are gathered into one, which Chromium prints."""

import io
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import Fit

from gaai.engine.publication import Publication
from gaai.errors import CannotRun, Mistake
from gaai.files import write_if_changed
from gaai.site.commands import build_watched
from gaai.site.pdf.book import Book
from gaai.site.pdf.chromium import Heading, find_chromium, print_page

_MOST_PRINTINGS = 4


@dataclass(frozen=True)
class Printed:
    """How long the PDF is, and what is missing from it."""

    pages: int
    gaps: list[str]


def check_target(target: Path) -> None:
    """Refuse what would fail, or do harm, only once all the lessons have run."""
    if target.is_dir():
        raise Mistake("this is a folder", file=target, mend="name a file, such as course.pdf")
    if target.suffix.lower() != ".pdf" and target.is_file() and target.stat().st_size:
        with target.open("rb") as file:
            if file.read(4) != b"%PDF":
                raise Mistake("this file is no PDF", file=target, mend="name another, such as course.pdf")
    find_chromium()


def export_pdf(publication: Publication, target: Path, *, reuse: bool = True) -> Printed:
    """Write the PDF, unless a build would refuse. An old file stays until the new one is whole."""
    book = Book()
    # A Chromium that was installed as a snap has a /tmp of its own.
    with tempfile.TemporaryDirectory(dir=publication.course.scratch(), ignore_cleanup_errors=True) as name:
        work = Path(name)
        build_watched(publication, work / "site", book, reuse=reuse)
        # Chromium can't tell on which page a heading will fall, so a first printing finds that out.
        numbers: dict[str, int] = {}
        for _ in range(_MOST_PRINTINGS):
            pdf, report = print_page(work / "site", book.html(numbers), work)
            reader = PdfReader(io.BytesIO(pdf))
            if (found := _page_numbers(reader)) == numbers:
                break
            numbers = found
        else:
            mend = "make the pages' own scripts draw the same each time"
            raise CannotRun("the pages break differently in each printing", mend=mend)
    if report.headings and not numbers:
        raise CannotRun("the pages came out blank", mend="look for a style that hides them in print")
    writer = _with_bookmarks(reader, report.headings)
    writer.add_metadata(book.metadata)
    # Chromium counts the pages before the script has shrunk anything, and leaves the spare ones empty.
    while (last := writer.pages[-1].get_contents()) is not None and not last.get_data():
        writer.remove_page(len(writer.pages) - 1)
    writer.write(stream := io.BytesIO())
    write_if_changed(target, stream.getvalue())
    return Printed(len(writer.pages), report.gaps)


def _page_numbers(reader: PdfReader) -> dict[str, int]:
    """The page of each id that a link leads to."""
    return {
        name.removeprefix("/"): (reader.get_destination_page_number(place) or 0) + 1
        for name, place in reader.named_destinations.items()
    }


def _with_bookmarks(reader: PdfReader, headings: Sequence[Heading]) -> PdfWriter:
    """Chromium's own bookmarks would know nothing of the navigation's sections."""
    writer, places = PdfWriter(clone_from=reader), reader.named_destinations
    parents: list[Any] = [None]
    for heading in headings:
        if place := places.get(f"/{heading.id}"):
            del parents[heading.depth + 1 :]
            page, fit = reader.get_destination_page_number(place), Fit.xyz(0, place.top)
            mark = writer.add_outline_item(
                title=heading.title, page_number=page, parent=parents[-1], fit=fit, is_open=heading.is_section
            )
            parents.append(mark)
    writer.page_mode = "/UseOutlines"
    return writer
