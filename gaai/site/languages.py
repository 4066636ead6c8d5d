"""Working beside mkdocs-static-i18n, which takes pages from docs/ alone and makes each file anew."""

import os

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from gaai.site.setup import LessonFile


def lend(files: Files, config: MkDocsConfig) -> dict[str, File]:
    """Pass the lessons off as pages of docs/. Return them, and the files that are kept from it."""
    lent = {file.src_uri: file for file in files if isinstance(file, LessonFile) or file.abs_src_path is None}
    for name, file in lent.items():
        files.remove(file)
        if name.endswith(".md"):
            files.append(File(name, config.docs_dir, config.site_dir, config.use_directory_urls))
    return lent


def take_back(files: Files, lent: dict[str, File], config: MkDocsConfig) -> None:
    """Give the plugin's copies their true sources."""
    for name, file in lent.items():
        if not name.endswith(".md"):
            files.append(file)
        elif (copy := files.src_uris.get(name)) and copy.abs_src_path == os.path.join(
            config.docs_dir, copy.src_path
        ):
            copy.__class__, copy.abs_src_path, copy.src_dir = LessonFile, file.abs_src_path, file.src_dir
            vars(copy)["edit_uri"] = file.edit_uri
