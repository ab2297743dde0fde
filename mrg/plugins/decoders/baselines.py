"""Baseline decoders, which return an existing report."""

from collections.abc import Sequence
from pathlib import Path

from mrg.sdk import Corpus, Memories, Setup, TextDecoder, Texts

_FILE = "report.txt"


class Constant(TextDecoder):
    """Gives every study the training report with the best validation BLEU-4.

    On large data, it is chosen from seeded samples of 5,000 training and 500 validation reports.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.report = (setup.saved / _FILE).read_bytes().decode() if setup.saved else ""

    def fit(self, corpus: Corpus) -> None:
        self.report = corpus.constant()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _FILE).write_bytes(self.report.encode())

    def write(self, memories: Memories, texts: Sequence[Texts]) -> list[str]:
        return [self.report] * len(texts)


class Copy(Constant):
    """Gives each study its first prior's report. A study without a prior gets the constant report."""

    def write(self, memories: Memories, texts: Sequence[Texts]) -> list[str]:
        return [study.prior_reports[0] if study.prior_reports else self.report for study in texts]
