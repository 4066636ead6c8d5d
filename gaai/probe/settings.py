"""The course's `hosts` setting: its scenarios, and what a host is given."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from gaai.errors import Mistake, Problems, choose_from

PLACE = "plugins > gaai > values > hosts"
EMBEDDING_MODEL = "bge-large"


def _as_variable(value: object) -> object:
    """YAML reads `false`, `0` and nothing at all as other things than text."""
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, bool | int | float) else value


ScenarioName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
VariableName = Annotated[str, Field(pattern=r"^[^=\s\x00]+$")]
Variables = dict[VariableName, Annotated[str, BeforeValidator(_as_variable)]]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, value: object) -> object:
        return {} if value is None else value


class Scenario(_Section):
    """One way to run the host. A historical one can't be run again, and is always replayed."""

    settings: Variables = {}
    steered: bool = False
    historical: bool = False
    note: str = ""
    captures: list[ScenarioName] = []


class VoicingIndex(_Section):
    """The variables that may name the index, and the agents whose replies depend on it."""

    variables: list[VariableName] = ["VoicingSearch__OpticIndexPath", "GA_OPTICK_INDEX_PATH"]
    agents: list[str] = ["voicing", "skill.chordvoicings"]


class Limits(_Section):
    """How long a host may take, and how much it may send."""

    start_seconds: float = Field(default=120, gt=0, le=86_400)
    reply_seconds: float = Field(default=60, gt=0, le=86_400)
    reply_bytes: int = Field(default=1_000_000, gt=0)


class Hosts(_Section):
    """All that mkdocs.yml says of hosts."""

    scenarios: dict[ScenarioName, Scenario] = Field(min_length=1)
    settings: Variables = {}
    pass_through: list[VariableName] = []
    index: VoicingIndex = VoicingIndex()
    limits: Limits = Limits()
    embedding_model: str = EMBEDDING_MODEL
    notice: str = ""
    captures_note: str = ""

    @classmethod
    def read(cls, value: object) -> Self:
        """Check the mapping, and report all that is wrong with it."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise Problems(_mistake(each) for each in error.errors()) from None

    def scenario(self, name: str) -> Scenario:
        """The scenario of this name."""
        if name not in self.scenarios:
            raise Mistake(
                f"there is no scenario named {name!r}",
                mend=f"use one of {', '.join(self.scenarios)}, or add it to mkdocs.yml: {PLACE} > scenarios",
            )
        return self.scenarios[name]

    @property
    def passed(self) -> list[str]:
        """The caller's variables that a host is given."""
        return [*self.index.variables, *self.pass_through]

    def settings_of(self, name: str) -> dict[str, str]:
        """The common settings, with the scenario's own over them."""
        return self.settings | self.scenario(name).settings


def _mistake(error: Mapping[str, Any]) -> Mistake:
    from gaai.course.settings import (
        FILE,
        line_of_value,
    )  # a lesson with sound settings needn't load the engine

    path = [part for part in error["loc"] if part != "[key]"]
    problem = "Input should be a mapping" if error["type"] == "model_type" else error["msg"]
    mend = "see Probing a host, in the manual"
    if error["type"] == "extra_forbidden":
        sections: dict[str, type[_Section]] = {"scenarios": Scenario, "index": VoicingIndex, "limits": Limits}
        problem = "there is no such setting"
        mend = choose_from(str(path[-1]), sections.get(path[0], Hosts).model_fields)
    place, line = " > ".join([PLACE, *map(str, path)]), line_of_value(Path.cwd(), ["hosts", *path])
    return Mistake(f"{place}: {problem}", file=FILE, line=line, mend=mend)
