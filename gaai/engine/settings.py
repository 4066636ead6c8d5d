"""The gaai plugin's settings in mkdocs.yml."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from gaai.documents import Table, parse_config
from gaai.errors import GaaiError, Mistake
from gaai.files import read_text, write_if_changed
from gaai.services.settings import Service
from gaai.validation import validate

FILE = "mkdocs.yml"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Mask(_Strict):
    """Text that must vary, and what stands in its place."""

    pattern: str
    replace: str = "…"

    @model_validator(mode="after")
    def _compiles(self) -> Self:
        try:
            re.sub(self.pattern, self.replace, "")
        except (re.error, IndexError) as error:
            raise ValueError(f"not a regular expression and its replacement: {error}") from None
        return self


class Upstream(_Strict):
    """The repository that the course studies."""

    repository: str
    commit: str = Field(min_length=1)
    checkout: str = ".gaai/checkout"
    remote_variable: str = "GAAI_REMOTE"
    python_path: list[str] = []


class Settings(_Strict):
    """What applies to the whole course."""

    upstream: Upstream | None = None
    timeout: float = Field(default=120, gt=0, allow_inf_nan=False)
    max_output: int = Field(default=2_000_000, gt=0)
    secrets: list[str] = []
    masks: list[Mask] = []
    services: dict[str, Service] = {}
    values: dict[str, Any] = {}


def read_settings(root: Path, *, any_revision: bool = False) -> Settings:
    """Read and check the course's settings. The pin must be a commit's full id, unless `any_revision`."""
    table = _plugin_table(root)
    if isinstance(pin := table.get("upstream"), Table):
        pin |= {key: text for key, text in pin.as_typed.items() if key == "commit"}
    settings = validate(Settings, table, table.locate)
    if settings.upstream and not any_revision and not re.fullmatch("[0-9a-f]{40}", settings.upstream.commit):
        mend = "`gaai pin` puts the commit in the place of a tag, a branch or a short id"
        raise table["upstream"].mistake("the pin is not a commit's full id", "commit", mend)
    return settings


def locate_value(root: Path, path: Sequence[str | int]) -> tuple[str, int | None]:
    """Where a key under `values` stands, or the nearest one above it."""
    try:
        return _plugin_table(root).locate(["values", *path])
    except GaaiError:
        return FILE, None


def write_commit(root: Path, old: str, new: str) -> None:
    """Move the pin, leaving every other byte of mkdocs.yml as it is."""
    file, line = _plugin_table(root).locate(["upstream", "commit"])
    lines = (root / file).read_bytes().split(b"\n")
    before, key, after = lines[line - 1].rpartition(b"commit")
    after = b"\n".join([after, *lines[line:]])
    if not re.match(rb"""["']?:\s*["']?""" + re.escape(old.encode()), after):
        raise Mistake("the pin can't be rewritten", file=file, line=line, mend=f"write {new} there")
    moved = before + key + after.replace(old.encode(), new.encode(), 1)
    write_if_changed(root / file, b"\n".join([*lines[: line - 1], moved]))


def read_config(root: Path) -> Table:
    """All of mkdocs.yml."""
    config = parse_config(read_text(root / FILE, FILE), FILE)
    return config if isinstance(config, Table) else Table(FILE, 1)


def _plugin_table(root: Path) -> Table:
    for entry, line in read_config(root).listed("plugins"):
        if entry == "gaai" or (isinstance(entry, Table) and "gaai" in entry):
            given = None if entry == "gaai" else entry["gaai"]
            if not isinstance(given, Table | None):
                raise entry.mistake("the settings must be a mapping", "gaai", "write one key: value a line")
            return given or Table(FILE, line)
    raise Mistake("the gaai plugin is not listed", file=FILE, mend="add `- gaai` under plugins:")
