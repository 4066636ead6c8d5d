"""Finding and hiding secrets in any text that gaai stores, publishes or prints.

A secret is either a value that is known, or text in the form of one. In prose and in outputs only a random
value counts, since a lesson may well make up a password. In a file of settings or code, any value does.
"""

import base64
import html
import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from gaai import credentials

HIDDEN = "<secret>"
# How a text is read: for known values alone, as a script that anyone may have written, as prose, or as a
# file of settings or code.
Kind = Literal["known", "script", "prose", "settings", "code"]

# Each starts with plain letters and looks behind only after them, which makes a search much quicker.
_ISSUED = re.compile(
    r"(?:gh[pousr]_(?=\w{30})|github_pat_|glpat-|xox[abeprs]-|hf_(?=[A-Za-z0-9]{30})|npm_(?=[A-Za-z0-9]{30})"
    r"|pypi-Ag|gsk_|sk-|sk_live_|rk_live_|ya29\.|SG\.[\w-]{20,}\.|hooks\.slack\.com/services/\w+/\w+/)"
    r"[\w-]{20,}",
    re.ASCII,
)
_ISSUED_BY_AWS = re.compile(r"A[KS]IA[A-Z2-7]{16}(?![\w+/])", re.ASCII)
# Scripts carry these on purpose, for maps and for databases that anyone may read.
_ISSUED_TO_PAGES = re.compile(r"AIza[\w-]{35}(?![\w+/-])|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\w-]+: .*\n)*+"
    r"(?P<value>[A-Za-z0-9+/]{20}(?:[A-Za-z0-9+/=]|(?:\s|\\[rn])++(?=[A-Za-z0-9+/=]{16}|\S*(?:\s|\\[rn])*-----))*+)"
)
_KEY_HEADER = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----")
_NAME_END = re.compile(r"key|token|secret|pass(?:w(?:or)?d|phrase)?|pwd|bearer|basic|appid|sig(?:nature)?")
_SECRET_NAME = re.compile(
    r"(?!.*(?:public|publishable|page|next|csrf|xsrf|continuation|site|cache|idempotency|sort|primary|foreign))"
    r"(?:.*(?:(?:api|access|secret|private|account|auth|app|signing|encryption|master)[_.-]?key"
    r"|token|secret|pass(?:w(?:or)?d|phrase))|.+[_.-]pass|(?:.*[_.-])?pwd|(?-i:PASS))",
    re.IGNORECASE,
)
_LIKELY_SECRET_NAME = re.compile(
    r"(?!.*(?:PUBLIC|PUBLISHABLE|SITE|CACHE|GPG|PARTITION|OBJECT|SORT|FOREIGN|IDEMPOTENCY))[A-Z\d_]+_KEY|appid|sig"
)
_NAME_START = re.compile(r"[\w.-]*\Z")
_ASSIGNED = re.compile(
    r"""\\?["']?\]?(?:: ?[\w\[\]| ]{1,20}?(?= ?=))?[ \t]*(?::=|=>|[:=])[ \t]*"""
    r"""(?:[bru]?\\?(?P<quote>["'])(?P<quoted>[^\n]{1,4000}?)\\?(?P=quote)"""
    r"""|(?P<bare>[^\s"'`,;&<>(){}\[\]\\]++)(?![(\[]))"""
)
_AFTER_SCHEME = re.compile(r" (?P<value>[\w.+/=~-]{16,})")
_URL_PASSWORD = re.compile(r"://[^\s/:@\"'<>]*:(?P<value>[^\s/@\"'<>]+)@")
_PLACEHOLDER = re.compile(
    r"example|sample|your|dummy|fake|placeholder|change.?(?:me|this)|replace|redacted|stand-in|xxxx|\*\*\*|\.\.\.|…"
    r"|^(?:my|test|the)?[_ -]?(?:pass|secret|token|api|key)[a-z_ -]*$|^[$%<{!/~]|^\./|[{<]\w*[}>]|^https?://"
    # The JWT and the two UUIDs that most tutorials quote.
    r"|SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c|123e4567-e89b-12d3|550e8400-e29b-41d4",
    re.IGNORECASE,
)
_OTHER_DATA = re.compile(
    r"""\d{4}-\d\d-\d\dT[\d:.+-]+Z?                    # a time
      | [\^~]?\d+\.\d+\.\d+(?:-[a-z]+\.?\d*)?         # a version
      | [a-z][\w.-]*(?:/[\w.-]+)+\.[a-z]{2,7}         # a file
      | \[[A-Za-z_]+\d*\]                             # a language model's special token
    """,
    re.VERBOSE,
)
_HASH_NAMED = re.compile(r"hash|digest|\bsha-?\d|\bmd5")
_SHORTEST_DECLARED = 4
_CUTS = ("...", "…", "\n")


@dataclass(frozen=True)
class Found:
    """Where a secret stands in a text. `what` describes it without giving it away."""

    start: int
    end: int
    what: str

    def line_in(self, text: str) -> int:
        return text.count("\n", 0, self.start) + 1


class Secrets:
    """`known` has a description for each value. `examples` are texts that the author says are no secret."""

    def __init__(self, known: Mapping[str, str], examples: Collection[str] = ()) -> None:
        self.known, self.examples = known, examples
        self._forms = {
            form: what
            for value, what in known.items()
            if not self._is_example(value)
            for form in _forms(value)
        }
        self._random = {
            value: what
            for value, what in known.items()
            if value in self._forms and re.fullmatch(r"[\w+/=-]+", value) and _is_random(value)
        }

    def find(self, text: str, kind: Kind = "prose") -> list[Found]:
        """Each secret, in order. Where two overlap, they are one."""
        found = [each for each in _by_form(text, kind) if not self._is_example(text[each.start : each.end])]
        found += self.find_known(text)
        merged: list[Found] = []
        for each in sorted(found, key=lambda each: each.start):
            if merged and each.start < merged[-1].end:
                merged[-1] = Found(merged[-1].start, max(each.end, merged[-1].end), merged[-1].what)
            else:
                merged.append(each)
        return merged

    def find_known(self, text: str) -> list[Found]:
        """The known values alone, in no order."""
        whole = [
            Found(*each.span(), what)
            for form, what in self._forms.items()
            if form in text
            for each in re.finditer(re.escape(form), text)
        ]
        return whole + [
            Found(*span, what) for value, what in self._random.items() for span in _cut_short(value, text)
        ]

    def hide(self, text: str, kind: Kind = "prose") -> str:
        """The text with `<secret>` in the place of each. It keeps its number of lines."""
        return self.rewrite(text, lambda secret: HIDDEN + "\n" * secret.count("\n"), kind)

    def rewrite(self, text: str, replace: Callable[[str], str], kind: Kind = "prose") -> str:
        """The text with `replace(secret)` in the place of each."""
        parts, position = [], 0
        for each in self.find(text, kind):
            parts += [text[position : each.start], replace(text[each.start : each.end])]
            position = each.end
        return "".join([*parts, text[position:]])

    def _is_example(self, value: str) -> bool:
        return any(value in example for example in self.examples)


def in_environment(declared: Collection[str] = (), plain: Collection[str] = ()) -> dict[str, str]:
    """The secrets among this process's variables: those `declared`, and others that can be nothing else."""
    known: dict[str, str] = {}
    for name, value in os.environ.items():
        if name in declared:
            values = {value.strip(), *credentials.in_variables({name: value})}
            values = {each for each in values if len(each) >= _SHORTEST_DECLARED}
        elif name in plain:
            continue
        else:
            is_certain = bool(credentials.SURE_NAME.search(name.upper()))
            values = {
                each
                for each in credentials.in_variables({name: value})
                if _is_random(each) or ((is_certain or f":{each}@" in value) and _is_chosen(each))
            }
        known |= {each: f"the value of {name}" for each in values if not credentials.is_stock(each)}
    return known


def values_in(text: str, kind: Kind) -> set[str]:
    """The secrets that a text has, by their form."""
    return {text[each.start : each.end] for each in _by_form(text, kind)}


def _cut_short(value: str, text: str) -> Iterator[tuple[int, int]]:
    """Where half of a value or more stands beside a cut, as in a data frame's column or a wrapped line."""
    half = len(value) // 2
    for head in re.finditer(re.escape(value[:half]), text):
        end = head.start() + _agreeing(text[head.start() : head.start() + len(value)], value)
        if text.startswith(_CUTS, end):
            yield head.start(), end
    for tail in re.finditer(re.escape(value[-half:]), text):
        start = tail.end() - _agreeing(text[max(0, tail.end() - len(value)) : tail.end()][::-1], value[::-1])
        if text.endswith(_CUTS, 0, start):
            yield start, tail.end()


def _agreeing(part: str, whole: str) -> int:
    """How many characters are the same at the start."""
    return next((place for place, character in enumerate(part) if character != whole[place]), len(part))


def _by_form(text: str, kind: Kind) -> Iterator[Found]:
    if kind == "known":
        return
    for pattern in [_ISSUED, _ISSUED_BY_AWS] + ([] if kind == "script" else [_ISSUED_TO_PAGES]):
        for token in pattern.finditer(text):
            if _starts_a_word(text, token.start()) and _is_issued(token[0]):
                yield Found(*token.span(), "a token in its issuer's form")
    for key in _PRIVATE_KEY.finditer(text):
        yield Found(*key.span("value"), "a private key")
    if kind == "script":
        return
    if kind == "settings":
        for key in _KEY_HEADER.finditer(text):
            yield Found(*key.span(), "a private key")
    for url in _URL_PASSWORD.finditer(text):
        if _is_random(url["value"]) or (kind != "prose" and _is_chosen(url["value"])):
            yield Found(*url.span("value"), "a password in an address")
    yield from _under_their_names(text, kind)


def _under_their_names(text: str, kind: Kind) -> Iterator[Found]:
    # Only ASCII is lowered, so that each character keeps its place.
    lowered = text.encode("ascii", "replace").lower().decode()
    for ending in _NAME_END.finditer(lowered):
        end = ending.end()
        if ending[0] in ("bearer", "basic", "token") and (header := _AFTER_SCHEME.match(text, end)):
            is_header = ending[0] == "bearer" or "authorization" in lowered[max(0, end - 30) : end]
            if is_header and _is_random(header["value"]) and not _is_made_up_login(header["value"]):
                yield Found(*header.span("value"), "the token of an Authorization header")
        elif assigned := _ASSIGNED.match(text, end):
            start = _NAME_START.search(text, max(0, end - 60), end)
            group = "quoted" if assigned["quote"] else "bare"
            label = lowered[max(0, end - 30) : end].rpartition("\n")[2].rpartition(",")[2]
            if kind == "prose" and _HASH_NAMED.search(label) and re.fullmatch("[0-9a-f]+", assigned[group]):
                continue  # what a lesson on passwords computes
            if start and _is_secret(start[0], assigned[group], kind, is_quoted=group == "quoted"):
                yield Found(*assigned.span(group), f"a value under the name {start[0]}")


def _is_made_up_login(encoded: str) -> bool:
    """Whether it is the base 64 of a name and a password such as `user:password`."""
    with suppress(ValueError):
        _, colon, password = base64.b64decode(encoded, validate=True).decode().partition(":")
        return bool(colon and password) and not _is_chosen(password)
    return False


def _is_secret(name: str, value: str, kind: Kind, *, is_quoted: bool) -> bool:
    if not _SECRET_NAME.fullmatch(name):
        return bool(_LIKELY_SECRET_NAME.fullmatch(name)) and _is_random(value)
    if _is_random(value):
        return True
    if kind == "prose" or (kind == "code" and not is_quoted) or not _is_chosen(value):
        return False
    if re.fullmatch(r"[^\W\d_]+(?:[ '’,/(-]+[^\W\d_]+\)?)*[.:?!]?", value) and value == value.capitalize():
        return False  # a label in a form, in any language
    # A parser's or a language model's token is a word.
    if name.lower().endswith("token") or re.search(r"(?i)password|secret|\bkey", value):
        return bool(re.search(r"\d", value) and re.search("[A-Za-z]", value)) and " " not in value
    return True


def _starts_a_word(text: str, start: int) -> bool:
    before = text[max(0, start - 3) : start]
    return not re.search(r"[A-Za-z0-9]\Z", before) or bool(
        re.search(r"(\\[nrt]|%\w\w|[\[;]\d?m|\dm)\Z", before)
    )


def _is_issued(token: str) -> bool:
    """Not a placeholder, nor words with hyphens such as the class sk-toggleable__label-arrow."""
    if _PLACEHOLDER.search(token) or len(set(token[-16:])) == 1:
        return False
    if re.fullmatch(r"[a-z]+(?:[_-](?:[a-z]+|[A-Z]+)){4,}", token):  # xoxb-put-the-token-here
        return False
    return not token.startswith("sk-") or any(_is_random(part) for part in (token[3:], *token.split("-")))


def _is_random(value: str) -> bool:
    """Whether a machine made it: it is long, and changes between digits, capitals and small letters often."""
    if not re.fullmatch(r"[!-~]{16,}", value) or _PLACEHOLDER.search(value.lstrip("/")):
        return False
    if _OTHER_DATA.fullmatch(value):
        return False
    pieces = re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", value)
    return len(pieces) >= 6 and sum(map(len, pieces)) / len(pieces) < 3.6


def _is_chosen(value: str) -> bool:
    """Whether a person may have chosen it as a password."""
    is_other = credentials.is_plain(value) or _PLACEHOLDER.search(value) or _OTHER_DATA.fullmatch(value)
    return not is_other and value != HIDDEN


def _forms(value: str) -> set[str]:
    """A value as a program might print it: quoted, in a URL, HTML, hex or base 64; or one line of it."""
    data = value.encode(errors="replace")
    lines = [line for line in value.splitlines() if _is_random(line)]
    escaped = [repr(value)[1:-1], repr(data)[2:-1], html.escape(value), html.escape(value, quote=False)]
    escaped.append(json.dumps(value, ensure_ascii=False)[1:-1])
    escaped += [data.hex()] if len(data) >= 9 else []
    # What stands before a value decides how base 64 encodes it, and there are three ways.
    parts = (data[skipped:] for skipped in range(3))
    escaped += [base64.b64encode(part[: len(part) // 3 * 3]).decode() for part in parts if len(part) >= 9]
    return {value, *lines, *escaped, *credentials.forms([value])}
