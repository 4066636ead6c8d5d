"""The gaai plugin's settings in the course's configuration."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from gaai.documents import Table
from gaai.engine.source.config import find_config, options_of, read_config
from gaai.errors import GaaiError, Mistake
from gaai.files import write_if_changed
from gaai.runtime.languages.table import fence_language
from gaai.services.settings import NamedServices
from gaai.upstream.git import is_full_id
from gaai.validation import validate

_TexName = Annotated[str, Field(pattern=r"^\\?[a-zA-Z]+$")]
_Digit = Annotated[int, Field(ge=0, le=9)]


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


def _check_placeholders(labels: dict[str, str]) -> dict[str, str]:
    for english, words in labels.items():
        blanks = re.findall(r"\{\w+\}", english)
        if stray := [each for each in re.findall(r"\{\w+\}|[{}]", words) if each not in blanks]:
            raise ValueError(f"{stray[0]} is not a blank of the label {english!r}")
    return labels


def _as_texts(cells: object) -> object:
    """`true` stands for all cells, since the empty text is in the code of each."""
    if isinstance(cells, bool):
        return [""] if cells else []
    return [cells] if isinstance(cells, str) else cells


_Cells = Annotated[list[str], BeforeValidator(_as_texts)]
_Seed = Annotated[
    int | None, Field(ge=0, lt=2**32), BeforeValidator(lambda seed: None if seed is False else seed)
]


class LessonSettings(_Strict):
    """An entry of `lessons`: what a page says in its front matter and on its fences, for any kind of file."""

    id: str = ""
    timeout: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    cache: bool = True
    inputs: list[str] | None = None
    masks: list[Mask] = []
    seed: _Seed = None
    tolerance: float = Field(default=0, ge=0, lt=1)
    varies: _Cells = []
    raises: _Cells = []


class Kernel(_Strict):
    """An entry of `kernels`. A text alone is the kernel's name."""

    name: str = ""
    json_code: str = Field(default="", alias="json", pattern=r"\{name\}")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        return {"name": given} if isinstance(given, str) else given


def _kernels_language(name: str) -> str:
    language = fence_language(name)
    if language is None or language.fences or language.kernel:
        raise ValueError(f"{name} is misspelt, or gaai runs it by itself and in no kernel")
    return language.name


class Settings(_Strict):
    """What applies to the whole course."""

    upstream: Upstream | None = None
    timeout: float = Field(default=120, gt=0, allow_inf_nan=False)
    max_output: int = Field(default=2_000_000, gt=0)
    max_rich_output: int = Field(default=100_000_000, gt=0)
    variables: list[str] = []
    secrets: list[str] = []
    not_secret: list[str] = []
    masks: list[Mask] = []
    notebooks: list[str] = []
    bibliography: list[str] = []
    book: bool = False
    downloads: bool = True
    lessons: dict[str, LessonSettings] = {}
    frozen: list[str] = []
    kernels: dict[Annotated[str, AfterValidator(_kernels_language)], Kernel] = {}
    seed: _Seed = None
    maths: bool = False
    tex_macros: dict[_TexName, str | tuple[str, _Digit] | tuple[str, _Digit, str]] = {}
    labels: dict[str, Annotated[dict[str, str], AfterValidator(_check_placeholders)]] = {}
    services: NamedServices = {}
    values: dict[str, Any] = {}


def settings_of(config: Table, *, any_revision: bool = False) -> Settings:
    """Check the course's settings. The pin must be a commit's full id, unless `any_revision`."""
    table = plugin_table(config)
    table.pop("enabled", None)  # MkDocs's own
    if isinstance(pin := table.get("upstream"), Table) and "commit" in pin.as_typed:
        pin["commit"] = pin.as_typed["commit"]
    settings = validate(Settings, table, table.locate)
    if settings.upstream and not any_revision and not is_full_id(settings.upstream.commit):
        mend = "`gaai pin` puts the commit in the place of a tag, a branch or a short id"
        raise table["upstream"].mistake("the pin is not a commit's full id", "commit", mend)
    return settings


def locate_value(root: Path, path: Sequence[str | int]) -> tuple[str, int | None]:
    """Where a key under `values` stands, or the nearest one above it."""
    try:
        return plugin_table(read_config(find_config(root))).locate(["values", *path])
    except GaaiError:
        return "", None


def write_commit(config_file: Path, old: str, new: str) -> None:
    """Move the pin, leaving every other byte of the configuration as it is."""
    file, line = plugin_table(read_config(config_file)).locate(["upstream", "commit"])
    text = (config_file.parent / file).read_bytes()
    # The value may stand on the line under its key.
    before = re.match(rb"""(?:.*\n){%d}.*commit["']?:\s*["']?""" % (line - 1), text)
    if not before or not text.startswith(old.encode(), before.end()):
        raise Mistake("the pin can't be rewritten", file=file, line=line, mend=f"write {new} there")
    moved = before[0] + text[before.end() :].replace(old.encode(), new.encode(), 1)
    write_if_changed(config_file.parent / file, moved)


def plugin_table(config: Table) -> Table:
    """What a configuration says under the gaai plugin."""
    if (table := options_of(config, "gaai")) is None:
        raise Mistake("the gaai plugin is not listed", file=config.file, mend="add `- gaai` under plugins:")
    return table
