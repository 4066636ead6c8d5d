"""From a message to a question: mend the words, then pick out the musical terms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gaai.ga.lab.names import NAME_WORDS, read_name
from gaai.ga.lab.phrases import plainer
from gaai.ga.lab.question import Digits, Interval, Numerals, Question, Term
from gaai.ga.lab.words import FILLER, OPEN, ORDINALS, UNSUPPORTED, USUAL, mend, words
from gaai.ga.music import TUNINGS, Degree, Note
from gaai.ga.music.notes import ascii_accidentals

_TOKEN = re.compile(
    r"""
      [\[{(<] \s* (?:\d|[te]\b) [\dteab,\s]* [\]})>]                     # [0, 1, 4]
    | (?<![\w#]) \d+ -z? \d+ (?![\w-])                                   # 4-Z29
    | (?<![\w#]) (?:\d+|x) (?: (?:,\s?|-) (?:\d+|[xte]) \b ){2,}         # 0,1,4 or x-3-2-0-1-0
    | (?<!\S) [+-]\d+                                                    # -2
    | [\w#°+^∆△] (?: [\w#°+^∆△] | /(?=\w) | -(?=\d|\s|$)(?<![a-z]{2}-) | \([\w#+,\s-]*\) )*
    | [,.?!;]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ENDINGS = re.compile(r"['’](s|m|d|ve|re|ll)\b|\b(ca |do )?not (sure|know|remember|recall)\b", re.IGNORECASE)
_STOPS = frozenset(",.?!;")
_SMALL_TALK = re.compile(
    r"(hi|hey|hello|good morning|thanks|thank|sorry|i am|i play|i (learning|new|a|just|studying))\b"
)
_NUMERAL = re.compile(r"(?ai:vii|vi|v|iv|iii|ii|i)(maj7|m7b5|m7|m|[ø°]7?|7)?")
_DIRECTIONS = words("up down above below higher lower")
_SIZES = {"unison": 1, "octave": 8} | {word: number for number, word in enumerate(ORDINALS[1:], 2)}
_INTERVAL = re.compile(
    r"(?:(?P<count>[+-]?\d{1,2}|an?) )?(?:(?P<half>semitone|half (?:a )?(?:step|tone)|fret)"
    r"|(?P<whole>(?:whole |full )?(?:step|tone))|(?P<tritone>tritone)"
    rf"|(?:(?P<quality>major|minor|perfect|augmented|diminished) )?(?P<size>{'|'.join(_SIZES)}))(?= |$)"
)


class Reader:
    """Reads messages, mending slips towards the words that the skills know."""

    def __init__(self, skill_words: Iterable[str]) -> None:
        own = words("perfect tritone octave unison full drop dadgad standard tuning") | _DIRECTIONS
        self._vocabulary = FILLER | OPEN | UNSUPPORTED | NAME_WORDS | own | {*USUAL, *ORDINALS, *skill_words}

    def read(self, message: str) -> Question:
        """Never fails: what is not understood stays in the question as a word."""
        text = re.sub("[‐‑‒–—−]", "-", ascii_accidentals(message))
        text = _ENDINGS.sub("", re.sub(r"n['’]t\b", " not", text))
        text = re.sub(r"\b(flat|sharp)(?=[0-9°]|m(aj|in|[0-9]|\b))", r"\1 ", text)  # "F sharp7"
        if text.isupper() and re.search("[H-LN-Z]", text):
            text = text.lower()
        text = plainer(text)
        row = [self._word(token) for token in _TOKEN.findall(text)]
        tokens = _without_small_talk(list(_scan(row)))
        return Question(message, tuple(tokens))

    def _word(self, token: str) -> str:
        """A word in lower case and in its usual form; a note, a chord or a numeral as it was typed."""
        word = token.lower()
        if _NUMERAL.fullmatch(token) or word in ("a", "am"):
            return token
        if word not in self._vocabulary:
            if read_name([token]):
                return token
            word = mend(word, self._vocabulary)
        return USUAL.get(word, word) if word in self._vocabulary or word in USUAL.values() else token


def _scan(row: list[str]) -> Iterator[str | Term]:
    measuring = bool({"interval", "semitone", "step"} & {*row}) and not {"chord", "vector", "class"} & {*row}
    at = 0
    while at < len(row):
        before, rest = row[max(at - 2, 0) : at], row[at : at + 30]
        found = (
            _tuning(rest) or _interval(before, rest, measuring=measuring) or _numerals(rest) or _digits(rest)
        )
        term, length = (
            found or _name(before, rest) or ("i" if rest[0].lower() == "im" else rest[0].lower(), 1)
        )
        yield term
        at += length


def _tuning(row: list[str]) -> tuple[Term, int] | None:
    for tuning in TUNINGS:
        name = tuning.name.lower().split()
        # "An open D" is a chord, unless the word "tuning" follows.
        if [word.lower() for word in row[: len(name)]] == name and (
            name[0] != "open" or row[2:3] == ["tuning"]
        ):
            return tuning, len(name)
    return None


def _interval(before: Sequence[str], row: list[str], *, measuring: bool) -> tuple[Term, int] | None:
    """A distance. "A minor seventh" is a chord, unless it has a direction or the question is `measuring`."""
    if not (found := _INTERVAL.match(" ".join(row[:5]).lower())):
        return None
    length, count = len(found[0].split()), found["count"] or "a"
    directed = {*before[-1:], *row[length : length + 1]} & (_DIRECTIONS | {"by"})
    step = found["count"] and (found["half"] or found[0].endswith("step"))
    sized = found["size"] == "octave" or found["quality"]
    chord_like = found["size"] in ("sixth", "seventh", "ninth") and not measuring
    # In "the A major third mode" and "an augmented fifth chord" the words belong to other things.
    apart = row[length : length + 1] in (["chord"], ["mode"], ["note"], ["degree"]) or (
        row[0] == "A" and before
    )
    if not (directed or step or (sized and not chord_like and not apart)):
        return None
    times = 1 if count.startswith("a") else int(count)
    if found["whole"] and times == 1:
        return Interval(2, Degree(2)), length
    if not found["size"]:
        return Interval(times * (1 if found["half"] else 2 if found["whole"] else 6)), length
    number = _SIZES[found["size"]]
    alterations: dict[str | None, int] = (
        {None: 0, "perfect": 0, "augmented": 1, "diminished": -1}
        if number in (1, 4, 5, 8)
        else {"major": 0, "minor": -1, "augmented": 1, "diminished": -2}
    )
    if times != 1 or found["quality"] not in alterations:
        return None
    degree = Degree(number, alterations[found["quality"]])
    return Interval(degree.semitones, degree), length


def _numerals(row: list[str]) -> tuple[Term, int] | None:
    length = next((at for at, word in enumerate(row) if not _NUMERAL.fullmatch(word)), len(row))
    pronoun = length == 1 and row[0].lower() in ("i", "im") and row[1:2] != ["chord"]
    return (Numerals(tuple(row[:length])), length) if length and not pronoun else None


def _digits(row: list[str]) -> tuple[Term, int] | None:
    length = next(
        (at for at, word in enumerate(row) if not re.fullmatch(r"[0-9]{1,2}|[xXtT]", word)), len(row)
    )
    if length > 1:
        return Digits(" ".join(row[:length])), length
    if re.fullmatch(r"[\[{(<].*|(?=.*[0-9])[0-9x][0-9xteabz,\s-]*", row[0], re.IGNORECASE | re.DOTALL):
        return Digits(row[0]), 1
    return None


def _name(before: Sequence[str], row: list[str]) -> tuple[Term, int] | None:
    earlier = before[-1].lower() if before else ""
    if row[0].lower() == "am" and "i" in (earlier, *(word.lower() for word in row[1:2])):
        return None
    # In "C 5 semitones up" and "C 2 5 1" the number isn't the chord's.
    ends = (at for at in range(1, len(row)) if _counts(row[at:]))
    if not (found := read_name(row[: next(ends, len(row))])):
        return None
    name, length = found
    if row[0] != "a" and (row[0] != "A" or earlier not in ("", *_STOPS - {","})):
        return found
    if earlier in ("an", "the") or str(name.root) != "A":
        return found
    if name.bare:
        return None if _is_article(earlier, row) else found
    if row[1:2] and row[1] in ORDINALS:
        return None
    noun = row[length : length + 1] in (["chord"], ["triad"], ["scale"], ["key"], ["mode"])
    if row[0] == "a" and (noun or (earlier in ("is", "what") and name.chord and not name.spoken)):
        # "A minor chord" may be any one. The kind, with A for its example, is true of both readings.
        return replace(name, root=None, example=Note("A")), length
    return found


def _counts(row: list[str]) -> bool:
    return row[0].isdigit() and (
        row[:3] == ["2", "5", "1"] or row[1:2] in (["semitone"], ["step"], ["half"], ["whole"])
    )


def _is_article(earlier: str, row: list[str]) -> bool:
    """Whether a lone "a" is the article, as in "a C chord", or the note, as in "a c e" and "from a to c"."""
    if len(row) == 1 or row[1] in _STOPS | _DIRECTIONS | words("and to or in by into natural have"):
        return False
    if not (following := read_name(row[1:])) or not following[0].root:
        return not re.fullmatch("[a-g][#b]?", earlier)
    if row[0] == "a" and row[1][0].isupper():
        return True
    rest = row[1 + following[1] :]
    third = read_name(rest) if rest else None
    return not (third and third[0].root) and not (earlier and (earlier == "," or read_name([earlier])))


def _without_small_talk(tokens: list[str | Term]) -> Iterator[str | Term]:
    """Drop the punctuation, and each clause such as "hi there" or "I am new to this"."""
    clause: list[str | Term] = []
    for token in (*tokens, "."):
        if token not in _STOPS:
            clause.append(token)
            continue
        plain = [word for word in clause if isinstance(word, str) and word not in OPEN | UNSUPPORTED]
        if len(plain) < len(clause) or not _SMALL_TALK.match(" ".join(plain)):
            yield from clause
        clause = []
