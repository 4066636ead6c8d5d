"""Mermaid: one loader for all pages, which downloads the library only where there is a diagram."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File
from pymdownx.superfences import fence_code_format

from gaai.files import read_text

VERSION = "11.17.2"  # 13 draws nearly invisible arrows in dark mode
# With "mermaid" in a script's name, the mermaid2 plugin would parse every page again.
LOADER = "assets/gaai/diagrams.js"
LIBRARY = "assets/gaai/mermaid.tiny.js"
_CDN = "https://cdn.jsdelivr.net/npm/"


def configure(config: MkDocsConfig) -> None:
    """Turn Mermaid's fences on. mermaid2 gets the loader for its library, or it would ask a CDN at once."""
    superfences = config.mdx_configs.setdefault("pymdownx.superfences", {})
    others = [fence for fence in superfences.get("custom_fences", []) if fence["name"] != "mermaid"]
    superfences["custom_fences"] = [
        *others,
        {"name": "mermaid", "class": "mermaid", "format": fence_code_format},
    ]
    if mermaid2 := config.plugins.get("mermaid2"):
        mermaid2.config["javascript"] = LOADER


def as_fences(html: str) -> str:
    """mermaid2 also takes a diagram that is written as HTML."""
    return re.sub(
        r'(?s)<div class="mermaid">(.*?)</div>', r'<pre class="mermaid"><code>\1</code></pre>', html
    )


def files(config: MkDocsConfig, root: Path) -> Iterator[File]:
    """The loader, which follows mermaid2's options, and the library if npm has installed it."""
    given: dict[str, Any] = {}
    arguments = "{}"
    if mermaid2 := config.plugins.get("mermaid2"):
        from mermaid2 import pyjs

        given = {key: value for each in mermaid2.config.user_configs for key, value in each.items()}
        arguments = pyjs.dumps(given.get("arguments") or {})
    if library := given.get("javascript"):
        library = library if re.match(r"\w+://|/", library) else f"../../{library}"
    elif version := given.get("version"):
        library = f"{_CDN}mermaid@{version}/dist/mermaid.min.js"
    elif (installed := root / "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js").is_file():
        library = installed.name
        yield File.generated(config, LIBRARY, abs_src_path=str(installed))
    else:
        library = f"{_CDN}@mermaid-js/tiny@{VERSION}/dist/mermaid.tiny.js"
    loader = read_text(Path(__file__).parent / "assets/diagrams.js").replace("LIBRARY", json.dumps(library))
    yield File.generated(config, LOADER, content=loader.replace("ARGUMENTS", arguments))
