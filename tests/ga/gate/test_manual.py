import re

from tests.conftest import ROOT

PAGE = (ROOT / "docs/manual/audit.md").read_text(encoding="utf-8")


def test_the_manuals_example_is_what_the_command_prints(audit, write):
    for name, content in re.findall(r'title="(\S+)"\n(.*?)```', PAGE, re.DOTALL):
        write(name, content)
    arguments, report = re.search(r"\$ gaai audit (.*?)\n(.*?)```", PAGE, re.DOTALL).groups()
    assert audit(*arguments.split()) == (0, report, "")


def test_the_manual_names_every_key_of_the_json_report(audit, write):
    corpus = write("c.yaml", re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
    answers = write("a.csv", "prompt,answer\nWhat is the capital of France?,Paris")
    report = audit(corpus, "--answers", answers, "--format", "json").report
    assert report["checks_not_audited"] == {"llm-rubric": 1}
    assert [
        key for key in (*report, *report["summary"], *report["prompts"][0]) if f"`{key}`" not in PAGE
    ] == []
