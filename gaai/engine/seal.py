"""The environment of a lesson's process."""

import re
from collections.abc import Collection, Mapping

from gaai.credentials import is_secret

_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONUNBUFFERED": "1",
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
    "COLUMNS": "100",
    "LINES": "40",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "MPLBACKEND": "Agg",
}
_DROPPED = re.compile(
    r"_|PWD|OLDPWD|SHLVL|LANGUAGE|LC_\w+|COLORTERM|(FORCE_COLOR|CLICOLOR)\w*|PY_COLORS"
    r"|PYTHON(WARNINGS|OPTIMIZE|INSPECT|DEVMODE)"
    r"|GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)"
)


def sealed(environment: Mapping[str, str], *, secrets: Collection[str]) -> dict[str, str]:
    """The caller's environment with the settings that shape output fixed, and no secret but those allowed."""
    return {
        name: value
        for name, value in environment.items()
        if name in secrets or not (_DROPPED.fullmatch(name) or is_secret(name, value))
    } | _FIXED
