"""Prompt corpora, the checks that gate a chatbot on them, and audits of what those checks let through.

corpus = load_corpus(text)
print(Gate().read(corpus.entry(1), "Ionian, Dorian"))  # too short (14 < 200 chars)
"""

from gaai.gate.checks import BANNED_PHRASES, DEGRADED_MARKERS, Check, Failure, Reading
from gaai.gate.corpus import PATH as CORPUS_PATH
from gaai.gate.corpus import Corpus, load_corpus
from gaai.gate.entry import Entry, text_checks
from gaai.gate.matchers import Match, locate, strict, substring
from gaai.gate.reply import Reply
from gaai.gate.signatures import Signature, repository_signatures
from gaai.gate.verdicts import Gate, Verdict

__all__ = [
    "BANNED_PHRASES",
    "CORPUS_PATH",
    "DEGRADED_MARKERS",
    "Check",
    "Corpus",
    "Entry",
    "Failure",
    "Gate",
    "Match",
    "Reading",
    "Reply",
    "Signature",
    "Verdict",
    "load_corpus",
    "locate",
    "repository_signatures",
    "strict",
    "substring",
    "text_checks",
]
