"""The author's code in the server's own process: hooks, macros and cog blocks, with what they read."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from types import FrameType
from typing import Any

from mkdocs.config.defaults import MkDocsConfig

from gaai.runtime.libraries import is_authors, is_library
from gaai.runtime.observing.fingerprints import Input, Kind
from gaai.site.building import patches

_KINDS: dict[str, Kind] = {
    "open": "content",
    "sqlite3.connect": "content",
    "os.listdir": "names",
    "os.scandir": "names",
}


class AuthorsCode:
    """Make it before the first build. A change calls for a whole build, as a macro may keep its data."""

    def __init__(self) -> None:
        self._loaded_before = set(sys.modules)
        self._modules: set[str] = set()  # their files
        self._hooks: set[object] | None = None  # those that have had their on_startup
        self._inputs: dict[Input, str] = {}
        self._written: set[str] = set()  # following these would build for ever
        sys.addaudithook(self._audit)

    def start_hooks(self, config: MkDocsConfig) -> None:
        """A build begins. MkDocs has started the hooks of the first one alone."""
        hooks = config["hooks"].values()
        for hook in hooks:
            if self._hooks is not None and hook not in self._hooks and hasattr(hook, "on_startup"):
                hook.on_startup(command="serve", dirty=False)
        self._hooks = set(hooks)

    def note_modules(self, config: MkDocsConfig, root: Path) -> None:
        """A build has ended. The macros' module counts even if it doesn't exist yet."""
        modules = [sys.modules[name] for name in set(sys.modules) - self._loaded_before]
        self._modules |= set(filter(None, map(_authors_file, [*modules, *config["hooks"].values()])))
        if macros := config.plugins.get("macros"):
            name = macros.config["module_name"]
            self._modules |= {str(root / f"{name}.py"), str(root / name / "__init__.py")}

    def unload_modules(self) -> None:
        """Have the next build import them as they are now."""
        for name in set(sys.modules) - self._loaded_before:
            if _authors_file(sys.modules[name]):
                del sys.modules[name]

    def paths(self) -> list[str]:
        """What to watch. A folder's path ends with a separator."""
        read = [os.path.join(path, "") if kind == "names" else path for kind, path in list(self._inputs)]
        return [*self._modules, *read]

    def has_changed(self, paths: Collection[str]) -> bool:
        """Whether one of these is a module, is not as it was read, or is new or gone in a listed folder."""
        near = [Input("content", path) for path in paths if path not in self._written]
        near += [Input("names", folder) for _, path in near for folder in (path, os.path.dirname(path))]
        changed = {each for each in near if each in self._inputs and each.fingerprint() != self._inputs[each]}
        self._inputs |= {each: each.fingerprint() for each in changed}
        if is_edited := not self._modules.isdisjoint(paths):
            patches.forget_hooks()
        return is_edited or bool(changed)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _KINDS or isinstance(arguments[0], int) or not _is_for_author(sys._getframe().f_back):
            return
        path = os.path.abspath(os.fsdecode(arguments[0] or ".").removeprefix("file:").partition("?mode")[0])
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        elif (used := Input(_KINDS[event], path)) not in self._inputs and not is_library(path):
            self._inputs[used] = used.fingerprint()


def _authors_file(module: object) -> str | None:
    file: str | None = getattr(module, "__file__", None)
    return file if file and is_authors(file) else None


def _is_for_author(frame: FrameType | None) -> bool:
    """Whether the nearest caller that is no library is the author's. Imports are followed as modules."""
    while frame and is_library(file := frame.f_code.co_filename):
        if file.startswith("<frozen importlib"):
            return False
        frame = frame.f_back
    return frame is not None and is_authors(file) and frame.f_globals.get("__name__") != "__main__"
