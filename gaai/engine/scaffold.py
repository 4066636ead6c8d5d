"""Making a new course from the template."""

import json
import re
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from wheel.wheelfile import WheelFile

from gaai.engine.checking.expected import FOLDER, accept
from gaai.engine.running.runs import run_lessons
from gaai.engine.source.course import load_course
from gaai.engine.source.lessons import visible_files
from gaai.errors import Mistake, raise_any
from gaai.files import PACKAGE, read_text, shown_path, write_if_changed

_TEMPLATE = Path(__file__).parent / "template"
_VENDOR = "./vendor"


def new_course(folder: Path) -> list[str]:
    """Write the course and accept its outputs, or write nothing if a file is in the way. Return notes."""
    requirement, notes = _requirement()
    files = {requirement: _repacked(Path(requirement).name)} if requirement.startswith(_VENDOR) else {}
    for path in visible_files(_TEMPLATE):
        text = read_text(path).replace("@REQUIREMENT@", json.dumps(requirement))
        text = text.replace("@PYTHON@", f"{sys.version_info.major}.{sys.version_info.minor}")
        # Packaging would take these files for the project's own under their real names.
        files[shown_path(path, _TEMPLATE).replace("dot-", ".")] = text.encode()
    wanted = [folder / name for name in (*files, FOLDER)]
    taken = [path for path in wanted if path.exists() or path.is_symlink()]
    taken += {parent for path in wanted for parent in path.parents if parent.is_file()}
    mend = "name a new folder; gaai new never overwrites"
    raise_any(Mistake("this exists already", file=path, mend=mend) for path in taken)
    for name, content in files.items():
        write_if_changed(folder / name, content)
    course = load_course(folder)
    for result in run_lessons(course, course.select(["dice"])):
        raise_any(result.problems)
        accept(course.root, result)
    return notes


def _requirement() -> tuple[str, list[str]]:
    """What the course's workflow gives pip to install this same gaai, and notes for the author."""
    installed = metadata.distribution("gaai")
    source = json.loads(installed.read_text("direct_url.json") or "{}")
    url = re.sub(r"^(https?://)[^@/]+@", r"\1", source.get("url", ""))
    is_local = not url or url.startswith("file:")
    if vcs := source.get("vcs_info"):
        folder = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
        note = f"The workflow installs gaai from {url}; change that to an address that CI can reach."
        return f"gaai @ {vcs['vcs']}+{url}@{vcs['commit_id']}{folder}", [note] if is_local else []
    if not is_local:
        return f"gaai @ {url}", []
    name = f"gaai-{installed.version}-py3-none-any.whl"
    note = f"This gaai came from a local file or folder, so the course carries a copy for CI: vendor/{name}"
    return f"{_VENDOR}/{name}", [note]


def _repacked(name: str) -> bytes:
    """A wheel of the running package, whose source may be gone."""
    installed = metadata.distribution("gaai")
    with tempfile.TemporaryDirectory() as folder:
        with WheelFile(Path(folder, name), "w") as wheel:
            for path in sorted(visible_files(PACKAGE)):
                wheel.writestr(shown_path(path, PACKAGE.parent), path.read_bytes())
            for file in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
                wheel.writestr(f"{wheel.dist_info_path}/{file}", installed.read_text(file) or "")
        return Path(folder, name).read_bytes()
