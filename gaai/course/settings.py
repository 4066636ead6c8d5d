"""The gaai plugin's settings in mkdocs.yml."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, model_validator

from gaai.course.documents import child, compose, construct, line_of, validate
from gaai.errors import GaaiError, Mistake
from gaai.files import read_text, write_if_changed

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


class Settings(_Strict):
    """What applies to the whole course."""

    upstream: Upstream | None = None
    timeout: float = Field(default=120, gt=0, allow_inf_nan=False)
    max_output: int = Field(default=2_000_000, gt=0)
    secrets: list[str] = []
    masks: list[Mask] = []
    values: dict[str, Any] = {}


def read_settings(root: Path, *, any_revision: bool = False) -> Settings:
    """Read and check the course's settings. The pin must be a commit's full id, unless `any_revision`."""
    node = _plugin_node(read_text(root / FILE, FILE))
    commit = child(child(node, "upstream"), "commit")
    if isinstance(commit, yaml.ScalarNode):
        commit.tag = "tag:yaml.org,2002:str"  # as typed: YAML would read the tag 2.10 as 2.1
    settings = validate(Settings, construct(node, FILE) or {}, node, FILE)
    if commit and not any_revision and not re.fullmatch("[0-9a-f]{40}", commit.value):
        mend = "`gaai pin` puts the commit in the place of a tag, a branch or a short id"
        raise Mistake("the pin is not a commit's full id", file=FILE, line=line_of(commit), mend=mend)
    return settings


def line_of_value(root: Path, path: Sequence[str | int]) -> int | None:
    """Where a key under `values` stands, or the nearest one above it. None if the file can't tell."""
    try:
        return line_of(_plugin_node(read_text(root / FILE, FILE)), ["values", *path])
    except GaaiError:
        return None


def write_commit(root: Path, old: str, new: str) -> None:
    """Move the pin, leaving every other byte of mkdocs.yml as it is."""
    node = child(child(_plugin_node(read_text(root / FILE, FILE)), "upstream"), "commit")
    assert node is not None
    lines = (root / FILE).read_bytes().split(b"\n")
    number = node.end_mark.line
    if old.encode() not in lines[number]:
        raise Mistake("the pin can't be rewritten", file=FILE, line=number + 1, mend=f"write {new} there")
    before, key, value = lines[number].rpartition(b"commit:")
    lines[number] = before + key + value.replace(old.encode(), new.encode(), 1)
    write_if_changed(root / FILE, b"\n".join(lines))


def _plugin_node(text: str) -> yaml.Node:
    plugins = child(compose(text, FILE), "plugins")
    for entry in plugins.value if isinstance(plugins, yaml.SequenceNode) else [plugins]:
        if (settings := child(entry, "gaai")) is not None:
            return settings
        if isinstance(entry, yaml.ScalarNode) and entry.value == "gaai":
            return yaml.MappingNode("tag:yaml.org,2002:map", [], entry.start_mark, entry.end_mark)
    raise Mistake("the gaai plugin is not listed", file=FILE, mend="add `- gaai` under plugins:")
