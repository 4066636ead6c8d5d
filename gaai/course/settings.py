"""The gaai plugin's settings in mkdocs.yml."""

import re
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from gaai.course.documents import child, compose, construct, validate
from gaai.errors import Mistake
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
    commit: str
    checkout: str = ".gaai/checkout"
    remote_variable: str = "GAAI_REMOTE"

    @field_validator("commit")
    @classmethod
    def _is_full(cls, commit: str) -> str:
        if not re.fullmatch("[0-9a-f]{40}", commit):
            raise ValueError("this must be all 40 digits of a commit's id, as `git rev-parse` prints them")
        return commit


class Settings(_Strict):
    """What applies to the whole course."""

    upstream: Upstream | None = None
    timeout: float = Field(default=120, gt=0, allow_inf_nan=False)
    max_output: int = Field(default=2_000_000, gt=0)
    secrets: list[str] = []
    masks: list[Mask] = []
    values: dict[str, Any] = {}


def read_settings(root: Path) -> Settings:
    """Read and check the course's settings."""
    node = _plugin_node(read_text(root / FILE, FILE))
    return validate(Settings, construct(node, FILE) or {}, node, FILE)


def write_commit(root: Path, old: str, new: str) -> None:
    """Move the pin, leaving every other byte of mkdocs.yml as it is."""
    node = child(child(_plugin_node(read_text(root / FILE, FILE)), "upstream"), "commit")
    assert node is not None
    lines = (root / FILE).read_bytes().split(b"\n")
    number = node.end_mark.line
    if old.encode() not in lines[number]:
        raise Mistake("the pin can't be rewritten", file=FILE, line=number + 1, mend=f"write {new} there")
    lines[number] = lines[number].replace(old.encode(), new.encode())
    write_if_changed(root / FILE, b"\n".join(lines))


def _plugin_node(text: str) -> yaml.Node:
    plugins = child(compose(text, FILE), "plugins")
    for entry in plugins.value if isinstance(plugins, yaml.SequenceNode) else [plugins]:
        if (settings := child(entry, "gaai")) is not None:
            return settings
        if isinstance(entry, yaml.ScalarNode) and entry.value == "gaai":
            return yaml.MappingNode("tag:yaml.org,2002:map", [], entry.start_mark, entry.end_mark)
    raise Mistake("the gaai plugin is not listed", file=FILE, mend="add `- gaai` under plugins:")
