"""Why a model gets a finding wrong, as far as its build has evidence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mrg.core.findings.topics import topic_of
from mrg.core.prediction.finding_warnings import UNLIKELY
from mrg.core.text import counted
from mrg.explain.error_cases import CasesByError
from mrg.scoring.finding_rows import FindingRow

Json = Mapping[str, Any]

_FEW_TESTED, _FEW_TRAINED = 5, 30
_OFTEN = 0.2
"""An error is frequent if it is in this share of the cases that could have it."""
_GOOD_AUC = 0.8


class Cause(NamedTuple):
    """A few words for the table, and the evidence for them."""

    brief: str
    evidence: str


def at_chance(record: Json, rows: Sequence[FindingRow]) -> list[str]:
    """List the topics that were at chance in validation, but for findings on which the test drafts beat chance."""
    beaten = {row.name for row in rows if row.lead_low is not None and row.lead_low > 0}
    return [topic for topic in record.get("findings", {}).get("unknowable") or () if topic not in beaten]


def unread_images(record: Json) -> int:
    """Count the data's images that a model of images has no place for."""
    return int(record["data"]["image_counts"]["unread"]) if "images" in record["inputs"] else 0


def _aucs(metrics: Json) -> dict[str, Json]:
    return {topic.casefold(): auc for topic, auc in metrics.get("classifier", {}).get("auc", {}).items()}


def _of_data(row: FindingRow, record: Json) -> Iterator[Cause]:
    trained = record["findings"]["cases"].get(row.name, 0)
    if trained < _FEW_TRAINED:
        evidence = f"It is in {counted(trained, 'training report')}, which is little to learn from."
        yield Cause(counted(trained, "training case"), evidence)


def _of_drafts(row: FindingRow, record: Json) -> Iterator[Cause]:
    stated = row.found + row.invented
    guessed = row.cases >= _FEW_TESTED and row.lead_low is not None and row.lead_low <= 0
    if not stated:
        yield Cause("never stated", "No test draft states it.")
    elif guessed:
        evidence = "The same drafts, given to other studies, are not clearly worse at it."
        yield Cause("no better than shuffled", evidence)
    if guessed and (unread := unread_images(record)):
        evidence = f"The model has no place for {counted(unread, 'image')} of the data, and it may show only in those."
        yield Cause("some images are not read", evidence)
    if row.name in at_chance(record, [row]):
        yield Cause("at chance", "On the validation studies it was no better than chance, so drafts mark it.")
    if stated and abs(row.missed - row.invented) >= max(_FEW_TESTED, _OFTEN * row.cases):
        evidence = f"It is in {counted(stated, 'draft')} and in {counted(row.cases, 'reference')}."
        yield Cause("stated too often" if stated > row.cases else "stated too seldom", evidence)


def _of_classifier(row: FindingRow, metrics: Json) -> Iterator[Cause]:
    if not (auc := _aucs(metrics).get(row.name.casefold())) or row.cases < _FEW_TESTED:
        return
    score = f"The classifier's AUC for it is {auc['value']:.2f} ({auc['low']:.2f}–{auc['high']:.2f})"
    if auc["low"] <= 0.5:
        yield Cause("classifier cannot see it", f"{score}, which is not clearly above guessing.")
    elif auc["value"] < _GOOD_AUC:
        yield Cause(f"classifier is weak (AUC {auc['value']:.2f})", f"{score}: it tells these studies apart poorly.")
    elif row.missed > row.found:
        yield Cause("classifier sees it, drafts do not", f"{score}, and yet the drafts miss most cases.")


def _of_probabilities(row: FindingRow, wrong: CasesByError) -> Iterator[Cause]:
    missed, invented = wrong.get("missed", []), wrong.get("invented", [])
    likely = sum(any(finding.name == row.name for finding in case.draft.omitted) for case in missed)
    if likely > _OFTEN * len(missed):
        evidence = f"In {likely} of the {len(missed)} missed cases, the draft lists it as likely but left out."
        yield Cause("known, but left out", evidence)
    levels = [[f.probability for f in case.draft.findings if f.name == row.name and f.stated] for case in invented]
    doubted = sum(all(level is not None and level < UNLIKELY for level in each) for each in levels)
    if doubted > _OFTEN * len(invented):
        evidence = f"In {doubted} of the {len(invented)} invented cases, the draft marks it as probably wrong."
        yield Cause("stated though unlikely", evidence)


def _of_details(row: FindingRow, metrics: Json) -> Iterator[Cause]:
    for detail, count in (("side", row.wrong_side), ("size", row.wrong_size), ("change", row.wrong_change)):
        if count and count >= _OFTEN * row.found:
            evidence = f"The {detail} is wrong in {count} of the {counted(row.found, 'case')} that it finds."
            aucs = ((side, _aucs(metrics).get(topic_of(row.name.casefold(), side))) for side in ("left", "right"))
            if detail == "side" and (sides := [f"{auc['value']:.2f} for {side}" for side, auc in aucs if auc]):
                evidence += f" The classifier's AUC is {' and '.join(sides)}."
            yield Cause(f"wrong {detail}", evidence)


def causes(row: FindingRow, wrong: CasesByError, record: Json, metrics: Json) -> list[Cause]:
    """List the evidence on one finding's errors, the most telling first. A finding that is seldom wrong needs none."""
    listed = list(_of_details(row, metrics))
    if row.missed + row.invented > _OFTEN * row.cases:
        sources = (_of_data(row, record), _of_drafts(row, record), _of_classifier(row, metrics))
        of_name = [cause for source in sources for cause in source]
        listed = [*of_name, *listed] if 2 * (row.missed + row.invented) >= row.errors else [*listed, *of_name]
        listed += _of_probabilities(row, wrong)
    elif row.errors and row.f1_shuffled is not None and row.f1_shuffled > 1 - _OFTEN:
        evidence = "So many references state it that drafts of other studies score almost as well."
        listed.append(Cause("in most studies, so F1 says little", evidence))
    if row.cases < _FEW_TESTED:
        evidence = f"It is in {counted(row.cases, 'test reference')}, so its scores say little."
        listed.append(Cause("too few test cases", evidence))
    return listed
