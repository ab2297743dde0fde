"""One HTML page that holds a whole comparison, and asks nothing of the network."""

from collections.abc import Sequence
from functools import partial

from mrg import pages
from mrg.comparison import finding_tables, tables
from mrg.comparison.comparing import Comparison
from mrg.comparison.page import charts
from mrg.comparison.ranking import Results, pairs, verdicts
from mrg.comparison.tables import SYNTHETIC, notes, subsets
from mrg.scoring.finding_rows import WAY, FindingRow
from mrg.scoring.significance import LEVEL


def _errors(rows: Sequence[FindingRow]) -> list[tuple[str, str]]:
    """List one draft's errors, each as its kind in words and its finding."""
    kinds = finding_tables.KINDS
    return [(kind, row.name) for n, kind in enumerate(kinds) for row in rows if row.mistakes[n]]


def render(results: Results, comparison: Comparison) -> str:
    """Render the page. `comparison` must be redacted, as its texts are shown."""
    studies = [
        {
            "id": study.id,
            "abnormal": abnormal,
            "indication": study.indication,
            "reference": study.report,
            "drafts": [drafts[number] for drafts in comparison.drafts.values()],
            "errors": [_errors(findings[number]) for findings in comparison.findings.values()],
        }
        for number, (study, abnormal) in enumerate(zip(comparison.studies, comparison.abnormal, strict=True))
    ]
    return pages.render(
        f"{__name__}/page.html",
        [f"{__name__}/page"],
        results=results,
        synthetic=SYNTHETIC if results["synthetic"] else "",
        notes=notes({**results, "synthetic": False}),  # The header says so.
        browser={"systems": list(comparison.drafts), "studies": studies},
        tables=tables,
        finding_tables=finding_tables,
        ways=list(results["systems"][0]["findings"]),
        main_way=WAY,
        charts=charts,
        pairs=pairs,
        subsets=subsets(results),
        verdicts=partial(verdicts, results, comparison.warnings),
        level=LEVEL,
    )
