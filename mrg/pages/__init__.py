"""Pages that are one file each, and ask nothing of the network. A file is named `PACKAGE/NAME`."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from mrg.pages.charts import curve


def _read(name: str) -> str:
    package, file = name.split("/")
    return (files(package) / file).read_text(encoding="utf-8")


_TEMPLATES = Environment(loader=FunctionLoader(_read), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
_TEMPLATES.globals["curve"] = curve


def render(template: str, assets: str, **context: Any) -> str:
    """A template that extends `base.html`, with the `page.js` and `page.css` of the package `assets`.

    `context` must hold `synthetic`, and `browser`, which the script finds as JSON in the element `data`.
    """
    script = _read(f"{assets}/page.js")
    return _TEMPLATES.get_template(template).render(
        style=_read(f"{__name__}/theme.css") + _read(f"{assets}/page.css"),
        script=script,
        # The page's policy lets this one script run, and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **context,
    )
