"""Values as promptfoo reads them: YAML's scalars, JavaScript's strings, templates and comma lists."""

import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

MAX_RENDERED = 1_000_000

_CONSTANTS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_RADIX = re.compile("0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200}")
_PLACEHOLDER = re.compile(r"\{\{\s*+([A-Za-z_]\w*+(?:\.\w++)*+)((?:\s*+\|\s*+\w++)*+)\s*+\}\}")
_FILTERS: dict[str, Callable[[str], str]] = {"lower": str.lower, "upper": str.upper, "trim": str.strip}
_FIELD = re.compile(r'[\s,]*+(?:"((?:\\["\\]|""|[^"])*+)"\s*+(?=,|\Z)|([^",][^,]*+)|\Z)')


class Unsupported(Exception):
    """Only promptfoo itself could work this value out. The message says what it needs."""


def scalar(text: str) -> Any:
    """An unquoted scalar in YAML 1.2, where `no` is a string, but `010` is ten."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if _RADIX.fullmatch(text):
        return float(int(text, 0))
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else text


def string(value: Any) -> str:
    """JavaScript's `String(value)`."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case float() if value == 0:
            return "0"
        case float() if 1e-6 <= abs(value) < 1e21:
            return f"{Decimal(repr(value)).normalize():f}"
        case float():
            return repr(value).replace("e-0", "e-")
        case list():
            return ",".join("" if item is None else string(item) for item in value)
        case dict():
            return "[object Object]"
    return str(value)


def render(template: str, variables: Mapping[str, Any]) -> str:
    """Fill in `{{ name }}` and `{{ name.key | lower }}`; the rest of Nunjucks is Unsupported."""
    if any(opening in _PLACEHOLDER.sub("_", template) for opening in ("{{", "{%", "{#")):
        raise Unsupported("template")
    size = 0

    def fill(found: re.Match[str]) -> str:
        nonlocal size
        text = _look_up(found[1].split("."), variables)
        for name in found[2].replace("|", " ").split():
            if name not in _FILTERS:
                raise Unsupported("template")
            text = _FILTERS[name](text)
        if (size := size + len(text)) > MAX_RENDERED:
            raise ValueError(f"a template gives more than {MAX_RENDERED:,} characters")
        return text

    return _PLACEHOLDER.sub(fill, template)


def _look_up(path: list[str], variables: Mapping[str, Any]) -> str:
    if path[0] == "env" and "env" not in variables:
        raise Unsupported("environment")
    value: Any = variables
    for key in path:
        if isinstance(value, str | list | Unsupported):
            raise Unsupported("template")
        value = value.get(key) if isinstance(value, Mapping) else None
    if isinstance(value, Unsupported):
        raise value
    return "" if value is None else string(value)


def comma_separated(text: str) -> list[str]:
    """Split the value of an -any or -all assertion.

    >>> comma_separated('one, "two, three",')
    ['one', 'two, three']
    """
    fields, at = [], 0
    while at < len(text):
        if not (found := _FIELD.match(text, at)):
            raise ValueError("a quoted part of the value must be closed, and followed by a comma")
        if found[1] is not None:
            fields.append(re.sub(r'\\(["\\])|"(")', r"\1\2", found[1]))
        elif found[2]:
            fields.append(found[2].strip())
        at = found.end()
    return fields
