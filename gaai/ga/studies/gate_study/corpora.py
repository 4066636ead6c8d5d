"""GA's corpus and the course's exam, each asked once for all the steps of a lesson."""

from pathlib import Path

from gaai import pinned, shared
from gaai.files import read_text
from gaai.ga.gate import CORPUS_PATH, Corpus, Gate, load_corpus, repository_signatures, strict
from gaai.ga.probe import Reply
from gaai.ga.studies.gate_study.asked import AskedCorpus, every_intent

EXAM_PATH = "lessons/exam.yaml"
GA = Gate(signatures=repository_signatures(pinned.exists, pinned.read))
STRICT = Gate(matcher=strict)


@shared
def ga_corpus() -> Corpus:
    """A step that uses this needs the checkout."""
    return load_corpus(pinned.read(CORPUS_PATH), CORPUS_PATH)


@shared
def ga() -> AskedCorpus:
    """GA's corpus, asked."""
    return AskedCorpus(ga_corpus().entries)


@shared
def exam() -> AskedCorpus:
    """The course's exam, asked. It needs the recordings alone."""
    return AskedCorpus(load_corpus(read_text(Path(EXAM_PATH)), EXAM_PATH).entries)


@shared
def elsewhere() -> dict[str, dict[str, Reply]]:
    """What every intent replies to each of GA's prompts, taken from the exam so as to need no checkout."""
    return every_intent(entry for entry in exam().entries if entry.category == "corpus")
