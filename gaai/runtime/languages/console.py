"""A session at a shell's `$` prompt."""

import re
from collections.abc import Iterator

from gaai.runtime.job import Prompt
from gaai.runtime.languages.language import Language, Prompts
from gaai.runtime.languages.prompts import read_prompts
from gaai.runtime.languages.shell import Shell

_SHELL_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | <<-?[ \t]*["'\\]?(?P<delimiter>[\w.-]+)["']?
      | (?:\\. | \$?\(\([^\n]*?\)\) | \$\{[^}]*\} | \$'(?:\\.|[^'\\])*' | '[^']*' | "(?:\\.|[^"\\])*"
          | [^\s\\'"|&;()<])+
      | <<< | && | \|\| | \S | \n""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "{": "}", "if": "fi", "case": "esac"} | dict.fromkeys(("for", "while", "until"), "done")
_OPERATORS = {"\n", ";", "&", "|", "&&", "||", "(", ")"}
_BEFORE_A_COMMAND = {"{", "!", "if", "then", "elif", "else", "while", "until", "do", "time"}


def console_prompts(code: str) -> Iterator[Prompt]:
    """A command goes on for as long as a shell would ask for more, with or without its second prompt."""

    def continuation(so_far: str, line: str) -> str | None:
        return re.sub(r"^>( |$)", "", line) if _is_unfinished(so_far) else None

    return read_prompts(code, "$", continuation)


def _is_unfinished(command: str) -> bool:
    awaited: list[str] = []
    delimiters: list[str] = []
    position, at_command, goes_on = 0, True, False
    while found := _SHELL_TOKEN.search(command, position):
        token, position = found[0], found.end()
        if token in ("'", '"', "\\"):  # an unclosed quote, or a backslash at the end
            return True
        if found["delimiter"]:
            delimiters.append(found["delimiter"])
        while token == "\n" and delimiters:
            end = re.compile(rf"(?m)^[ \t]*{re.escape(delimiters.pop(0))}[ \t]*$").search(command, position)
            if not end:
                return True
            position = end.end()
        if at_command or token in ("(", ")", "{", "}"):
            if token in _CLOSERS:
                awaited.append(_CLOSERS[token])
            elif awaited[-1:] == [token]:
                awaited.pop()
        if not found["comment"]:
            at_command = token in _OPERATORS or (at_command and token in _BEFORE_A_COMMAND)
            goes_on = token in ("|", "&&", "||") or (goes_on and token == "\n")
    return bool(awaited or delimiters or goes_on)


CONSOLE = Language(
    name="console",
    program="shell",
    start=Shell,
    lexer=lambda code: "console",
    fences=("console", "shell-session"),
    options=("status",),
    prompts=Prompts("$", console_prompts),
    in_notebook=lambda cell: [f"%%bash\n{cell.source}"],
)
