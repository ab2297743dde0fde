"""The Kaggle copy of Open-I."""

from collections import defaultdict
from pathlib import Path

from mrg.plugins.datasets.open_i import study_id
from mrg.plugins.datasets.records import BadRecord, BadRecords, beside, is_or_holds, number_id, rows
from mrg.sdk import Data, Dataset, Excluded, Problem, Study, view_name

_REPORTS, _PROJECTIONS = "indiana_reports.csv", "indiana_projections.csv"
# The one study whose files Kaggle names otherwise than the NLM does.
_NLM_IDS = {"CXR1_IM-0001": "CXR1_1_IM-0001"}
# Excel took three indications that start with + or - for formulas, before the copy was published.
_LOST = "#NAME?"


class OpenIKaggle(Dataset):
    """Open-I from indiana_reports.csv, indiana_projections.csv and images/images_normalized/.

    It is the only layout of Open-I that names the views. Studies get R2Gen's ids.
    """

    writes_drafts = False

    @classmethod
    def recognises(cls, path: Path) -> bool:
        lone_reports = path.name == _REPORTS and not beside(path, _PROJECTIONS).exists()  # They are a plain table.
        return is_or_holds(path, _REPORTS, _PROJECTIONS) and not lone_reports

    def read(self, path: Path) -> Data:
        views: dict[str, dict[str, str]] = defaultdict(dict)
        bad_records = BadRecords()
        for origin, row in rows(beside(path, _PROJECTIONS), self.reading, "uid", "filename", "projection"):
            if name := row["filename"].strip():
                with bad_records.noting("", origin):
                    views[number_id(row, "uid")][name] = view_name(row["projection"])
        folders = [beside(path, name) for name in ("images/images_normalized", "images_normalized", "images")]
        images = next((folder for folder in folders if folder.is_dir()), folders[0])
        data, reported = Data([]), set()
        for origin, row in rows(beside(path, _REPORTS), self.reading, "uid", "indication", "findings", "impression"):
            try:
                uid = number_id(row, "uid")
            except BadRecord as error:
                bad_records.add("", origin, error)
                continue
            reported.add(uid)
            if uid not in views:
                data.excluded.append(Excluded(f"CXR{uid}", "the report lists no images"))
                continue
            key = "CXR" + study_id(views[uid])
            key = _NLM_IDS.get(key, key)
            text = {section: row[section].strip() for section in ("indication", "findings", "impression")}
            for section in [section for section in text if text[section] == _LOST]:
                text[section] = ""
                message = f"A spreadsheet has replaced the {section} by {_LOST}; it is read as empty."
                data.problems.append(Problem(message, key, origin, error=False))
            study = Study(
                id=key,
                patient=key,
                images=tuple(images / name for name in views[uid]),
                views=tuple(views[uid].values()),
                findings=text["findings"],
                impression=text["impression"],
                indication=text["indication"],
                origin=origin,
            )
            data.studies.append(study)
        data.excluded += [Excluded(f"CXR{uid}", "images without a report") for uid in views if uid not in reported]
        return bad_records.applied_to(data)
