"""YAML read into plain data that remembers its lines, within limits of size and nesting."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from gaai.errors import Mistake, raise_any

MAX_DEPTH = 32
MAX_VALUES = 1_000_000
MAX_CHARACTERS = 64_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# JSON is YAML, but for its way to escape a character beyond U+FFFF.
_ESCAPED_PAIR = re.compile(r"\\\\|(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})", re.IGNORECASE)
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
_CHECK = "check the indents, and put a value that holds a colon or a backslash in single quotes"
_MENDS = {
    "```": "remove the Markdown fence",
    "\t": "indent with spaces, not tabs",
    "\xa0": "replace the no-break space on this line or the one above",
}


class Table(dict[str, Any]):
    """A mapping, with its place and the line of each key."""

    def __init__(self, file: str, line: int, values: Mapping[str, Any] | None = None) -> None:
        super().__init__(values or {})
        self.file = file
        self.line = line
        self.lines = dict.fromkeys(self, line)
        self.files: dict[str, str] = {}  # of the keys that come from another file
        self.as_typed: dict[str, str] = {}  # YAML would read the tag 2.10 as 2.1, and the id 010 as 8

    def locate(self, path: Iterable[str | int]) -> tuple[str, int]:
        """The place that a path of keys and indexes leads to, or the last one on its way."""
        value: Any = self
        file, line = self.file, self.line
        for key in path:
            try:
                file, line = getattr(value, "files", {}).get(key, value.file), value.lines[key]
                value = value[key]
            except (AttributeError, LookupError, TypeError):
                break
        return file, line

    def mistake(self, message: str, key: str = "", mend: str = "") -> Mistake:
        """A mistake on a key's line, or else on the mapping's first."""
        file, line = self.locate([key])
        return Mistake(message, file=file, line=line, mend=mend)

    def take(self, key: str, other: "Table") -> None:
        """Copy a key from another table, with its place and the way it was typed."""
        self[key] = other[key]
        self.files[key], self.lines[key] = other.locate([key])
        self.as_typed.pop(key, None)
        if key in other.as_typed:
            self.as_typed[key] = other.as_typed[key]

    def listed(self, key: str) -> list[tuple[Any, int]]:
        """A key's items and their lines. A lone value counts as a list of one."""
        value = self.get(key)
        if isinstance(value, Items):
            return list(zip(value, value.lines, strict=True))
        return [] if value is None else [(value, self.lines[key])]


class Items(list[Any]):
    """A list, with its place and the line of each item."""

    def __init__(self, file: str, line: int) -> None:
        self.file = file
        self.line = line
        self.lines: list[int] = []

    def add(self, item: Any, line: int) -> None:
        """Append an item that stands on this line."""
        self.append(item)
        self.lines.append(line)


@dataclass(frozen=True)
class Tagged:
    """A value under a tag that only its own program can read, such as MkDocs's !ENV."""

    tag: str
    value: Any


def parse_config(text: str, name: str) -> Any:
    """Read YAML as MkDocs does: with YAML 1.1's scalars and tags, and the last of two equal keys."""
    return parse(text, name, config_scalar, merge=True, lenient=True)


def config_scalar(text: str) -> Any:
    """What YAML 1.1 makes of an unquoted scalar."""
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False))
    try:
        return yaml.constructor.SafeConstructor().construct_object(yaml.ScalarNode(tag, text))
    except (yaml.YAMLError, ValueError):  # it only looks like a date
        return text


def parse(
    text: str, name: str, plain: Callable[[str], Any], *, merge: bool = False, lenient: bool = False
) -> Any:
    """Read one document. `plain` gives the value of each unquoted scalar; `merge` honours the key <<."""
    if name.lower().endswith((".json", ".jsonl")):
        text = _ESCAPED_PAIR.sub(lambda found: json.loads(f'"{found[1]}"') if found[1] else found[0], text)
    try:
        return _Builder(yaml.parse(text, _LOADER), name, plain, merge, lenient).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_mistake(error, text, name) from None
    except yaml.reader.ReaderError as error:
        character = error.character if isinstance(error.character, str) else chr(error.character)
        line = text.count("\n", 0, max(text.find(character), 0)) + 1
        message = f"YAML does not allow the character {character!a}"
        raise Mistake(message, file=name, line=line, mend="remove it") from None


def _syntax_mistake(error: yaml.MarkedYAMLError, text: str, name: str) -> Mistake:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    # The scanner reads ahead, and so may meet its own limit before the builder meets ours.
    if "nesting depth" in str(error.problem):
        return Mistake(_TOO_DEEP, file=name, line=line, mend="flatten it")
    begun = error.context_mark
    context = f" ({error.context} from line {begun.line + 1})" if error.context and begun else ""
    around = "".join(text.split("\n")[max(line - 2, 0) : line])
    mend = next((mend for sign, mend in _MENDS.items() if sign in around), _CHECK)
    return Mistake(f"this is not YAML: {error.problem}{context}", file=name, line=line, mend=mend)


@dataclass
class _Builder:
    """Builds from events, because PyYAML's composer has no limits and overflows the C stack."""

    events: Iterator[Any]
    name: str
    plain: Callable[[str], Any]
    merge: bool
    lenient: bool
    anchors: dict[Any, Any] = field(default_factory=dict)  # each value, and what an alias of it spends
    problems: list[Mistake] = field(default_factory=list)
    values: int = 0
    characters: int = 0
    deepest: int = 0

    def document(self) -> Any:
        found = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                found.append(self.value(event, 0))
                if len(found) > 1 and found[-1]:
                    raise self.mistake(event, "a second YAML document starts here", "remove the --- above it")
        raise_any(self.problems)
        return found[0] if found else None

    def value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.mistake(event, f"*{event.anchor} is not defined above", "put the text in quotes")
            value, values, characters, height = self.anchors[event.anchor]
            self.spend(event, values, characters, depth + height)
            return value

        values, characters, deepest = self.values, self.characters, self.deepest
        self.deepest = depth
        self.spend(event, 1, len(getattr(event, "value", "")), depth)
        if isinstance(event, yaml.SequenceStartEvent):
            value = self.items(event, depth + 1)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self.table(event, depth + 1)
        else:
            value = event.value if event.style or event.tag else self.plain(event.value)
        if self.lenient and event.tag and not re.fullmatch(r"tag:yaml.org,2002:\w+", event.tag):
            value = Tagged(event.tag, value)
        if event.anchor:
            sizes = self.values - values, self.characters - characters, self.deepest - depth
            self.anchors[event.anchor] = value, *sizes
        self.deepest = max(self.deepest, deepest)
        return value

    def items(self, start: Any, depth: int) -> Any:
        items = Items(self.name, _line(start))
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.add(self.value(event, depth), _line(event))
        return items

    def table(self, start: Any, depth: int) -> Any:
        table = Table(self.name, _line(start))
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.mistake(event, "a key must be plain text", "put text that starts with { in quotes")
            if event.value in table and not self.lenient:
                message = f'the key "{event.value}" is on line {table.lines[event.value]} already'
                self.problems.append(self.mistake(event, message, "keep one of the two"))
            table[event.value] = self.value(following := next(self.events), depth)
            if isinstance(following, yaml.ScalarEvent):
                table.as_typed[event.value] = following.value
            table.lines[event.value] = _line(event)
        if self.merge and "<<" in table:
            _merge(table)
        return table

    def spend(self, event: Any, values: int, characters: int, depth: int) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self.mistake(event, _TOO_DEEP, "flatten it")
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise self.mistake(event, f"more than {limits}, with aliases expanded", "split the file")

    def mistake(self, event: Any, message: str, mend: str) -> Mistake:
        return Mistake(message, file=self.name, line=_line(event), mend=mend)


def _merge(table: Table) -> None:
    for other, _ in table.listed("<<"):
        if not isinstance(other, Table):
            raise table.mistake("<< takes a mapping, or a list of them", "<<")
        for key in other:
            if key not in table:
                table.take(key, other)
    del table["<<"]


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
