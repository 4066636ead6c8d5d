"""Corpora in GA's format, read as GA's test reads them, but with no key ignored."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field

from gaai.documents import Table, parse
from gaai.errors import Mistake, Problems
from gaai.ga.gate import dotnet
from gaai.ga.gate.checks import Check, Holds
from gaai.ga.gate.claims import claim
from gaai.ga.gate.corpus import Corpus
from gaai.ga.gate.entry import DEFAULT_MIN_LENGTH, Authored, CorpusEntry, Pasted, WrittenCheck, text_checks
from gaai.ga.gate.findings import Findings
from gaai.ga.gate.inputs import MAX_PROMPTS, is_json, quoted, too_many_prompts
from gaai.validation import validate

VERSION = 1

_NULLS = ("~", "null", "Null", "NULL")
_Count = Annotated[int, Field(ge=0)]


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


def _entry(item: Table, number: int, findings: Findings) -> CorpusEntry | None:
    findings.check_keys(item, _Fields.model_fields)
    given = {key: value for key, value in item.items() if value is not None and value not in _NULLS}
    try:
        fields = validate(_Fields, given, item.locate)
    except Problems as error:
        findings.problems += error.problems
        return None
    if dotnet.is_blank(fields.prompt):
        findings.problems.append(item.mistake("the prompt is empty", "prompt", "write the question"))
    if not fields.skip and not any(given.get(key) for key in _CHECKS):
        message = f'"{fields.prompt}" has no checks of its own'
        findings.warnings.append(item.mistake(message, mend='add "contains", or "skip: true"'))
    strings = fields.model_dump(include={"min_length", "not_contains", "contains", "contains_any"})
    written = tuple(
        WrittenCheck(key, getattr(fields, key), audited=key != "judge") for key in given if key in _CHECKS
    )
    return CorpusEntry(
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
        auditable=not fields.judge.strip() or bool(fields.contains or fields.contains_any or fields.claims),
        routes_to=_unless_blank(fields.routes_to),
        routing_method=_unless_blank(fields.routing_method),
        expected_grounding=_unless_blank(fields.expected_grounding),
        must_not_fallback=fields.must_not_fallback,
        forbidden_agent_ids=fields.forbidden_agent_ids,
        min_routing_confidence=fields.min_routing_confidence,
        max_elapsed_ms=fields.max_elapsed_ms,
        retry=fields.retry,
        authored=Authored(checks=written, test=number, paste=partial(_paste, item, fields.contains)),
    )


def _paste(item: Table, contains: tuple[str, ...], entry: CorpusEntry, phrases: Sequence[str]) -> Pasted:
    key = '"contains"' if is_json(item.file) else "contains"
    text = f"{key}: [{', '.join(map(quoted, (*contains, *phrases)))}]"
    changed = _entry(
        Table(item.file, item.line, item | parse_strings(text, item.file)), entry.number, Findings()
    )
    instruction = 'replace its "contains" by' if "contains" in item else "add to it"
    return Pasted(instruction, text, changed or entry)


def _unless_blank(text: str) -> str | None:
    return None if dotnet.is_blank(text) else text


def _claims(claims: dict[str, str], item: Table, findings: Findings) -> list[Check]:
    checks: list[Check] = []
    for kind, argument in claims.items():
        try:
            checks.append(Holds(claim(kind, argument)))
        except Mistake as error:
            findings.problems.append(error.at(*item.locate(["claims", kind])))
    return checks


def _duplicates(items: list[Table]) -> Iterator[Mistake]:
    first: dict[str, Table] = {}
    for item in items:
        prompt = item.get("prompt")
        if isinstance(prompt, str) and (twin := first.setdefault(prompt.strip(), item)) is not item:
            message = f'duplicate prompt "{prompt}", first on line {twin.line}'
            yield item.mistake(message, "prompt", "merge the two entries")
