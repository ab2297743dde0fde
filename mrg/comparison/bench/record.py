"""`bench.json`: what a bench was asked for and which results it wrote, so that repeating it can complete them."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mrg.comparison.bench.entries import Entry
from mrg.comparison.comparing import ComparisonSettings
from mrg.comparison.outputs import RESULT_FILES, check_out
from mrg.core.evaluation.protocol import name_of
from mrg.core.files import refuse_existing, write_json

_RECORD = "bench.json"


class BenchRecord:
    """One bench's request, and the folder for its results.

    Results that exist are replaced unasked only by the bench that wrote them, with the same or more recipes and seeds,
    and only while nobody has changed them.
    """

    def __init__(
        self, out: Path, entries: Sequence[Entry], method: ComparisonSettings, folds: int | None, baselines: bool
    ) -> None:
        self.out, self.seeds = out, {entry.name: entry.seeds for entry in entries}
        self.settings = {
            "folds": folds,
            "baselines": baselines,
            "protocol": name_of(method.protocol),
            "scores": method.scores,
            "rank_by": method.rank_by,
            "labeler": method.labeler,
            "abnormal": method.abnormal,
            "swaps": method.swaps,
        } | ({"extractor": method.extractor} if method.extractor else {})

    def _checksums(self) -> dict[str, str]:
        files = [self.out / name for name in RESULT_FILES]
        return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.exists()}

    def _continues(self) -> bool:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # Any other file is not a record.
            earlier = json.loads((self.out / _RECORD).read_bytes())
            return (
                earlier["settings"] == self.settings
                and all(self.seeds.get(name, 0) >= count for name, count in earlier["seeds"].items())
                and self._checksums().items() <= earlier["checksums"].items()
            )
        return False

    def check(self, overwrite: bool, inputs: Sequence[object] = ()) -> None:
        """Refuse a folder in which the results would replace anything but their own earlier state."""
        may_replace = overwrite or self._continues()
        check_out(self.out, may_replace, inputs)
        refuse_existing([self.out / _RECORD], may_replace)

    def save(self) -> None:
        """Record the results that have just been written."""
        write_json(self.out / _RECORD, {"seeds": self.seeds, "settings": self.settings, "checksums": self._checksums()})
