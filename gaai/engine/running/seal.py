"""The environment of a lesson's process."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from gaai.credentials import is_secret
from gaai.engine.results import Result
from gaai.runtime.libraries import is_authors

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
# What programs need to start, to find their parts and to reach the network. None of them holds a credential.
_PASSED = frozenset(
    """
    PATH HOME USER LOGNAME SHELL TMPDIR TEMP TMP XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR
    DISPLAY LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH SDKROOT DEVELOPER_DIR

    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA
    LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE

    PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONNOUSERSITE PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX
    VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION JAVA_HOME CARGO_HOME RUSTUP_HOME GOROOT GOPATH
    NODE_PATH DOTNET_ROOT R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE DENO_DIR JULIA_DEPOT_PATH JULIA_PROJECT
    JUPYTER_PATH JUPYTER_DATA_DIR
    OMP_NUM_THREADS OPENBLAS_CORETYPE OPENBLAS_L2_SIZE CUDA_VISIBLE_DEVICES

    SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS NO_PROXY no_proxy
    """.split()
)
_SHELLS_OWN = ("_", "PWD", "OLDPWD", "SHLVL", "HOSTNAME")
_VARIABLE = re.compile(r"(?:\$\{?|\bprintenv )(\w+)")
_PROXY = re.compile("(?i)(https?|all)_proxy")


def sealed(
    environment: Mapping[str, str], *, secrets: Collection[str], variables: Collection[str] = ()
) -> dict[str, str]:
    """What programs need and what the author has named, with the settings that shape output fixed."""
    named = {name.upper() if os.name == "nt" else name for name in (*secrets, *variables)}
    return {
        name: value
        for name, value in environment.items()
        if name in _PASSED or name in named or (_PROXY.fullmatch(name) and "@" not in value)
    } | _FIXED


def with_advice(result: Result, given: Collection[str]) -> Result:
    """Tell the author how to pass the variables that they have, and that the lesson looked for but lacked.

    Libraries look up many variables, so unless the lesson failed, list only those that its own code names.
    """
    withheld = os.environ.keys() - {*given, *_SHELLS_OWN}
    code = "".join(cell.source for cell in result.lesson.cells) + _modules_code(result)
    asked = sorted(withheld & {*result.observed.variables, *_VARIABLE.findall(code)})
    told = [name for name in asked if re.search(rf"\b{re.escape(name)}\b", code)]
    if result.problems:
        told = told or [name for name in asked if is_secret(name, os.environ[name])]
    advice = [
        f"{name} is withheld from lessons; to pass it, write "
        f"`{'secrets' if is_secret(name, os.environ[name]) else 'variables'}: [{name}]` under the gaai plugin"
        for name in told
    ]
    for problem in result.problems[:1] if advice else ():
        problem.mend = "; ".join([*advice, f"else {problem.mend}"] if problem.mend else advice)
    notes = [] if result.problems else [f"{result.lesson.page}: {each}" for each in advice]
    return replace(result, notes=[*result.notes, *notes])


def _modules_code(result: Result) -> str:
    inputs = result.observed.inputs.items()
    return "".join(_code_in(path, digest) for (kind, path), digest in inputs if kind == "content")


@lru_cache
def _code_in(path: str, digest: str) -> str:
    """Lessons share their modules, so each version of one is read once."""
    is_code = path.endswith((".py", ".sh")) and is_authors(path) and os.path.isfile(path)
    return Path(path).read_text("utf-8", "replace") if is_code else ""
