"""Importing pinned code, and never an installed version in its place."""

import os
import sys
import warnings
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

    def find_distributions(self, context: object = None) -> tuple[()]:
        """Warn, and don't stop: many libraries ask importlib.metadata for their version when imported."""
        name = str(getattr(context, "name", "")).lower().replace("-", "_")
        if name.isidentifier() and self._is_pinned(name):
            message = f"the pinned {name} runs, but importlib.metadata knows only an installed one's version"
            warnings.warn_explicit(message, UserWarning, "upstream.python_path", 1)
        return ()

    def _is_pinned(self, name: str) -> bool:
        found = PathFinder.find_spec(name, [str(each) for each in self._folders.values()])
        return bool(found and found.origin)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        if path or name in sys.stdlib_module_names or self._is_pinned(name):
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
