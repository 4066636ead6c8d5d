"""Whether a service is still the program that was recorded: its settings, and the files that it runs."""

import ast
import codecs
import glob
import hashlib
import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from gaai.engine.checking.privacy import privacy_of
from gaai.engine.source.config import read_config
from gaai.engine.source.course import Course
from gaai.engine.source.settings import plugin_table
from gaai.errors import Mistake
from gaai.runtime.observing.fingerprints import fingerprint, matching_files
from gaai.services import store
from gaai.services.exchanges import Program

# The other settings change how a service is awaited, matched or described, but not what it answers.
_SHAPING = ("command", "url", "env", "headers", "program")
# In these languages, a file may use any other in its folder or below.
_OF_FOLDERS = ".go .rs .cs .fs .java .kt .rb .php .ex .exs .jl .R .c .cpp".split()
# In the others, it names those that it uses. No program keeps its state in code.
_CODE = ".py .js .mjs .cjs .ts .mts .jsx .tsx .sh .bash .ps1 .bat .cmd".split() + _OF_FOLDERS
_TEMPLATES = (".html", ".j2", ".jinja", ".ejs", ".hbs", ".erb", ".sql", ".graphql")
_TABLES = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".xml", ".csv", ".tsv")
_STATE = (".db", ".sqlite", ".sqlite3", ".duckdb", ".log", ".pid", ".sock")
_COMMAND_FILES = ("package.json", "deno.json", "Makefile", "Procfile", "justfile", "Dockerfile")
# What a tool runs although its command line doesn't say so.
_IMPLIED = {
    "npm yarn pnpm bun": ["package.json"],
    "deno": ["deno.json"],
    "make": ["Makefile"],
    "just": ["justfile"],
    "flask fastapi": ["app.py", "main.py", "wsgi.py"],
    "go": ["go.mod", "*.go"],
    "cargo": ["Cargo.toml", "src/*.rs"],
    "dotnet": ["*.csproj", "*.fsproj", "*.cs", "*.fs", "appsettings*.json"],
    "mvn gradle": ["pom.xml", "build.gradle*", "src/main/**/*.java", "src/main/**/*.kt"],
    "rackup rails": ["config.ru", "app/**/*.rb", "config/*.rb"],
    "compose docker-compose": ["compose.y*ml", "docker-compose.y*ml", "Dockerfile"],
}
_WORD = re.compile(r"""[^\s"'`;:,=&|<>(){}\[\]$]+""")
_QUOTED = re.compile(r"""(["'`])([^"'`\n]+)\1""")
_DOTTED = re.compile(r"\w+(\.\w+)*")
_ATTRIBUTE = re.compile(r"""(?<!\S)(["']?[\w.]+):\w+""")  # as in shop:app
_WRITING = re.compile(
    r"""(?i)\.write_(text|bytes)|(write|append)File|\.to_(csv|json)|,\s*(mode=)?["'][wax][bt+]*["']"""
)
_LONGEST_NAME = 200


class Snapshot:
    """A service's program as it is before it runs."""

    def __init__(self, course: Course, name: str) -> None:
        self._root, self._settings = course.root, _settings(course, name)
        paths = _Search(course).files_of(name)
        self._files = {path: (fingerprint("stamp", path), _file_digest(path)) for path in paths}

    def program(self) -> Program:
        """The program's files once it has run, less those that it wrote, which are state and not code."""
        files = {
            path.relative_to(self._root).as_posix(): content
            for path, (stamp, content) in self._files.items()
            if path.suffix in _CODE or fingerprint("stamp", path) == stamp
        }
        return Program(settings=self._settings, files=dict(sorted(files.items())))


def edits_since(recorded: Program, course: Course, name: str) -> list[str]:
    """The settings and files that differ from the recorded ones."""
    now = _settings(course, name)
    edits = [f"its {key} setting" for key in _SHAPING if now.get(key) != recorded.settings.get(key)]
    return edits + [file for file, was in recorded.files.items() if _file_digest(course.root / file) != was]


def _digest(content: bytes) -> str:
    """git may give a clone other line ends, so those don't count."""
    return hashlib.sha256(content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")).hexdigest()[:16]


def _file_digest(path: Path) -> str:
    return _digest(path.read_bytes()) if path.is_file() else ""


def _settings(course: Course, name: str) -> dict[str, str]:
    """As they were typed, since what !ENV stands for differs between machines."""
    services = plugin_table(read_config(course.config_file)).get("services")
    typed = services.get(name) if isinstance(services, dict) else None
    return {
        key: _digest(json.dumps(value, sort_keys=True, default=repr).encode())
        for key in _SHAPING
        if isinstance(typed, dict) and (value := typed.get(key))
    }


def _writes(code: str, file: str) -> bool:
    """Whether code writes to a file, by its name or a variable for it. One lesson may not make it do so."""
    variables = re.findall(rf"(?m)^[^=\n]*?(\w+)(?:: \w+)? *=.*{re.escape(file)}", code)
    names = re.compile(
        "|".join([re.escape(file), *(rf"[(,]\s*{each}\s*,|\b{each}\.(write_|open)" for each in variables)])
    )
    return any(names.search(line) and _WRITING.search(line) for line in code.splitlines())


class _Search:
    """Finds the files of one service's program. Nothing is run."""

    def __init__(self, course: Course) -> None:
        self._course, self._root, self._ignored = course, course.root, privacy_of(course).ignored
        self._of_the_course = {course.config_file, self._root / store.FOLDER, self._root / "expected"}
        self._of_the_course |= {self._root / lesson.page for lesson in course.lessons.values()}
        # A file in these counts only if it is named, and not for lying below the program's own folder.
        self._apart = {course.docs, self._root / "lessons"}
        self._folders = {self._root}  # where a relative name may start
        self._found: set[Path] = set()

    def files_of(self, name: str) -> set[Path]:
        """Those that `program` names; or else what the command runs, with all that this imports or names."""
        service = self._course.settings.services[name]
        if service.program is not None:
            return {path for pattern in service.program for path in self._matching(pattern, name)}
        if service.command:
            self._command(" ".join([*service.env.values(), service.command]), self._root)
        # Each file is read again whenever there is a new folder to look in.
        read: set[tuple[Path, int]] = set()
        while unread := [path for path in sorted(self._found) if (path, len(self._folders)) not in read]:
            read.update((path, len(self._folders)) for path in unread)
            for path in unread:
                self._read(path)
        return self._found

    def _matching(self, pattern: str, name: str) -> list[Path]:
        matches = matching_files(os.path.join(glob.escape(str(self._root)), pattern))
        paths = (Path(os.path.normpath(each)) for each in matches)
        if found := [path for path in paths if not self._is_left_out(path)]:
            return found
        file, line = plugin_table(read_config(self._course.config_file)).locate(["services", name, "program"])
        mend = "name files that are committed, from the course's root"
        raise Mistake(f"{pattern} matches no file of the course", file=file, line=line, mend=mend)

    def _command(self, line: str, folder: Path) -> None:
        """Any word may be a file, a module, a tool, or a folder in which the others are looked for."""
        line = _ATTRIBUTE.sub(r"\1", line)
        words = [each for pair in _QUOTED.findall(line) for each in pair[1:]] + _WORD.findall(line)
        words = [word.removeprefix("PWD/") for word in words]
        self._folders.add(folder)
        named = {path for word in words for path in self._paths(word) if path.is_dir()}
        self._folders |= named
        for word in words:
            self._add(path for path in self._paths(word) if path.suffix not in _STATE)
            self._add(self._scripts(word, folder))
            patterns = [each for tools, files in _IMPLIED.items() if word in tools.split() for each in files]
            self._add(path for base in {folder, *named} for each in patterns for path in base.glob(each))
        if not self._found:  # a stock server, then, which serves a folder
            self._add(path for base in named - {self._root} for path in self._below(base))

    def _read(self, path: Path) -> None:
        text = path.read_bytes().decode("utf-8-sig", "replace")
        first_line = text.partition("\n")[0]
        is_shell = path.suffix in (".sh", ".bash") or re.match("#!.*sh$", first_line)
        if path.suffix == ".py" or re.match("#!.*python", first_line):
            self._python(text, path)
        elif is_shell or path.name in _COMMAND_FILES:
            self._command(re.sub(r"(?m)^\s*#.*", "", text), path.parent)
        elif path.suffix in (".ps1", ".bat", ".cmd"):
            self._command(text, path.parent)
        elif path.suffix in (*_CODE, *_TEMPLATES) or first_line.startswith("#!"):
            for _, name in _QUOTED.findall(text):
                self._mention(name, path.parent, text)
        if path.suffix in _OF_FOLDERS:
            self._add(each for each in self._below(path.parent) if each.suffix == path.suffix)

    def _python(self, text: str, path: Path) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(text)
        except (SyntaxError, ValueError):
            return
        imports_by_name = re.search("import_module|__import__|INSTALLED_APPS", text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                self._add(each for alias in node.names for each in self._modules(alias.name, path.parent))
            elif isinstance(node, ast.ImportFrom):
                start = path.parents[min(max(node.level, 1), len(path.parents)) - 1]
                for alias in node.names:
                    self._add(self._modules(".".join(filter(None, (node.module, alias.name))), start))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self._mention(node.value, path.parent, text)
                # As in uvicorn.run("shop:app"), or in import_module(name) with a list of names.
                if imports_by_name or re.search("[.:]", node.value):
                    name = node.value.partition(":")[0].rstrip(".")
                    self._add(self._modules(name, path.parent))
                    self._add(self._plugins(name, path.parent))

    def _mention(self, name: str, folder: Path, code: str) -> None:
        """A string in code: perhaps the name of a file, or of a folder of modules or templates."""
        for path in self._paths(name.lstrip("/") if Path(name).suffix else name, folder):
            if path.is_dir() and path != self._root:
                self._folders.add(path)
                self._add(each for each in self._below(path) if each.suffix in _TEMPLATES)
            elif path.suffix in _CODE or (path.suffix in _TEMPLATES + _TABLES and not _writes(code, name)):
                self._add([path])
        if name.startswith("."):
            self._add(self._scripts(name, folder))

    def _scripts(self, name: str, folder: Path) -> Iterator[Path]:
        """What `python -m`, `node` or `require` would make of a name without its suffix."""
        modules = list(self._modules(name, folder))
        yield from modules
        yield from (each.with_name("__main__.py") for each in modules if each.stem == "__init__")
        if name.strip("./"):
            for stem in (name.removesuffix(".js"), f"{name}/index"):
                for suffix in (".js", ".ts", ".tsx"):
                    yield from self._paths(stem + suffix, folder)

    def _modules(self, name: str, folder: Path) -> Iterator[Path]:
        """The files that importing a dotted name runs."""
        if _DOTTED.fullmatch(name):
            parts = name.split(".")
            for stem in ("/".join(parts[:end]) for end in range(1, len(parts) + 1)):
                for file in (f"{stem}.py", f"{stem}/__init__.py"):
                    yield from self._paths(file, folder)
                    yield from self._paths(f"src/{file}", folder)

    def _plugins(self, name: str, folder: Path) -> Iterator[Path]:
        """A package that is named in a string may have any of its modules loaded."""
        if _DOTTED.fullmatch(name):
            for package in self._paths(name.replace(".", "/"), folder):
                yield from (path for path in self._below(package) if path.suffix == ".py")

    def _paths(self, name: str, *folders: Path) -> Iterator[Path]:
        if len(name) <= _LONGEST_NAME and name.isprintable():
            for path in {Path(os.path.normpath(base / name)) for base in (*folders, *self._folders)}:
                if os.path.exists(path) and self._is_own(path):
                    yield path

    def _below(self, top: Path) -> Iterator[Path]:
        for folder, inner, names in os.walk(top):
            paths = (Path(folder, name) for name in inner)
            inner[:] = [path.name for path in paths if path not in self._apart and self._is_own(path)]
            yield from (Path(folder, name) for name in names if not name.endswith(_STATE))

    def _is_left_out(self, path: Path) -> bool:
        """Whether a file or a folder can belong to no program."""
        is_of_the_course = not self._of_the_course.isdisjoint([path, *path.parents])
        return not path.is_relative_to(self._root) or is_of_the_course or path in self._ignored

    def _is_own(self, path: Path) -> bool:
        """Whether a file or a folder may be taken for the program's, although `program` doesn't name it."""
        if path != self._root and self._is_left_out(path):
            return False
        folder = self._root
        for part in path.relative_to(self._root).parts:
            folder /= part
            is_installed = any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
            if is_installed or part.startswith(".") or part in ("node_modules", "__pycache__"):
                return False
        return True

    def _add(self, paths: Iterable[Path]) -> None:
        self._found.update([path for path in paths if os.path.isfile(path) and self._is_own(path)])
