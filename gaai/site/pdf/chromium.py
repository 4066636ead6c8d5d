"""Finding Chromium, and having it print a page once that page says that it is drawn."""

import mimetypes
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from gaai.errors import CannotRun
from gaai.services.loopback import Call, listening

VARIABLE = "GAAI_CHROMIUM"
_PAGE = "gaai-book.html"
_SECONDS = 900
# Chrome first: GitHub's Ubuntu runners have both, and their Chromium can't start its sandbox.
_NAMES = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome", "microsoft-edge")
_PLACES = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)
_HOW_TO_GET = (
    "install Chromium (`sudo apt install chromium` on Debian, `sudo snap install chromium` on Ubuntu) "
    f"or Google Chrome, or set {VARIABLE} to the path of either"
)
_FLAGS = (
    "--headless",
    "--no-pdf-header-footer",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",  # a container's is too small for a long document
    "--disable-extensions",
    "--password-store=basic",
    "--use-mock-keychain",
    "--window-size=1280,900",
)


class Heading(BaseModel):
    """A line of the book's outline."""

    id: str
    title: str
    depth: int
    is_section: bool


class Report(BaseModel):
    """What book.js says when all is drawn, or when it has failed."""

    headings: list[Heading] = []
    gaps: list[str] = []
    error: str = ""


def find_chromium() -> str:
    """The browser that GAAI_CHROMIUM names, or else one in a usual place."""
    if named := os.environ.get(VARIABLE):
        if found := shutil.which(os.path.expanduser(named)):
            return found
        raise CannotRun(f"{VARIABLE} names {named}, which is no program", mend=_HOW_TO_GET)
    for candidate in (*_NAMES, *map(os.path.expandvars, _PLACES)):
        if found := shutil.which(candidate):
            return found
    raise CannotRun("a PDF is printed by Chromium, and none was found", mend=_HOW_TO_GET)


def print_page(site: Path, html: str, work: Path) -> tuple[bytes, Report]:
    """Print `html` as a page at the top of a built site. Chromium keeps its files in `work`."""
    (site / _PAGE).write_bytes(html.encode())
    (pdf := work / "printed.pdf").unlink(missing_ok=True)
    report: Report | None = None
    reported = threading.Event()

    def answer(call: Call) -> None:
        nonlocal report
        if call.path != "/gaai-report":
            return _send_file(call, site.resolve())
        if call.method == "POST":
            report = Report.model_validate_json(call.body)
            reported.set()
        reported.wait()  # Chromium prints when a page has loaded, so this picture is held back until then
        return call.reply(404, [], b"")

    with listening(answer) as address:
        try:
            log_tail = _run(f"{address}/{_PAGE}", pdf, work)
        finally:
            reported.set()
    if report and report.error:
        message = f"the pages could not be gathered: {report.error}"
        raise CannotRun(message, mend="update Chromium, or correct the theme's main.html")
    if not (report and pdf.is_file() and b"%%EOF" in (content := pdf.read_bytes())[-32:]):
        mend = f"check that this browser starts, or set {VARIABLE} to another"
        raise CannotRun(f"{find_chromium()} printed nothing", detail=log_tail, mend=mend)
    return content, report


def _send_file(call: Call, site: Path) -> None:
    file = (site / unquote(urlsplit(call.path).path).lstrip("/")).resolve()
    file = file / "index.html" if os.path.isdir(file) else file
    if file.is_relative_to(site) and os.path.isfile(file):
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        call.reply(200, [("Content-Type", kind)], file.read_bytes())
    else:
        call.reply(404, [], b"")


def _run(url: str, pdf: Path, work: Path) -> str:
    """Return the last lines that Chromium wrote."""
    is_root = sys.platform != "win32" and os.geteuid() == 0  # its sandbox refuses to start for root
    line = [find_chromium(), *_FLAGS, *(["--no-sandbox"] if is_root else [])]
    line += [f"--user-data-dir={work / 'profile'}", f"--print-to-pdf={pdf}", url]
    with (log := work / "chromium.log").open("wb") as file:
        try:
            subprocess.run(line, stdin=subprocess.DEVNULL, stdout=file, stderr=file, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            mend = "look for a script or a picture in the pages that never finishes loading"
            raise CannotRun(f"Chromium had not printed after {_SECONDS} s", mend=mend) from None
    return "\n".join(log.read_text("utf-8", "replace").splitlines()[-8:])
