"""Reading what a file holds, however it is packed."""

import bz2
import gzip
import logging
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO, Any

# What reading a locked or damaged archive raises.
UNREADABLE = OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error
PAGE = "#page="  # as in the address of a PDF's page
_DEEPEST = 4  # an archive can hold itself
_COMPRESSED: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


def unpacked(file: IO[bytes], name: str, depth: int = 0) -> Iterator[tuple[str, IO[bytes]]]:
    """The files in an archive, and in the archives in it, with their names; or else the file itself."""
    start = file.read(tarfile.BLOCKSIZE) if depth < _DEEPEST else b""
    file.seek(0)
    if start[257:262] == b"ustar":
        with tarfile.open(fileobj=file, mode="r:") as tarred:
            for entry in tarred:
                if entry.isfile() and (content := tarred.extractfile(entry)):
                    yield from unpacked(content, f"{name}/{entry.name}", depth + 1)
    elif decompress := next((each for mark, each in _COMPRESSED.items() if start.startswith(mark)), None):
        with decompress(file) as content:
            yield from unpacked(content, f"{name}/{os.path.basename(os.path.splitext(name)[0])}", depth + 1)
    elif start.startswith(b"PK\x03\x04") or (depth == 0 and zipfile.is_zipfile(file)):
        with zipfile.ZipFile(file) as zipped:
            for each in zipped.namelist():
                with suppress(*UNREADABLE), zipped.open(each) as member:  # the others may not be locked
                    yield from unpacked(member, f"{name}/{each}", depth + 1)
    else:
        if b"%PDF-" in start:
            file.seek(0)
            yield from _in_pdf(file.read(), name, depth)
        file.seek(0)
        yield name, file


def _in_pdf(data: bytes, name: str, depth: int) -> Iterator[tuple[str, IO[bytes]]]:
    """What a PDF compresses: its pages' text, its links, comments and title, and its attachments."""
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it tells of every flaw that it works around
    with suppress(Exception):  # a damaged file can make pypdf raise anything
        reader = PdfReader(BytesIO(data))
        for number, page in enumerate(reader.pages, 1):
            with suppress(Exception):
                yield f"{name}{PAGE}{number}", BytesIO(page.extract_text().encode(errors="replace"))
        yield name, BytesIO(repr([reader.get_object(number) for number in reader.xref_objStm]).encode())
        for attached, contents in reader.attachments.items():
            for content in contents:
                yield from unpacked(BytesIO(content), f"{name}/{attached}", depth + 1)
