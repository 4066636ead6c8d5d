"""Turning what a step hands over into JSON values."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from gaai.errors import Mistake


def to_json(value: object, what: str) -> Any:
    """Return a copy made of JSON values alone, or name what can't be one."""
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list | tuple):
        return [to_json(item, what) for item in value]
    if isinstance(value, Mapping) and all(isinstance(key, str | int) for key in value):
        return {str(key): to_json(item, what) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name), what) for field in dataclasses.fields(value)}
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays
        return to_json(value.tolist(), what)
    kind = value if isinstance(value, float) else f"a {type(value).__name__}"
    raise Mistake(
        f"{what} holds {kind}, which can't be stored",
        mend="use text, finite numbers, booleans, None, and lists, dicts or dataclasses of those",
    )
