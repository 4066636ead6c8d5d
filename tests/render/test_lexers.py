"""An excerpt gets the lexer that Pygments would choose for its file."""

import pytest
from pygments.lexers import get_lexer_for_filename

from gaai.render import rich


@pytest.mark.parametrize(
    "name", "a.cs a.py a.h a.sql a.html a.xml a.php5 a.1 Makefile Makefile.am CMakeLists.txt".split()
)
def test_a_file_s_lexer_is_that_of_pygments(name):
    assert type(rich._lexer(name, "")) is type(get_lexer_for_filename(name))


def test_a_file_of_no_known_kind_stays_text():
    assert rich.highlighted("<a>", path="folder/a.unknown") == "&lt;a&gt;"
