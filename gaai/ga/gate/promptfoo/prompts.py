"""From a suite's prompt templates and a test's variables to the questions that are asked."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from gaai.documents import parse
from gaai.errors import Mistake
from gaai.ga.gate.inputs import csv_rows
from gaai.ga.gate.promptfoo.sources import PREFIX, Sources
from gaai.ga.gate.promptfoo.values import Unsupported, dumped, render, string

QUESTION_VARIABLES = ("prompt", "question", "query", "input", "message")

_FILE = re.compile(
    r"file://.*|[^\s{]+\.(?:txt|md|j2|jsonl?|ya?ml|csv|py|[cm]?[jt]s|(?:ba)?sh|exe|bat|cmd|ps1|rb|pl)(?::\w+)?"
)
_SERVICE = re.compile("(?:exec|portkey|langfuse|helicone):")
_SCRIPT = re.compile(r"\.(?:py|[cm]?[jt]s)(?::\w+)?$")
_TEXT = (".txt", ".md", ".j2", ".json")
_YAML = (".yaml", ".yml")
_ROUNDS = 5


@dataclass(frozen=True)
class Template:
    """One of `prompts`. It has no text if it takes a program to make it."""

    label: str
    text: str | None

    def is_named_by(self, reference: str) -> bool:
        """Tell whether an item of a test's `prompts` selects this one."""
        if reference.endswith("*"):
            return self.label.startswith(reference[:-1])
        return self.label == reference or self.label.startswith(f"{reference}:")

    def fill(self, variables: Mapping[str, Any], prefix: str, suffix: str) -> str:
        """The prompt that promptfoo would send."""
        if self.text is None:
            raise Unsupported("script")
        text = prefix + self.text + suffix
        with suppress(json.JSONDecodeError, RecursionError):
            return json.dumps(
                _with_strings(json.loads(text), partial(render, variables=variables)),
                indent=2,
                ensure_ascii=False,
            )
        return render(text, variables)


def templates(item: Any, sources: Sources) -> list[Template]:
    """Read one item of `prompts`: a template, a file, a mapping with `raw` or `id`, or files with labels."""
    label = None
    if isinstance(item, dict):
        if item and all(_FILE.fullmatch(key) for key in item):
            return [each for key in item for each in templates({"raw": key, "label": item[key]}, sources)]
        label, item = item.get("label"), item.get("raw") or item.get("id")
    if not isinstance(item, str):
        raise ValueError('a prompt is text, or a mapping with "raw" or "id"')
    label = string(label or item)
    if not _FILE.fullmatch(item):
        return [Template(label, None if _SERVICE.match(item) else item)]
    if not item.endswith((*_TEXT, *_YAML, ".jsonl", ".csv")):
        return [Template(label, None)]
    return [each for path in sources.find(item) for each in _in_file(path, label, sources)]


def _in_file(path: Path, label: str, sources: Sources) -> list[Template]:
    text = sources.text(path)
    match path.suffix:
        case ".txt":
            parts = [part.strip() for part in re.split(r"(?m)^[ \t]*---[ \t]*$", text)]
        case ".jsonl":
            parts = text.split("\n")
        case ".csv" if "," in text:
            header, *rows = ([cell.strip() for cell in row] for _, row in csv_rows(text, str(path)))
            if "prompt" not in header:
                raise ValueError(f'{path.name} has no column named "prompt"')
            cells = (dict(zip(header, row, strict=False)) for row in rows)
            return [Template(row.get("label") or label, row["prompt"]) for row in cells if row.get("prompt")]
        case ".csv":
            parts = re.sub(r"(?i)\A\s*prompt *\n", "", text).split("\n")
        case ".yaml" | ".yml" | ".json" if path.suffix != ".json" or PREFIX in text:
            try:
                parts = [dumped(_included(sources.data(path), sources))]
            except Unsupported:
                return [Template(label, None)]
            except Mistake:
                # It may parse only once its tags are filled in, so promptfoo then takes it as text.
                parts = [text]
        case _:
            return [Template(label, text)]
    return [Template(label, part) for part in parts if part.strip()]


def _included(value: Any, sources: Sources) -> Any:
    """A message's content may be the name of a text file."""

    def text_of(item: str) -> str:
        if not item.startswith(PREFIX):
            return item
        if not item.endswith((".txt", ".md", ".j2")):
            raise Unsupported("file")
        return sources.text(sources.find(item)[0])

    return _with_strings(value, text_of)


def combinations(variables: Mapping[str, Any], sources: Sources, *, expand: bool) -> Iterator[dict[str, Any]]:
    """A list of strings, or a glob of files, makes one test of each of its values."""
    choices = [_choices(value, sources, expand) for value in variables.values()]
    for values in product(*choices):
        yield _resolved(dict(zip(variables, values, strict=True)))


def question(variables: Mapping[str, Any]) -> str | None:
    """The variable that holds the user's words: the only one, or one with a usual name."""
    names = list(variables) if len(variables) == 1 else QUESTION_VARIABLES
    values = (variables.get(name) for name in names)
    return next((string(value) for value in values if isinstance(value, str | float)), None)


def users_words(prompt: str, variables: Mapping[str, Any]) -> str:
    """The part of a prompt that the user wrote, as far as that can be told."""
    for name in QUESTION_VARIABLES:
        if isinstance(value := variables.get(name), str) and value.strip():
            return value
    said = [each.get("content") for each in messages(prompt) if each["role"] == "user"]
    return said[-1] if said and isinstance(said[-1], str) else prompt


def messages(prompt: str) -> list[dict[str, Any]]:
    """The chat that a prompt stands for: its own list of messages, or else one message from the user."""
    found = None
    with suppress(ValueError, RecursionError, Mistake):
        if prompt.lstrip().startswith("- role:"):
            found = parse(prompt, "prompt", str)
        elif prompt.lstrip().startswith("["):
            found = json.loads(prompt)
    if found and all(isinstance(each, dict) and "role" in each for each in found):
        return list(found)
    return [{"role": "user", "content": prompt}]


def _choices(value: Any, sources: Sources, expand: bool) -> list[Any]:
    if expand and isinstance(value, list) and value and isinstance(value[0], str):
        return [choice for item in value for choice in _choices(item, sources, False)]
    if not isinstance(value, str):
        return [value]
    if not value.startswith(PREFIX):
        return [value.removesuffix("\n")]
    if value.endswith(_YAML):
        return [dumped(sources.data(path)) for path in sources.find(value)]
    if _SCRIPT.search(value) or not value.endswith(_TEXT):
        return [Unsupported("file")]
    return [sources.text(path).strip() for path in sources.find(value)]


def _resolved(variables: dict[str, Any]) -> dict[str, Any]:
    """Let variables name each other, as deep as promptfoo does."""
    for _ in range(_ROUNDS):
        for name, value in variables.items():
            if isinstance(value, str) and "{{" in value:
                named = re.findall(r"\{\{\s*(\w+)", value)
                if all(other in variables for other in named):
                    with suppress(Unsupported):
                        variables[name] = render(value, variables)
    return variables


def _with_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
