"""The templates of a page's blocks. A reader's browser imports this too, so it needs pure Python alone."""

import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from gaai import terminal
from gaai.errors import GaaiError, Mistake, printable
from gaai.files import shown_path
from gaai.pages.words import gettext_for
from gaai.render import charts
from gaai.render.rich import safe_markdown, verbatim
from gaai.runtime.events import View
from gaai.runtime.outputs.views import VIEWS


def templates(root: Path, labels: Mapping[str, str] | None = None) -> jinja2.Environment:
    """The templates here, behind the course's own in views/. `labels` translates gaai's English words."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(
            [root / VIEWS, Path(__file__).parent / "templates"], encoding="utf-8-sig"
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "chart_files": charts.chart_files,
        "chart_json": charts.chart_json,
        "markdown": safe_markdown,
        "verbatim": verbatim,
        "printable": printable,
        "plain": terminal.plain,
    }
    environment.globals["gettext"] = gettext_for(labels or {})
    return environment


def render_view(environment: jinja2.Environment, root: Path, view: View, step: str, **names: Any) -> Markup:
    """A view through its template, which gets `data` and the other `names`."""
    name = f"{view.kind}.html"
    try:
        return Markup(environment.get_template(name).render(names, data=view.data))
    except jinja2.TemplateNotFound as error:
        message = f"step {step} has a view whose template {VIEWS}/{error.name} does not exist"
        raise Mistake(message, mend="create it, or correct the name given to view()") from None
    except GaaiError:
        raise
    except Exception as error:
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if each.filename.endswith(".html")
        ]
        raise Mistake(
            f"{type(error).__name__}: {error}",
            file=shown_path(frames[-1].filename, root) if frames else f"{VIEWS}/{name}",
            line=frames[-1].lineno if frames else None,
            mend=f"correct the template, or the data that step {step} gives it",
        ) from None
