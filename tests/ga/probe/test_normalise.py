import pytest

from gaai import credentials
from gaai.ga.log import LogEntry
from gaai.ga.probe.normalise import Normaliser, repeatable
from gaai.ga.reply import Reply


def test_a_reply_loses_what_varies():
    raw = Reply(
        200,
        {"traceId": "1", "trace": {"runId": "2", "steps": [{"elapsedMs": 3, "at": "localhost:4711"}]}},
        (LogEntry("Warning", "A", "took 12.5ms in /root/x", "B.Exception", "refused (127.0.0.1:9)"),),
        headers={"Content-Type": "application/json", "Date": "today", "Set-Cookie": "id=1", "X-Api-Key": "k"},
    )
    kept = Normaliser({"home": "/root"}).outcome(raw)
    assert kept.headers == {"content-type": "application/json"}
    assert kept == Reply(
        200,
        {"trace": {"steps": [{"at": "localhost:<port>"}]}},
        (
            LogEntry(
                "Warning", "A", "took <duration> in <home>/x", "B.Exception", "refused (127.0.0.1:<port>)"
            ),
        ),
    )


def test_an_answer_keeps_what_only_looks_like_a_path_or_a_duration():
    text = "Play fifth/root or /rootless, with 300 ms of delay, in full"
    assert Normaliser({"home": "/root", "mode": "full", "top": "/"}).text(text) == text


def test_a_warning_that_depends_on_earlier_requests_is_left_out():
    kept = LogEntry("Warning", "GA.Router", "failed")
    cached = LogEntry("Warning", "GA.Business.ML.Search.LlmMusicalQueryExtractor", "extraction failed")
    assert repeatable([LogEntry("Information", "GA.Router", "top="), kept, cached]) == (kept,)


@pytest.mark.parametrize(
    ("given", "shown", "secrets"),
    [
        ("https://me:p%40ss-word@host/chat?key=abcdefg#x", "https://host/chat", {"p@ss-word", "abcdefg"}),
        (
            "A_TOKEN=abcdefg /opt/ga/host --api-key 'two words'",
            "A_TOKEN=<secret> …/host --api-key <secret>",
            {"abcdefg", "two words"},
        ),
        (
            'dotnet "/Users/A B/x.dll" --Anthropic:ApiKey=abcdefg',
            'dotnet "…/x.dll" --Anthropic:ApiKey=<secret>',
            {"abcdefg"},
        ),
        (r"C:\ga\host.exe --index=~/ga/o.index bin/x", "…/host.exe --index=…/o.index bin/x", set()),
    ],
)
def test_a_url_or_command_is_shown_without_credentials_or_folders(given, shown, secrets):
    assert credentials.public(given) == shown
    assert credentials.in_text(given) >= secrets


def test_secret_variables_are_told_by_name_or_by_a_password_in_a_url():
    variables = {
        "Anthropic__ApiKey": "sk-123456",
        "DATABASE": "postgres://me:hunter22@db/x",
        "GIT_AUTHOR_NAME": "Dorian",
        "A_TOKEN": "C",
    }
    assert credentials.in_variables(variables) == {"sk-123456", "hunter22"}
