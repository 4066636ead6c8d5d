"""Having a library of the site's judge its input in Node, before a reader's browser does."""

import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from gaai import store
from gaai.engine.running.seal import sealed
from gaai.runtime.observing.fingerprints import fingerprint

_SECONDS = 120


def verdicts(
    script: Path, library: Path, sources: set[str], cache: Path, **settings: object
) -> dict[str, str]:
    """What is wrong with each source that could be judged, or "". Node starts only for new ones."""
    parser = fingerprint("content", script), fingerprint("stamp", library), str(library), settings
    keys = {each: hashlib.sha256(ascii((parser, each)).encode()).hexdigest() for each in sources}
    found = {source: stored[0] for source, key in keys.items() if (stored := store.load(cache / key, key))}
    if new := sorted(sources - found.keys()):
        request = {"library": str(library), "settings": settings, "sources": new}
        for source, verdict in zip(new, _run(script, request), strict=False):
            found[source] = verdict
            store.save(cache / keys[source], keys[source], [verdict])  # a verdict itself may be None
    return {source: verdict for source, verdict in found.items() if isinstance(verdict, str)}


def _run(script: Path, request: Mapping[str, object]) -> list[str | None]:
    """Nothing, if Node is missing or can't load the library."""
    try:
        done = subprocess.run(
            [shutil.which("node") or "node", script],
            input=json.dumps(request).encode(),
            env=sealed(os.environ, secrets=()),
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
        return list(json.loads(done.stdout))
    except (OSError, ValueError, subprocess.SubprocessError):
        return []
