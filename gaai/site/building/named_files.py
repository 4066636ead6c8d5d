"""The files that lie where MkDocs or gaai looks, and that are published only if the author names them.

These are the media under lessons/, and whatever git ignores. A page names one by a link; so do mkdocs.yml,
the theme's templates, and any script, style sheet or HTML file that is published itself.
"""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from gaai.engine import Course
from gaai.engine.checking.privacy import IGNORED, PUBLISH_IGNORED, privacy_of
from gaai.engine.source import references
from gaai.engine.source.config import read_config, with_variables
from gaai.engine.source.lessons import FOLDER
from gaai.errors import GaaiError, Mistake
from gaai.files import shown_path
from gaai.runtime.outputs.views import VIEWS
from gaai.site import setup

_UNLINKED = "nothing links to it"
_MOST_LISTED = 10
_MOST_ENDINGS = 50
_REFERRING = (".html", ".htm", ".svg", ".css", ".js", ".mjs", ".json", ".webmanifest")


class NamedFiles:
    """For the build of one language. `left_out` says for each file that isn't published why that is."""

    def __init__(self, config: MkDocsConfig, course: Course) -> None:
        self._config, self._course, self._privacy = config, course, privacy_of(course)
        custom = [Path(config.theme.custom_dir).resolve()] if config.theme.custom_dir else []
        self._folders = [course.docs, *custom, course.root / FOLDER, course.root / VIEWS]
        self._unnamed: dict[str, tuple[File, str]] = {}
        self._conditional: set[str] = set()
        self.left_out: dict[str, str] = {}

    def leave_out_pages(self, files: Files) -> list[GaaiError]:
        """Before the navigation is made, so that not even their titles get out."""
        pages = {file.src_uri: file for file in files if file.is_documentation_page()}
        held = {name: reason for name, file in pages.items() if (reason := self._why_held_back(file))}
        if not held:
            return []
        self._conditional |= set(held)
        named = self._configured | {"index.md", "README.md"}
        unread = [file for name, file in pages.items() if name not in held]
        while held:
            for file in unread:
                with suppress(OSError, UnicodeError):  # it is reported when its page is read
                    addresses = references.in_markdown(file.content_string)
                    named |= references.resolved(addresses, posixpath.dirname(file.src_uri))
            found = [
                name for name in held if held[name] == IGNORED and self._is_page_named(pages[name], named)
            ]
            if not (unread := [pages[name] for name in found]):
                break
            held = {name: reason for name, reason in held.items() if name not in found}
        for name, reason in held.items():
            files.remove(pages[name])
            if pages[name].inclusion.is_included():
                self.left_out[self._name(pages[name])] = reason
        if self._config.nav:
            setup.remove_from_nav(self._config.nav, held)
        return [
            cannot_publish(self._name(pages[name]), reason)
            for name, reason in held.items()
            if self._is_page_named(pages[name], named)
        ]

    def hold(self, files: Files) -> None:
        """Note the other files that need naming. They stay for now, so that links find them."""
        for file in files:
            if not file.is_documentation_page() and (reason := self._why_held_back(file)):
                self._unnamed[file.src_uri] = file, reason
        self._conditional |= set(self._unnamed)

    def offer_again(self, files: Files) -> None:
        """A preview is about to render a page again, which may now name one more."""
        for name, (file, _) in self._unnamed.items():
            if name not in files.src_uris:
                files.append(file)

    def needs_naming(self, file: File) -> bool:
        """Whether the site has a file only for as long as something names it."""
        return file.src_uri in self._conditional

    def lacks_page(self, looked_up: Mapping[str, str | None]) -> bool:
        """Whether a link now leads to a page that was left out."""
        return any(name in self._conditional for name, found in looked_up.items() if found is None)

    def named_by(self, pages: Collection[Page], looked_up: Collection[str], files: Files) -> set[str]:
        """The names of the files that rendered pages refer to, given what their links have looked up."""
        if not self._unnamed:
            return set()
        named = {file.src_uri for file in filter(None, map(files.get_file_from_path, looked_up))}
        endings = _endings(self._unnamed.keys() - named)
        for page in pages:
            html = f"{page.content}<meta {page.meta}>"
            if any(ending in html for ending in endings):
                named |= self._resolved(references.in_html(html), page.file)
        return named

    def settle(
        self, files: Files, named: set[str], *, whole: bool
    ) -> tuple[list[File], dict[str, list[GaaiError]]]:
        """Take out what nothing names. Give what has been let in, and the problems of what can't be."""
        admitted: list[File] = []
        problems: dict[str, list[GaaiError]] = {}
        if whole and self._unnamed:
            others = [file for file in files if file.src_uri not in self._unnamed and self._folder_of(file)]
            named = named | self._configured | self._named_in(others) | self._named_in_templates()
        while found := [name for name in self._unnamed if self._is_named(name, named)]:
            problems |= {name: [problem] for name in found if (problem := self._refusal(name))}
            new = [self._unnamed.pop(name)[0] for name in found if name not in problems]
            admitted += new
            named = self._named_in(new)
        for name, (file, reason) in self._unnamed.items():
            if name in files.src_uris:
                files.remove(file)
            if whole and file.inclusion.is_included():
                self.left_out[self._name(file)] = reason
        return admitted, problems

    def secrets_in(self, file: File) -> list[GaaiError]:
        """What forbids copying a file into the site. Pictures and films are not searched."""
        if file.is_documentation_page() or file.inclusion.is_excluded() or not self._folder_of(file):
            return []
        path = Path(file.abs_src_path or "")
        is_searched = path.suffix.lower() in (".svg", ".pdf") or not setup.is_media(path)
        return self._privacy.in_file(path) if is_searched and path.is_file() else []

    @cached_property
    def _configured(self) -> set[str]:
        """What the configuration names."""
        config, course = self._config, self._course
        listed = with_variables(read_config(course.config_file)).get("nav")
        # gaai has added every lesson to the nav, so only the file tells which of them the author listed.
        lessons = {shown_path(path, course.root) for path in course.pages}
        given = [each for each in _strings(config.nav) if each not in lessons]
        given += _strings([listed, course.settings.notebooks, dict(config.theme), dict(config.extra)])
        given += map(str, (*config.extra_css, *config.extra_javascript, *config.extra_templates))
        return references.resolved(given, "")

    def _folder_of(self, file: File) -> Path | None:
        """The course's folder that a file comes from; None for that of a theme, a plugin or a package."""
        path, root = file.abs_src_path or "", self._course.root
        if path.startswith(os.path.join(self._config.docs_dir, "")):
            return self._course.docs
        folders = (each for each in self._folders if path.startswith(os.path.join(each, "")))
        return next(folders, root if file.src_dir == str(root) else None)

    def _why_held_back(self, file: File) -> str:
        if (folder := self._folder_of(file)) is None:
            return ""
        is_media = folder == self._course.root / FOLDER and not file.is_documentation_page()
        return self._privacy.why_held_back(file.abs_src_path or "", folder) or (_UNLINKED if is_media else "")

    def _refusal(self, name: str) -> GaaiError | None:
        """Naming an ignored file publishes it, but not a PDF among the lessons: it may be an answer key."""
        file, reason = self._unnamed[name]
        is_document = self._folder_of(file) == self._course.root / FOLDER and name.lower().endswith(".pdf")
        if reason == _UNLINKED or (reason == IGNORED and not is_document):
            return None
        return cannot_publish(self._name(file), reason)

    def _is_page_named(self, file: File, named: set[str]) -> bool:
        """A link to an ignored folder names its pages, and a page's name stands for its translations."""
        name, (stem, ending) = file.src_uri, posixpath.splitext(file.src_uri)
        folders = (each for each in _folders_above(name) if f"{file.src_dir}/{each}" in self._privacy.ignored)
        forms = {name, posixpath.normpath(file.url), self._name(file), *folders}
        if self._course.default_language:
            forms |= {posixpath.splitext(stem)[0] + ending, re.sub(r"^[a-z]{2}([-_]\w+)?/", "", name)}
        return not named.isdisjoint(forms)

    def _is_named(self, name: str, named: set[str]) -> bool:
        file, reason = self._unnamed[name]
        if not named.isdisjoint({name, file.dest_uri, getattr(file, "norm_src_uri", name)}):
            return True
        if file.src_uri.endswith("/index.html") and posixpath.dirname(file.dest_uri) in named:
            return True
        return reason == IGNORED and any(f"{folder}/" in named for folder in _folders_above(name))

    def _named_in(self, files: Iterable[File]) -> set[str]:
        named: set[str] = set()
        endings = _endings(self._unnamed)
        for file in files:
            if file.src_uri.lower().endswith(_REFERRING) and not file.inclusion.is_excluded():
                text = file.content_bytes.decode(errors="replace")
                is_markup = file.src_uri.lower().endswith((".html", ".htm", ".svg"))
                if any(ending in text for ending in endings):
                    addresses = references.in_html(text) if is_markup else references.in_script(text)
                    named |= self._resolved(addresses, file)
                # A generated site, such as an API's reference, may load any file of its folder.
                folder = os.path.dirname(file.abs_src_path or "")
                if file.is_static_page() and folder in self._privacy.ignored:
                    named.add(f"{posixpath.dirname(file.src_uri)}/")
        return named

    def _named_in_templates(self) -> set[str]:
        custom = self._config.theme.custom_dir
        templates = Path(custom).rglob("*.html") if custom else ()
        text = "\n".join(path.read_text("utf-8", "replace") for path in templates)
        return references.resolved(references.in_script(text), "")

    def _resolved(self, addresses: Iterable[str], file: File) -> set[str]:
        site = self._config.site_url or "/"
        mount = "/" + site.partition("//")[2].partition("/")[2]
        local = (f"/{each.removeprefix(site)}" if each.startswith(site) else each for each in addresses)
        local = (f"/{each.removeprefix(mount)}" if each.startswith(mount) else each for each in local)
        return references.resolved(local, posixpath.dirname(file.dest_uri), posixpath.dirname(file.src_uri))

    def _name(self, file: File) -> str:
        return shown_path(file.abs_src_path or file.src_uri, self._course.root)


def left_out_notice(builds: Iterable[NamedFiles]) -> list[str]:
    """What to tell of the files that no language's build has published."""
    first, *others = (each.left_out for each in builds)
    names = [f"{name} ({why})" for name, why in first.items() if all(name in each for each in others)]
    more = f", and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    mend = "To publish one, link to it from a page or list it in nav."
    return [f"Not published: {', '.join(names[:_MOST_LISTED])}{more}. {mend}"] if names else []


def cannot_publish(name: str, reason: str) -> Mistake:
    """The problem of a private file that something links to."""
    copying = "do without it; or, if anyone may read it, link to a copy of it in the course"
    mend = PUBLISH_IGNORED.format(file=name) if reason == IGNORED else copying
    return Mistake(f"{name} is linked to, and can't be published: {reason}", mend=mend)


def _endings(names: Iterable[str]) -> set[str]:
    """Texts of which any address of these files has one. A page without them need not be parsed."""
    # An address may leave out index.html, or the language in pic.fr.png, and it escapes other characters.
    last = (re.split(r"[^\w.-]", name, flags=re.ASCII)[-1] for name in names)
    endings = {"" if each == "index.html" else re.sub(r".*\..*(?=\.)", "", each) for each in last}
    return endings if len(endings) <= _MOST_ENDINGS else {posixpath.splitext(each)[1] for each in endings}


def _folders_above(name: str) -> Iterator[str]:
    while name := posixpath.dirname(name):
        yield name


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
