"""Finding the accepted output that belongs to each step, although cells have no lasting names."""

import difflib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from gaai.engine.results import Output
from gaai.engine.source.cells import code_of

_Entry = tuple[str, Output]
# Ways to pair an old cell with a new one, the surest first. The last goes by position alone.
_SIGNS: tuple[Callable[[str, Output], Hashable], ...] = (
    lambda name, output: (code_of(name), output.text),
    lambda name, output: code_of(name),
    lambda name, output: output.text,
    lambda name, output: None,
)


def accepted_names(accepted: Mapping[str, Output], now: Mapping[str, Output]) -> dict[str, str]:
    """For each step that has one, the name under which its output was accepted."""
    if list(accepted.items()) == list(now.items()):  # as for nearly every lesson of a build
        return {name: name for name in now}
    names = {name: name for name in now if name in accepted and not code_of(name)}
    old, new = ([entry for entry in each.items() if code_of(entry[0])] for each in (accepted, now))
    return names | dict(_pairs(old, new, 0))


def _pairs(old: Sequence[_Entry], new: Sequence[_Entry], level: int) -> Iterator[tuple[str, str]]:
    if not (old and new and level < len(_SIGNS)):
        return
    before, after = ([_SIGNS[level](*entry) for entry in each] for each in (old, new))
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for what, old_start, old_end, start, end in matcher.get_opcodes():
        was, now = old[old_start:old_end], new[start:end]
        if what == "equal":
            yield from ((one[0], other[0]) for one, other in zip(now, was, strict=True))
        else:
            yield from _pairs(was, now, level + 1)
