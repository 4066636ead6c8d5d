"""What may leave a course: each result and each file passes here before it is stored or published."""

import base64
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial, reduce
from itertools import chain
from pathlib import Path

from gaai import credentials, redaction, store
from gaai.engine.checking import archives
from gaai.engine.checking.archives import PAGE, UNREADABLE, unpacked
from gaai.engine.checking.expected import FOLDER as EXPECTED
from gaai.engine.checking.masking import Rewrite, rewritten_output
from gaai.engine.results import Output, Result, StepResult
from gaai.engine.source.course import Course
from gaai.engine.source.digests import short_digest
from gaai.engine.source.ignored import Ignored, tracked_around
from gaai.engine.source.lessons import Lesson
from gaai.errors import GaaiError, Mistake, hide_in_messages, raise_any
from gaai.files import decode, is_within, shown_path
from gaai.redaction import Kind, Secrets
from gaai.runtime.events import Picture
from gaai.runtime.libraries import is_library
from gaai.runtime.observing.fingerprints import Input, fingerprint, opened_files

_KINDS: dict[Kind, str] = {
    "script": ".js .mjs .css .map",
    "prose": ".md .markdown .rst .tex .html .htm .svg .ipynb .csv .tsv .pdf",
    "code": ".py .pyi .r .jl .rb .go .rs .java .kt .cs .c .h .cpp .ts .php .sql",
}
_COLOUR = re.compile(r"\x1b\[[\d;:]*m")
# A path is no part of a longer name, but may follow a colour or an escaped line end.
_WHOLE_PATH = r"(?:(?<![\w.-])|(?<=[\d\[]m|\\n))(?:{})(?![\w-]|\.\w)"
_ANY_HOME = r"""(?x:
    (?:(?<!:/)/[a-z]+)?/home\d*/[\w.@-]*\w              # Linux; also /nfs/home, but no http://host/home
  | /Users/[\w.@-]*\w                                   # macOS
  | (?:[A-Za-z]:|/mnt/[a-z])[\\/]+Users[\\/]+           # Windows, where a name may have a space
    (?:[\w.-]+\ [\w.-]+(?=[\\/])|[\w.-]*\w)
)"""
_LARGEST_SETTINGS = 100_000
_SLOW_TO_SEARCH = 1_000_000  # bytes
_SEARCHING_CODE = __file__, archives.__file__, credentials.__file__, redaction.__file__
_CHUNK = 50_000_000
HIDDEN, IGNORED, LEADS_OUT = "it is hidden", "git ignores it", "it is a link that leads out of the course"
PUBLISH_IGNORED = "do without it; or, if anyone may read it, `git add --force {file}`"
_EXAMPLE = "if it is only an example, list it or its file under the gaai plugin's not_secret:"


def privacy_of(course: Course) -> "Privacy":
    """The one for this course. From now on, this process's messages leave out its secrets."""
    privacy: Privacy = vars(course).get("_privacy") or vars(course).setdefault("_privacy", Privacy(course))
    hide_in_messages(privacy.secrets.hide)
    return privacy


class Privacy:
    """A course's secrets, and its private files. Get it from `privacy_of`."""

    def __init__(self, course: Course) -> None:
        self._course, self._root, settings = course, course.root, course.settings
        self.ignored = Ignored(course.root)
        self._ignored_in = cache(self._rules_of)
        self._searched = cache(self._search)
        self._home, self._folders = os.path.expanduser("~"), _own_folders()
        examples = list(settings.not_secret)
        for path in (self._root / each for each in examples.copy() if os.path.isfile(self._root / each)):
            examples += redaction.values_in(_as_text(path.read_bytes()), "settings")
        known = redaction.in_environment(settings.secrets, settings.variables)
        for path in self._root.glob(".env*"):
            if path in self.ignored:  # unlike .env.example
                known |= self._secrets_in(path)
        # A secret that is a plain word is hidden in outputs, but a page may use that word.
        self._words = {value: what for value, what in known.items() if credentials.is_plain(value)}
        self.secrets = Secrets({each: known[each] for each in known.keys() - self._words.keys()}, examples)

    def screened(self, result: Result) -> Result:
        """A result without secrets or the author's folders. A picture that shows a secret is refused."""
        secrets, kind = self._secrets_of(result), self.kind_of_page(result.lesson.page)
        whole = _whole_text([step.output for step in result.steps])
        has_secrets = _found_in(whole, secrets, kind)
        shortenings = self._shortenings(whole, result.lesson, is_foreign=result.lesson.frozen)
        steps, notes, problems = [], list(map(secrets.hide, result.notes)), []
        for step in result.steps:
            output = _without_secrets(step.output, secrets, kind) if has_secrets else step.output
            if has_secrets and output != step.output:
                place = f"{step.file}:{step.line}"
                notes.append(f"{place}: a secret in the output of {step.title} is hidden; {_EXAMPLE}")
            if problem := next(_in_pictures(step, secrets), None):
                output = Output()
                problems.append(problem)
            output = reduce(rewritten_output, shortenings, output)
            replays = tuple(replace(each, note=secrets.hide(each.note)) for each in step.replays)
            is_same = output is step.output and not replays
            steps.append(step if is_same else replace(step, output=output, replays=replays))
        for problem in (*result.problems, *result.skipped):
            problem.message, problem.detail = secrets.hide(problem.message), secrets.hide(problem.detail)
            problem.mend = secrets.hide(problem.mend)
        return replace(result, steps=steps, notes=notes, problems=[*result.problems, *problems])

    def screened_outputs(self, accepted: Mapping[str, Output], result: Result) -> dict[str, Output]:
        """Accepted outputs, hidden as this result of their lesson is, so that hiding is no drift."""
        screened = result.outputs
        others = {name: output for name, output in accepted.items() if output != screened.get(name)}
        if not others:
            return dict(accepted)
        secrets, kind = self._secrets_of(result), self.kind_of_page(result.lesson.page)
        shortenings = self._shortenings(_whole_text(others.values()), result.lesson)
        return dict(accepted) | {
            name: reduce(rewritten_output, shortenings, _without_secrets(output, secrets, kind))
            for name, output in others.items()
        }

    def _shortenings(self, text: str, lesson: Lesson, *, is_foreign: bool = False) -> list[Rewrite]:
        """For the author's folders in a text, unless the lesson spells them. Stored outputs are foreign."""
        code = "\n".join(cell.source for cell in lesson.cells)
        found: list[Rewrite] = [
            partial(re.sub, path_pattern(folder), shown)
            for folder, shown in self._folders.items()
            if folder.rpartition("\\")[2] in text and folder not in code  # JSON doubles backslashes
        ]
        if is_foreign:
            any_home = re.compile(_WHOLE_PATH.format(_ANY_HOME))
            found.append(partial(any_home.sub, lambda home: home[0] if home[0] in code else "~"))
        return found

    def kind_of_page(self, page: str, kind: Kind = "prose") -> Kind:
        """How a page and its outputs are searched. Under not_secret, what it computes is an example too."""
        return "known" if self._course.original(page) in self._course.settings.not_secret else kind

    def why_private(self, path: Path) -> str:
        """Why a file can't be published even though it is named, apart from what it holds; or nothing."""
        course, real = self._course, path.resolve()
        if course.settings.upstream and real.is_relative_to(course.checkout_folder.resolve()):
            return "it belongs to the pinned checkout"
        if not path.is_relative_to(self._root):
            return "it lies outside the course"
        if not real.is_relative_to(self._root):
            return LEADS_OUT
        if any(_is_hidden(each.relative_to(self._root)) for each in (path, real)):
            return HIDDEN
        return IGNORED if path in self.ignored or real in self.ignored else ""

    def why_held_back(self, path: str, folder: Path) -> str:
        """The same for a file in a folder that is published as a whole, such as docs/, wherever that lies."""
        real = os.path.realpath(path)
        if real != path and not any(Path(real).is_relative_to(each) for each in (self._root, folder)):
            return "" if Path(real) in self._tracked_around else LEADS_OUT
        if real != path and _is_hidden(os.path.relpath(real, self._root)):
            return "it is a link to a hidden file"
        ignored = self._ignored_in(folder)
        return IGNORED if path in ignored or (real != path and real in ignored) else ""

    def is_ignored(self, path: Path) -> bool:
        """Whether git ignores a page or a quoted file, in the course or in the repository around it."""
        repository = (each for each in self._root.parents if (each / ".git").exists())
        folders = filter(path.is_relative_to, chain([self._course.docs, self._root], repository))
        ignored = self._ignored_in(next(folders, self._root))
        return path in ignored or path.resolve() in ignored

    def _rules_of(self, folder: Path) -> Ignored:
        """A folder that is ignored as a whole is generated, and not private: the configuration names it."""
        has_own_rules = folder in self.ignored or not folder.is_relative_to(self._root)
        return Ignored(folder) if has_own_rules else self.ignored

    @cached_property
    def _tracked_around(self) -> set[Path]:
        return tracked_around(self._root)

    def check_listing(self, file: str, code: str = "", first_line: int = 1) -> None:
        """Refuse to show these lines of a file of the course, if they are private."""
        if self.is_ignored(Path(os.path.normpath(self._root / file))) or ".git" in Path(file).parts:
            raise Mistake(f"{file} can't be shown: git ignores it", mend=PUBLISH_IGNORED.format(file=file))
        raise_any(self.in_text(code, file, first_line=first_line))

    def in_text(
        self, text: str, file: str, *, first_line: int = 1, kind: Kind | None = None
    ) -> list[GaaiError]:
        """A problem for each line of a file's text that holds a secret."""
        found = {each.line_in(text): each for each in self.secrets.find(text, kind or _kind_of(file))}
        return [refusal(each.what, file, line + first_line - 1) for line, each in found.items()]

    def in_file(self, path: Path) -> list[GaaiError]:
        """The same for a file on disk, which may be large, no text, or an archive."""
        return self._searched(path, fingerprint("stamp", path))

    def _search(self, path: Path, stamp: str) -> list[GaaiError]:
        """A file that is slow to search is not searched by the next command, if all is as when it passed."""
        name = shown_path(path, self._root)
        if path.suffix.lower() != ".pdf" and path.stat().st_size < _SLOW_TO_SEARCH:
            return self._in_file(path, name)
        passed = self._course.scratch("searched") / short_digest(name)
        code = [fingerprint("stamp", each) for each in _SEARCHING_CODE]
        key = repr((stamp, sorted(self.secrets.known), sorted(self.secrets.examples), code))
        if store.load(passed, key):
            return []
        problems = self._in_file(path, name)
        store.save(passed, key, not problems)
        return problems

    def _in_file(self, path: Path, name: str) -> list[GaaiError]:
        with suppress(*UNREADABLE), path.open("rb") as file:
            for member, stream in unpacked(file, name):
                if problems := self._in_stream(stream.read, member):
                    return problems
            return []
        with path.open("rb") as file:
            return self._in_stream(file.read, name)

    def _in_stream(self, read: Callable[[int], bytes], name: str) -> list[GaaiError]:
        line, rest = 1, ""
        while data := read(_CHUNK):
            text = rest + _as_text(data)
            # A search by form would take minutes on a large data set, so it stops after the first part.
            kind: Kind | None = "known" if rest else "script" if "\0" in text else None
            if problems := self.in_text(text, name, first_line=line, kind=kind):
                return problems
            rest = text[-10_000:]  # a secret may lie across two parts
            line += text.count("\n") - rest.count("\n")
        return []

    def secrets_with(self, inputs: Iterable[Input]) -> Secrets:
        """A lesson or a page may also repeat what it has read in a private file."""
        known: dict[str, str] = {}
        for path in (each for each in opened_files(inputs) if not is_library(each)):
            in_home = is_within(path, self._home) and not is_within(path, self._root)
            if os.path.basename(path).startswith(".") or in_home or path in self.ignored:
                known |= self._secrets_in(Path(path))
        return Secrets({**self.secrets.known, **known}, self.secrets.examples) if known else self.secrets

    def _secrets_of(self, result: Result) -> Secrets:
        """A plain word that the lesson's accepted output has already is a word, and tells nothing."""
        secrets = self.secrets_with(result.observed.inputs)
        if not self._words:
            return secrets
        files = (self._root / EXPECTED / f"{result.lesson.id}{ending}" for ending in (".txt", ".json"))
        accepted = "".join(_as_text(file.read_bytes()) for file in files if file.is_file())
        words = {word: what for word, what in self._words.items() if word not in accepted}
        return Secrets({**secrets.known, **words}, secrets.examples)

    def _secrets_in(self, path: Path) -> dict[str, str]:
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= _LARGEST_SETTINGS:
                values = redaction.values_in(_as_text(path.read_bytes()), _kind_of(path.name))
                return dict.fromkeys(values, f"a value from {path.name}")
        return {}


def refusal(what: str, file: str, line: int | None) -> Mistake:
    """The problem of a secret that would be published."""
    mend = f"take it out, and let the code read it from a variable that secrets: names; {_EXAMPLE}"
    return Mistake(f"this holds a secret, and can't be published: {what}", file=file, line=line, mend=mend)


def home_folder() -> str:
    """The author's home folder, if its name tells who they are: /root doesn't."""
    home = Path(os.path.expanduser("~"))
    return str(home) if len(home.parts) > 2 else ""


def path_pattern(folder: str) -> str:
    """What finds a folder in a text, also as a `repr` has it on Windows."""
    return _WHOLE_PATH.format("|".join(map(re.escape, (folder, folder.replace("\\", "\\\\")))))


def _is_hidden(path: str | Path) -> bool:
    return any(part.startswith(".") for part in Path(path).parts)


def _own_folders() -> dict[str, str]:
    """The author's environment and home folder as outputs have them by now, each with its short form."""
    environment = sys.prefix if sys.prefix != sys.base_prefix else ""
    temporary = re.compile("^" + re.escape(os.path.join(tempfile.gettempdir(), "")))
    folders = {environment: "…/venv", home_folder(): "~"}
    return {temporary.sub("/tmp/", folder): shown for folder, shown in folders.items() if folder}


def _found_in(text: str, secrets: Secrets, kind: Kind) -> dict[str, str]:
    """Each secret in a text, with or without its colours, and what it is."""
    plain = _COLOUR.sub("", text)
    found = {plain[each.start : each.end]: each.what for each in secrets.find(plain, kind)}
    coloured = secrets.find_known(text) if plain != text else []
    return found | {text[each.start : each.end]: each.what for each in coloured}


def _without_secrets(output: Output, secrets: Secrets, kind: Kind) -> Output:
    """A value that its name gives away in one part of an output is hidden in all of them."""
    if not (found := _found_in(_whole_text([output]), secrets, kind)):
        return output
    secrets = Secrets({**found, **secrets.known}, secrets.examples)

    def hide(text: str) -> str:
        hidden, uncoloured = secrets.hide(text, kind), secrets.hide(_COLOUR.sub("", text), kind)
        # A change of colour may cut one in two.
        return hidden if _COLOUR.sub("", hidden) == uncoloured else uncoloured

    return rewritten_output(output, hide)


def _whole_text(outputs: Collection[Output]) -> str:
    """One search through this is much quicker than one through each step, or each cell of a table."""
    data: list[object] = [output.figures for output in outputs]
    for view in (view for output in outputs for view in output.views):
        data.append(replace(view.data, content="") if isinstance(view.data, Picture) else view.data)
    return "\n".join([*(each.text for each in outputs), json.dumps(data, ensure_ascii=False, default=repr)])


def _in_pictures(step: StepResult, secrets: Secrets) -> Iterator[GaaiError]:
    for picture in (view.data for view in step.output.views if isinstance(view.data, Picture)):
        drawn = _as_text(base64.b64decode(picture.content)) if picture.format == "svg" else ""
        for found in secrets.find("\n".join([*(picture.plot or ()), drawn])):
            message = f"a picture of {step.title} shows a secret, which can't be hidden there: {found.what}"
            yield step.blamed(Mistake(message, mend=f"leave it out; {_EXAMPLE}"))


def _kind_of(name: str) -> Kind:
    suffix = os.path.splitext(name.partition(PAGE)[0])[1].lower()
    return next((kind for kind, suffixes in _KINDS.items() if suffix in suffixes.split()), "settings")


def _as_text(data: bytes) -> str:
    try:
        return decode(data, "")
    except Mistake:
        return data.decode(errors="replace")
