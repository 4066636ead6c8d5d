"""What a secret is, for lessons, hosts and recordings alike, so that none is handed on, stored or shown."""

import base64
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

# A shorter value is more likely a word of some answer than a credential.
_SHORTEST = 6
_NAME = re.compile(
    r"KEYS?(?![A-Z])|TOKEN(?!I)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK|CONNECTION_?STRING"
    r"|(?<![A-Z])(PASS|(?<=.)PWD|PAT|AUTH|AUTHORIZATION|DSN|JWT)(?![A-Z])|^GIT_CONFIG_(COUNT|VALUE)"
)
_TOKEN = re.compile(r"^(sk-|gh[pousr]_|github_pat_|glpat-|xox.-|hf_|AKIA|AIza|eyJ|Bearer )|PRIVATE KEY")
# An option, an assignment in a command, a URL's query or a connection string, or a bearer token.
_NAMED_VALUE = re.compile(
    r"""(?:(?<!\S)--?(?P<option>[\w:-]+)\s+(?!-)|(?<![\w.-])(?P<name>[\w.-]+)=|Bearer\s+)"""
    r"""(?=(?P<value>"[^"]*"|'[^']*'|[^\s"';&]+))"""
)
_USER = re.compile(r"(?<=://)([^/\s]*)@")
_QUERY = re.compile(r"""(://[^\s?#]*)[?#]([^\s"']*)""")
_ROOT = r"(?:[A-Za-z]:|~)?[/\\]"
_FOLDERS = re.compile(rf"""(?<=["']){_ROOT}[^"']*[/\\]|(?<![^\s=]){_ROOT}\S*[/\\]""")


def is_secret(name: str, value: str) -> bool:
    """Whether a variable holds a credential, by its name or by its value."""
    return _is_one(name, value) or bool(_held(value))


def in_variables(variables: Mapping[str, str]) -> set[str]:
    """The values that are credentials, and the credentials inside URLs and connection strings."""
    whole = {value for name, value in variables.items() if _is_one(name, value)}
    return _forms(whole.union(*map(_held, variables.values())))


def in_text(text: str) -> set[str]:
    """The credentials in a URL or a command that gaai is given. There, any user or query may be one."""
    found = _held(text)
    for user in _USER.findall(text):
        name, colon, password = user.partition(":")
        found |= {
            password if colon else name,
            base64.b64encode(unquote(f"{name}:{password}").encode()).decode(),
        }
    for _, query in _QUERY.findall(text):
        found |= {pair.partition("=")[2] for pair in re.split("[&#]", query)}
    return _forms(found)


def public(text: str) -> str:
    """A URL or a command without its credentials and this machine's folders."""
    text = _QUERY.sub(r"\1", _USER.sub("", text))
    for found in reversed(_named(text)):
        text = f"{text[: found.start('value')]}<secret>{text[found.end('value') :]}"
    return _FOLDERS.sub("…/", text)


def _is_one(name: str, value: str) -> bool:
    return bool(_NAME.search(name.upper()) or _TOKEN.search(value))


def _named(text: str) -> list[re.Match[str]]:
    found = _NAMED_VALUE.finditer(text)
    return [each for each in found if _is_one(f"_{each['option'] or each['name'] or 'token'}", each["value"])]


def _held(text: str) -> set[str]:
    """The credentials that are part of a text."""
    users = [user.partition(":") for user in _USER.findall(text)]
    passwords = {password or name for name, _, password in users if password or _TOKEN.search(name)}
    return passwords | {found["value"].strip("\"'") for found in _named(text)}


def _forms(values: set[str]) -> set[str]:
    """Each value as a host might echo it."""
    forms = {form for value in values for form in (value, unquote(value), quote(value, safe=""))}
    return {form for form in forms if len(unquote(form)) >= _SHORTEST}
