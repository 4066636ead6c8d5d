"""MkDocs's configuration file, read as MkDocs reads it, but with the place of each key."""

import os
from pathlib import Path
from typing import Any

from gaai.documents import Items, Table, Tagged, config_scalar, parse_config
from gaai.errors import Mistake
from gaai.files import read_text

NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")


def find_config(folder: Path) -> Path:
    """The configuration of the course that this folder is, or lies in."""
    for each in (folder, *folder.parents):
        for name in NAMES:
            if (each / name).is_file():
                return each / name
    mend = "go to a course's folder, or make one with `gaai new DIR` or `gaai adopt`"
    raise Mistake(f"there is no {NAMES[0]} here", mend=mend)


def read_config(file: Path, heirs: tuple[Path, ...] = ()) -> Table:
    """All of a configuration, over what it inherits. Places are given from the first heir's folder."""
    chain = (*heirs, file)
    config = read_table(file, chain[0].parent)
    if "INHERIT" not in config:
        return config
    parent = (file.parent / str(with_variables(config["INHERIT"]))).resolve()
    if not parent.is_file() or parent in chain:
        raise config.mistake("there is no other such file to inherit from", "INHERIT", "correct the path")
    del config["INHERIT"]
    return merged(config, read_config(parent, chain))


def read_table(file: Path, root: Path) -> Table:
    """One file of settings. Places are given from `root`."""
    name = Path(os.path.relpath(file, root)).as_posix()
    config = parse_config(read_text(file, name), name)
    return config if isinstance(config, Table) else Table(name, 1)


def options_of(config: Table, plugin: str) -> Table | None:
    """What a configuration says under a plugin, without the plugin's defaults. None if it isn't listed."""
    for entry, line in config.listed("plugins"):
        if entry == plugin or (isinstance(entry, Table) and plugin in entry):
            given = None if entry == plugin else entry[plugin]
            if given and not isinstance(given, Table):
                raise entry.mistake("the settings must be a mapping", plugin, "write one key: value a line")
            return given or Table(config.file, line)
    return None


def plugin_options(file: Path, plugin: str) -> dict[str, Any]:
    """The same, from a file."""
    return options_of(with_variables(read_config(file)), plugin) or {}


def with_variables(value: Any) -> Any:
    """Put the variable's value, or the default, in the place of each !ENV."""
    if isinstance(value, Tagged) and value.tag == "!ENV":
        given = value.value if isinstance(value.value, list) else [value.value]
        names, default = (given[:-1], given[-1]) if len(given) > 1 else (given, None)
        texts = [os.environ[name] for name in map(str, names) if name in os.environ]
        return config_scalar(texts[0]) if texts else default
    if isinstance(value, Table):
        for key, item in value.items():
            value[key] = with_variables(item)
            if value[key] is not item:
                value.as_typed[key] = str(value[key] or "")
    elif isinstance(value, Items):
        value[:] = map(with_variables, value)
    return value


def merged(own: Table, inherited: Table) -> Table:
    """Add to a table the keys that it lacks, at any depth."""
    for key, value in inherited.items():
        if key not in own:
            own.take(key, inherited)
        elif isinstance(value, Table) and isinstance(own[key], Table):
            merged(own[key], value)
    return own
