"""Reusing a result while everything that its run touched is unchanged."""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from gaai import store
from gaai.engine.results import Result
from gaai.engine.source.course import Course
from gaai.engine.source.lessons import Lesson
from gaai.files import PACKAGE
from gaai.runtime.events import Observed
from gaai.runtime.job import Job
from gaai.runtime.libraries import is_authors, is_library
from gaai.runtime.observing.fingerprints import Input, fingerprint


class Cache:
    """One file a lesson."""

    def __init__(self, course: Course, environment: Mapping[str, str], *, follow_saves: bool) -> None:
        self._course = course
        self._environment = environment
        self._follow_saves = follow_saves
        self._first_look = cache(Input.fingerprint)

    def load(self, lesson: Lesson, job: Job) -> Result | None:
        """The stored result, if this job would give it again."""
        stored = store.load(self._file(lesson), self._key(lesson, job))
        if stored is None:
            return None
        steps, observed, live_inputs, variables = stored
        if variables != self._variables(observed) or not self._unchanged(observed, now=self._follow_saves):
            return None
        return Result(lesson, steps, observed=observed, live_inputs=live_inputs, cached=True).on(lesson)

    def store(self, result: Result, job: Job) -> None:
        """Keep a result that is whole and whose inputs held still; otherwise forget the lesson."""
        options, observed = result.lesson.options, result.observed
        known = options.cache and (not observed.escaped or options.inputs is not None)
        if not known or result.problems or result.skipped or not self._unchanged(observed, now=True):
            with suppress(OSError):
                self._file(result.lesson).unlink()
            return
        self._course.scratch()  # has git ignore the folder
        stored = result.steps, observed, result.live_inputs, self._variables(observed)
        store.save(self._file(result.lesson), self._key(result.lesson, job), stored)

    def _file(self, lesson: Lesson) -> Path:
        return self._course.root / ".gaai/cache" / f"{lesson.id}.result"

    def _key(self, lesson: Lesson, job: Job) -> str:
        pin = job.checkout and job.checkout.identity
        return repr((self._installation, lesson.options, job, pin))

    def _unchanged(self, observed: Observed, *, now: bool) -> bool:
        """Lessons share inputs, so each is looked at once; with `now`, only a library's is."""
        return all(
            was == (each.fingerprint() if now and not is_library(each.path) else self._first_look(each))
            for each, was in observed.inputs.items()
        )

    def _variables(self, observed: Observed) -> str:
        """A digest of the variables that were read; another process may have read any."""
        every = observed.escaped or "*" in observed.variables
        names = sorted(self._environment) if every else observed.variables
        values = [(name, self._environment.get(name.upper() if os.name == "nt" else name)) for name in names]
        return hashlib.sha256(json.dumps(values).encode()).hexdigest()

    @cached_property
    def _installation(self) -> str:
        """What is loaded or read before a run is observed."""
        variables = sorted(
            item for item in self._environment.items() if item[0].startswith(("PYTHON", "LD_"))
        )
        return repr((installation(), variables, self._course.settings.model_dump_json()))


def installation() -> str:
    """A digest of Python, the installed packages, and the generator's own files."""
    folders = [folder for folder in sys.path if folder.endswith("-packages") and os.path.isdir(folder)]
    packages = [sorted(set(os.listdir(folder)) - {"__pycache__"}) for folder in folders]
    files = [str(file) for folder in folders for file in Path(folder).glob("*.pth")]
    contents = [fingerprint("content", file) for file in sorted(files)]
    parts = (each for each in os.scandir(PACKAGE) if not is_authors(each.path))
    # Each install writes a package's RECORD, so its time tells two builds of one version apart.
    installs = [
        fingerprint("status", os.path.join(folder, name, "RECORD"))
        for folder, names in zip(folders, packages, strict=True)
        for name in names
        if name.endswith(".dist-info")
    ]
    facts = [sys.version, sys.prefix, packages, contents, installs, sorted(_stamps(parts))]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def _stamps(entries: Iterable[os.DirEntry[str]]) -> Iterator[tuple[str, int, int, int]]:
    """The files at any depth, each with its size and times, which are far quicker to get than its content."""
    for entry in entries:
        if entry.is_file():
            found = entry.stat()
            yield entry.path, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _stamps(os.scandir(entry))
