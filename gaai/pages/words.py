"""Looking gaai's own words up in a page's labels. A reader's browser imports this too."""

from collections.abc import Callable, Mapping


def gettext_for(labels: Mapping[str, str]) -> Callable[[str], str]:
    """From English to the language of these labels. What they lack stays English."""
    return lambda english: labels.get(english, english)
