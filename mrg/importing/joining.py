"""Joining a folder of DICOM files with a table of reports, by accession number."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import Study
from mrg.core.data.check_messages import describe, refusal, warn_briefly
from mrg.core.data.loading import read_studies
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.io.cells import plain, shown
from mrg.core.registry.events import Events
from mrg.core.text import counted
from mrg.importing.report_table import ACCESSION, read_report_table


class LeftOut(NamedTuple):
    """A file, study or report that was not joined, and why."""

    side: str
    """`files`, `studies` or `reports`."""
    name: str
    reason: str
    detail: str = ""


@dataclass(frozen=True)
class Joined:
    """The studies that got their reports, and all that was left out."""

    data: Data
    left_out: list[LeftOut]

    def as_json(self) -> dict[str, Any]:
        """Count the studies, and what was left out by side and reason."""
        counts = {
            side: dict(Counter(each.reason for each in self.left_out if each.side == side).most_common())
            for side in ("studies", "reports", "files")
        }
        return {"studies": len(self.data.studies), "left_out": counts, "synthetic": self.data.synthetic}


def _key(number: str) -> str:
    return plain(number).strip().upper()


def _unpadded(key: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", key)


def _by_accession(studies: Sequence[Study], reports: Sequence[Study]) -> dict[str, tuple[list[Study], list[Study]]]:
    """Group both sides by number. A number that a spreadsheet has stripped of its zeros joins its only full form."""
    groups: dict[str, tuple[list[Study], list[Study]]] = defaultdict(lambda: ([], []))
    for study in studies:
        groups[_key(study.columns[ACCESSION])][0].append(study)
    full: dict[str, list[str]] = defaultdict(list)
    for key in groups:
        full[_unpadded(key)].append(key)
    for report in reports:
        key = _key(report.id)
        groups[full[key][0] if len(full[key]) == 1 else key][1].append(report)
    return groups


def _fault(studies: Sequence[Study], reports: Sequence[Study], faulty: Mapping[str, str]) -> str | None:
    """Say why the studies and the reports of one accession number cannot be joined."""
    if not reports or not studies:
        return "no study has its accession number" if reports else "no report has its accession number"
    if len(studies) > 1 or len(reports) > 1:
        return f"several {'studies' if len(studies) > 1 else 'reports'} have its accession number"
    (study,), (report,) = studies, reports
    if report.id in faulty:
        return "its rows in the table disagree, or have an error"
    if not (report.report or report.findings or report.impression):
        return "the report is empty"
    named, theirs = report.patient not in (report.id, f"study {report.id}"), _unpadded(_key(report.patient))
    mine = {
        _unpadded(_key(each))
        for each in (study.patient, study.patient.partition("/")[2], study.patient.rpartition("/")[2])
    }
    if named and study.patient != study.id and theirs not in mine:
        return "the table and the images name different patients"
    return None


def join_reports(
    folder: Path, table: Path, columns: Mapping[str, str], split: bool, events: Events, encoding: str | None = None
) -> Joined:
    """Give each study of `folder` its report. Whatever is doubtful is left out, lest it get another patient's."""
    written = read_report_table(table, columns, split, events, encoding)
    if general := [problem for problem in written.problems if problem.error and problem.study is None]:
        raise refusal(general)
    with events.task("Reading DICOM headers", 1):
        imaged = read_studies(folder, DataSettings(layout="dicom"))
    warn_briefly(imaged.problems, events)
    if not imaged.studies:
        raise MrgError(f"{folder} holds no DICOM study.")
    faulty = {str(problem.study): describe(problem) for problem in reversed(written.problems) if problem.error}
    left_out = [LeftOut("files" if (folder / x.id).is_file() else "studies", x.id, x.reason) for x in imaged.excluded]
    numbers = {report.id for report in written.studies}
    left_out += [LeftOut("reports", x, "no usable accession number", faulty[x]) for x in faulty if x not in numbers]
    numbered = []
    for study in imaged.studies:
        if (number := study.columns[ACCESSION]) and "|" not in number:
            numbered.append(study)
        else:
            reason = "its images have different accession numbers" if number else "no accession number"
            left_out.append(LeftOut("studies", study.id, reason, study.origin))

    joined, padded = [], 0
    for studies, reports in _by_accession(numbered, written.studies).values():
        if fault := _fault(studies, reports, faulty):
            left_out += [LeftOut("studies", each.columns[ACCESSION], fault, each.origin) for each in studies]
            left_out += [LeftOut("reports", each.id, fault, faulty.get(each.id, each.origin)) for each in reports]
            continue
        (study,), (report,) = studies, reports
        padded += _key(report.id) != _key(study.columns[ACCESSION])
        taken = {name: getattr(report, name) for name in ("report", "findings", "impression", "split", "labels")}
        if study.patient == study.id and report.patient != report.id:
            taken["patient"] = report.patient
        # A drafted study has only its header's indication, so training prefers that too.
        taken |= {"indication": study.indication or report.indication, "columns": {**report.columns, **study.columns}}
        joined.append(replace(study, scored=report.scored, **taken))
    if not joined:
        reasons = "; ".join(f"{reason} ({n:,})" for reason, n in Counter(x.reason for x in left_out).most_common(3))
        ours, theirs = (
            shown(next(iter(each), "")) for each in ((x.columns[ACCESSION] for x in numbered), sorted(numbers))
        )
        raise MrgError(f"Nothing matched: {reasons}. The images have numbers like {ours}, and the table like {theirs}.")
    if padded:
        events.warn(f"Matched {counted(padded, 'accession number')} whose leading zeros the table has lost.")
    return Joined(Data(joined, label_names=written.label_names, synthetic=written.synthetic), left_out)
