"""Values as promptfoo reads them: YAML's scalars, JavaScript's strings, templates and comma lists."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import jinja2

from gaai.ga.gate.promptfoo import nunjucks

MAX_RENDERED = 1_000_000
MAX_TURNS = 10_000

_CONSTANTS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_RADIX = re.compile("0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200}")
_TAG = re.compile("{[{%#]")
_TURNS = "turns left"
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


def dumped(value: Any) -> str:
    """JavaScript's `JSON.stringify(value)`."""
    match value:
        case list():
            return "[" + ",".join(map(dumped, value)) + "]"
        case dict():
            return "{" + ",".join(f"{dumped(key)}:{dumped(item)}" for key, item in value.items()) + "}"
        case float():
            return string(value)
    return json.dumps(value, ensure_ascii=False)


def render(template: str, variables: Mapping[str, Any]) -> str:
    """Fill in a template. What Nunjucks alone could fill in is Unsupported."""
    if not _TAG.search(template):
        return template
    try:
        compiled, names = _NUNJUCKS.compiled(template)
        if "env" in names and "env" not in variables:
            raise Unsupported("environment")
        given = {name: _truthy(variables[name]) for name in names if name in variables}
        pieces, size = [], 0
        for piece in compiled.generate(given | {_TURNS: iter(range(MAX_TURNS))}):
            pieces.append(piece)
            _within_limit(size := size + len(piece))
    except (jinja2.TemplateError, TypeError, RecursionError, SyntaxError):
        raise Unsupported("template") from None
    return "".join(pieces)


class _Array(list[Any]):
    def __bool__(self) -> bool:
        return True


class _Object(dict[str, Any]):
    def __bool__(self) -> bool:
        return True


def _truthy(value: Any) -> Any:
    """In JavaScript, an empty list or mapping is true."""
    match value:
        case Unsupported():
            raise value
        case list():
            return _Array(map(_truthy, value))
        case dict():
            return _Object({key: _truthy(item) for key, item in value.items()})
    return value


def _within_limit(size: int) -> None:
    if size > MAX_RENDERED:
        raise ValueError(f"a template gives more than {MAX_RENDERED:,} characters")


def _printed(value: Any) -> str:
    return "" if value is None else string(value)


@jinja2.pass_context
def _items(context: jinja2.runtime.Context, value: Any) -> Iterator[Any]:
    if value and not isinstance(value, list | str):
        raise Unsupported("template")
    for item in value or ():
        if next(context[_TURNS], None) is None:
            raise ValueError(f"a template's loops take more than {MAX_TURNS:,} turns")
        yield item


def _join(items: Any, between: str = "") -> str:
    _within_limit(len(items) * len(between))
    return _printed(between).join(map(_printed, items))


def _dump(value: Any) -> str:
    # Each further dump would double the backslashes.
    _within_limit(len(text := dumped(value)))
    return text


_NUNJUCKS = nunjucks.Nunjucks(
    {
        "lower": lambda value: _printed(value).lower(),
        "upper": lambda value: _printed(value).upper(),
        "trim": lambda value: _printed(value).strip(),
        "length": lambda value: len(value or ()),
        "default": jinja2.filters.do_default,
        "join": _join,
        "dump": _dump,
        nunjucks.ITEMS: _items,
    },
    finalize=_printed,
)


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
