import pytest

from gaai.errors import CannotRun, Mistake, Unavailable
from gaai.ga.probe import chatbot, connect
from gaai.ga.probe.record import probing
from gaai.services import loopback
from tests.ga.probe.hosts import ALGEBRA, DORIAN, HOSTS, RELATIVE, running


@pytest.fixture(scope="module")
def url():
    with running() as address:
        yield address


@pytest.mark.parametrize("ending", ["", "/", "/chatbot", "/api/chatbot/chat"])
def test_a_url_gives_replies_as_they_come(url, ending):
    with connect(url + ending) as host:
        reply = host.ask(ALGEBRA)
        assert (reply.agent, "traceId" in reply.body) == ("algebra", True)
        assert host.ask("").status == 400


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (lambda: chatbot("no-model").ask(RELATIVE).log, "the host's log"),
        (lambda: chatbot("no-model").ask(DORIAN, "skill.modes"), "steering"),
        (lambda: chatbot("steered").intents(), "steering"),
        (lambda: chatbot("tuned").ask(ALGEBRA), "the settings of the tuned scenario"),
    ],
)
def test_what_a_url_cannot_give_skips_the_step_each_time(course, url, step, said):
    course.configure(scenarios=HOSTS["scenarios"] | {"tuned": {"settings": {"A": "1"}}})
    with probing(course.hosts, course.origin(url=url), course.root, course.told.append) as address:
        for _ in range(2):
            with pytest.raises(Unavailable, match=said):
                course.run(step, address)
        assert course.run(lambda: chatbot("no-model").ask(RELATIVE).status, address) == 500


def test_recording_from_a_url_keeps_the_logs_of_unchanged_replies(course, url):
    def lesson():
        chatbot("no-model").ask(RELATIVE)

    course.record(lesson)
    before = course.files()
    course.record(lesson, url=url)
    assert course.files() == before


def test_a_urls_credentials_are_sent_but_not_recorded(course):
    with running("--fault", "echoes") as url:
        secret = url.replace("//", "//me:in-the-user@") + "/?token=in-the-query"
        course.record(lambda: chatbot("no-model").ask(ALGEBRA), url=secret)
    assert (
        chatbot("no-model").ask(ALGEBRA).answer.startswith("/api/chatbot/chat?token=<secret> Basic <secret> ")
    )
    assert b"in-the-" not in course.files()["no-model.json"]


def test_nothing_listens():
    with loopback.refusing_port() as port, connect(f"http://me:hunter22@127.0.0.1:{port}") as host:  # noqa: SIM117
        with pytest.raises(CannotRun, match=f"the host at http://127.0.0.1:{port} gave no reply"):
            host.ask(ALGEBRA)


@pytest.mark.parametrize(
    ("body", "said"), [([], "no naturalLanguageAnswer"), (float("nan"), "malformed JSON")]
)
def test_json_that_is_no_chat_reply(body, said):
    with loopback.serving(lambda *_: body) as url, connect(url) as host, pytest.raises(CannotRun, match=said):
        host.ask(ALGEBRA)


@pytest.mark.parametrize(
    "text", ["", "localhost:5252", "ftp://127.0.0.1", "http://", "http://127.0.0.1:port"]
)
def test_what_is_no_url(text):
    with pytest.raises(Mistake, match="not an http or https address"), connect(text):
        pass
