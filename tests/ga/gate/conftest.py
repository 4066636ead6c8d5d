import json
import sys
from textwrap import dedent
from typing import NamedTuple

import pytest

from gaai.cli import main


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def report(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write files into an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return name

    return write


@pytest.fixture
def audit(monkeypatch, capsys):
    """Run `gaai audit` as the command line does."""

    def audit(*arguments):
        monkeypatch.setattr(sys, "argv", ["gaai", "audit", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code, *capsys.readouterr())

    return audit
