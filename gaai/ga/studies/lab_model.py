"""A stand-in for a model server, for the Lab lesson. It has Ollama's API and no model at all."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gaai.services import loopback

SENTENCE = "This sentence comes from the stand-in. A language model would have answered here."
_DIMENSIONS = 256


@contextmanager
def stand_in() -> Iterator[str]:
    """Serve on loopback, and yield the address. Afterwards even an open connection gets no reply."""
    gone = threading.Event()
    with loopback.serving(lambda path, body: None if gone.is_set() else _answer(path, body)) as url:
        try:
            yield url
        finally:
            gone.set()


def _answer(path: str, body: Any) -> object:
    if path == "/api/embed":
        return {"embeddings": [_letter_triples(text) for text in body["input"]]}
    return {"message": {"role": "assistant", "content": SENTENCE}} if path == "/api/chat" else None


def _letter_triples(text: str) -> list[int]:
    """Count each run of three characters. Texts that are spelled alike get vectors that are near."""
    vector = [0] * _DIMENSIONS
    for at in range(len(text) - 2):
        vector[zlib.crc32(text[at : at + 3].encode()) % _DIMENSIONS] += 1
    return vector
