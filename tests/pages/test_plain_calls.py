"""Calls that are set aside give what Jinja gives when it compiles them."""

import jinja2
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup, escape

from gaai.pages.lines import calling_line, running_line
from gaai.pages.plain_calls import NAME, PlainCalls

CALLS = [
    '{{ show("a") }}',
    "{{show('b')}}",
    '{{ cite("f", "x}}{%", label="<l>") }}',
    "{{ cite('f', 'it \"is\"') }}",
    '{{ cite("f", label="a", label="b") }}',
    '{{ cite("f" "g") }}',
    '{{ cite("f\\n") }}',
    '{{ show("a")|upper }}',
    '{{- show("a") -}}',
    '{{ source("missing") }}',
    '{{ cite("f",\n"g") }}',
    '{{ cite("a=", "b", label="=") }}',
]
PROSE = [
    "text <b> ",
    "\n",
    "\n\n  ",
    "{",
    "}",
    "it's ",
    '"',
    "%}",
    "\r",
    "{{ 1 }}",
    "{{ '{{ show(\"s\") }}' }}",
]
AROUND = [
    "{% raw %}|{% endraw %}",
    "{# | #}",
    "{% if false %}|{% endif %}",
    "{%- for n in (1, 2) -%}|{%- endfor %}",
    "{% filter upper %}|{% endfilter %}",
    "{% set t %}|{% endset %}{{ t|length }}",
    "{% with show = cite %}|{% endwith %}",
    "{% macro m() %}|{% endmacro %}{{ m() }}",
    "{# |",
    "{{ |",
]
pages = st.recursive(
    st.lists(st.sampled_from(CALLS[:4] * 2 + CALLS + PROSE), max_size=6).map("".join),
    lambda inner: st.builds(
        lambda a, tags, b, c: a + tags.replace("|", b, 1) + c, inner, st.sampled_from(AROUND), inner, inner
    ),
    max_leaves=5,
)


def outcome(source, set_aside):
    seen = []

    def macro(name):
        return lambda *texts, **options: seen.append(running_line()) or f"{name}{texts}{options}"

    calls = PlainCalls(lambda _, value: escape(value))
    names = {"show": macro("show"), "cite": macro("cite"), NAME: calls}
    try:
        template = jinja2.Environment(autoescape=True).from_string(
            calls.set_aside(source) if set_aside else source
        )
        return template.render(names), [] if "\r" in source else seen
    except (jinja2.TemplateError, SyntaxError):
        return "refused"
    finally:
        calling_line.set(None)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(pages)
def test_a_page_gives_the_same_text_from_calls_at_the_same_lines(page):
    assert outcome(page, set_aside=True) == outcome(page, set_aside=False)


def test_a_stretch_of_calls_and_prose_becomes_one_expression():
    calls = PlainCalls(lambda _, value: Markup(value))
    left = calls.set_aside('A {{ show("a") }}\nand {{ cite("f", label="l") }}. {{ figures.n }}')
    assert left == "A {{ _plain_calls(0, cite=cite, show=show)\n }}. {{ figures.n }}"
