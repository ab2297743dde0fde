"""The part of a report that is scored. Drafts and references are reduced to it by the same rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mrg.core.contracts.splitter import SECTIONS
from mrg.core.contracts.study import Study
from mrg.core.data.report_text import target_text
from mrg.core.evaluation.protocol import prepare


@dataclass(frozen=True)
class Target:
    """What a set of references holds: `findings`, `impression`, `both` or the `report`."""

    section: str
    split_reports: bool | str = True
    """Whether texts are split at their headings, or the splitter that does it. Markup is removed either way."""
    _known: dict[str, str] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, studies: Sequence[Study], target: str, split_reports: bool | str = True) -> "Target":
        """Resolve a `data.target`. `auto` becomes the section that is every study's report, if there is one."""
        if target == "auto":
            sections = (name for name in SECTIONS if all(study.report == getattr(study, name) for study in studies))
            target = next(sections, "report")
        return cls(target, split_reports, {study.findings: study.findings for study in studies if study.verbatim})

    def text(self, report: str) -> str:
        """Reduce a draft or a reference to this target. A plain text without headings stays as it is."""
        if report not in self._known:
            self._known[report] = target_text(report, self.section, self.split_reports)
        return self._known[report]

    def words(self, report: str) -> str:
        """Reduce a report to its target's words, by which it is recognised whatever its case and punctuation."""
        return prepare(self.text(report))

    def same(self, reports: Iterable[str], others: Iterable[str]) -> bool:
        """Tell whether two lists of reports have the same words, one by one."""
        return all(a == b or self.words(a) == self.words(b) for a, b in zip(reports, others, strict=True))
