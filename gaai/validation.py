"""Checking what users wrote against a model, with each mistake named at its line."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gaai.errors import Mistake, Problems, choose_from

_Model = TypeVar("_Model", bound=BaseModel)
Locate = Callable[[Sequence[str | int]], tuple[str | None, int | None]]
"""The file and the line of a path of keys and indexes."""

# By the first word of pydantic's name for the error.
_WRONG = {
    "missing": ("is missing", "add it"),
    **dict.fromkeys(("list", "tuple"), ("must be a list", 'write KEY: ["…"]')),
    **dict.fromkeys(("dict", "model"), ("must be a mapping", "write KEY: {NAME: VALUE}")),
    "string": ("takes text", "put the text in quotes"),
    "bool": ("is neither true nor false", "write KEY: true"),
    "float": ("must be a number", "write, for example, KEY: 0.5"),
    "int": ("must be a whole number", "write, for example, KEY: 1"),
}


def validate(model: type[_Model], value: Any, locate: Locate, *, between: str = ": ") -> _Model:
    """The model's instance, or all that is wrong with the value. `between` joins a key to its value."""
    try:
        return model.model_validate(value)
    except ValidationError as invalid:
        raise Problems(_mistake(error, model, locate, between) for error in invalid.errors()) from None


def _mistake(error: Mapping[str, Any], model: type[BaseModel], locate: Locate, between: str) -> Mistake:
    path = [part for part in error["loc"] if part != "[key]"]
    keys, kind = [part for part in path if isinstance(part, str)] or ["settings"], error["type"]
    name = f'"{".".join(keys)}"'
    if kind == "extra_forbidden":
        schema = model.model_json_schema()
        known = [key for each in (schema, *schema.get("$defs", {}).values()) for key in each["properties"]]
        message, mend = f"there is no setting {'.'.join(keys)}", choose_from(keys[-1], known)
    elif kind == "string_type" and error["input"] is None:
        message, mend = f"{name} has an empty item", "put text that starts with # in quotes"
    elif kind.endswith(("missing", "_type", "_parsing")) and (wrong := _WRONG.get(kind.partition("_")[0])):
        message, mend = f"{name} {wrong[0]}", wrong[1].replace("KEY: ", keys[-1] + between)
    else:
        message, mend = f"{name}: {error['msg'].removeprefix('Value error, ')}", "correct this value"
        if kind == "literal_error" and (known := re.findall("'([^']*)'", error["ctx"]["expected"])):
            mend = choose_from(str(error["input"]).lower(), known)
    file, line = locate(path)
    return Mistake(message, file=file, line=line, mend=mend)
