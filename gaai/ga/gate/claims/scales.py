"""Claims about a scale, and about a family of modes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gaai.ga.gate.claims.notes import difference
from gaai.ga.gate.claims.prose import NoteList, Prose, ScaleName
from gaai.ga.music import Family, Note, ScaleType, spell

_FAMILY_NOUN = re.compile(r"(?i)(?: scale)? family\b")


@dataclass(frozen=True)
class _Spelling:
    """A list of notes, with the scales' names and the root that lead up to it."""

    listed: NoteList
    names: Sequence[ScaleName]
    root: Note


def scale_spelled(prose: Prose, root: Note | None, scales: Sequence[ScaleType]) -> Iterator[str]:
    """It lists the notes of one of these scales, on this root or else on the root that it chooses."""
    for spelling in _spellings(prose):
        named = [name.scale for name in spelling.names if name.scale in scales]
        if named or not spelling.names:
            if root and spelling.root != root:
                yield f"speaks of a scale on {spelling.root}, not on {root}"
            faults = [_fault(spelling, scale) for scale in named[:1] or scales]
            if all(faults):
                yield str(faults[0])
            return
    yield f"does not list the notes of {f'{root} ' if root else ''}{scales[0].name}"


def modes_listed(prose: Prose, family: Family) -> Iterator[str]:
    """It names every mode of the family, and spells rightly each one that it spells."""
    for name in prose.scale_names:
        if _FAMILY_NOUN.match(prose.text, name.end) and name.scale != family.modes[0]:
            yield f"describes the {name.text} family, not that of {family.name}"
    named = {name.scale for name in prose.scale_names}
    if missing := [mode.name for mode in family.modes if mode not in named]:
        yield f"does not name {', '.join(missing)}"
    for spelling in _spellings(prose):
        faults = [_fault(spelling, name.scale) for name in spelling.names]
        if faults and all(faults):
            yield str(faults[0])


def _spellings(prose: Prose) -> Iterator[_Spelling]:
    """What leads up to a list is its own line, if that names a scale, or else all since the last list."""
    previous_end = 0
    for listed in prose.note_lists:
        names = [name for name in prose.scale_names if previous_end <= name.start < listed.start]
        line_start = max(previous_end, prose.text.rfind("\n", 0, listed.start))
        on_line = [name for name in names if name.start >= line_start]
        start = line_start if on_line else previous_end
        # The root in "the fourth mode of G melodic minor is Lydian dominant" is another scale's.
        last_name_end = names[-1].end if names else 0
        roots = [
            mention.root
            for mention in prose.unlisted
            if start <= mention.start < listed.start and (not mention.scale or mention.end >= last_name_end)
        ]
        yield _Spelling(listed, on_line or names, roots[-1] if roots else listed.notes[0])
        previous_end = listed.end


def _fault(spelling: _Spelling, scale: ScaleType) -> str | None:
    # A scale that skips or repeats a letter has no one spelling, and jazz writes the altered scale so too.
    by_sound = len(scale.degrees) != 7 or scale.name == "Altered"
    found, wanted = spelling.listed.notes, scale.on(spelling.root)
    if fault := difference(found, wanted, by_sound=by_sound):
        return f"{scale.name} on {spelling.root} {fault}"
    if [note.pitch_class for note in found[: len(wanted)]] != [note.pitch_class for note in wanted]:
        return f"{scale.name} on {spelling.root} runs {spell(wanted)}, not {spell(found)}"
    return None
