"""One HTML page that holds a whole comparison, and asks nothing of the network."""

from mrg import pages
from mrg.comparison import tables
from mrg.comparison.comparing import Comparison
from mrg.comparison.page import charts
from mrg.comparison.verdicts import SYNTHETIC, Results, notes, pairs, subsets, verdicts
from mrg.core.evaluation.significance import LEVEL


def render(results: Results, comparison: Comparison) -> str:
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
    return pages.render(
        f"{__name__}/page.html",
        [f"{__name__}/page"],
        results=results,
        synthetic=SYNTHETIC if results["synthetic"] else "",
        notes=[note for note in notes(results) if note != SYNTHETIC],
        browser={"systems": list(comparison.drafts), "studies": studies},
        tables=tables,
        charts=charts,
        pairs=pairs,
        subsets=subsets(results),
        verdicts=verdicts,
        level=LEVEL,
    )
