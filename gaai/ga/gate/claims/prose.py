"""Reading an answer: the notes, chords, keys and scales that it names, and its lists of notes."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from gaai.ga.music import SCALES, Chord, Key, Note, NotMusic, ScaleType
from gaai.ga.music.notes import ascii_accidentals

_SPELLED_ACCIDENTAL = re.compile(r"\b([A-G])[ -](flat|sharp)\b")
_ROOT = re.compile(
    r"(?<![\w#])(?:[A-G](?:##|bb|[#b])?|(?:[b-g][#b]?|a[#b])(?= m(?:aj|in)or\b)"
    r"|a(?= m(?:aj|in)or\b(?! (?!is\b)\w)))"  # "in a minor", but not "a minor third"
)
_SUFFIX = re.compile(r"[\w#°ø+Δ]{0,12}+(?![\w#])")
_ARTICLE = re.compile(r"(?:^|(?<=\n)|(?<=[.!?] ))A (?!(?:major|minor|is|and|or|over|to|has)\b)[a-z]")
_CHORD_WORDS = re.compile(
    r" (?P<quality>major|minor|dominant|half[ -]diminished|diminished|augmented)\b"
    r"(?: (?P<height>13|11|[679]|sixth|seventh|ninth|eleventh|thirteenth)(?:th)?\b)?"
    r"(?P<changes>(?:,? (?:flat |sharp |b|#)(?:13|11|[59]|fifth|ninth)\b)*)",
    re.IGNORECASE,
)
_SYMBOL_FOR = (
    {"major": "maj", "minor": "m", "dominant": "dom", "diminished": "dim", "augmented": "aug", "half": "ø"}
    | {"fifth": "5", "sixth": "6", "seventh": "7", "ninth": "9", "eleventh": "11", "thirteenth": "13"}
    | {"flat": "b", "sharp": "#"}
)
_CHORD_NOUN = re.compile(r" (?:chord|triad)\b")
_SCALE_NOUN = re.compile(r" (?:scale|mode)\b")
_SEPARATOR = re.compile(r"(?: \([^()\n]{1,20}\))?(?:,? (?:and )?|,| ?[–—-] ?|\n[-•] )")
_SCALE_NAME = re.compile(
    r"(?<![\w#])(?:{})(?![\w#])".format(
        "|".join(
            r"[ (-]{0,2}".join(map(re.escape, re.split("[ -]", name)))
            for name in sorted((n for each in SCALES for n in (each.name, *each.aliases)), key=len)[::-1]
        )
    ),
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mention:
    """A root and the words after it, with each thing that they could be: "C major" is all three."""

    text: str
    start: int
    root: Note
    chord: Chord | None = None
    key: Key | None = None
    scale: ScaleType | None = None

    @property
    def end(self) -> int:
        """The offset after it."""
        return self.start + len(self.text)

    @property
    def bare(self) -> bool:
        """Whether it is a note name alone, which may also stand for a major chord or key."""
        return self.text == str(self.root)


@dataclass(frozen=True)
class ScaleName:
    """A scale's name or alias, with or without a root before it."""

    text: str
    start: int
    end: int
    scale: ScaleType


@dataclass(frozen=True)
class NoteList:
    """Note names in a row."""

    notes: tuple[Note, ...]
    start: int
    end: int


class Prose:
    """An answer without its Markdown emphasis, and with accidentals written # and b."""

    def __init__(self, answer: str) -> None:
        plain = re.sub(r"[*`]|(?<!\w)_+|_+(?!\w)", "", ascii_accidentals(answer.replace("♮", "natural ")))
        plain = _SPELLED_ACCIDENTAL.sub(lambda found: found[1] + _SYMBOL_FOR[found[2]], plain)
        self.text = re.sub(r"[^\S\n]+", " ", plain.replace("\r\n", "\n"))

    @cached_property
    def mentions(self) -> list[Mention]:
        """Every note, chord, key and scale that has a root, in order."""
        found = (_mention(self.text, root) for root in _ROOT.finditer(self.text))
        return [mention for mention in found if mention]

    @cached_property
    def scale_names(self) -> list[ScaleName]:
        """Every scale's name, in order; the longest reading wins."""
        return [
            ScaleName(name[0], name.start(), name.end(), ScaleType.parse(name[0].casefold()))
            for name in _SCALE_NAME.finditer(self.text)
            if name[0].isascii()
        ]

    def rows(self, least: int, *, bare: bool = False) -> list[list[Mention]]:
        """The runs of mentions that only commas, spaces, dashes or "and" keep apart."""
        runs: list[list[Mention]] = []
        for mention in self.mentions:
            if bare and not mention.bare:
                continue
            if runs and _SEPARATOR.fullmatch(self.text, runs[-1][-1].end, mention.start):
                runs[-1].append(mention)
            else:
                runs.append([mention])
        return [part for run in runs for part in self._parts(run) if len(part) >= least]

    def _parts(self, run: list[Mention]) -> list[list[Mention]]:
        """Where spaces divide the items, a comma ends the list: "up to D, C E G becomes…"."""
        gaps = [self.text[before.end : after.start] for before, after in itertools.pairwise(run)]
        cuts = [n for n, gap in enumerate(gaps, 1) if gap == ", "] if " " in gaps else []
        return [run[start:end] for start, end in itertools.pairwise([0, *cuts, len(run)])]

    @cached_property
    def note_lists(self) -> list[NoteList]:
        """The rows of three notes or more."""
        rows = self.rows(3, bare=True)
        return [NoteList(tuple(each.root for each in row), row[0].start, row[-1].end) for row in rows]

    @cached_property
    def unlisted(self) -> list[Mention]:
        """The mentions that are in no list of notes."""
        listed = {each.start for row in self.rows(3, bare=True) for each in row}
        return [mention for mention in self.mentions if mention.start not in listed]

    def lines(self) -> Iterator["Prose"]:
        """Each line, to be read by itself."""
        return map(read, self.text.split("\n"))


@lru_cache(maxsize=512)
def read(answer: str) -> Prose:
    """Read an answer once for all its claims, and a line once for all the mutants that share it."""
    return Prose(answer)


def _mention(text: str, root: re.Match[str]) -> Mention | None:
    start, after = root.span()
    note = Note.parse(root[0])
    suffix = _SUFFIX.match(text, after)
    if not suffix or _ARTICLE.match(text, start):
        return None
    if suffix[0]:
        # "Go" and "Do" are words, although o can stand for the diminished sign.
        chord = None if suffix[0] == "o" else _chord(note, suffix[0])
        key = Key(note, minor=True) if suffix[0] in ("m", "min") else None
        return Mention(text[start : suffix.end()], start, note, chord, key) if chord else None

    words = _CHORD_WORDS.match(text, after)
    name = _SCALE_NAME.match(text, after + 1) if text[after : after + 1] == " " else None
    end = max(after, *(found.end() for found in (words, name, root) if found))
    chord = _chord(note, _symbol(words)) if words and words.end() == end else None
    scale = ScaleType.parse(name[0]) if name and name.end() == end and name[0].isascii() else None
    quality = text[after:end].strip().lower()
    key = Key(note, quality == "minor") if quality in ("", "major", "minor") else None
    if end == after:
        chord = _chord(note, "")
    if noun := _CHORD_NOUN.match(text, end):
        return Mention(text[start : noun.end()], start, note, chord)
    return Mention(text[start:end], start, note, None if _SCALE_NOUN.match(text, end) else chord, key, scale)


def _symbol(words: re.Match[str]) -> str:
    """Turn "dominant 7 flat 9" into "dom7b9"."""
    quality = re.split("[ -]", words["quality"])[0]
    if quality.lower() == "major" and words["height"] in ("6", "sixth"):
        quality = ""
    parts = re.findall(r"[\w#]+", f"{quality} {words['height'] or ''} {words['changes']}".lower())
    return "".join(_SYMBOL_FOR.get(part, part) for part in parts)


@lru_cache(maxsize=1024)
def _chord(root: Note, suffix: str) -> Chord | None:
    try:
        return Chord.on(root, suffix)
    except NotMusic:
        return None
