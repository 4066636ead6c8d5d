"""Writing the lock file, and moving the pin. Both must expand the pages, to learn what they cite."""

import copy
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from gaai.diffs import diff
from gaai.engine import doubts
from gaai.engine.checking.drift import compare
from gaai.engine.publication import Publication
from gaai.engine.results import Result
from gaai.engine.running.runs import run_lessons
from gaai.engine.source.config import read_config, with_variables
from gaai.engine.source.course import Course
from gaai.engine.source.settings import settings_of, write_commit
from gaai.errors import CannotRun, Drift, GaaiError, raise_any
from gaai.files import decode, exclusive
from gaai.relay import relayed
from gaai.upstream import git
from gaai.upstream.checkout import Checkout, Repository
from gaai.upstream.citations import Citations
from gaai.upstream.fetch import check_out, fetch, is_ours
from gaai.upstream.lock import NAME, ROOT, Anchor, Lock, parse_lock, read_lock, write_lock
from gaai.upstream.remote import Remote
from gaai.upstream.versions import stated_versions

Expand = Callable[[Publication], object]
"""Expands the pages, which tells the publication what they cite."""


@dataclass
class Pinning:
    """The new lock and the old one. The fields after `notes` tell what a move of the pin changes."""

    lock: Lock
    old: Lock
    problems: list[GaaiError]
    notes: list[str]
    diffs: dict[Anchor, list[str]] = field(default_factory=dict)  # if the old text could still be had
    vanished: list[Anchor] = field(default_factory=list)
    drift: list[GaaiError] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    recordings: list[str] = field(default_factory=list)


def fetch_locked(course: Course, *, patience: float = 0) -> str:
    """See that the checkout holds what the lock lists, and say what was done."""
    with _write_lock_held(course) as (course, _):
        lock = read_lock(course.root)
        return fetch(course.checkout_folder, course.remote, course.upstream.commit, lock, patience=patience)


def pin(course: Course, revision: str | None, expand: Expand, *, dry_run: bool, **options: Any) -> Pinning:
    """Lock what the course uses at a revision, or else at its pin. `options` are for `run_lessons`."""
    raise_any(course.problems)
    with _write_lock_held(course) as (course, scratch):
        pinned, folder = course.upstream.commit, course.checkout_folder
        old = read_lock(course.root) or _recovered_lock(course)
        with _checkout_at(course, revision, old, scratch / "new") as checkout:
            checkout.lock.versions = _versions(course, checkout, old)
            results = run_lessons(course, course.select(), checkout=checkout, **options)
            publication = _expanded(course, results, checkout, expand)
            pinning = _new_lock(publication, results, old or Lock(checkout.commit), scratch / "old")
        if not dry_run:
            # Fetching comes first: it is what can fail. The lock comes last: after an interruption, the next
            # run then finds the old one, and reports the move.
            if isinstance(checkout, Repository) and is_ours(folder):
                fetch(folder, course.remote, checkout.commit, pinning.lock)
            if checkout.commit != pinned:
                write_commit(course.config_file, pinned, checkout.commit)
            write_lock(course.root, pinning.lock)
    return pinning


def _recovered_lock(course: Course) -> Lock | None:
    """What is still known of a lock that was deleted, since deleting it must clear no doubt."""
    with suppress(GaaiError):
        return parse_lock(decode(git.git(course.root, "show", f"HEAD:./{NAME}", search_above=True), NAME))
    folder, pinned = course.checkout_folder, course.upstream.commit
    if is_ours(folder) and (commit := git.resolve(folder, "HEAD")):
        return Lock(commit)
    return Lock(pinned) if git.is_full_id(pinned) else None


@contextmanager
def _write_lock_held(course: Course) -> Iterator[tuple[Course, Path]]:
    """Wait for other commands that write. Yield the course with its pin read again, and an empty folder."""
    with exclusive(course.scratch() / "write.lock"):
        # Work inside the course, so that git's settings for that folder, such as credentials, apply.
        parent = course.scratch("pin")
        for left_by_a_kill in parent.iterdir():
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as scratch:
            settings = settings_of(with_variables(read_config(course.config_file)), any_revision=True)
            yield replace(course, settings=settings), Path(scratch)


@contextmanager
def _checkout_at(course: Course, revision: str | None, old: Lock | None, scratch: Path) -> Iterator[Checkout]:
    """The repository at a revision: the course's checkout if that is there already, or else a new one."""
    commit, folder = course.upstream.commit, course.checkout_folder
    if git.resolve(folder, commit) != commit or revision not in (None, commit):
        if revision is None and old and old.paths and old.commit == commit and not is_ours(folder):
            yield Checkout(folder, old)  # plain files can refresh a lock, but add no file to it
            return
        folder = scratch
        commit = check_out(folder, course.remote, revision or commit, old.paths if old else ())
    blobs = partial(git.blobs, folder)
    if folder == scratch or is_ours(folder):
        remote = Remote(folder, course.remote)
        remote.prepare(commit)
        blobs = partial(remote.blobs, commit)
    one_reader = threading.Lock()

    def read_blobs(ids: Sequence[str]) -> list[bytes]:
        try:
            with one_reader:
                return blobs(ids)
        except OSError as error:
            mend = "check the permissions and the free space"
            raise CannotRun(error.strerror or str(error), mend=mend) from None

    # A lesson's process is sealed, so git runs in this one, which has the credentials.
    with relayed(read_blobs) as relay:
        yield Repository(folder, Lock(commit), relay)


def _versions(course: Course, checkout: Checkout, old: Lock | None) -> dict[str, str]:
    """The lock holds the versions themselves, so that no checkout needs the files that state them."""
    if not isinstance(checkout, Repository):
        return checkout.lock.versions
    reader = copy.copy(checkout)
    reader.used = Lock(checkout.commit)
    tags = partial(Remote(checkout.folder, course.remote).tags, checkout.commit)
    try:
        return stated_versions(reader, course.upstream.python_path, tags)
    except CannotRun:
        if old and old.commit == checkout.commit:  # a lock can be refreshed without the network
            return old.versions
        raise


def _expanded(course: Course, results: list[Result], checkout: Checkout, expand: Expand) -> Publication:
    by_id, citations = {each.lesson.id: each for each in results}, Citations(checkout, locking=True)
    publication = Publication(
        course, course.select(), lambda lesson: compare(course, by_id[lesson.id]), citations=citations
    )
    expand(publication)
    return publication


def _new_lock(publication: Publication, results: list[Result], old: Lock, scratch: Path) -> Pinning:
    checkout, uses = publication.citations.checkout, publication.cited
    problems = [each for result in results for each in result.problems] + publication.page_problems
    lock = Lock(checkout.commit, versions=checkout.lock.versions)
    if old.commit == lock.commit and (problems or any(result.skipped for result in results)):
        lock.add(old)  # what did not run may still need its entries
    for used in (checkout.used, *(result.pinned for result in results)):
        lock.add(used)
    pinning = Pinning(lock, old, problems, list(_notes_on_installed_copies(checkout, results)))
    if old.commit != lock.commit:
        _add_changes(pinning, publication, results, scratch)
    lock.doubts = doubts.carried_over(old, lock, uses, is_complete=not publication.broke_off)
    found = [use for use in uses if use.anchor in checkout.used.citations]
    pinning.problems += doubts.problems_of(found, lock.doubts)
    return pinning


def _add_changes(pinning: Pinning, publication: Publication, results: list[Result], scratch: Path) -> None:
    """Note what the move changes for the citations, the lessons and their recordings."""
    old, new = pinning.old, pinning.lock
    cited = {use.anchor for use in publication.cited}
    both = old.citations.keys() & new.citations.keys()
    unchanged = {anchor for anchor in both if old.citations[anchor].digest == new.citations[anchor].digest}
    before = _old_texts(publication.course, old, cited - unchanged, scratch)
    for anchor, text in _texts(publication.citations, before.keys() & new.citations.keys()).items():
        if old.citations[anchor].digest != new.citations[anchor].digest:
            # The headers are left out: they count lines from the citation's start, not from the file's.
            lines = diff(f"{before[anchor]}\n", f"{text}\n").split("\n")[3:]
            pinning.diffs[anchor] = ["…" if line.startswith("@@") else line for line in lines]
    pinning.vanished = sorted(publication.citations.vanished)
    pinning.broken = [result.lesson.id for result in results if result.problems]
    replays = [replay for result in results for step in result.steps for replay in step.replays]
    stale = {each.file for each in replays if not each.historical and each.commit not in ("", new.commit)}
    pinning.recordings, replayed = sorted(stale), {each.file for each in replays}
    drift = (each for each in publication.problems if isinstance(each, Drift))
    pinning.drift = [each for each in drift if each.file not in replayed]


def _old_texts(course: Course, old: Lock, anchors: set[Anchor], scratch: Path) -> dict[Anchor, str]:
    """What these cited at the old commit. Those that its lock never noted are added to that."""
    texts = _texts(Citations(Checkout(course.checkout_folder, old)), anchors)
    if lacking := anchors - texts.keys():
        # A commit that the remote no longer has must not keep the pin from leaving it.
        with suppress(GaaiError), _checkout_at(course, old.commit, old, scratch) as checkout:
            texts |= _texts(Citations(checkout, locking=True), lacking)
            old.citations = checkout.used.citations | old.citations
    return texts


def _texts(citations: Citations, anchors: Iterable[Anchor]) -> dict[Anchor, str]:
    """The text of each anchor that is found in a file at hand. For a file in LFS, that is its pointer."""
    texts = {}
    for anchor in anchors:
        with suppress(GaaiError):
            place, text, _ = citations.resolve(anchor)
            if text is None:
                text = citations.checkout.stored(place.path).decode(errors="replace")
            texts[anchor] = text
    return texts


def _notes_on_installed_copies(checkout: Checkout, results: Iterable[Result]) -> Iterator[str]:
    """A note for each package that lessons took from the installation although the pin has it."""
    inputs = [each.path.replace(os.sep, "/") for result in results for each in result.observed.inputs]
    imported = {
        found[1] for name in inputs if (found := re.search(r"-packages/(\w+)(/__init__)?\.py$", name))
    }
    for path in checkout.tree if isinstance(checkout, Repository) else ():
        found = re.fullmatch(r"(?:(src|lib|python)/)?(\w+)(/__init__)?\.py", path)
        if found and found[2] in imported:
            yield (
                f"A lesson imports the installed {found[2]}, not the pinned one. "
                f"To run the pinned one, add python_path: [{found[1] or ROOT}] under upstream."
            )
