"""TeX's tokens, and the commands that pages, settings and commands.tex define."""

import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from gaai.files import read_text

DEFINES = re.compile(r"\\((re)?new(command|environment)|providecommand|DeclareMathOperator|[gex]?def|let)\b")
_TOKEN = r"(?s)%[^\n]*\s*|\\(begin|end)\s*\{\s*([\w*]+)\s*\}|(\\@?[a-zA-Z]+)\s*|(\\.|#[1-9]|\s+|.)"
_SIMPLE_TEXT = re.compile(r"\\(?:text[a-z]*|mbox)\{[^{}\n]*\}")
_MOST_TOKENS = 200_000


class BadTex(Exception):
    """Why a formula can't be drawn, and the token at fault."""

    def __init__(self, reason: str, token: str = "") -> None:
        super().__init__(reason)
        self.token = token


class Tokens(deque[str]):
    """What is left to read. Any run of white space is one token."""

    @classmethod
    def of(cls, tex: str, *, is_own: bool = False) -> "Tokens":
        """Only commands.tex may use the commands that start with @, which are never expanded."""
        tex = _SIMPLE_TEXT.sub(lambda text: re.sub(r"(?<!\\)%", r"\\%", text[0]), tex)  # as MathJax reads it
        if "\\begin" not in tex:  # doubled, for a Markdown that takes one backslash away
            tex = re.sub(r"\\\\\{([^{}]*)\\\\\}", r"\\{\1\\}", tex)
        found = re.findall(_TOKEN if is_own else _TOKEN.replace("@?", ""), tex)
        tokens = (f"\\{edge}{{{name}}}" if edge else word or other for edge, name, word, other in found)
        return cls(re.sub(r"\s+", " ", each) for each in tokens if each)

    def take(self, token: str) -> bool:
        """Read past this token, if it comes next."""
        ahead = next((at for at, each in enumerate(self) if each != " "), None)
        if ahead is None or self[ahead] != token:
            return False
        for _ in range(ahead + 1):
            self.popleft()
        return True

    def until(self, end: str, command: str) -> "Tokens":
        """What comes before an `end` that lies in no braces."""
        read, depth = Tokens(), 0
        while self:
            if (token := self.popleft()) == end and not depth:
                return read
            depth += (token == "{") - (token == "}")
            read.append(token)
        raise BadTex(f"{command} lacks its closing {end}", command)

    def argument(self, command: str) -> "Tokens":
        """A group without its braces, or one token."""
        while self and self[0] == " ":
            self.popleft()
        if not self or self[0] == "}":
            raise BadTex(f"{command} lacks an argument", command)
        return self.until("}", command) if self.take("{") else Tokens([self.popleft()])

    def option(self, command: str) -> "Tokens | None":
        """An argument in square brackets."""
        return self.until("]", command) if self.take("[") else None

    def word(self, command: str) -> str:
        """An argument that is a name or a length. A figure in it comes in braces."""
        return "".join(each for each in self.argument(command) if each not in "{}").strip()


class Macro(NamedTuple):
    """With a `default`, the first argument is optional."""

    body: Sequence[str]
    arguments: int = 0
    default: Sequence[str] | None = None


def macros_with(settings: Mapping[str, Any]) -> dict[str, Macro]:
    """gaai's own commands, and those of `tex_macros`: each a text, or MathJax's list."""
    macros = dict(_own_macros())
    for name, given in settings.items():
        body, *rest = [given] if isinstance(given, str) else given
        count = int(rest[0]) if rest else max(map(int, re.findall(r"(?<!\\)#([1-9])", body)), default=0)
        default = Tokens.of(rest[1]) if rest[1:] else None
        macros["\\" + name.removeprefix("\\")] = Macro(Tokens.of(body), count, default)
    return macros


@cache
def _own_macros() -> dict[str, Macro]:
    own = Macros({})
    own.expanded(Tokens.of(read_text(Path(__file__).with_name("commands.tex")), is_own=True))
    return own.so_far


class Macros:
    """A page is read twice. Its commands hold from its start, but \\let copies only what came `so_far`."""

    def __init__(self, given: Mapping[str, Macro]) -> None:
        self.so_far, self._all = dict(given), dict(given)

    def expanded(self, tokens: Tokens) -> Tokens:
        """Replace each macro by its body. Definitions are taken out, and remembered."""
        result, added = Tokens(), len(tokens)
        while tokens:
            if macro := self._all.get(token := tokens.popleft()):
                body = list(_filled(macro, tokens, token))
                if (added := added + len(body) + 1) > _MOST_TOKENS:
                    raise BadTex(f"{token} expands without end, or to over {_MOST_TOKENS:,} tokens", token)
                tokens.extendleft(reversed(body))
            elif DEFINES.fullmatch(token):
                defined = _defined(token, tokens, self.so_far)
                self.so_far |= defined
                self._all |= defined
            else:
                result.append(token)
        return result


def _filled(macro: Macro, tokens: Tokens, name: str) -> Iterable[str]:
    given: list[Sequence[str]] = []
    if macro.default is not None:
        given.append(macro.default if (option := tokens.option(name)) is None else option)
    given += [tokens.argument(name) for _ in range(macro.arguments - len(given))]
    by_name = {f"#{number}": each for number, each in enumerate(given, 1)}
    return (each for token in macro.body for each in by_name.get(token, [token]))


def _defined(command: str, tokens: Tokens, macros: Mapping[str, Macro]) -> dict[str, Macro]:
    star = ["*"] if tokens.take("*") else []
    name = tokens.word(command)
    if not re.fullmatch(r"[\w*]+" if command.endswith("environment") else r"\\([a-zA-Z]+|.)", name):
        raise BadTex(f"{command} can't define {name}", command)
    if command == "\\DeclareMathOperator":
        return {name: Macro(["\\operatorname", *star, "{", *tokens.argument(command), "}"])}
    if command == "\\let":
        tokens.take("=")
        other = tokens.word(command)
        return {name: macros.get(other) or Macro([re.sub(r"^\\(?=[a-zA-Z])", r"\\@", other)])}
    if command.endswith("def"):
        count = sum(tokens.take(f"#{number}") for number in range(1, 10))
        if not tokens.take("{"):
            raise BadTex(f"{command} takes only #1, #2 and so on before the body of {name}", command)
        return {name: Macro(tokens.until("}", command), count)}
    if not re.fullmatch("[0-9]", digit := "".join(tokens.option(command) or "0").strip()):
        raise BadTex(f"{name} can't have {digit} arguments", command)
    default = tokens.option(command)
    macro = Macro(tokens.argument(command), int(digit), default)
    if command.endswith("environment"):
        return {f"\\begin{{{name}}}": macro, f"\\end{{{name}}}": Macro(tokens.argument(command))}
    return {name: macros.get(name, macro) if command == "\\providecommand" else macro}
