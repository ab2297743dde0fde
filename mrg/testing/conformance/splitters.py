"""The checks of a splitter."""

from mrg.core.contracts.splitter import IN_TARGET, LEFT_OUT, Splitter
from mrg.core.segmenter import split_words
from mrg.testing.conformance.checks import Checks, require, trying
from mrg.testing.conformance.reports import REPORTS

_HEADED = (
    "INDICATION: Cough.\nFINDINGS: {}\nIMPRESSION: As above.",
    "INDICACIÓN: Tos.\nHALLAZGOS: {}\nCONCLUSIÓN: Lo descrito.",
    "临床诊断：咳嗽。\n检查所见：{}\n诊断意见：同上。",
)
_TEXTS = [(layout.format(findings), findings) for layout in ("{}", *_HEADED) for findings in REPORTS[:3]]


def _split(plugin: Splitter, text: str) -> dict[str, str]:
    sections = plugin.split(text)
    require(
        isinstance(sections, dict)
        and all(name in (*IN_TARGET, *LEFT_OUT) and isinstance(part, str) for name, part in sections.items()),
        f"`split` gives {sections!r:.200}. It must give a dict of texts, by {', '.join((*IN_TARGET, *LEFT_OUT))}.",
    )
    return sections


class SplitterChecks(Checks):
    """Splits plain and headed reports. It may leave any of them whole, since it need not know their languages."""

    contracts = (Splitter,)

    def shapes(self) -> None:
        """Check that it gives texts under the contract's names."""
        for text, _ in _TEXTS:
            _split(self.cls(), text)

    def keeps_findings(self) -> None:
        """Check that a split leaves every word of the findings in the report."""
        for text, findings in _TEXTS:
            sections = _split(self.cls(), text)
            kept = split_words(" ".join(sections.get(name, "") for name in IN_TARGET))
            require(
                not sections or {*split_words(findings)} <= {*kept},
                f"It drops findings of {text!r:.200}. Put any text in doubt into `findings`, or give {{}}.",
            )

    def repeatable(self) -> None:
        """Check that a split does not depend on those before it."""
        plugin = self.cls()
        require(
            all(_split(plugin, text) == _split(self.cls(), text) for text, _ in _TEXTS * 2),
            "It splits a report differently the second time. Keep nothing between calls: it reads many patients'.",
        )

    def empty(self) -> None:
        """Check that it accepts a text without words."""
        with trying("Given a text without words", "A model may write nothing, and its draft is split all the same."):
            for text in ("", "\n", "..."):
                _split(self.cls(), text)
