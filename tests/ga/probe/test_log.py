import pytest

from gaai.ga.log import Frame, LogEntry, LogParser, parse_log
from tests.ga.probe.hosts import CAPTURES


def captured(run):
    return (CAPTURES / run / "host.log").read_text(encoding="utf-8")


def entries(text):
    return [traced.entry for traced in parse_log(text.split("\n"))]


def test_a_request_has_its_own_entries_in_order():
    log = list(parse_log(captured("no-model").split("\n")))
    failed = next(each.trace_id for each in log if each.entry.level == "Error")
    own = [each.entry for each in log if each.trace_id == failed]
    assert own[0].message.startswith("Request starting")
    assert own[-1].message.startswith("Request finished")
    assert [(each.level, each.source, str(each.frames[0])) for each in own if each.is_problem] == [
        (
            "Warning",
            "SemanticIntentRouter",
            "SemanticIntentRouter.EnsureExamplesEmbeddedAsync, SemanticIntentRouter.cs:370",
        ),
        ("Warning", "SemanticIntentRouter", "SemanticIntentRouter.RouteAsync, SemanticIntentRouter.cs:111"),
        (
            "Warning",
            "QueryUnderstandingService",
            "OllamaGenerateClient.GenerateAsync, OllamaGenerateClient.cs:46",
        ),
        (
            "Error",
            "OrchestratedChatApplicationService",
            "SemanticRouter.EnsureEmbeddingsInitializedAsync, SemanticRouter.cs:251",
        ),
        (
            "Error",
            "ExceptionHandlerMiddleware",
            "DirectChatApplicationService.GenerateAnswerAsync, DirectChatApplicationService.cs:96",
        ),
    ]


def test_an_entry_keeps_the_outer_exception_and_only_gas_frames():
    entry = next(each for each in entries(captured("race")) if each.source == "QueryUnderstandingService")
    assert entry.exception == "System.Net.Http.HttpRequestException"
    assert entry.reason == "Connection refused (127.0.0.1:9)"
    assert [(frame.name, frame.line) for frame in entry.frames] == [
        ("OllamaGenerateClient.GenerateAsync", 46),
        ("OllamaGenerateClient.GenerateStructuredAsync[T]", 64),
        ("QueryUnderstandingService.ExtractFiltersAsync", 22),
    ]
    assert entry.frames[0].path == "Common/GA.Business.Core.Orchestration/Clients/OllamaGenerateClient.cs"
    assert str(entry) == (
        "Warning QueryUnderstandingService: [QueryUnderstanding] Failed to extract filters"
        " [HttpRequestException at OllamaGenerateClient.GenerateAsync, OllamaGenerateClient.cs:46]"
    )


def test_default_logging_names_no_request():
    log = list(parse_log(captured("race").split("\n")))
    assert {each.trace_id for each in log} == {None}
    assert [each.entry.level for each in log if each.entry.is_problem] == ["Warning"] * 5 + ["Error"] * 2


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("warn:", "\x1b[40m\x1b[1m\x1b[33mwarn\x1b[39m\x1b[22m\x1b[49m:"),
        lambda text: "Building...\n" + text.replace("\nfail:", "\nA line from the runtime\nfail:"),
    ],
    ids=["CRLF", "BOM", "colours", "other lines"],
)
def test_consoles_differ_but_entries_do_not(change):
    assert entries(change(captured("race"))) == entries(captured("race"))


@pytest.mark.parametrize(
    ("place", "path", "line"),
    [
        (r" in C:\Users\Zoë\my ga\Apps\GaChatbot.Api\A.cs:line 7", "Apps/GaChatbot.Api/A.cs", 7),
        (" in /home/me/Apps/GA.old/Common/GA.Core/Common/A.cs:line 7", "Common/GA.Core/Common/A.cs", 7),
        (" in /home/me (old)/elsewhere/A.cs:line 7", "A.cs", 7),
        ("", "", 0),
    ],
)
def test_a_frame_holds_no_path_of_the_machine(place, path, line):
    [entry] = entries(f"fail: X[0]\n      Oh\n      A.BException: no\n         at GA.A.Run(Int32 n){place}")
    assert entry.frames == (Frame("GA.A.Run", path, line),)


def test_a_lambda_is_named_with_its_class():
    assert Frame("GA.Skills.Skill.<>c__5.<.ctor>b__0", "", 0).name == "Skill.<>c__5.<.ctor>b__0"


def test_a_message_may_have_many_lines_and_quote_a_header():
    text = "warn: A.B[3]\n      one\n      \n      fail: Not.An.LogEntry[0]\n        indented"
    assert entries(text) == [LogEntry("Warning", "A.B", "one\n\nfail: Not.An.LogEntry[0]\n  indented")]


def test_a_message_cannot_claim_a_trace_id():
    [traced] = parse_log(["info: A[0]", f"      query=TraceId:{'a' * 32}"])
    assert traced.trace_id is None


def test_the_last_entry_is_visible_before_another_follows():
    parser = LogParser()
    assert [parser.feed(line) for line in ("info: A[2]\n", "      Request finished\n")] == [None, None]
    assert parser.pending().entry.message == "Request finished"
