"""The words that every skill shares, and the mending of typing errors."""

from collections.abc import Iterable, Set


def words(text: str) -> frozenset[str]:
    """A set of words, from a row of them."""
    return frozenset(text.split())


# Words that don't change what is asked. Any other word has to mean something to the skill that answers.
FILLER = words("""
    a about actually again all also am an and any anyone anything appear appreciate appreciated are as at
    basically be beginner belong belongs both build built by calculate call called can check cheers compose
    composed comprise comprises compute consist consisting consists constitute contain contained containing
    contains correct correctly could curious define definition describe determine did display do does each
    exact exactly explain figure find for forget forgot formed forms found from get give gives go goes got
    guitar had has have hello help hey hi hmm homework how i identify if in include included includes inside
    into involved is it its just kindly know known learn learning let like list lol look looking lookup lot
    made make makes me mean means morning much music musical my name named names need needed now occur of ok
    okay on out please pls plz present provide question quick quickly really remember remind say see show so
    some someone something sorry specific spell spelled spelling spelt state sure take teach tell thank thanks
    that the their them then theory there these they this those thx to together try trying u um up us use used
    uses usual very want wanted was we were what whether which will with within wonder wondering work would
    write yo you your
""")

# Words that ask for reasons, opinions or history. Nothing can compute those.
OPEN = words("""
    why who when should best better favourite favorite recommend suggest history invented wrote famous feel
    feels mood sad happy bright brighter dark darker difference versus vs compare improvise solo practice
    practise songs
""")

# Words that no skill takes. They are listed so that none is mended into a word that a skill does take.
UNSUPPORTED = words("""
    not no non nor without except outside ukulele uke piano keyboard banjo mandolin violin bass alto harp
    capo left handed strings string fret inversions scales substitute secondary borrowed fifths descending
    quarter triple roots thirds sixths ninths fourths octaves tune lowest highest shell rootless
""")

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

_FORMS = {
    "what": "whats",
    "i": "im ive id",
    "note": "notes pitches",
    "tone": "tones",
    "key": "keys tonality",
    "formula": "formulas formulae construction structure pattern anatomy recipe",
    "common": "share shares shared sharing overlap overlaps overlapping intersection mutual",
    "transpose": "transposed transposing transposes transposition shift shifted move moved convert change"
    " bring",
    "fit": "fits",
    "song": "riff verse chorus intro",
    "voicing": "voicings shape shapes fingering fingerings grip grips tab tabs tablature diagram diagrams",
    "play": "playing played finger",
    "easy": "easiest easier simple simplest basic",
    "barre": "bar barred",
    "semitone": "semitones halfstep halfsteps frets",
    "step": "steps",
    "set": "sets",
    "class": "classes",
    "vector": "vectors icv icvs",
    "related": "relation relationship partner pair mate correspondent",
    "equivalent": "equivalence same",
    "inversion": "inversionally inverted",
    "symmetric": "symmetrical symmetry",
    "harmonise": "harmonize harmonised harmonized",
    "eleventh": "11th",
    "thirteenth": "13th",
    "12": "twelve",
    "13": "thirteen",
    **{str(number): word for number, word in enumerate(NUMBERS)},
    **{word: f"{n}{({1: 'st', 2: 'nd', 3: 'rd'}).get(n, 'th')}" for n, word in enumerate(ORDINALS, 1)},
}
# The one form in which skills meet each word.
USUAL = {form: usual for usual, forms in _FORMS.items() for form in forms.split()}


def quoted(some: Iterable[str]) -> str:
    """A few words of the user's, to be shown back."""
    return ", ".join(f"“{word[:30]}”" for word in list(dict.fromkeys(some))[:5])


def mend(word: str, vocabulary: Set[str]) -> str:
    """The known word that this is a slip for, or the word itself if there is none or more than one.

    The first letter must be right: "heptatonic" is two slips from "pentatonic", and another thing.
    """
    if word in vocabulary or not word.isalpha() or not 3 <= len(word) <= 20:
        return word
    near = [known for known in vocabulary if known[0] == word[0] and abs(len(known) - len(word)) <= 2]
    for slips in (1, 2) if len(word) >= 8 else (1,):
        found = {USUAL.get(known, known) for known in near if len(known) > 2 and _slips(word, known) == slips}
        if len(word) == 3 and found & FILLER:
            found &= FILLER
        if meant := found - FILLER:
            # Of "min" and "minor", "minr" is the one with a letter dropped, which is the commonest slip.
            meant = {each for each in meant if len(each) > len(word)} or meant
            return meant.pop() if len(meant) == 1 else word
        if found:
            return min(found)
    return word


def _slips(typed: str, meant: str) -> int:
    """How many letters were added, dropped, mistyped or swapped with their neighbour."""
    rows = [list(range(len(meant) + 1))]
    for i, letter in enumerate(typed, 1):
        row = [i]
        for j, other in enumerate(meant, 1):
            row.append(min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != other)))
            if i > 1 and j > 1 and letter == meant[j - 2] and typed[i - 2] == other:
                row[-1] = min(row[-1], rows[-2][j - 2] + 1)
        rows.append(row)
    return rows[-1][-1]
