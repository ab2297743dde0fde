"""Pages that are one file each, and ask nothing of the network. A file is named `PACKAGE/NAME`."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from mrg.pages.charts import curve


def _file(name: str) -> Traversable:
    package, file = name.split("/")
    return files(package) / file


def _read(name: str) -> str:
    return _file(name).read_text(encoding="utf-8")


_TEMPLATES = Environment(loader=FunctionLoader(_read), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
_TEMPLATES.globals["curve"] = curve
_TEMPLATES.policies["json.dumps_kwargs"] = {"sort_keys": False}


def _joined(parts: Sequence[str], suffix: str) -> str:
    return "\n".join(_read(part + suffix) for part in parts if _file(part + suffix).is_file())


def script_hash(parts: Sequence[str]) -> str:
    """Return the hash by which a page's policy lets the script of these parts run, and no other."""
    return base64.b64encode(hashlib.sha256(_joined(parts, ".js").encode()).digest()).decode()


def render(template: str, parts: Sequence[str], /, **context: Any) -> str:
    """Render a template with one script and one style sheet, joined from the `.js` and `.css` files of `parts`.

    For one that extends `base.html`, `context` must hold `synthetic`, and `browser`, which the script finds as JSON in
    the element `data`.
    """
    return _TEMPLATES.get_template(template).render(
        style=_joined([f"{__name__}/theme", *parts], ".css"),
        script=_joined(parts, ".js"),
        script_hash=script_hash(parts),
        **context,
    )
