"""The prompts of a pycon or console cell, and the output that is typed under them."""

import re
from collections.abc import Callable, Iterator

from gaai.runtime.job import Prompt

_TRACEBACK = "Traceback (most recent call last):"
_UNFINISHED_COMMAND = re.compile(r"(\\|\||&&|[{(]|\b(do|then|in))\s*$")
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?\s*["']?(\w+)""")


def pycon_prompts(code: str) -> Iterator[Prompt]:
    """A bare `...` under a whole statement is output: any text."""

    def continuation(so_far: str, line: str) -> str | None:
        unfinished = "\n" in so_far or so_far.count('"""') % 2
        return line[4:] if line.startswith("... ") or (line == "..." and unfinished) else None

    return _prompts(code, ">>>", continuation)


def console_prompts(code: str) -> Iterator[Prompt]:
    """A command goes on after a backslash, in a here-document, and behind a shell's second prompt."""

    def continuation(so_far: str, line: str) -> str | None:
        document = _HERE_DOCUMENT.search(so_far)
        if so_far.endswith("\\") or (document and document[1] not in map(str.strip, so_far.split("\n")[1:])):
            return "" if line == ">" else line.removeprefix("> ")
        unfinished = (
            "\n" in so_far
            or _UNFINISHED_COMMAND.search(so_far)
            or so_far.count('"') % 2
            or so_far.count("'") % 2
        )
        return line[2:] if unfinished and line.startswith("> ") else None

    return _prompts(code, "$", continuation)


def is_as_typed(typed: str, printed: str) -> bool:
    """Whether output is what the page says, with `...` for any text. A traceback's frames don't count."""
    import doctest

    typed, printed = (_comparable(text) for text in (typed.replace("<BLANKLINE>", ""), printed))
    return doctest.OutputChecker().check_output(
        typed, printed, doctest.ELLIPSIS | doctest.DONT_ACCEPT_TRUE_FOR_1
    )


def _comparable(text: str) -> str:
    text = re.sub(rf"(?<={re.escape(_TRACEBACK)}\n)(?:(?:[ \t].*|\.\.\.)\n)*", "", text)
    return "\n".join(line.rstrip() for line in text.expandtabs().split("\n")).strip("\n")


def _prompts(code: str, sign: str, continuation: Callable[[str, str], str | None]) -> Iterator[Prompt]:
    lines, index = code.removesuffix("\n").split("\n"), 0

    def is_prompt(index: int) -> bool:
        return f"{lines[index]} ".startswith(f"{sign} ")

    while index < len(lines):
        offset, index = index, index + 1
        if not is_prompt(offset):
            continue
        command = lines[offset][len(sign) + 1 :]
        while index < len(lines) and (more := continuation(command, lines[index])) is not None:
            command, index = f"{command}\n{more}", index + 1
        end = next((later for later in range(index, len(lines)) if is_prompt(later)), len(lines))
        # A comment after a blank line introduces the next prompt.
        typed = re.sub(
            r"(?:^|\n)(?:[ \t]*\n)+(?:#.*\n?|[ \t]*\n)*\Z", "", "\n".join([*lines[index:end], ""])
        ).rstrip()
        yield Prompt(offset, command + "\n", typed + "\n" if typed else "")
        index = end
