"""Finding where a report contradicts itself."""

from collections.abc import Sequence

from mrg.core.contracts.extractor import Finding
from mrg.core.findings.comparison import by_name, denies, is_supported


def contradictions(findings: Sequence[Finding], impression: int | None = None) -> list[tuple[Finding, Finding]]:
    """Return the pairs of a report's findings that cannot both hold.

    A report may not deny what it calls present. Two lesions can differ in every detail, but one in the impression must
    be among those that were described above it.

    impression: where that section begins in the text, if there is one.
    """
    stated, pairs = by_name(findings), []
    for denial in (finding for finding in findings if not finding.stated):
        present = (finding for finding in stated.get(denial.name, ()) if finding.state == "present")
        if clash := next((finding for finding in present if denies(denial, finding)), None):
            pairs.append((denial, clash))
    for namesakes in stated.values() if impression else ():
        described = [finding for finding in namesakes if finding.span and finding.span[0] < (impression or 0)]
        concluded = namesakes[len(described) :] if described else []
        pairs += [(described[0], finding) for finding in concluded if not is_supported(finding, described)]
    return pairs
