"""Describing how a data set's whole reports were split, for `mrg data check`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from mrg.core.contracts.splitter import IDENTIFYING, IN_TARGET, LEFT_OUT
from mrg.core.contracts.study import Study
from mrg.core.data.identifiers import Redactor, known_identifiers
from mrg.core.data.report_sections import Sections
from mrg.core.errors import MrgError
from mrg.core.io.cells import shown
from mrg.core.text import collapse_spaces, counted

_UNSPLIT = "unsplit"
_ENDS_SHOWN = 100
"""The characters shown at each end of a long section. A wrong split shows at the ends."""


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
    study = max(divided, key=lambda each: sum(len(split[each.id].get(name, "")) for name in LEFT_OUT))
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
