from gaai import step
from gaai.probe import (
    Chatbot,
    Entry,
    Frame,
    Grounding,
    InProcess,
    Recording,
    Reply,
    TraceStep,
    chatbot,
    in_process,
    read_recording,
    timeline,
)

ALGEBRA = "Are 0146 and 0137 z-related?"


@step
def answer():
    host = chatbot("no-model")
    reply = host.ask(ALGEBRA)
    grounding, first = reply.grounding, reply.trace[0]
    print(reply.status, reply.agent, reply.routing_method, reply.confidence, sorted(reply.body))
    print(reply.answer)
    print(grounding.source, grounding.revision, grounding.query_type, dict(grounding.facts))
    print(first.name, first.status, dict(first.attributes), first.elapsed_ms)
    print(host.get("/api/chatbot/status").status)
    print(*map(isinstance, (host, reply, grounding, first), (Chatbot, Reply, Grounding, TraceStep)))


@step
def log():
    reply = chatbot("no-model").ask("What is the relative minor of C major?")
    entry = reply.log[-1]
    frame = entry.frames[0]
    print(reply.status, repr(reply.answer), repr(reply.agent), reply.grounding, reply.entries == reply.log)
    print(entry.level, entry.category, entry.source, entry.message, entry.is_problem)
    print(entry.exception, entry.exception_name, entry.reason)
    print(frame.method, frame.name, frame.path, frame.file, frame.line)
    print(isinstance(entry, Entry), isinstance(frame, Frame))


@step
def steered():
    host = chatbot("steered")
    print(*host.intents())
    print(host.ask("What is dorian", intent="skill.modes").answer)


@step
def historical():
    print(timeline("race")[0])
    inside, recording = in_process(), read_recording("recordings/race.json")
    print(inside.intents[0].id, inside.intents[0].examples, inside.can_handle(ALGEBRA))
    for message, intent, reply in recording.exchanges():
        print(message, intent, reply.status)
    print(isinstance(inside, InProcess), isinstance(recording, Recording))
