"""NAME.fr.md beside NAME.md: it shows its original's run, and must keep up with its original's text."""

import hashlib
import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from gaai.diffs import diff
from gaai.documents import Table
from gaai.engine.source.chunks import Chunk, chunks
from gaai.engine.source.config import options_of
from gaai.engine.source.fences import Fence, read_fence
from gaai.engine.source.front_matter import front_matter
from gaai.engine.source.lessons import default_id
from gaai.errors import CannotRun, Drift, GaaiError
from gaai.files import read_text, shown_path, write_if_changed
from gaai.json_layout import laid_out, read_versioned
from gaai.upstream.git import git

NOTES = "expected/translations.lock"
VERSION = 1
_COPYING = 0.5  # seconds: a copy of a folder writes its files in any order, but in quick succession
_SUFFIXED = re.compile(r"(.+)\.(([a-z]{2})(?:-[A-Za-z]{4})?(?:[-_][A-Z]{2})?)\.md")


@dataclass(frozen=True)
class Translation:
    """Both pages are named from the course's root."""

    page: str
    original: str
    language: str


@dataclass(frozen=True)
class Note:
    """The digests that an `original` had when its translation was accepted: of all of it, and of its prose.

    `own_prose` is that of the translation. A lock from an earlier release has no digests of prose.
    """

    original: str
    original_prose: str = ""
    own_prose: str = ""


def language_of(name: str) -> str | None:
    """The language in a page's name. Neither intro.v2.md nor intro.js.md has one."""
    if not (found := _SUFFIXED.fullmatch(name)):
        return None
    from babel.localedata import exists

    return found[2] if exists(found[3]) else None


def default_language(config: Table) -> str | None:
    """The default language of mkdocs-static-i18n, if the site has that plugin."""
    given = options_of(config, "i18n")
    if not given or not given.get("enabled", True):
        return None
    languages = (each for each, _ in given.listed("languages") if isinstance(each, Table))
    return next((str(each.get("locale")) for each in languages if each.get("default")), None)


def read_translation(root: Path, path: Path, docs: Path, default: str | None) -> Translation | None:
    """None for a page that has no original, or that is a lesson in its own right."""
    language = language_of(path.name)
    if not language or language == default:
        return None
    stem = path.name.removesuffix(f".{language}.md")
    names = [f"{stem}.md", *([f"{stem}.{default}.md"] if default else [])]
    if not (original := next(filter(Path.is_file, map(path.with_name, names)), None)):
        return None
    found = Translation(shown_path(path, root), shown_path(original, root), language)
    own, theirs = (_identity(root, page) for page in (found.page, found.original))
    theirs.setdefault("id", default_id(root, original, docs))
    was_accepted = "id" not in own and (root / f"expected/{default_id(root, path, docs)}.txt").is_file()
    return None if was_accepted or own.items() - theirs.items() else found


def _identity(root: Path, page: str) -> dict[str, str]:
    """A page's `runner` and `id`. A translation may repeat its original's, but have no others."""
    text = read_text(root / page, page)
    fields = front_matter(text, page) if re.search("(?m)^(runner|id) *:", text) else Table(page, 1)
    return {key: fields.as_typed.get(key, "") for key in ("runner", "id") if key in fields}


def differing_cells(root: Path, translation: Translation) -> Iterator[Drift]:
    """The first cell that is not as in the original. Its caption, and what the theme reads, may differ."""
    own, theirs = (_cells(root, page) for page in (translation.page, translation.original))
    for (mine, fence), (other, wanted) in zip_longest(own, theirs, fillvalue=(None, None)):
        if fence == wanted:
            continue
        place = f"{translation.original}:{other.line}" if other else translation.original
        message = f"this cell differs from the one at {place}" if other else f"this cell is not in {place}"
        yield Drift(
            message if mine else f"this translation lacks the cell at {place}",
            file=translation.page,
            line=mine.line if mine else 1,
            detail=diff(other.text if other else "", mine.text if mine else "", ("original", "translation")),
            mend="give the translation the cells of its original, unchanged and in their order",
        )
        return


def _cells(root: Path, page: str) -> list[tuple[Chunk, Fence]]:
    fences = (each for each in chunks(read_text(root / page, page)) if each.kind == "fence")
    return [
        (chunk, replace(fence, margin="", ticks="", header="", options=fence.options | {"caption": ""}))
        for chunk in fences
        if (fence := read_fence(chunk))
    ]


def read_notes(root: Path) -> dict[str, Note]:
    """The note on each translation, by its page."""

    def damaged(why: str, line: int) -> GaaiError:
        mend = "restore it from git; or delete it, then `gaai accept`"
        return Drift(f"changed: {why}", file=NOTES, line=line, mend=mend)

    if not (root / NOTES).is_file():
        return {}
    stored = read_versioned(read_text(root / NOTES, NOTES), NOTES, VERSION, damaged)
    try:
        prose = stored.get("prose", {})
        return {page: Note(digest, *prose.get(page, ())) for page, digest in stored["originals"].items()}
    except (AttributeError, KeyError, TypeError):
        raise damaged("this is not what gaai writes", 1) from None


def is_outdated(root: Path, translation: Translation) -> bool | None:
    """Whether the original has changed since it was translated. None for one that is new, and seems not."""
    if note := _note_on(root, translation, read_notes(root)):
        return note.original != _digest(read_text(root / translation.original, translation.original))
    return True if _edited_last(root, translation) == translation.original else None


def outdated(translation: Translation) -> Drift:
    """What to tell the author of such a translation."""
    return Drift(
        f"outdated: {translation.original} has changed since this translation was made",
        file=translation.page,
        line=1,
        mend="bring the translation up to date, then `gaai accept`; "
        f"or, if it needs no change, `gaai accept {shlex.quote(translation.page)}`",
    )


def accept(
    root: Path,
    chosen: Iterable[Translation],
    known: Iterable[str] | None,
    problems: list[GaaiError],
    *,
    named: Collection[str] = (),
) -> list[str]:
    """Note the translations that have kept up with their originals or are `named`, and tell what was done.

    One whose cells differ goes among the `problems` instead. Given the `known` pages, forget all others.
    """
    before = read_notes(root)
    notes = dict(before) if known is None else {page: before[page] for page in known if page in before}
    told = []
    for translation in chosen:
        page, original = translation.page, translation.original
        was, now = _note_on(root, translation, before), _note_now(root, translation)
        if differing := list(differing_cells(root, translation)):
            problems += differing
        elif page in named or _has_kept_up(root, translation, was, now):
            notes[page] = now
            if page in named or was is None or was.original != now.original:
                told.append(f"{page}: accepted as a translation of {original} as that is now")
        else:
            # Store that it is outdated, since a commit or a copy may lose the order of the edits.
            notes[page] = replace(was or Note(""), own_prose=now.own_prose)
            told.append(f"{page}: still outdated; edit it, or name it: `gaai accept {shlex.quote(page)}`")
    if notes != before:
        _write_notes(root, notes)
    return told


def _has_kept_up(root: Path, translation: Translation, was: Note | None, now: Note) -> bool:
    if was and (was.original == now.original or was.original_prose == now.original_prose):
        return True
    if was and was.own_prose == now.own_prose:
        return False
    last = _edited_last(root, translation)
    if was and not was.own_prose:  # only the order can show that it was edited at all
        return last == translation.page
    return last != translation.original


def _edited_last(root: Path, translation: Translation) -> str | None:
    """Which of its two pages, if one. Git is asked first, since a clone gives every file a new time."""
    pages = translation.page, translation.original

    def ask(*arguments: str) -> bytes:
        settings = "--literal-pathspecs", "--no-optional-locks", "-c", "log.showSignature=false"
        return git(root, *settings, *arguments, search_above=True)

    with suppress(CannotRun):  # the course is in no repository
        changed = [page for page in pages if ask("status", "--porcelain", "--ignored", page)]
        if not changed:
            latest = ask("log", "-1", "--format=%H", *pages)
            changed = [page for page in pages if ask("log", "-1", "--format=%H", page) == latest]
            return changed[0] if len(changed) == 1 else None
        if len(changed) == 1:
            return changed[0]
    (earlier, _), (later, last) = sorted(((root / page).stat().st_mtime, page) for page in pages)
    return last if later - earlier >= _COPYING else None


def _note_on(root: Path, translation: Translation, notes: dict[str, Note]) -> Note | None:
    """A translation that was renamed is known by its prose."""
    if translation.page in notes:
        return notes[translation.page]
    prose = _prose_digest(read_text(root / translation.page, translation.page))
    same = (note for page, note in notes.items() if note.own_prose == prose and not (root / page).exists())
    return next(same, None)


def _note_now(root: Path, translation: Translation) -> Note:
    theirs, own = (read_text(root / page, page) for page in (translation.original, translation.page))
    return Note(_digest(theirs), _prose_digest(theirs), _prose_digest(own))


def _write_notes(root: Path, notes: dict[str, Note]) -> None:
    if not notes:
        (root / NOTES).unlink(missing_ok=True)
        return
    ordered = sorted(notes.items())
    stored = {
        "version": VERSION,
        "originals": {page: note.original for page, note in ordered},
        "prose": {page: [note.original_prose, note.own_prose] for page, note in ordered},
    }
    write_if_changed(root / NOTES, laid_out(stored, lambda part: part.depth > 1))


def _prose_digest(page: str) -> str:
    """Leave out code and line breaks, so that changing those doesn't count as translating."""
    fences = ((each, each.kind == "fence" and read_fence(each)) for each in chunks(page))
    prose = (fence.options.get("caption", "") if fence else each.text for each, fence in fences)
    return _digest(" ".join("".join(prose).split()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
