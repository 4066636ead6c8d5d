"""What is done to every message first. A hook returns the message, changed or not, or refuses it."""

import re
import unicodedata

from gaai.ga.lab.skill import Declined


def tidy(message: str) -> str:
    """Fold look-alike characters, and drop those that can't be seen."""
    spaced = " ".join(unicodedata.normalize("NFKC", message).split())
    return "".join(each for each in spaced if not unicodedata.category(each).startswith("C"))


def refuse_role_play(message: str) -> str:
    """Refuse a message that poses as another turn of the model's conversation, in the plain ways."""
    if re.search(r"(^|[.!?#`] ?)(system|assistant) ?:|``` ?system|<\|\w+\|>", message, re.IGNORECASE):
        raise Declined("That message poses as an instruction to the model. Please ask it as a question.")
    return message


HOOKS = (tidy, refuse_role_play)
