"""Reading the YAML that authors write, so that each mistake is named with its line."""

from collections.abc import Sequence
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from gaai.errors import Mistake, Problems, choose_from

_Model = TypeVar("_Model", bound=BaseModel)
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def compose(text: str, file: str) -> yaml.Node | None:
    """Parse without building values, which leaves MkDocs's own tags alone."""
    try:
        node: yaml.Node | None = yaml.compose(text, _LOADER)
    except yaml.YAMLError as error:
        raise _invalid(error, file) from None
    return node


def construct(node: yaml.Node, file: str) -> Any:
    """Build the plain value of a node."""
    try:
        return yaml.constructor.SafeConstructor().construct_document(node)
    except (yaml.YAMLError, ValueError) as error:
        raise _invalid(error, file) from None


def child(node: yaml.Node | None, key: str | int) -> yaml.Node | None:
    """A mapping's value or a list's item, if there is one."""
    if isinstance(node, yaml.MappingNode):
        return next((value for name, value in reversed(node.value) if name.value == key), None)
    if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
        item: yaml.Node = node.value[key]
        return item
    return None


def line_of(node: yaml.Node, path: Sequence[str | int] = ()) -> int:
    """The line of the deepest key that exists along a path."""
    line = node.start_mark.line
    for key in path:
        if (inner := child(node, key)) is None:
            break
        keys = [name for name, value in node.value if value is inner] if isinstance(key, str) else []
        line, node = (keys[0] if keys else inner).start_mark.line, inner
    return int(line) + 1


def validate(model: type[_Model], value: Any, node: yaml.Node, file: str) -> _Model:
    """Check a value against a model, and report all that is wrong with it."""
    try:
        return model.model_validate(value)
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors():
            name = ".".join(map(str, error["loc"])) or "the settings"
            message, mend = f"{name}: {error['msg'].removeprefix('Value error, ')}", "correct this value"
            if error["type"] == "extra_forbidden":
                message, mend = (
                    f"there is no setting {name}",
                    choose_from(str(error["loc"][-1]), _keys(model)),
                )
            elif error["type"] == "missing":
                message, mend = f"{name} is missing", "add it"
            problems.append(Mistake(message, file=file, line=line_of(node, error["loc"]), mend=mend))
        raise Problems(problems) from None


def _keys(model: type[BaseModel]) -> list[str]:
    schema = model.model_json_schema()
    return [key for each in (schema, *schema.get("$defs", {}).values()) for key in each["properties"]]


def _invalid(error: Exception, file: str) -> Mistake:
    mark = getattr(error, "problem_mark", None)
    return Mistake(
        f"not valid YAML: {getattr(error, 'problem', error)}",
        file=file,
        line=mark.line + 1 if mark else None,
        mend="indent with spaces, and quote a value that holds a colon or a backslash in single quotes",
    )
