"""Corpora in GA's format, read as GA's test reads them, but with no key ignored."""

import importlib
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gaai.errors import Mistake, raise_any
from gaai.gate import dotnet
from gaai.gate.checks import Check, Holds
from gaai.gate.document import Items, Table, line_of, parse, unknown_key
from gaai.gate.entry import DEFAULT_MIN_LENGTH, Entry, text_checks

VERSION = 1
PATH = "Tests/Apps/GaChatbot.Api.Tests/Corpus/prompts.yaml"

_NULLS = ("~", "null", "Null", "NULL")
_Count = Annotated[int, Field(ge=0)]


@dataclass(frozen=True)
class Corpus:
    """A file's entries, skipped ones included, and what is doubtful in it without being wrong."""

    name: str
    entries: tuple[Entry, ...]
    warnings: tuple[Mistake, ...] = ()
    format: str = "ga"

    def entry(self, number: int) -> Entry:
        """The entry with this number, counted from 1."""
        if not 1 <= number <= len(self.entries):
            raise Mistake(f"there is no prompt #{number}", file=self.name)
        return self.entries[number - 1]


class _Fields(BaseModel):
    """An entry as written: GA's keys, and `claims`, which is ours."""

    model_config = ConfigDict(extra="forbid")

    prompt: str
    category: str = ""
    min_length: _Count = DEFAULT_MIN_LENGTH
    not_contains: tuple[str, ...] = ()
    contains: tuple[str, ...] = ()
    contains_any: tuple[str, ...] = ()
    claims: dict[str, str] = {}
    routes_to: str = ""
    routing_method: str = ""
    expected_grounding: str = ""
    must_not_fallback: bool = False
    forbidden_agent_ids: tuple[str, ...] = ()
    min_routing_confidence: float | None = None
    judge: str = ""
    max_elapsed_ms: _Count | None = None
    retry: _Count = 1
    skip: bool = False
    skip_reason: str = ""


_NOT_CHECKS = {"prompt", "category", "max_elapsed_ms", "retry", "skip", "skip_reason"}


def load_corpus(text: str, name: str = "prompts.yaml") -> Corpus:
    """Read a corpus in GA's format, and raise all of its mistakes together.

    An unquoted `no`, `010` or `1.10` in a list is that very string, as it is for GA.
    """
    return corpus_of(parse(text, name, lambda scalar: scalar or None), name)


def corpus_of(root: Any, name: str) -> Corpus:
    """Make a corpus of a parsed file whose scalars are strings."""
    if not isinstance(root, Table):
        raise Mistake("this is not a corpus", file=name, line=1, mend='start it with "prompts:"')
    if str(root.get("version", VERSION)) != str(VERSION):
        message = f"this corpus is of version {root['version']}, and gaai reads version {VERSION}"
        raise Mistake(message, file=name, line=root.lines["version"], mend="upgrade gaai")
    known = ("prompts", "version")
    problems = [unknown_key(key, known, name, root.lines[key]) for key in _own(root) if key not in known]
    items = root.get("prompts")
    if not isinstance(items, Items) or not items:
        mend = 'list entries such as "- prompt: …" under "prompts:"'
        raise_any(problems)
        raise Mistake("there are no prompts", file=name, line=line_of(root, ["prompts"]), mend=mend)

    entries, warnings = [], []
    for number, (item, line) in enumerate(zip(items, items.lines, strict=True), 1):
        if entry := _entry(item, number, name, line, problems):
            entries.append(entry)
        if isinstance(item, Table) and not (entry and entry.skip) and not _has_checks(item):
            mend = 'add "contains", or "skip: true"'
            warnings.append(Mistake(f"entry #{number} has no checks", file=name, line=line, mend=mend))
    problems += _duplicates(items, name)
    if problems:
        raise_any(sorted(problems + warnings, key=lambda problem: problem.line or 0))
    return Corpus(name, tuple(entries), tuple(warnings))


def _own(table: Table) -> dict[str, Any]:
    """Leave out the author's own notes, whose keys start with x-."""
    return {key: value for key, value in table.items() if not key.startswith("x-")}


def _has_checks(item: Table) -> bool:
    return any(value for key, value in _own(item).items() if key not in _NOT_CHECKS)


def _entry(item: Any, number: int, name: str, line: int, problems: list[Mistake]) -> Entry | None:
    if not isinstance(item, Table):
        problems.append(Mistake("this is not an entry", file=name, line=line, mend='write "- prompt: …"'))
        return None
    given = {
        key: value
        for key, value in _own(item).items()
        if key not in _Fields.model_fields or not (value is None or (value in _NULLS and key != "prompt"))
    }
    try:
        fields = _Fields.model_validate(given)
    except ValidationError as error:
        problems += [_mistake(detail, item, name) for detail in error.errors()]
        return None
    if dotnet.is_blank(fields.prompt):
        problems.append(Mistake("the prompt is empty", file=name, line=line, mend="write the question"))
    strings = fields.model_dump(include={"min_length", "not_contains", "contains", "contains_any"})
    return Entry(
        prompt=fields.prompt,
        checks=(*text_checks(**strings), *_claims(fields.claims, item, name, problems)),
        number=number,
        file=name,
        line=line,
        category=fields.category,
        skip=fields.skip,
        skip_reason=fields.skip_reason,
        judge=fields.judge,
        not_audited=("judge",) if fields.judge.strip() else (),
        routes_to=_unless_blank(fields.routes_to),
        routing_method=_unless_blank(fields.routing_method),
        expected_grounding=_unless_blank(fields.expected_grounding),
        must_not_fallback=fields.must_not_fallback,
        forbidden_agent_ids=fields.forbidden_agent_ids,
        min_routing_confidence=fields.min_routing_confidence,
        max_elapsed_ms=fields.max_elapsed_ms,
        retry=fields.retry,
    )


def _unless_blank(text: str) -> str | None:
    return None if dotnet.is_blank(text) else text


def _claims(claims: dict[str, str], item: Table, name: str, problems: list[Mistake]) -> list[Check]:
    checks: list[Check] = []
    for kind, argument in claims.items():
        try:
            checks.append(Holds(importlib.import_module("gaai.gate.claims").claim(kind, argument)))
        except Mistake as error:
            line = line_of(item, ["claims", kind])
            problems.append(Mistake(error.message, file=name, line=line, mend=error.mend))
    return checks


def _mistake(detail: Any, item: Table, name: str) -> Mistake:
    """Put one of pydantic's findings in the words of this format."""
    key, line = detail["loc"][0], line_of(item, detail["loc"])
    match detail["type"]:
        case "extra_forbidden":
            return unknown_key(key, _Fields.model_fields, name, line)
        case "missing":
            message, mend = "this entry has no prompt", 'add "prompt: …"'
        case "tuple_type":
            message, mend = f'"{key}" must be a list', f'write {key}: ["…"]'
        case "dict_type":
            message, mend = f'"{key}" must be a mapping', f"write {key}: {{KIND: ARGUMENT}}"
        case "string_type" if detail["input"] is None:
            message, mend = f'"{key}" has an empty item', "put text that starts with # in quotes"
        case "string_type":
            message, mend = f'"{key}" takes text here', "put the text in quotes"
        case "bool_parsing" | "bool_type":
            message, mend = f'"{key}" is neither true nor false', f"write {key}: true"
        case "float_parsing" | "float_type":
            message, mend = f'"{key}" must be a number', f"write, for example, {key}: 0.5"
        case _:
            message, mend = f'"{key}" must be a whole number, 0 or more', f"write, for example, {key}: 1"
    return Mistake(message, file=name, line=line, mend=mend)


def _duplicates(items: Items, name: str) -> list[Mistake]:
    first: dict[str, int] = {}
    problems = []
    for item, line in zip(items, items.lines, strict=True):
        if isinstance(item, Table) and isinstance(prompt := item.get("prompt"), str):
            if prompt.strip() in first:
                message = f'duplicate prompt "{prompt}", first on line {first[prompt.strip()]}'
                problems.append(Mistake(message, file=name, line=line, mend="merge the two entries"))
            first.setdefault(prompt.strip(), line)
    return problems
