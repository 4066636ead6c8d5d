"""Ollama's embedding API, answered so that a nearest-neighbour router picks the intent that gaai wants."""

import threading

DIMENSIONS = 256
_NO_INTENT = DIMENSIONS - 1


class SteeringEmbedder:
    """Puts the k-th batch of texts on axis k, and each single text on the axis aimed at.

    The batches are the host's own text, so only their hashes are kept.
    """

    def __init__(self, model: str) -> None:
        self.model = model
        self.embedded = False
        self._aim = _NO_INTENT
        self._axes: dict[int, int] = {}
        self._lock = threading.Lock()

    @property
    def batches(self) -> int:
        """How many distinct batches have come: one for each intent."""
        return len(self._axes)

    def aim(self, axis: int | None) -> None:
        """Send the next messages to this axis, or to none. `embedded` then tells whether one came."""
        self._aim, self.embedded = _NO_INTENT if axis is None else axis, False

    def answer(self, path: str, body: object) -> object:
        """The reply, or None for any other model or path, where the host must fail as with no server."""
        if not (texts := requested_texts(self.model, path, body)):
            return None
        if len(texts) == 1:
            axis, self.embedded = self._aim, True
        else:
            # A batch that is sent again keeps its axis.
            with self._lock:
                axis = self._axes.setdefault(hash(repr(texts)), len(self._axes))
            if axis >= _NO_INTENT:
                return None
        vector = [float(at == axis) for at in range(DIMENSIONS)]
        return {"model": self.model, "embeddings": [vector] * len(texts)}


def requested_texts(model: str, path: str, body: object) -> list[str]:
    """The texts of a request for this model's embeddings; none for any other request."""
    if path != "/api/embed" or not isinstance(body, dict) or body.get("model") != model:
        return []
    texts = body.get("input")
    texts = [texts] if isinstance(texts, str) else texts
    return list(map(str, texts)) if isinstance(texts, list) else []
