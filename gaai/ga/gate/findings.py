"""What is wrong in a corpus, gathered so that one run names it all."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from gaai.documents import Items, Table
from gaai.errors import GaaiError, Mistake, raise_any

_Value = TypeVar("_Value")
_KINDS = {float: "a number", Table: "a mapping", Items: "a list"}
# Suggestions are slow, and a file with this many slips is of some other kind.
MAX_PROBLEMS = 200


@dataclass
class Findings:
    """Problems stop the audit; warnings don't."""

    problems: list[GaaiError] = field(default_factory=list)
    warnings: list[GaaiError] = field(default_factory=list)
    _named: set[tuple[str, int, str]] = field(default_factory=set)

    def check_keys(self, table: Table, known: Collection[str], among: Iterable[str] | None = None) -> None:
        """Name each unknown key, with the likeliest known one. A key that starts with x- is a note."""
        for key in table if among is None else among:
            if (
                key in known
                or key.startswith("x-")
                or (place := (table.file, table.lines[key], key)) in self._named
            ):
                continue
            self._named.add(place)
            near = difflib.get_close_matches(key[:100].lower(), known, n=1)
            mend = f'write "{near[0]}"' if near else f'remove it, or call it "x-{key[:100]}"'
            self.problems.append(table.mistake(f'unknown key "{key[:100]}"', key, mend))
            if len(self._named) == MAX_PROBLEMS:
                self.warnings.append(table.mistake(f"stopped here, after {MAX_PROBLEMS} unknown keys", key))
                self.conclude()

    def typed(self, table: Table, key: str, kind: type[_Value]) -> _Value | None:
        """A key's value, if it is there and of this kind."""
        value = table.get(key)
        if value is None or isinstance(value, kind):
            return value
        self.problems.append(table.mistake(f'"{key}" must be {_KINDS[kind]}', key))
        return None

    def tables(self, table: Table, key: str) -> list[Table]:
        """A key's list of mappings."""
        items: list[object] = self.typed(table, key, Items) or []
        if not all(isinstance(item, Table) for item in items):
            self.problems.append(table.mistake(f'each item of "{key}" must be a mapping', key))
        return [item for item in items if isinstance(item, Table)]

    @contextmanager
    def at(self, file: str, line: int) -> Iterator[None]:
        """Take a ValueError for a problem of this place, and go on."""
        try:
            yield
        except ValueError as error:
            self.problems.append(Mistake(str(error), file=file, line=line))

    def conclude(self) -> tuple[GaaiError, ...]:
        """Raise everything if there is a problem; else return the warnings."""
        distinct = {each.headline: each for each in self.problems + self.warnings}
        found = sorted(distinct.values(), key=lambda each: (each.file or "", each.line or 0))
        if self.problems:
            raise_any(found)
        return tuple(found)
