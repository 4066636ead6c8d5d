"""The sealed environment of a host that gaai starts."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from gaai import credentials
from gaai.ga.probe.settings import Hosts

EMBEDDINGS = "Ollama__BaseUrl"
MODEL_ADDRESSES = (EMBEDDINGS, "Ollama__Endpoint")

_FIXED = {
    # An empty key wins over any that the host could find elsewhere.
    "Anthropic__ApiKey": "",
    # With these two, each entry names its request's trace id, and the last says "Request finished".
    "Logging__Console__FormatterOptions__IncludeScopes": "true",
    "Logging__LogLevel__Microsoft.AspNetCore.Hosting.Diagnostics": "Information",
}
# GA would keep gaai's made-up vectors and forced routes as real traffic. These change no reply and no log
# entry, so provenance doesn't state them.
_NO_TELEMETRY = dict.fromkeys(
    ("GA_ROUTING_NO_TELEMETRY", "GA_QUERY_EMBEDDING_NO_LOG", "GA_VOICING_NO_TELEMETRY"), "1"
)
# What a program needs in order to start. All else stays behind, proxies and stray host settings too.
_INHERITED = re.compile(
    r"PATH|TMPDIR|LD_LIBRARY_PATH|PYTHON(PATH|HOME)|VIRTUAL_ENV|NUGET_PACKAGES|ICU_DATA"
    r"|(DYLD|SSL_CERT|DOTNET|COMPLUS|CLR)_.*"
    r"|SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|PROGRAM(FILES.*|DATA)|TE?MP"
)
_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
# The culture decides how the host writes 0.369.
_LOCALE = {"LANG": "C.UTF-8", "TZ": "UTC", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}


def sealed_environment(settings: Mapping[str, str], *, home: Path, nowhere: str) -> dict[str, str]:
    """All of a host's variables. Unless `settings` say otherwise, its models are at `nowhere`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if _INHERITED.fullmatch(name.upper()) and not credentials.is_secret(name, value)
    }
    places = dict.fromkeys(_HOMES, str(home)) | dict.fromkeys(MODEL_ADDRESSES, nowhere)
    return inherited | _LOCALE | places | _FIXED | _NO_TELEMETRY | dict(settings)


def passed_variables(names: Iterable[str]) -> dict[str, str]:
    """Those of these variables that the caller has set. The host may start in another folder than ours."""
    values = {name: os.environ[name] for name in names if os.environ.get(name)}
    return {
        name: os.path.abspath(value) if os.path.isfile(value) else value for name, value in values.items()
    }


def stated_settings(hosts: Hosts, scenario: str) -> dict[str, str]:
    """A scenario's settings as provenance gives them: the same on every machine, and without secrets."""
    own = {
        name: "<secret>" if value and credentials.is_secret(name, "") else credentials.public(value)
        for name, value in hosts.settings_of(scenario).items()
    }
    stated = dict.fromkeys(MODEL_ADDRESSES, "<nothing listens>") | _FIXED | own
    if model := hosts.scenario(scenario).embedder:
        without = f", without the prompts of {' and '.join(model.leave_out)}" if model.leave_out else ""
        return stated | {EMBEDDINGS: f"<{model.file} of {model}{without}>"}
    return stated | ({EMBEDDINGS: "<the steering embedder>"} if hosts.scenario(scenario).steered else {})
