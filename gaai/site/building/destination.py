"""Putting a built site in the place of the last one, so that the folder always holds one of them whole."""

import ctypes
import errno
import os
import shutil
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gaai.engine import Course
from gaai.engine.checking.expected import FOLDER as EXPECTED
from gaai.engine.source.lessons import FOLDER as LESSONS
from gaai.errors import Mistake, Unavailable
from gaai.runtime.observing.fingerprints import SITE_MARK
from gaai.runtime.outputs.views import VIEWS

NEXT = ".gaai-next"
_SOURCES = LESSONS, EXPECTED, VIEWS, "recordings", ".gaai"
_AT_CURRENT_FOLDER, _EXCHANGE = -100, 2


def check(site: Path, course: Course, mark: str = SITE_MARK, what: str = "built site") -> None:
    """Refuse a folder that holds sources or lies among them, and one with files that gaai did not build."""
    folders = [course.docs, *(course.root / name for name in _SOURCES)]
    runners = [lesson.runner_file for lesson in course.lessons.values() if lesson.runner_file]
    parents = {file.parent for file in (course.config_file, *course.pages, *runners)}
    lies_inside = any(site.is_relative_to(folder.resolve()) for folder in folders)
    if lies_inside or any(folder.resolve().is_relative_to(site) for folder in (*folders, *parents)):
        message = f"this folder holds the course's sources, and is no {what}"
        raise Mistake(message, file=site, mend="name another folder")
    if site.exists() and (not site.is_dir() or (any(site.glob("[!.]*")) and not (site / mark).is_file())):
        mend = "name another folder, or empty this one yourself"
        raise Mistake(f"this holds files, and is no {what} of gaai's", file=site, mend=mend)


def replace(site: Path, draft: Path) -> None:
    """Hidden files stay, as they do when MkDocs cleans a folder."""
    site.parent.mkdir(parents=True, exist_ok=True)
    is_fixed = os.path.ismount(site) or not os.access(site.parent, os.W_OK)
    with _staging(site / NEXT if is_fixed else site.with_name(f".{site.name}{NEXT}")) as staged:
        shutil.move(draft, staged, _copy)
        if not site.exists():
            staged.rename(site)
        elif is_fixed or not _try_swap(site, staged):
            _replace_entries(site, staged)


def write_whole(folder: Path, files: Mapping[str, bytes]) -> None:
    """Fill a new or empty folder. If a file can't be written, nothing is left, not even the folders above."""
    folder = folder.resolve()
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    with _staging(folder / NEXT if folder == nearest else nearest / f".{folder.name}{NEXT}") as staged:
        for name, content in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(content)
        if folder == nearest:  # it is filled and not replaced, since it may be mounted or be a shell's own
            with _uninterrupted():
                for entry in list(staged.iterdir()):
                    entry.rename(folder / entry.name)
        else:
            os.renames(staged, folder)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    shutil.rmtree(folder, ignore_errors=True)  # what a killed command has left
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _copy(source: str, target: str) -> None:
    """`shutil` would go on after an OSError, and report them all as one text with no error number."""
    try:
        shutil.copy2(source, target)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        raise Unavailable("the disk is full", file=Path(target), mend="free some space") from error


def _try_swap(site: Path, staged: Path) -> bool:
    """Exchange the two folders, in one move where the system can. False if the site can't be moved."""
    try:
        shutil.copymode(site, staged)
        for kept in (each for each in site.glob(".*") if not (staged / each.name).exists()):
            if kept.is_dir() and not kept.is_symlink():
                shutil.copytree(kept, staged / kept.name, symlinks=True)
            else:
                shutil.copy2(kept, staged, follow_symlinks=False)
        if not _exchanged(site, staged):
            with _uninterrupted():
                site.rename(old := staged.with_suffix(".gaai-old"))
                staged.rename(site)
                old.rename(staged)
    except OSError as error:
        if error.errno not in (errno.EBUSY, errno.EXDEV, errno.EACCES):  # mounted, or held open on Windows
            raise
        return False
    return True


def _exchanged(one: Path, other: Path) -> bool:
    with suppress(AttributeError):
        if sys.platform == "linux":
            rename = ctypes.CDLL(None).renameat2
            return not rename(_AT_CURRENT_FOLDER, bytes(one), _AT_CURRENT_FOLDER, bytes(other), _EXCHANGE)
        if sys.platform == "darwin":
            return not ctypes.CDLL(None).renamex_np(bytes(one), bytes(other), _EXCHANGE)
    return False


def _replace_entries(site: Path, staged: Path) -> None:
    """For a folder that can't be moved. Each page is whole at all times, and only a kill can leave a mix."""
    if not staged.is_relative_to(site):
        staged = Path(shutil.move(staged, site / NEXT))
    new = {path.relative_to(staged) for path in staged.rglob("*")}
    old = {
        path.relative_to(site)
        for top in site.glob("[!.]*")
        for path in (top, *(() if top.is_symlink() else top.rglob("*")))
    }
    with _uninterrupted():
        for name in sorted(old, reverse=True):
            is_folder = (site / name).is_dir() and not (site / name).is_symlink()
            if name not in new or is_folder != (staged / name).is_dir():
                if is_folder:
                    (site / name).rmdir()
                else:
                    (site / name).unlink()
        for name in sorted(new):
            if (staged / name).is_dir():
                (site / name).mkdir(exist_ok=True)
            else:
                (staged / name).replace(site / name)
    shutil.rmtree(staged)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and a request to end until the block is done."""
    caught: list[int] = []
    with ExitStack() as restoring:
        for number in (signal.SIGINT, signal.SIGTERM):
            before = signal.signal(number, lambda number, _: caught.append(number))
            restoring.callback(signal.signal, number, before)
        yield
    for each in caught:
        signal.raise_signal(each)
