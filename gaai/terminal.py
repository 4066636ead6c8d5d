"""Output as a terminal would leave it: in colours, and with each line that was redrawn in its last state."""

import itertools
import re
from dataclasses import dataclass
from functools import lru_cache

_CONTROL = re.compile("[\r\b\x1b]")
_CURSOR_UP = re.compile(r"\x1b\[[\d;]*[AFHJfd]|\x1b[M8c]")
_MARKS = "bold", "italics", "underscore", "strikethrough", "reverse"


@dataclass(frozen=True)
class Run:
    """Text in one style. A colour is a name or six hexadecimal digits."""

    text: str
    colour: str = "default"
    background: str = "default"
    marks: tuple[str, ...] = ()


def plain(text: str) -> str:
    """The text that is left on the screen."""
    return "".join(run.text for run in runs(text))


@lru_cache(maxsize=256)
def runs(text: str) -> tuple[Run, ...]:
    """The text that is left on the screen, in its styles. Text that steers no terminal stays as it is."""
    if not _CONTROL.search(text):
        return (Run(text),)
    import pyte

    lines = text.split("\n")
    screen = pyte.Screen(2 * max(len(line.expandtabs()) for line in lines) + 100, len(lines) + 1)
    stream = pyte.Stream(screen)
    untouched: dict[int, str] = {}
    moves_up = _CURSOR_UP.search(text)
    for number, line in enumerate(lines):
        if moves_up or _CONTROL.search(line) or screen.cursor.attrs != screen.default_char:
            stream.feed(line)
        else:  # the emulator is slow, and would turn tabs into spaces
            untouched[screen.cursor.y] = line
        stream.feed("\r\n" if number < len(lines) - 1 else "")
    shown: list[Run] = []
    written = [
        row for row, cells in screen.buffer.items() if any(cell.data != " " for cell in cells.values())
    ]
    for row in range(max([screen.cursor.y, *written]) + 1):
        cells = screen.buffer[row]
        end = max((column + 1 for column, cell in cells.items() if cell != screen.default_char), default=0)
        used = (cells[column] for column in range(end))
        for style, group in itertools.groupby(used, lambda cell: cell._replace(data="")):
            marks = tuple(mark for mark in _MARKS if getattr(style, mark))
            shown.append(Run("".join(cell.data for cell in group), style.fg, style.bg, marks))
        shown.append(Run(untouched.get(row, "") + "\n"))
    return (*shown[:-1], Run(shown[-1].text[:-1]))
