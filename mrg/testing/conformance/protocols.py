"""The checks of a text protocol."""

from collections.abc import Sequence
from typing import Any

from mrg.core.contracts.protocol import TextProtocol
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import variant_digest
from mrg.testing.conformance.checks import Checks, Fault, require, trying
from mrg.testing.conformance.reports import REPORTS, TRAIN

_TEXTS = (*REPORTS, " Findings:\r\n\tNo  effusion.\n", "肝脏形态饱满，包膜光滑。\u3000胆囊未见异常。")


def _prepared(protocol: Any, texts: Sequence[str]) -> dict[tuple[str, str], str]:
    results = {(method, text): getattr(protocol, method)(text) for text in texts for method in ("report", "reference")}
    for (method, text), result in results.items():
        require(
            isinstance(result, str) and result == " ".join(result.split()),
            f"`{method}` turns {text!r} into {result!r}. It must give one text, with single spaces between its tokens "
            "and no other white space: metrics split at spaces, and METEOR reads lines.",
        )
    return results


class ProtocolChecks(Checks):
    """Checks a text protocol on a few invented reports."""

    contracts = (TextProtocol,)

    def _make(self) -> Any:
        protocol = self.cls(**self.options)
        protocol.fit([study.report for study in TRAIN])
        return protocol

    def contract(self) -> None:
        """Check that it has a version, and that results can name what its options change."""
        version = self.cls.version
        require(type(version) is int and version > 0, f"Its `version` is {version!r}. Make it a whole number from 1.")
        protocol = self._make()
        try:
            variant_digest(protocol, self.options)
        except MrgError as error:
            raise Fault(str(error)) from error

    def shapes(self) -> None:
        """Check that it gives tokens between single spaces, and tells reports apart."""
        results = _prepared(self._make(), _TEXTS)
        for method in ("report", "reference"):
            distinct = {results[method, text] for text in REPORTS}
            require(
                len(distinct) > 1, f"`{method}` turns all reports into {min(distinct)!r}, so all would score alike."
            )

    def repeatable(self) -> None:
        """Check that a text is always prepared alike."""
        protocol = self._make()
        first = _prepared(protocol, _TEXTS)
        for again in (protocol, self._make()):
            for key, result in _prepared(again, _TEXTS[::-1]).items():
                require(
                    result == first[key],
                    f"`{key[0]}` gives {first[key]!r}, but {result!r} the second time. Results are comparable only if "
                    "a text is always prepared alike: learn in `fit` alone.",
                )

    def empty(self) -> None:
        """Check that it takes texts without words."""
        protocol = self._make()
        with trying("Given a text without words", "A model may write nothing."):
            _prepared(protocol, ["", " \n", "..."])
