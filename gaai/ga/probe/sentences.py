"""Ollama's embedding API, answered with the vectors of a real sentence model. It needs the extra."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from pydantic import BaseModel

from gaai.documents import Table, parse
from gaai.errors import CannotRun
from gaai.files import read_text
from gaai.ga.probe.candidates import bare
from gaai.ga.probe.embedder import requested_texts
from gaai.ga.probe.settings import PLACE, SentenceModel
from gaai.validation import validate

Encode = Callable[[Sequence[str]], list[list[float]]]


class SentenceEmbedder:
    """Answers for the model that the host asks for. An example that is left out gets the zero vector."""

    def __init__(self, model: str, encode: Encode, left_out: Collection[str] = ()) -> None:
        self.model = model
        self._encode, self._left_out = encode, set(map(bare, left_out))
        self._batches: set[int] = set()

    @property
    def batches(self) -> int:
        """How many distinct batches have come: one for each intent."""
        return len(self._batches)

    def answer(self, path: str, body: object) -> object:
        """The reply, or None for any other model or path, where the host must fail as with no server."""
        if not (texts := requested_texts(self.model, path, body)):
            return None
        vectors = self._encode(texts)
        if len(texts) > 1:  # a single text is a message, which is never left out
            self._batches.add(hash(repr(texts)))
            vectors = [
                [0.0] * len(vector) if bare(text) in self._left_out else vector
                for text, vector in zip(texts, vectors, strict=True)
            ]
        return {"model": self.model, "embeddings": vectors}


def sentence_embedder(model: str, setting: SentenceModel) -> SentenceEmbedder:
    """The embedder that a scenario names, standing in for `model`."""
    left_out = [prompt for file in setting.leave_out for prompt in _prompts(file)]
    return SentenceEmbedder(model, encoder(setting), left_out)


def encoder(model: SentenceModel) -> Encode:
    """Download a model, unless it is cached. A text's vector is the mean of its tokens', at unit length."""
    try:
        import numpy
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer
    except ImportError as error:
        raise CannotRun(
            f"serving a sentence model needs {error.name}", mend="pip install 'gaai[embeddings]'"
        ) from None
    try:
        weights, vocabulary = (
            hf_hub_download(model.repository, file, revision=model.revision)
            for file in (model.file, "tokenizer.json")
        )
        tokenizer, session = Tokenizer.from_file(vocabulary), onnxruntime.InferenceSession(weights)
    except Exception as error:  # the three libraries' errors have no common class
        raise CannotRun(
            f"the sentence model {model} can't be loaded",
            detail=str(error),
            mend=f"check the network, and the scenario's embedder under {PLACE}",
        ) from None
    tokenizer.padding = None
    compiled = tokenizer.compile()

    def vector(text: str) -> list[float]:
        # One text at a time needs no padding, and gets the same vector in any batch.
        tokens = compiled.encode(text)
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {each.name: numpy.array([given[each.name]], numpy.int64) for each in session.get_inputs()}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return list(map(float, mean / numpy.linalg.norm(mean)))

    return lambda texts: list(map(vector, texts))


class _Prompt(BaseModel):
    prompt: str


class _PromptFile(BaseModel):
    prompts: list[_Prompt]


def _prompts(file: str) -> list[str]:
    """The prompts of a corpus, in YAML or JSON."""
    document = parse(read_text(Path(file), file), file, str)
    locate = document.locate if isinstance(document, Table) else lambda _: (file, 1)
    return [each.prompt for each in validate(_PromptFile, document, locate).prompts]
