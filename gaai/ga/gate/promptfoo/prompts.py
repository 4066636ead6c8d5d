"""From a suite's prompt templates and a test's variables to the questions that are asked."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

from gaai.ga.gate.promptfoo.sources import PREFIX, Sources
from gaai.ga.gate.promptfoo.values import Unsupported, render, string

QUESTION_VARIABLES = ("prompt", "question", "query", "input", "message")

_FILE = re.compile(r"file://.*|[^\s{]+\.(?:txt|md|j2|jsonl?|ya?ml|csv|py|[cm]?[jt]s)(?::\w+)?")
_SERVICE = re.compile("(?:exec|portkey|langfuse|helicone):")
_SCRIPT = re.compile(r"\.(?:py|[cm]?[jt]s)(?::\w+)?$")
_TEXT = (".txt", ".md", ".j2", ".json")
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
            return json.dumps(_filled(json.loads(text), variables), indent=2, ensure_ascii=False)
        return render(text, variables)


def templates(item: Any, sources: Sources) -> list[Template]:
    """Read one item of `prompts`: a template, a file of them, or a mapping with `raw` or `id`."""
    label = None
    if isinstance(item, dict):
        label, item = item.get("label"), item.get("raw") or item.get("id")
    if not isinstance(item, str):
        raise ValueError('a prompt is text, or a mapping with "raw" or "id"')
    label = string(label or item)
    if not _FILE.fullmatch(item):
        return [Template(label, None if _SERVICE.match(item) else item)]
    if not item.endswith(_TEXT):
        return [Template(label, None)]
    found = []
    for path in sources.find(item):
        text = sources.text(path)
        if path.suffix == ".txt":
            parts = re.split(r"(?m)^[ \t]*---[ \t]*$", text)
            found += [Template(label, part.strip()) for part in parts if part.strip()]
        else:
            found.append(Template(label, text))
    return found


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


def _choices(value: Any, sources: Sources, expand: bool) -> list[Any]:
    if expand and isinstance(value, list) and value and isinstance(value[0], str):
        return [choice for item in value for choice in _choices(item, sources, False)]
    if not isinstance(value, str):
        return [value]
    if not value.startswith(PREFIX):
        return [value.removesuffix("\n")]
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


def _filled(value: Any, variables: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, variables) for item in value]
    return render(value, variables) if isinstance(value, str) else value
