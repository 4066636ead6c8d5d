"""Saying what is wrong with a reader's code in words that a beginner knows, at the reader's own line."""

import ast
import difflib
import inspect
import re
import reprlib
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from gaai.runtime.blame import cell_file
from gaai.runtime.job import Cell

Gettext = Callable[[str], str]
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 200
_brief.maxlist = _brief.maxtuple = _brief.maxset = _brief.maxdict = 20


def values_seen(seen: Mapping[str, object], gettext: Gettext) -> Iterator[str]:
    """What the parts of a failed assert were."""
    for source, value in seen.items():
        if not (callable(value) or inspect.ismodule(value)):
            yield gettext("{code} is {value}").format(code=source, value=_brief.repr(value))


def hint(
    error: BaseException, cell: Cell, check: Cell | None, seen: Mapping[str, object], gettext: Gettext
) -> str:
    """`cell` is the reader's, and `seen` has the values of the check's assert if that has failed."""
    frames = traceback.extract_tb(error.__traceback__)
    line = next((each.lineno for each in reversed(frames) if each.filename == cell_file(cell)), None)
    code, words = _parsed(cell.code), ""
    names = _defined(code)
    if isinstance(error, SyntaxError) and error.filename == cell_file(cell):
        line, words = error.lineno, _unreadable(error, gettext)
    elif isinstance(error, NameError) and error.name and line:
        words = _unknown(error, gettext).format(name=error.name)
    elif isinstance(error, NameError) and error.name and check:
        words = gettext("The check needs {name}, which your code doesn't define.").format(name=error.name)
        unused = [name for name in names if not re.search(rf"\b{name}\b", check.code)]
        for near in difflib.get_close_matches(error.name, unused, 1, cutoff=0):
            line = names[near]
            words += " " + gettext("If that is {yours}, give it that name.").format(yours=near)
    elif "NoneType" in str(error) or any(value is None for value in seen.values()):
        failed = " ".join([*seen, *(each.line or "" for each in frames)])
        line, words = _no_result(code, _parsed(check.code if check else ""), failed, gettext) or (line, "")
    elif isinstance(error, EOFError):
        words = gettext("Your code asks for more lines of input than it is given.")
    elif isinstance(error, TypeError) and not line and (name := str(error).partition("()")[0]) in names:
        line = names[name]
        words = gettext("The check calls {name} with other arguments than it takes.").format(name=name)
    elif isinstance(error, TypeError) and re.search(r"(?=.*\bstr\b).*['\"](int|float)['\"]", str(error)):
        words = gettext("This mixes a text with a number. Convert one of them with int(), float() or str().")
    if not line:
        return words
    words = words or traceback.format_exception_only(error)[0].strip()
    return gettext("Line {line}: {words}").format(line=line, words=words)


def _unreadable(error: SyntaxError, gettext: Gettext) -> str:
    if not isinstance(error, IndentationError):
        return gettext("Python can't read this line: {reason}").format(reason=error.msg)
    if error.msg.startswith("expected"):
        return gettext("Indent this line. After a line that ends with a colon, add four spaces at the start.")
    return gettext("The indentation is wrong. Start each line of a block with the same number of spaces.")


def _unknown(error: NameError, gettext: Gettext) -> str:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    known = [name for name in (*frame.f_locals, *frame.f_globals, *frame.f_builtins) if name.isidentifier()]
    words = gettext("Python doesn't know the name {name}.")
    for near in difflib.get_close_matches(error.name or "", known, 1, cutoff=0.7):
        return f"{words} " + gettext("Did you mean {name}?").format(name=near)
    return f"{words} " + gettext("Check its spelling, define it first, or put it in quotes if it is a text.")


def _no_result(code: ast.Module, check: ast.Module, failed: str, gettext: Gettext) -> tuple[int, str] | None:
    """Find a function that can end without the result that is used. `failed` is the code that failed."""
    nodes = [*ast.walk(code), *ast.walk(check)]
    dropped = {each.value for each in nodes if isinstance(each, ast.Expr)}
    calls = (each for each in nodes if isinstance(each, ast.Call) and each not in dropped)
    used = {ast.unparse(each.func).rpartition(".")[2] for each in calls}
    functions = [each for each in ast.walk(code) if isinstance(each, ast.FunctionDef) and each.name in used]
    named = [each for each in functions if re.search(rf"\b{each.name}\(", failed)]
    for function in named or functions:
        inner = list(ast.walk(function))
        if _returns(function.body) or any(isinstance(each, ast.Yield | ast.YieldFrom) for each in inner):
            continue
        if prints := [each.lineno for each in inner if isinstance(each, ast.Name) and each.id == "print"]:
            words = gettext("{name} prints its result, and returns nothing. Write return in place of print.")
            return max(prints), words.format(name=function.name)
        words = gettext("{name} ends without returning a value, so it gives None. Is a return missing?")
        return function.lineno, words.format(name=function.name)
    return None


def _returns(body: list[ast.stmt]) -> bool:
    match body[-1:]:
        case [ast.If(body=then, orelse=otherwise)]:
            return _returns(then) and _returns(otherwise)
        case [ast.Return(value=None | ast.Call(func=ast.Name(id="print")))]:
            return False
    return any(isinstance(each, ast.Return | ast.Raise) for each in body[-1:])


def _defined(code: ast.Module) -> dict[str, int]:
    """The line of each function, class and variable at the top level."""
    lines = {}
    for each in code.body:
        match each:
            case (
                ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(id=name)])
            ):
                lines[name] = each.lineno
    return lines


def _parsed(code: str) -> ast.Module:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse(code)
    return ast.Module([], [])
