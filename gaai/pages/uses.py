"""What went into a page, which the page cache and the preview watch."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from gaai.runtime.observing.fingerprints import Input, Kind
from gaai.upstream.lock import Anchor


@dataclass
class Uses:
    """Besides the page's text and its lesson. It is not `cacheable` if the author's code ran."""

    files: dict[Input, str] = field(default_factory=dict)
    quoted: set[str] = field(default_factory=set)  # those of the files whose text it shows
    lessons: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    unverified: set[Anchor] = field(default_factory=set)
    cacheable: bool = True

    def note(self, path: str | Path, kind: Kind = "content") -> None:
        """Take a file's fingerprint, before it is read."""
        if (used := Input(kind, os.path.abspath(path))) not in self.files:
            self.files[used] = used.fingerprint()

    def quote(self, path: str | Path) -> None:
        """The same for a snippet or an include, which may not be private."""
        self.note(path)
        self.quoted.add(os.path.abspath(path))
