"""Output with two forms: plain text for the transcript, and something richer for the page."""

import base64
import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from gaai.errors import Mistake
from gaai.runtime.events import Picture, View
from gaai.runtime.plain import to_json
from gaai.runtime.session import current

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def view(kind: str, data: object, *, text: str) -> None:
    """Print `text`; the page shows the course's template `views/KIND.html` in its place, given `data`.

    view("badge", {"status": 200}, text="HTTP 200")
    """
    if not re.fullmatch(r"[\w-]+", kind):
        raise Mistake(f"{kind!r} can't name a view", mend="use the template's name, without folder or .html")
    _show(kind, to_json(data, f"the {kind} view"), text)


def _show(kind: str, data: object, text: str) -> None:
    start = current.mark()
    if text:
        print(text, end="" if text.endswith("\n") else "\n")
    current.views.append(View(kind, data, (start, current.mark())))


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, caption: str = "", text: str | None = None
) -> None:
    """Print aligned columns, or `text` if given; the page shows a table that sorts and filters.

    table(["total", "ways"], [(2, 1), (3, 2)])
    """
    cells = [[_cell(cell) for cell in row] for row in rows]
    for number, row in enumerate(cells, 1):
        if len(row) != len(columns):
            raise Mistake(
                f"row {number} of the table has {len(row)} cells for {len(columns)} columns",
                mend="give each row one cell for each column",
            )
    data = {"columns": [str(column) for column in columns], "rows": cells, "caption": caption}
    view("table", data, text=aligned([columns, *cells]) if text is None else text)


def aligned(rows: Iterable[Sequence[object]]) -> str:
    """Lay rows out in columns, two spaces apart."""
    texts = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts)


def _cell(value: object) -> str:
    return "" if value is None else str(value)


def diagram(source: str, *, text: str | None = None) -> None:
    """Print Mermaid source, or `text` if given; the page draws it.

    diagram("flowchart LR; page --> site")
    """
    view("diagram", {"source": source}, text=source if text is None else text)


def picture(image: Any, *, alt: str) -> None:
    """Show SVG text, PNG or SVG bytes, the path of such a file, or a Matplotlib figure.

    picture(figure, alt="Seven is the most likely total")
    """
    content = _image_bytes(image)
    if content.startswith(PNG_SIGNATURE):
        suffix = "png"
    elif b"<svg" in content:
        suffix, content = "svg", _with_namespace(content.replace(b"\r\n", b"\n"))
    else:
        raise Mistake("the picture is neither SVG nor PNG", mend="pass SVG, PNG or a Matplotlib figure")
    _show("picture", Picture(str(alt), suffix, base64.b64encode(content).decode()), f"[picture: {alt}]")


def _image_bytes(image: Any) -> bytes:
    if hasattr(image, "savefig"):
        import matplotlib

        # Left alone, Matplotlib writes random ids, the time and its version into the file.
        buffer = io.BytesIO()
        with matplotlib.rc_context({"svg.hashsalt": "gaai"}):
            image.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
        return buffer.getvalue()
    if isinstance(image, str) and "<svg" in image:
        return image.encode()
    if isinstance(image, str | os.PathLike):
        return Path(image).read_bytes()
    return image if isinstance(image, bytes) else b""


def _with_namespace(svg: bytes) -> bytes:
    """A browser draws an SVG file only if it declares its namespace."""
    if re.search(rb"<svg[^>]*\sxmlns\s*=", svg):
        return svg
    return svg.replace(b"<svg", b'<svg xmlns="http://www.w3.org/2000/svg"', 1)
