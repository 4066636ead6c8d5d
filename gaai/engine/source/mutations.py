"""The slips that a learner makes in Python, each as a change to one line."""

import ast
import copy
import re
from collections.abc import Iterator

_OPERATORS = {
    "Lt": "LtE Gt", "LtE": "Lt Gt", "Gt": "GtE Lt", "GtE": "Gt Lt", "Eq": "NotEq GtE", "NotEq": "Eq",
    "In": "NotIn", "NotIn": "In", "Is": "IsNot", "IsNot": "Is", "And": "Or", "Or": "And",
    "Add": "Sub Mult", "Sub": "Add", "Mult": "Add", "Div": "FloorDiv Mult", "FloorDiv": "Div",
    "Mod": "FloorDiv", "Pow": "Mult", "BitAnd": "BitOr", "BitOr": "BitAnd",
}  # fmt: skip
_FUNCTIONS = {"min": "max", "max": "min", "any": "all", "all": "any", "sum": "len", "sorted": "list"}
_LEFT_OUT = ("abs", "round", "reversed", "set")
_WRITTEN_OUT = (ast.Constant, ast.List, ast.Tuple)
_TIDYING = re.compile("lower|upper|casefold|.?strip|copy")


def mutations(solution: str, check: str) -> list[tuple[int, str]]:
    """Each changed line with its index. What is only printed is left alone, unless the check reads that."""
    tree, lines = ast.parse(solution), solution.encode().split(b"\n")
    compared = (each.comparators[0] for each in ast.walk(ast.parse(check)) if isinstance(each, ast.Compare))
    answers = [ast.unparse(each) for each in compared if isinstance(each, _WRITTEN_OUT)]
    found, seen = [], {ast.dump(tree)}
    for node in _nodes(tree, shown_counts=bool(re.search(r"\bprinted\b", check)), is_top=True):
        if isinstance(node, ast.expr | ast.stmt) and node.lineno == node.end_lineno:
            for text in _changes(node, answers[:1]):
                line, meaning = _replaced(lines, node, text)
                # An operator of lower precedence needs brackets, where they make a difference.
                bracketed = _replaced(lines, node, f"({text})")
                if isinstance(node, ast.expr) and bracketed[1] not in ("", meaning):
                    line, meaning = bracketed
                if meaning and meaning not in seen:
                    seen.add(meaning)
                    found.append((node.lineno - 1, line))
    return sorted(found, key=lambda each: each[0])


def _replaced(lines: list[bytes], node: ast.expr | ast.stmt, text: str) -> tuple[str, str]:
    """A node's line with a text in its place, and the code's tree then; that is empty if it is no Python."""
    index = node.lineno - 1
    line = lines[index][: node.col_offset] + text.encode() + lines[index][node.end_col_offset :]
    code = b"\n".join([*lines[:index], line, *lines[index + 1 :]])
    try:
        return line.decode(), ast.dump(ast.parse(code.decode()))
    except (SyntaxError, ValueError):
        return line.decode(), ""


def _nodes(parent: ast.AST, shown_counts: bool, *, is_top: bool) -> Iterator[ast.AST]:
    """Without docstrings, annotations, assertions, and the words of errors and f-strings."""
    for node in ast.iter_child_nodes(parent):
        is_remark = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_only_shown = not shown_counts and _only_shows(node, is_top)
        if is_remark or is_only_shown or isinstance(node, ast.arg | ast.Assert):
            continue
        yield node
        if not isinstance(node, ast.Raise | ast.JoinedStr):
            yield from _nodes(node, shown_counts, is_top=False)


def _only_shows(node: ast.AST, is_top: bool) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Attribute())):
            return False
        case ast.Expr(ast.Call(ast.Name("print" | "display"))):
            return True
        case ast.For(body=body) | ast.If(body=body, orelse=[]):
            return all(_only_shows(each, is_top) for each in body)
    return is_top and isinstance(node, ast.Expr)


def _changes(node: ast.AST, answers: list[str]) -> Iterator[str]:
    def changed(**fields: object) -> str:
        vars(other := copy.copy(node)).update(fields)
        return ast.unparse(other)

    def others(operator: ast.AST) -> list[ast.AST]:
        return [getattr(ast, name)() for name in _OPERATORS.get(type(operator).__name__, "").split()]

    match node:
        case ast.Compare(ops=operators):
            for at, operator in enumerate(operators):
                for other in others(operator):
                    yield changed(ops=[*operators[:at], other, *operators[at + 1 :]])
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator):
            yield from (changed(op=each) for each in others(operator))
        case ast.BoolOp(operator, values):
            yield from (*(changed(op=each) for each in others(operator)), *map(ast.unparse, values))
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield ast.unparse(operand)
        case ast.Constant(bool(value)):
            yield repr(not value)
        case ast.Constant(int(number) | float(number)):
            yield from (repr(number + 1), repr(number - 1))
        case ast.Constant(str(text)):
            yield '""' if text else '"x"'
        case ast.Call(ast.Name(name)) if name in _FUNCTIONS:
            yield changed(func=ast.Name(_FUNCTIONS[name]))
        case ast.Call(ast.Name(name), [argument, *_]) if name in _LEFT_OUT:
            yield ast.unparse(argument)
        case ast.Call(ast.Attribute(value, method)) if _TIDYING.fullmatch(method):
            yield ast.unparse(value)
        case ast.Return(value) if value:
            yield from (f"return {each}" for each in (*answers, "None"))
        case ast.Expr(ast.Call()) | ast.Break() | ast.Continue() | ast.Raise():
            yield "pass"
