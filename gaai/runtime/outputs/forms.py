"""Choosing what a page shows of a value's forms, which Jupyter's protocol gives by their media types."""

import base64
import gc
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from gaai.errors import Mistake
from gaai.runtime.events import Form, Picture
from gaai.runtime.outputs.charts import chart_form
from gaai.runtime.plain import to_json

Bundle = Mapping[str, Any]
READY = "application/vnd.gaai.form"  # what gaai has drawn itself, on its way through IPython
UNSHOWN = "text.unshown"  # a view that is a mistake, unless the page hides it
ISOLATED = "<!--isolated-->"
# The richest first.
DRAWN = (
    *("text/html", "text/markdown", "image/svg+xml", "text/latex"),
    *("image/png", "image/jpeg", "image/gif", "image/webp"),
)
# Each is asked first, with the bundle and its metadata, and gives None for what it doesn't know.
SPECIAL: list[Callable[[Bundle, Bundle], Form | None]] = [chart_form]

_SIGNATURES = {
    rb"\x89PNG\r\n\x1a\n": "png",
    rb"\xff\xd8\xff": "jpeg",
    b"GIF8": "gif",
    b"(?s)RIFF.{4}WEBP": "webp",
}
_BARE_REPR = re.compile(r"<[\w.<>]+ object( at 0x…)?>")
_SAYS_NOTHING = re.compile(r"<.*( object| at 0x…)>")
_RANDOM_ID = re.compile(r"(?<=^<DisplayHandle display_id=)[0-9a-f]{32}")
_NEEDS_JUPYTER = re.compile(r"\b(Jupyter|IPython|google\.colab)\.\w|(\brequire(js)?|\bjQuery|\$)(\.\w+)?\(")
# As in JupyterLab, a script gets its output's `element`, and its error is shown.
_RUN_SCRIPT = (
    "<div></div><script>try { new Function('element', %s)(document.querySelector('div')) }"
    " catch (error) { document.body.append(`Javascript Error: ${error.message}`) }</script>"
)
_ONLY_JUPYTER_DRAWS = re.compile(r"\w+/(javascript|pdf)|(image|audio|video)/.*")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,}")
# In a data frame, where the garbage collector can't find it.
_PLAIN_OBJECT_IN_HTML = re.compile(r"(?<=&lt;object object at )0x[0-9a-fA-F]{6,}")
_STRING_OR_DEFAULT_REPR = re.compile(
    r"""(?<!\w)b?(?:'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")
      | (?P<repr><(?:function\ \S+|[\w.<>]*\ ?object|Swig\ Object\ of\ type\ '[^']*')\ at\ )
        0x[0-9a-fA-F]{6,}(?=>)""",
    re.VERBOSE,
)


def form_of(bundle: Bundle, metadata: Bundle) -> Form:
    """The richest form that gaai can draw. Plain text doesn't stand in for what Jupyter would draw."""
    if isinstance(ready := bundle.get(READY), Form):
        return ready
    if special := next(filter(None, (each(bundle, metadata) for each in SPECIAL)), None):
        return special
    text = _RANDOM_ID.sub("…", _as_stored(bundle.get("text/plain", ""), is_repr=True))
    if kind := next((kind for kind in DRAWN if bundle.get(kind)), None):
        return _drawn(kind, bundle[kind], {**metadata, **(metadata.get(kind) or {})}, text)
    if (script := bundle.get("application/javascript")) and not _NEEDS_JUPYTER.search(script):
        code = json.dumps(script).replace("<", "\\u003c")
        return Form(text or script, "text.html", _RUN_SCRIPT % code, is_new=True)
    offered = [kind for kind, content in bundle.items() if content is not None and kind != "text/plain"]
    lacking = [kind for kind in offered if bundle[kind] != ""]
    is_enough = not (_SAYS_NOTHING.match(text) or any(map(_ONLY_JUPYTER_DRAWS.fullmatch, lacking)))
    if text and (is_enough or not offered):
        return Form(text)
    if "application/json" in lacking:
        data = to_json(bundle["application/json"], "the value")
        return Form(json.dumps(data, indent=2, ensure_ascii=False), is_new=True)
    return Form(text, UNSHOWN, lacking[0], is_new=True) if lacking else Form("", is_new=True)


def picture_form(content: bytes, alt: str, **more: Any) -> Form:
    """An image file as a display. `more` are further fields of the picture."""
    suffix = next((suffix for start, suffix in _SIGNATURES.items() if re.match(start, content)), "svg")
    if suffix == "svg":
        if b"<svg" not in content:
            mend = "pass SVG, PNG, JPEG, GIF, WebP or a Matplotlib figure"
            raise Mistake("the picture is of no known format", mend=mend)
        content = content.replace(b"\r\n", b"\n")
        if not re.search(rb"<svg[^>]*\sxmlns\s*=", content):  # a browser draws no file without it
            content = content.replace(b"<svg", b'<svg xmlns="http://www.w3.org/2000/svg"', 1)
    picture = Picture(str(alt), suffix, base64.b64encode(content).decode(), **more)
    return Form(f"[picture: {alt}]", "picture", picture)


def _drawn(kind: str, content: Any, metadata: Bundle, text: str) -> Form:
    if kind.startswith("image/"):
        if isinstance(content, str):
            content = content.encode() if kind == "image/svg+xml" else base64.b64decode(content)
        form = picture_form(content, metadata.get("alt") or "An image", css=_css(metadata))
        return form._replace(is_new=bool(metadata.get("alt")) or kind == "image/webp")
    source = _as_stored(content, is_repr=False)
    text = source if not text or _BARE_REPR.fullmatch(text) else text
    is_isolated = kind == "text/html" and bool(metadata.get("isolated"))
    return Form(text, kind.replace("/", "."), ISOLATED + source if is_isolated else source, is_isolated)


def _css(metadata: Bundle) -> str:
    """An image that has both sizes keeps its shape where the page is narrower than it."""
    sizes = (re.fullmatch(r"([\d.]+)(px|%)?", str(metadata.get(name))) for name in ("width", "height"))
    width, height = sizes
    rules = [f"width:{width[1]}{width[2] or 'px'}"] if width else []
    if height and "%" not in height[0] + "".join(rules):
        rules.append(f"aspect-ratio:{width[1]}/{height[1]}" if width else f"max-height:{height[1]}px")
    return ";".join([*rules, "background:#111"] if metadata.get("needs_background") == "dark" else rules)


def _as_stored(content: object, *, is_repr: bool) -> str:
    return str(to_json(_without_addresses(str(content), is_repr=is_repr), "the value"))


def _without_addresses(text: str, *, is_repr: bool) -> str:
    """Write `0x…` for the address of an object of this process.

    In a repr, Python's default form counts too, since its object may be gone. In a string it is data.
    """
    if is_repr and _ADDRESS.search(text):
        text = _STRING_OR_DEFAULT_REPR.sub(
            lambda found: f"{found['repr']}0x…" if found["repr"] else found[0], text
        )
    text = _PLAIN_OBJECT_IN_HTML.sub("0x…", text)
    if not (numbers := {int(each, 16) for each in _ADDRESS.findall(text)}):
        return text
    objects = gc.get_objects()
    addresses = numbers.intersection(map(id, objects))
    if addresses != numbers:  # the collector lists only the objects that can hold others
        addresses |= numbers.intersection(map(id, gc.get_referents(*objects)))
    return _ADDRESS.sub(lambda found: "0x…" if int(found[0], 16) in addresses else found[0], text)
