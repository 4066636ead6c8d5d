"""What a secret is, for lessons, hosts and recordings alike, so that none is handed on, stored or shown."""

import base64
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import quote, quote_plus, unquote

# A shorter value is more likely a word of some answer than a credential.
_SHORTEST = 6
_NAME = re.compile(
    r"KEYS?(?![A-Z])|TOKEN(?!I)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK|CONNECTION_?STRING"
    r"|(?<![A-Z])(PASS|(?<=.)PWD|PAT|AUTH|AUTHORIZATION|DSN|JWT)(?![A-Z])|^GIT_CONFIG_(COUNT|VALUE)"
)
SURE_NAME = re.compile("PASS|PWD|SECRET|TOKEN$|API_?KEY|PAT$")
# Such a variable says where a credential is, or how it is used.
_ABOUT_ONE = re.compile(
    r"_(FILE|PATH|DIR|HOME|SOCK|MODE|TYPE|METHOD|PROVIDER|BACKEND|ALGORITHM|NAME|USER|USERNAME|HEADER"
    r"|HOST|DOMAIN|ENABLED|LIMIT|LENGTH|TTL|TIMEOUT|COUNT)$|(^|_)MAX_|^GIT_CONFIG_KEY"
)
_STOCK = re.compile(
    r"(en|dis)abled|required|optional|default|example|changeme|password|secret|postgres|localhost|unused|string",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[A-Za-z][a-z]{0,10}( [a-z]{1,8})?|[\d.]{1,7}")
_TOKEN = re.compile(
    r"^([sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox.-|hf_|npm_(?=\w{30})|pypi-Ag|gsk_|SG\.|ya29\.|AKIA|AIza|eyJ"
    r"|ASIA(?=[A-Z\d]{16})|Bearer |Basic (?=\S{12}))\S{6}|PRIVATE KEY|hooks\.slack\.com/|/api/webhooks/"
)
# In a body or a query, "key" and "page_token" are as likely to be what a lesson is about.
_FIELD = re.compile(
    r"((access|refresh|id|auth|session|api|bearer|private)[_-]?)?token"
    r"|jwt|sig|x-(amz|goog)-(signature|credential|security-token)",
    re.IGNORECASE,
)
# A person may have chosen these, so they can hold any character. A form may nest a name: user[password].
_CHOSEN_FIELD = re.compile(
    r"(.*((api|private|access)[_-]?key|secret([_-]?key)?)|(.*[\W_])?(pass|pwd))\]?", re.IGNORECASE
)
_PASSWORD_FIELD = re.compile(r".*pass(w(or)?d|phrase)[_-]?(\d|confirm(ation)?)?\]?", re.IGNORECASE)
# An option, an assignment in a command, a URL's query, a connection string or JSON, or a header's token.
_NAMED_VALUE = re.compile(
    r"""(?:(?<!\S)--?(?P<option>[\w:-]+)\s+(?!-)|(?<![\w.-])(?P<name>[\w.-]+)(?:=| = |": ?(?="))"""
    r"""|Bearer\s+|Authorization: (?:Basic|[Tt]oken) )"""
    r"""(?=(?P<value>"[^"]*"|'[^']*'|[^\s"';&]+))"""
)
_SIGNED = re.compile(r"(?i)[?&](?:sig|[\w-]*signature)=([^\s&]+)|^[\w.-]+:([^\s/]+)@tcp\(")
_USER = re.compile(r"(?<=://)([^/\s]*)@")
_QUERY = re.compile(r"""(://[^\s?#]*)[?#]([^\s"']*)""")
_ROOT = r"(?:[A-Za-z]:|~)?[/\\]"
_FOLDERS = re.compile(rf"""(?<=["']){_ROOT}[^"']*[/\\]|(?<![^\s=]){_ROOT}\S*[/\\]""")


def is_secret(name: str, value: str) -> bool:
    """Whether a variable holds a credential, by its name or by its value."""
    return _is_one(name, value) or bool(_held(value))


def is_secret_field(name: str, value: str) -> bool:
    """Whether a field of a request or a reply holds a credential."""
    if not value.strip() or _STOCK.fullmatch(value):
        return False
    if _PASSWORD_FIELD.fullmatch(name):
        return True
    if _CHOSEN_FIELD.fullmatch(name):
        return len(value) >= _SHORTEST
    if not _FIELD.fullmatch(name) or not re.fullmatch(r"[!-~]{6,}", value):
        return False
    # A language model's token is a word or a number.
    return name.lower() != "token" or bool(re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z]).+|.{24,}", value))


def is_stock(value: str) -> bool:
    """Whether a value is one that programs and tutorials come with, such as "changeme"."""
    return bool(_STOCK.fullmatch(value))


def is_plain(value: str) -> bool:
    """Whether a value is so ordinary that it can't be told from the rest of a reply."""
    return len(value) < _SHORTEST or bool(_WORDS.fullmatch(value) or _STOCK.fullmatch(value))


def opaque(values: Iterable[str]) -> set[str]:
    """Of values that may be credentials, those that aren't plain, in each form."""
    return forms([value for value in values if not is_plain(value)])


def in_headers(headers: Mapping[str, str]) -> set[str]:
    """The credentials in a request's headers, without their schemes and their cookies' names."""
    found = []
    for name, value in headers.items():
        if name.lower() == "cookie":
            found += [pair.partition("=")[2].strip() for pair in value.split(";")]
        elif is_secret(name, value):
            found.append(value.rpartition(" ")[2])
    return opaque(found)


def in_variables(variables: Mapping[str, str]) -> set[str]:
    """The values that are credentials, and the credentials inside URLs and connection strings.

    A harmless value such as that of AUTH_MODE=disabled is none: hiding it would garble a reply.
    """
    whole = {
        value for name, value in variables.items() if _is_one(name, value) and _is_worth_hiding(name, value)
    }
    held = {each for value in variables.values() for each in _held(value) if not _STOCK.fullmatch(each)}
    return forms(whole | held)


def within_reach(given: Mapping[str, str]) -> set[str]:
    """The credentials that a program could repeat, if it is started with these variables alone.

    It may find the caller's others in a file, but where it says a plain word, that is no leak.
    """
    return in_variables(given) | {each for each in in_variables(os.environ) if not _WORDS.fullmatch(each)}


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
    return forms(found)


def public(text: str) -> str:
    """A URL or a command without its credentials and this machine's folders."""
    text = _QUERY.sub(r"\1", _USER.sub("", text))
    for found in reversed(_named(text)):
        text = f"{text[: found.start('value')]}<secret>{text[found.end('value') :]}"
    return _FOLDERS.sub("…/", text)


def hide(text: str, secrets: Collection[str]) -> str:
    """The text with `<secret>` in the place of each of these. The longest go first: one may hold another."""
    for secret in sorted(secrets, key=lambda each: (-len(each), each)):
        text = text.replace(secret, "<secret>")
    return text


def forms(values: Collection[str]) -> set[str]:
    """Each value as a host might echo it."""
    found = {
        form
        for value in values
        for form in (value, unquote(value), quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1])
    }
    return {form for form in found if len(unquote(form)) >= _SHORTEST}


def _is_worth_hiding(name: str, value: str) -> bool:
    if _TOKEN.search(value):
        return True
    if _ABOUT_ONE.search(name.upper()) or _STOCK.fullmatch(value):
        return False
    return bool(SURE_NAME.search(name.upper())) or not _WORDS.fullmatch(value)


def _is_one(name: str, value: str) -> bool:
    return bool(_NAME.search(name.upper()) or _TOKEN.search(value))


def _named(text: str) -> list[re.Match[str]]:
    found = _NAMED_VALUE.finditer(text)
    return [each for each in found if _is_one(f"_{each['option'] or each['name'] or 'token'}", each["value"])]


def _held(text: str) -> set[str]:
    """The credentials that are part of a text."""
    users = [user.partition(":") for user in _USER.findall(text)]
    passwords = {password or name for name, _, password in users if password or _TOKEN.search(name)}
    named = {found["value"].strip("\"'") for found in _named(text)}
    return passwords | named | {"".join(groups) for groups in _SIGNED.findall(text)}
