"""One HTML page that holds a whole comparison, and asks nothing of the network.

Its tables and main verdicts are HTML. What depends on a choice is drawn by the scripts, from compressed data.
"""

import base64
import json
import zlib
from itertools import islice

from mrg import pages
from mrg.comparison import finding_tables, tables
from mrg.comparison.comparing import Comparison
from mrg.comparison.page import origins, rankings, studies
from mrg.comparison.ranking import Results, verdicts
from mrg.comparison.tables import SYNTHETIC, notes
from mrg.scoring.finding_rows import WAY
from mrg.scoring.significance import LEVEL

_PARTS = ("packs", "rankings", "sorting", "recipes", "studies", "page")
_MOST_PLAIN = 500_000
"""A pack of more characters is compressed. Below that, the file can still be searched for a name."""


def _packed(content: object) -> str:
    """Return data for `unpack` in packs.js, which opens only the packs that the reader's choices need."""
    text = json.dumps(content, separators=(",", ":"))
    return text if len(text) <= _MOST_PLAIN else base64.b64encode(zlib.compress(text.encode())).decode()


def render(results: Results, comparison: Comparison) -> str:
    """Render the page. `comparison` must be redacted, as its texts are shown."""
    names, findings = [system["name"] for system in results["systems"]], studies.finding_names(comparison)
    subsets = rankings.described_subsets(results)
    browser = {
        "systems": names,
        "recipes": list(map(origins.recipe_settings, results["systems"])),
        "subsets": subsets,
        "findings": findings,
        "kinds": finding_tables.KINDS,
        "rankings": list(map(_packed, rankings.by_score(results, comparison.warnings))),
        "studies": _packed(studies.of_references(comparison, findings)),
        "drafts": [_packed(studies.of_system(comparison, name, findings)) for name in names],
    }
    # The subgroups come last, and share one table.
    subset_tables = islice(tables.subset_tables(results), len(tables.subsets(results)) - len(results["subgroups"]))
    return pages.render(
        f"{__name__}/page.html",
        ["mrg.pages/dom", *(f"{__name__}/{part}" for part in _PARTS)],
        results=results,
        synthetic=SYNTHETIC if results["synthetic"] else "",
        notes=notes({**results, "synthetic": False}),  # The header says so.
        browser=browser,
        tables=tables,
        subset_tables=subset_tables,
        finding_tables=finding_tables,
        ways=list(results["systems"][0]["findings"]),
        main_way=WAY,
        columns=studies.subgroups_by_column(comparison),
        origins=origins.origins(results),
        verdicts=verdicts(results, comparison.warnings, results["rank_by"]),
        level=LEVEL,
    )
