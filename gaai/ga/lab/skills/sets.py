"""Pitch-class sets: prime form, interval vector, Forte name, Z-relation and equivalence."""

import itertools
import re

from gaai.ga.lab.question import Digits, Name, Question
from gaai.ga.lab.skill import Answer, Declined, skill
from gaai.ga.music import PitchSet, spell


def is_about_sets(question: Question) -> bool:
    """Whether it has something to analyse, and either a word of set theory or nothing but sets."""
    keyword = question.says("prime", "vector", "forte", "class", "normal")
    if keyword or (question.says("z") and question.says("related")):
        return bool(question.terms)
    if question.all(Name) or question.says("chord", "triad", "scale", "note"):
        return False
    return any(question.says("set") or _looks_like_a_set(digits) for digits in question.all(Digits))


def _looks_like_a_set(digits: Digits) -> bool:
    """In brackets, or rising from 0 as a prime form does. 1984 is a year, and 022000 a fingering."""
    items = re.findall(r"\w+" if re.search(r"[\s,]", digits.text) else r"\w", digits.text)
    from_zero = items[0] == "0" and len(set(items)) == len(items) > 2
    return digits.text[0] in "[{" or from_zero or "z" in digits.text.lower()


@skill(
    "algebra",
    words="prime form normal order vector interval class forte number z related set pitch note chord triad"
    " equivalent under inversion transpose or symmetric content common between analyse analyze scale",
    terms=(Name, Digits),
    examples=[
        "What is the prime form of [2, 5, 9]?",
        "Interval vector of C E G Bb",
        "Are 01356 and 01247 Z-related?",
        "Which set has the Forte number 5-35?",
        "Are 025 and 035 equivalent under inversion?",
    ],
)
def algebra(question: Question) -> Answer:
    """Analyses a pitch-class set, or compares two."""
    if is_about_sets(question):
        match _sets(question):
            case [one] if not question.says(
                "transpose", "inversion", "common", "equivalent"
            ) or question.says("symmetric"):
                return _describe(one)
            case [left, right] if not question.says("common") or question.says("vector", "prime", "class"):
                return _compare(left, right, question)
    raise Declined("I can analyse one set or compare two, written as 0146, [0, 1, 4, 6], 4-Z15 or C Db E Gb.")


def _sets(question: Question) -> list[PitchSet]:
    """A row of bare notes is one set; so is each chord, scale or row of digits."""
    found = []
    for bare, tokens in itertools.groupby(
        question.tokens, lambda token: isinstance(token, Name) and token.bare
    ):
        terms = [token for token in tokens if not isinstance(token, str)]
        if bare and len(terms) > 1:
            found.append(
                PitchSet.of(term.root.pitch_class for term in terms if isinstance(term, Name) and term.root)
            )
            continue
        for term in terms:
            match term:
                case Digits(text) if not text.startswith("<") and not question.says("with"):
                    found.append(_parse(text))
                case Name(root=root, chord=chord, scale=scale) if scale and (
                    question.says("scale") or not chord
                ):
                    start = root.pitch_class if root else 0
                    found.append(PitchSet.of(start + degree.semitones for degree in scale.degrees))
                case Name(chord=chord, bare=bare) if chord and (not bare or question.says("chord", "triad")):
                    found.append(PitchSet.of(chord.pitch_classes))
                case _:
                    return []
    return found


def _parse(text: str) -> PitchSet:
    # 04710 might end in ten, and 111111 is a vector.
    if text.strip("[]{}()").isalnum() and len(set(text.upper())) < len(text):
        raise Declined(
            f"{text} repeats a digit, so I can't read it as a set. Use commas, or T and E for 10 and 11."
        )
    return PitchSet.parse(text)


def _prime(pitches: PitchSet) -> str:
    return f"[{','.join(map(str, pitches.prime_form))}]"


def _vector(pitches: PitchSet) -> str:
    return f"<{spell(pitches.interval_vector)}>"


def _line(pitches: PitchSet) -> str:
    return (
        f"{pitches} has the prime form **{_prime(pitches)}**, the Forte number **{pitches.forte_name}**"
        f" and the interval-class vector `{_vector(pitches)}`."
    )


def _describe(pitches: PitchSet) -> Answer:
    partner = pitches.z_partner
    z = f"Its Z-partner is {_prime(partner)} ({partner.forte_name})." if partner else "It has no Z-partner."
    symmetries = {
        "transposition": pitches.transpositionally_symmetric,
        "inversion": pitches.inversionally_symmetric,
    }
    lines = [
        f"{_line(pitches)} {z}",
        "",
        f"- Normal order: {spell(pitches.normal_order)}",
        *(f"- Symmetric under {kind}: {'yes' if holds else 'no'}" for kind, holds in symmetries.items()),
    ]
    facts = {
        "set": pitches,
        "primeForm": _prime(pitches),
        "icv": _vector(pitches),
        "forte": pitches.forte_name,
    }
    return Answer("\n".join(lines), facts | {"zPartner": _prime(partner) if partner else "none"})


def _compare(left: PitchSet, right: PitchSet, question: Question) -> Answer:
    z_related = left.z_partner == PitchSet(right.prime_form)
    turns, flips = left.transpositions_onto(right), left.inversions_onto(right)
    if z_related:
        z = "are Z-related: they share an interval-class vector, but not a prime form"
    elif turns or flips:
        z = "are not Z-related: they share a prime form as well as a vector"
    else:
        z = f"are not Z-related: their {'vectors' if _vector(left) != _vector(right) else 'sizes'} differ"
    ways = [f"transposition (T{n})" for n in turns[:1]] + [f"inversion (T{n}I)" for n in flips[:1]]
    kinship = "are not equivalent: no transposition or inversion turns one into the other"
    if ways:
        kinship = f"are one set class, equivalent under {' and '.join(ways)}"
    if len(ways) == 1:
        kinship += f" but not under {'inversion' if turns else 'transposition alone'}"
    verdicts = [z, kinship]
    if not question.says("z", "vector") and question.says("equivalent", "inversion", "transpose"):
        verdicts.reverse()
    text = f"{left} and {right} {verdicts[0]}. They {verdicts[1]}.\n\n- {_line(left)}\n- {_line(right)}"
    facts = {"left": left, "right": right, "leftIcv": _vector(left), "rightIcv": _vector(right)}
    return Answer(text, facts | {"zRelated": z_related, "sameClass": bool(turns or flips)})
