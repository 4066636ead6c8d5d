"""Where this copy of gaai came from, so that a new course's workflow installs the same."""

import base64
import hashlib
import io
import json
import re
import zipfile
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from gaai.course.lessons import visible_files

_PACKAGE = Path(__file__).parent.parent


@dataclass(frozen=True)
class Origin:
    """What to give pip, the files that the course must carry for that, and a word for the author."""

    requirement: str
    files: dict[str, bytes] = field(default_factory=dict)
    note: str = ""


def find_origin() -> Origin:
    """An address if gaai was installed from one. CI can't reach this machine's files, so those are copied."""
    installed = metadata.distribution("gaai")
    source = json.loads(installed.read_text("direct_url.json") or "{}")
    url = re.sub(r"^(https?://)[^@/]+@", r"\1", source.get("url", ""))
    local = not url or url.startswith("file:")
    if vcs := source.get("vcs_info"):
        note = (
            f"The workflow installs gaai from {url}; change that to an address that CI can reach."
            if local
            else ""
        )
        folder = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
        return Origin(f"gaai @ {vcs['vcs']}+{url}@{vcs['commit_id']}{folder}", note=note)
    if not local:
        return Origin(f"gaai @ {url}")
    file = Path(url2pathname(urlsplit(url).path))
    if file.suffix == ".whl" and file.is_file():
        name, wheel = file.name, file.read_bytes()
    else:
        name, wheel = f"gaai-{installed.version}-py3-none-any.whl", _repacked(installed)
    note = f"This gaai came from a local file or folder, so the course carries a copy for CI: vendor/{name}"
    return Origin(f"./vendor/{name}", {f"vendor/{name}": wheel}, note)


def _repacked(installed: metadata.Distribution) -> bytes:
    """A wheel of the running package."""
    info = f"gaai-{installed.version}.dist-info"
    files = {
        path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(visible_files(_PACKAGE))
    }
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: gaai\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,\n"]).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return buffer.getvalue()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
