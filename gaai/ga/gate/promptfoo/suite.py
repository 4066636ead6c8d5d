"""From a promptfoo configuration, or a file of its tests, to a corpus."""

import difflib
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from gaai import credentials
from gaai.documents import MAX_CHARACTERS, Items, Table
from gaai.errors import Mistake
from gaai.ga.gate.checks import NotDegraded
from gaai.ga.gate.corpus import Corpus
from gaai.ga.gate.entry import Authored, CorpusEntry
from gaai.ga.gate.findings import Findings
from gaai.ga.gate.inputs import MAX_PROMPTS, too_many_prompts
from gaai.ga.gate.promptfoo import names, pasting, prompts, titles
from gaai.ga.gate.promptfoo.assertions import COMPARISONS, AssertionReader
from gaai.ga.gate.promptfoo.checks import Scored
from gaai.ga.gate.promptfoo.sources import DATA, Sources, parse_data
from gaai.ga.gate.promptfoo.values import Unsupported, string

MAX_INCLUDES = 8
MAX_ASSERTIONS = 200_000

# A script, a workbook or an address.
_UNREADABLE = re.compile(r"\.(?:py|[cm]?[jt]s)(?::[\w.]+)?$|\.xlsx?(?:#.*)?$|^(?!file:)\w+://")


def is_promptfoo(root: Any) -> bool:
    """Tell a parsed file of promptfoo's from one of GA's, whose `prompts` are entries."""
    if isinstance(root, Items):
        return not any(isinstance(item, Table) and "prompt" in item for item in root)
    if not isinstance(root, Table):
        return False
    templates = isinstance(items := root.get("prompts"), Items) and all(isinstance(t, str) for t in items)
    return bool(templates and items) or any(key in root for key in ("tests", "scenarios", "providers"))


def load_promptfoo(text: str, path: Path) -> Corpus:
    """Make an entry of each test, for each prompt and each combination of its variables."""
    root = parse_data(text, path)
    if not isinstance(root, Table):
        root = Table(str(path), 1, {"tests": root})
    suite = _Suite(root, Sources(path.parent))
    entries = titles.told_apart(suite.entries())
    if not entries and not suite.findings.problems:
        message = "there are no tests" + " that gaai can read" * bool(suite.unread)
        suite.findings.problems.append(root.mistake(message, "tests", 'list some under "tests:"'))
    return Corpus(
        str(path), tuple(entries), suite.findings.conclude(), format="promptfoo", unread=tuple(suite.unread)
    )


class _Suite:
    def __init__(self, root: Table, sources: Sources) -> None:
        self.root = root
        self.sources = sources
        self.findings = Findings()
        self.unread: dict[str, None] = {}
        self.numbers: dict[int, int] = {}
        self.visited = self.assertions = self.characters = 0
        # Other keys are usual here, as homes for anchors, so only a near miss is taken for a slip.
        near = (key for key in root if difflib.get_close_matches(key[:100], names.SUITE_KEYS, cutoff=0.85))
        self.findings.check_keys(root, names.SUITE_KEYS, among=near)
        self.default = next(self.tests(root, "defaultTest"), Table(root.file, root.line))
        self.templates = []
        for item, line in root.listed("prompts"):
            with self.findings.at(root.file, line):
                self.templates += prompts.templates(item, sources)

    def entries(self) -> list[CorpusEntry]:
        entries: list[CorpusEntry] = []
        for layers in self.layered_tests():
            with self.findings.at(layers[-1].file, layers[-1].line):
                for fields in self.expand(layers):
                    if len(entries) == MAX_PROMPTS:
                        raise too_many_prompts(layers[-1].file, layers[-1].line)
                    entries.append(CorpusEntry(number=len(entries) + 1, **fields))
        first: dict[str, CorpusEntry] = {}
        for entry in entries:
            if (twin := first.setdefault(entry.prompt, entry)) is not entry:
                message = f'duplicate prompt "{entry.prompt}", first on line {twin.line}: both get one answer'
                self.findings.warnings.append(Mistake(message, file=entry.file, line=entry.line))
        return entries

    def layered_tests(self) -> Iterator[list[Table]]:
        """Each test, after the layers that it overrides: the default, and its scenario's."""
        if self.templates and not self.root.get("tests") and not self.root.get("scenarios"):
            yield [self.default, Table(self.root.file, self.root.line)]
        for test in self.tests(self.root, "tests"):
            yield [self.default, test]
        for scenario in self.tables(self.root, "scenarios"):
            tests = list(self.tests(scenario, "tests"))
            for config in self.tests(scenario, "config"):
                yield from [[self.default, config, test] for test in tests] or [[self.default, config]]

    def tests(self, owner: Table, key: str) -> Iterator[Table]:
        for test in self.tables(owner, key):
            self.findings.check_keys(test, names.TEST_KEYS)
            yield test

    def tables(self, owner: Table, key: str, depth: int = 0) -> Iterator[Table]:
        """The mappings under a key, whether written there or in the files that it names."""
        for item, line in owner.listed(key):
            self.visited += 1
            if self.visited > 2 * MAX_PROMPTS:
                raise too_many_prompts(owner.file, line)
            if depth > MAX_INCLUDES:
                message = f"files of tests name each other more than {MAX_INCLUDES} deep"
                raise Mistake(message, file=owner.file, line=line, mend="look for a file that names itself")
            with self.findings.at(owner.file, line):
                source = item.get("$values") or item.get("path") or item if isinstance(item, Table) else item
                if isinstance(source, Table):
                    yield source
                elif isinstance(source, str) and _UNREADABLE.search(source):
                    self.unread[name := credentials.public(source)] = None
                    message = f"the tests of {name} are not audited: gaai reads only YAML, JSON and CSV files"
                    self.findings.warnings.append(Mistake(message, file=owner.file, line=line))
                elif isinstance(source, str) and source.lower().endswith(DATA):
                    for path in self.sources.find(source):
                        included = Table(str(path), 1, {key: self.sources.data(path)})
                        yield from self.tables(included, key, depth + 1)
                else:
                    raise ValueError(
                        f'an item of "{key}" is a mapping, or a YAML, JSON, JSON Lines or CSV file'
                    )

    def expand(self, layers: list[Table]) -> Iterator[dict[str, Any]]:
        test, typed = layers[-1], self.findings.typed
        given = (pair for layer in layers for pair in (typed(layer, "options", Table) or {}).items())
        options = {key: value for key, value in given if value is not None}
        variables = {name: value for layer in layers for name, value in self.variables(layer).items()}
        asserting = layers[1:] if options.get("disableDefaultAsserts") else layers
        assertions = [assertion for layer in asserting for assertion in self.findings.tables(layer, "assert")]
        threshold = typed(_last_with("threshold", layers), "threshold", float)
        if not assertions:
            self.findings.warnings.append(test.mistake("this test has no checks", mend='add "assert:"'))

        written = (each for layer in layers[1:] for each in self.findings.tables(layer, "assert"))
        own = sum(each.get("type") not in COMPARISONS for each in written)
        number = self.numbers.setdefault(id(test), len(self.numbers) + 1)
        description = string(_last_with("description", layers[1:]).get("description") or "")

        expand = not options.get("disableVarExpansion")
        for values in prompts.combinations(variables, self.sources, expand=expand):
            new_reader = partial(AssertionReader, values, self.sources, obstacle=_obstacle(layers, options))
            reader = new_reader(self.findings)
            check = reader.scored(assertions, threshold if assertions else None)
            known = {
                name: string(value) for name, value in values.items() if not isinstance(value, Unsupported)
            }
            own_values = {name: values[name] for name in self.variables(test)}
            question = prompts.question(own_values) or prompts.question(values)
            filled = self.filled(layers, values, options)
            for index, prompt in filled.items():
                unknown = prompt is None and question is None
                text = (question or titles.listed(known) or f"test {number}") if prompt is None else prompt
                words = prompts.users_words(text, values)
                self.spend(test, reader.count, reader.characters + len(text))
                yield {
                    "prompt": text,
                    "aliases": (question,) if question and len(filled) == 1 else (),
                    "checks": (NotDegraded(), check),
                    "file": test.file,
                    "line": test.line,
                    "not_audited": tuple(dict.fromkeys([*reader.not_audited, *["prompt"] * unknown])),
                    "auditable": _is_auditable(check, own, reader.not_audited),
                    "authored": Authored(
                        name=description or titles.untitled(words, text, own_values),
                        question=words,
                        checks=tuple(reader.written),
                        test=number,
                        variables=known,
                        template=self.templates[index].label if self.templates else "",
                        template_index=index,
                        prompt_known=not unknown,
                        paste=partial(pasting.paste, new_reader, assertions, Scored(check.parts, threshold)),
                    ),
                }

    def spend(self, test: Table, assertions: int, characters: int) -> None:
        """Lists and templates multiply, so a small file can ask for a vast corpus."""
        self.assertions += assertions
        self.characters += characters
        if self.assertions > MAX_ASSERTIONS or self.characters > MAX_CHARACTERS:
            limits = f"{MAX_ASSERTIONS:,} assertions or {MAX_CHARACTERS:,} characters"
            raise test.mistake(f"the tests expand to more than {limits}", mend="split the suite")

    def variables(self, layer: Table) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for item, _ in layer.listed("vars"):
            for each in map(self.sources.data, self.sources.find(item)) if isinstance(item, str) else [item]:
                if not isinstance(each, Table):
                    raise ValueError('"vars" must be a mapping, or the name of a file that holds one')
                merged.update(each)
        return merged

    def filled(
        self, layers: list[Table], variables: dict[str, Any], options: dict[str, Any]
    ) -> dict[int, str | None]:
        """A test's prompts, by the index of their templates. One None stands for all that can't be filled."""
        wanted = [string(name) for name, _ in _last_with("prompts", layers).listed("prompts")]
        affixes = string(options.get("prefix", "")), string(options.get("suffix", ""))
        found: dict[int, str | None] = {}
        for index, template in enumerate(self.templates):
            if not wanted or any(map(template.is_named_by, wanted)):
                try:
                    found[index] = template.fill(variables, *affixes)
                except Unsupported as need:
                    message = (
                        f"gaai cannot fill in prompt {index + 1} ({need}), so a test's question stands for it"
                    )
                    self.findings.warnings.append(self.root.mistake(message, "prompts"))
                    if None not in found.values():
                        found[index] = None
        return found or {0: None}


def _is_auditable(check: Scored, own: int, not_audited: list[str]) -> bool:
    """Tell whether the audit sees the point of a test. Its own assertions come after the defaults."""
    if not not_audited or (check.leaves() and set(not_audited) <= {"cost", "latency"}):
        return True
    return check.can_miss() and Scored(check.parts[-own:]).can_miss()


def _last_with(key: str, layers: list[Table]) -> Table:
    return next((layer for layer in reversed(layers) if layer.get(key) is not None), layers[-1])


def _obstacle(layers: list[Table], options: dict[str, Any]) -> str | None:
    """The setting, if any, that runs the user's own code on the variables, the output or the scores."""
    if any(layer.get("assertScoringFunction") for layer in layers):
        return "assertScoringFunction"
    return next((key for key in ("transform", "postprocess", "transformVars") if options.get(key)), None)
