"""Describing a data set for `mrg data check`: its figures, and how its whole reports were split."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from statistics import median
from typing import Any

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.splitter import IDENTIFYING, IN_TARGET, LEFT_OUT
from mrg.core.contracts.study import State, Study
from mrg.core.data.check import Checked
from mrg.core.data.identifiers import Redactor, known_identifiers
from mrg.core.data.report_sections import Sections
from mrg.core.data.views import views_of
from mrg.core.errors import MrgError
from mrg.core.io.cells import SPLITS, shown
from mrg.core.segmenter import split_words
from mrg.core.text import BLANK, collapse_spaces, counted

_UNSPLIT = "unsplit"
_ENDS_SHOWN = 100
"""The characters shown at each end of a long section. A wrong split shows at the ends."""


def summarise(checked: Checked) -> dict[str, Any]:
    """Compute the figures of checked data, and list its problems, as JSON."""
    data, studies = checked.data, checked.data.studies
    views = Counter(view or "unknown" for study in studies for view in views_of(study))
    return {
        "studies": len(studies),
        "patients": len({study.patient for study in studies}),
        "images": views.total(),
        "synthetic": data.synthetic,
        "cohort": data.cohort,
        "splits": {split: sum(study.split == split for study in studies) for split in SPLITS},
        "unscored": sum(not study.scored for study in studies),
        "excluded": data.excluded_counts(),
        "views": dict(views.most_common()),
        "report_words": _spread(sorted(len(_words(study.report)) for study in studies if study.report)),
        "labels": _prevalence(data),
        **({"boxes": boxes} if (boxes := dict(Counter(b.finding for s in studies for b in s.boxes))) else {}),
        "history": {str(depth): count for depth, count in sorted(Counter(_depths(studies)).items())},
        "test_reports_in_training": _copied_share(studies),
        "image_counts": checked.image_counts(),
        "problems": [
            {"level": "error" if p.error else "warning", "message": p.message, "study": p.study, "origin": p.origin}
            for p in checked.problems
        ],
    }


def _words(report: str) -> list[str]:
    """Split a report into lower-case words, without punctuation. A Chinese character counts as a word."""
    return [word for word in split_words(report.lower()) if word != BLANK]


def _spread(lengths: Sequence[int]) -> dict[str, float] | None:
    if not lengths:
        return None
    return {"min": lengths[0], "median": median(lengths), "p95": lengths[len(lengths) * 95 // 100], "max": lengths[-1]}


def _prevalence(data: Data) -> dict[str, dict[str, int]]:
    counts = Counter(pair for study in data.studies for pair in study.labels.items())
    stated = (State.POSITIVE, State.NEGATIVE, State.UNCERTAIN)
    table = {}
    for topic in dict.fromkeys([*data.label_names, *(topic for topic, _ in counts)]):
        row = {state.name.lower(): counts[topic, state] for state in stated}
        table[topic] = row | {"unmentioned": len(data.studies) - sum(row.values())}
    return table


def _depths(studies: Sequence[Study]) -> Iterable[int]:
    """Count each study's strictly earlier studies of its patient, by sorting, as comparing all pairs is quadratic."""
    # Within a patient: numbers among numbers; days against all dates; and moments against the moments of their day.
    series: dict[tuple[object, ...], list[Any]] = defaultdict(list)
    places: list[list[tuple[tuple[object, ...], Any]]] = []
    for study in studies:
        when = study.time
        place: list[tuple[tuple[object, ...], Any]] = []
        if isinstance(when, date):
            place.append(((study.patient, "day"), when.toordinal()))
        elif when is not None:
            place.append(((study.patient, "number"), when))
        if isinstance(when, datetime):
            place.append(((study.patient, when.toordinal()), when))
        for key, value in place:
            series[key].append(value)
        places.append(place)
    for values in series.values():
        values.sort()
    return (sum(bisect_left(series[key], value) for key, value in place) for place in places)


def _copied_share(studies: Sequence[Study]) -> float | None:
    """Measure the share of test reports that a model could get right by repeating a training report."""
    tested = Counter(" ".join(_words(s.report)) for s in studies if s.split == "test" and s.scored and s.report)
    if not tested:
        return None
    trained = (" ".join(_words(study.report)) for study in studies if study.split == "train")
    return sum(tested[text] for text in tested.keys() & trained) / tested.total()


def section_shares(split: Sections, studies: Sequence[Study]) -> dict[str, dict[str, Any]]:
    """Measure how much text each kind of section took. `unsplit` stands for the reports that stayed whole."""
    reports, characters = Counter[str](), Counter[str]()
    for study in studies if any(split.values()) else ():
        if study.id in split:
            for name, text in (split[study.id] or {_UNSPLIT: study.report}).items():
                reports[name] += 1
                characters[name] += len(text)
    return {
        name: {
            "reports": reports[name],
            "characters": characters[name],
            "share": characters[name] / characters.total(),
            "in_report": name not in LEFT_OUT,
        }
        for name in (*IN_TARGET, _UNSPLIT, *LEFT_OUT)
        if characters[name]
    }


def split_example(
    split: Sections, studies: Sequence[Study], redactor: Redactor, wanted: str | None = None
) -> dict[str, Any] | None:
    """Show the sections of the `wanted` study's report, or of the one that lost the most text to other sections.

    The study is named by its row. Identifiers are blanked, and of the sections that hold names only the size is given.
    """
    divided = [study for study in studies if split.get(study.id) and wanted in (None, study.id)]
    if not divided:
        if wanted is not None:
            raise MrgError(f"No study {shown(wanted)} has a report that was split. Give a study_id to --show-split.")
        return None
    study = max(divided, key=lambda study: sum(len(split[study.id].get(name, "")) for name in LEFT_OUT))
    sections = split[study.id]
    cleaned = redactor.texts(list(sections.values()), known_identifiers([study]))
    texts = {
        name: f"({counted(len(sections[name]), 'character')}, not shown)" if name in IDENTIFYING else _shortened(text)
        for name, text in zip(sections, cleaned, strict=True)
    }
    return {"origin": study.origin, "sections": texts}


def _shortened(text: str) -> str:
    text = "".join(filter(str.isprintable, collapse_spaces(text)))
    return text if len(text) <= 2 * _ENDS_SHOWN + 20 else f"{text[:_ENDS_SHOWN]} [...] {text[-_ENDS_SHOWN:]}"
