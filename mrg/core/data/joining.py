"""Joining a folder of DICOM files with a table of reports, by accession number."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import Study
from mrg.core.data.headings import section_of, with_reports_split
from mrg.core.data.layouts import read_layout
from mrg.core.data.manifest import COLUMNS, read_manifest, write_manifest
from mrg.core.data.messages import describe, refusal, warn_briefly
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.io.cells import plain, shown
from mrg.core.io.header import column_name, letters
from mrg.core.io.tables import read_table, write_table
from mrg.core.registry.events import Events
from mrg.core.text import counted

_ACCESSION = "accession"
_SPELLINGS = {
    _ACCESSION: "accession, accession number, accession no, accession num, accession nbr, accession id, accession #, "
    "acc, acc no, acc num, acc number, acc #, 检查号, 检查编号, 检查流水号, 檢查號",
    "patient_id": "patient id, pat id, mrn, pid, 患者id, 病人id, 患者编号",
    "report": "report, report text, report body, full report, result text, narrative, text, 报告, 报告内容, 報告",
}
"""The usual names of columns in a reporting system's export. A section's column has the name of its heading."""


class LeftOut(NamedTuple):
    side: str
    """`files`, `studies` or `reports`."""
    name: str
    reason: str
    detail: str = ""


@dataclass(frozen=True)
class Joined:
    data: Data
    left_out: list[LeftOut]

    def write(self, manifest: Path, unmatched: Path | None) -> None:
        write_manifest(manifest, self.data)
        if unmatched:
            write_table(unmatched, LeftOut._fields, map(list, self.left_out))

    def as_json(self) -> dict[str, Any]:
        counts = {
            side: dict(Counter(each.reason for each in self.left_out if each.side == side).most_common())
            for side in ("studies", "reports", "files")
        }
        return {"studies": len(self.data.studies), "left_out": counts, "synthetic": self.data.synthetic}


def check_outputs(outputs: Sequence[Path], table: Path, overwrite: bool) -> None:
    """Refuse to write over the table, or unasked over any other file, before the folder is read."""
    if len({path.resolve() for path in (*outputs, table)}) <= len(outputs):
        raise MrgError("The table, --out and --unmatched must be different files.")
    for path in outputs:
        if path.exists() and not overwrite:
            raise MrgError(f"{path} exists. Choose another name, or pass --overwrite.")


def _columns(path: Path, given: Mapping[str, str]) -> dict[str, str]:
    """Map a manifest's column names to the table's, with the accession number as the study's id."""
    columns = {column_name(ours): column_name(theirs) for ours, theirs in given.items()}
    meanings = {letters(each): ours for ours, spellings in _SPELLINGS.items() for each in spellings.split(", ")}
    names = read_table(path, [*meanings, "findings", "impression", *columns.values()]).columns
    found: dict[str, list[str]] = defaultdict(list)
    for name in names:
        ours = meanings.get(letters(name)) or section_of(name.replace("_", " "))
        if ours in (_ACCESSION, *COLUMNS) and ours not in columns and name not in columns.values():
            found[ours].append(name)
    for ours, fitting in found.items():
        if ours not in fitting and len(fitting) > 1:
            raise MrgError(f"{path} has several columns that may be the {ours}. Choose one: --column {ours}=NAME.")
        columns[ours] = ours if ours in fitting else fitting[0]
    for needed in ((_ACCESSION,), ("report", "findings", "impression")):
        if not any(name in columns for name in needed):
            raise MrgError(
                f"{path} has no column for the {needed[0]}. Its columns are {', '.join(map(shown, names[:20]))}. "
                f"Name it with --column {needed[0]}=NAME."
            )
    return {"study_id": columns.pop(_ACCESSION)} | columns


def _key(number: str) -> str:
    return plain(number).strip().upper()


def _unpadded(key: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", key)


def _by_accession(studies: Sequence[Study], reports: Sequence[Study]) -> dict[str, tuple[list[Study], list[Study]]]:
    """Group both sides by number. A number that a spreadsheet has stripped of its zeros joins its only full form."""
    groups: dict[str, tuple[list[Study], list[Study]]] = defaultdict(lambda: ([], []))
    for study in studies:
        groups[_key(study.columns[_ACCESSION])][0].append(study)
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
    mine = {_unpadded(_key(each)) for each in (study.patient, study.patient.partition("/")[2])}
    if named and study.patient != study.id and theirs not in mine:
        return "the table and the images name different patients"
    return None


def join_reports(folder: Path, table: Path, columns: Mapping[str, str], split: bool, events: Events) -> Joined:
    """Give each study of `folder` its report. Whatever is doubtful is left out, lest it get another patient's."""
    written = read_manifest(table, _columns(table, columns))
    if general := [problem for problem in written.problems if problem.error and problem.study is None]:
        raise refusal(general)
    with events.task("Reading DICOM headers", 1):
        imaged = read_layout(folder, DataSettings(layout="dicom"))
    warn_briefly(imaged.problems, events)
    if not imaged.studies:
        raise MrgError(f"{folder} holds no DICOM study.")
    faulty = {str(problem.study): describe(problem) for problem in reversed(written.problems) if problem.error}
    left_out = [LeftOut("files" if (folder / x.id).is_file() else "studies", x.id, x.reason) for x in imaged.excluded]
    numbers = {report.id for report in written.studies}
    left_out += [LeftOut("reports", x, "no usable accession number", faulty[x]) for x in faulty if x not in numbers]
    numbered = []
    for study in imaged.studies:
        if (number := study.columns[_ACCESSION]) and "|" not in number:
            numbered.append(study)
        else:
            reason = "its images have different accession numbers" if number else "no accession number"
            left_out.append(LeftOut("studies", study.id, reason, study.origin))

    joined, padded = [], 0
    for studies, reports in _by_accession(numbered, written.studies).values():
        if fault := _fault(studies, reports, faulty):
            left_out += [LeftOut("studies", each.columns[_ACCESSION], fault, each.origin) for each in studies]
            left_out += [LeftOut("reports", each.id, fault, faulty.get(each.id, each.origin)) for each in reports]
            continue
        (study,), (report,) = studies, reports
        padded += _key(report.id) != _key(study.columns[_ACCESSION])
        taken = {name: getattr(report, name) for name in ("report", "findings", "impression", "split", "labels")}
        if study.patient == study.id and report.patient != report.id:
            taken["patient"] = report.patient
        # A drafted study has only its header's indication, so training prefers that too.
        joined.append(replace(study, indication=study.indication or report.indication, scored=report.scored, **taken))
    if not joined:
        reasons = "; ".join(f"{reason} ({n:,})" for reason, n in Counter(x.reason for x in left_out).most_common(3))
        ours, theirs = (
            shown(next(iter(each), "")) for each in ((x.columns[_ACCESSION] for x in numbered), sorted(numbers))
        )
        raise MrgError(f"Nothing matched: {reasons}. The images have numbers like {ours}, and the table like {theirs}.")
    if padded:
        events.warn(f"Matched {counted(padded, 'accession number')} whose leading zeros the table has lost.")
    data = Data(joined, label_names=written.label_names, synthetic=written.synthetic)
    data = with_reports_split(data, columns=True) if split else data
    warn_briefly(data.problems, events)
    return Joined(data, left_out)
