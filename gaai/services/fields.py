"""Replacing the credentials that stand under their names in JSON, XML, a form or a query, however nested.

The text may be a part of a stream, or a page with JSON inside, and all else in it must keep its bytes. So
fields are found by their shape, and only their values go through a parser.
"""

import codecs
import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote_plus, unquote_plus

from gaai import credentials

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_NAME = r"[\w.%\[\]-]{1,80}"
# After the name may come the value itself, or a key that introduces it: {"name": "password", "value": …}.
_IN_JSON = re.compile(
    rf'(?P<before>"(?!(?:name|key|field)")(?P<name>{_NAME})"\s*(?:(?:,|:\s*\{{)\s*"value"\s*)?:\s*)'
    rf"(?P<value>{_STRING}|\d+(?![\d.eE])|\[\s*{_STRING}(?:\s*,\s*{_STRING})*+\s*\])"
)
_IN_XML = re.compile(
    r"(?P<before><(?:\w+:)?(?P<name>[\w.-]{1,80})(?: [^<>]{0,200})?>)(?P<value>[^<>]+)(?=</)"
)
_IN_LINK = re.compile(rf"""(?m)(?P<before>(?:^|[?&#"]|&amp;)(?P<name>{_NAME})=)(?P<value>[^&\s"'<>\\]+)""")
# As GraphQL, YAML and a printed dictionary have it.
_IN_CODE = re.compile(rf"""(?P<before>\b(?P<name>\w{{1,80}})'?: *)(?P<value>{_STRING}|'[^'\n]*')""")
_IN_FORM = re.compile(rf"(?P<before>(?:^|&)(?P<name>{_NAME})=)(?P<value>[^&]+)")
# A string, which may still be open, or a character outside strings after which no field goes on.
_TOKEN = re.compile(rf'{_STRING}|"[^\n]*|(?P<end>[\n,;&}}\]]|(?<=\w) |</[\w:.-]+>)')
_MAY_OPEN_A_FIELD = re.compile(r'"|(?i:pass|secret|token|key)')
# Fewer characters than these are too often the end of something else, which would then come late.
_SHORTEST_START = 3


def holds_secret(name: str, value: str) -> bool:
    """Whether a field holds a credential. Its name may be a path, as in `user[password]`."""
    last = re.split(r"[.\[]", unquote_plus(name).rstrip("[]"))[-1]
    return credentials.is_secret_field(last, value)


@dataclass(frozen=True)
class FieldRewriter:
    """Puts `replace(value)` in the place of each credential.

    Text that was escaped goes through `hide_known` once it is decoded, since an escape has many spellings.
    `in_request`, a number or a string in code may be a credential too: hiding it there garbles no page.
    """

    replace: Callable[[str], str]
    hide_known: Callable[[str], str]
    in_request: bool = False

    def text(self, text: str) -> str:
        """Any text."""
        text = _IN_JSON.sub(self._json_field, text)
        if self.in_request:
            text = _IN_CODE.sub(self._code_field, text)
        text = _IN_XML.sub(self._xml_field, text)
        text = _IN_LINK.sub(self._form_field, text)
        return re.sub(_STRING, self._escaped_string, text) if "\\" in text else text

    def form(self, text: str) -> str:
        """A whole form or query, in which only & ends a value."""
        return self.text(_IN_FORM.sub(self._form_field, text))

    def value(self, name: str, value: str) -> str:
        """One field's value, decoded."""
        return self.replace(value) if holds_secret(name, value) else value

    def _nested(self, text: str) -> str:
        return self.hide_known(self.text(text))

    def _json_field(self, found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        if value.isdigit():
            new = self.value(name, value) if self.in_request else value
            return found[0] if new == value else found["before"] + json.dumps(new)
        return found["before"] + re.sub(
            _STRING, lambda string: _within_string(string[0], lambda text: self.value(name, text)), value
        )

    def _code_field(self, found: re.Match[str]) -> str:
        if found["value"].startswith('"'):
            return self._json_field(found)
        return f"{found['before']}'{self.value(found['name'], found['value'][1:-1])}'"

    def _escaped_string(self, found: re.Match[str]) -> str:
        return _within_string(found[0], self._nested) if "\\" in found[0] else found[0]

    def _xml_field(self, found: re.Match[str]) -> str:
        old = html.unescape(found["value"]).strip()
        new = self.value(found["name"], old)
        return found[0] if new == old else found["before"] + new

    def _form_field(self, found: re.Match[str]) -> str:
        old = unquote_plus(found["value"], errors="surrogateescape")
        new = self.value(found["name"], old)
        if new == old != found["value"]:
            new = self._nested(old)
        return found[0] if new == old else found["before"] + quote_plus(new, "<>", errors="surrogateescape")


def whole_pieces(chunks: Iterable[bytes], known: Callable[[], list[str]], *, lines: bool) -> Iterator[str]:
    """A stream as pieces of text that can each be searched for credentials, without waiting for its end.

    An unfinished character, field or `known` value waits for its rest. With `lines`, so does a line.
    """
    decoder, rest = codecs.getincrementaldecoder("utf-8")("surrogateescape"), ""
    for chunk in chunks:
        text = rest + decoder.decode(chunk)
        end = text.rfind("\n") + 1
        if not lines:
            end += _whole_part(text[end:], known())
        yield text[:end]
        rest = text[end:]
    yield rest + decoder.decode(b"", final=True)


def _whole_part(line: str, known: list[str]) -> int:
    """How many of an unfinished line's characters can go now."""
    end = len(line)
    if _MAY_OPEN_A_FIELD.search(line):
        end = max((found.end() for found in _TOKEN.finditer(line) if found["end"]), default=0)
    for value in known:
        start = line.find(value[:_SHORTEST_START], max(end - len(value) + 1, 0), end + _SHORTEST_START - 1)
        while 0 <= start < end and not value.startswith(line[start : start + len(value)]):
            start = line.find(value[:_SHORTEST_START], start + 1)
        if 0 <= start < end:
            end = start
    return end


def _within_string(string: str, change: Callable[[str], str]) -> str:
    """A JSON string with its text changed."""
    try:
        old = json.loads(string, strict=False)
    except ValueError:
        return string
    new = change(old)
    return string if new == old else json.dumps(new, ensure_ascii=string.isascii())
