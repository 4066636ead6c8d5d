import sys

from gaai import step
from gaai.gate import Check, Corpus, Entry, Gate, Reply, Signature, load_corpus, strict, text_checks
from gaai.lab.chatbot import Chatbot
from gaai.lab.contract import chat
from gaai.lab.skill import Answer, skill
from gaai.lab.skills import SKILLS
from gaai.lab.trace import Trace
from gaai.music import Chord, Key, PitchSet, spell
from gaai.music.notes import Note
from gaai.probe import launch


@step
def music():
    print(spell(Chord.parse("Ebm7").notes), Key.parse("C major").relative, Note.parse("F#"))
    print(PitchSet.parse("0146").z_partner.forte_name)


@step
def gate():
    corpus = load_corpus("prompts: [{prompt: C, contains: [E], min_length: 1, routes_to: chords}]")
    body = {
        "naturalLanguageAnswer": "C E G",
        "agentId": "chords",
        "grounding": {"source": "theory"},
        "trace": {"steps": [{"name": "answer", "attributes": {"agent.id": "chords", "n": 1}}]},
    }
    reply, empty = Reply(200, body, elapsed_ms=5), Reply(500, {}, 1)
    print(Gate(matcher=strict).judge(corpus.entry(1), reply), Gate().judge(corpus.entry(1), empty))
    print(reply.answer, reply.agent, reply.grounding, reply.elapsed_ms, empty.agent, empty.routing_method)
    print([(each.name, each.agent, dict(each.attributes)) for each in reply.steps])
    print(Signature((("answer", "other"),)).mismatch(reply.steps))
    own = Entry(prompt="C", checks=text_checks(min_length=9))
    print(Gate().read(own, "C E G"), isinstance(corpus, Corpus), Check.__name__)


@skill("skill.greeting", words="greet", examples=["greet"])
def greeting(question):
    """Greets."""
    return Answer("Hello.", {"greeted": True})


@step
def lab():
    status, body = chat(Chatbot(skills=(*SKILLS, greeting)), "greet", Trace())
    print(status, body["agentId"], body["naturalLanguageAnswer"])
    line = [sys.executable, "-m", "gaai", "lab", "--port", "{port}"]
    with launch(line, settings={"Chatbot__FallbackMinConfidence": "0"}, steered=True) as host:
        reply = host.ask("What is the relative minor of C major?", intent="skill.relativekey")
        print(reply.agent, reply.log, reply.trace[0].elapsed_ms >= 0, host.get("/api").body["service"])
