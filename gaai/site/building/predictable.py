"""Whether a site has only such plugins and extensions that a page can be rendered without the others."""

import re
from collections.abc import Iterator
from typing import Any

from mkdocs.config.defaults import MkDocsConfig

from gaai.site.building.expander import Expander

# These read nothing but the page and the settings. Any other may read what the page cache doesn't watch.
_KNOWN_PLUGINS = {"gaai", "i18n", "macros", "mermaid2", "material/search"}
_KNOWN_EXTENSIONS = re.compile(
    r"pymdownx\.(?!b64).*|(markdown\.extensions\.)?(abbr|admonition|attr_list|codehilite|def_list|extra|fenced_code"
    r"|footnotes|legacy_attrs|legacy_em|md_in_html|meta|nl2br|sane_lists|smarty|tables|toc|wikilinks)"
)
_KNOWN_PACKAGES = ("pymdownx.", "material.", "markdown.")


def unforeseeable(config: MkDocsConfig, expander: Expander) -> str:
    """The names of whatever turns the cache of pages off, if anything does."""
    return ", ".join(dict.fromkeys(_obstacles(config, expander)))


def _obstacles(config: MkDocsConfig, expander: Expander) -> Iterator[str]:
    if config.theme.name != "material":
        yield f"the theme {config.theme.name or 'in custom_dir'}"
    for name in (re.sub(r" #\d+$", "", name) for name in config.plugins):
        if name in config["hooks"]:
            yield f"the hook {name}"
        elif name not in _KNOWN_PLUGINS:
            yield f"the plugin {name.removeprefix('material/')}"
    if expander.has_hooks:
        yield "the macros' on_pre_page_macros or on_post_page_macros"
    for name in expander.jinja_extensions:
        if not name.startswith("jinja2.ext."):
            yield f"the Jinja extension {name}"
    for name in config.markdown_extensions:
        if isinstance(name, str) and not _KNOWN_EXTENSIONS.fullmatch(name):
            yield f"the extension {name}"
    for name, options in config.mdx_configs.items():
        for each in _leaves(options):
            function = getattr(each, "func", each)
            if callable(each) and not getattr(function, "__module__", "").startswith(_KNOWN_PACKAGES):
                yield f"the function {getattr(function, '__name__', 'that is given')} of the extension {name}"
            elif isinstance(each, str) and each in ("url_download", "custom_icons"):
                yield f"the option {each} of the extension {name}"


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value
