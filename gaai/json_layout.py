"""The JSON of stored files: versioned, and laid out so that a change shows in a diff as a few lines."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from gaai.errors import GaaiError, Mistake


class Part(NamedTuple):
    """A list or an object: its text on one line, how deep it lies, and whether it is a list's item."""

    line: str
    depth: int
    in_list: bool


def read_versioned(
    text: str, file: str, newest: int, damaged: Callable[[str, int], GaaiError]
) -> dict[str, Any]:
    """Parse a stored file. For one of no version, `damaged` makes the error from a reason and a line."""
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        reason = f"not valid JSON: {getattr(error, 'msg', error)}"
        raise damaged(reason, getattr(error, "lineno", 1)) from None
    if not isinstance(stored, dict) or not isinstance(version := stored.get("version"), int):
        raise damaged("it lacks its version", 1)
    if version > newest:
        raise Mistake(f"format version {version} is newer than this gaai", file=file, mend="upgrade gaai")
    return stored


def one_line(value: object) -> str:
    """JSON on one line."""
    return json.dumps(value, ensure_ascii=False)


def depth_of(value: object) -> int:
    """How many levels of lists and objects a value has."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if items is None else 1 + max(map(depth_of, items), default=0)


def laid_out(value: object, stays_whole: Callable[[Part], bool], indent: str = " ") -> str:
    """A file's text, with a line for each item of the parts that don't stay whole."""

    def text(value: object, depth: int, in_list: bool) -> str:
        line = one_line(value)
        if not value or not isinstance(value, dict | list) or stays_whole(Part(line, depth, in_list)):
            return line
        if isinstance(value, dict):
            items = [f"{one_line(key)}: {text(item, depth + 1, False)}" for key, item in value.items()]
        else:
            items = [text(item, depth + 1, True) for item in value]
        inner = "\n" + indent * (depth + 1)
        return line[0] + inner + f",{inner}".join(items) + "\n" + indent * depth + line[-1]

    # Half a surrogate pair has no UTF-8 form, but its escape is valid JSON.
    return text(value, 0, False).encode(errors="backslashreplace").decode() + "\n"
