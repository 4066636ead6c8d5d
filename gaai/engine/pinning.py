"""Writing the lock file, and moving the pin. Both must expand the pages, to learn what they cite."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from gaai.engine.course import Course
from gaai.engine.drift import compare
from gaai.engine.publication import Publication
from gaai.engine.runs import Progress, run_lessons
from gaai.engine.settings import write_commit
from gaai.errors import Drift, GaaiError, raise_any
from gaai.upstream.checkout import Checkout, Repository
from gaai.upstream.citations import Citations
from gaai.upstream.fetch import check_out, fetch, is_ours
from gaai.upstream.git import resolve
from gaai.upstream.lock import Anchor, Lock, Place, read_lock, write_lock

Expand = Callable[[Publication], object]
"""Expands the pages, which tells the publication what they cite."""


@dataclass(frozen=True)
class Pinning:
    """The new lock, and how it differs from the old one."""

    lock: Lock
    old_commit: str
    moved: dict[Anchor, tuple[Place, Place]] = field(default_factory=dict)
    changed: dict[Anchor, tuple[Place, Place]] = field(default_factory=dict)
    vanished: list[Anchor] = field(default_factory=list)
    drift: list[GaaiError] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    recordings: list[str] = field(default_factory=list)
    problems: list[GaaiError] = field(default_factory=list)


def pin(
    course: Course, revision: str | None, expand: Expand, *, dry_run: bool, progress: Progress | None = None
) -> Pinning:
    """Lock what the course uses at a revision, or else at its pin."""
    raise_any(course.problems)
    pinned, folder = course.upstream.commit, course.checkout_folder
    old = read_lock(course.root)
    with tempfile.TemporaryDirectory(prefix="gaai-pin-", ignore_cleanup_errors=True) as scratch:
        if resolve(folder, pinned) == pinned and revision in (None, pinned):
            checkout: Checkout = Repository(folder, Lock(pinned))
        elif revision is None and old and old.commit == pinned and not is_ours(folder):
            checkout = Checkout(folder, old)  # plain files can refresh a lock, but add no file to it
        else:
            commit = check_out(Path(scratch), course.remote, revision or pinned, old.files if old else ())
            checkout = Repository(Path(scratch), Lock(commit))
        pinning = _survey(course, checkout, old or Lock(checkout.commit), expand, progress)
    if not dry_run:
        # Fetching comes first: it is what can fail, and the course then stays as it was.
        if isinstance(checkout, Repository) and is_ours(folder):
            fetch(folder, course.remote, checkout.commit, pinning.lock)
        if checkout.commit != pinned:
            write_commit(course.root, pinned, checkout.commit)
        write_lock(course.root, pinning.lock)
    return pinning


def _survey(
    course: Course, checkout: Checkout, old: Lock, expand: Expand, progress: Progress | None
) -> Pinning:
    lessons = course.select()
    results = dict(
        zip(course.lessons, run_lessons(course, lessons, checkout=checkout, progress=progress), strict=True)
    )
    citations = Citations(checkout, locking=True)
    publication = Publication(
        course, lessons, lambda lesson: compare(course, results[lesson.id]), citations=citations
    )
    expand(publication)
    problems = [
        *(each for result in results.values() for each in result.problems),
        *publication.page_problems,
    ]
    lock = Lock(checkout.commit)
    if old.commit == lock.commit and (problems or any(result.skipped for result in results.values())):
        lock.add(old)  # what did not run may still need its entries
    for used in (checkout.used, *(result.pinned for result in results.values())):
        lock.add(used)
    if old.commit == lock.commit:
        return Pinning(lock, old.commit, problems=problems)
    pairs = {
        anchor: (was, lock.citations[anchor])
        for anchor, was in old.citations.items()
        if anchor in lock.citations
    }
    replays = [replay for result in results.values() for step in result.steps for replay in step.replays]
    recordings = sorted({each.file for each in replays if not each.historical and each.commit != lock.commit})
    replayed_files = {each.file for each in replays}
    return Pinning(
        lock,
        old.commit,
        moved={
            anchor: (was, now)
            for anchor, (was, now) in pairs.items()
            if was != now and was.digest == now.digest
        },
        changed={anchor: (was, now) for anchor, (was, now) in pairs.items() if was.digest != now.digest},
        vanished=sorted(citations.failed),
        drift=[
            each
            for each in publication.problems
            if isinstance(each, Drift) and each.file not in replayed_files
        ],
        broken=[name for name, result in results.items() if result.problems],
        recordings=recordings,
        problems=problems,
    )
