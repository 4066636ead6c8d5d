"""The files of the studied repository, at the pinned commit.

A step that asks for a locked file which the checkout lacks is skipped.

    licence = pinned.read("LICENSE")
"""

from gaai.errors import Mistake
from gaai.files import decode
from gaai.runtime.session import current
from gaai.upstream.checkout import Checkout


def read(path: str) -> str:
    """Return a file's text, with LF line ends."""
    return decode(read_bytes(path), path)


def read_bytes(path: str) -> bytes:
    """Return a file as git stores it."""
    return _checkout().read(path)


def exists(path: str) -> bool:
    """Tell whether the pinned commit has this file, whether or not it has been fetched."""
    return _checkout().exists(path)


def commit() -> str:
    """Return the pinned commit's full id."""
    return _checkout().commit


def add_to_import_path(folders: list[str]) -> None:
    """Put these folders of the pin first on the import path."""


def _checkout() -> Checkout:
    if current.checkout is None:
        raise Mistake("this course pins no repository", mend="add upstream: to the gaai plugin in mkdocs.yml")
    return current.checkout
