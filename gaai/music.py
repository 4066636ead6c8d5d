"""Music theory that keeps its spelling."""

from gaai.ga.music import *  # noqa: F403
from gaai.ga.music import __all__ as __all__

__path__: list[str] = []  # gaai.released finds the modules that were here
