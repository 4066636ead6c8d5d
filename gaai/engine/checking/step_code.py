"""Digests of the code that gave each output, so that an output is never shown for other code."""

import ast
import importlib.util
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gaai.engine.results import Result
from gaai.engine.source.digests import short_digest
from gaai.files import shown_path


@dataclass(frozen=True)
class Code:
    """The digest of each step's own code, in order, and for each runner's file that of all its other code.

    A digest is empty where it isn't known, as in what earlier releases accepted.
    """

    steps: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)

    def is_same(self, name: str, now: "Code", new_name: str) -> bool:
        """Whether a step's own code is as it was."""
        return _agree(self.steps.get(name, ""), now.steps.get(new_name, ""))

    def leads_to_same(self, name: str, now: "Code", new_name: str) -> bool:
        """Whether that also holds for all the code that runs before it."""
        before, after = self._up_to(name), now._up_to(new_name)
        if any(self.files.values()) and any(now.files.values()):
            if sorted(self.files.values()) != sorted(now.files.values()):
                return False
        elif not all(before):  # an earlier release noted neither named cells nor a runner's steps
            return self.is_same(name, now, new_name) and {each for each in before if each} <= set(after)
        return len(before) == len(after) and all(map(_agree, before, after))

    def follow(self, name: str, digest: str, names: Mapping[str, str]) -> list[str]:
        """The steps that now have the code of an accepted one. `names` has each one's accepted name."""
        same = [step for step in self.steps if _agree(self.steps[step], digest)]
        found = [step for step in same if names.get(step, step) == name]
        if not found and digest:  # it was moved, or given another name
            found = [step for step in same if self.steps[step] and names.get(step) != step]
        return found

    def _up_to(self, name: str) -> list[str]:
        return list(self.steps.values())[: list(self.steps).index(name) + 1]


def code_of_steps(root: Path, result: Result, accepted: Code) -> Code:
    """The code as it is now. A runner that could not be loaded is looked for where it was accepted."""
    cells = {cell.name: short_digest(cell.code) for cell in result.lesson.cells}
    functions = {step.name: step.file for step in result.steps if step.name not in cells}
    names = {shown_path(os.path.normpath(root / file), root) for file in functions.values()}
    if result.blocked:
        names = {name for name in accepted.files if (root / name).is_file()}
    if result.lesson.runner_file:  # also one that imports all its steps
        names.add(shown_path(os.path.normpath(result.lesson.runner_file), root))
    steps, files = dict[str, str](), dict[str, str]()
    for name in sorted(names):
        with suppress(OSError, SyntaxError, ValueError):  # a function can be made without a file
            own, rest = _digests(root / name, functions)
            steps |= own
            files[Path(name).name if Path(name).is_absolute() else name] = rest
    return Code({step.name: (steps | cells).get(step.name, "") for step in result.steps}, files)


def _digests(file: Path, steps: Collection[str]) -> tuple[dict[str, str], str]:
    """Of the source text, since the syntax tree differs between versions of Python."""
    source = importlib.util.decode_source(file.read_bytes())
    lines, tree = source.split("\n"), ast.parse(source)
    own, rest = {}, []
    for node in tree.body[1:] if ast.get_docstring(tree) else tree.body:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        text = "\n".join(lines[first - 1 : node.end_lineno])
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name in steps:
            own[node.name] = short_digest(text.replace(f"def {node.name}", "def", 1))
        else:
            rest.append(text)
    return own, short_digest("\n".join(rest))


def _agree(one: str, other: str) -> bool:
    return one == other or not (one and other)
