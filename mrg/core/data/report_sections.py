"""Giving a data set's studies their plain texts, sections and addenda, and accounting for where the text went."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mrg.core.contracts.dataset import Problem
from mrg.core.contracts.splitter import ADDENDUM, CONTEXT, IN_TARGET, LEFT_OUT
from mrg.core.contracts.study import Study
from mrg.core.data.manifest import TEXTS
from mrg.core.data.markup import plain_text
from mrg.core.data.report_text import joined, run_together, split_report
from mrg.core.data.splits import D
from mrg.core.errors import MrgError
from mrg.core.messages import setting
from mrg.core.text import counted

Sections = Mapping[str, Mapping[str, str]]
"""The sections of each whole report, by study id. A report that stays whole has none."""


def with_plain_texts(data: D) -> D:
    """Convert the studies' texts from HTML or RTF. One that cannot be read is an error of its study."""
    studies, problems = [], list(data.problems)
    for study in data.studies:
        try:
            texts = {name: plain_text(getattr(study, name)) for name in TEXTS}
            columns = {name: plain_text(text) for name, text in study.columns.items()}
        except MrgError as error:
            problems.append(Problem(error.message, study.id, study.origin))
        else:
            if columns != study.columns or any(text != getattr(study, name) for name, text in texts.items()):
                study = replace(study, columns=columns, **texts)  # type: ignore[arg-type]
        studies.append(study)
    return replace(data, studies=studies, problems=problems)


def amended(text: str, addition: str) -> str:
    """Append a text, unless it stands at the end already, as it does in an imported manifest."""
    above = text.removesuffix(addition).rstrip()
    return text if run_together([above, addition]) == text else run_together([text, addition])


def _unsigned(addendum: str, splitter: bool | str) -> str:
    """Take its heading and its signature off an addendum."""
    return addendum and (joined(split_report(addendum, splitter, body=True)) or addendum)


def with_addenda(data: D, target: str, splitter: bool | str = True, *, columns: bool = False) -> D:
    """Append each addendum to its report, and to the last section of this `data.target`.

    Its column stays only with `columns`, since a model may be shown a study's columns.
    """

    def with_addendum(study: Study) -> Study:
        addendum, changes = study.columns[ADDENDUM], dict[str, Any]()
        addendum = addendum if study.report.endswith(addendum) else _unsigned(addendum, splitter)
        findings_alone = target == "findings" or (target == "auto" and study.findings and not study.report)
        for name in ("report", "findings" if findings_alone or not study.impression else "impression"):
            if text := getattr(study, name):
                changes[name] = amended(text, addendum)
        kept = {name: text for name, text in study.columns.items() if columns or name != ADDENDUM}
        return replace(study, columns=kept, **changes)

    studies = [with_addendum(study) if ADDENDUM in study.columns else study for study in data.studies]
    return replace(data, studies=studies)


def split_reports(data: D, splitter: bool | str = True) -> Sections:
    """Split the reports of the studies that have no sections of their own, and no error."""
    faulty = {problem.study for problem in data.problems if problem.error}
    whole = (study for study in data.studies if study.report and not (study.findings or study.impression))
    return {study.id: split_report(study.report, splitter) for study in whole if study.id not in faulty}


def with_sections(data: D, split: Sections, splitter: bool | str = True, *, columns: bool = False) -> D:
    """Give studies the sections that their reports were split into, and count them in a warning.

    A report becomes its findings, impression and addendum. With `columns`, comparison and technique become columns.
    """
    if not any(split.values()):
        return data
    studies = []
    for study in data.studies:
        if sections := split.get(study.id):
            kept = {name: sections[name] for name in CONTEXT[1:] if columns and name in sections} | dict(study.columns)
            if addendum := amended(sections.get(ADDENDUM, ""), _unsigned(kept.get(ADDENDUM, ""), splitter)):
                kept[ADDENDUM] = addendum
            study = replace(
                study,
                report=joined({**sections, ADDENDUM: addendum}),
                findings=sections.get("findings", ""),
                impression=sections.get("impression", ""),
                indication=study.indication or sections.get("indication", ""),
                columns=kept,
            )
        studies.append(study)
    return replace(data, studies=studies, problems=[Problem(describe_split(split), error=False), *data.problems])


def describe_split(split: Sections) -> str:
    """Say how many reports were split, and into which sections."""
    counts = Counter(name for sections in split.values() for name in sections)
    whole = sum(not sections for sections in split.values())

    def listed(names: Sequence[str]) -> str:
        return ", ".join(f"{name} ({counts[name]:,})" for name in names if counts[name]) or "nothing"

    return (
        f"Split {counted(len(split) - whole, 'report')} at the headings"
        + (f", and left {whole:,} whole, as no known heading divides them" if whole else "")
        + f". In the report: {listed(IN_TARGET)}. Not in it: {listed(LEFT_OUT)}. "
        + setting("whole-reports", True)
        + " leaves them unsplit."
    )
