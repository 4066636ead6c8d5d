"""The table of languages. Other code asks an entry what it can do, and never compares its name."""

import difflib
import re

from gaai.runtime.job import Cell
from gaai.runtime.languages.console import CONSOLE
from gaai.runtime.languages.ipython import IPYTHON
from gaai.runtime.languages.kernels.entry import DIALECTS, kernel_entry, usual_name
from gaai.runtime.languages.language import Language
from gaai.runtime.languages.pycon import PYCON
from gaai.runtime.languages.python import PYTHON
from gaai.runtime.languages.sql import SQL

LANGUAGES = (PYTHON, PYCON, CONSOLE, IPYTHON, SQL)
FENCES = {name: language for language in LANGUAGES for name in language.fences}


def language_of(cell: Cell) -> Language:
    """The language that a cell is written in."""
    own = (each for each in LANGUAGES if each.name == cell.language)
    return next(own, None) or kernel_entry(cell.language)


def fence_language(name: str) -> Language | None:
    """The language that runs a fence of this name: the table's or a kernel's, unless it is misspelt."""
    if name.lower() in FENCES:
        return FENCES[name.lower()]
    is_name = re.fullmatch(r"[a-zA-Z][\w+#.-]*", name) and not meant_language(name)
    return kernel_entry(name) if is_name else None


def meant_language(name: str) -> str | None:
    """The known language of which this name is a misspelling."""
    near = difflib.get_close_matches(usual_name(name), [*FENCES, *DIALECTS], 1, cutoff=0.8)
    return near[0] if near and near[0] != usual_name(name) else None


def kernel_language(name: str) -> Language:
    """The language that runs a notebook whose kernel has this language."""
    own = (each for each in LANGUAGES if each.kernel and name.lower().startswith(each.kernel))
    return next(own, None) or kernel_entry(name)
