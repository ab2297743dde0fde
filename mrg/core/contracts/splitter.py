"""The contract of a splitter, and the names of a report's sections."""

from abc import ABC, abstractmethod

SECTIONS = ("findings", "impression")
"""What a model writes, in this order."""
ADDENDUM = "addendum"
IN_TARGET = (*SECTIONS, ADDENDUM)
"""The sections that stay in the report."""
CONTEXT = ("indication", "comparison", "technique")
IDENTIFYING = ("signature", "notification", "header")
"""The sections that are there to name people."""
LEFT_OUT = (*CONTEXT, *IDENTIFYING)


class Splitter(ABC):
    """Divides a whole report into its sections, so that a model learns and is scored on only what it should write.

    It takes no options. The same splitter reads training reports, priors, references and drafts.
    """

    @abstractmethod
    def split(self, report: str) -> dict[str, str]:
        """Return a plain text's sections without their headings, or `{}` to leave it whole.

        `findings`, `impression` and `addendum` stay in the report, and a split must give one of them. `indication`,
        `comparison`, `technique`, `signature`, `notification` and `header` are taken out. So is whatever no section
        holds: put any text in doubt into `findings`.
        """

    def split_body(self, text: str) -> dict[str, str]:
        """Split a text that begins with findings even if no heading says so, as an addendum does."""
        return self.split(text)
