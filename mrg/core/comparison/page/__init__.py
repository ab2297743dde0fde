"""One HTML page that holds a whole comparison, and asks nothing of the network."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from mrg.core.comparison import grids
from mrg.core.comparison.comparing import Comparison
from mrg.core.comparison.page import charts
from mrg.core.comparison.paired import LEVEL
from mrg.core.comparison.verdicts import SYNTHETIC, Results, notes, pairs


def render(results: Results, comparison: Comparison) -> str:
    loader = PackageLoader(__name__, ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    script, style = ((files(__name__) / name).read_text(encoding="utf-8") for name in ("page.js", "page.css"))
    studies = [
        {
            "id": study.id,
            "abnormal": abnormal,
            "indication": study.indication,
            "reference": study.report,
            "drafts": [drafts[number] for drafts in comparison.drafts.values()],
        }
        for number, (study, abnormal) in enumerate(zip(comparison.studies, comparison.abnormal, strict=True))
    ]
    return environment.get_template("page.html").render(
        results=results,
        synthetic=SYNTHETIC if results["synthetic"] else "",
        notes=[note for note in notes(results) if note != SYNTHETIC],
        browser={"systems": list(comparison.drafts), "studies": studies},
        grids=grids,
        charts=charts,
        pairs=pairs,
        level=LEVEL,
        style=style,
        script=script,
        # The page's policy lets this one script run, and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
