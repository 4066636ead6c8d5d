"""Importing pinned code, and never an installed version in its place."""

import os
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath

from gaai.errors import Mistake


def put_first(folders: Mapping[str, Path]) -> None:
    """Put folders first on the import path. Each is given by its path in the repository and on disk."""
    for folder, path in folders.items():
        for file in [*path.glob("*.py"), *path.glob("*/__init__.py")]:
            name = file.relative_to(path).parts[0].removesuffix(".py")
            if name in sys.modules and name != "__main__":
                raise Mistake(
                    f"the pinned {name} can't be imported, since another {name} is loaded before any lesson",
                    mend=f'run it in a command instead, with pinned.path("{folder}")',
                )
    paths = [str(path) for path in folders.values()]
    sys.path[:0] = paths
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*paths, os.environ.get("PYTHONPATH")]))
    sys.meta_path.insert(0, _Guard(folders))


class _Guard:
    """An import finder that finds nothing, but stops an import that would pass a pinned package by."""

    def __init__(self, folders: Mapping[str, Path]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        if path or name in sys.stdlib_module_names:
            return
        pinned = PathFinder.find_spec(name, [str(each) for each in self._folders.values()])
        if pinned and pinned.origin:
            return
        for folder, place in self._folders.items():
            named = PurePosixPath(folder)
            for holder, package in ((named / "src", place / "src" / name), (named.parent, place)):
                if package.name == name and (package / "__init__.py").exists():
                    raise Mistake(
                        f"the pinned {name} is not directly in {folder}, so it would not be imported",
                        mend=f"add {holder} to upstream.python_path, then `gaai pin`",
                    )
            # A package with no __init__.py loses to any that has one, wherever that stands on the path.
            if any((place / name).rglob("*.py")) and (winner := PathFinder.find_spec(name)) and winner.origin:
                raise Mistake(
                    f"the pinned {name} has no __init__.py, so Python would import {winner.origin} instead",
                    mend=f"uninstall or rename that other {name}",
                )
