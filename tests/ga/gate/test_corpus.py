from textwrap import dedent

import pytest

from gaai.errors import GaaiError, flatten
from gaai.ga.gate import Gate, load_corpus


def problems(text):
    with pytest.raises(GaaiError) as caught:
        load_corpus(dedent(text), "c.yaml")
    return [(each.line, each.message, each.mend) for each in flatten(caught.value)]


def test_every_scalar_in_a_list_is_the_string_that_was_written():
    text = "# notes\nprompts:\n\n  - prompt: 42\n    contains: [no, yes, 010, 1.10, null, 2026-01-01, 1:30]\n"
    (entry,) = load_corpus(text).entries
    assert (entry.number, entry.line, entry.prompt) == (1, 4, "42")
    assert entry.expected == ("no", "yes", "010", "1.10", "null", "2026-01-01", "1:30")


def test_a_null_setting_has_gas_default():
    (entry,) = load_corpus(
        "prompts: [{prompt: a, contains: [a], min_length: ~, retry: , routes_to: ' '}]"
    ).entries
    assert (entry.retry, entry.routes_to, str(Gate().read(entry, "a"))) == (
        1,
        None,
        "too short (1 < 50 chars)",
    )


def test_all_problems_are_named_with_their_lines():
    assert problems("""\
        prompts:
          - prompt: one
            contians: [a]
          - prompt: one
            contains: a
            min_length: long
            skip: perhaps
          - contains:
              - #4
          - prompt: two
            claims: {chrod: C}
            x-owner: anything
        """) == [
        (2, '"one" has no checks of its own', 'add "contains", or "skip: true"'),
        (3, 'unknown key "contians"', 'write "contains"'),
        (4, 'duplicate prompt "one", first on line 2', "merge the two entries"),
        (5, '"contains" must be a list', 'write contains: ["…"]'),
        (6, '"min_length" must be a whole number', "write, for example, min_length: 1"),
        (7, '"skip" is neither true nor false', "write skip: true"),
        (8, '"prompt" is missing', "add it"),
        (9, '"contains" has an empty item', "put text that starts with # in quotes"),
        (11, 'unknown claim "chrod"', 'write "chord"'),
    ]


def test_an_entry_without_checks_is_a_warning_unless_it_is_skipped():
    corpus = load_corpus("prompts:\n- prompt: a\n- {prompt: b, skip: true}\n- {prompt: c, contains: []}")
    assert [warning.line for warning in corpus.warnings] == [2, 4]


def test_claims_come_after_the_strings():
    (entry,) = load_corpus(
        "prompts: [{prompt: a, min_length: 1, contains: [B], claims: {chord: Bm}}]"
    ).entries
    answers = ("D and F", "B minor is B, D and F.", "B minor is B, D and F#.")
    assert [Gate().read(entry, answer).check for answer in answers] == ["contains", "claims", None]


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "not a corpus"),
        ("prompts: []", 1, "no prompts"),
        ("promts: [{prompt: a}]", 1, 'write "prompts"'),
        ("version: 2\nprompts: [{new: a}]", 1, "upgrade gaai"),
        ("prompts:\n- prompt: a\n  contains: [a]\n  contains: [b]", 4, "on line 3 already"),
        ("prompts:\n\t- prompt: a", 2, "not tabs"),
        ("prompts:\n- prompt: a\x07", 2, "does not allow"),
        ("prompts: [{prompt: a}]\n---\nprompts: [{prompt: b}]", 3, "second YAML document"),
        ("prompts: &a [*a]", 1, "not defined"),
        ("prompts:\n- prompt: {{name}}", 2, "in quotes"),
        pytest.param("prompts: " + "[" * 200_000, 1, "32 levels", id="deep"),
        pytest.param(ALIASES, 7, "aliases expanded", id="aliases"),
        pytest.param("prompts:\n" + "- prompt: a\n" * 20_001, 20_002, "20,000 prompts", id="long"),
    ],
)
def test_refusals(text, line, words):
    ((found, message, mend),) = problems(text)
    assert found == line
    assert words in f"{message} {mend}"
