"""Finding a definition by its name, in any language that indents its blocks."""

import re
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

_TYPES = "class|struct|enum|interface|record|trait|type|module"
_OTHERS = "def|fn|func|fun|function|let|const|var|val"
_MODIFIERS = "public|private|protected|internal|static"
_LEAD = r"\s*(?:[\w()]+\s+)*?"
_RETURN_TYPE = r"(?:[^=(]|(?<=[\s<])\([^)]*\))*?"  # brackets after a space or a < are a tuple's
_NAME = r"(?P=name)(?!\w)"
# Each reads a name, and then a line that defines it: a pattern of its own for each name is slow to compile.
_DEFINITIONS = [
    re.compile(rf"(?P<name>.*)\n(?:{definition})")
    for definition in (
        rf"{_LEAD}(?:{_TYPES})\s+{_NAME}",
        rf"{_LEAD}(?:{_OTHERS})\s+(?:\([^)]*\)\s*)?{_NAME}"
        rf"|\s*(?:{_MODIFIERS})\s{_RETURN_TYPE}(?<![\w.]){_NAME}(?:<[\w, ]*>)?\s*(?:[({{=;]|$)"
        rf"|{_NAME}\s*(?::[^=]*)?=(?!=)",
        rf"\w[\w\s*]*[\s*]{_NAME}\([^;]*$",
    )
]
_COMMENT = re.compile(r"\s*(//|#|/?\*|--)")
# Lines that stand between a class and a member without owning it: brackets, labels and conditions.
_BRACKET_OR_LABEL = re.compile(rf"\s*(?:[{{}})\]>]|(?:{_MODIFIERS})[\w ]*:\s*$)")
_CONDITION = re.compile(r"\s*(?:if|elif|else|try|except)\b")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")  # where # starts a name
_NO_SLASHES = (".py", ".pyi", ".rb", ".sh")


class Outline:
    """A file's definitions. Lines are counted from 1."""

    def __init__(self, text: str, file: str) -> None:
        self._text, self._file, self._lines = text, file, text.split("\n")

    @cached_property
    def _code(self) -> list[str]:
        return _without_prose(self._text, PurePosixPath(self._file).suffix).split("\n")

    def find(self, symbol: str) -> list[tuple[int, int]]:
        """The first and last line of each thing that has this name. Overloads are one thing."""
        starts = _definitions(self._lines, symbol)
        if len(starts) == 1:
            return [(starts[0], _end_of_block(self._lines, starts[0]))]
        *owners, name = symbol.split(".")
        is_member = owners and name and not starts
        starts = self._members(owners, name) if is_member else _definitions(self._code, symbol)
        if len(starts) > 1 and self._are_overloads(starts, name):
            return [(self._first_decorator(starts[0]), _end_of_block(self._code, starts[-1]))]
        return [(start, _end_of_block(self._code, start)) for start in starts]

    def _members(self, owners: list[str], name: str) -> list[int]:
        name = re.escape(name) + r"(?![\w$])"
        # Directly inside a class, a name is being defined unless a call, an = or a : comes before it.
        member = re.compile(
            rf"(?!\s*[@\[:~])(?:[^=(:]|::|(?<=[\s<])\([^)]*\)|(?<=pub)\(\w+\))*?(?<![\w$#~])"
            rf"(?:(?<![.<:]){name}[?!]?(?:<[^()]*>|\[[^()]+\])?\s*(?:[({{=;:]|,?$)|(?:{_TYPES})\s+{name})"
            rf"|\s*def self\.{name}"
        )
        receiver = re.compile(rf"func \(\w*\s*\*?{re.escape(owners[-1])}(?:\[.*?\])?\) {name}")
        return [
            number
            for number, line in enumerate(self._code, 1)
            if receiver.match(line)
            or (re.search(name, line) and member.match(line) and self._lies_in(number, owners))
        ]

    def _lies_in(self, number: int, owners: list[str]) -> bool:
        for owner in reversed(owners):
            inner, number = number, self._parent(number)
            between = "".join(self._code[number - 1 : inner - 1])
            if between.count("(") > between.count(")"):  # among the base classes
                return False
            opening = (
                rf"{_LEAD}(?:(?:{_TYPES}|namespace|object|extension|protocol)\s+|impl\b(?:<.*?>)?\s+(?:.*\sfor\s+)?)"
                rf"{re.escape(owner)}(?!\w|.*\sfor\s)"
            )
            if not number or not re.match(opening, self._code[number - 1]):
                return False
        return True

    def _parent(self, number: int) -> int:
        """The line that opens the block in which a line stands, or 0."""
        depth = _indentation(self._code[number - 1])
        for above in range(number - 1, 0, -1):
            line = self._code[above - 1]
            if line.strip() and _indentation(line) < depth and not _BRACKET_OR_LABEL.match(line):
                return self._parent(above) if _CONDITION.match(line) else above
        return 0

    def _are_overloads(self, starts: list[int], name: str) -> bool:
        if len(set(map(self._parent, starts))) > 1:
            return False
        lines = [self._code[start - 1] for start in starts]
        if all(re.match(r"\s*(?:async\s+)?def\b", line) for line in lines):
            # Without such a decorator, Python's second definition replaces the first.
            return all(
                re.search(r"@(\w+\.)*overload\b", self._decorators(one))
                or re.search(r"@\w+\.(setter|deleter|register)\b", self._decorators(other))
                for one, other in pairwise(starts)
            )
        signature = re.compile(rf"(?!func \().*(?<!\w){re.escape(name)}\??(?:<.*>)?\s*\(")
        return all(map(signature.match, lines))

    def _first_decorator(self, number: int) -> int:
        depth, first = _indentation(self._code[number - 1]), number
        for above in range(number - 1, 0, -1):
            line = self._code[above - 1]
            if re.match(r"\s*@", line) and _indentation(line) == depth:
                first = above
            elif line.strip() and _indentation(line) <= depth and line.strip() != ")":
                break
        return first

    def _decorators(self, number: int) -> str:
        return "\n".join(self._code[self._first_decorator(number) - 1 : number - 1])


def _without_prose(text: str, suffix: str) -> str:
    """The text with its comments and strings emptied, since their words and indentation mean nothing."""
    slashes, hashes = r"//.*|/\*[\s\S]*?\*/", "#.*"
    comments = f"{slashes}|{hashes}"
    if suffix in _SCRIPTS:
        comments = slashes
    elif suffix in _NO_SLASHES:
        comments = hashes
    single = r"'(?:\\.|[^'\\])'" if suffix == ".rs" else r"'(?:\\.|[^'\\\n])*'"
    several_lines = r'"""[\s\S]*?"""|@"(?:""|[^"])*"|' r"'''[\s\S]*?'''|`(?:\\.|[^`])*`"
    strings = rf'{several_lines}|"(?:\\.|[^"\\\n])*"|{single}'

    def emptied(found: re.Match[str]) -> str:
        breaks = found[0].count("\n")
        return "\n" * breaks if found["comment"] else '""' + f'\n{" " * 200}""' * breaks

    return re.sub(f"(?P<comment>{comments})|{strings}", emptied, text)


def _definitions(lines: list[str], symbol: str) -> list[int]:
    """The lines that define a name. Types are tried first, since constructors share their names."""
    naming = {n: line for n, line in enumerate(lines, 1) if symbol in line and not _COMMENT.match(line)}
    for pattern in _DEFINITIONS:
        if found := [n for n, line in naming.items() if pattern.match(f"{symbol}\n{line}")]:
            return found
    return []


def _end_of_block(lines: list[str], first: int) -> int:
    """The last line indented under a definition, brackets on lines of their own included."""
    depth, last = _indentation(lines[first - 1]), first
    for number, line in enumerate(lines[first:], first + 1):
        if not line.strip():
            continue
        bracket = _indentation(line) == depth and re.match(r"\s*([{})\]]|\[\s*$|end\b)", line)
        if _indentation(line) <= depth and not bracket:
            break
        last = number
    return last


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
