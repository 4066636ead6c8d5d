import pytest

from gaai.probe import credentials
from gaai.probe.exchange import Outcome
from gaai.probe.log import Entry
from gaai.probe.normalise import Normaliser, repeatable


def test_an_outcome_loses_what_varies():
    raw = Outcome(
        200,
        {"Content-Type": "application/json", "Date": "today", "Set-Cookie": "id=1", "X-Api-Key": "k"},
        {"traceId": "1", "trace": {"runId": "2", "steps": [{"elapsedMs": 3, "at": "localhost:4711"}]}},
        (Entry("Warning", "A", "took 12.5ms in /root/x", "B.Exception", "refused (127.0.0.1:9)"),),
    )
    assert Normaliser({"home": "/root"}).outcome(raw) == Outcome(
        200,
        {"content-type": "application/json"},
        {"trace": {"steps": [{"at": "localhost:<port>"}]}},
        (Entry("Warning", "A", "took <duration> in <home>/x", "B.Exception", "refused (127.0.0.1:<port>)"),),
    )


def test_an_answer_keeps_what_only_looks_like_a_path_or_a_duration():
    text = "Play fifth/root or /rootless, with 300 ms of delay, in full"
    assert Normaliser({"home": "/root", "mode": "full", "top": "/"}).text(text) == text


def test_a_warning_that_depends_on_earlier_requests_is_left_out():
    kept = Entry("Warning", "GA.Router", "failed")
    cached = Entry("Warning", "GA.Business.ML.Search.LlmMusicalQueryExtractor", "extraction failed")
    assert repeatable([Entry("Information", "GA.Router", "top="), kept, cached]) == (kept,)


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
