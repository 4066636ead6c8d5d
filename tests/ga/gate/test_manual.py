import re
from pathlib import Path

import pytest

from tests.conftest import ROOT

PAGE = (ROOT / "docs/manual/audit.md").read_text(encoding="utf-8")


@pytest.fixture
def guide(write):
    """Save the guide's files, and give the arguments of its commands."""
    for name, content in re.findall(r'title="(\S+)"\n(.*?)```', PAGE, re.DOTALL):
        write(name, content)
    return [line.split() for line in re.findall(r"^(?:\$ )?gaai audit (.*)", PAGE, re.MULTILINE)]


def test_the_guides_report_is_what_the_command_prints(audit, guide):
    report = re.search(r"\$ gaai audit .*?\n(.*?)```", PAGE, re.DOTALL)[1]
    assert audit(*guide[0]) == (0, report, "")


def test_the_guides_proposal_mends_its_test(audit, guide, write):
    assert audit(*guide[0], "--fail-under", "100%").code == 1
    line = re.search(r"to mend.*\n(.*\n)", PAGE)[1]
    suite = Path("suite.yaml").read_text(encoding="utf-8")
    write("suite.yaml", suite.replace("closed]}\n", "closed]}\n" + line))
    code, out, _ = audit(*guide[0], "--fail-under", "100%")
    assert (code, re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1] in out) == (0, True)


def test_the_guides_command_for_promptfoos_results(audit, guide, write):
    results = Path(__file__).parent / "promptfoo/results"
    write("promptfooconfig.yaml", (results / "suite.yaml").read_bytes())
    write("results.json", (results / "results.json").read_bytes())
    assert audit(*guide[1]).code == 0
    page = Path("audit.html").read_text(encoding="utf-8")
    assert page.index("Who runs it?") < page.index("Address (prompt 1)")


def test_the_guides_command_for_a_model(audit, guide, server):
    server.model = guide[2][-1]
    code, out, _ = audit(*(each.replace("11434", str(server.server_port)) for each in guide[2]))
    assert (code, len(server.asked), "3 prompts" in out) == (0, 3, True)


def test_the_manual_names_every_key_of_the_json_report(audit, guide):
    report = audit(*guide[0], "--format", "json").report
    weakest = report["prompts"][0]
    parts = report, report["summary"], weakest, weakest["checks"][0], weakest["proposal"]
    keys = [key for part in (*parts, weakest["proposal"]["phrases"][0]) for key in part]
    assert [key for key in keys if f"`{key}`" not in PAGE] == []
