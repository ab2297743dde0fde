"""How many training reports the copy guard would change, were a model to repeat each of them word for word.

    python benchmarks/copy_guard.py DATA... [--show N]

That is the guard's worst case. On reports that describe only images, each change is likely a false alarm.
"""

import argparse
from pathlib import Path

from mrg.core.data.settings import DataSettings
from mrg.core.modeling.wording_index import TrainingWording, WordingIndex
from mrg.core.registry.events import Events
from mrg.plugins.guards.copies import CopyGuard
from mrg.scoring.report_data import load_reports
from mrg.sdk import DraftContext


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--show", type=int, default=0, help="Print so many of the changed reports.")
    given = parser.parse_args()
    for path in given.data:
        train = [study for study in load_reports(path, DataSettings(), Events()).studies if study.split == "train"]
        guard, context = CopyGuard(), DraftContext(wording=TrainingWording([WordingIndex.fit(train)]))
        changed = [text for study in train if (text := guard.check(study.report, context).text) != study.report]
        print(f"{path}: {len(changed):,} of {len(train):,} changed.", *changed[: given.show], sep="\n")


if __name__ == "__main__":
    main()
