"""Corpora in GA's format, read as GA's test reads them, but with no key ignored."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from gaai.errors import Mistake
from gaai.gate import dotnet
from gaai.gate.checks import Check, Holds
from gaai.gate.claims import claim
from gaai.gate.document import Table, line_of, parse
from gaai.gate.entry import DEFAULT_MIN_LENGTH, Entry, text_checks
from gaai.gate.findings import Findings
from gaai.gate.inputs import MAX_PROMPTS, too_many_prompts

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


_CHECKS = set(_Fields.model_fields) - {"prompt", "category", "max_elapsed_ms", "retry", "skip", "skip_reason"}


def load_corpus(text: str, name: str = "prompts.yaml") -> Corpus:
    """Read a corpus in GA's format, and raise all of its mistakes together.

    An unquoted `no`, `010` or `1.10` in a list is that very string, as it is for GA.
    """
    return corpus_of(parse_strings(text, name), name)


def parse_strings(text: str, name: str) -> Any:
    """Parse YAML, leaving each scalar as it was written."""
    return parse(text, name, lambda scalar: scalar or None)


def corpus_of(root: Any, name: str) -> Corpus:
    """Make a corpus of what `parse_strings` gave."""
    if not isinstance(root, Table):
        mend = 'start it with "prompts:" for GA\'s format, or "tests:" for promptfoo\'s'
        raise Mistake("this is not a corpus", file=name, line=1, mend=mend)
    if str(root.get("version", VERSION)) != str(VERSION):
        message = f"this corpus is of version {root['version']}, and gaai reads version {VERSION}"
        raise root.mistake(message, "version", "upgrade gaai")
    findings = Findings()
    findings.check_keys(root, ("prompts", "version"))
    items = findings.tables(root, "prompts")
    if len(items) > MAX_PROMPTS:
        raise too_many_prompts(name, items[MAX_PROMPTS].line)
    if not items and not findings.problems:
        raise root.mistake("there are no prompts", "prompts", 'list entries such as "- prompt: …"')

    entries = [entry for number, item in enumerate(items, 1) if (entry := _entry(item, number, findings))]
    findings.problems += _duplicates(items)
    return Corpus(name, tuple(entries), findings.conclude())


def _entry(item: Table, number: int, findings: Findings) -> Entry | None:
    findings.check_keys(item, _Fields.model_fields)
    given = {key: value for key, value in item.items() if value is not None and value not in _NULLS}
    try:
        fields = _Fields.model_validate(given)
    except ValidationError as error:
        findings.problems += [_mistake(detail, item) for detail in error.errors()]
        return None
    if dotnet.is_blank(fields.prompt):
        findings.problems.append(item.mistake("the prompt is empty", "prompt", "write the question"))
    if not fields.skip and not any(given.get(key) for key in _CHECKS):
        message = f'"{fields.prompt}" has no checks of its own'
        findings.warnings.append(item.mistake(message, mend='add "contains", or "skip: true"'))
    strings = fields.model_dump(include={"min_length", "not_contains", "contains", "contains_any"})
    return Entry(
        prompt=fields.prompt,
        checks=(*text_checks(**strings), *_claims(fields.claims, item, findings)),
        number=number,
        file=item.file,
        line=item.line,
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


def _claims(claims: dict[str, str], item: Table, findings: Findings) -> list[Check]:
    checks: list[Check] = []
    for kind, argument in claims.items():
        try:
            checks.append(Holds(claim(kind, argument)))
        except Mistake as error:
            findings.problems.append(error.at(item.file, line_of(item, ["claims", kind])))
    return checks


def _mistake(detail: Any, item: Table) -> Mistake:
    """Put one of pydantic's findings in the words of this format."""
    key, line = detail["loc"][0], line_of(item, detail["loc"])
    match detail["type"]:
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
    return Mistake(message, file=item.file, line=line, mend=mend)


def _duplicates(items: list[Table]) -> Iterator[Mistake]:
    first: dict[str, Table] = {}
    for item in items:
        prompt = item.get("prompt")
        if isinstance(prompt, str) and (twin := first.setdefault(prompt.strip(), item)) is not item:
            message = f'duplicate prompt "{prompt}", first on line {twin.line}'
            yield item.mistake(message, "prompt", "merge the two entries")
