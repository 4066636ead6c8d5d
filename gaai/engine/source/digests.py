"""The short digest that names a cell, an exercise or a quiz, and stands for a step's code."""

import hashlib
from collections import Counter


def short_digest(text: str) -> str:
    """It is stored in expected/ and in readers' browsers, so it must never change."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def name_after(code: str, prefix: str, seen: Counter[str]) -> str:
    """A name such as cell-3f2a9c. The same code is cell-3f2a9c-2 when it is `seen` again."""
    name = f"{prefix}-{short_digest(code)}"
    seen[name] += 1
    return f"{name}-{seen[name]}" if seen[name] > 1 else name
