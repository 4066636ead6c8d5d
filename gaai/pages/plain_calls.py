"""Sparing Jinja's compiler the calls such as {{ show("name") }}, and the prose between them.

Compiling such a call takes several times as long as running it. So each stretch of them becomes one
expression, which gives the same text at the same moment, inside any block.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import jinja2
from jinja2.runtime import Context
from markupsafe import Markup

from gaai.pages.lines import calling_line

NAME = "_plain_calls"
_TEXT = r"""(?:"[^"\\\r\n]*"|'[^'\\\r\n]*')"""
_ARGUMENT = re.compile(rf"(?:(\w+)=)?({_TEXT})")
# Jinja's other tags are matched too, since what looks like a call inside one of them is none.
_TAG = re.compile(
    rf"""\{{\{{[ ]*(?P<macro>cite|excerpt|show|source)
           \((?P<arguments>{_TEXT}(?:,[ ]*{_TEXT})*(?:,[ ]*[a-z]+={_TEXT})*)\)[ ]*\}}\}}
      | \{{%[-+]?\s*raw\b.*?\{{%[-+]?\s*endraw\s*[-+]?%\}}
      | \{{\#.*?\#\}}
      | \{{[{{%](?>"(?:\\.|[^"])*+"|'(?:\\.|[^'])*+'|.)*?[}}%]\}}""",
    re.VERBOSE | re.DOTALL,
)


class _Call(NamedTuple):
    prose_before: str
    line: int
    macro: str
    texts: list[str]
    options: dict[str, str]


class PlainCalls:
    """Those of one template, which gets this object as NAME. `finalize` makes text of a macro's value."""

    def __init__(self, finalize: Callable[[Context, Any], Markup]) -> None:
        self._finalize = finalize
        self._stretches: list[list[_Call]] = []

    def set_aside(self, source: str) -> str:
        """What is left for Jinja to compile. No line moves."""
        left, position, line = [], 0, 1
        stretch: list[_Call] = []
        for tag in _TAG.finditer(source):
            prose, position = source[position : tag.start()], tag.end()
            line += prose.count("\n")
            call = _read(tag, line)
            if call and stretch and not re.search(r"\{[{%#]|\r", prose):
                stretch.append(call._replace(prose_before=prose))
            else:
                left += [self._expression(stretch), prose, "" if call else tag[0]]
                stretch = [call] if call else []
            line += tag[0].count("\n")
        return "".join([*left, self._expression(stretch), source[position:]])

    @jinja2.pass_context
    def __call__(self, context: Context, number: int, **macros: Any) -> Markup:
        """The text of a stretch. Jinja has looked the macros up, since a page may have its own."""
        pieces = []
        for call in self._stretches[number]:
            outside = calling_line.set(call.line)
            value = context.call(macros[call.macro], *call.texts, **call.options)
            pieces += [call.prose_before, self._finalize(context, value)]
            calling_line.reset(outside)  # not after an error, whose report needs the line
        return Markup("".join(pieces))

    def _expression(self, stretch: list[_Call]) -> str:
        if not stretch:
            return ""
        self._stretches.append(stretch)
        macros = ", ".join(f"{name}={name}" for name in sorted({call.macro for call in stretch}))
        line_ends = "\n" * (stretch[-1].line - stretch[0].line)
        return f"{{{{ {NAME}({len(self._stretches) - 1}, {macros}){line_ends} }}}}"


def _read(tag: re.Match[str], line: int) -> _Call | None:
    """None for any other tag, and for a call that names an argument twice, which Jinja refuses."""
    given = [(name, text[1:-1]) for name, text in _ARGUMENT.findall(tag["arguments"] or "")]
    texts, options = [text for name, text in given if not name], {name: text for name, text in given if name}
    is_plain = tag["macro"] and len(texts) + len(options) == len(given)
    return _Call("", line, tag["macro"], texts, options) if is_plain else None
