"""Saying what was not run, with each reason once."""

from collections.abc import Iterable, Iterator, Sequence

from gaai.engine.results import Result
from gaai.errors import GaaiError, Unavailable
from gaai.upstream.checkout import LACKS

_MOST_NAMED = 5


def reasons(skips: Iterable[GaaiError]) -> list[str]:
    """Why steps were skipped. All that a fetch would bring is one reason."""
    found = dict.fromkeys(_reason(each) for each in skips)
    if len(lacking := [each for each in found if each.startswith(LACKS)]) > 1:
        return [f"{LACKS} some of the pinned files", *(each for each in found if each not in lacking)]
    return list(found)


def notices(results: Sequence[Result]) -> Iterator[str]:
    """One sentence on all the steps that were skipped, and one on all the frozen lessons."""
    if partial := [result for result in results if result.skipped and not result.frozen]:
        lessons = [
            f"{sum(bool(step.skipped) for step in result.steps)} of {len(result.steps)} in {result.lesson.id}"
            for result in partial
        ]
        skips = [each for result in partial for each in result.skipped]
        mends = [mend for mend in dict.fromkeys(each.mend for each in skips) if mend]
        yield (
            f"Some steps were not run again and come from expected/ ({_some(lessons, ', ')}), "
            f"since {_some(reasons(skips), '; and ')}." + (f" To mend: {_some(mends, '; ')}" if mends else "")
        )
    if frozen := [result.lesson for result in results if result.frozen]:
        names = ", ".join(lesson.id for lesson in frozen)
        yield f"Frozen, and so not run and not verified: {names}. `{frozen[0].command('check')}` runs one."


def as_problems(result: Result) -> Iterator[GaaiError]:
    """A problem for each reason, at the first step that it kept from running."""
    groups: dict[str, list[GaaiError]] = {}
    for skip in [] if result.frozen else result.skipped:
        groups.setdefault(LACKS if _reason(skip).startswith(LACKS) else _reason(skip), []).append(skip)
    for group in groups.values():
        first, message = group[0], f"{len(group)} steps did not run: {reasons(group)[0]}"
        yield Unavailable(message, file=first.file, line=first.line, mend=first.mend) if group[1:] else first


def _reason(skip: GaaiError) -> str:
    return skip.message.split(" did not run: ", 1)[-1].rstrip(".")


def _some(items: list[str], between: str) -> str:
    more = [f"{len(items) - _MOST_NAMED} more"] if len(items) > _MOST_NAMED else []
    return between.join([*items[:_MOST_NAMED], *more])
