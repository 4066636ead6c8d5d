"""Jinja as pages have it: a value is text, and only what the author wrote is Markdown."""

import functools
import json
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from markupsafe import Markup

from gaai.errors import Mistake
from gaai.pages import plain_calls
from gaai.pages.macros import PageMacros
from gaai.pages.values import Markdown, as_text, protected, texts_in, unmarked

MEND = "correct the macro; to show braces as they are, use a code fence or {% raw %}…{% endraw %}"
current_page: ContextVar[PageMacros] = ContextVar("current_page")
_PLAIN = jinja2.Environment()


def with_values_as_text(
    environment: jinja2.Environment, undefined: type[jinja2.Undefined]
) -> jinja2.Environment:
    """A copy of an environment, which tells the current page of all that its template uses."""
    loader = environment.loader and _NotingLoader(environment.loader)
    copy = environment.overlay(
        undefined=undefined,
        autoescape=True,
        finalize=_finalize,
        keep_trailing_newline=True,
        loader=loader,
        cache_size=0,
        optimized=False,  # a page's template is rendered once
    )
    copy.code_generator_class, copy.context_class = _Generator, _NotingContext
    copy.globals = {
        name: _trusted(each) if _PLAIN.globals.get(name) != each else each
        for name, each in copy.globals.items()
    }
    copy.globals |= {"_concat": _concat, "_Counter": _Counter}
    own = {
        name: _uncacheable(each)
        for name, each in copy.filters.items()
        if _PLAIN.filters.get(name) != each or name == "random"
    }
    html = {name: _as_html(copy.filters[name]) for name in ("tojson", "urlize", "xmlattr")}
    text = dict.fromkeys(("e", "escape"), Markdown.escape) | {"forceescape": as_text}
    copy.filters = copy.filters | html | text | {"safe": _safe, "join": _join} | own
    return copy


def render(environment: jinja2.Environment, source: str, names: Mapping[str, Any]) -> str:
    """Expand a page's text."""
    calls = plain_calls.PlainCalls(_finalize)
    if delimiters(environment) == delimiters(_PLAIN) and not environment.extensions:
        source = calls.set_aside(source)
    return environment.from_string(source).render({**names, plain_calls.NAME: calls})


def delimiters(environment: jinja2.Environment) -> dict[str, str]:
    """The end of each kind of tag, by its start."""
    return {
        environment.variable_start_string: environment.variable_end_string,
        environment.block_start_string: environment.block_end_string,
        environment.comment_start_string: environment.comment_end_string,
    }


def digest_of(value: object) -> str | None:
    """A variable's value, if that is plain data."""
    try:
        return json.dumps(value)
    except (TypeError, ValueError):
        return None


class _Generator(CodeGenerator):
    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self.write("environment.globals['_concat']((")
        for part in node.nodes:
            self.visit(part, frame)
            self.write(", ")
        self.write("))")

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        """A loop's counter may number a list, which no other number does."""
        counts = node.attr == "index" and isinstance(node.node, nodes.Name) and node.node.name == "loop"
        self.write("environment.globals['_Counter'](" if counts else "")
        super().visit_Getattr(node, frame)
        self.write(")" if counts else "")


class _Counter(int):
    pass


class _NotingContext(Context):
    def resolve_or_missing(self, key: str) -> Any:
        value, page = super().resolve_or_missing(key), current_page.get()
        if (
            key not in ("config", plain_calls.NAME)
            and value is not page.names.get(key)
            and not (key != "lipsum" and value is _PLAIN.globals.get(key))
        ):
            digest = "" if value is jinja2.utils.missing else digest_of(value)
            page.uses.cacheable &= digest is not None
            page.uses.variables.add(key)
        return value


class _NotingLoader(jinja2.BaseLoader):
    def __init__(self, loader: jinja2.BaseLoader) -> None:
        self._loader = loader

    def get_source(self, environment: jinja2.Environment, template: str) -> Any:
        uses = current_page.get().uses
        uses.cacheable &= isinstance(self._loader, jinja2.FileSystemLoader)
        for folder in getattr(self._loader, "searchpath", ()):
            uses.quote(f"{folder}/{template}")
        source, *rest = self._loader.get_source(environment, template)
        return source.removeprefix("\ufeff"), *rest


@jinja2.pass_context
def _finalize(_: Context, value: Any) -> Markup:
    if isinstance(value, Markup | _Counter):
        return Markup(value)
    try:
        if callable(value) and not isinstance(value, jinja2.Undefined):
            raise jinja2.UndefinedError("this is a function, which must be called")
        return as_text(value)
    except jinja2.UndefinedError as error:
        current_page.get().report(Mistake(str(error), mend=MEND), cause=error)
        return Markup()


def _concat(parts: Iterable[Any], between: Any = "") -> str:
    parts = list(parts)
    if any(isinstance(part, Markup) for part in (between, *parts)):
        return Markdown.escape(between).join(parts)
    return str(between).join(map(str, parts))


@jinja2.pass_environment
def _join(environment: jinja2.Environment, value: Iterable[Any], d: Any = "", attribute: Any = None) -> str:
    return _concat(
        value if attribute is None else map(jinja2.filters.make_attrgetter(environment, attribute), value), d
    )


def _safe(value: object) -> Markdown:
    return Markdown(str.__str__(value) if isinstance(value, str) else str(value))


def _as_html(convert: Callable[..., Any]) -> Callable[..., Any]:
    """These filters give HTML, which Markdown must not read."""

    @functools.wraps(convert)
    def call(context: Any, value: Any, *arguments: Any, **options: Any) -> Markdown:
        value = str.__str__(unmarked(value)) if isinstance(value, str) else value
        return Markdown(current_page.get().stash.inline(str(convert(context, value, *arguments, **options))))

    return call


def _uncacheable(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        current_page.get().uses.cacheable = False
        return function(*arguments, **options)

    return call


def _trusted(macro: Any) -> Any:
    """The author's own macros return Markdown, in which a figure that they were given is still text."""
    if not callable(macro):
        return macro

    @functools.wraps(macro)
    def call(*arguments: Any, **options: Any) -> Any:
        result = macro(*arguments, **options)
        return (
            Markdown(protected(result, texts_in([*arguments, *options.values()])))
            if isinstance(result, str)
            else result
        )

    return call
