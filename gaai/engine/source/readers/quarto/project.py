"""The settings that Quarto gives a page: its project's, its folders' and its own."""

from pathlib import Path
from typing import Any

from gaai.documents import Table
from gaai.engine.source.config import merged, read_table
from gaai.engine.source.readers.markup import under
from gaai.engine.source.readers.table import QUARTO

SWITCHES = ("eval", "echo", "output", "include", "error", "warning", "code-fold")
FOLLOWED = (*SWITCHES, "enabled", "jupyter", "engine", "metadata-files", "profile")


def read_project(folder: Path, root: Path) -> Table:
    """A project's configuration, under its default profiles and the files that it names."""
    config = read_table(folder / QUARTO, root)
    names = [name for name, _ in config.listed("metadata-files")]
    for name in (*names, *(f"_quarto-{each}.yml" for each in profiles(config))):
        if (folder / str(name)).is_file():
            config = merged(read_table(folder / str(name), root), config)
    return config


def profiles(settings: dict[str, Any]) -> list[str]:
    """The profiles that are on when none is asked for: the default, and the first of each group."""
    if not isinstance(table := settings.get("profile"), Table):
        return []
    groups = [group for group, _ in table.listed("group")]
    firsts = [group[0] for group in groups if group] if groups and isinstance(groups[0], list) else groups[:1]
    return [str(name) for name, _ in table.listed("default")] or firsts


def for_html(table: dict[str, Any]) -> dict[str, Any]:
    """Settings in one mapping, wherever Quarto lets them stand."""
    html = _section(table, "format", "html")
    knitr = {key.replace(".", "-"): value for key, value in _section(table, "knitr", "opts_chunk").items()}
    switch = {"enabled": False} if table.get("execute") is False else {}
    return {**table, **switch, **_section(table, "execute"), **knitr, **html, **_section(html, "execute")}


def settings_of(path: Path, root: Path, front_matter: dict[str, Any]) -> dict[str, Any]:
    """All that applies to a page. The nearer setting wins."""
    tables: list[dict[str, Any]] = []
    for folder in (each for each in reversed(path.parents) if each.is_relative_to(root)):
        if (folder / QUARTO).is_file():
            tables = [read_project(folder, root)]
        if tables and (folder / "_metadata.yml").is_file():
            tables.append(read_table(folder / "_metadata.yml", root))
    return {key: value for table in (*tables, front_matter) for key, value in for_html(table).items()}


def _section(table: Any, *keys: str) -> dict[str, Any]:
    return found if isinstance(found := under(table, *keys), dict) else {}
