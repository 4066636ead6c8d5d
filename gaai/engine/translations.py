"""NAME.fr.md beside NAME.md: it shows its original's run, and must keep up with its original's text."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from gaai.documents import Table
from gaai.engine.cells import Fence, read_fence
from gaai.engine.chunks import Chunk, chunks
from gaai.engine.differences import diff
from gaai.engine.lessons import Lesson, default_id, front_matter
from gaai.errors import Drift, GaaiError
from gaai.files import read_text, shown_path, write_if_changed
from gaai.json_layout import laid_out, read_versioned

NOTES = "expected/translations.lock"
VERSION = 1
_SUFFIXED = re.compile(r"(.+)\.(([a-z]{2})(?:-[A-Za-z]{4})?(?:[-_][A-Z]{2})?)\.md")


@dataclass(frozen=True)
class Translation:
    """Both pages are named from the course's root."""

    page: str
    original: str
    language: str


def language_of(name: str) -> str | None:
    """The language in a page's name. Neither intro.v2.md nor intro.js.md has one."""
    if not (found := _SUFFIXED.fullmatch(name)):
        return None
    from babel.localedata import exists

    return found[2] if exists(found[3]) else None


def default_language(config: Table) -> str | None:
    """The default language of mkdocs-static-i18n, if the site has that plugin."""
    for entry, _ in config.listed("plugins"):
        given = entry.get("i18n") if isinstance(entry, Table) else None
        if isinstance(given, Table) and given.get("enabled", True):
            languages = (each for each, _ in given.listed("languages") if isinstance(each, Table))
            return next((str(each.get("locale")) for each in languages if each.get("default")), None)
    return None


def read_translation(root: Path, path: Path, docs: Path, default: str | None) -> Translation | None:
    """None for a page that has no original, or that is a lesson in its own right."""
    if (language := language_of(path.name)) in (None, default):
        return None
    assert language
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
    """What makes a page one lesson and not another. A translator may well copy it."""
    text = read_text(root / page, page)
    fields = front_matter(text, page) if re.search("(?m)^(runner|id) *:", text) else Table(page, 1)
    return {key: fields.as_typed.get(key, "") for key in ("runner", "id") if key in fields}


def differing_cells(root: Path, translation: Translation) -> Iterator[Drift]:
    """The first cell that is not as in the original. What the theme reads, such as a title, may differ."""
    own, theirs = (_cells(root, page) for page in (translation.page, translation.original))
    for (mine, fence), (other, wanted) in zip_longest(own, theirs, fillvalue=(None, None)):
        if fence == wanted:
            continue
        place = f"{translation.original}:{other.line}" if other else translation.original
        yield Drift(
            f"this translation lacks the cell at {place}"
            if mine is None
            else f"this cell differs from the one at {place}"
            if other
            else f"this cell is not in {place}",
            file=translation.page,
            line=mine.line if mine else 1,
            detail=diff(other.text if other else "", mine.text if mine else "", ("original", "translation")),
            mend="give the translation the cells of its original, unchanged and in their order",
        )
        return


def _cells(root: Path, page: str) -> list[tuple[Chunk, Fence]]:
    fences = (each for each in chunks(read_text(root / page, page)) if each.kind == "fence")
    return [
        (chunk, replace(fence, margin="", ticks="", header=""))
        for chunk in fences
        if (fence := read_fence(chunk))
    ]


def read_notes(root: Path) -> dict[str, str]:
    """For each accepted translation, the digest that its original then had."""

    def damaged(why: str, line: int) -> GaaiError:
        return Drift(f"changed: {why}", file=NOTES, line=line, mend="delete it, then `gaai accept`")

    if not (root / NOTES).is_file():
        return {}
    notes = read_versioned(read_text(root / NOTES, NOTES), NOTES, VERSION, damaged).get("originals")
    if not isinstance(notes, dict):
        raise damaged("this is not what gaai writes", 1)
    return notes


def is_outdated(root: Path, translation: Translation) -> bool | None:
    """Whether the original has changed since the translation was accepted; None if it never was."""
    noted = read_notes(root).get(translation.page)
    return None if noted is None else noted != _digest(root, translation.original)


def outdated(translation: Translation, lesson: Lesson | None) -> Drift:
    """What to tell the author of such a translation."""
    command = lesson.command("accept") if lesson else "gaai accept"
    return Drift(
        f"outdated: {translation.original} has changed since this translation was accepted",
        file=translation.page,
        line=1,
        mend=f"bring the translation up to date, then `{command}`",
    )


def accept(
    root: Path, chosen: Iterable[Translation], known: Iterable[str] | None, problems: list[GaaiError]
) -> list[Translation]:
    """Note the originals as they are now, and return the translations for which that is news.

    One whose cells differ goes among the `problems` instead. Given the `known` pages, forget all others.
    """
    before = read_notes(root)
    notes = dict(before) if known is None else {page: before[page] for page in known if page in before}
    news = []
    for translation in chosen:
        if differing := list(differing_cells(root, translation)):
            problems += differing
        elif notes.get(translation.page) != (digest := _digest(root, translation.original)):
            notes[translation.page] = digest
            news.append(translation)
    if not notes:
        (root / NOTES).unlink(missing_ok=True)
    elif notes != before:
        stored = {"version": VERSION, "originals": dict(sorted(notes.items()))}
        write_if_changed(root / NOTES, laid_out(stored, lambda _: False))
    return news


def _digest(root: Path, page: str) -> str:
    return hashlib.sha256(read_text(root / page, page).encode()).hexdigest()[:16]
