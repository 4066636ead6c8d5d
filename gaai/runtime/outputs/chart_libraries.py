"""Having Plotly, Altair and Bokeh hand over a chart's data, instead of opening a browser.

They are the author's packages, on which gaai doesn't depend: it uses one only once the lesson has.
"""

import json
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from gaai.errors import Mistake
from gaai.runtime.libraries import AfterImport
from gaai.runtime.outputs.charts import BOKEH, BOKEH_PARTS, PLOTLY
from gaai.runtime.outputs.receiver import show_bundle
from gaai.runtime.session import current

_PICTURES = {"png", "jpeg", "jpg", "svg"}


def adapt_chart_libraries() -> None:
    """Each is adapted only if the lesson imports it."""
    AfterImport("plotly.io._renderers", _adapt_plotly)
    AfterImport("plotly.offline.offline", lambda module: setattr(module, "init_notebook_mode", _load_nothing))
    AfterImport("altair", _adapt_altair)
    AfterImport("bokeh.io.showing", _adapt_bokeh)
    in_notebook = {"load_notebook": _load_nothing, "push_notebook": _refuse_push}
    AfterImport("bokeh.io.notebook", lambda module: vars(module).update(in_notebook))


def _adapt_plotly(module: Any) -> None:
    renderers, show_picture = module.renderers, module.show
    for name in set(renderers) - _PICTURES:
        renderers[name] = renderers["plotly_mimetype"]
    renderers.default = "plotly_mimetype"

    def show(fig: Any, renderer: str | None = None, validate: bool = True, **options: Any) -> None:
        if _PICTURES.intersection((renderer or renderers.default or "").split("+")):
            show_picture(fig, renderer, validate, **options)
            return
        figure = json.loads(import_module("plotly.io").to_json(fig, validate))
        size = {side: options[side] for side in ("width", "height") if options.get(side)}
        figure |= {"layout": figure.get("layout", {}) | size, "config": options.get("config") or {}}
        show_bundle({PLOTLY: figure})

    module.show = show


def _adapt_altair(altair: Any) -> None:
    def show(chart: Any) -> None:
        forms = chart._repr_mimebundle_()
        show_bundle(forms[0] if isinstance(forms, tuple) else forms)

    as_html = altair.renderers.get()
    altair.renderers.register("browser", lambda spec, **_: as_html(spec))
    altair.TopLevelMixin.show = show  # its own needs IPython
    altair.utils.display_traceback = raise_again  # it would print what is wrong with a chart, and go on


def _adapt_bokeh(module: Any) -> None:
    def show(obj: Any, *_: object, **__: object) -> None:
        for each in obj if isinstance(obj, Sequence) else [obj]:
            show_bundle(_bokeh_bundle(each))

    module.show = show
    import_module("bokeh.models").LayoutDOM._repr_mimebundle_ = _bokeh_bundle


def _bokeh_bundle(model: Any, **_: object) -> dict[str, Any]:
    embed, bundle, io, base, resources = (
        import_module(f"bokeh.{name}") for name in ("embed", "embed.bundle", "io", "model", "resources")
    )
    if not isinstance(model, base.Model):
        mend = "show a figure or a layout; an application needs Bokeh's server, which a site doesn't have"
        raise Mistake(f"a page can't show Bokeh's {type(model).__name__}", mend=mend)
    for kind in (type(each) for each in model.references()):
        if not kind.__view_module__.startswith("bokeh.") and not issubclass(kind, base.DataModel):
            raise Mistake(f"the chart needs the extension {kind.__name__}", mend="use Bokeh's own models")
    for error in import_module("bokeh.core.validation").check_integrity(model.references()).error:
        message = f"Bokeh can't draw this chart: {error.text}"  # it would only log that, and draw nothing
        raise Mistake(message, detail=error.extra or "", mend="correct the chart")
    scripts = str(bundle.bundle_for_objs_and_resources([model], resources.CDN).js_urls)
    needs = [part for part in BOKEH_PARTS if f"bokeh-{part}" in scripts]
    return {BOKEH: {"doc": embed.json_item(model, theme=io.curdoc().theme)["doc"], "needs": needs}}


def _load_nothing(*_: object, **__: object) -> None:
    """The site loads a library where a chart needs it."""
    current.redraws.is_new = True


def _refuse_push(**_: object) -> NoReturn:
    raise Mistake("push_notebook can't change a chart that a page has shown", mend="show the chart again")


def raise_again(**_: object) -> NoReturn:
    """Stand in for a function that shows the error which is being handled."""
    raise
