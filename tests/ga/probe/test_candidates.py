"""The router's candidates, and the embedder that gives a host real vectors. No test needs a model."""

import json
import sys

import pytest

from gaai.errors import GaaiError, Unavailable
from gaai.ga.log import LogEntry
from gaai.ga.probe import Candidate, chatbot, read_recording, sentences
from gaai.ga.probe.candidates import candidates, recordable
from gaai.ga.probe.sentences import SentenceEmbedder, sentence_embedder
from gaai.ga.probe.settings import SentenceModel
from gaai.ga.studies.lab_model import _letter_triples
from tests.ga.probe.hosts import COMMITTED, DORIAN

MODEL = {"repository": "some/model", "revision": "abc"}


def logged(text):
    return candidates([LogEntry("Information", "GA.Router", f"SemanticIntentRouter: query={text}")])


@pytest.fixture
def spelling(monkeypatch):
    """In place of a model, vectors that count runs of three letters."""
    monkeypatch.setattr(sentences, "encoder", lambda _: lambda texts: list(map(_letter_triples, texts)))


def test_an_entry_gives_each_intent_with_its_scores_and_its_text():
    assert logged("a top=x=0.9 top=a.b=0.354+0.060=0.414 via C | G, or 1=2 | c=-0.020 via (description)") == (
        Candidate("a.b", 0.414, 0.354, 0.06, "C | G, or 1=2"),
        Candidate("c", -0.02, -0.02, 0, "(description)"),
    )
    assert logged("a top=a=0.500 | b=0.250") == (Candidate("a", 0.5, 0.5), Candidate("b", 0.25, 0.25))
    assert logged("nothing was ranked") == ()


@pytest.mark.parametrize(
    ("example", "is_kept"), [("what is DORIAN?", True), ("What is do…", True), ("What is dorian b2", False)]
)
def test_only_an_example_that_repeats_the_message_is_recorded(example, is_kept):
    [kept] = recordable([Candidate("a", 1, 1, 0, example)], DORIAN)
    assert kept.example == (example if is_kept else "")


def test_an_example_is_left_out_of_a_batch_and_a_message_never(spelling, tmp_path):
    (tmp_path / "test.yaml").write_bytes("\ufeffprompts:\r\n  - {prompt: What is Dorian, x: 1}\r\n".encode())
    embedder = sentence_embedder("m", SentenceModel(**MODEL, leave_out=[str(tmp_path / "test.yaml")]))

    def is_zero(*texts):
        return [
            not any(v)
            for v in embedder.answer("/api/embed", {"model": "m", "input": list(texts)})["embeddings"]
        ]

    assert is_zero("what is lydian", "what is dorian?") == [False, True]
    assert is_zero("what is dorian") == [False]
    assert embedder.batches == 1


def test_another_model_or_path_gets_no_reply():
    embedder = SentenceEmbedder("m", lambda texts: [[1.0]] * len(texts))
    assert embedder.answer("/api/embed", {"model": "other", "input": ["a"]}) is None
    assert embedder.answer("/api/chat", {"model": "m", "input": ["a"]}) is None


def test_a_bad_file_of_prompts_is_named_with_its_line(tmp_path):
    (tmp_path / "test.yaml").write_text("prompts:\n  - prompt: a\n  - question: b\n")
    with pytest.raises(GaaiError, match=r"test.yaml:3"):
        sentence_embedder("m", SentenceModel(**MODEL, leave_out=[str(tmp_path / "test.yaml")]))


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    with pytest.raises(GaaiError) as raised:
        sentences.encoder(SentenceModel(**MODEL))
    assert "gaai[embeddings]" in raised.value.mend


def test_a_host_routes_by_the_served_vectors_and_replay_gives_its_candidates(course, spelling):
    course.configure(scenarios={"routed": {"embedder": MODEL}})
    live = []
    command = f'"{sys.executable}" -m gaai lab --port {{port}}'
    course.record(lambda: live.append(chatbot("routed").ask(DORIAN)), command=command)
    assert len(live[0].candidates) == 3 and "lexical" not in live[0].routing_method
    assert chatbot("routed").ask(DORIAN) == live[0]
    made = read_recording(course.folder / "routed.json").provenance
    assert made.settings["Ollama__BaseUrl"] == "<onnx/model.onnx of some/model at abc>"


def test_a_url_cannot_be_given_the_vectors(course):
    course.configure(scenarios={"routed": {"embedder": MODEL}})
    with pytest.raises(Unavailable), course.origin(url="http://127.0.0.1:9").open("routed"):
        pass


def test_a_scenario_is_steered_or_has_an_embedder(course):
    course.configure(scenarios={"routed": {"embedder": MODEL, "steered": True}})
    with pytest.raises(GaaiError, match="can't have an embedder too"):
        chatbot("routed")


@pytest.mark.parametrize("name", ["routed", "no-model"])
def test_a_recording_with_or_without_candidates_is_written_back_as_it_was(name):
    text = (COMMITTED / f"{name}.json").read_text("utf-8")
    assert read_recording(COMMITTED / f"{name}.json").text() == text
    assert any("candidates" in line for line in json.loads(text)["exchanges"]) == (name == "routed")
