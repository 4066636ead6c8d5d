"""Remarks that no question asked for, and that can be wrong all the same."""

import itertools
import re
from collections.abc import Iterator

from gaai.ga.gate.claims.notes import difference
from gaai.ga.gate.claims.prose import Prose
from gaai.ga.music import spell

_MODE_OF = re.compile(r" is (?:the )?mode (\d) of (?:the )?")
_RELATION = re.compile(r"(?i)\b(relative|parallel) (major|minor)( of |: | is )$")
_SIGNATURE = re.compile(r" (?:has |\()(no|\d) (sharp|flat)")


def asides_hold(prose: Prose) -> Iterator[str]:
    """Every remark of a kind that this module can read is true."""
    yield from _labelled_lists(prose)
    yield from _places_in_families(prose)
    yield from _other_names(prose)
    yield from _related_keys(prose)
    yield from _signatures(prose)


def _labelled_lists(prose: Prose) -> Iterator[str]:
    """As in "Am (A C E)" and "G major: G A B C D E F#". A lone note before a colon is only a root."""
    labels = {each.end: each for each in prose.mentions}
    for row in prose.rows(2, bare=True):
        start = row[0].start
        label, link = labels.get(start - 2), prose.text[start - 2 : start]
        if not label or link not in (" (", ": ") or (label.bare and link == ": "):
            continue
        meanings = [label.chord.notes] if label.chord else []
        meanings += [label.scale.on(label.root)] if label.scale else []
        meanings += [label.key.signature] if label.key else []
        notes = [each.root for each in row]
        faults = [difference(notes, meaning, by_sound=True) for meaning in meanings]
        if faults and all(faults):
            yield f"{spell(notes)} is not {label.text}"


def _places_in_families(prose: Prose) -> Iterator[str]:
    """As in "Dorian is mode 2 of the major scale"."""
    for mode, parent in itertools.pairwise(prose.scale_names):
        stated = _MODE_OF.fullmatch(prose.text[mode.end : parent.start].lstrip(")"))
        if stated and (family := mode.scale.family):
            place = family.modes.index(mode.scale) + 1
            if (int(stated[1]), parent.scale) != (place, family.modes[0]):
                yield f"{mode.scale.name} is mode {place} of {family.name}, not {stated[1]} of {parent.text}"


def _other_names(prose: Prose) -> Iterator[str]:
    """As in "Aeolian (natural minor)"."""
    for name, other in itertools.pairwise(prose.scale_names):
        bracketed = prose.text[name.end : other.start] == " (" and prose.text.startswith(")", other.end)
        if bracketed and name.scale != other.scale:
            yield f"{name.text} is not {other.text}"


def _related_keys(prose: Prose) -> Iterator[str]:
    """As in "the relative minor of C major is Am", "Relative minor: Am" and "C major ↔ A minor"."""
    keys = [(each, each.key) for each in prose.unlisted if each.key]
    for (before, first), (after, second) in itertools.pairwise(keys):
        between = prose.text[before.end : after.start]
        # Between chord symbols, as in "Am ↔ Em", the arrow is a change to practise.
        paired = between.strip() == "↔" and before.scale and after.scale
        if paired and second not in (first.relative, first.parallel):
            yield f"{first} and {second} are neither relative nor parallel"
        if between == " is ":
            stated = _RELATION.search(prose.text[max(0, before.start - 20) : before.start])
        else:
            stated = None if between.endswith(" of ") else _RELATION.search(between)
        if stated:
            relation, quality = stated[1].lower(), stated[2].lower()
            right = first.relative if relation == "relative" else first.parallel
            if second != right or right.minor != (quality == "minor"):
                yield f"{second} is not the {relation} {quality} of {first}"


def _signatures(prose: Prose) -> Iterator[str]:
    """As in "C minor has 3 flats"."""
    for mention in prose.unlisted:
        if mention.key and (stated := _SIGNATURE.match(prose.text, mention.end)):
            count = 0 if stated[1] == "no" else int(stated[1])
            if mention.key.sharps != (count if stated[2] == "sharp" else -count):
                yield f"{mention.key} does not have {stated[1]} {stated[2]}s"
