"""Fills a `Page`'s template, and returns one HTML file with its styles and script embedded.

The content security policy in `base.html` lets the browser fetch nothing from elsewhere, and run
only the script whose hash is computed here. So even a mistake in escaping cannot make a bot's name
run as code.
"""

import base64
import functools
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from upcard.core.version import __version__
from upcard.display import html
from upcard.reports.page import Page
from upcard.reports.svg import plot_html
from upcard.runtime.runs import Run

GENERATOR_TAG = '<meta name="generator" content="upcard'
"""Every report has this text near its start, which tells it from a file of the user's own."""

_FOLDER = Path(__file__).parent


def render(page: Page, run: Run) -> str:
    """Return the complete HTML of a run's page."""
    script = _static_file("overflow.js")
    if page.script:
        script += _static_file(page.script)
    template = _environment().get_template(page.template)
    return template.render(
        **page.parts,
        page=page,
        run=run,
        style=html.style() + _static_file("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def _static_file(name: str) -> Markup:
    return Markup((_FOLDER / "static" / name).read_text("utf-8"))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals["html"] = html
    environment.filters["plot"] = plot_html
    return environment
