"""The findings of a MIMIC-CXR report by the official rules, quirks included, as published scores depend on them.

The rules are those by which `txt/create_section_files.py` of github.com/MIT-LCP/mimic-cxr fills the column `findings`
of `mimic_cxr_sectioned.csv`. `mimic_sections` has mrg's own, which lose less text.
"""

import re

from mrg.plugins.datasets.mimic_sections import EXCEPTED_STUDIES, FINDINGS_SPELLINGS, VIEW_HEADING

_HEADING = re.compile(r" (?P<name>[A-Z ()/,-]+):(?P<text>\s.*)", re.DOTALL)
"""Matches a whole line with its line feed. A heading is indented, and white space follows its colon."""


def official_findings(report: str, study: str = "") -> str:
    """Return the last findings section that holds any text, unwrapped, or "" if there is none.

    Any heading ends a section, even a subheading such as `LUNGS:`. An addendum's findings replace the report's.
    The 54 studies that the data set's authors treat one by one have no row in their table, and so no findings.
    """
    if study in EXCEPTED_STUDIES:
        return ""
    found = [words for heading, text in _sections(report) if _opens_findings(heading) and (words := text.split())]
    return " ".join(found[-1]) if found else ""


def _sections(report: str) -> list[tuple[str, str]]:
    """List each heading with the text below it."""
    sections: list[tuple[str, list[str]]] = []
    # Neither the report's first line is a heading, nor a line directly below a heading that ends at its colon.
    may_open = False
    for line in re.findall(r".*\n|.+", re.sub(r"\r\n?", "\n", report)):
        if may_open and (heading := _HEADING.fullmatch(line)):
            sections.append((heading["name"].strip(), [heading["text"]]))
            may_open = heading["text"] != "\n"
            continue
        if sections:
            sections[-1][1].append(line)
        may_open = True
    return [(name, "".join(lines)) for name, lines in sections]


def _opens_findings(heading: str) -> bool:
    if "IMPRESSION" in heading:
        return False
    if "FINDINGS" in heading or heading in FINDINGS_SPELLINGS:
        return True
    return bool(VIEW_HEADING.search(heading)) and not re.search("HISTORY|COMPARISON|ADDENDUM", heading)
