"""Finding the credentials in variables, URLs and commands, so that none is stored or shown."""

import base64
import re
from collections.abc import Mapping
from urllib.parse import unquote

# A shorter value is more likely a word of some answer than a credential.
_SHORTEST = 6
_WORDS = r"(?:key|token|secret|passw(?:or)?d|credentials?|auth|authorization)"
_SECRET_NAME = re.compile(rf"{_WORDS}(?:$|[\W_])", re.IGNORECASE)
_VALUE = r"""("[^"]*"|'[^']*'|[^\s"']+)"""
_IN_COMMAND = re.compile(rf"(--?[\w:-]*{_WORDS}\s+|{_WORDS}\w*=|Bearer\s+){_VALUE}", re.IGNORECASE)
_USER = re.compile(r"(?<=://)([^/\s]*)@")
_QUERY = re.compile(r"""(://[^\s?#]*)[?#]([^\s"']*)""")
_ROOT = r"(?:[A-Za-z]:|~)?[/\\]"
_FOLDERS = re.compile(rf"""(?<=["']){_ROOT}[^"']*[/\\]|(?<![^\s=]){_ROOT}\S*[/\\]""")


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name would hold a credential."""
    return bool(_SECRET_NAME.search(name))


def in_variables(variables: Mapping[str, str]) -> set[str]:
    """The values of the secret variables, and the passwords of URLs in the others."""
    found = {value for name, value in variables.items() if is_secret_name(name)}
    found |= {user.partition(":")[2] for value in variables.values() for user in _USER.findall(value)}
    return _long_enough(found)


def in_text(text: str) -> set[str]:
    """The credentials in a URL or a command, in each form that a host might echo."""
    found = {value.strip("\"'") for _, value in _IN_COMMAND.findall(text)}
    for user in _USER.findall(text):
        name, colon, password = user.partition(":")
        basic = base64.b64encode(unquote(f"{name}:{password}").encode()).decode()
        found |= {password if colon else name, basic}
    for _, query in _QUERY.findall(text):
        found |= {pair.partition("=")[2] for pair in re.split("[&#]", query)}
    return _long_enough(found | {unquote(each) for each in found})


def public(text: str) -> str:
    """A URL or a command without its credentials and this machine's folders."""
    text = _QUERY.sub(r"\1", _USER.sub("", text))
    return _FOLDERS.sub("…/", _IN_COMMAND.sub(r"\1<secret>", text))


def _long_enough(values: set[str]) -> set[str]:
    return {value for value in values if len(value) >= _SHORTEST}
