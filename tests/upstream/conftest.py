import pytest

from tests.throwaway import Repository

FILES = {
    ".gitattributes": "* text eol=crlf\n",
    "src/shapes.py": "import math\n\ndef area(r):\n    return math.pi * r * r\n\nLIMIT = 3\nOLD = 1\n",
    "data/my [words].txt": "alpha\n",
    "unused.txt": "never fetched\n",
}


@pytest.fixture
def upstream(tmp_path):
    repository = Repository(tmp_path / "upstream")
    repository.commit({"unused.txt": "history\n"})
    repository.pin = repository.commit(FILES)
    repository.url = repository.folder.as_uri()
    return repository
