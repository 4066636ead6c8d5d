"""Asking a chatbot that speaks GA's HTTP contract: live, or from a recording."""

from gaai.probe.client import Chatbot
from gaai.probe.host import launch
from gaai.probe.insides import InProcess, in_process
from gaai.probe.log import Entry, Frame
from gaai.probe.recording import Recording, read_recording
from gaai.probe.remote import connect
from gaai.probe.reply import Grounding, Reply, TraceStep
from gaai.probe.scenario import chatbot, timeline

__all__ = [
    "Chatbot",
    "Entry",
    "Frame",
    "Grounding",
    "InProcess",
    "Recording",
    "Reply",
    "TraceStep",
    "chatbot",
    "connect",
    "in_process",
    "launch",
    "read_recording",
    "timeline",
]
